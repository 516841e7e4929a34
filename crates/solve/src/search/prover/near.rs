//! A thread's own table, for results that cost too little to wait for main memory. The newest takes its place.

use crate::search::table::{Layout, Packed, place};
use crate::store::prefetch;

/// Well within a second-level cache.
const BYTES: usize = 384 << 10;

/// An entry is a key, the words of its bounds, and their nibble.
#[derive(Default)]
pub(super) struct Near {
    words: Vec<u64>,
    entries: usize,
}

#[inline(always)]
fn stride(layout: Layout) -> usize {
    layout.key + layout.bounds + 1
}

impl Near {
    pub(super) fn new(layout: Layout) -> Self {
        let entries = (BYTES / size_of::<u64>() / stride(layout)).max(1);
        Self { words: vec![0; entries * stride(layout)], entries }
    }

    #[inline(always)]
    fn start(&self, layout: Layout, hash: u64) -> usize {
        place(hash, self.entries) * stride(layout)
    }

    #[inline(always)]
    pub(super) fn prefetch(&self, layout: Layout, hash: u64) {
        prefetch(&self.words[self.start(layout, hash)]);
    }

    /// Zeros if the key is missing.
    #[inline(always)]
    pub(super) fn get(&self, layout: Layout, hash: u64, key: &[u64]) -> Packed {
        let (stored, bounds) = self.words[self.start(layout, hash)..][..stride(layout)].split_at(layout.key);
        let differs = stored.iter().zip(&key[..layout.key]).fold(0, |differs, (a, b)| differs | (a ^ b));
        let mask = u64::from(differs == 0).wrapping_neg();
        let words = [0, 1].map(|word| if word < layout.bounds { bounds[word] & mask } else { 0 });
        Packed { nibble: (bounds[layout.bounds] & mask) as u8, words }
    }

    #[inline(always)]
    pub(super) fn put(&mut self, layout: Layout, hash: u64, key: &[u64], packed: Packed) {
        let start = self.start(layout, hash);
        let (stored, bounds) = self.words[start..][..stride(layout)].split_at_mut(layout.key);
        stored.copy_from_slice(&key[..layout.key]);
        bounds[..layout.bounds].copy_from_slice(&packed.words[..layout.bounds]);
        bounds[layout.bounds] = packed.nibble.into();
    }
}
