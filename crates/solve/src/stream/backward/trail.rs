//! The states that have been met and have no value yet.
//!
//! They come and go like a stack, so a hash table can chain them in place, newest first. Most edges within a component
//! lead to one of the last few, and never touch the large store.

use super::batch::Link;
use crate::store::{GOLDEN, hash};

/// The index of no visit.
pub(super) const NONE: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub(super) struct Visit {
    /// The key if it is one word, else its hash.
    print: u64,
    /// The next older visit in the same bucket.
    older: u32,
    /// The open visit that it leads back to: itself, while it is open.
    pub hub: u32,
    pub link: Link,
    /// The options that have led back or across to it.
    pub readers: u32,
}

/// `NARROW` says that keys are one word.
pub(super) struct Trail<const NARROW: bool> {
    pub visits: Vec<Visit>,
    /// The keys, if they are wide.
    words: Vec<u64>,
    width: usize,
    /// The newest visit of each.
    buckets: Vec<u32>,
}

impl<const NARROW: bool> Trail<NARROW> {
    pub fn new(width: usize) -> Self {
        Self { visits: Vec::new(), words: Vec::new(), width, buckets: vec![NONE; 1 << 10] }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.visits[..]) + size_of_val(&self.words[..]) + size_of_val(&self.buckets[..])
    }

    #[inline(always)]
    fn print(key: &[u64]) -> u64 {
        if NARROW { key[0] } else { hash(key) }
    }

    /// Keys that differ only in their lowest bits get neighbouring buckets.
    #[inline(always)]
    fn bucket(&self, print: u64) -> usize {
        let spread = u128::from(print >> 8) * u128::from(GOLDEN);
        ((spread >> 64) as u64 ^ spread as u64 >> 32).wrapping_add(print) as usize & (self.buckets.len() - 1)
    }

    #[inline(always)]
    pub fn key(&self, index: usize) -> &[u64] {
        if NARROW {
            std::slice::from_ref(&self.visits[index].print)
        } else {
            &self.words[index * self.width..][..self.width]
        }
    }

    #[inline(always)]
    pub fn find(&self, key: &[u64]) -> Option<usize> {
        let print = Self::print(key);
        let mut index = self.buckets[self.bucket(print)] as usize;
        loop {
            let visit = self.visits.get(index)?;
            if visit.print == print && (NARROW || self.key(index) == key) {
                return Some(index);
            }
            index = visit.older as usize;
        }
    }

    /// Opens a visit, and returns its index.
    #[inline(always)]
    pub fn push(&mut self, key: &[u64]) -> u32 {
        if 8 * self.visits.len() > self.buckets.len() {
            self.spread();
        }
        let (print, index) = (Self::print(key), self.visits.len() as u32);
        let bucket = self.bucket(print);
        let older = std::mem::replace(&mut self.buckets[bucket], index);
        self.visits.push(Visit { print, older, hub: index, link: Link::HUB, readers: 0 });
        if !NARROW {
            self.words.extend_from_slice(key);
        }
        index
    }

    #[cold]
    fn spread(&mut self) {
        self.buckets = vec![NONE; 2 * self.buckets.len()];
        for index in 0..self.visits.len() {
            let bucket = self.bucket(self.visits[index].print);
            self.visits[index].older = std::mem::replace(&mut self.buckets[bucket], index as u32);
        }
    }

    /// Forgets the visits from `first` on.
    #[inline(always)]
    pub fn truncate(&mut self, first: usize) {
        for visit in self.visits[first..].iter().rev() {
            let bucket = self.bucket(visit.print);
            self.buckets[bucket] = visit.older;
        }
        self.visits.truncate(first);
        if !NARROW {
            self.words.truncate(first * self.width);
        }
    }
}
