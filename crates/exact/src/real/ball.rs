//! Numbers with a proven radius of error.

use dashu_int::IBig;

use super::Bounds;
use super::float::Real;
use crate::arithmetic::{Constants, Replay, Ring};
use crate::sparse::Block;
use crate::{Allowance, Stopped};

#[derive(Clone)]
pub(super) struct Ball<V> {
    pub middle: V,
    pub radius: V,
}

pub(super) fn middles<V: Clone>(balls: &[Ball<V>]) -> Vec<V> {
    balls.iter().map(|ball| ball.middle.clone()).collect()
}

pub(super) struct Balls<R>(pub R);

impl<R: Real> Balls<R> {
    pub fn point(&self, middle: R::Value) -> Ball<R::Value> {
        Ball { middle, radius: self.0.zero() }
    }

    pub fn bounds(&self, ball: &Ball<R::Value>) -> Option<Bounds> {
        let (middle, radius) = (self.0.exact(&ball.middle)?, self.0.exact(&ball.radius)?);
        Some(Bounds { low: &middle - &radius, high: middle + radius })
    }

    /// At least the magnitude of every number in the ball.
    pub fn reach(&self, ball: &Ball<R::Value>) -> R::Value {
        self.inflate(&self.0.add(&self.0.abs(&ball.middle), &ball.radius), 1)
    }

    pub fn magnitude(&self, ball: &Ball<R::Value>) -> Option<i64> {
        self.0.magnitude(&self.reach(ball))
    }

    pub fn is_positive(&self, ball: &Ball<R::Value>) -> bool {
        self.0.is_positive(&self.0.add(&ball.middle, &self.0.negate(&ball.radius)))
    }

    #[inline(always)]
    fn is_zero(&self, ball: &Ball<R::Value>) -> bool {
        self.0.is_zero(&ball.radius) && self.0.is_zero(&ball.middle)
    }

    /// What `roundings` in a row can add to a positive `value`, with as much again to spare.
    #[inline(always)]
    pub fn error(&self, value: &R::Value, roundings: u32) -> R::Value {
        self.0.mul(&self.0.mul(&self.0.natural(roundings), &self.0.unit()), &self.0.abs(value))
    }

    /// At least what a positive `value` would be without the `roundings` that went into it.
    #[inline(always)]
    fn inflate(&self, value: &R::Value, roundings: u32) -> R::Value {
        self.0.add(value, &self.error(value, roundings + 2))
    }

    /// A ball around `middle`, which is `roundings` away from a number that is within `radius` of the truth.
    #[inline(always)]
    fn rounded(&self, middle: R::Value, radius: &R::Value, roundings: u32) -> Ball<R::Value> {
        let radius = self.0.add(radius, &self.error(&middle, roundings));
        Ball { radius: self.0.add(&self.inflate(&radius, 8), &self.0.underflow()), middle }
    }
}

impl<R: Real> Ring for Balls<R> {
    type Value = Ball<R::Value>;

    fn zero(&self) -> Self::Value {
        self.point(self.0.zero())
    }

    fn integer(&self, value: &IBig) -> Self::Value {
        match i32::try_from(value) {
            Ok(_) => self.point(self.0.integer(value)),
            Err(_) => self.rounded(self.0.integer(value), &self.0.zero(), 1),
        }
    }

    #[inline(always)]
    fn add(&self, a: &Self::Value, b: &Self::Value) -> Self::Value {
        if self.is_zero(a) {
            return b.clone();
        }
        self.rounded(self.0.add(&a.middle, &b.middle), &self.0.add(&a.radius, &b.radius), 1)
    }

    #[inline(always)]
    fn mul(&self, a: &Self::Value, b: &Self::Value) -> Self::Value {
        if self.is_zero(a) || self.is_zero(b) {
            return self.zero();
        }
        let real = &self.0;
        let reach = real.add(&real.abs(&b.middle), &b.radius);
        let radius = real.mul_add(&a.radius, &reach, &real.mul(&real.abs(&a.middle), &b.radius));
        self.rounded(real.mul(&a.middle, &b.middle), &radius, 1)
    }
}

impl<R: Real> Replay for Balls<R> {
    /// The constants' middles.
    type Derived = Constants<R::Value>;

    fn derive(&self, constants: &Constants<Self::Value>) -> Self::Derived {
        Constants { integers: middles(&constants.integers), reciprocals: middles(&constants.reciprocals) }
    }

    fn constants(&self, integers: &[IBig], totals: &[IBig]) -> Constants<Self::Value> {
        let reciprocal = |middle: R::Value| Ball { radius: self.error(&middle, 2), middle };
        Constants {
            integers: integers.iter().map(|integer| self.integer(integer)).collect(),
            reciprocals: self.0.reciprocals(totals).into_iter().map(reciprocal).collect(),
        }
    }

    #[inline(always)]
    fn weighted_sum<'a>(
        &self,
        terms: impl Iterator<Item = (u32, &'a Self::Value)>,
        scale: &Self::Value,
    ) -> Self::Value {
        let real = &self.0;
        let (mut middle, mut size, mut radius, mut count) = (real.zero(), real.zero(), real.zero(), 0);
        for (weight, ball) in terms {
            let weight = real.natural(weight);
            let product = real.mul(&weight, &ball.middle);
            size = real.add(&size, &real.abs(&product));
            middle = real.add(&middle, &product);
            radius = real.mul_add(&weight, &ball.radius, &radius);
            count += 1;
        }
        let radius = self.inflate(&real.add(&radius, &self.error(&size, count)), count + 2);
        self.mul(&Ball { middle, radius }, scale)
    }

    fn solve(
        &self,
        block: &Block,
        constants: &Constants<Self::Value>,
        rounded: &Self::Derived,
        values: &mut [Self::Value],
        allowance: &dyn Allowance,
    ) -> Result<(), Stopped> {
        if values.iter().all(|value| self.is_zero(value)) {
            return Ok(());
        }
        super::verify::solve(self, block, constants, rounded, values, allowance)
    }

    fn extra_bytes(&self) -> usize {
        self.0.extra_bytes()
    }
}
