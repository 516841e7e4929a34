//! Where the factors of a matrix have entries.

use std::ops::Range;

use super::Matrix;
use crate::{Allowance, Claim, Stopped};

/// Neighbouring columns. A good order makes long runs, which elimination handles as dense vectors.
#[derive(Clone, Copy)]
pub(super) struct Run {
    start: u32,
    end: u32,
}

impl Run {
    #[inline(always)]
    pub fn columns(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// One triangle, without the diagonal.
pub(super) struct Triangle {
    runs: Vec<Run>,
    /// For each row and one more, the runs and the entries before it.
    starts: Vec<(usize, usize)>,
}

impl Triangle {
    fn new() -> Self {
        Self { runs: Vec::new(), starts: vec![(0, 0)] }
    }

    #[inline(always)]
    pub fn runs(&self, row: usize) -> &[Run] {
        &self.runs[self.starts[row].0..self.starts[row + 1].0]
    }

    /// Where the row's values lie among all those of the triangle.
    #[inline(always)]
    pub fn values(&self, row: usize) -> Range<usize> {
        self.starts[row].1..self.starts[row + 1].1
    }

    /// The columns of each run of the row, with its part of the row's `values`.
    #[inline(always)]
    pub fn parts<'v, V>(
        &self,
        row: usize,
        mut values: &'v [V],
    ) -> impl Iterator<Item = (Range<usize>, &'v [V])> + Clone {
        self.runs(row).iter().map(
            #[inline(always)]
            move |run| {
                let own;
                (own, values) = values.split_at(run.columns().len());
                (run.columns(), own)
            },
        )
    }

    pub fn entries(&self) -> usize {
        self.starts[self.starts.len() - 1].1
    }

    #[inline]
    fn push(&mut self, Range { start, end }: Range<u32>) {
        let started = self.runs.len() > self.starts[self.starts.len() - 1].0;
        match self.runs.last_mut() {
            Some(run) if started && run.end == start => run.end = end,
            _ => self.runs.push(Run { start, end }),
        }
    }

    fn end_row(&mut self) {
        let (runs, entries) = self.starts[self.starts.len() - 1];
        let added: usize = self.runs[runs..].iter().map(|run| run.columns().len()).sum();
        self.starts.push((self.runs.len(), entries + added));
    }
}

pub(super) struct Pattern {
    pub lower: Triangle,
    pub upper: Triangle,
    /// Whether the row comes back to itself through earlier rows, so that its pivot is not 1.
    pub returns: Vec<bool>,
}

impl Pattern {
    pub fn new(matrix: &Matrix, allowance: &dyn Allowance) -> Result<Self, Stopped> {
        let mut pattern = Self { lower: Triangle::new(), upper: Triangle::new(), returns: vec![false; matrix.len()] };
        let mut claim = Claim::empty(allowance);
        // Once rows k and i read each other, whatever k reads beyond i is also found through i (Eisenstat and Liu).
        let mut horizon = vec![u32::MAX; matrix.len()];
        let mut pending = Columns::new(matrix.len());
        for row in 0..matrix.len() as u32 {
            if row % 16 == 15 {
                claim.resize((pattern.lower.runs.len() + pattern.upper.runs.len()) * size_of::<Run>())?;
            }
            matrix.row(row as usize).iter().for_each(|entry| pending.insert(entry.column..entry.column + 1));
            while let Some(mut column) = pending.first() {
                if column > row {
                    pattern.upper.push(column..column + pending.remove(column, u32::MAX));
                    continue;
                }
                if column == row {
                    pending.remove(column, 1);
                    pattern.returns[row as usize] = true;
                    continue;
                }
                // A row that adds only the next to the set is passed over, as are most in a dense part.
                let first = column;
                while column + 1 < row && horizon[column as usize] == column + 2 {
                    column += 1;
                }
                while let Some(next) = pending.first().filter(|&next| next <= column) {
                    pending.remove(next, column + 1 - next);
                }
                pattern.lower.push(first..column + 1);
                let horizon = &mut horizon[column as usize];
                let limit = *horizon;
                for run in pattern.upper.runs(column as usize).iter().take_while(|run| run.start < limit) {
                    pending.insert(run.start..run.end.min(limit));
                    if (run.start..run.end).contains(&row) {
                        *horizon = limit.min(row + 1);
                    }
                }
            }
            pattern.lower.end_row();
            pattern.upper.end_row();
        }
        Ok(pattern)
    }
}

/// A set of columns: a bitset, below levels that say which of its words are not zero.
struct Columns {
    levels: Vec<Vec<u64>>,
}

impl Columns {
    fn new(mut size: usize) -> Self {
        let mut levels = Vec::new();
        while size > 1 || levels.is_empty() {
            size = size.div_ceil(64);
            levels.push(vec![0; size]);
        }
        Self { levels }
    }

    #[inline]
    fn insert(&mut self, mut columns: Range<u32>) {
        while !columns.is_empty() {
            let count = (columns.end - columns.start).min(64 - columns.start % 64);
            let (mut index, mut bits) = (columns.start as usize, u64::MAX >> (64 - count));
            for level in &mut self.levels {
                let before = level[index / 64];
                level[index / 64] |= bits << (index % 64);
                if before != 0 {
                    break;
                }
                (index, bits) = (index / 64, 1);
            }
            columns.start += count;
        }
    }

    #[inline]
    fn first(&self) -> Option<u32> {
        let descend =
            |index: usize, level: &Vec<u64>| Some(index * 64 + level[index].checked_sub(1)?.trailing_ones() as usize);
        self.levels.iter().rev().try_fold(0, descend).map(|first| first as u32)
    }

    /// Removes the `first` column and some that follow it without a gap, `most` in all. Returns how many.
    #[inline]
    fn remove(&mut self, first: u32, most: u32) -> u32 {
        let count = (self.levels[0][first as usize / 64] >> (first % 64)).trailing_ones().min(most);
        let (mut index, mut bits) = (first as usize, u64::MAX >> (64 - count));
        for level in &mut self.levels {
            level[index / 64] &= !(bits << (index % 64));
            if level[index / 64] != 0 {
                break;
            }
            (index, bits) = (index / 64, 1);
        }
        count
    }
}
