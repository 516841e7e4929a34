//! Residues modulo many primes at once, in loops that compile to vector instructions.

use std::cell::Cell;

use dashu_int::{IBig, Sign};

use crate::arithmetic::{ExactField, Field, Ring};
use crate::vectorised;

pub(crate) const LANES: usize = 32;

/// One number for each prime, in Montgomery's form: times 2^32.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(crate) struct Pack([u32; LANES]);

#[inline(always)]
fn pack(mut lane: impl FnMut(usize) -> u32) -> Pack {
    let mut values = [0; LANES];
    for (index, value) in values.iter_mut().enumerate() {
        *value = lane(index);
    }
    Pack(values)
}

/// Arithmetic modulo [`LANES`] primes between 2^30 and 2^31.
pub(crate) struct Lanes {
    primes: Pack,
    /// -1/p modulo 2^32.
    negated_inverses: Pack,
    /// 2^32 in Montgomery's form.
    radix: Pack,
    /// A bit for each prime that divided something that was inverted.
    unlucky: Cell<u64>,
}

impl Lanes {
    pub fn new(primes: [u32; LANES]) -> Self {
        // Newton's iteration doubles the correct low bits, and p is its own inverse modulo 8.
        let inverse = |p: u32| (0..4).fold(p, |x, _| x.wrapping_mul(2_u32.wrapping_sub(p.wrapping_mul(x))));
        Self {
            primes: Pack(primes),
            negated_inverses: pack(|lane| inverse(primes[lane]).wrapping_neg()),
            radix: pack(|lane| ((1_u128 << 64) % u128::from(primes[lane])) as u32),
            unlucky: Cell::new(0),
        }
    }

    /// The lanes whose results are valid.
    pub fn lucky(&self) -> impl Iterator<Item = usize> {
        (0..LANES).filter(|lane| self.unlucky.get() >> lane & 1 == 0)
    }

    pub fn residue(&self, value: &Pack, lane: usize) -> u32 {
        self.reduce(value.0[lane].into(), lane)
    }

    /// `number / 2^32` for a number below p * 2^32. The sum stays below 2^64, and its high half below 2p.
    #[inline(always)]
    fn reduce(&self, number: u64, lane: usize) -> u32 {
        let factor = (number as u32).wrapping_mul(self.negated_inverses.0[lane]);
        self.fold(((number + u64::from(factor) * u64::from(self.primes.0[lane])) >> 32) as u32, lane)
    }

    /// The residue of a number below 2p.
    #[inline(always)]
    fn fold(&self, number: u32, lane: usize) -> u32 {
        number.min(number.wrapping_sub(self.primes.0[lane]))
    }

    #[inline(always)]
    fn natural(&self, value: u32) -> Pack {
        self.mul(&Pack([value; LANES]), &self.radix)
    }
}

impl Ring for Lanes {
    type Value = Pack;

    #[inline(always)]
    fn zero(&self) -> Pack {
        Pack([0; LANES])
    }

    fn integer(&self, value: &IBig) -> Pack {
        let (sign, words) = value.as_sign_words();
        vectorised(
            #[inline(always)]
            || {
                let mut sum = self.zero();
                for word in words.iter().rev() {
                    for half in (0..size_of_val(word) / 4).rev() {
                        sum = self.mul_add(&sum, &self.radix, &self.natural((word >> (32 * half)) as u32));
                    }
                }
                if sign == Sign::Negative {
                    pack(|lane| self.fold(self.primes.0[lane] - sum.0[lane], lane))
                } else {
                    sum
                }
            },
        )
    }

    #[inline(always)]
    fn add(&self, a: &Pack, b: &Pack) -> Pack {
        pack(
            #[inline(always)]
            |lane| self.fold(a.0[lane] + b.0[lane], lane),
        )
    }

    #[inline(always)]
    fn mul(&self, a: &Pack, b: &Pack) -> Pack {
        pack(
            #[inline(always)]
            |lane| self.reduce(u64::from(a.0[lane]) * u64::from(b.0[lane]), lane),
        )
    }
}

impl Field for Lanes {
    /// By Fermat's theorem.
    fn invert(&self, value: &Pack) -> Pack {
        self.unlucky
            .set((0..LANES).fold(self.unlucky.get(), |mask, lane| mask | u64::from(value.0[lane] == 0) << lane));
        vectorised(
            #[inline(always)]
            || {
                let (mut power, mut square) = (self.natural(1), *value);
                for bit in 0..31 {
                    let product = self.mul(&power, &square);
                    let is_set = |lane: usize| (self.primes.0[lane] - 2) >> bit & 1 == 1;
                    power = pack(|lane| if is_set(lane) { product.0[lane] } else { power.0[lane] });
                    square = self.mul(&square, &square);
                }
                power
            },
        )
    }

    /// Inverts the product of them all, and peels it apart.
    fn reciprocals(&self, totals: &[IBig]) -> Vec<Pack> {
        let mut values: Vec<Pack> = totals.iter().map(|total| self.integer(total)).collect();
        vectorised(
            #[inline(always)]
            || {
                let mut prefixes = Vec::with_capacity(values.len());
                let mut product = self.natural(1);
                for value in &values {
                    prefixes.push(product);
                    product = self.mul(&product, value);
                }
                let mut inverse = self.invert(&product);
                for (value, prefix) in values.iter_mut().zip(&prefixes).rev() {
                    (*value, inverse) = (self.mul(&inverse, prefix), self.mul(&inverse, value));
                }
            },
        );
        values
    }
}

impl ExactField for Lanes {
    /// Makes up for the 2^32 that reducing a sum with plain weights divides by.
    fn scale(&self, reciprocal: &Pack) -> Pack {
        self.mul(reciprocal, &self.radix)
    }

    #[inline(always)]
    fn weighted_sum<'a>(&self, terms: impl Iterator<Item = (u32, &'a Pack)>, scale: &Pack) -> Pack {
        let mut sums = [0_u64; LANES];
        for (weight, value) in terms {
            for (sum, &value) in sums.iter_mut().zip(&value.0) {
                *sum += u64::from(weight) * u64::from(value);
            }
        }
        let sum = pack(
            #[inline(always)]
            |lane| self.reduce(sums[lane], lane),
        );
        self.mul(&sum, scale)
    }
}
