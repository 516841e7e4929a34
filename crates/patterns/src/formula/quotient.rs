//! One formula: a quotient of two polynomials in the arguments and in powers such as 2^n.

use std::collections::{BTreeMap, BTreeSet};

use dashu_base::Sign;
use dashu_int::IBig;
use dashu_ratio::RBig;

use super::shapes::{with_powers, without_powers};
use crate::notation::{Notation, Product, Written};
use crate::polynomial::Polynomial;
use crate::relation::{Ansatz, Monomial, Variable};
use crate::sweep::{Point, Sweep, levels};

const MOST_TERMS: usize = 64;

pub(super) struct Quotient {
    /// The arguments, then the powers, then the value.
    ansatz: Ansatz,
    coefficients: Vec<IBig>,
    pub freedom: usize,
    /// It holds at this many of the last points.
    pub holds: usize,
}

impl Quotient {
    /// The simplest formula for `points`. With `exceptions`, it may fail at up to a third of them, at their start.
    pub(super) fn fit(sweep: &Sweep, points: &[&Point], exceptions: bool) -> Option<Self> {
        let arguments = sweep.names.len();
        let levels = Vec::from_iter((0..arguments).map(|index| levels(points.iter().copied(), index)));
        let mut places = Vec::from_iter((0..points.len()).rev());
        if arguments > 1 {
            // Scattered points pin a formula down sooner than one row of a grid.
            places.sort_by_key(|&place| (place as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15));
        }
        let fit = |ansatz: Ansatz| {
            let freedom = ansatz.freedom();
            let needed = points.len() - if exceptions { points.len() / 3 } else { 0 };
            let affordable = ansatz.terms.len() <= MOST_TERMS && !sweep.is_stopped();
            let relation =
                affordable.then(|| ansatz.fit(points, &places, needed.max(freedom + (freedom / 2).max(3))))??;
            let quotient = Self { ansatz, coefficients: relation.coefficients, freedom, holds: relation.holds };
            (0..arguments).all(|index| quotient.freedom_along(index) < levels[index].max(2)).then_some(quotient)
        };
        let limits = Vec::from_iter(levels.iter().map(|levels| levels.saturating_sub(2) as u32));
        without_powers(&limits).find_map(&fit).or_else(|| with_powers(points, &limits).into_iter().find_map(&fit))
    }

    pub(super) fn is_constant(&self) -> bool {
        self.ansatz.terms.iter().flatten().sum::<u32>() == 1
    }

    /// The terms of the numerator, or of the denominator, that are in use.
    fn half(&self, under: bool) -> impl Iterator<Item = (&Monomial, &IBig)> {
        let terms = self.ansatz.terms.iter().zip(&self.coefficients);
        terms.filter(move |(term, coefficient)| !coefficient.is_zero() && (term.last() == Some(&1)) == under)
    }

    /// The points along one argument that a formula like this could be made to go through.
    fn freedom_along(&self, argument: usize) -> usize {
        let along = |variable: &Variable| matches!(*variable, Variable::Argument(index) | Variable::Power { argument: index, .. } if index == argument);
        let factor = |term: &Monomial| {
            Vec::from_iter(
                term.iter()
                    .zip(&self.ansatz.variables)
                    .filter(|(_, variable)| along(variable))
                    .map(|(exponent, _)| *exponent),
            )
        };
        [false, true]
            .iter()
            .map(|&under| BTreeSet::from_iter(self.half(under).map(|(term, _)| factor(term))).len())
            .sum::<usize>()
            - 1
    }

    pub(super) fn written(&self, names: &[&str]) -> Written {
        let notation = Notation::new(names);
        let lead = self.half(true).max_by_key(|(term, _)| (&term[names.len()..], *term));
        let lead = lead.map_or(Sign::Positive, |(_, coefficient)| coefficient.sign());
        // Each product of powers with the polynomial that multiplies it.
        let groups = |under: bool| {
            let mut groups = BTreeMap::<&[u32], Vec<_>>::new();
            for (term, coefficient) in self.half(under) {
                let (arguments, powers) = term.split_at(names.len());
                groups
                    .entry(powers)
                    .or_default()
                    .push((arguments.to_vec(), coefficient.clone() * if under { lead } else { -lead }));
            }
            Vec::from_iter(
                groups
                    .into_iter()
                    .rev()
                    .map(|(powers, terms)| (powers, notation.factored(&Polynomial::from_iter(terms)))),
            )
        };
        let with_powers = |(powers, mut product): (&[u32], Product)| {
            for (variable, _) in self.ansatz.variables[names.len()..].iter().zip(powers).filter(|(_, used)| **used == 1)
            {
                if let Variable::Power { base, argument, step } = variable {
                    notation.multiply(&mut product, base, *argument, *step);
                }
            }
            product
        };
        let as_one =
            |groups: Vec<_>| match <[Product; 1]>::try_from(Vec::from_iter(groups.into_iter().map(with_powers))) {
                Ok([product]) => product,
                Err(sum) => Product { number: RBig::ONE, over: vec![notation.sum(sum).grouped()], under: Vec::new() },
            };
        let (over, under) = (groups(false), as_one(groups(true)));
        if over.is_empty() || under.over.is_empty() && under.under.is_empty() {
            let share = |(powers, product): (_, Product)| {
                (powers, Product { number: product.number / &under.number, ..product })
            };
            return notation.sum(over.into_iter().map(share).map(with_powers).collect());
        }
        let over = as_one(over);
        let number = over.number / under.number;
        notation.sum(vec![Product {
            number,
            over: [over.over, under.under].concat(),
            under: [under.over, over.under].concat(),
        }])
    }
}
