//! Values in pages found by the key's high bits, which keeps neighbouring states together in the cache.

use foregone_exact::{Claim, Stopped};

use super::zeroed::{Zeroed, prefetch};
use super::{Full, Slot, mix};
use crate::Budget;

/// Chunks double from the first size to the last, in bytes.
const CHUNKS: (usize, usize) = (1 << 18, 1 << 24);
/// The keys that are looked up together, so that their cache misses overlap.
const GROUP: usize = 32;
/// The prefetches between that of an entry and that of its slot.
pub(super) const STAGE: usize = 4;

#[derive(Clone, Copy)]
struct Entry {
    high: u64,
    offset: u32,
    chunk: u16,
}

/// No key has these high bits, since at least one bit is shifted out.
const VACANT: Entry = Entry { high: u64::MAX, offset: 0, chunk: 0 };

pub(super) struct Pages<'a, S> {
    bits: u32,
    /// Open addressing, at most half full.
    directory: Vec<Entry>,
    pages: usize,
    chunks: Vec<Zeroed<'a, S>>,
    /// The slots given out from the last chunk.
    used: usize,
    /// The last keys whose entries were prefetched, and how many there have been.
    fetching: ([u64; STAGE], usize),
    budget: &'a Budget,
    claim: Claim<'a>,
}

impl<'a, S: Slot> Pages<'a, S> {
    pub fn new(bits: u32, budget: &'a Budget) -> Self {
        let claim = Claim::empty(budget);
        Self {
            bits,
            directory: vec![VACANT; 64],
            pages: 0,
            chunks: Vec::new(),
            used: 0,
            fetching: Default::default(),
            budget,
            claim,
        }
    }

    pub fn bits(&self) -> u32 {
        self.bits
    }

    pub fn bytes(&self) -> usize {
        (self.pages << self.bits) * size_of::<S>() + size_of_val(&self.directory[..])
    }

    #[inline(always)]
    fn home(&self, high: u64) -> usize {
        (mix(high) >> 32) as usize & (self.directory.len() - 1)
    }

    /// The index of the entry for `high`, or of the vacant one where it belongs.
    #[inline(always)]
    fn find(&self, high: u64) -> Result<usize, usize> {
        let mut index = self.home(high);
        loop {
            match self.directory[index].high {
                found if found == high => return Ok(index),
                u64::MAX => return Err(index),
                _ => index = (index + 1) & (self.directory.len() - 1),
            }
        }
    }

    /// The chunk of the key's slot, and its index there.
    #[inline(always)]
    fn place(&self, key: u64) -> Option<(usize, usize)> {
        let index = self.find(key >> self.bits).ok()?;
        let entry = &self.directory[index];
        Some((entry.chunk.into(), entry.offset as usize + (key & !(u64::MAX << self.bits)) as usize))
    }

    #[inline(always)]
    fn slot(&self, key: u64) -> Option<&S> {
        self.place(key).map(|(chunk, offset)| &self.chunks[chunk][offset])
    }

    #[inline(always)]
    pub fn get(&self, key: u64) -> Option<S> {
        self.slot(key)?.present()
    }

    #[inline(always)]
    pub fn get_each(&self, count: usize, key: impl Fn(usize) -> Option<u64>, mut found: impl FnMut(usize, Option<S>)) {
        let mut slots = [None; GROUP];
        let fetch_entry = |key: u64| prefetch(&self.directory[self.home(key >> self.bits)]);
        (0..count.min(GROUP)).filter_map(&key).for_each(fetch_entry);
        for group in (0..count).step_by(GROUP).map(|start| start..count.min(start + GROUP)) {
            (group.end..count.min(group.end + GROUP)).filter_map(&key).for_each(fetch_entry);
            for (slot, index) in slots.iter_mut().zip(group.clone()) {
                *slot = key(index).and_then(|key| self.slot(key)).inspect(|&slot| prefetch(slot));
            }
            slots.iter().zip(group).for_each(|(slot, index)| found(index, slot.and_then(|slot| slot.present())));
        }
    }

    /// Starts to fetch the key's entry, and the slot of an earlier key, whose entry should have arrived.
    #[inline(always)]
    pub fn prefetch(&mut self, key: u64) {
        prefetch(&self.directory[self.home(key >> self.bits)]);
        let earlier = std::mem::replace(&mut self.fetching.0[self.fetching.1 % STAGE], key);
        self.fetching.1 += 1;
        self.slot(earlier).into_iter().for_each(prefetch);
    }

    #[inline(always)]
    pub fn get_or_insert(&mut self, key: u64, value: S) -> Result<Option<S>, Full> {
        let (chunk, offset) = self.place(key).ok_or(Full)?;
        let slot = &mut self.chunks[chunk][offset];
        let found = slot.present();
        if found.is_none() {
            *slot = value;
        }
        Ok(found)
    }

    /// The key has no page yet.
    pub fn add_page(&mut self, key: u64) -> Result<(), Stopped> {
        if 2 * self.pages >= self.directory.len() {
            self.claim.resize(2 * size_of_val(&self.directory[..]))?;
            let larger = vec![VACANT; 2 * self.directory.len()];
            let entries = std::mem::replace(&mut self.directory, larger);
            entries.into_iter().filter(|entry| entry.high != VACANT.high).for_each(|entry| self.enter(entry));
        }
        let page = self.fresh_page()?;
        self.enter(Entry { high: key >> self.bits, ..page });
        self.pages += 1;
        Ok(())
    }

    fn fresh_page(&mut self) -> Result<Entry, Stopped> {
        if self.chunks.last().is_none_or(|chunk| self.used + (1 << self.bits) > chunk.len()) {
            let bytes = (CHUNKS.0 << self.chunks.len().min(8)).min(CHUNKS.1);
            self.chunks.push(Zeroed::new(bytes / size_of::<S>(), self.budget)?);
            self.used = 0;
        }
        let chunk = u16::try_from(self.chunks.len() - 1).map_err(|_| self.budget.exhausted())?;
        self.used += 1 << self.bits;
        Ok(Entry { chunk, offset: (self.used - (1 << self.bits)) as u32, ..VACANT })
    }

    fn enter(&mut self, entry: Entry) {
        let (Ok(index) | Err(index)) = self.find(entry.high);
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
