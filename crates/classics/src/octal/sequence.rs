//! Extends the nimbers of a game by one block of heaps at a time.
//!
//! An option is *far* if both its parts come before the block, and *near* otherwise. The far options of all the block's
//! heaps are handled in parallel; only the few near ones have to wait for the heap before.

use pulp::Arch;
use rayon::prelude::*;

use super::pairs::{Pairs, TILE, first_missing, mark};
use super::rules::{Rules, first_far};
use super::split::Split;
use super::{Code, Nimber};

/// The rows of one block stay within this many bytes, and so in cache.
const BLOCK_BYTES: usize = 1 << 18;
/// The options that make it worth handing work to another thread.
const TASK_OPTIONS: usize = 1 << 15;
/// The options in one block, which bounds the wait for a stop.
const BLOCK_OPTIONS: usize = 1 << 28;
/// In a sparse space, the options that are marked for each nimber below a guess, before the rest are searched.
const SAMPLE: usize = 8;
/// A split is used if at most one heap in this many is rare.
const SPARSE: usize = 16;

pub(super) struct NimberTooLarge;

pub(super) struct Sequence {
    rules: Rules,
    values: Vec<Nimber>,
    /// A power of two above every value, and so above the nimber of every option.
    width: usize,
    sparse: Option<SparseSpace>,
    /// The number of heaps at which the split is next chosen.
    next_split: usize,
    /// The heaps that the next sparse block guesses at.
    guesses: usize,
    rows: Vec<u8>,
}

struct SparseSpace {
    split: Split,
    /// In rising order, without heap 0.
    rare: Vec<(usize, Nimber)>,
    /// The row of a heap of each parity before any option is seen.
    blank: [Vec<u8>; 2],
}

impl Sequence {
    pub(super) fn new(code: &Code) -> Self {
        Self::with_arch(code, Arch::new())
    }

    pub(super) fn with_arch(code: &Code, arch: Arch) -> Self {
        let rules = Rules::new(code, arch);
        Self { rules, values: vec![0], width: 1, sparse: None, next_split: 0, guesses: 1, rows: Vec::new() }
    }

    pub(super) fn values(&self) -> &[Nimber] {
        &self.values
    }

    pub(super) fn into_values(self) -> Vec<Nimber> {
        self.values
    }

    /// Adds at least one heap, and stays below heap `end`.
    pub(super) fn extend(&mut self, end: usize) -> Result<(), NimberTooLarge> {
        let start = self.values.len();
        if start >= self.next_split {
            self.choose_split();
        }
        let room = (end - start).min(BLOCK_BYTES / self.width);
        let last = match self.sparse.take() {
            Some(mut sparse) => {
                let last = self.sparse_block(&mut sparse, room);
                self.sparse = Some(sparse);
                last
            }
            None => self.dense_block(room),
        };
        self.values.push(Nimber::try_from(last).map_err(|_| NimberTooLarge)?);
        if last == self.width {
            self.width *= 2;
            self.next_split = 0;
        }
        Ok(())
    }

    fn choose_split(&mut self) {
        let heaps = self.values.len();
        let (split, rare) = Split::best(&self.values, self.width, &self.rules.takes[2]);
        self.next_split = heaps + heaps / 2;
        self.sparse = (rare * SPARSE <= heaps).then(|| {
            let heaps = self.values.iter().copied().enumerate().skip(1);
            let blank = |parity, nimber| if split.is_rare(parity, nimber) { mark::OPEN } else { mark::COMMON };
            SparseSpace {
                split,
                rare: heaps.filter(|&(heap, nimber)| split.is_rare(heap, nimber.into())).collect(),
                blank: [0, 1].map(|parity| (0..self.width).map(|nimber| blank(parity, nimber)).collect()),
            }
        });
    }

    /// Adds at most `room` heaps by looking at all their options. The last one's nimber is returned, not added.
    fn dense_block(&mut self, room: usize) -> usize {
        let Self { rules, values, width, rows, .. } = self;
        let (start, width) = (values.len(), *width);
        let options = rules.takes[2].len() * start / 2 + 1;
        // Near options are few enough, at this size, to seldom hold the nimber that the far ones lack.
        let count = (start / 512).min(BLOCK_OPTIONS / options).clamp(1, room);
        let sample = 4 * width / rules.takes[2].len().max(1);
        rows.clear();
        rows.resize(count * width, mark::OPEN);
        let missing: Vec<usize> = (rows.par_chunks_mut(width).enumerate())
            .with_min_len(TASK_OPTIONS.div_ceil(options))
            .map_init(Vec::new, |pairs, (offset, row)| {
                rules.far_pairs(values, start + offset, start, pairs);
                first_missing(rules.arch, row, width, pairs, sample)
            })
            .collect();
        for (offset, row) in rows.chunks_mut(width).enumerate() {
            let heap = start + offset;
            rules.mark_unsplit(values, heap, row);
            for counters in rules.splittable(heap) {
                Pairs::new(values, counters, 1..first_far(counters, start)).mark(row);
            }
            let mut nimber = missing[offset];
            if row.get(nimber) == Some(&mark::SEEN) {
                let mut pairs = Vec::new();
                rules.far_pairs(values, heap, start, &mut pairs);
                nimber = first_missing(rules.arch, row, width, &pairs, 0);
            }
            if nimber == width || offset + 1 == count {
                return nimber;
            }
            values.push(nimber as Nimber);
        }
        unreachable!("the last row returns")
    }

    /// Like [`Self::dense_block`], but guesses that every heap is common, which the options with a rare part decide.
    /// The guesses are then checked in parallel, and the block ends at the first that is wrong.
    fn sparse_block(&mut self, sparse: &mut SparseSpace, room: usize) -> usize {
        let Self { rules, values, width, rows, guesses, .. } = self;
        let (start, width) = (values.len(), *width);
        let options = rules.takes[2].len() * (sparse.rare.len() + width) + 1;
        let task = TASK_OPTIONS.div_ceil(options);
        // A longer block would leave too many of the rare heaps to one thread.
        let longest = sparse.rare.get(sparse.rare.len() / 4).map_or(room, |&(heap, _)| heap.max(8 * task));
        let count = (*guesses).min(BLOCK_OPTIONS / options).min(longest).clamp(1, room);
        let count = if count > TILE { count - count % TILE } else { count };
        let rare_below = |heap| sparse.rare.partition_point(|&(rare, _)| rare < heap);
        // The rest that goes with a far part comes before the block, and that of a near one before the tile.
        let (near, far) = sparse.rare.split_at(rare_below(count));
        let (nearest, near) = near.split_at(rare_below(count.min(TILE)));

        rows.resize(count * width, 0);
        rows.par_chunks_mut(TILE * width).enumerate().with_min_len(task.div_ceil(TILE)).for_each(|(tile, rows)| {
            let first = start + tile * TILE;
            (first..).zip(rows.chunks_mut(width)).for_each(|(heap, row)| row.copy_from_slice(&sparse.blank[heap % 2]));
            rules.mark_rare_rows(values, first, far, rows, width);
        });

        let mut last = 0;
        'guesses: for tile in rows.chunks_mut(TILE * width) {
            rules.mark_rare_rows(values, values.len(), near, tile, width);
            for row in tile.chunks_mut(width) {
                rules.mark_unsplit(values, values.len(), row);
                rules.mark_rare(values, values.len(), nearest, row);
                last = memchr::memchr(mark::COMMON, row).unwrap_or(width);
                if last == width || values.len() + 1 == start + count {
                    break 'guesses;
                }
                values.push(last as Nimber);
            }
        }

        let wrong = (rows[..(values.len() + 1 - start) * width].par_chunks_mut(width).enumerate())
            .with_min_len(task)
            .map_init(Vec::new, |pairs, (offset, row)| {
                let heap = start + offset;
                let guess = values.get(heap).map_or(last, |&guess| guess.into());
                rules.far_pairs(values, heap, heap, pairs);
                let nimber = first_missing(rules.arch, row, guess, pairs, SAMPLE * guess / pairs.len().max(1));
                (nimber < guess).then_some((heap, nimber))
            })
            .find_map_first(|wrong| wrong);
        // Growth by less than a tile would be rounded away.
        let longer = count + (count / 4).max(if count < TILE { 1 } else { TILE });
        *guesses = if wrong.is_some() { count / 2 } else { longer.max(*guesses) };
        let (heap, nimber) = wrong.unwrap_or((values.len(), last));
        values.truncate(heap);
        if sparse.split.is_rare(heap, nimber) {
            sparse.rare.push((heap, nimber as Nimber));
        }
        nimber
    }
}
