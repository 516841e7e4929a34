//! A hash table whose rows hold a whole key and its value.

use std::marker::PhantomData;

use foregone_exact::Stopped;

use super::zeroed::{Zeroed, prefetch};
use super::{Full, Slot, hash};
use crate::Budget;

pub(super) struct Table<'a, S> {
    words: Zeroed<'a, u64>,
    width: usize,
    /// The rows are `2^(64 - shift)`.
    shift: u32,
    _values: PhantomData<S>,
}

impl<'a, S: Slot> Table<'a, S> {
    const VALUE_WORDS: usize = size_of::<S>().div_ceil(8);

    /// A table with room for more than `len` keys.
    pub fn new(width: usize, len: usize, budget: &'a Budget) -> Result<Self, Stopped> {
        let rows = (2 * len).next_power_of_two().max(256);
        let words = Zeroed::new(rows * (width + Self::VALUE_WORDS), budget)?;
        Ok(Self { words, width, shift: 64 - rows.trailing_zeros(), _values: PhantomData })
    }

    #[inline(always)]
    fn value(words: &[u64]) -> Option<S> {
        bytemuck::from_bytes::<S>(&bytemuck::cast_slice(words)[..size_of::<S>()]).present()
    }

    #[inline(always)]
    fn stride(&self) -> usize {
        self.width + Self::VALUE_WORDS
    }

    /// The first word of the row where a search for `key` begins.
    #[inline(always)]
    fn home(&self, key: &[u64]) -> usize {
        (hash(key) >> self.shift) as usize * self.stride()
    }

    #[inline(always)]
    fn next(&self, start: usize) -> usize {
        if start + self.stride() == self.words.len() { 0 } else { start + self.stride() }
    }

    /// The first word of the key's row, or of the vacant row where it belongs, and the value there.
    #[inline(always)]
    fn find(&self, key: &[u64]) -> (usize, Option<S>) {
        let mut start = self.home(key);
        loop {
            let (stored, value) = self.words[start..start + self.stride()].split_at(self.width);
            let value = Self::value(value);
            if value.is_none() || stored.iter().zip(key).all(|(a, b)| a == b) {
                return (start, value);
            }
            start = self.next(start);
        }
    }

    #[inline(always)]
    fn write(&mut self, start: usize, value: S) {
        bytemuck::cast_slice_mut(&mut self.words[start + self.width..])[..size_of::<S>()]
            .copy_from_slice(bytemuck::bytes_of(&value));
    }

    #[inline]
    pub fn get(&self, key: &[u64]) -> Option<S> {
        self.find(key).1
    }

    #[inline(always)]
    pub fn prefetch(&self, key: &[u64]) {
        prefetch(&self.words[self.home(key)]);
    }

    /// The table holds `len` keys.
    #[inline]
    pub fn get_or_insert(&mut self, key: &[u64], value: S, len: usize) -> Result<Option<S>, Full> {
        let (start, found) = self.find(key);
        if found.is_none() {
            if len >= 3 << (62 - self.shift) {
                return Err(Full);
            }
            self.words[start..].iter_mut().zip(key).for_each(|(stored, &word)| *stored = word);
            self.write(start, value);
        }
        Ok(found)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&[u64], S)> {
        let rows = self.words.chunks_exact(self.width + Self::VALUE_WORDS);
        rows.filter_map(|row| Some((&row[..self.width], Self::value(&row[self.width..])?)))
    }
}
