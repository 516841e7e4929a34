//! Pairs of doubles that enclose a number.

use std::cmp::Ordering;

use dashu_ratio::RBig;

use super::Bounds;

/// The true value lies from `low` to `high`. Either may be infinite; neither is NaN.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Interval {
    pub low: f64,
    pub high: f64,
}

impl Interval {
    pub const ZERO: Self = Self::point(0.0);
    pub const EVERYTHING: Self = Self { low: f64::NEG_INFINITY, high: f64::INFINITY };

    #[inline]
    pub const fn point(value: f64) -> Self {
        Self { low: value, high: value }
    }

    pub fn around(middle: f64, radius: f64) -> Self {
        if middle.is_finite() && radius.is_finite() {
            Self::point(middle) + Self { low: -radius, high: radius }
        } else {
            Self::EVERYTHING
        }
    }

    pub fn enclosing(value: &RBig) -> Self {
        match value.to_f64() {
            dashu_base::Approximation::Exact(value) => Self::point(value),
            rounded => Self::around(rounded.value(), rounded.value().abs() * f64::EPSILON + f64::MIN_POSITIVE),
        }
    }

    /// How the value compares with zero, if the interval tells.
    #[inline]
    pub fn sign(self) -> Option<Ordering> {
        let sign = self.low.partial_cmp(&0.0);
        sign.filter(|_| sign == self.high.partial_cmp(&0.0))
    }

    pub fn bounds(self) -> Option<Bounds> {
        Some(Bounds { low: self.low.try_into().ok()?, high: self.high.try_into().ok()? })
    }
}

impl std::ops::Neg for Interval {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        Self { low: -self.high, high: -self.low }
    }
}

/// A sum that needs no rounding stays exact, so ties between whole numbers are seen as ties.
impl std::ops::Add for Interval {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        /// Knuth's two-sum gives the rounding error exactly; it is NaN after an overflow.
        #[inline]
        fn sum_above(a: f64, b: f64) -> f64 {
            let sum = a + b;
            let error = (a - (sum - (sum - a))) + (b - (sum - a));
            if error <= 0.0 { sum } else { sum.next_up() }
        }
        Self { low: -sum_above(-self.low, -other.low), high: sum_above(self.high, other.high) }
    }
}
