//! A table that numbers values, shared by threads.

use std::borrow::Borrow;
use std::hash::{BuildHasher, Hash};
use std::sync::{Mutex, PoisonError};

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

const SHARDS: usize = 16;

/// The numbers depend on the timing of threads, so they must never decide an order.
pub(crate) struct Interner<T> {
    values: boxcar::Vec<T>,
    /// Each entry is a value's number with part of its hash, so that growing reads no value.
    shards: [Mutex<HashTable<(u32, u32)>>; SHARDS],
}

impl<T> Default for Interner<T> {
    fn default() -> Self {
        Self { values: boxcar::Vec::new(), shards: Default::default() }
    }
}

impl<T> Interner<T> {
    pub(crate) fn intern<Q>(&self, value: &Q, own: impl FnOnce(&Q) -> T) -> u64
    where
        T: Borrow<Q>,
        Q: Hash + Eq + ?Sized,
    {
        let hash = FxBuildHasher.hash_one(value);
        let short = hash as u32;
        let spread = |short: u32| u64::from(short).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(26);
        let mut shard = self.shards[(hash >> 32) as usize % SHARDS].lock().unwrap_or_else(PoisonError::into_inner);
        let entry = shard.entry(
            spread(short),
            |&(index, other)| other == short && self.values[index as usize].borrow() == value,
            |&(_, short)| spread(short),
        );
        let number = || u32::try_from(self.values.push(own(value))).expect("memory runs out before the numbers do");
        entry.or_insert_with(|| (number(), short)).get().0.into()
    }

    #[inline]
    pub(crate) fn get(&self, index: u64) -> &T {
        &self.values[index as usize]
    }
}
