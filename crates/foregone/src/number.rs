//! The numbers in an answer.

use std::fmt;

use dashu_base::{Abs, BitTest};
use dashu_int::UBig;
use dashu_ratio::RBig;
use foregone_solve::{self as solve, Numbers, Quantity};

use crate::Datum;
use crate::decimal::{Decimal, Rounding, ten_to};

/// A number in the form that [`Numbers`] asked for. It displays as in JSON: `147/10`, `inf`, `0.53059272527`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Number {
    Exact(RBig),
    Infinity { negative: bool },
    Residue(UBig),
    Bounded(Box<Bounds>),
}

/// An interval that surely holds the true value, and is at most `10^-digits` of it wide.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bounds {
    pub low: RBig,
    pub high: RBig,
    pub digits: u32,
}

/// A number, or one for each item of a tuple result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value {
    Single(Number),
    Tuple(Vec<Number>),
}

impl Bounds {
    fn rounded(&self, value: &RBig, rounding: Rounding) -> String {
        // Two more digits keep the interval within its width after rounding outwards.
        Decimal::new(value, self.digits as usize + 2, rounding).to_string()
    }

    fn middle(&self) -> RBig {
        if self.low == self.high || self.low.is_zero() {
            self.low.clone()
        } else {
            (&self.low + &self.high) / RBig::from(2)
        }
    }

    /// Whether it leaves room to be rounded outwards, as a solver's bounds do.
    pub(crate) fn is_narrow(&self) -> bool {
        let least = self.low.clone().abs().min(self.high.clone().abs());
        (&self.high - &self.low) * (ten_to(self.digits as usize) << 2) <= least
    }
}

impl Number {
    pub(crate) fn new(value: solve::Value, numbers: &Numbers) -> Self {
        match value {
            solve::Value::Exact(Quantity::Finite(value)) => match numbers {
                Numbers::Float { .. } => Self::between([value.clone(), value], numbers),
                _ => Self::Exact(value),
            },
            solve::Value::Exact(infinity) => Self::Infinity { negative: infinity == Quantity::NegativeInfinity },
            solve::Value::Residue(residue) => Self::Residue(residue),
            solve::Value::Bounds { low, high } => Self::between([low, high], numbers),
        }
    }

    /// `None` if it has no residue.
    pub(crate) fn from_exact(value: RBig, numbers: &Numbers) -> Option<Self> {
        Some(Self::new(solve::Value::new(Quantity::Finite(value), numbers, 0).ok()?, numbers))
    }

    pub(crate) fn between([low, high]: [RBig; 2], numbers: &Numbers) -> Self {
        let digits = if let Numbers::Float { digits } = numbers { *digits } else { 0 };
        Self::Bounded(Box::new(Bounds { low, high, digits }))
    }

    /// The lowest and highest that a finite number, other than a residue, can be.
    pub(crate) fn interval(&self) -> Option<[RBig; 2]> {
        match self {
            Self::Exact(value) => Some([value.clone(), value.clone()]),
            Self::Bounded(bounds) => Some([bounds.low.clone(), bounds.high.clone()]),
            Self::Infinity { .. } | Self::Residue(_) => None,
        }
    }

    /// The bounds of a decimal, rounded outwards. An exact number or an infinity is both of its own.
    pub fn bounds(&self) -> [String; 2] {
        match self {
            Self::Bounded(bounds) => {
                [bounds.rounded(&bounds.low, Rounding::Down), bounds.rounded(&bounds.high, Rounding::Up)]
            }
            _ => [self.to_string(), self.to_string()],
        }
    }

    /// The fraction, the residue, or the middle of the bounds. `None` for an infinity.
    pub fn finite(&self) -> Option<RBig> {
        match self {
            Self::Exact(value) => Some(value.clone()),
            Self::Residue(residue) => Some(residue.clone().into()),
            Self::Bounded(bounds) => Some(bounds.middle()),
            Self::Infinity { .. } => None,
        }
    }

    pub fn to_f64(&self) -> f64 {
        self.finite().map_or_else(
            || if *self == (Self::Infinity { negative: true }) { f64::NEG_INFINITY } else { f64::INFINITY },
            |value| value.to_f64().value(),
        )
    }

    pub fn is_zero(&self) -> bool {
        self.interval().is_some_and(|[low, high]| low.is_zero() && high.is_zero())
    }

    /// The sum of two numbers of one form. An infinity absorbs the other.
    pub(crate) fn plus(&self, other: &Self, numbers: &Numbers) -> Self {
        match (self, other, numbers) {
            (Self::Exact(a), Self::Exact(b), _) => Self::Exact(a + b),
            (Self::Residue(a), Self::Residue(b), Numbers::Modulo(modulus)) => Self::Residue((a + b) % modulus),
            _ => match (self.interval(), other.interval()) {
                (Some([a, b]), Some([c, d])) => Self::between([a + c, b + d], numbers),
                (None, _) => self.clone(),
                (_, None) => other.clone(),
            },
        }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        /// From here on, a second thread pays for itself.
        const LONG_BITS: usize = 1 << 16;
        match self {
            Self::Exact(value) if value.denominator().bit_len() > LONG_BITS => {
                let (top, bottom) = rayon::join(|| value.numerator().to_string(), || value.denominator().to_string());
                write!(f, "{top}/{bottom}")
            }
            Self::Exact(value) => write!(f, "{value}"),
            Self::Infinity { negative } => f.write_str(if *negative { "-inf" } else { "inf" }),
            Self::Residue(residue) => write!(f, "{residue}"),
            // A zero that is not proved says how many places are.
            Self::Bounded(bounds) if bounds.low.is_zero() && !bounds.high.is_zero() => {
                write!(f, "0e-{}", bounds.digits)
            }
            Self::Bounded(bounds) => f.write_str(&bounds.rounded(&bounds.middle(), Rounding::Nearest)),
        }
    }
}

impl Value {
    /// `None` if there is no column.
    pub(crate) fn new(columns: Vec<solve::Value>, tuple: bool, numbers: &Numbers) -> Option<Self> {
        let mut columns = columns.into_iter().map(|column| Number::new(column, numbers));
        if tuple { Some(Self::Tuple(columns.collect())) } else { columns.next().map(Self::Single) }
    }

    pub fn numbers(&self) -> &[Number] {
        match self {
            Self::Single(number) => std::slice::from_ref(number),
            Self::Tuple(numbers) => numbers,
        }
    }

    pub(crate) fn numbers_mut(&mut self) -> &mut [Number] {
        match self {
            Self::Single(number) => std::slice::from_mut(number),
            Self::Tuple(numbers) => numbers,
        }
    }

    pub fn single(&self) -> Option<&Number> {
        match self {
            Self::Single(number) => Some(number),
            Self::Tuple(_) => None,
        }
    }

    /// Each number as `spell` writes it, in parentheses if this is a tuple.
    pub(crate) fn spelled(&self, spell: impl Fn(&Number) -> String) -> String {
        match self {
            Self::Single(number) => spell(number),
            Self::Tuple(numbers) => format!("({})", numbers.iter().map(spell).collect::<Vec<_>>().join(", ")),
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.spelled(Number::to_string))
    }
}

pub(crate) fn datum(quantity: Quantity) -> Datum {
    match quantity {
        Quantity::Finite(value) if value.is_int() => Datum::Int(value.into_parts().0),
        Quantity::Finite(value) => Datum::Ratio(value),
        infinity => Datum::Infinity { negative: infinity == Quantity::NegativeInfinity },
    }
}
