//! The values of the positions solved so far.

use std::hash::BuildHasher;

use foregone_exact::Claim;
use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use crate::{Budget, Error, Nimbers};

/// One-word keys below this are always kept in the array.
const ALWAYS_DENSE: u64 = 1 << 22;
/// Beyond that, the array may have this many entries for each position.
const SPREAD: u64 = 32;

/// A map from keys to values below [`Nimbers::UNKNOWN`]: an array for small keys, and a hash table for the rest.
pub(super) struct Known<'a> {
    budget: &'a Budget,
    width: usize,
    dense: Vec<u32>,
    /// The value, and the key's number in `keys`.
    sparse: HashTable<(u32, u32)>,
    keys: Vec<u64>,
    len: u64,
    memory: Claim<'a>,
}

impl<'a> Known<'a> {
    pub(super) fn new(width: usize, budget: &'a Budget) -> Self {
        Self {
            budget,
            width,
            dense: Vec::new(),
            sparse: HashTable::new(),
            keys: Vec::new(),
            len: 0,
            memory: Claim::empty(budget),
        }
    }

    pub(super) fn len(&self) -> u64 {
        self.len
    }

    /// The values of all one-word keys below its length.
    pub(super) fn dense(&self) -> &[u32] {
        &self.dense
    }

    #[inline]
    pub(super) fn get(&self, key: &[u64]) -> Option<u32> {
        if key[0] < self.dense.len() as u64 {
            return Some(self.dense[key[0] as usize]).filter(|&value| value != Nimbers::UNKNOWN);
        }
        let is_key = |&(_, number): &(u32, u32)| nth(&self.keys, self.width, number).iter().eq(key);
        self.sparse.find(FxBuildHasher.hash_one(key), is_key).map(|&(value, _)| value)
    }

    /// `key` has no value yet.
    pub(super) fn insert(&mut self, key: &[u64], value: u32) -> Result<(), Error> {
        self.len += 1;
        if self.width == 1 && self.cover(key[0])? {
            self.dense[key[0] as usize] = value;
            return Ok(());
        }
        self.insert_sparse(key, value)
    }

    /// Extends the array to the one-word `key`, unless that would waste memory.
    #[inline]
    pub(super) fn cover(&mut self, key: u64) -> Result<bool, Error> {
        if key < self.dense.len() as u64 {
            return Ok(true);
        }
        if key >= ALWAYS_DENSE.min(self.budget.memory() as u64 / 64).max(self.len * SPREAD) {
            return Ok(false);
        }
        let len = (key as usize + 1).next_power_of_two();
        self.memory.resize(len * size_of::<u32>() + self.sparse_bytes())?;
        self.dense.resize(len, Nimbers::UNKNOWN);
        self.sparse.retain(|&mut (value, number)| {
            self.dense.get_mut(self.keys[number as usize] as usize).map(|entry| *entry = value).is_none()
        });
        Ok(true)
    }

    fn insert_sparse(&mut self, key: &[u64], value: u32) -> Result<(), Error> {
        let number = u32::try_from(self.keys.len() / self.width).map_err(|_| self.budget.exhausted())?;
        if self.sparse.len() == self.sparse.capacity() || self.keys.len() + self.width > self.keys.capacity() {
            self.memory.resize(size_of_val(&self.dense[..]) + 2 * self.sparse_bytes())?;
        }
        self.keys.extend_from_slice(key);
        let rehash = |&(_, number): &(u32, u32)| FxBuildHasher.hash_one(nth(&self.keys, self.width, number));
        self.sparse.insert_unique(FxBuildHasher.hash_one(key), (value, number), rehash);
        Ok(())
    }

    fn sparse_bytes(&self) -> usize {
        self.sparse.allocation_size() + size_of_val(&self.keys[..])
    }

    /// Some of the keys, for the message at a limit.
    pub(super) fn sample(&self, count: usize) -> impl Iterator<Item = Vec<u64>> {
        let dense = (0..self.dense.len()).filter(|&key| self.dense[key] != Nimbers::UNKNOWN);
        let keys = self.keys.chunks(self.width).map(<[u64]>::to_vec).chain(dense.map(|key| vec![key as u64]));
        keys.step_by(self.len as usize / count + 1).take(count)
    }
}

#[inline]
fn nth(keys: &[u64], width: usize, number: u32) -> &[u64] {
    &keys[number as usize * width..][..width]
}
