//! Dixon's lifting: factor each block once modulo a prime, then find the solution digit by digit in that base.

use dashu_int::UBig;
use dashu_ratio::RBig;

use super::reconstruct::{Guesser, agrees};
use crate::arithmetic::{Constants, Replay};
use crate::modular::{RandomPrimes, Words};
use crate::sparse::Factors;
use crate::tape::{Stretch, Tape};
use crate::{Claim, Modulus, Stopped};

/// Lifting pays if factoring costs this many times more than using the factors.
const WORTHWHILE: f64 = 4.0;
/// With coefficients below 2^40, and fewer than 2^24 in a row, sums of their products with digits fit 127 bits.
const COEFFICIENT_LIMIT: u64 = 1 << 40;
const ROW_LIMIT: usize = 1 << 23;

/// `None` if lifting does not suit the tape.
pub(super) fn solve(tape: &Tape) -> Result<Option<Vec<RBig>>, Stopped> {
    let (cost, fill) =
        tape.blocks().fold((0.0, tape.work() as f64), |sum, block| (sum.0 + block.cost, sum.1 + block.fill));
    let small = |integers: &[dashu_int::IBig]| -> Option<Vec<i64>> {
        integers
            .iter()
            .map(|value| i64::try_from(value).ok().filter(|value| value.unsigned_abs() < COEFFICIENT_LIMIT))
            .collect()
    };
    if cost < WORTHWHILE * fill {
        return Ok(None);
    }
    let (Some(integers), Some(totals)) = (small(&tape.integers), small(&tape.totals)) else { return Ok(None) };
    if tape.stretches.iter().any(|stretch| tape.rows(stretch).any(|(_, operands)| operands.len() >= ROW_LIMIT)) {
        return Ok(None);
    }
    let mut primes = RandomPrimes::default();
    loop {
        let prime = primes.word();
        let (lifter, witness) = rayon::join(|| Lifter::new(tape, prime, &integers, &totals), || tape.fingerprint());
        if let Some(lifter) = lifter? {
            let (witness, residues) = witness?;
            return lifter.run(|output, value| agrees(value, witness, residues[output])).map(Some);
        }
    }
}

struct Lifter<'a> {
    tape: &'a Tape<'a>,
    prime: Modulus,
    /// The prime's inverse modulo 2^128, by which a multiple of it is divided.
    divider: i128,
    integers: &'a [i64],
    totals: &'a [i64],
    constants: Constants<u64>,
    factors: Vec<Factors<'a, u64>>,
    /// For each row, what its digits so far leave unexplained, in units of the next digit.
    carries: Vec<i128>,
    digits: Vec<u64>,
}

impl<'a> Lifter<'a> {
    /// `None` if the prime divides a total or a pivot.
    fn new(
        tape: &'a Tape<'a>,
        prime: Modulus,
        integers: &'a [i64],
        totals: &'a [i64],
    ) -> Result<Option<Self>, Stopped> {
        let words = Words::new(prime);
        let constants = words.constants(&tape.integers, &tape.totals);
        let factors = tape.blocks().map(|block| Factors::new(&words, block, &constants, tape.allowance));
        let factors = factors.collect::<Result<_, _>>()?;
        let wide = i128::from(prime.get());
        let divider = (0..6).fold(wide, |x, _| x.wrapping_mul(2_i128.wrapping_sub(wide.wrapping_mul(x))));
        let carries = vec![0; tape.stretches.iter().map(|stretch| tape.rows(stretch).count()).sum()];
        let digits = vec![0; tape.slots];
        Ok((!words.failed()).then_some(Self {
            tape,
            prime,
            divider,
            integers,
            totals,
            constants,
            factors,
            carries,
            digits,
        }))
    }

    fn run(mut self, is_confirmed: impl Fn(usize, &RBig) -> bool + Sync) -> Result<Vec<RBig>, Stopped> {
        let tape = self.tape;
        let mut claim = Claim::new(tape.allowance, size_of_val(&self.carries[..]))?;
        let mut places: Vec<Vec<u64>> = Vec::new();
        loop {
            for _ in 0..2 + places.len() / 8 {
                claim.grow(3 * 8 * tape.outputs.len())?;
                self.digits[1] = u64::from(places.is_empty());
                self.next_digits()?;
                places.push(tape.outputs.iter().map(|&slot| self.digits[slot as usize]).collect());
            }
            let base = self.prime.get();
            let number =
                |output: usize| places.iter().rev().fold(UBig::ZERO, |sum, digits| sum * base + digits[output]);
            let modulus = UBig::from(base).pow(places.len());
            if let Some(values) =
                Guesser::new(&modulus, tape.allowance).all(tape.outputs.len(), number, &is_confirmed)?
            {
                return Ok(values);
            }
        }
    }

    fn next_digits(&mut self) -> Result<(), Stopped> {
        let (mut first, mut blocks) = (0, 0);
        for stretch in &self.tape.stretches {
            self.tape.allowance.check()?;
            first += self.stretch(stretch, first, blocks)?;
            blocks += usize::from(stretch.block.is_some());
        }
        Ok(())
    }

    /// Finds a digit for each row of `stretch`, given how many rows and blocks come before it. Returns its length.
    fn stretch(&mut self, stretch: &Stretch, first: usize, blocks: usize) -> Result<usize, Stopped> {
        let Self { tape, prime, divider, integers, totals, constants, factors, carries, digits } = self;
        let carries = &mut carries[first..];
        let product = |coefficient: i64, digit: u64| i128::from(coefficient) * i128::from(digit as i64);
        let mut found = Vec::new();
        for ((row, operands), carry) in tape.rows(stretch).zip(carries.iter_mut()) {
            for operand in operands {
                let coefficient =
                    if row.heavy { integers[operand.coefficient as usize] } else { operand.coefficient.into() };
                *carry += product(coefficient, digits[operand.slot as usize]);
            }
            let share = prime.mul(prime.signed(*carry), constants.reciprocals[row.total as usize]);
            digits[row.slot as usize] = share;
            found.push(share);
        }
        if stretch.block.is_some() {
            factors[blocks].solve(&Words::new(*prime), &mut found)?;
        }
        for (local, ((row, _), carry)) in tape.rows(stretch).zip(carries).enumerate() {
            if let Some(block) = &stretch.block {
                digits[row.slot as usize] = found[local];
                for entry in block.matrix.row(local) {
                    *carry += product(integers[entry.coefficient as usize], found[entry.column as usize]);
                }
            }
            *carry = (*carry - product(totals[row.total as usize], found[local])).wrapping_mul(*divider);
        }
        Ok(found.len())
    }
}
