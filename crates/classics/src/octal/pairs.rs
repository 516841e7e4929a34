//! The inner loops: the nimbers of the ways to split a heap in two.

use std::ops::Range;

use pulp::{Arch, Simd, WithSimd};

use super::Nimber;

/// What is known of one nimber as an option of one heap. A row holds one byte for each of a power of two of nimbers.
pub(super) mod mark {
    /// Not seen so far, and only an option with a rare part can give it.
    pub const COMMON: u8 = 0;
    pub const SEEN: u8 = 1;
    /// Not seen so far, and any option might give it.
    pub const OPEN: u8 = 2;
}

/// Pairs compared between two tests for a match.
const STRIDE: usize = 128;

/// The options that split some counters in two: `low[i]` goes with the `i`th of `high` from its end.
#[derive(Clone, Copy)]
pub(super) struct Pairs<'a> {
    low: &'a [Nimber],
    high: &'a [Nimber],
}

impl<'a> Pairs<'a> {
    /// The splits of `counters` whose smaller part is in `smaller`. The larger parts must be among `values`.
    pub(super) fn new(values: &'a [Nimber], counters: usize, smaller: Range<usize>) -> Self {
        let (start, end) = (smaller.start.max(1), smaller.end.min(counters / 2 + 1));
        if start >= end {
            return Self { low: &[], high: &[] };
        }
        Self { low: &values[start..end], high: &values[counters + 1 - end..=counters - start] }
    }

    #[inline(always)]
    fn split_at(self, count: usize) -> (Self, Self) {
        let count = count.min(self.low.len());
        let (low, low_rest) = self.low.split_at(count);
        let (high_rest, high) = self.high.split_at(self.high.len() - count);
        (Self { low, high }, Self { low: low_rest, high: high_rest })
    }

    #[inline(always)]
    fn nimbers(self) -> impl Iterator<Item = Nimber> {
        self.low.iter().zip(self.high.iter().rev()).map(|(low, high)| low ^ high)
    }

    #[inline(always)]
    pub(super) fn mark(self, row: &mut [u8]) {
        self.nimbers().for_each(|nimber| see(row, nimber));
    }

    #[inline(always)]
    fn contains(self, nimber: Nimber) -> bool {
        let (low, _) = self.low.as_chunks::<STRIDE>();
        let (_, high) = self.high.as_rchunks::<STRIDE>();
        for (low, high) in low.iter().zip(high.iter().rev()) {
            if any(Pairs { low, high }.nimbers(), nimber) {
                return true;
            }
        }
        any(self.split_at(low.len() * STRIDE).1.nimbers(), nimber)
    }
}

/// Without an early exit, so that it runs in vector lanes.
#[inline(always)]
fn any(nimbers: impl Iterator<Item = Nimber>, wanted: Nimber) -> bool {
    nimbers.fold(false, |found, nimber| found | (nimber == wanted))
}

#[inline(always)]
pub(super) fn see(row: &mut [u8], nimber: Nimber) {
    // The mask changes nothing, but spares the bounds check.
    if let Some(last) = row.len().checked_sub(1) {
        // SAFETY: no number under the mask `last` is above it, and it is the last index.
        unsafe { *row.get_unchecked_mut(usize::from(nimber) & last) = mark::SEEN };
    }
}

/// The heaps whose rare options are marked together. They share the work of going through the rare parts.
pub(super) const TILE: usize = 8;

/// Marks the options that split `counters`, `counters + 1` and so on into one of the `rare` heaps and a rest, each in
/// its own of the [`TILE`] `rows`. The rests must be among `values`.
pub(super) fn mark_tile(values: &[Nimber], counters: usize, rare: &[(usize, Nimber)], rows: &mut [u8]) {
    let width = rows.len() / TILE;
    let mut rows = rows.chunks_exact_mut(width);
    let mut rows: [_; TILE] = std::array::from_fn(|_| &mut rows.next().expect("the rows make a tile")[..width]);
    for &(part, nimber) in rare {
        let rests = &values[counters - part..][..TILE];
        rows.iter_mut().zip(rests).for_each(|(row, rest)| see(row, nimber ^ rest));
    }
}

/// Looks among `pairs` for each open nimber below `limit` in turn, and returns the first that is not there, or `limit`.
///
/// Most nimbers turn up early, so the first `sample` pairs of each run are simply marked. That is one store a pair,
/// whereas a search for a straggler compares a whole vector of pairs at a time.
pub(super) fn first_missing(arch: Arch, row: &mut [u8], limit: usize, pairs: &[Pairs], sample: usize) -> usize {
    arch.dispatch(FirstMissing { row, limit, pairs, sample })
}

struct FirstMissing<'a> {
    row: &'a mut [u8],
    limit: usize,
    pairs: &'a [Pairs<'a>],
    sample: usize,
}

impl WithSimd for FirstMissing<'_> {
    type Output = usize;

    #[inline(always)]
    fn with_simd<S: Simd>(self, _: S) -> usize {
        let Self { row, limit, pairs, sample } = self;
        for run in pairs {
            run.split_at(sample).0.mark(row);
        }
        let mut nimber = 0;
        'nimbers: while let Some(gap) = memchr::memchr(mark::OPEN, &row[nimber..limit]) {
            nimber += gap;
            for run in pairs {
                if run.split_at(sample).1.contains(nimber as Nimber) {
                    row[nimber] = mark::SEEN;
                    continue 'nimbers;
                }
            }
            return nimber;
        }
        limit
    }
}
