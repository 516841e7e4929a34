//! Rounded numbers: doubles, and floats of any precision with an exponent that never overflows.

use std::ops::Range;

use dashu_base::{Abs, BitTest, UnsignedAbs};
use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;

use crate::arithmetic::{Constants, Field, Ring};
use crate::sparse::{Block, Iteration};
use crate::{Allowance, Stopped};

/// An approximate solver of one block. It replaces the right-hand side by the solution, or returns `false`.
pub(super) type Solver<'a, V> = Box<dyn Fn(&mut [V]) -> Result<bool, Stopped> + 'a>;

/// Each operation errs by at most half of [`Real::unit`] times its result. A product may also lose [`Real::underflow`].
pub(super) trait Real: Field {
    fn unit(&self) -> Self::Value;

    fn underflow(&self) -> Self::Value;

    /// Exactly `value`.
    fn natural(&self, value: u32) -> Self::Value;

    fn negate(&self, value: &Self::Value) -> Self::Value;

    fn abs(&self, value: &Self::Value) -> Self::Value;

    fn is_zero(&self, value: &Self::Value) -> bool;

    fn is_positive(&self, value: &Self::Value) -> bool;

    /// A value about which nothing is known. It spreads to every result computed from it.
    fn unknown(&self) -> Self::Value;

    fn exact(&self, value: &Self::Value) -> Option<RBig>;

    /// A `k` such that the value's magnitude is below `2^k`.
    fn magnitude(&self, value: &Self::Value) -> Option<i64>;

    fn extra_bytes(&self) -> usize {
        0
    }

    /// A solver that is worth trying before the block is factored.
    fn shortcut<'a>(
        &self,
        _block: &'a Block,
        _constants: &Constants<Self::Value>,
        _allowance: &'a dyn Allowance,
    ) -> Result<Option<Solver<'a, Self::Value>>, Stopped> {
        Ok(None)
    }
}

pub(super) struct Doubles;

impl Ring for Doubles {
    type Value = f64;

    #[inline]
    fn zero(&self) -> f64 {
        0.0
    }

    fn integer(&self, value: &IBig) -> f64 {
        Some(value.to_f64().value()).filter(|value| value.abs() < 1e290).unwrap_or(f64::NAN)
    }

    #[inline(always)]
    fn add(&self, a: &f64, b: &f64) -> f64 {
        a + b
    }

    #[inline(always)]
    fn mul(&self, a: &f64, b: &f64) -> f64 {
        a * b
    }

    /// All the lanes cost no more than one.
    #[inline(always)]
    fn add_multiples<'v, const LANES: usize>(
        &self,
        columns: &mut [[f64; LANES]],
        &factors: &[f64; LANES],
        _: impl Iterator<Item = usize>,
        parts: impl Iterator<Item = (Range<usize>, &'v [f64])> + Clone,
    ) {
        for (range, values) in parts {
            for (column, &value) in columns[range].iter_mut().zip(values) {
                *column = std::array::from_fn(|lane| column[lane] + factors[lane] * value);
                // Keeps the compiler from taking its vectors across the columns instead.
                if LANES > 1 {
                    std::hint::black_box(());
                }
            }
        }
    }
}

impl Field for Doubles {
    fn invert(&self, value: &f64) -> f64 {
        1.0 / value
    }
}

impl Real for Doubles {
    #[inline]
    fn unit(&self) -> f64 {
        f64::EPSILON
    }

    /// Far more than is lost, which keeps radii clear of the slow subnormal numbers.
    #[inline]
    fn underflow(&self) -> f64 {
        1e-280
    }

    #[inline]
    fn natural(&self, value: u32) -> f64 {
        value.into()
    }

    #[inline]
    fn negate(&self, value: &f64) -> f64 {
        -value
    }

    #[inline]
    fn abs(&self, value: &f64) -> f64 {
        f64::abs(*value)
    }

    #[inline]
    fn is_zero(&self, value: &f64) -> bool {
        *value == 0.0
    }

    #[inline]
    fn is_positive(&self, value: &f64) -> bool {
        *value > 0.0
    }

    fn unknown(&self) -> f64 {
        f64::NAN
    }

    fn exact(&self, value: &f64) -> Option<RBig> {
        RBig::try_from(*value).ok()
    }

    fn magnitude(&self, value: &f64) -> Option<i64> {
        value.is_finite().then(|| (value.to_bits() >> 52 & 0x7ff) as i64 - 1022)
    }

    fn shortcut<'a>(
        &self,
        block: &'a Block,
        constants: &Constants<f64>,
        allowance: &'a dyn Allowance,
    ) -> Result<Option<Solver<'a, f64>>, Stopped> {
        // A step costs as much as about twenty multiplications of the factoring for each entry, and there are four solves.
        let steps = (block.cost / block.matrix.entries() as f64 / 80.0) as usize;
        if steps < 100 {
            return Ok(None);
        }
        let iteration = Iteration::new(&block.matrix, constants, steps, allowance)?;
        Ok(Some(Box::new(move |values| iteration.solve(values))))
    }
}

/// `mantissa * 2^exponent`, or `None` for an unknown number.
pub(super) type Float = Option<(IBig, i64)>;

pub(super) struct Floats {
    precision: usize,
}

fn bits(mantissa: &IBig) -> usize {
    mantissa
        .as_sign_words()
        .1
        .last()
        .map_or(0, |top| 8 * size_of_val(mantissa.as_sign_words().1) - top.leading_zeros() as usize)
}

impl Floats {
    pub fn new(precision: usize) -> Self {
        Self { precision }
    }

    /// Errs by less than `2^(1 - precision)` of the number.
    fn round(&self, mantissa: IBig, exponent: i64) -> Float {
        let excess = bits(&mantissa).saturating_sub(self.precision);
        Some((mantissa >> excess, exponent + excess as i64))
    }
}

impl Ring for Floats {
    type Value = Float;

    #[inline]
    fn zero(&self) -> Float {
        self.natural(0)
    }

    fn integer(&self, value: &IBig) -> Float {
        self.round(value.clone(), 0)
    }

    fn add(&self, a: &Float, b: &Float) -> Float {
        let (x, y) = (a.as_ref()?, b.as_ref()?);
        let lead = (x.1 + bits(&x.0) as i64) - (y.1 + bits(&y.0) as i64);
        if x.0.is_zero() || y.0.is_zero() {
            return if x.0.is_zero() { b.clone() } else { a.clone() };
        }
        if lead.unsigned_abs() > self.precision as u64 {
            return if lead > 0 { a.clone() } else { b.clone() };
        }
        let (coarse, fine) = if x.1 >= y.1 { (x, y) } else { (y, x) };
        self.round((&coarse.0 << (coarse.1 - fine.1) as usize) + &fine.0, fine.1)
    }

    fn mul(&self, a: &Float, b: &Float) -> Float {
        let (a, b) = (a.as_ref()?, b.as_ref()?);
        self.round(&a.0 * &b.0, a.1 + b.1)
    }
}

impl Field for Floats {
    fn invert(&self, value: &Float) -> Float {
        let (mantissa, exponent) = value.as_ref().filter(|value| !value.0.is_zero())?;
        let shift = self.precision + bits(mantissa) - 1;
        Some(((IBig::ONE << shift) / mantissa, -exponent - shift as i64))
    }
}

impl Real for Floats {
    #[inline]
    fn unit(&self) -> Float {
        Some((IBig::ONE, 3 - self.precision as i64))
    }

    #[inline]
    fn underflow(&self) -> Float {
        self.zero()
    }

    #[inline]
    fn natural(&self, value: u32) -> Float {
        Some((value.into(), 0))
    }

    #[inline]
    fn negate(&self, value: &Float) -> Float {
        value.as_ref().map(|(mantissa, exponent)| (-mantissa, *exponent))
    }

    #[inline]
    fn abs(&self, value: &Float) -> Float {
        value.as_ref().map(|(mantissa, exponent)| (mantissa.abs(), *exponent))
    }

    #[inline]
    fn is_zero(&self, value: &Float) -> bool {
        value.as_ref().is_some_and(|value| value.0.is_zero())
    }

    #[inline]
    fn is_positive(&self, value: &Float) -> bool {
        value.as_ref().is_some_and(|value| value.0 > IBig::ZERO)
    }

    fn unknown(&self) -> Float {
        None
    }

    fn exact(&self, value: &Float) -> Option<RBig> {
        let (mantissa, exponent) = value.as_ref()?;
        let (up, down) = ((*exponent).max(0) as usize, (-exponent).max(0) as usize);
        Some(if mantissa.is_zero() { RBig::ZERO } else { RBig::from_parts(mantissa << up, UBig::ONE << down) })
    }

    fn magnitude(&self, value: &Float) -> Option<i64> {
        value.as_ref().map(|(mantissa, exponent)| mantissa.unsigned_abs().bit_len() as i64 + exponent)
    }

    fn extra_bytes(&self) -> usize {
        self.precision / 4
    }
}
