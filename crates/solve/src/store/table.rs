//! A hash table whose rows hold a whole key and its value.

use std::marker::PhantomData;

use foregone_exact::Stopped;

use super::zeroed::Zeroed;
use super::{Slot, mix};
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

    /// The first word of the key's row, or of the vacant row where it belongs, and the value there.
    #[inline]
    fn find(&self, key: &[u64]) -> (usize, Option<S>) {
        let stride = self.width + Self::VALUE_WORDS;
        let mut start = (key.iter().fold(0, |hash, &word| mix(hash ^ word)) >> self.shift) as usize * stride;
        loop {
            let (stored, value) = self.words[start..start + stride].split_at(self.width);
            let value = Self::value(value);
            if value.is_none() || stored.iter().zip(key).all(|(a, b)| a == b) {
                return (start, value);
            }
            start = if start + stride == self.words.len() { 0 } else { start + stride };
        }
    }

    #[inline]
    pub fn get(&self, key: &[u64]) -> Option<S> {
        self.find(key).1
    }

    /// `None` if the key is missing and the table, which holds `len` keys, is too full to take it.
    #[inline]
    pub fn slot(&mut self, key: &[u64], len: usize) -> Option<&mut S> {
        let (start, found) = self.find(key);
        let (stored, value) = self.words[start..].split_at_mut(self.width);
        if found.is_none() {
            if len >= 3 << (62 - self.shift) {
                return None;
            }
            stored.copy_from_slice(key);
        }
        Some(bytemuck::from_bytes_mut(&mut bytemuck::cast_slice_mut(value)[..size_of::<S>()]))
    }

    pub fn iter(&self) -> impl Iterator<Item = (&[u64], S)> {
        let rows = self.words.chunks_exact(self.width + Self::VALUE_WORDS);
        rows.filter_map(|row| Some((&row[..self.width], Self::value(&row[self.width..])?)))
    }
}
