//! What every depth-first search of unbounded depth needs.

use rustc_hash::FxHashSet;

/// The first key that occurs for the second time.
pub(crate) fn first_repeat<'k>(mut keys: impl Iterator<Item = &'k [u64]>) -> Option<&'k [u64]> {
    let mut seen = FxHashSet::default();
    keys.find(|&key| !seen.insert(key))
}
