//! Sparse elimination of the blocks of a system.

mod factors;
mod iteration;
mod order;
mod pattern;

use std::sync::OnceLock;

pub(crate) use factors::Factors;
pub(crate) use iteration::Iteration;
use pattern::Pattern;

use crate::{Allowance, Claim, Stopped};

/// A term that reads another row of the same block.
#[derive(Clone, Copy)]
pub(crate) struct Entry {
    pub column: u32,
    /// An index into the tape's integers.
    pub coefficient: u32,
}

#[derive(Clone, Copy)]
struct Row {
    end: usize,
    exit: u32,
    total: u32,
}

/// The terms of a block's rows that read each other. No row reads itself, but it may read another twice.
#[derive(Default)]
pub(crate) struct Matrix {
    rows: Vec<Row>,
    entries: Vec<Entry>,
}

impl Matrix {
    #[inline]
    pub fn push(&mut self, entry: Entry) {
        self.entries.push(entry);
    }

    pub fn end_row(&mut self, exit: u32, total: u32) {
        self.rows.push(Row { end: self.entries.len(), exit, total });
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn entries(&self) -> usize {
        self.entries.len()
    }

    #[inline]
    pub fn row(&self, row: usize) -> &[Entry] {
        &self.entries[row.checked_sub(1).map_or(0, |before| self.rows[before].end)..self.rows[row].end]
    }

    /// The row's total less its entries, as an index into the tape's integers.
    #[inline]
    pub fn exit(&self, row: usize) -> u32 {
        self.rows[row].exit
    }

    /// An index into the tape's totals.
    #[inline]
    pub fn total(&self, row: usize) -> u32 {
        self.rows[row].total
    }
}

/// A matrix whose rows stand in the order of their elimination.
pub(crate) struct Block {
    pub matrix: Matrix,
    /// About how many multiplications it takes to factor the matrix.
    pub cost: f64,
    /// About how many entries the factors have.
    pub fill: f64,
    pattern: OnceLock<Result<Pattern, Stopped>>,
}

impl Block {
    /// Also returns the row of `matrix` that each row of the block is.
    pub fn new(matrix: &Matrix, claim: &mut Claim, allowance: &dyn Allowance) -> Result<(Self, Vec<u32>), Stopped> {
        claim.grow(2 * (size_of_val(&matrix.rows[..]) + size_of_val(&matrix.entries[..])))?;
        let order::Order { rows: order, cost, fill } = order::choose(matrix, allowance)?;
        let mut place = vec![0; order.len()];
        for (position, &row) in order.iter().enumerate() {
            place[row as usize] = position as u32;
        }
        let mut ordered =
            Matrix { rows: Vec::with_capacity(matrix.len()), entries: Vec::with_capacity(matrix.entries()) };
        for row in order.iter().map(|&row| row as usize) {
            let moved = |entry: &Entry| Entry { column: place[entry.column as usize], ..*entry };
            ordered.entries.extend(matrix.row(row).iter().map(moved));
            ordered.end_row(matrix.exit(row), matrix.total(row));
        }
        Ok((Self { matrix: ordered, cost, fill, pattern: OnceLock::new() }, order))
    }

    fn pattern(&self, allowance: &dyn Allowance) -> Result<&Pattern, Stopped> {
        self.pattern.get_or_init(|| Pattern::new(&self.matrix, allowance)).as_ref().map_err(|&stopped| stopped)
    }
}
