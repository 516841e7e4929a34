//! Arithmetic on what a trial loop recorded, and its limit as the number of trials grows.

use std::cmp::Ordering;

use dashu_base::Abs;
use dashu_ratio::RBig;

use crate::Datum;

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

/// `factor * trials ** degree`, plus terms that are small beside `trials ** degree`.
struct Growth {
    factor: RBig,
    degree: i32,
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

    pub(crate) fn limit(&self, columns: &[Option<RBig>], histograms: &[Vec<(Datum, RBig)>]) -> Option<RBig> {
        self.growth(columns, histograms).filter(|growth| growth.degree == 0).map(|growth| growth.factor)
    }

    fn growth(&self, columns: &[Option<RBig>], histograms: &[Vec<(Datum, RBig)>]) -> Option<Growth> {
        let of = |formula: &Self| formula.growth(columns, histograms);
        let steady = |factor| Growth { factor, degree: 0 };
        Some(match self {
            Self::Number(number) => steady(number.clone()),
            Self::Trials => Growth { factor: RBig::ONE, degree: 1 },
            Self::Column(column) => steady(columns.get(*column)?.clone()?),
            Self::Bin(histogram, key) => {
                let wanted = |other: &Datum| key.as_ref().is_none_or(|key| key.python_cmp(other).is_eq());
                let bins = histograms.get(*histogram)?.iter().filter(|(other, _)| wanted(other));
                steady(bins.fold(RBig::ZERO, |sum, (_, mean)| sum + mean))
            }
            Self::Add(terms) => {
                let (left, right) = (of(&terms[0])?, of(&terms[1])?);
                match left.degree.cmp(&right.degree) {
                    Ordering::Less => right,
                    Ordering::Greater => left,
                    Ordering::Equal => Growth { factor: left.factor + right.factor, degree: left.degree },
                }
            }
            Self::Multiply(factors) => {
                let (left, right) = (of(&factors[0])?, of(&factors[1])?);
                Growth { factor: left.factor * right.factor, degree: left.degree.checked_add(right.degree)? }
            }
            Self::Power(base, exponent) => {
                let base = of(base)?;
                Growth {
                    factor: crate::literal::power(&base.factor, *exponent)?,
                    degree: base.degree.checked_mul(*exponent)?,
                }
            }
            Self::Abs(inner) => of(inner).map(|inner| Growth { factor: inner.factor.abs(), ..inner })?,
        })
    }
}
