//! The table of bounds, shared by all threads. It compares whole keys, and forgets the cheapest results when it is full.
//!
//! A bucket is a header word, the keys of its slots, and their bounds. The header holds a tag for each slot, and a
//! version that is odd during a write. A reader who sees the header change has found nothing, and a writer who finds the
//! bucket taken writes nothing: the table may forget, so nobody ever waits.

use std::borrow::Borrow;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU64, fence};

use memmap2::MmapMut;

use crate::store::{huge_pages, prefetch};

const SLOTS: usize = 3;
/// A tag is [`Packed::nibble`] and, above it, the logarithm of the work that the result took. An empty slot has 0.
const TAG_BITS: usize = 10;
const TAG_MASK: u64 = (1 << TAG_BITS) - 1;
const VERSION: u64 = 1 << (SLOTS * TAG_BITS);
const HUGE_PAGE: usize = 2 << 20;

/// Bounds as they are stored.
#[derive(Clone, Copy)]
pub(super) struct Packed {
    pub nibble: u8,
    pub words: [u64; 2],
}

impl Packed {
    pub(super) const BLANK: Self = Self { nibble: 0, words: [0; 2] };

    #[inline(always)]
    pub(super) fn is_blank(self) -> bool {
        u64::from(self.nibble) | self.words[0] | self.words[1] == 0
    }
}

/// Only the high bits are well mixed: see [`place`].
#[inline(always)]
pub(super) fn hash(key: impl IntoIterator<Item: Borrow<u64>>) -> u64 {
    let mut hash = 1_u64;
    for word in key {
        let word = *word.borrow();
        hash = (hash.rotate_left(29) ^ word ^ word >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93);
    }
    hash
}

/// One of `places`, by the high bits of `hash`.
#[inline(always)]
pub(super) fn place(hash: u64, places: usize) -> usize {
    ((u128::from(hash) * places as u128) >> 64) as usize
}

/// The size of a bucket's parts. Callers pass it as a constant, so that the loops over words unroll.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    pub key: usize,
    pub bounds: usize,
}

impl Layout {
    /// Whole halves of a cache line.
    #[inline(always)]
    fn words(self) -> usize {
        (1 + SLOTS * (self.key + self.bounds)).next_multiple_of(4)
    }

    pub(super) fn bucket_bytes(self) -> usize {
        self.words() * size_of::<u64>()
    }
}

pub(super) struct Table {
    /// The first word of `_memory`.
    words: *const AtomicU64,
    _memory: MmapMut,
    buckets: usize,
    bucket_words: usize,
}

// SAFETY: `words` points into memory that the table owns, and that is only ever used through atomics.
unsafe impl Send for Table {}
// SAFETY: as above.
unsafe impl Sync for Table {}

impl Table {
    /// `None` if the system has no memory for it.
    pub(super) fn new(layout: Layout, buckets: usize) -> Option<Self> {
        let bytes = buckets.max(1) * layout.bucket_bytes();
        let mut memory = huge_pages(if bytes < HUGE_PAGE { bytes } else { bytes.next_multiple_of(HUGE_PAGE) })?;
        Some(Self {
            words: memory.as_mut_ptr().cast(),
            _memory: memory,
            buckets: buckets.max(1),
            bucket_words: layout.words(),
        })
    }

    pub(super) fn buckets(&self) -> usize {
        self.buckets
    }

    pub(super) fn slots(&self) -> usize {
        self.buckets * SLOTS
    }

    /// The same entries in `buckets` buckets. Both tables are in order of hash, so this streams through memory.
    /// Other threads may go on writing to this one.
    pub(super) fn resized(&self, layout: Layout, buckets: usize) -> Option<Self> {
        let larger = Self::new(layout, buckets)?;
        let mut key = vec![0; layout.key];
        for bucket in self.buckets_of(layout).words.chunks_exact(layout.words()).map(|words| Bucket { words, layout }) {
            let header = bucket.words[0].load(Relaxed);
            for slot in (0..SLOTS).filter(|&slot| tag(header, slot) != 0) {
                key.iter_mut().zip(bucket.key(slot)).for_each(|(word, stored)| *word = stored.load(Relaxed));
                // A write may have torn the key, so its bounds are looked up like any others.
                let packed = bucket.get(&key);
                if packed.is_blank() {
                    continue;
                }
                let to = larger.buckets_of(layout).at(hash(&key));
                let (into, old) = (to.slot_for(to.words[0].load(Relaxed), &key), to.words[0].load(Relaxed));
                to.write(into, &key, packed);
                to.words[0].store(with_tag(old, into, tag(header, slot) & !15 | u64::from(packed.nibble)), Relaxed);
            }
        }
        Some(larger)
    }

    /// `layout` is the table's own.
    #[inline(always)]
    pub(super) fn buckets_of(&self, layout: Layout) -> Buckets<'_> {
        assert!(layout.words() == self.bucket_words);
        // SAFETY: the mapping holds `buckets` buckets of this size. It is aligned to a page, was filled with zeros, and
        // lives as long as `self`.
        let words = unsafe { std::slice::from_raw_parts(self.words, self.buckets * layout.words()) };
        Buckets { words, count: self.buckets, layout }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Buckets<'t> {
    words: &'t [AtomicU64],
    count: usize,
    layout: Layout,
}

impl<'t> Buckets<'t> {
    #[inline(always)]
    pub(super) fn at(self, hash: u64) -> Bucket<'t> {
        let start = place(hash, self.count) * self.layout.words();
        // SAFETY: a place is below `count`, which is at least 1, and `words` holds that many buckets.
        Bucket { words: unsafe { self.words.get_unchecked(start..start + self.layout.words()) }, layout: self.layout }
    }
}

#[inline(always)]
fn tag(header: u64, slot: usize) -> u64 {
    header >> (slot * TAG_BITS) & TAG_MASK
}

#[inline(always)]
fn with_tag(header: u64, slot: usize, tag: u64) -> u64 {
    header & !(TAG_MASK << (slot * TAG_BITS)) | tag << (slot * TAG_BITS)
}

#[derive(Clone, Copy)]
pub(super) struct Bucket<'t> {
    words: &'t [AtomicU64],
    layout: Layout,
}

impl<'t> Bucket<'t> {
    #[inline(always)]
    pub(super) fn prefetch(self) {
        prefetch(&self.words[0]);
    }

    /// Zeros if the key is missing. Whether it is cannot be predicted, so nothing branches on it.
    #[inline(always)]
    pub(super) fn get(self, key: &[u64]) -> Packed {
        let header = self.words[0].load(Acquire);
        let (mut nibble, mut words) = (0, [0; 2]);
        for slot in 0..SLOTS {
            // An empty slot may match the key of zeros, but it holds only zeros.
            let (packed, mask) = (self.packed(header, slot), u64::from(self.holds(slot, key)).wrapping_neg());
            nibble |= packed.nibble & mask as u8;
            words = [0, 1].map(|word| words[word] | packed.words[word] & mask);
        }
        fence(Acquire);
        let is_whole = header & VERSION == 0 && self.words[0].load(Relaxed) == header;
        if is_whole { Packed { nibble, words } } else { Packed::BLANK }
    }

    /// Records a result that took `work`.
    #[inline(always)]
    pub(super) fn put(self, key: &[u64], packed: Packed, work: u64) {
        let header = self.words[0].load(Relaxed) & !VERSION;
        if self.words[0].compare_exchange(header, header + VERSION, Acquire, Relaxed).is_err() {
            return;
        }
        fence(Release);
        let slot = self.slot_for(header, key);
        let earlier = if self.holds(slot, key) { tag(header, slot) >> 4 } else { 0 };
        self.write(slot, key, packed);
        let tag = u64::from(work.max(1).ilog2().min(61) + 1).max(earlier) << 4 | u64::from(packed.nibble);
        self.words[0].store(with_tag(header, slot, tag).wrapping_add(2 * VERSION), Release);
    }

    #[inline(always)]
    fn key(self, slot: usize) -> &'t [AtomicU64] {
        &self.words[1 + slot * self.layout.key..][..self.layout.key]
    }

    #[inline(always)]
    fn bounds(self, slot: usize) -> &'t [AtomicU64] {
        &self.words[1 + SLOTS * self.layout.key + slot * self.layout.bounds..][..self.layout.bounds]
    }

    #[inline(always)]
    fn holds(self, slot: usize, key: &[u64]) -> bool {
        let mut differs = 0;
        for (stored, word) in self.key(slot).iter().zip(&key[..self.layout.key]) {
            differs |= stored.load(Relaxed) ^ word;
        }
        differs == 0
    }

    /// Slots fill up in order, so an empty one can only be mistaken for the key of zeros after all the full ones.
    #[inline(always)]
    fn find(self, header: u64, key: &[u64]) -> Option<usize> {
        let mut matches = 1 << SLOTS;
        for slot in 0..SLOTS {
            matches |= u32::from(self.holds(slot, key)) << slot;
        }
        Some(u32::trailing_zeros(matches) as usize).filter(|&slot| slot < SLOTS && tag(header, slot) != 0)
    }

    /// The key's own slot, or else the cheapest.
    #[inline(always)]
    fn slot_for(self, header: u64, key: &[u64]) -> usize {
        let [first, second, third] = [0, 1, 2].map(|slot| tag(header, slot) >> 4 << 2 | slot as u64);
        self.find(header, key).unwrap_or((first.min(second).min(third) & 3) as usize)
    }

    #[inline(always)]
    fn packed(self, header: u64, slot: usize) -> Packed {
        let mut words = [0; 2];
        words.iter_mut().zip(self.bounds(slot)).for_each(|(word, stored)| *word = stored.load(Relaxed));
        Packed { nibble: tag(header, slot) as u8 & 15, words }
    }

    #[inline(always)]
    fn write(self, slot: usize, key: &[u64], packed: Packed) {
        self.key(slot).iter().zip(key).for_each(|(stored, &word)| stored.store(word, Relaxed));
        self.bounds(slot).iter().zip(packed.words).for_each(|(stored, word)| stored.store(word, Relaxed));
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::AtomicBool;

    use super::*;

    #[test]
    fn a_copy_made_during_writes_holds_only_whole_entries() {
        const KEYS: u64 = 64;
        let (layout, done) = (Layout { key: 2, bounds: 2 }, AtomicBool::new(false));
        let table = Table::new(layout, 2).unwrap();
        let key = |number: u64| [number / 8, number % 8];
        let put = |number: u64| {
            let packed = Packed { nibble: 1 + number as u8 % 15, words: [number, !number] };
            table.buckets_of(layout).at(hash(key(number))).put(&key(number), packed, 1);
        };
        (0..KEYS).for_each(put);
        let copies = std::thread::scope(|scope| {
            scope.spawn(|| (0..KEYS).cycle().take_while(|_| !done.load(Relaxed)).for_each(put));
            let copies = Vec::from_iter((0..2000).flat_map(|_| table.resized(layout, 8)));
            done.store(true, Relaxed);
            copies
        });
        let mut found = 0;
        for (copy, number) in copies.iter().flat_map(|copy| (0..KEYS).map(move |number| (copy, number))) {
            let packed = copy.buckets_of(layout).at(hash(key(number))).get(&key(number));
            assert!(packed.is_blank() || (packed.nibble, packed.words) == (1 + number as u8 % 15, [number, !number]));
            found += usize::from(!packed.is_blank());
        }
        assert!(found > 0);
    }
}
