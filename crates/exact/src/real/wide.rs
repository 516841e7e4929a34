//! Doubles with an exponent of their own, for numbers that are only too small or too large for a double.

use dashu_base::{BitTest, UnsignedAbs};
use dashu_int::IBig;
use dashu_ratio::RBig;

use super::float::{Floats, Real};
use crate::arithmetic::{Field, Ring};

/// `mantissa * 2^exponent`. The mantissa's magnitude is from 1 up to 2, or it is zero, or NaN for an unknown number.
#[derive(Clone, Copy)]
pub(super) struct Wide {
    mantissa: f64,
    exponent: i64,
}

pub(super) struct Wides;

const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;
const BIAS: i64 = 1023;
/// Its exponent is below any other, so that it vanishes in a sum.
const ZERO: Wide = Wide { mantissa: 0.0, exponent: i64::MIN / 4 };
const UNKNOWN: Wide = Wide { mantissa: f64::NAN, exponent: 0 };

/// `exponent` is that of a normal double.
#[inline(always)]
fn power_of_two(exponent: i64) -> f64 {
    f64::from_bits(((exponent + BIAS) as u64) << FRACTION_BITS)
}

/// Exactly `value * 2^exponent`. A finite `value` is zero or within a factor of 2^200 from 1.
#[inline(always)]
fn wide(value: f64, exponent: i64) -> Wide {
    match (value.to_bits() >> FRACTION_BITS & 0x7ff) as i64 {
        0 => ZERO,
        0x7ff => UNKNOWN,
        biased => Wide { mantissa: value * power_of_two(BIAS - biased), exponent: exponent + biased - BIAS },
    }
}

impl Ring for Wides {
    type Value = Wide;

    #[inline(always)]
    fn zero(&self) -> Wide {
        ZERO
    }

    fn integer(&self, value: &IBig) -> Wide {
        let excess = value.unsigned_abs().bit_len().saturating_sub(64);
        wide((value >> excess).to_f64().value(), excess as i64)
    }

    /// A term that is far smaller than the other is rounded away, even if it is scaled down too little.
    #[inline(always)]
    fn add(&self, a: &Wide, b: &Wide) -> Wide {
        let exponent = a.exponent.max(b.exponent);
        let scaled = |term: &Wide| term.mantissa * power_of_two((term.exponent - exponent).max(-100));
        wide(scaled(a) + scaled(b), exponent)
    }

    #[inline(always)]
    fn mul(&self, a: &Wide, b: &Wide) -> Wide {
        wide(a.mantissa * b.mantissa, a.exponent + b.exponent)
    }
}

impl Field for Wides {
    fn invert(&self, value: &Wide) -> Wide {
        wide(1.0 / value.mantissa, -value.exponent)
    }
}

impl Real for Wides {
    /// A little more than a double's, since a long integer is cut before it is rounded.
    #[inline(always)]
    fn unit(&self) -> Wide {
        wide(1.125 * f64::EPSILON, 0)
    }

    #[inline(always)]
    fn underflow(&self) -> Wide {
        ZERO
    }

    #[inline(always)]
    fn natural(&self, value: u32) -> Wide {
        wide(value.into(), 0)
    }

    #[inline(always)]
    fn negate(&self, value: &Wide) -> Wide {
        Wide { mantissa: -value.mantissa, ..*value }
    }

    #[inline(always)]
    fn abs(&self, value: &Wide) -> Wide {
        Wide { mantissa: value.mantissa.abs(), ..*value }
    }

    #[inline(always)]
    fn is_zero(&self, value: &Wide) -> bool {
        value.mantissa == 0.0
    }

    #[inline(always)]
    fn is_positive(&self, value: &Wide) -> bool {
        value.mantissa > 0.0
    }

    fn unknown(&self) -> Wide {
        UNKNOWN
    }

    fn exact(&self, value: &Wide) -> Option<RBig> {
        let whole = (value.mantissa * power_of_two(FRACTION_BITS.into())) as i64;
        let float = value.mantissa.is_finite().then(|| (whole.into(), value.exponent - i64::from(FRACTION_BITS)));
        Floats::new(f64::MANTISSA_DIGITS as usize).exact(&float)
    }

    fn magnitude(&self, value: &Wide) -> Option<i64> {
        value.mantissa.is_finite().then_some(value.exponent + 1)
    }
}
