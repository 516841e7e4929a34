//! Finds the small fraction behind a residue.

use dashu_base::{BitTest, DivRem, UnsignedAbs};
use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;
use rayon::prelude::*;

use crate::allowance::abandonable;
use crate::{Allowance, Modulus, Stopped};

/// A fraction is put forward only if it is this many bits shorter than the modulus, which chance seldom allows.
const SLACK: usize = 40;

/// The residue that is nearest to zero.
pub(super) fn signed(residue: UBig, modulus: &UBig) -> IBig {
    if residue > modulus >> 1 { IBig::from(residue) - modulus } else { residue.into() }
}

/// The fraction in lowest terms. Past about 100,000 digits that takes long enough to be given up for the allowance.
pub(super) fn reduced(numerator: IBig, denominator: UBig, allowance: &dyn Allowance) -> Result<RBig, Stopped> {
    let is_long = denominator.bit_len() > 1 << 19;
    abandonable(is_long, move || RBig::from_parts(numerator, denominator), allowance)
}

pub(super) fn agrees(value: &RBig, prime: Modulus, residue: u64) -> bool {
    prime.mul(value.denominator() % prime.get(), residue) == prime.integer(value.numerator())
}

/// Turns residues of one modulus into fractions. They are guesses until confirmed.
pub(super) struct Guesser<'a> {
    modulus: &'a UBig,
    allowance: &'a dyn Allowance,
}

impl<'a> Guesser<'a> {
    pub fn new(modulus: &'a UBig, allowance: &'a dyn Allowance) -> Self {
        Self { modulus, allowance }
    }

    /// The fractions for `count` residues, if each has one that is confirmed.
    pub fn all(
        &self,
        count: usize,
        residue: impl Fn(usize) -> UBig + Sync,
        is_confirmed: impl Fn(usize, &RBig) -> bool + Sync,
    ) -> Result<Option<Vec<RBig>>, Stopped> {
        let confirmed = |index: usize, hint: &UBig| {
            let residue = residue(index);
            let known = |value: &RBig| is_confirmed(index, value);
            self.over(&residue, hint).filter(known).or_else(|| self.fraction(residue).filter(known))
        };
        // The last output tends to be the longest, and its denominator often serves the others.
        let values = confirmed(count - 1, &UBig::ONE).and_then(|last| {
            let others = (0..count - 1).into_par_iter().rev();
            let others =
                others.map(|index| self.allowance.check().ok().and_then(|()| confirmed(index, last.denominator())));
            let mut values: Vec<RBig> = others.collect::<Option<_>>()?;
            values.reverse();
            values.push(last);
            Some(values)
        });
        self.allowance.check().map(|()| values)
    }

    fn over(&self, residue: &UBig, denominator: &UBig) -> Option<RBig> {
        let numerator = signed(residue * denominator % self.modulus, self.modulus);
        let is_short = (&numerator).unsigned_abs().bit_len() + SLACK < self.modulus.bit_len();
        is_short.then(|| reduced(numerator, denominator.clone(), self.allowance).ok())?
    }

    fn fraction(&self, residue: UBig) -> Option<RBig> {
        let mut euclid = Euclid::new(self.modulus.clone(), residue);
        euclid.reduce_to(self.modulus.bit_len() / 2, self.allowance);
        let [_, Remainder { value, factors: [_, denominator] }] = euclid.0;
        let is_short = value.bit_len() + (&denominator).unsigned_abs().bit_len() + SLACK < self.modulus.bit_len();
        let (sign, denominator) = denominator.into_parts();
        (is_short && !denominator.is_zero()).then(|| reduced(value * sign, denominator, self.allowance).ok())?
    }
}

/// `value` is the first number times one factor, plus the second times the other.
struct Remainder {
    value: UBig,
    factors: [IBig; 2],
}

/// Two remainders of Euclid's algorithm, the larger first.
struct Euclid([Remainder; 2]);

impl Euclid {
    fn new(first: UBig, second: UBig) -> Self {
        Self([
            Remainder { value: first, factors: [IBig::ONE, IBig::ZERO] },
            Remainder { value: second, factors: [IBig::ZERO, IBig::ONE] },
        ])
    }

    /// Goes on until the smaller remainder has at most `bits` bits. The leading bits decide the next many steps, so those
    /// are found by recursion and applied at once. A step that they get wrong costs only time: the factors stay true.
    fn reduce_to(&mut self, bits: usize, allowance: &dyn Allowance) {
        const GUARD: usize = 8;
        while self.0[1].value.bit_len() > bits && !allowance.is_stopped() {
            let [length, shorter] = self.0.each_ref().map(|remainder| remainder.value.bit_len());
            let gain = (length - bits).min(length / 4 + GUARD);
            if length > 128 && gain > 2 * GUARD + (length - shorter) {
                let dropped = length - 2 * gain;
                let mut leading = Self::new(&self.0[0].value >> dropped, &self.0[1].value >> dropped);
                leading.reduce_to(gain + GUARD, allowance);
                self.0 = leading.0.map(|step| self.combine(&step.factors));
                self.0.sort_by(|a, b| b.value.cmp(&a.value));
            }
            if self.0[1].value.bit_len() > bits {
                self.step();
            }
        }
    }

    fn combine(&self, [x, y]: &[IBig; 2]) -> Remainder {
        let [a, b] = &self.0;
        let (sign, value) = (x * &a.value + y * &b.value).into_parts();
        Remainder { value, factors: [0, 1].map(|side| (x * &a.factors[side] + y * &b.factors[side]) * sign) }
    }

    fn step(&mut self) {
        let [larger, smaller] = &mut self.0;
        let quotient;
        (quotient, larger.value) = (&larger.value).div_rem(&smaller.value);
        for (factor, other) in larger.factors.iter_mut().zip(&smaller.factors) {
            *factor -= &quotient * other;
        }
        self.0.swap(0, 1);
    }
}
