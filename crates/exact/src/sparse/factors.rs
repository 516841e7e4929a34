//! The triangular factors of a block, in any field.

use std::array::from_fn;
use std::mem::replace;
use std::ops::Range;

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
struct Panel<V, const HEIGHT: usize> {
    columns: Vec<[V; HEIGHT]>,
    exits: [V; HEIGHT],
}

impl<'a, V: Clone> Factors<'a, V> {
    pub fn new<F: Field<Value = V>>(
        field: &F,
        block: &'a Block,
        constants: &Constants<V>,
        allowance: &'a dyn Allowance,
    ) -> Result<Self, Stopped> {
        let (pattern, size) = (block.pattern(allowance)?, block.matrix.len());
        let height = if block.cost > 32.0 * block.fill { PANEL } else { 1 };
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
        let zeros: [V; HEIGHT] = from_fn(|_| field.zero());
        let (mut panel, mut exits) =
            (Panel { columns: vec![zeros.clone(); size], exits: zeros }, Vec::with_capacity(size));
        vectorised(
            #[inline(always)]
            || {
                while exits.len() < size {
                    let row = exits.len();
                    let rows =
                        1 + (row + 1..size.min(row + HEIGHT)).take_while(|&next| lower.extends(row, next)).count();
                    for lane in 0..rows {
                        panel.load(field, matrix, row + lane, lane, constants);
                    }
                    allowance.check()?;
                    for run in lower.runs(row) {
                        for earlier in run.columns() {
                            if earlier % 64 == 63 {
                                allowance.check()?;
                            }
                            self.substitute(field, earlier, &exits[earlier], &mut panel, 0..rows);
                        }
                    }
                    for lane in 0..rows {
                        exits.push(self.finish(field, row + lane, &mut panel, lane));
                        if lane + 1 < rows {
                            self.substitute(field, row + lane, &exits[row + lane], &mut panel, lane + 1..rows);
                        }
                    }
                }
                Ok(())
            },
        )
    }

    /// Replaces the use that some `lanes` make of the finished row `earlier` by what that row reads. The others are zero.
    #[inline(always)]
    fn substitute<F: Field<Value = V>, const HEIGHT: usize>(
        &self,
        field: &F,
        earlier: usize,
        exit: &V,
        panel: &mut Panel<V, HEIGHT>,
        lanes: Range<usize>,
    ) {
        let (upper, factors) = (&self.pattern.upper, panel.columns[earlier].clone());
        let entries = &self.upper[upper.values(earlier)];
        for lane in lanes.clone() {
            panel.exits[lane] = field.mul_add(&factors[lane], exit, &panel.exits[lane]);
        }
        field.add_multiples(&mut panel.columns, (&factors, lanes), upper.parts(earlier, entries));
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

impl<V, const HEIGHT: usize> Panel<V, HEIGHT> {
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
