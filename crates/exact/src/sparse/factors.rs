//! The triangular factors of a block, in any field.

use std::array::from_fn;
use std::mem::replace;

use super::pattern::{Pattern, Triangle};
use super::{Block, Matrix};
use crate::arithmetic::{Constants, Field, Ring};
use crate::{Allowance, Claim, Stopped, vectorised};

/// Rows that are eliminated together, so that each earlier row is fetched from memory once for all of them.
const PANEL: usize = 8;

/// Solves `x = Px + b`, where `P` is a block with each row divided by its total.
///
/// A pivot is found as the sum of the ways out of its row, not as one minus the way back (Grassmann, Taksar and Heyman).
/// So a Markov chain is factored without a subtraction, and rounded factors are accurate however rare its exits are.
pub(crate) struct Factors<'a, V> {
    pattern: &'a Pattern,
    lower: Vec<V>,
    upper: Vec<V>,
    /// The reciprocal of each pivot that is not 1.
    pivots: Vec<V>,
    allowance: &'a dyn Allowance,
    _claim: Claim<'a>,
}

/// Up to `HEIGHT` rows under elimination, interleaved so that an entry of an earlier row meets them all in one vector.
struct Panel<'p, V, const HEIGHT: usize> {
    columns: &'p mut [[V; HEIGHT]],
    exits: [V; HEIGHT],
    /// For each column, a bit for each lane that has an entry there in the lower triangle.
    readers: Vec<u8>,
}

impl<'a, V: Clone> Factors<'a, V> {
    pub fn new<F: Field<Value = V>>(
        field: &F,
        block: &'a Block,
        constants: &Constants<V>,
        allowance: &'a dyn Allowance,
    ) -> Result<Self, Stopped> {
        let (pattern, size) = (block.pattern(allowance)?, block.matrix.len());
        let height = if F::PANELS && block.cost > 32.0 * block.fill { PANEL } else { 1 };
        let count = pattern.lower.entries() + pattern.upper.entries() + (2 + height) * size;
        let mut factors = Self {
            _claim: Claim::new(allowance, count.saturating_mul(size_of::<V>()))?,
            pattern,
            lower: Vec::with_capacity(pattern.lower.entries()),
            upper: Vec::with_capacity(pattern.upper.entries()),
            pivots: Vec::new(),
            allowance,
        };
        let eliminate = if height == PANEL { Self::eliminate::<F, PANEL> } else { Self::eliminate::<F, 1> };
        eliminate(&mut factors, field, &block.matrix, constants).map(|()| factors)
    }

    fn eliminate<F: Field<Value = V>, const HEIGHT: usize>(
        &mut self,
        field: &F,
        matrix: &Matrix,
        constants: &Constants<V>,
    ) -> Result<(), Stopped> {
        let (lower, size, allowance) = (&self.pattern.lower, matrix.len(), self.allowance);
        // A column that straddled two cache lines would take several times as long.
        let mut memory = vec![field.zero(); HEIGHT * (size + 1)];
        let aligned = Some(memory.as_ptr().align_offset(64)).filter(|&skipped| skipped < HEIGHT).unwrap_or(0);
        let columns = memory[aligned..].as_chunks_mut::<HEIGHT>().0;
        let mut panel = Panel { columns, exits: from_fn(|_| field.zero()), readers: vec![0; size] };
        let (mut exits, mut runs) = (Vec::with_capacity(size), Vec::new());
        vectorised(
            #[inline(always)]
            || {
                for first in (0..size).step_by(HEIGHT) {
                    let rows = first..size.min(first + HEIGHT);
                    for (lane, row) in rows.clone().enumerate() {
                        panel.load(field, matrix, row, lane, constants);
                        for columns in lower.runs(row).iter().map(|run| run.columns()) {
                            panel.readers[columns.clone()].iter_mut().for_each(|readers| *readers |= 1 << lane);
                            runs.push(columns);
                        }
                    }
                    runs.sort_by_key(|columns| columns.start);
                    let mut done = 0;
                    for columns in runs.drain(..) {
                        for (earlier, exit) in exits.iter().enumerate().take(columns.end).skip(columns.start.max(done))
                        {
                            if earlier % 64 == 63 {
                                allowance.check()?;
                            }
                            self.substitute(field, earlier, exit, &mut panel);
                        }
                        done = done.max(columns.end);
                    }
                    allowance.check()?;
                    for (lane, row) in rows.enumerate() {
                        exits.push(self.finish(field, row, &mut panel, lane));
                        self.substitute(field, row, &exits[row], &mut panel);
                    }
                }
                Ok(())
            },
        )
    }

    /// Replaces the use that the panel makes of the finished row `earlier` by what that row reads.
    #[inline(always)]
    fn substitute<F: Field<Value = V>, const HEIGHT: usize>(
        &self,
        field: &F,
        earlier: usize,
        exit: &V,
        panel: &mut Panel<V, HEIGHT>,
    ) {
        let (upper, readers) = (&self.pattern.upper, std::mem::take(&mut panel.readers[earlier]));
        if readers == 0 {
            return;
        }
        let (factors, lanes) = (panel.columns[earlier].clone(), (0..HEIGHT).filter(|lane| readers >> lane & 1 == 1));
        for lane in lanes.clone() {
            panel.exits[lane] = field.mul_add(&factors[lane], exit, &panel.exits[lane]);
        }
        field.add_multiples(panel.columns, &factors, lanes, upper.parts(earlier, &self.upper[upper.values(earlier)]));
    }

    /// Moves a lane into the factors, which leaves it zero, and returns its exit.
    #[inline(always)]
    fn finish<F: Field<Value = V>, const HEIGHT: usize>(
        &mut self,
        field: &F,
        row: usize,
        panel: &mut Panel<V, HEIGHT>,
        lane: usize,
    ) -> V {
        for (triangle, values) in [(&self.pattern.lower, &mut self.lower), (&self.pattern.upper, &mut self.upper)] {
            for run in triangle.runs(row) {
                for column in &mut panel.columns[run.columns()] {
                    values.push(replace(&mut column[lane], field.zero()));
                }
            }
        }
        let exit = panel.exits[lane].clone();
        if !self.pattern.returns[row] {
            return exit;
        }
        panel.columns[row][lane] = field.zero();
        let upper = &mut self.upper[self.pattern.upper.values(row)];
        let mut pivot = exit.clone();
        for value in upper.iter() {
            pivot = field.add(&pivot, value);
        }
        let reciprocal = field.invert(&pivot);
        for value in upper {
            *value = field.mul(value, &reciprocal);
        }
        let exit = field.mul(&exit, &reciprocal);
        self.pivots.push(reciprocal);
        exit
    }

    /// Replaces `b` by `x`.
    pub fn solve<F: Field<Value = V>>(&self, field: &F, values: &mut [V]) -> Result<(), Stopped> {
        let poll = |row: usize| if row % 64 == 63 { self.allowance.check() } else { Ok(()) };
        vectorised(
            #[inline(always)]
            || {
                let mut pivots = self.pivots.iter();
                for row in 0..values.len() {
                    poll(row)?;
                    values[row] = add_row(field, &self.pattern.lower, &self.lower, row, values);
                    if self.pattern.returns[row] {
                        values[row] = field.mul(&values[row], pivots.next().expect("one for each row that returns"));
                    }
                }
                for row in (0..values.len()).rev() {
                    poll(row)?;
                    values[row] = add_row(field, &self.pattern.upper, &self.upper, row, values);
                }
                Ok(())
            },
        )
    }
}

/// `values[row]` plus the product of a triangle's row and `values`.
#[inline(always)]
fn add_row<R: Ring>(ring: &R, triangle: &Triangle, entries: &[R::Value], row: usize, values: &[R::Value]) -> R::Value {
    let mut sum = values[row].clone();
    for (columns, entries) in triangle.parts(row, &entries[triangle.values(row)]) {
        sum = ring.add_products(sum, entries, &values[columns]);
    }
    sum
}

impl<V, const HEIGHT: usize> Panel<'_, V, HEIGHT> {
    #[inline(always)]
    fn load<R: Ring<Value = V>>(
        &mut self,
        ring: &R,
        matrix: &Matrix,
        row: usize,
        lane: usize,
        constants: &Constants<V>,
    ) {
        let reciprocal = &constants.reciprocals[matrix.total(row) as usize];
        self.exits[lane] = ring.mul(&constants.integers[matrix.exit(row) as usize], reciprocal);
        for entry in matrix.row(row) {
            let value = &mut self.columns[entry.column as usize][lane];
            *value = ring.mul_add(&constants.integers[entry.coefficient as usize], reciprocal, value);
        }
    }
}
