//! Plain Python data: arguments on the way in, results and variables on the way out.

use dashu_int::IBig;
use dashu_ratio::RBig;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Datum {
    None,
    Bool(bool),
    Int(IBig),
    /// A float or a `Fraction`, exactly. It may be a whole number.
    Ratio(RBig),
    Infinity { negative: bool },
    Str(String),
    Tuple(Vec<Datum>),
    List(Vec<Datum>),
    Set(Vec<Datum>),
    Dict(Vec<(Datum, Datum)>),
    /// Any other object, as it prints. Never an argument.
    Other(String),
}
