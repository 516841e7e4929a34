//! The links of the states that the sides of ladders lead to.
//!
//! Those states are far apart in the store. But ladders that end alike have the same sides from the top down, so the
//! links are also kept in that order.

use rustc_hash::FxHashMap;

use crate::Line;
use crate::store::Store;
use crate::stream::backward::batch::Link;

/// Past this many bytes, all are forgotten.
const MOST_BYTES: usize = 1 << 24;
const BYTES_PER_LINE: usize = 96;

#[derive(Default)]
pub(super) struct Sides {
    /// By a first key and a slope, the links of as many keys in a row as had a value.
    lines: FxHashMap<(i64, i64), Vec<Link>>,
    bytes: usize,
    keys: Vec<u64>,
}

impl Sides {
    pub fn bytes(&self) -> usize {
        self.bytes + size_of_val(&self.keys[..])
    }

    /// Calls `found` with each index below `count`, and the link of its key if that has a value.
    #[inline(always)]
    pub fn look_up(
        &mut self,
        store: &Store<u32>,
        keys: Line,
        count: usize,
        mut found: impl FnMut(usize, Option<Link>),
    ) {
        if self.bytes > MOST_BYTES {
            *self = Self::default();
        }
        let links = self.lines.entry((keys.first, keys.slope)).or_insert_with(|| {
            self.bytes += BYTES_PER_LINE;
            Vec::new()
        });
        let known = links.len();
        links.iter().take(count).enumerate().for_each(|(index, &link)| found(index, Some(link)));
        self.keys.clear();
        self.keys.extend((known..count).map(|index| keys.at(index) as u64));
        let key = |index: usize| Some(&self.keys[index..=index]);
        store.get_each(self.keys.len(), key, |index, value| {
            links.extend(value.map(Link).filter(|_| links.len() == known + index));
            found(known + index, value.map(Link));
        });
        self.bytes += size_of_val(&links[known..]);
    }
}
