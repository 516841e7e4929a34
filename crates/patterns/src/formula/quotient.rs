//! One formula: a quotient of two polynomials in the arguments and in powers such as 2^n.

use std::collections::{BTreeMap, BTreeSet};

use dashu_base::{NthRoot, Sign, UnsignedAbs};
use dashu_int::IBig;
use dashu_ratio::RBig;

use crate::notation::{Notation, Product, Written};
use crate::polynomial::{Polynomial, rational_roots};
use crate::recurrence::{Shape, even_step};
use crate::relation::{Ansatz, Monomial, Residue, Variable, monomials};
use crate::sweep::{Point, Sweep, levels};

/// The highest degree of a polynomial, and of the two halves of a quotient together, by the number of arguments.
const DEGREES: [(u32, u32); 4] = [(24, 12), (8, 6), (4, 4), (3, 2)];
/// The most powers and multiples of them, such as n 2^n, in one argument.
const MOST_POWERS: usize = 12;
const MOST_TERMS: usize = 64;
const LARGEST_EXPONENT: u64 = 1 << 20;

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
        let (polynomial, rational) = DEGREES[arguments - 1];
        let quotients = (1..=rational).flat_map(|total| (1..=total).map(move |under| (total - under, under)));
        let plain = |(over, under)| ansatz(&limits, &[], [&[(vec![], over)], &[(vec![], under)]]);
        ((0..=polynomial).map(|degree| (degree, 0)).chain(quotients).map(plain).find_map(&fit))
            .or_else(|| with_powers(points, &limits).into_iter().find_map(&fit))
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

/// Some of the powers multiplied together, and the degree of the polynomial that multiplies them.
type Group = (Vec<usize>, u32);

/// Numerator + value * denominator = 0. The degree in each argument is within its `limits`.
fn ansatz(limits: &[u32], powers: &[Variable], halves: [&[Group]; 2]) -> Ansatz {
    let mut terms = Vec::new();
    for (value, groups) in (0..).zip(halves) {
        for (used, degree) in groups {
            let rest = Vec::from_iter((0..powers.len()).map(|power| u32::from(used.contains(&power))).chain([value]));
            terms.extend(monomials(limits, *degree).into_iter().map(|monomial| [monomial, rest.clone()].concat()));
        }
    }
    let variables = (0..limits.len()).map(Variable::Argument).chain(powers.to_vec()).chain([Variable::Value(0)]);
    Ansatz { variables: variables.collect(), terms }
}

/// The formulas with powers that are worth trying, simplest first.
fn with_powers(points: &[&Point], limits: &[u32]) -> Vec<Ansatz> {
    let inverses = Vec::from_iter(points.iter().map(|point| (!point.value.is_zero()).then(|| RBig::ONE / point.value)));
    let mut powers = Vec::new();
    // For the numerator and the denominator: each product of powers, with its degree.
    let mut halves = [0, 1].map(|_| vec![(Vec::new(), 0)]);
    for argument in 0..limits.len() {
        let line = longest_line(points, argument);
        let inverse = |&index: &usize| {
            let value = inverses[index].as_ref()?;
            Some(Point { arguments: points[index].arguments.clone(), value, residue: Residue::of(value) })
        };
        let direct = bases(&Vec::from_iter(line.iter().map(|&index| points[index])), argument).map(|found| (0, found));
        let found = direct.or_else(|| {
            Some((1, bases(&Vec::from_iter(Vec::from_iter(line.iter().filter_map(inverse)).iter()), argument)?))
        });
        let Some((half, found)) = found else { continue };
        let mut groups = Vec::new();
        for (power, multiplicity) in found {
            let index = power.map(|power| {
                powers.push(power);
                powers.len() - 1
            });
            let times =
                |(used, degree): &Group| (used.iter().copied().chain(index).collect(), degree + multiplicity - 1);
            groups.extend(halves[half].iter().map(times));
        }
        halves[half] = groups;
    }
    let raised = |groups: &[Group], by| Vec::from_iter(groups.iter().map(|(used, degree)| (used.clone(), degree + by)));
    let extras = [(0, 0), (1, 0), (0, 1), (1, 1), (2, 0)].into_iter().filter(|_| !powers.is_empty());
    extras
        .map(|(over, under)| ansatz(limits, &powers, [&raised(&halves[0], over), &raised(&halves[1], under)]))
        .collect()
}

/// The most points that differ in `argument` alone, in its order. Of equals, those with the largest other arguments.
fn longest_line(points: &[&Point], argument: usize) -> Vec<usize> {
    let mut lines = BTreeMap::<_, Vec<usize>>::new();
    for (index, point) in points.iter().enumerate() {
        lines.entry((&point.arguments[..argument], &point.arguments[argument + 1..])).or_default().push(index);
    }
    lines.into_values().max_by_key(Vec::len).unwrap_or_default()
}

/// The powers that the values along a `line` are made of, each with its multiplicity. `None` stands for the powers of 1.
fn bases(line: &[&Point], argument: usize) -> Option<Vec<(Option<Variable>, u32)>> {
    let step = even_step(line, argument)?;
    let relation =
        (1..=MOST_POWERS).find_map(|order| Shape { order, degree: 0, added: None }.fit(line, argument, 1))?;
    let roots = rational_roots(&Vec::from_iter(relation.coefficients.into_iter().rev()))?;
    // Signs that alternate read better as one formula for each parity.
    let alternates = |(root, _): &(RBig, u32)| *root == RBig::NEG_ONE || roots.iter().any(|(other, _)| *other == -root);
    let too_far = |point: &&Point| point.arguments[argument].unsigned_abs() > LARGEST_EXPONENT;
    if roots.iter().any(alternates) || line.iter().any(too_far) {
        return None;
    }
    let power = |base: RBig| {
        let whole_root = |part: dashu_int::UBig| {
            Some(NthRoot::nth_root(&part, step as usize)).filter(|root| root.pow(step as usize) == part)
        };
        let root = whole_root(base.numerator().unsigned_abs()).zip(whole_root(base.denominator().clone()));
        match root.filter(|_| base.sign() == Sign::Positive) {
            Some((over, under)) => Variable::Power { base: RBig::from_parts(over.into(), under), argument, step: 1 },
            None => Variable::Power { base, argument, step },
        }
    };
    Some(roots.into_iter().map(|(root, multiplicity)| ((!root.is_one()).then(|| power(root)), multiplicity)).collect())
}
