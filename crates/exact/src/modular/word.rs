//! Residues that fit a word.

use std::cell::Cell;
use std::ops::Range;

use dashu_base::UnsignedAbs;
use dashu_int::IBig;

use crate::arithmetic::{ExactField, Field, Ring};

/// A modulus from 1 to 2^62, prime or not, with a reciprocal that replaces division.
#[derive(Clone, Copy, Debug)]
pub struct Modulus {
    value: u64,
    shift: u32,
    /// (2^128 - 1) / (value << shift), less 2^64.
    reciprocal: u64,
}

impl Modulus {
    pub fn new(value: u64) -> Option<Self> {
        (1..=1 << 62).contains(&value).then(|| {
            let shift = value.leading_zeros();
            Self { value, shift, reciprocal: (u128::MAX / u128::from(value << shift)) as u64 }
        })
    }

    #[inline(always)]
    pub fn get(self) -> u64 {
        self.value
    }

    /// The remainder of a number below 2^64 times the modulus, by Möller and Granlund's division.
    #[inline(always)]
    pub fn reduce(self, number: u128) -> u64 {
        let (number, divisor) = (number << (self.shift & 63), self.value << self.shift);
        let estimate = (number >> 64) * u128::from(self.reciprocal) + number;
        let quotient = ((estimate >> 64) as u64).wrapping_add(1);
        let rest = (number as u64).wrapping_sub(quotient.wrapping_mul(divisor));
        let rest = if rest > estimate as u64 { rest.wrapping_add(divisor) } else { rest };
        rest.min(rest.wrapping_sub(divisor)) >> self.shift
    }

    /// The remainder of any number.
    #[inline(always)]
    pub fn reduce_wide(self, number: u128) -> u64 {
        if ((number >> 64) as u64) < self.value {
            return self.reduce(number);
        }
        self.reduce(u128::from(self.reduce(number >> 64)) << 64 | u128::from(number as u64))
    }

    #[inline(always)]
    pub fn signed(self, number: i128) -> u64 {
        let rest = self.reduce_wide(number.unsigned_abs());
        if number < 0 && rest != 0 { self.value - rest } else { rest }
    }

    pub fn integer(self, number: &IBig) -> u64 {
        let rest = i128::from(number.unsigned_abs() % self.value);
        self.signed(if *number < IBig::ZERO { -rest } else { rest })
    }

    /// Both are residues.
    #[inline(always)]
    pub fn add(self, a: u64, b: u64) -> u64 {
        (a + b).min((a + b).wrapping_sub(self.value))
    }

    /// One of the two is a residue.
    #[inline(always)]
    pub fn mul(self, a: u64, b: u64) -> u64 {
        self.reduce(u128::from(a) * u128::from(b))
    }

    /// Multiplies each word by the residue `factor`. Under a modulus of 32 bits it runs in vector lanes, with Shoup's
    /// multiplication on each half of a word.
    #[inline(always)]
    pub fn scale_all(self, words: &mut [u64], factor: u64) {
        let Ok(modulus) = u32::try_from(self.value).map(u64::from) else {
            return words.iter_mut().for_each(|word| *word = self.mul(*word, factor));
        };
        let with_ratio = |factor: u64| (factor as u32, ((factor << 32) / modulus) as u32);
        let (low, high) = (with_ratio(factor), with_ratio((factor << 32) % modulus));
        // Below twice the modulus.
        let product = |half: u32, (factor, ratio): (u32, u32)| {
            u64::from(half) * u64::from(factor) - ((u64::from(half) * u64::from(ratio)) >> 32) * modulus
        };
        for word in words {
            let sum = product(*word as u32, low) + product((*word >> 32) as u32, high);
            let sum = sum.min(sum.wrapping_sub(2 * modulus));
            *word = sum.min(sum.wrapping_sub(modulus));
        }
    }

    pub fn pow(self, base: u64, exponent: u64) -> u64 {
        (0..u64::BITS - exponent.leading_zeros()).rev().fold(1 % self.value, |power, bit| {
            let square = self.mul(power, power);
            if exponent >> bit & 1 == 1 { self.mul(square, base) } else { square }
        })
    }

    pub fn inverse(self, number: u64) -> Option<u64> {
        let (mut a, mut b) = ((self.value, 0_i64), (number % self.value, 1_i64));
        while let Some(quotient) = a.0.checked_div(b.0) {
            (a, b) = (b, (a.0 - quotient * b.0, a.1 - quotient as i64 * b.1));
        }
        (a.0 == 1).then(|| self.signed(a.1.into()))
    }
}

/// The residues of one [`Modulus`].
pub(crate) struct Words {
    modulus: Modulus,
    failed: Cell<bool>,
}

impl Words {
    pub fn new(modulus: Modulus) -> Self {
        Self { modulus, failed: Cell::new(false) }
    }

    /// Whether something without an inverse was inverted.
    pub fn failed(&self) -> bool {
        self.failed.get()
    }
}

impl Ring for Words {
    type Value = u64;

    #[inline]
    fn zero(&self) -> u64 {
        0
    }

    fn integer(&self, value: &IBig) -> u64 {
        self.modulus.integer(value)
    }

    #[inline(always)]
    fn add(&self, a: &u64, b: &u64) -> u64 {
        self.modulus.add(*a, *b)
    }

    #[inline(always)]
    fn mul(&self, a: &u64, b: &u64) -> u64 {
        self.modulus.mul(*a, *b)
    }

    /// Shoup's multiplication: one division serves the whole run.
    #[inline(always)]
    fn add_multiples<'v, const LANES: usize>(
        &self,
        columns: &mut [[u64; LANES]],
        factors: &[u64; LANES],
        lanes: impl Iterator<Item = usize>,
        parts: impl Iterator<Item = (Range<usize>, &'v [u64])> + Clone,
    ) {
        for lane in lanes {
            // With the ratio of a factor to the modulus, a product's quotient is found to within one (Shoup).
            let (factor, modulus) = (factors[lane], self.modulus.value);
            let ratio = ((u128::from(factor) << 64) / u128::from(modulus)) as u64;
            for (range, values) in parts.clone() {
                for (column, &value) in columns[range].iter_mut().zip(values) {
                    let quotient = ((u128::from(ratio) * u128::from(value)) >> 64) as u64;
                    let product = factor.wrapping_mul(value).wrapping_sub(quotient.wrapping_mul(modulus));
                    column[lane] = self.modulus.add(column[lane], product.min(product.wrapping_sub(modulus)));
                }
            }
        }
    }

    #[inline(always)]
    fn add_products(&self, sum: u64, a: &[u64], b: &[u64]) -> u64 {
        // Fifteen products of 124 bits and a residue fit 128 bits.
        a.chunks(15).zip(b.chunks(15)).fold(sum, |sum, (a, b)| {
            let products: u128 = a.iter().zip(b).map(|(&a, &b)| u128::from(a) * u128::from(b)).sum();
            self.modulus.add(sum, self.modulus.reduce_wide(products))
        })
    }
}

impl Field for Words {
    const PANELS: bool = false;

    fn invert(&self, value: &u64) -> u64 {
        let inverse = self.modulus.inverse(*value);
        self.failed.set(self.failed.get() || inverse.is_none());
        inverse.unwrap_or(0)
    }
}

impl ExactField for Words {
    #[inline(always)]
    fn weighted_sum<'a>(&self, terms: impl Iterator<Item = (u32, &'a u64)>, scale: &u64) -> u64 {
        let sum = terms.map(|(weight, &value)| u128::from(weight) * u128::from(value)).sum();
        self.modulus.mul(self.modulus.reduce(sum), *scale)
    }
}
