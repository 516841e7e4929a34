//! Values in pages found by the key's high bits, which keeps neighbouring states together in the cache.

use foregone_exact::{Claim, Stopped};

use super::zeroed::Zeroed;
use super::{Slot, mix};
use crate::Budget;

/// Chunks double from the first size to the last, in bytes.
const CHUNKS: (usize, usize) = (1 << 18, 1 << 24);

#[derive(Clone, Copy)]
struct Entry {
    high: u64,
    chunk: u32,
    offset: u32,
}

/// No key has these high bits, since at least one bit is shifted out.
const VACANT: Entry = Entry { high: u64::MAX, chunk: 0, offset: 0 };

pub(super) struct Pages<'a, S> {
    bits: u32,
    /// Open addressing, at most half full.
    directory: Vec<Entry>,
    pages: usize,
    chunks: Vec<Zeroed<'a, S>>,
    /// The slots given out from the last chunk.
    used: usize,
    budget: &'a Budget,
    claim: Claim<'a>,
}

impl<'a, S: Slot> Pages<'a, S> {
    pub fn new(bits: u32, budget: &'a Budget) -> Self {
        let claim = Claim::empty(budget);
        Self { bits, directory: vec![VACANT; 64], pages: 0, chunks: Vec::new(), used: 0, budget, claim }
    }

    pub fn bits(&self) -> u32 {
        self.bits
    }

    pub fn bytes(&self) -> usize {
        (self.pages << self.bits) * size_of::<S>() + size_of_val(&self.directory[..])
    }

    /// The index of the entry for `high`, or of the vacant one where it belongs.
    #[inline(always)]
    fn find(&self, high: u64) -> usize {
        let mask = self.directory.len() - 1;
        let mut index = (mix(high) >> 32) as usize & mask;
        while self.directory[index].high != high && self.directory[index].high != VACANT.high {
            index = (index + 1) & mask;
        }
        index
    }

    /// The chunk of the key's slot and its index there, if the key has a page.
    #[inline(always)]
    fn place(&self, key: u64) -> Option<(usize, usize)> {
        let high = key >> self.bits;
        let entry = self.directory[self.find(high)];
        (entry.high == high)
            .then(|| (entry.chunk as usize, entry.offset as usize + (key - (high << self.bits)) as usize))
    }

    #[inline(always)]
    pub fn get(&self, key: u64) -> Option<S> {
        self.place(key).and_then(|(chunk, index)| self.chunks[chunk][index].present())
    }

    #[inline(always)]
    pub fn slot(&mut self, key: u64) -> Option<&mut S> {
        self.place(key).map(|(chunk, index)| &mut self.chunks[chunk][index])
    }

    /// The key has no page yet.
    pub fn add_page(&mut self, key: u64) -> Result<(), Stopped> {
        if self.chunks.last().is_none_or(|chunk| self.used + (1 << self.bits) > chunk.len()) {
            let bytes = (CHUNKS.0 << self.chunks.len().min(8)).min(CHUNKS.1);
            self.chunks.push(Zeroed::new(bytes / size_of::<S>(), self.budget)?);
            self.used = 0;
        }
        if 2 * self.pages >= self.directory.len() {
            self.claim.resize(2 * size_of_val(&self.directory[..]))?;
            let larger = vec![VACANT; 2 * self.directory.len()];
            let entries = std::mem::replace(&mut self.directory, larger);
            entries.into_iter().filter(|entry| entry.high != VACANT.high).for_each(|entry| self.enter(entry));
        }
        self.enter(Entry { high: key >> self.bits, chunk: self.chunks.len() as u32 - 1, offset: self.used as u32 });
        self.used += 1 << self.bits;
        self.pages += 1;
        Ok(())
    }

    fn enter(&mut self, entry: Entry) {
        let index = self.find(entry.high);
        self.directory[index] = entry;
    }

    pub fn iter(&self) -> impl Iterator<Item = (u64, S)> {
        self.directory.iter().filter(|entry| entry.high != VACANT.high).flat_map(|entry| {
            let page = &self.chunks[entry.chunk as usize][entry.offset as usize..][..1 << self.bits];
            page.iter()
                .enumerate()
                .filter_map(|(low, slot)| Some((entry.high << self.bits | low as u64, slot.present()?)))
        })
    }
}
