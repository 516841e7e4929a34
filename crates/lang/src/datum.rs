//! Plain Python data: arguments on the way in, results and variables on the way out.

use std::cmp::Ordering;
use std::fmt::{self, Write};

use dashu_int::IBig;
use dashu_ratio::RBig;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Datum {
    None,
    Bool(bool),
    Int(IBig),
    /// A float or a `Fraction`, exactly. It may be a whole number.
    Ratio(RBig),
    Infinity {
        negative: bool,
    },
    Str(String),
    Tuple(Vec<Datum>),
    List(Vec<Datum>),
    Set(Vec<Datum>),
    Dict(Vec<(Datum, Datum)>),
    /// Any other object, as it prints. Never an argument.
    Other(String),
}

impl Datum {
    /// The value of a bool, an integer or a ratio.
    pub fn number(&self) -> Option<RBig> {
        match self {
            Self::Bool(value) => Some(u8::from(*value).into()),
            Self::Int(value) => Some(value.clone().into()),
            Self::Ratio(value) => Some(value.clone()),
            _ => None,
        }
    }

    /// Python's order where it has one, so that `1`, `1.0` and `True` are equal; otherwise by type.
    pub fn python_cmp(&self, other: &Self) -> Ordering {
        self.compare(other, Self::python_cmp)
    }

    fn compare(&self, other: &Self, inner: fn(&Self, &Self) -> Ordering) -> Ordering {
        self.family().cmp(&other.family()).then_with(|| match (self, other) {
            (Self::Int(a), Self::Int(b)) => a.cmp(b),
            (Self::Str(a), Self::Str(b)) | (Self::Other(a), Self::Other(b)) => a.cmp(b),
            (Self::Tuple(a), Self::Tuple(b)) | (Self::List(a), Self::List(b)) | (Self::Set(a), Self::Set(b)) => {
                lexicographic(a, b, inner)
            }
            (Self::Dict(a), Self::Dict(b)) => {
                lexicographic(a, b, |a, b| inner(&a.0, &b.0).then_with(|| inner(&a.1, &b.1)))
            }
            _ => self.number().cmp(&other.number()),
        })
    }

    /// Values of different families are ordered by this alone.
    fn family(&self) -> u8 {
        match self {
            Self::None => 0,
            Self::Infinity { negative: true } => 1,
            Self::Bool(_) | Self::Int(_) | Self::Ratio(_) => 2,
            Self::Infinity { negative: false } => 3,
            Self::Str(_) => 4,
            Self::Tuple(_) => 5,
            Self::List(_) => 6,
            Self::Set(_) => 7,
            Self::Dict(_) => 8,
            Self::Other(_) => 9,
        }
    }
}

fn lexicographic<T>(a: &[T], b: &[T], compare: impl Fn(&T, &T) -> Ordering) -> Ordering {
    a.iter().zip(b).map(|(a, b)| compare(a, b)).find(|order| order.is_ne()).unwrap_or(a.len().cmp(&b.len()))
}

/// [`Datum::python_cmp`], with ties between types broken as `True`, `1`, `1.0`.
impl Ord for Datum {
    fn cmp(&self, other: &Self) -> Ordering {
        let width = |datum: &Self| (matches!(datum, Self::Ratio(_)), matches!(datum, Self::Int(_)));
        self.python_cmp(other).then_with(|| self.compare(other, Self::cmp)).then_with(|| width(self).cmp(&width(other)))
    }
}

impl PartialOrd for Datum {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// As Python's `repr`, except that a ratio is written `1/3`.
impl fmt::Display for Datum {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let joined = |items: &[Self]| items.iter().map(Self::to_string).collect::<Vec<_>>().join(", ");
        match self {
            Self::None => f.write_str("None"),
            Self::Bool(value) => f.write_str(if *value { "True" } else { "False" }),
            Self::Int(value) => write!(f, "{value}"),
            Self::Ratio(value) => write!(f, "{value}"),
            Self::Infinity { negative } => f.write_str(if *negative { "-inf" } else { "inf" }),
            Self::Str(text) => write_quoted(f, text),
            Self::Tuple(items) if items.len() == 1 => write!(f, "({},)", items[0]),
            Self::Tuple(items) => write!(f, "({})", joined(items)),
            Self::List(items) => write!(f, "[{}]", joined(items)),
            Self::Set(items) if items.is_empty() => f.write_str("set()"),
            Self::Set(items) => write!(f, "{{{}}}", joined(items)),
            Self::Dict(items) => {
                let items: Vec<_> = items.iter().map(|(key, value)| format!("{key}: {value}")).collect();
                write!(f, "{{{}}}", items.join(", "))
            }
            Self::Other(text) => f.write_str(text),
        }
    }
}

fn write_quoted(f: &mut fmt::Formatter<'_>, text: &str) -> fmt::Result {
    let quote = if text.contains('\'') && !text.contains('"') { '"' } else { '\'' };
    f.write_char(quote)?;
    for character in text.chars() {
        match character {
            '\n' | '\r' | '\t' | '\\' => write!(f, "{}", character.escape_default())?,
            _ if character == quote => write!(f, "\\{quote}")?,
            _ if character.is_control() => write!(f, "\\x{:02x}", u32::from(character))?,
            _ => f.write_char(character)?,
        }
    }
    f.write_char(quote)
}
