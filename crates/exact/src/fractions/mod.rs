//! Exact solutions, put together from residues.

mod denominators;
mod lifting;
mod reconstruct;
mod remainders;
mod unroll;

use std::collections::BTreeMap;

use dashu_base::BitTest;
use dashu_int::UBig;
use dashu_ratio::RBig;
use rayon::prelude::*;
use reconstruct::{Guesser, reduced, signed};
use remainders::Basis;

use crate::modular::{LANES, RandomPrimes};
use crate::tape::Tape;
use crate::{Allowance, Claim, Modulus, Stopped, System, Var};

/// Each prime of a lane is above 2^30.
const PRIME_BITS: usize = 30;

impl System {
    /// The values of `vars`.
    ///
    /// Without blocks, a multiple of each denominator is proved, and enough primes are used to fix the numerator. With
    /// blocks, or if far fewer primes already give a fraction, it is confirmed by random primes that played no part in it.
    pub fn fractions(&self, vars: &[Var], allowance: &dyn Allowance) -> Result<Vec<RBig>, Stopped> {
        if vars.is_empty() {
            return Ok(Vec::new());
        }
        let tape = if self.blocks.iter().all(|block| block.len() == 1) {
            Tape::new(self, vars, allowance)?
        } else {
            let (system, vars) = unroll::unroll(self, vars, allowance)?;
            Tape::new(&system, &vars, allowance)?
        };
        if let Some(values) = lifting::solve(&tape)? {
            return Ok(values);
        }
        let mut residues = Residues::new(&tape);
        let Some(denominators) = denominators::prove(&tape)? else {
            let mut primes = 2 * LANES;
            loop {
                if let Some(values) = residues.guess(primes)? {
                    return Ok(values);
                }
                primes = residues.primes.len() * 5 / 4;
            }
        };
        // A value times its denominator is an integer of so many bits, with one more for the sign.
        let bits =
            |(denominator, magnitude): (&UBig, i64)| (denominator.bit_len() as i64 + magnitude).max(0) as usize + 1;
        let needs: Vec<usize> =
            denominators.iter().zip(tape.magnitudes()?).map(|pair| bits(pair).div_ceil(PRIME_BITS)).collect();
        let most = needs.iter().copied().max().unwrap_or(0);
        let mut primes = 2 * LANES;
        while 4 * primes <= most {
            if let Some(values) = residues.guess(primes)? {
                return Ok(values);
            }
            primes *= 4;
        }
        residues.extend(most)?;
        residues.over(denominators, &needs)
    }
}

/// The outputs of a tape modulo more and more primes.
struct Residues<'a> {
    tape: &'a Tape<'a>,
    source: RandomPrimes,
    primes: Vec<u32>,
    /// For each prime, every output.
    columns: Vec<Vec<u32>>,
    claim: Claim<'a>,
}

impl<'a> Residues<'a> {
    fn new(tape: &'a Tape<'a>) -> Self {
        let claim = Claim::empty(tape.allowance);
        Self { tape, source: RandomPrimes::default(), primes: Vec::new(), columns: Vec::new(), claim }
    }

    /// Replays the tape until there are `count` primes or more.
    fn extend(&mut self, count: usize) -> Result<(), Stopped> {
        let tape = self.tape;
        while self.primes.len() < count {
            let passes = (count - self.primes.len()).div_ceil(LANES);
            // The fractions take about twice the room of their residues.
            self.claim.grow(passes.saturating_mul(3 * 4 * LANES * tape.outputs.len()))?;
            let groups: Vec<[u32; LANES]> = (0..passes).map(|_| std::array::from_fn(|_| self.source.lane())).collect();
            let found: Vec<_> = groups.into_par_iter().map(|primes| tape.columns(primes)).collect::<Result<_, _>>()?;
            for (prime, column) in found.into_iter().flatten() {
                self.primes.push(prime);
                self.columns.push(column);
            }
        }
        Ok(())
    }

    /// The outputs, if all but a pass of `count` primes give fractions that the rest confirm.
    fn guess(&mut self, count: usize) -> Result<Option<Vec<RBig>>, Stopped> {
        self.extend(count)?;
        let used = self.primes.len() - LANES;
        let basis = Basis::new(&self.primes[..used]);
        let number = |output: usize| basis.combine(|prime| self.columns[prime][output]);
        let is_confirmed = |output: usize, value: &RBig| {
            (used..self.primes.len()).all(|prime| {
                let modulus = Modulus::new(self.primes[prime].into()).expect("31 bits");
                reconstruct::agrees(value, modulus, self.columns[prime][output].into())
            })
        };
        Guesser::new(basis.product(), self.tape.allowance).all(self.tape.outputs.len(), number, is_confirmed)
    }

    /// The outputs, given multiples of their denominators and the primes that each numerator needs.
    fn over(&self, denominators: Vec<UBig>, needs: &[usize]) -> Result<Vec<RBig>, Stopped> {
        // Outputs of about the same size share a basis.
        let rounded = |need: usize| need.next_multiple_of(need.next_power_of_two().div_ceil(4)).min(self.primes.len());
        let mut bases = BTreeMap::new();
        for need in needs.iter().map(|&need| rounded(need)) {
            self.tape.allowance.check()?;
            bases.entry(need).or_insert_with(|| Basis::new(&self.primes[..need]));
        }
        let value = |(output, denominator): (usize, UBig)| {
            self.tape.allowance.check()?;
            let basis = &bases[&rounded(needs[output])];
            let number = basis.combine(|prime| self.columns[prime][output]) * &denominator % basis.product();
            reduced(signed(number, basis.product()), denominator, self.tape.allowance)
        };
        denominators.into_par_iter().enumerate().map(value).collect()
    }
}
