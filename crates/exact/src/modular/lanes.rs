//! Residues modulo many primes at once, in vector instructions.

use std::cell::Cell;

use bytemuck::{Pod, Zeroable};
use dashu_int::{IBig, Sign};

use super::simd::{Portable, Simd};
use crate::arithmetic::{ExactField, Field, Ring};
use crate::tape::Tape;
use crate::{Stopped, vectorised};

pub(crate) const LANES: usize = 32;

/// A prime, and the residue of each output.
pub(crate) type Column = (u32, Vec<u32>);

impl Tape<'_> {
    /// The outputs modulo each of `primes` that divides no total and no pivot. All are between 2^30 and 2^31.
    pub(crate) fn columns(&self, primes: [u32; LANES]) -> Result<Vec<Column>, Stopped> {
        #[cfg(target_arch = "x86_64")]
        if let Some(simd) = super::simd::x86::Avx512::detect() {
            return Lanes::<_, 2>::new(simd, primes).columns(self);
        } else if let Some(simd) = super::simd::x86::Avx2::detect() {
            return Lanes::<_, 4>::new(simd, primes).columns(self);
        }
        Lanes::<_, 16>::new(Portable, primes).columns(self)
    }
}

/// One number for each prime, in Montgomery's form: times 2^32.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Pack([u32; LANES]);

/// Arithmetic on packs, each of which is `N` vectors.
struct Lanes<S, const N: usize> {
    simd: S,
    primes: Pack,
    /// -1/p modulo 2^32.
    negated_inverses: Pack,
    /// 2^32 in Montgomery's form.
    radix: Pack,
    /// A bit for each prime that divided something that was inverted.
    unlucky: Cell<u64>,
}

/// Numbers of 64 bits for the even lanes and for the odd.
type Wide<V, const N: usize> = [[V; 2]; N];

#[inline(always)]
fn each<V: Pod, const N: usize>(mut vector: impl FnMut(usize) -> V) -> [V; N] {
    let mut vectors = [V::zeroed(); N];
    for (index, slot) in vectors.iter_mut().enumerate() {
        *slot = vector(index);
    }
    vectors
}

impl<S: Simd, const N: usize> Lanes<S, N> {
    fn new(simd: S, primes: [u32; LANES]) -> Self {
        // Newton's iteration doubles the correct low bits, and p is its own inverse modulo 8.
        let inverse = |p: u32| (0..4).fold(p, |x, _| x.wrapping_mul(2_u32.wrapping_sub(p.wrapping_mul(x))));
        Self {
            simd,
            primes: Pack(primes),
            negated_inverses: Pack(primes.map(|prime| inverse(prime).wrapping_neg())),
            radix: Pack(primes.map(|prime| ((1_u128 << 64) % u128::from(prime)) as u32)),
            unlucky: Cell::new(0),
        }
    }

    fn columns(&self, tape: &Tape) -> Result<Vec<Column>, Stopped> {
        let mut values = tape.replay(self)?;
        vectorised(
            #[inline(always)]
            || {
                for value in &mut values {
                    *value = self.mul(value, &Pack([1; LANES]));
                }
            },
        );
        let lucky = (0..LANES).filter(|lane| self.unlucky.get() >> lane & 1 == 0);
        Ok(lucky.map(|lane| (self.primes.0[lane], values.iter().map(|value| value.0[lane]).collect())).collect())
    }

    #[inline(always)]
    fn load(pack: &Pack, index: usize) -> S::Vector {
        bytemuck::must_cast::<_, [S::Vector; N]>(pack.0)[index]
    }

    #[inline(always)]
    fn store(vector: impl FnMut(usize) -> S::Vector) -> Pack {
        Pack(bytemuck::must_cast(each::<_, N>(vector)))
    }

    /// The even lanes and the odd, in the low halves.
    #[inline(always)]
    fn split(&self, pack: &Pack, index: usize) -> [S::Vector; 2] {
        [Self::load(pack, index), self.simd.high(Self::load(pack, index))]
    }

    /// Divides numbers below p * 2^32 by 2^32. Adding a multiple of p keeps them below 2^64, and their high half below 2p.
    #[inline(always)]
    fn reduce(&self, numbers: [S::Vector; 2], index: usize) -> S::Vector {
        let (simd, primes, inverses) =
            (self.simd, self.split(&self.primes, index), self.split(&self.negated_inverses, index));
        let even = simd.add_words(numbers[0], simd.mul_low(simd.mul_low(numbers[0], inverses[0]), primes[0]));
        let odd = simd.add_words(numbers[1], simd.mul_low(simd.mul_low(numbers[1], inverses[1]), primes[1]));
        simd.fold(simd.join_high(even, odd), primes[0])
    }

    #[inline(always)]
    fn natural(&self, value: u32) -> Pack {
        self.mul(&Pack([value; LANES]), &self.radix)
    }
}

impl<S: Simd, const N: usize> Ring for Lanes<S, N> {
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
                match sign {
                    Sign::Positive => sum,
                    Sign::Negative => self.add(&Pack(each(|lane| self.primes.0[lane] - sum.0[lane])), &self.zero()),
                }
            },
        )
    }

    /// No sum of two halves carries into the next.
    #[inline(always)]
    fn add(&self, a: &Pack, b: &Pack) -> Pack {
        Self::store(
            #[inline(always)]
            |index| {
                self.simd.fold(
                    self.simd.add_words(Self::load(a, index), Self::load(b, index)),
                    Self::load(&self.primes, index),
                )
            },
        )
    }

    #[inline(always)]
    fn mul(&self, a: &Pack, b: &Pack) -> Pack {
        Self::store(
            #[inline(always)]
            |index| {
                let (a, b) = (self.split(a, index), self.split(b, index));
                self.reduce([self.simd.mul_low(a[0], b[0]), self.simd.mul_low(a[1], b[1])], index)
            },
        )
    }
}

impl<S: Simd, const N: usize> Field for Lanes<S, N> {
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
                    for lane in 0..LANES {
                        let mask = ((self.primes.0[lane] - 2) >> bit & 1).wrapping_neg();
                        power.0[lane] = product.0[lane] & mask | power.0[lane] & !mask;
                    }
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

impl<S: Simd, const N: usize> ExactField for Lanes<S, N> {
    /// Makes up for the 2^32 that reducing a sum with plain weights divides by.
    fn scale(&self, reciprocal: &Pack) -> Pack {
        vectorised(
            #[inline(always)]
            || self.mul(reciprocal, &self.radix),
        )
    }

    #[inline(always)]
    fn weighted_sum<'a>(&self, terms: impl Iterator<Item = (u32, &'a Pack)>, scale: &Pack) -> Pack {
        let simd = self.simd;
        let mut sums: Wide<S::Vector, N> = [[S::Vector::zeroed(); 2]; N];
        for (weight, value) in terms {
            let weight = simd.splat(weight.into());
            for (index, sum) in sums.iter_mut().enumerate() {
                let [even, odd] = self.split(value, index);
                *sum = [
                    simd.add_words(sum[0], simd.mul_low(even, weight)),
                    simd.add_words(sum[1], simd.mul_low(odd, weight)),
                ];
            }
        }
        let sum = Self::store(
            #[inline(always)]
            |index| self.reduce(sums[index], index),
        );
        self.mul(&sum, scale)
    }
}
