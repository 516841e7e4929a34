//! Primes that no input can foresee.

use std::hash::{BuildHasher, RandomState};

use rustc_hash::FxHashSet;

use super::Modulus;

/// Draws primes at random, never the same twice.
pub(crate) struct RandomPrimes {
    random: fastrand::Rng,
    drawn: FxHashSet<u64>,
}

impl Default for RandomPrimes {
    fn default() -> Self {
        Self { random: fastrand::Rng::with_seed(RandomState::new().hash_one(0)), drawn: FxHashSet::default() }
    }
}

impl RandomPrimes {
    /// A prime between 2^30 and 2^31.
    pub fn lane(&mut self) -> u32 {
        // These bases decide every number below 4,759,123,141 (Jaeschke).
        self.draw(31, &[2, 7, 61]).get() as u32
    }

    /// A prime between 2^61 and 2^62.
    pub fn word(&mut self) -> Modulus {
        // The first twelve primes decide every number below 2^64 (Sorenson and Webster).
        self.draw(62, &[2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37])
    }

    fn draw(&mut self, bits: u32, bases: &[u64]) -> Modulus {
        loop {
            let candidate = self.random.u64(1 << (bits - 1)..1 << bits) | 1;
            if [3, 5, 7, 11, 13, 17, 19, 23, 29, 31].iter().any(|&small| candidate.is_multiple_of(small)) {
                continue;
            }
            let modulus = Modulus::new(candidate).expect("at most 62 bits");
            if bases.iter().all(|&base| is_strong_probable_prime(modulus, base)) && self.drawn.insert(candidate) {
                return modulus;
            }
        }
    }
}

fn is_strong_probable_prime(candidate: Modulus, base: u64) -> bool {
    let minus_one = candidate.get() - 1;
    let twos = minus_one.trailing_zeros();
    let power = candidate.pow(base, minus_one >> twos);
    let mut squares =
        std::iter::successors(Some(power), |&power| Some(candidate.mul(power, power))).take(twos as usize);
    power == 1 || squares.any(|power| power == minus_one)
}
