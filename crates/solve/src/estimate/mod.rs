//! Proven bounds on the values of states, in doubles, from those of their options.
//!
//! A point at infinity is a true infinity: numbers that could overflow are never let in. They, and a mean of both
//! infinities, give [`UNKNOWN`], which spreads to everything computed from it.

mod circuit;
mod gate;
mod hub;

pub(crate) use circuit::{Circuit, Link, Pattern};
use dashu_int::UBig;
use foregone_exact::Interval;

use crate::{Node, Quantity};

pub(crate) const UNKNOWN: Interval = Interval::point(f64::NAN);
const LARGEST_WEIGHT: f64 = 1e200;
const LARGEST_VALUE: f64 = 1e60;
/// More than a product or a quotient can lose by underflow.
pub(crate) const UNDERFLOW: f64 = 1e-290;

#[inline(always)]
pub(crate) fn is_known(value: Interval) -> bool {
    value.low <= value.high
}

pub(crate) fn weight(weight: &UBig) -> f64 {
    Some(weight.to_f64().value()).filter(|&weight| weight < LARGEST_WEIGHT).unwrap_or(f64::NAN)
}

pub(crate) fn reward(reward: &Quantity) -> Interval {
    match reward {
        Quantity::Infinity => Interval::point(f64::INFINITY),
        Quantity::NegativeInfinity => Interval::point(f64::NEG_INFINITY),
        Quantity::Finite(value) => moderate(Interval::enclosing(value)),
    }
}

#[inline(always)]
fn moderate(value: Interval) -> Interval {
    if -LARGEST_VALUE < value.low && value.high < LARGEST_VALUE { value } else { UNKNOWN }
}

/// The value of an option.
#[inline(always)]
pub(crate) fn plus(reward: Interval, value: Interval) -> Interval {
    if reward == Interval::ZERO {
        value
    } else if (reward.low + value.low).is_finite() {
        reward + value
    } else {
        Interval::point(reward.low + value.low)
    }
}

/// Gathers the options of one node.
#[derive(Clone, Copy)]
pub(crate) struct Blend {
    /// The least and the most of the low ends, and of the high ends.
    least: Interval,
    most: Interval,
    /// Weighted sums of the ends, of their magnitudes and of 1.
    sum: Interval,
    size: f64,
    total: f64,
    count: u32,
}

/// Unlike `f64::min`, this is one instruction. A NaN is caught by the sum.
#[inline(always)]
fn lesser(a: Interval, b: Interval) -> Interval {
    Interval { low: if b.low < a.low { b.low } else { a.low }, high: if b.high < a.high { b.high } else { a.high } }
}

#[inline(always)]
fn greater(a: Interval, b: Interval) -> Interval {
    Interval { low: if b.low > a.low { b.low } else { a.low }, high: if b.high > a.high { b.high } else { a.high } }
}

impl Blend {
    pub const EMPTY: Self = Self {
        least: Interval::point(f64::INFINITY),
        most: Interval::point(f64::NEG_INFINITY),
        sum: Interval::ZERO,
        size: 0.0,
        total: 0.0,
        count: 0,
    };

    #[inline(always)]
    pub fn add(&mut self, weight: f64, value: Interval) {
        (self.least, self.most) = (lesser(self.least, value), greater(self.most, value));
        self.sum = Interval { low: self.sum.low + weight * value.low, high: self.sum.high + weight * value.high };
        self.size += weight * (value.low.abs() + value.high.abs());
        self.total += weight;
        self.count += 1;
    }

    /// The node's value. A chooser without options gets its worst infinity.
    #[inline(always)]
    pub fn finish(&self, kind: Node) -> Interval {
        match kind {
            _ if self.size.is_nan() => UNKNOWN,
            Node::Max => self.most,
            Node::Min => self.least,
            _ if self.size == f64::INFINITY => Interval::point(self.sum.low),
            // A mean lies among its terms, which keeps it exact where they are all equal.
            Node::Chance => {
                let mean = self.share(self.total, self.count);
                lesser(greater(mean, Interval::point(self.least.low)), Interval::point(self.most.high))
            }
            _ => moderate(self.share(1.0, self.count)),
        }
    }

    /// The weighted sum over `total`, itself a rounded sum of `count` weights.
    #[inline(always)]
    fn share(&self, total: f64, count: u32) -> Interval {
        // The sum and the total each take `count` roundings of half an epsilon, their weights one, and the rest four.
        // `size` is about twice the sum of the magnitudes, or at least that of either end.
        let scale = 1.0 / total;
        let error =
            self.size * scale * (f64::from(count + 4) * f64::EPSILON) + if self.size == 0.0 { 0.0 } else { UNDERFLOW };
        Interval { low: self.sum.low * scale - error, high: self.sum.high * scale + error }
    }
}
