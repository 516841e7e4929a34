//! Proven bounds, in doubles where they suffice and at rising precision where they do not.

mod ball;
mod float;
mod interval;
mod verify;
mod wide;

use std::cmp::Ordering;

use ball::Balls;
use dashu_base::Abs;
use dashu_int::UBig;
use dashu_ratio::RBig;
use float::{Doubles, Floats, Real};
pub use interval::Interval;
use wide::Wides;

use crate::tape::Tape;
use crate::{Allowance, Stopped, System, Var};

/// The true value lies from `low` to `high`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Bounds {
    pub low: RBig,
    pub high: RBig,
}

impl Bounds {
    /// Whether the width is at most `2^-bits` of every value within. Around zero, only zero itself is.
    pub fn is_within(&self, bits: usize) -> bool {
        let (width, least) = (&self.high - &self.low, self.low.clone().abs().min(self.high.clone().abs()));
        !self.straddles_zero() && width * (UBig::ONE << bits) <= least
    }

    /// Whether it is as near to zero as doubles can tell.
    fn is_tiny(&self) -> bool {
        [&self.low, &self.high].iter().all(|end| end.to_f64_fast().abs() < 1e-250)
    }

    fn straddles_zero(&self) -> bool {
        self.low <= RBig::ZERO && self.high >= RBig::ZERO && self.low != self.high
    }
}

impl System {
    /// What one pass in doubles proves about `vars`, which may be nothing.
    pub fn intervals(&self, vars: &[Var], allowance: &dyn Allowance) -> Result<Vec<Interval>, Stopped> {
        let balls = Tape::new(self, vars, allowance)?.replay(&Balls(Doubles))?;
        Ok(balls.iter().map(|ball| Interval::around(ball.middle, ball.radius)).collect())
    }

    /// Bounds on `vars` that are [within](Bounds::is_within) `bits`.
    ///
    /// Rounding can never show that terms cancel exactly. A value counts as zero if its residues modulo two random primes
    /// of 62 bits are, which for a numerator of a million bits is wrong with a probability below 10^-24.
    pub fn bounds(&self, vars: &[Var], bits: usize, allowance: &dyn Allowance) -> Result<Vec<Bounds>, Stopped> {
        let mut found: Vec<Option<Bounds>> = vec![None; vars.len()];
        let mut open: Vec<usize> = (0..vars.len()).collect();
        let tape_of = |open: &[usize]| Tape::new(self, &open.iter().map(|&at| vars[at]).collect::<Vec<_>>(), allowance);
        let mut precision = if bits < 50 { Precision::Double } else { Precision::Bits(bits + 64) };
        let mut zeros_found = false;
        while !open.is_empty() {
            let tape = tape_of(&open)?;
            for (&at, bounds) in open.iter().zip(tape.bounds(precision)?) {
                found[at] = bounds;
            }
            open.retain(|&at| !found[at].as_ref().is_some_and(|bounds| bounds.is_within(bits)));
            if precision == Precision::Double && open.iter().any(|&at| found[at].as_ref().is_none_or(Bounds::is_tiny)) {
                precision = Precision::Wide;
                continue;
            }
            let maybe_zero = |&at: &usize| found[at].as_ref().is_none_or(Bounds::straddles_zero);
            let mut zeros: Vec<usize> = open.iter().copied().filter(|at| !zeros_found && maybe_zero(at)).collect();
            zeros_found = true;
            for _ in 0..2 {
                if !zeros.is_empty() {
                    let mut residues = tape_of(&zeros)?.fingerprint()?.1.into_iter();
                    zeros.retain(|_| residues.next() == Some(0));
                }
            }
            open.retain(|at| zeros.binary_search(at).is_err());
            zeros.into_iter().for_each(|at| found[at] = Some(Bounds::default()));
            precision =
                Precision::Bits(if let Precision::Bits(last) = precision { 4 * last } else { bits.max(36) + 64 });
        }
        Ok(found.into_iter().flatten().collect())
    }

    /// How each of `vars` compares with zero, as surely as [`System::bounds`] tells.
    pub fn signs(&self, vars: &[Var], allowance: &dyn Allowance) -> Result<Vec<Ordering>, Stopped> {
        Ok(self.bounds(vars, 0, allowance)?.iter().map(|bounds| bounds.low.cmp(&RBig::ZERO)).collect())
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Precision {
    Double,
    Wide,
    Bits(usize),
}

impl Tape<'_> {
    fn bounds(&self, precision: Precision) -> Result<Vec<Option<Bounds>>, Stopped> {
        fn replay<R: Real>(tape: &Tape, real: R) -> Result<Vec<Option<Bounds>>, Stopped> {
            let balls = Balls(real);
            Ok(tape.replay(&balls)?.iter().map(|ball| balls.bounds(ball)).collect())
        }
        match precision {
            Precision::Double => replay(self, Doubles),
            Precision::Wide => replay(self, Wides),
            Precision::Bits(bits) => replay(self, Floats::new(bits)),
        }
    }

    /// For each output of a tape without blocks, a `k` such that its magnitude is below `2^k`.
    pub(crate) fn magnitudes(&self) -> Result<Vec<i64>, Stopped> {
        fn replay<R: Real>(tape: &Tape, real: R) -> Result<Option<Vec<i64>>, Stopped> {
            let balls = Balls(real);
            Ok(tape.replay(&balls)?.iter().map(|ball| balls.magnitude(ball)).collect())
        }
        match replay(self, Doubles)? {
            Some(magnitudes) => Ok(magnitudes),
            None => Ok(replay(self, Wides)?.expect("wide doubles do not overflow")),
        }
    }
}
