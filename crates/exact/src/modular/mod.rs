//! Arithmetic modulo one integer, or modulo many primes at once.

mod lanes;
mod primes;
mod simd;
mod word;

use dashu_int::fast_div::ConstDivisor;
use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;
pub(crate) use lanes::LANES;
pub(crate) use primes::RandomPrimes;
pub use word::Modulus;
pub(crate) use word::Words;

use crate::arithmetic::{ExactField, Field, Ring};
use crate::tape::Tape;
use crate::{Allowance, Stopped, System, Var};

/// The numerator times the inverse of the denominator, if it has one. `modulus` is positive.
pub fn residue(value: &RBig, modulus: &UBig) -> Option<UBig> {
    if modulus.is_one() {
        return Some(UBig::ZERO);
    }
    let ring = ConstDivisor::new(modulus.clone());
    Some((ring.reduce(value.denominator().clone()).inv()? * ring.reduce(value.numerator().clone())).residue())
}

impl System {
    /// The residues of `vars`, or `None` if some step divides by a number without an inverse. That does not mean that
    /// the values have no residues: their fractions decide.
    pub fn residues(
        &self,
        vars: &[Var],
        modulus: &UBig,
        allowance: &dyn Allowance,
    ) -> Result<Option<Vec<UBig>>, Stopped> {
        let tape = Tape::new(self, vars, allowance)?;
        if let Some(modulus) = u64::try_from(modulus).ok().and_then(Modulus::new) {
            return Ok(tape.residues(modulus)?.map(|values| values.into_iter().map(UBig::from).collect()));
        }
        let ring = LargeModulus { modulus, failed: false.into() };
        let values = tape.replay(&ring)?;
        Ok((!ring.failed.get()).then_some(values))
    }
}

impl Tape<'_> {
    fn residues(&self, modulus: Modulus) -> Result<Option<Vec<u64>>, Stopped> {
        let words = Words::new(modulus);
        let values = self.replay(&words)?;
        Ok((!words.failed()).then_some(values))
    }

    /// A random prime of 62 bits, and the outputs' residues.
    pub(crate) fn fingerprint(&self) -> Result<(Modulus, Vec<u64>), Stopped> {
        let mut primes = RandomPrimes::default();
        loop {
            let prime = primes.word();
            if let Some(values) = self.residues(prime)? {
                return Ok((prime, values));
            }
        }
    }
}

struct LargeModulus<'a> {
    modulus: &'a UBig,
    failed: std::cell::Cell<bool>,
}

impl Ring for LargeModulus<'_> {
    type Value = UBig;

    fn zero(&self) -> UBig {
        UBig::ZERO
    }

    fn integer(&self, value: &IBig) -> UBig {
        residue(&value.clone().into(), self.modulus).expect("an integer has a residue")
    }

    fn add(&self, a: &UBig, b: &UBig) -> UBig {
        (a + b) % self.modulus
    }

    fn mul(&self, a: &UBig, b: &UBig) -> UBig {
        a * b % self.modulus
    }
}

impl Field for LargeModulus<'_> {
    fn invert(&self, value: &UBig) -> UBig {
        let inverse = ConstDivisor::new(self.modulus.clone()).reduce(value.clone()).inv().map(|value| value.residue());
        self.failed.set(self.failed.get() || inverse.is_none());
        inverse.unwrap_or_default()
    }
}

impl ExactField for LargeModulus<'_> {
    fn weighted_sum<'a>(&self, terms: impl Iterator<Item = (u32, &'a UBig)>, scale: &UBig) -> UBig {
        self.mul(&terms.map(|(weight, value)| weight * value).sum(), scale)
    }
}
