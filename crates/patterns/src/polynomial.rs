//! Polynomials with integer coefficients, and their linear factors.

use std::collections::BTreeMap;

use dashu_base::{Gcd, Sign, UnsignedAbs};
use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;

use crate::relation::Monomial;

/// No coefficient is zero.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Polynomial(pub BTreeMap<Monomial, IBig>);

impl FromIterator<(Monomial, IBig)> for Polynomial {
    fn from_iter<I: IntoIterator<Item = (Monomial, IBig)>>(terms: I) -> Self {
        let mut sum = Self::default();
        terms.into_iter().for_each(|(monomial, coefficient)| sum.add(monomial, coefficient));
        sum
    }
}

impl Polynomial {
    fn add(&mut self, monomial: Monomial, coefficient: IBig) {
        let sum = self.0.remove(&monomial).unwrap_or_default() + coefficient;
        if !sum.is_zero() {
            self.0.insert(monomial, sum);
        }
    }

    /// `constant` plus each variable times its slope.
    fn linear(slopes: &[IBig], constant: IBig) -> Self {
        let unit = |variable| (0..slopes.len()).map(|other| u32::from(other == variable)).collect();
        (0..=slopes.len()).map(unit).zip(slopes.iter().cloned().chain([constant])).collect()
    }

    pub(crate) fn degree(&self) -> u32 {
        self.0.keys().map(|monomial| monomial.iter().sum()).max().unwrap_or(0)
    }

    /// The quotient, if it is exact and whole.
    fn divided_by(&self, divisor: &Self) -> Option<Self> {
        let (top, lead) = divisor.0.last_key_value()?;
        let (mut rest, mut quotient) = (self.clone(), Self::default());
        while let Some((monomial, coefficient)) = rest.0.last_key_value() {
            let shift: Monomial =
                monomial.iter().zip(top).map(|(have, need)| have.checked_sub(*need)).collect::<Option<_>>()?;
            let factor = (coefficient % lead).is_zero().then(|| coefficient / lead)?;
            for (monomial, coefficient) in &divisor.0 {
                rest.add(monomial.iter().zip(&shift).map(|(a, b)| a + b).collect(), -coefficient * &factor);
            }
            quotient.add(shift, factor);
        }
        Some(quotient)
    }

    /// A number, and polynomials with their exponents, whose product this is. The last variable that each of them has
    /// comes with a plus sign. Only linear factors with small coefficients are split off.
    pub(crate) fn factors(&self) -> (IBig, Vec<(Self, u32)>) {
        let variables = self.0.keys().next().map_or(0, Vec::len);
        let (mut rest, mut factors) = (self.clone(), Vec::new());
        let steepest = [0, 8, 2].get(variables).copied().unwrap_or(1);
        let slopes = crate::relation::monomials(&vec![2 * steepest; variables], u32::MAX).into_iter();
        let slopes = slopes.map(|slopes| Vec::from_iter(slopes.into_iter().map(|slope| IBig::from(slope) - steepest)));
        let mut slopes =
            Vec::from_iter(slopes.filter(|slopes| slopes.iter().rfind(|slope| !slope.is_zero()) > Some(&IBig::ZERO)));
        slopes.sort_by_key(|slopes| slopes.iter().map(UnsignedAbs::unsigned_abs).sum::<UBig>());
        for slopes in &slopes {
            for constant in (0..=60).map(|index: i64| if index % 2 == 0 { -index / 2 } else { index / 2 + 1 }) {
                let (factor, mut exponent) = (Self::linear(slopes, constant.into()), 0);
                while let Some(quotient) = rest.divided_by(&factor).filter(|_| rest.degree() > 0) {
                    (rest, exponent) = (quotient, exponent + 1);
                }
                factors.extend((exponent > 0).then_some((factor, exponent)));
            }
        }
        let content = rest.0.values().map(UnsignedAbs::unsigned_abs).reduce(Gcd::gcd).unwrap_or_default();
        let number = rest.terms().first().map_or(Sign::Positive, |(_, lead)| lead.sign()) * content;
        if rest.degree() > 0 {
            factors.push((
                rest.0.into_iter().map(|(monomial, coefficient)| (monomial, coefficient / &number)).collect(),
                1,
            ));
        }
        (number, factors)
    }

    /// Highest degree first.
    pub(crate) fn terms(&self) -> Vec<(&Monomial, &IBig)> {
        let mut terms = Vec::from_iter(self.0.iter().rev());
        terms.sort_by_key(|(monomial, _)| std::cmp::Reverse(monomial.iter().sum::<u32>()));
        terms
    }
}

/// The roots, other than zero, of the polynomial with these `coefficients` from the constant on, each with its
/// multiplicity. `None` unless they are all rational, and all but one are small.
pub(crate) fn rational_roots(coefficients: &[IBig]) -> Option<Vec<(RBig, u32)>> {
    let used = coefficients.iter().skip_while(|coefficient| coefficient.is_zero());
    let mut rest: Polynomial = (0..).map(|exponent| vec![exponent]).zip(used.cloned()).collect();
    let divisors = |number: &IBig| Vec::from_iter((1..=2048i64).filter(|divisor| number % divisor == 0));
    let (numerators, denominators) = (divisors(rest.0.first_key_value()?.1), divisors(rest.0.last_key_value()?.1));
    let mut roots = Vec::new();
    for (&numerator, &denominator) in
        numerators.iter().flat_map(|top| denominators.iter().map(move |bottom| (top, bottom)))
    {
        if rest.degree() < 2 {
            break;
        }
        for numerator in [numerator, -numerator] {
            while let Some(quotient) = rest.divided_by(&Polynomial::linear(&[denominator.into()], (-numerator).into()))
            {
                roots.push(RBig::from_parts_signed(numerator.into(), denominator.into()));
                rest = quotient;
            }
        }
    }
    match rest.degree() {
        0 => {}
        1 => roots.push(RBig::from_parts_signed(-&rest.0[&vec![0]], rest.0[&vec![1]].clone())),
        _ => return None,
    }
    roots.sort_unstable_by(|a, b| b.cmp(a));
    Some(roots.chunk_by(RBig::eq).map(|equal| (equal[0].clone(), equal.len() as u32)).collect())
}
