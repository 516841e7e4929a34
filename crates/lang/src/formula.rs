//! Arithmetic on what a trial loop recorded, and its limit as the number of trials grows.

use std::cmp::Ordering;

use dashu_base::Abs;
use dashu_ratio::RBig;

use crate::{Datum, Histogram};

/// The lowest and highest that a number can be. They are equal if it is known exactly.
pub type Bounds = [RBig; 2];

/// The mean per trial of each key of a histogram.
pub type Bins = Vec<(Datum, Bounds)>;

/// Why something has no value as the trials grow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoLimit {
    /// It tends to no finite number.
    Undefined,
    /// The bounds of a divisor hold zero.
    Unsure,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Formula {
    Number(RBig),
    /// The number of trials.
    Trials,
    /// The mean of a column.
    Column(usize),
    /// The mean per trial of one key of a histogram, or of all its keys together.
    Bin(usize, Option<Datum>),
    Add(Box<[Formula; 2]>),
    Multiply(Box<[Formula; 2]>),
    Power(Box<Formula>, i32),
    Abs(Box<Formula>),
}

impl Formula {
    pub(crate) fn plus(self, other: Self) -> Self {
        Self::Add(Box::new([self, other]))
    }

    pub(crate) fn times(self, other: Self) -> Self {
        Self::Multiply(Box::new([self, other]))
    }

    pub(crate) fn over(self, other: Self) -> Self {
        self.times(Self::Power(Box::new(other), -1))
    }

    pub(crate) fn negated(self) -> Self {
        self.times(Self::Number(RBig::NEG_ONE))
    }

    /// It depends on what the trials recorded.
    pub(crate) fn is_recorded(&self) -> bool {
        match self {
            Self::Add(parts) | Self::Multiply(parts) => parts.iter().any(Self::is_recorded),
            Self::Power(inner, _) | Self::Abs(inner) => inner.is_recorded(),
            _ => matches!(self, Self::Column(_) | Self::Bin(..)),
        }
    }

    /// The power of the number of trials that it grows like, at most.
    pub(crate) fn degree(&self) -> i32 {
        match self {
            Self::Trials => 1,
            Self::Add(terms) => terms[0].degree().max(terms[1].degree()),
            Self::Multiply(factors) => factors[0].degree().saturating_add(factors[1].degree()),
            Self::Power(base, exponent) => base.degree().saturating_mul(*exponent),
            Self::Abs(inner) => inner.degree(),
            Self::Number(_) | Self::Column(_) | Self::Bin(..) => 0,
        }
    }

    pub(crate) fn limit(&self, columns: &[Option<Bounds>], histograms: &[Bins]) -> Result<Bounds, NoLimit> {
        if self.degree() == 0 { self.leading(columns, histograms) } else { Err(NoLimit::Undefined) }
    }

    /// The factor of `trials ** degree`. The other terms are small beside that power.
    fn leading(&self, columns: &[Option<Bounds>], histograms: &[Bins]) -> Result<Bounds, NoLimit> {
        use NoLimit::Undefined;
        let of = |formula: &Self| formula.leading(columns, histograms);
        Ok(match self {
            Self::Number(number) => [number.clone(), number.clone()],
            Self::Trials => [RBig::ONE; 2],
            Self::Column(column) => columns.get(*column).cloned().flatten().ok_or(Undefined)?,
            Self::Bin(histogram, key) => {
                let wanted = |other: &Datum| key.as_ref().is_none_or(|key| key.python_cmp(other).is_eq());
                let bins = histograms.get(*histogram).ok_or(Undefined)?;
                let is_cut_short = bins.last().is_some_and(|(last, _)| *last == Histogram::others());
                if is_cut_short && !bins.iter().any(|(other, _)| wanted(other)) {
                    return Err(Undefined);
                }
                let bins = bins.iter().filter(|(other, _)| wanted(other));
                bins.fold([RBig::ZERO; 2], |total, (_, mean)| sum(total, mean))
            }
            Self::Add(terms) => {
                let (left, right) = (of(&terms[0])?, of(&terms[1])?);
                match terms[0].degree().cmp(&terms[1].degree()) {
                    Ordering::Less => right,
                    Ordering::Greater => left,
                    Ordering::Equal => sum(left, &right),
                }
            }
            Self::Multiply(factors) => product(&of(&factors[0])?, &of(&factors[1])?),
            Self::Power(base, exponent) => power(of(base)?, *exponent)?,
            Self::Abs(inner) => magnitude(of(inner)?),
        })
    }
}

fn sum([low, high]: Bounds, other: &Bounds) -> Bounds {
    [low + &other[0], high + &other[1]]
}

fn product(left: &Bounds, right: &Bounds) -> Bounds {
    if left[0] == left[1] && right[0] == right[1] {
        let exact = &left[0] * &right[0];
        return [exact.clone(), exact];
    }
    let mut corners = [0, 1, 2, 3].map(|corner| &left[corner / 2] * &right[corner % 2]);
    corners.sort();
    let [low, _, _, high] = corners;
    [low, high]
}

fn magnitude(bounds: Bounds) -> Bounds {
    let holds_zero = bounds[0] <= RBig::ZERO && RBig::ZERO <= bounds[1];
    let mut sizes = bounds.map(Abs::abs);
    sizes.sort();
    if holds_zero {
        sizes[0] = RBig::ZERO;
    }
    sizes
}

fn power(base: Bounds, exponent: i32) -> Result<Bounds, NoLimit> {
    if exponent < 0 && base[0] != base[1] && magnitude(base.clone())[0].is_zero() {
        return Err(NoLimit::Unsure);
    }
    let base = if exponent % 2 == 0 { magnitude(base) } else { base };
    let [Some(a), Some(b)] = base.map(|end| crate::literal::power(&end, exponent)) else {
        return Err(NoLimit::Undefined);
    };
    Ok(if a <= b { [a, b] } else { [b, a] })
}
