//! The shapes of formula that are worth fitting, with the powers that the values seem to be made of.

use std::collections::BTreeMap;

use dashu_base::{NthRoot, Sign, UnsignedAbs};
use dashu_ratio::RBig;

use crate::polynomial::rational_roots;
use crate::recurrence::{Shape, even_step};
use crate::relation::{Ansatz, Residue, Variable, monomials};
use crate::sweep::Point;

/// The highest degree of a polynomial, and of the two halves of a quotient together, by the number of arguments.
const DEGREES: [(u32, u32); 4] = [(24, 12), (8, 6), (4, 4), (3, 2)];
/// The most powers and multiples of them, such as n 2^n, in one argument.
const MOST_POWERS: usize = 12;
const LARGEST_EXPONENT: u64 = 1 << 20;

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

/// Polynomials and their quotients, simplest first.
pub(super) fn without_powers(limits: &[u32]) -> impl Iterator<Item = Ansatz> {
    let (polynomial, rational) = DEGREES[limits.len() - 1];
    let quotients = (1..=rational).flat_map(|total| (1..=total).map(move |under| (total - under, under)));
    let degrees = (0..=polynomial).map(|degree| (degree, 0)).chain(quotients);
    degrees.map(|(over, under)| ansatz(limits, &[], [&[(vec![], over)], &[(vec![], under)]]))
}

/// The formulas with powers that are worth trying, simplest first.
pub(super) fn with_powers(points: &[&Point], limits: &[u32]) -> Vec<Ansatz> {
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
