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

    /// Whether the lower row `later` has exactly the columns of `row`, and all those from `row` up to itself.
    pub fn extends(&self, row: usize, later: usize) -> bool {
        let columns = |row| self.runs(row).iter().flat_map(|run| run.columns());
        self.values(later).len() == self.values(row).len() + later - row
            && columns(row).chain(row..later).eq(columns(later))
    }

    pub fn entries(&self) -> usize {
        self.starts[self.starts.len() - 1].1
    }

    fn push(&mut self, column: u32) {
        let started = self.runs.len() > self.starts[self.starts.len() - 1].0;
        match self.runs.last_mut() {
            Some(run) if started && run.end == column => run.end += 1,
            _ => self.runs.push(Run { start: column, end: column + 1 }),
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
            if row % 256 == 255 {
                claim.resize((pattern.lower.runs.len() + pattern.upper.runs.len()) * size_of::<Run>())?;
            }
            matrix.row(row as usize).iter().for_each(|entry| pending.insert(entry.column));
            while let Some(column) = pending.pop_first() {
                if column > row {
                    pattern.upper.push(column);
                } else if column == row {
                    pattern.returns[row as usize] = true;
                } else {
                    pattern.lower.push(column);
                    let horizon = &mut horizon[column as usize];
                    let limit = *horizon;
                    for run in pattern.upper.runs(column as usize).iter().take_while(|run| run.start < limit) {
                        (run.start..run.end.min(limit)).for_each(|next| pending.insert(next));
                        if (run.start..run.end).contains(&row) {
                            *horizon = limit.min(row + 1);
                        }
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
    fn insert(&mut self, column: u32) {
        let mut index = column as usize;
        for level in &mut self.levels {
            let before = level[index / 64];
            level[index / 64] |= 1 << (index % 64);
            if before != 0 {
                break;
            }
            index /= 64;
        }
    }

    #[inline]
    fn pop_first(&mut self) -> Option<u32> {
        let mut first = 0;
        for level in self.levels.iter().rev() {
            first = first * 64 + level[first].checked_sub(1)?.trailing_ones() as usize;
        }
        let mut index = first;
        for level in &mut self.levels {
            index /= 64;
            level[index] &= level[index] - 1;
            if level[index] != 0 {
                break;
            }
        }
        Some(first as u32)
    }
}
