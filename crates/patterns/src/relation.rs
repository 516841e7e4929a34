//! Finds a linear relation between products of arguments, values and powers. Formulas and recurrences are such relations.
//!
//! Nearly every attempt fails, so each is made modulo a prime first; only one that works is repeated in fractions.

use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;

use crate::sweep::Point;

/// Something that has a value at each point.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Variable {
    Argument(usize),
    /// The value so many points back.
    Value(usize),
    /// `base` to the power of the argument over `step`, rounded down. The base is not zero.
    Power {
        base: RBig,
        argument: usize,
        step: i64,
    },
}

/// An exponent for each variable.
pub(crate) type Monomial = Vec<u32>;

pub(crate) trait Field: Clone + PartialEq {
    fn integer(value: i64) -> Self;
    fn fraction(value: &RBig) -> Self;
    fn value(point: &Point) -> Self;
    fn times(&self, other: &Self) -> Self;
    fn minus(&self, other: &Self) -> Self;
    fn power(&self, exponent: i64) -> Self;
}

impl Field for RBig {
    fn integer(value: i64) -> Self {
        value.into()
    }

    fn fraction(value: &RBig) -> Self {
        value.clone()
    }

    fn value(point: &Point) -> Self {
        point.value.clone()
    }

    fn times(&self, other: &Self) -> Self {
        self * other
    }

    fn minus(&self, other: &Self) -> Self {
        self - other
    }

    fn power(&self, exponent: i64) -> Self {
        self.pow(exponent as isize)
    }
}

/// A number modulo [`Residue::PRIME`]. A denominator that the prime divides can only make the search miss a pattern.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Residue(u64);

impl Residue {
    /// Not of the form 2^k - 1, modulo which the powers of two soon repeat.
    const PRIME: u64 = (1 << 62) - 57;

    pub(crate) fn of(value: &RBig) -> Self {
        let numerator = Self::integer(value.numerator() % Self::PRIME as i64);
        if value.denominator().is_one() {
            numerator
        } else {
            numerator.times(&Self(value.denominator() % Self::PRIME).power(-1))
        }
    }
}

impl Field for Residue {
    fn integer(value: i64) -> Self {
        Self(value.rem_euclid(Self::PRIME as i64) as u64)
    }

    fn fraction(value: &RBig) -> Self {
        Self::of(value)
    }

    fn value(point: &Point) -> Self {
        point.residue
    }

    fn times(&self, other: &Self) -> Self {
        // 2^62 is 57 modulo the prime. Two folds leave less than 2^62 + 57 * 58, and so less than twice the prime.
        let fold = |number: u128| (number >> 62) * 57 + (number & ((1 << 62) - 1));
        let folded = fold(fold(u128::from(self.0) * u128::from(other.0))) as u64;
        Self(folded.min(folded.wrapping_sub(Self::PRIME)))
    }

    fn minus(&self, other: &Self) -> Self {
        Self((self.0 + Self::PRIME - other.0) % Self::PRIME)
    }

    fn power(&self, exponent: i64) -> Self {
        let exponent = exponent.rem_euclid(Self::PRIME as i64 - 1);
        (0..i64::BITS - exponent.leading_zeros()).rev().fold(Self(1), |power, bit| {
            let square = power.times(&power);
            if exponent >> bit & 1 == 1 { square.times(self) } else { square }
        })
    }
}

/// The shape of a relation: some combination of the `terms` is zero.
pub(crate) struct Ansatz {
    pub variables: Vec<Variable>,
    pub terms: Vec<Monomial>,
}

/// A relation, which determines the value at each point where it holds.
pub(crate) struct Relation {
    /// One for each term, with no common factor.
    pub coefficients: Vec<IBig>,
    /// It holds at this many of the places, from the first on.
    pub holds: usize,
}

impl Ansatz {
    /// The numbers that are fitted.
    pub(crate) fn freedom(&self) -> usize {
        self.terms.len() - 1
    }

    /// The one relation that the first `places` among `points` allow, if it holds at `needed` places or more.
    pub(crate) fn fit(&self, points: &[&Point], places: &[usize], needed: usize) -> Option<Relation> {
        if needed > places.len() {
            return None;
        }
        let early = &places[..places.len().min(4 * self.terms.len() + 64)];
        let (screened, pivots) =
            null_vector(self.terms.len(), early.iter().map(|&at| (at, self.row::<Residue>(points, at))))?;
        if !places[..needed].iter().all(|&at| self.determines(&screened, points, at)) {
            return None;
        }
        let (exact, _) = null_vector(self.terms.len(), pivots.iter().map(|&at| (at, self.row::<RBig>(points, at))))?;
        let coefficients = whole(&exact);
        let exact = Vec::from_iter(coefficients.iter().cloned().map(RBig::from));
        let holds = places.iter().take_while(|&&at| self.determines(&exact, points, at)).count();
        (holds >= needed).then_some(Relation { coefficients, holds })
    }

    fn variables_at<F: Field>(&self, points: &[&Point], at: usize) -> Vec<F> {
        let value = |variable: &Variable| match variable {
            Variable::Argument(index) => F::integer(points[at].arguments[*index]),
            Variable::Value(back) => F::value(points[at - back]),
            Variable::Power { base, argument, step } => {
                F::fraction(base).power(points[at].arguments[*argument].div_euclid(*step))
            }
        };
        self.variables.iter().map(value).collect()
    }

    fn row<F: Field>(&self, points: &[&Point], at: usize) -> Vec<F> {
        let variables = self.variables_at(points, at);
        self.terms.iter().map(|term| product(term, &variables)).collect()
    }

    /// Whether the relation holds at a point, and would not with another value there.
    fn determines<F: Field>(&self, coefficients: &[F], points: &[&Point], at: usize) -> bool {
        let zero = F::integer(0);
        let holds = |variables: &[F]| {
            let used = self.terms.iter().zip(coefficients).filter(|(_, coefficient)| **coefficient != zero);
            used.fold(zero.clone(), |sum, (term, coefficient)| sum.minus(&product(term, variables).times(coefficient)))
                == zero
        };
        let mut variables = self.variables_at::<F>(points, at);
        let value = self.variables.iter().position(|variable| *variable == Variable::Value(0));
        value.is_some_and(|value| {
            holds(&variables) && {
                variables[value] = variables[value].minus(&F::integer(1));
                !holds(&variables)
            }
        })
    }
}

fn product<F: Field>(term: &Monomial, variables: &[F]) -> F {
    let factors = term.iter().zip(variables).filter(|(exponent, _)| **exponent > 0);
    factors.fold(F::integer(1), |product, (&exponent, variable)| {
        (0..exponent).fold(product, |product, _| product.times(variable))
    })
}

/// Reads labelled `rows` until just one vector, up to scale, is orthogonal to them all. Returns it, and the labels of the
/// rows that it rests on.
fn null_vector<F: Field>(
    width: usize,
    mut rows: impl Iterator<Item = (usize, Vec<F>)>,
) -> Option<(Vec<F>, Vec<usize>)> {
    let zero = F::integer(0);
    let eliminate = |row: &mut Vec<F>, column: usize, by: &[F]| {
        let factor = row[column].clone();
        if factor != zero {
            row.iter_mut().zip(by).for_each(|(entry, by)| *entry = entry.minus(&by.times(&factor)));
        }
    };
    // In reduced echelon form, each with its pivot's column.
    let (mut basis, mut labels) = (Vec::<(usize, Vec<F>)>::new(), Vec::new());
    while basis.len() + 1 < width {
        let (label, mut row) = rows.next()?;
        basis.iter().for_each(|(column, by)| eliminate(&mut row, *column, by));
        let Some(column) = row.iter().position(|entry| *entry != zero) else { continue };
        let inverse = row[column].power(-1);
        row.iter_mut().for_each(|entry| *entry = entry.times(&inverse));
        basis.iter_mut().for_each(|(_, other)| eliminate(other, column, &row));
        basis.push((column, row));
        labels.push(label);
    }
    let free = (0..width).find(|free| basis.iter().all(|(column, _)| column != free))?;
    let mut vector = vec![F::integer(1); width];
    basis.iter().for_each(|(column, row)| vector[*column] = zero.minus(&row[free]));
    Some((vector, labels))
}

/// The least positive multiple of `vector` that is whole. One of its entries is 1.
fn whole(vector: &[RBig]) -> Vec<IBig> {
    let scale = vector.iter().fold(UBig::ONE, |scale, entry| (entry * &scale).denominator() * scale);
    vector.iter().map(|entry| (entry * &scale).into_parts().0).collect()
}

/// The monomials in as many variables as there are `limits`, of at most that degree in each and `degree` in all.
pub(crate) fn monomials(limits: &[u32], degree: u32) -> Vec<Monomial> {
    let Some((&limit, others)) = limits.split_last() else { return vec![Vec::new()] };
    let with =
        |exponent| monomials(others, degree - exponent).into_iter().map(move |rest| [rest, vec![exponent]].concat());
    (0..=limit.min(degree)).flat_map(with).collect()
}
