//! What a kind of number must offer to replay a tape or to factor a block.

use std::ops::Range;

use dashu_int::IBig;

use crate::sparse::{Block, Factors};
use crate::{Allowance, Stopped};

pub(crate) trait Ring {
    type Value: Clone + 'static;

    fn zero(&self) -> Self::Value;

    fn integer(&self, value: &IBig) -> Self::Value;

    fn add(&self, a: &Self::Value, b: &Self::Value) -> Self::Value;

    fn mul(&self, a: &Self::Value, b: &Self::Value) -> Self::Value;

    /// `sum + a * b`.
    #[inline(always)]
    fn mul_add(&self, a: &Self::Value, b: &Self::Value, sum: &Self::Value) -> Self::Value {
        self.add(sum, &self.mul(a, b))
    }

    /// Adds the `factors` times each value of the `parts` to its column. Outside the `lanes` they are zero.
    #[inline(always)]
    fn add_multiples<'v, const LANES: usize>(
        &self,
        columns: &mut [[Self::Value; LANES]],
        factors: &[Self::Value; LANES],
        lanes: impl Iterator<Item = usize>,
        parts: impl Iterator<Item = (Range<usize>, &'v [Self::Value])> + Clone,
    ) {
        for lane in lanes {
            for (range, values) in parts.clone() {
                for (column, value) in columns[range].iter_mut().zip(values) {
                    column[lane] = self.mul_add(&factors[lane], value, &column[lane]);
                }
            }
        }
    }

    /// `sum` plus the products of `a` and `b`, pair by pair.
    #[inline(always)]
    fn add_products(&self, mut sum: Self::Value, a: &[Self::Value], b: &[Self::Value]) -> Self::Value {
        for (a, b) in a.iter().zip(b) {
            sum = self.mul_add(a, b, &sum);
        }
        sum
    }
}

pub(crate) trait Field: Ring {
    /// Whether rows are best eliminated several at a time: in vector lanes, or to fetch large values less often.
    const PANELS: bool = true;

    /// If `value` has no inverse, the result is meaningless and the field remembers it.
    fn invert(&self, value: &Self::Value) -> Self::Value;

    fn reciprocals(&self, totals: &[IBig]) -> Vec<Self::Value> {
        totals.iter().map(|total| self.invert(&self.integer(total))).collect()
    }
}

/// A tape's coefficients and the reciprocals of its totals, in some arithmetic.
pub(crate) struct Constants<V> {
    pub integers: Vec<V>,
    pub reciprocals: Vec<V>,
}

/// An arithmetic in which a tape can be replayed.
pub(crate) trait Replay: Ring {
    /// What [`Replay::solve`] needs beside the constants themselves.
    type Derived;

    fn constants(&self, integers: &[IBig], totals: &[IBig]) -> Constants<Self::Value>;

    fn derive(&self, constants: &Constants<Self::Value>) -> Self::Derived;

    /// A reciprocal in the form that [`Replay::weighted_sum`] takes.
    fn scale(&self, reciprocal: &Self::Value) -> Self::Value {
        reciprocal.clone()
    }

    /// The sum of `terms`, whose weights add up to less than 2^31, times `scale`.
    fn weighted_sum<'a>(&self, terms: impl Iterator<Item = (u32, &'a Self::Value)>, scale: &Self::Value)
    -> Self::Value;

    /// Replaces each row's share from outside the block by its solution.
    fn solve(
        &self,
        block: &Block,
        constants: &Constants<Self::Value>,
        derived: &Self::Derived,
        values: &mut [Self::Value],
        allowance: &dyn Allowance,
    ) -> Result<(), Stopped>;

    /// The heap memory behind a value.
    fn extra_bytes(&self) -> usize {
        0
    }
}

/// A field without rounding, in which elimination alone solves a block.
pub(crate) trait ExactField: Field {
    fn scale(&self, reciprocal: &Self::Value) -> Self::Value {
        reciprocal.clone()
    }

    /// See [`Replay::weighted_sum`].
    fn weighted_sum<'a>(&self, terms: impl Iterator<Item = (u32, &'a Self::Value)>, scale: &Self::Value)
    -> Self::Value;
}

impl<F: ExactField> Replay for F {
    type Derived = ();

    fn derive(&self, _: &Constants<F::Value>) {}

    fn constants(&self, integers: &[IBig], totals: &[IBig]) -> Constants<F::Value> {
        let integers = integers.iter().map(|integer| self.integer(integer)).collect();
        Constants { integers, reciprocals: self.reciprocals(totals) }
    }

    fn scale(&self, reciprocal: &F::Value) -> F::Value {
        ExactField::scale(self, reciprocal)
    }

    #[inline(always)]
    fn weighted_sum<'a>(&self, terms: impl Iterator<Item = (u32, &'a F::Value)>, scale: &F::Value) -> F::Value {
        ExactField::weighted_sum(self, terms, scale)
    }

    fn solve(
        &self,
        block: &Block,
        constants: &Constants<F::Value>,
        (): &(),
        values: &mut [F::Value],
        allowance: &dyn Allowance,
    ) -> Result<(), Stopped> {
        Factors::new(self, block, constants, allowance)?.solve(self, values)
    }
}
