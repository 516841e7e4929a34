//! A value for each state met, found by its key.

mod pages;
mod table;
mod zeroed;

use bytemuck::Pod;
use foregone_exact::Stopped;
use pages::Pages;
use table::Table;
pub(crate) use zeroed::{huge_pages, prefetch};

use crate::Budget;

/// How many keys [`Store::sample`] gives at most.
pub(crate) const SAMPLE: usize = 4096;

/// What a store holds. All-zero bits stand for a missing value, so they are never stored.
pub(crate) trait Slot: Pod + PartialEq + Send + Sync {
    #[inline(always)]
    fn present(self) -> Option<Self> {
        (self != Self::zeroed()).then_some(self)
    }
}

impl<S: Pod + PartialEq + Send + Sync> Slot for S {}

/// One-word keys start in large pages. While those stay nearly empty they give way to small ones, then to a hash table.
pub(crate) struct Store<'a, S> {
    layout: Layout<'a, S>,
    len: usize,
    /// The keys that it had when it moved to its layout.
    moved: usize,
    budget: &'a Budget,
}

enum Layout<'a, S> {
    Pages(Pages<'a, S>),
    Table(Table<'a, S>),
}

/// A layout has no room for a key.
struct Full;

/// The low bits of a key that are its place in a page.
const LARGE_PAGE: u32 = 8;
const SMALL_PAGE: u32 = 4;
/// Pages may take this much however empty they are, if the budget has plenty more.
const TOLERATED: usize = 16 << 20;

impl<'a, S: Slot> Store<'a, S> {
    pub fn new(width: usize, budget: &'a Budget) -> Result<Self, Stopped> {
        let layout = match width {
            1 => Layout::Pages(Pages::new(LARGE_PAGE, budget)),
            _ => Layout::Table(Table::new(width, 0, budget)?),
        };
        Ok(Self { layout, len: 0, moved: 0, budget })
    }

    #[inline(always)]
    pub fn get(&self, key: &[u64]) -> Option<S> {
        match &self.layout {
            Layout::Pages(pages) => pages.get(key[0]),
            Layout::Table(table) => table.get(key),
        }
    }

    /// Calls `found` with each index below `count` in turn, and the value of its key, if it has both.
    #[inline(always)]
    pub fn get_each<'k>(
        &self,
        count: usize,
        key: impl Fn(usize) -> Option<&'k [u64]>,
        mut found: impl FnMut(usize, Option<S>),
    ) {
        const AHEAD: usize = 16;
        match &self.layout {
            Layout::Pages(pages) => pages.get_each(count, |index| key(index).map(|key| key[0]), found),
            Layout::Table(table) => {
                (0..count.min(AHEAD)).filter_map(&key).for_each(|key| table.prefetch(key));
                for index in 0..count {
                    if let Some(key) = Some(index + AHEAD).filter(|&ahead| ahead < count).and_then(&key) {
                        table.prefetch(key);
                    }
                    found(index, key(index).and_then(|key| table.get(key)));
                }
            }
        }
    }

    /// About how many prefetches should come between that of a key and its use.
    pub const LEAD: usize = 2 * pages::STAGE;

    /// Starts to fetch a key's value.
    #[inline(always)]
    pub fn prefetch(&mut self, key: &[u64]) {
        match &mut self.layout {
            Layout::Pages(pages) => pages.prefetch(key[0]),
            Layout::Table(table) => table.prefetch(key),
        }
    }

    /// Whether the value of `key` is likely to be cached, just after that of `other` was.
    #[inline(always)]
    pub fn is_near(&self, key: &[u64], other: &[u64]) -> bool {
        matches!(self.layout, Layout::Pages(_)) && key[0] >> LARGE_PAGE == other[0] >> LARGE_PAGE
    }

    /// Returns the key's value. If it has none, it gets `value`.
    #[inline(always)]
    pub fn get_or_insert(&mut self, key: &[u64], value: S) -> Result<Option<S>, Stopped> {
        loop {
            let found = match &mut self.layout {
                Layout::Pages(pages) => pages.get_or_insert(key[0], value),
                Layout::Table(table) => table.get_or_insert(key, value, self.len),
            };
            if let Ok(found) = found {
                self.len += usize::from(found.is_none());
                return Ok(found);
            }
            self.make_room(key)?;
        }
    }

    #[inline(never)]
    fn make_room(&mut self, key: &[u64]) -> Result<(), Stopped> {
        // Small pages get credit for the keys that are still to be moved there.
        let is_small = matches!(&self.layout, Layout::Pages(pages) if pages.bits() == SMALL_PAGE);
        let tolerable = TOLERATED.min(self.budget.memory() / 8)
            + Self::BYTES_PER_KEY * self.len.max(if is_small { self.moved } else { 0 });
        if let Layout::Pages(pages) = &mut self.layout
            && pages.bytes() <= tolerable
        {
            return pages.add_page(key[0]);
        }
        let layout = match &self.layout {
            Layout::Pages(pages) if pages.bits() == LARGE_PAGE => Layout::Pages(Pages::new(SMALL_PAGE, self.budget)),
            _ if !is_small && key.len() == 1 && self.fills_small_pages() => {
                Layout::Pages(Pages::new(SMALL_PAGE, self.budget))
            }
            _ => Layout::Table(Table::new(key.len(), self.len, self.budget)?),
        };
        let mut moved = Self { layout, len: 0, moved: self.len, budget: self.budget };
        self.try_for_each(|key, value| {
            if moved.len.is_multiple_of(1 << 16) && self.budget.is_stopped() {
                return Err(Stopped);
            }
            moved.get_or_insert(key, value).map(drop)
        })?;
        self.layout = moved.layout;
        Ok(())
    }

    /// What pages may take for each key: three times what a hash table does, for their speed.
    const BYTES_PER_KEY: usize = 3 * 2 * (8 + size_of::<S>().next_multiple_of(8));

    /// Whether small pages would now be well within that. A search may begin sparsely and fill in later.
    fn fills_small_pages(&self) -> bool {
        let keys: Vec<u64> = self.sample().iter().step_by(16).map(|key| key[0] >> SMALL_PAGE << SMALL_PAGE).collect();
        let bytes_each = |&first: &u64| {
            let sharing = (0..1 << SMALL_PAGE).filter(|low| self.get(&[first | low]).is_some()).count();
            ((size_of::<S>() << SMALL_PAGE) + 48) / sharing
        };
        2 * keys.iter().map(bytes_each).sum::<usize>() < keys.len() * Self::BYTES_PER_KEY
    }

    fn try_for_each<E>(&self, mut visit: impl FnMut(&[u64], S) -> Result<(), E>) -> Result<(), E> {
        match &self.layout {
            Layout::Pages(pages) => pages.iter().try_for_each(|(key, value)| visit(&[key], value)),
            Layout::Table(table) => table.iter().try_for_each(|(key, value)| visit(key, value)),
        }
    }

    /// Some keys, spread over the store. Its order is that of a hash, so the first few million are as good as all.
    pub fn sample(&self) -> Vec<Vec<u64>> {
        let step = self.len.div_ceil(SAMPLE).clamp(1, 1021) | 1;
        let (mut keys, mut seen) = (Vec::new(), 0_usize);
        let _full = self.try_for_each(|key, _| {
            keys.extend(seen.is_multiple_of(step).then(|| key.to_vec()));
            seen += 1;
            if keys.len() < SAMPLE { Ok(()) } else { Err(()) }
        });
        keys
    }
}

/// 2^64 over the golden ratio.
pub(crate) const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;

/// Mixes a word so that every bit of it moves the high bits.
#[inline(always)]
fn mix(word: u64) -> u64 {
    let product = u128::from(word) * u128::from(GOLDEN);
    (product as u64 ^ (product >> 64) as u64).wrapping_mul(GOLDEN)
}

#[inline(always)]
pub(crate) fn hash(key: &[u64]) -> u64 {
    key.iter().fold(0, |hash, &word| mix(hash ^ word))
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;

    #[test]
    fn every_layout_agrees_with_a_map() {
        let budget = Budget::default();
        let mut random = fastrand::Rng::with_seed(1);
        for (width, spread) in [(1, 0), (1, 5), (1, 40), (3, 0)] {
            let (mut store, mut map) = (Store::<u32>::new(width, &budget).unwrap(), HashMap::new());
            for value in 1..200_000 {
                let number = random.u64(..150_000);
                let key = vec![number << spread | number >> 3 & 8; width];
                assert_eq!(store.get(&key), map.get(&key).copied());
                assert_eq!(store.get_or_insert(&key, value).unwrap(), map.get(&key).copied());
                map.entry(key).or_insert(value);
            }
            assert_eq!(store.len, map.len());
            assert!(store.sample().len() > SAMPLE / 2 && store.sample().iter().all(|key| map.contains_key(key)));
        }
    }
}
