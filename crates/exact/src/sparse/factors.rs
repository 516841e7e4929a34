//! The triangular factors of a block, in any field.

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
    _claim: Claim<'a>,
}

/// A row under elimination.
struct Draft<V> {
    values: Vec<V>,
    exit: V,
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
        };
        let mut exits = Vec::with_capacity(size);
        let mut drafts: Vec<_> =
            (0..height).map(|_| Draft { values: vec![field.zero(); size], exit: field.zero() }).collect();
        vectorised(
            #[inline(always)]
            || {
                let mut row = 0;
                while row < size {
                    allowance.check()?;
                    let like = |&next: &usize| pattern.lower.extends(row, next);
                    let rows = 1 + (row + 1..size.min(row + height)).take_while(like).count();
                    for (offset, draft) in drafts[..rows].iter_mut().enumerate() {
                        draft.load(field, &block.matrix, row + offset, constants);
                    }
                    for run in pattern.lower.runs(row) {
                        for earlier in run.columns() {
                            factors.substitute(field, earlier, &exits[earlier], &mut drafts[..rows]);
                        }
                    }
                    for offset in 0..rows {
                        exits.push(factors.finish(field, row + offset, &mut drafts[offset]));
                        factors.substitute(field, row + offset, &exits[row + offset], &mut drafts[offset + 1..rows]);
                    }
                    row += rows;
                }
                Ok(())
            },
        )?;
        Ok(factors)
    }

    /// Replaces each draft's use of the finished row `earlier` by what that row reads.
    #[inline(always)]
    fn substitute<F: Field<Value = V>>(&self, field: &F, earlier: usize, exit: &V, drafts: &mut [Draft<V>]) {
        let upper = &self.pattern.upper;
        for draft in drafts {
            let factor = draft.values[earlier].clone();
            draft.exit = field.mul_add(&factor, exit, &draft.exit);
            let mut rest = &self.upper[upper.values(earlier)];
            for run in upper.runs(earlier) {
                let values;
                (values, rest) = rest.split_at(run.columns().len());
                field.add_multiple(&mut draft.values[run.columns()], &factor, values);
            }
        }
    }

    /// Moves a draft into the factors, which leaves it zero, and returns its exit.
    #[inline(always)]
    fn finish<F: Field<Value = V>>(&mut self, field: &F, row: usize, draft: &mut Draft<V>) -> V {
        for (triangle, values) in [(&self.pattern.lower, &mut self.lower), (&self.pattern.upper, &mut self.upper)] {
            for run in triangle.runs(row) {
                for value in &mut draft.values[run.columns()] {
                    values.push(replace(value, field.zero()));
                }
            }
        }
        if !self.pattern.returns[row] {
            return draft.exit.clone();
        }
        draft.values[row] = field.zero();
        let upper = &mut self.upper[self.pattern.upper.values(row)];
        let mut pivot = draft.exit.clone();
        for value in upper.iter() {
            pivot = field.add(&pivot, value);
        }
        let reciprocal = field.invert(&pivot);
        for value in upper {
            *value = field.mul(value, &reciprocal);
        }
        let exit = field.mul(&draft.exit, &reciprocal);
        self.pivots.push(reciprocal);
        exit
    }

    /// Replaces `b` by `x`.
    pub fn solve<F: Field<Value = V>>(&self, field: &F, values: &mut [V]) {
        vectorised(
            #[inline(always)]
            || {
                let mut pivots = self.pivots.iter();
                for row in 0..values.len() {
                    values[row] = add_row(field, &self.pattern.lower, &self.lower, row, values);
                    if self.pattern.returns[row] {
                        values[row] = field.mul(&values[row], pivots.next().expect("one for each row that returns"));
                    }
                }
                for row in (0..values.len()).rev() {
                    values[row] = add_row(field, &self.pattern.upper, &self.upper, row, values);
                }
            },
        );
    }
}

/// `values[row]` plus the product of a triangle's row and `values`.
#[inline(always)]
fn add_row<R: Ring>(ring: &R, triangle: &Triangle, entries: &[R::Value], row: usize, values: &[R::Value]) -> R::Value {
    let mut sum = values[row].clone();
    let mut rest = &entries[triangle.values(row)];
    for run in triangle.runs(row) {
        let entries;
        (entries, rest) = rest.split_at(run.columns().len());
        sum = ring.add_products(sum, entries, &values[run.columns()]);
    }
    sum
}

impl<V> Draft<V> {
    #[inline(always)]
    fn load<R: Ring<Value = V>>(&mut self, ring: &R, matrix: &Matrix, row: usize, constants: &Constants<V>) {
        let reciprocal = &constants.reciprocals[matrix.total(row) as usize];
        self.exit = ring.mul(&constants.integers[matrix.exit(row) as usize], reciprocal);
        for entry in matrix.row(row) {
            let value = &mut self.values[entry.column as usize];
            *value = ring.mul_add(&constants.integers[entry.coefficient as usize], reciprocal, value);
        }
    }
}
