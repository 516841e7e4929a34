//! Proves a multiple of each output's denominator.
//!
//! Write each total as a product of powers of some base numbers. A row's denominator then holds each base number at most
//! as often as its total does, plus the most that any of its operands do. That is one replay in max-plus arithmetic.

use dashu_base::{BitTest, UnsignedAbs};
use dashu_int::UBig;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::tape::Tape;
use crate::{Claim, Stopped, vectorised};

const WIDTH: usize = 32;
/// With more base numbers than this, the proof would cost more than finding a small fraction.
const MOST_BASES: usize = 4096;
/// Totals are divided by every number below this. What is left is a base number, prime or not.
const TRIAL_LIMIT: u64 = 1 << 10;

/// `None` if the tape has blocks or the proof is too dear.
pub(super) fn prove(tape: &Tape) -> Result<Option<Vec<UBig>>, Stopped> {
    if tape.blocks().next().is_some() {
        return Ok(None);
    }
    // For each base number, the totals that it divides and how often.
    let mut bases: FxHashMap<UBig, Vec<(usize, u32)>> = FxHashMap::default();
    for (index, total) in tape.totals.iter().enumerate() {
        tape.allowance.check()?;
        for (base, exponent) in factors(total.unsigned_abs()) {
            bases.entry(base).or_default().push((index, exponent));
        }
        if bases.len() > MOST_BASES {
            return Ok(None);
        }
    }
    let bases: Vec<_> = bases.into_iter().collect();
    let mut denominators = vec![UBig::ONE; tape.outputs.len()];
    let mut claim = Claim::new(tape.allowance, (tape.slots + tape.totals.len()) * 4 * WIDTH)?;
    for bases in bases.chunks(WIDTH) {
        let mut totals = vec![[0; WIDTH]; tape.totals.len()];
        for (lane, (_, uses)) in bases.iter().enumerate() {
            uses.iter().for_each(|&(total, exponent)| totals[total][lane] = exponent);
        }
        let slots = exponents(tape, &totals)?;
        let powers = |slot: u32| bases.iter().map(|(base, _)| base).zip(slots[slot as usize]);
        if tape.outputs.iter().any(|&slot| slots[slot as usize].contains(&u32::MAX)) {
            return Ok(None);
        }
        let bits =
            tape.outputs.iter().flat_map(|&slot| powers(slot)).map(|(base, times)| base.bit_len() * times as usize);
        claim.grow(bits.fold(0, usize::saturating_add) / 8)?;
        denominators.par_iter_mut().zip(&tape.outputs).try_for_each(|(denominator, &slot)| {
            let powers = powers(slot).filter(|&(_, times)| times > 0);
            *denominator *= powers.map(|(base, times)| base.pow(times as usize)).product::<UBig>();
            tape.allowance.check()
        })?;
    }
    Ok(Some(denominators))
}

fn factors(mut number: UBig) -> Vec<(UBig, u32)> {
    let mut factors = Vec::new();
    for divisor in std::iter::once(2).chain((3..TRIAL_LIMIT).step_by(2)) {
        if number < UBig::from(divisor * divisor) {
            break;
        }
        if &number % divisor == 0 {
            let base = UBig::from(divisor);
            let times = number.remove(&base).expect("a positive number");
            factors.push((base, u32::try_from(times).unwrap_or(u32::MAX)));
        }
    }
    factors.extend((!number.is_one()).then_some((number, 1)));
    factors
}

/// The slots after a replay in max-plus arithmetic.
fn exponents(tape: &Tape, totals: &[[u32; WIDTH]]) -> Result<Vec<[u32; WIDTH]>, Stopped> {
    let mut slots = vec![[0_u32; WIDTH]; tape.slots];
    for stretch in &tape.stretches {
        tape.allowance.check()?;
        vectorised(
            #[inline(always)]
            || {
                for (row, operands) in tape.rows(stretch) {
                    let mut most = [0; WIDTH];
                    for operand in operands {
                        for (most, &times) in most.iter_mut().zip(&slots[operand.slot as usize]) {
                            *most = times.max(*most);
                        }
                    }
                    for (most, &times) in most.iter_mut().zip(&totals[row.total as usize]) {
                        *most = most.saturating_add(times);
                    }
                    slots[row.slot as usize] = most;
                }
            },
        );
    }
    Ok(slots)
}
