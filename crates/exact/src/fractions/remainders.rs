//! The Chinese remainder theorem, over a tree of products.

use dashu_int::UBig;

use crate::Modulus;

/// Distinct primes, prepared for combining residues.
pub(super) struct Basis {
    /// The primes, the products of their pairs, and so on up to the product of them all.
    levels: Vec<Vec<UBig>>,
    /// Each prime, with the inverse of the product of the others.
    weights: Vec<(Modulus, u64)>,
}

impl Basis {
    /// There is at least one prime.
    pub fn new(primes: &[u32]) -> Self {
        let mut levels = vec![primes.iter().map(|&prime| UBig::from(prime)).collect::<Vec<_>>()];
        while let level @ [_, _, ..] = &levels[levels.len() - 1][..] {
            levels.push(level.chunks(2).map(|pair| pair.iter().product()).collect());
        }
        // For each node, the product of the primes outside it, modulo its own.
        let mut others = vec![UBig::ONE];
        for level in levels.iter().rev().skip(1) {
            let outside = |(index, own): (usize, &UBig)| match level.get(index ^ 1) {
                Some(sibling) => &others[index / 2] % own * sibling % own,
                None => others[index / 2].clone(),
            };
            others = level.iter().enumerate().map(outside).collect();
        }
        let weight = |(&prime, others): (&u32, &UBig)| {
            let prime = Modulus::new(prime.into()).expect("32 bits");
            (prime, prime.inverse(others % prime.get()).expect("the primes differ"))
        };
        Self { weights: primes.iter().zip(&others).map(weight).collect(), levels }
    }

    pub fn product(&self) -> &UBig {
        &self.levels[self.levels.len() - 1][0]
    }

    /// The number below the product that has the given residue for the prime at each index.
    pub fn combine(&self, residue: impl Fn(usize) -> u32) -> UBig {
        self.sum(self.levels.len() - 1, 0, &residue) % self.product()
    }

    fn sum(&self, level: usize, index: usize, residue: &impl Fn(usize) -> u32) -> UBig {
        let Some(below) = level.checked_sub(1) else {
            let (prime, weight) = self.weights[index];
            return prime.mul(weight, residue(index).into()).into();
        };
        let left = self.sum(below, 2 * index, residue);
        match &self.levels[below][2 * index..] {
            [first, second, ..] => left * second + self.sum(below, 2 * index + 1, residue) * first,
            _ => left,
        }
    }
}
