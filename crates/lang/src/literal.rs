//! The exact values of literals, in source and in arguments.

use dashu_base::BitTest;
use dashu_int::IBig;
use dashu_ratio::RBig;
use ruff_python_ast::{Expr, ExprNumberLiteral, Number, Operator, UnaryOp};

use crate::Datum;

/// The largest number that a literal or a power of literals may be.
const MAX_BITS: usize = 1 << 20;

impl Datum {
    /// Reads an argument: a Python literal, arithmetic on literals such as `1/3`, or else a bare word.
    pub fn parse(text: &str) -> Result<Self, String> {
        let text = text.trim();
        if let Ok(number) = text.parse::<i64>() {
            return Ok(Self::Int(number.into()));
        }
        let parsed = crate::syntax::parse::expression(text);
        // Beyond ASCII a word may hold anything visible, such as an accent that is saved apart from its letter.
        let foreign = |it: char| text.starts_with(char::is_alphabetic) && !it.is_ascii() && !it.is_control();
        let bare = text.chars().all(|it| it.is_alphanumeric() || "_- ".contains(it) || foreign(it));
        match parsed.and_then(|expr| evaluate(&expr, text, true)) {
            Some(datum) => Ok(datum),
            None if bare => Ok(Self::Str(text.to_owned())),
            None => Err(format!("`{text}` is not a Python literal, a fraction or a word; other text needs quotes")),
        }
    }
}

/// The value of `expr`, which is part of `source`, if it is made of literals alone. With `words`, a name is a string.
pub(crate) fn evaluate(expr: &Expr, source: &str, words: bool) -> Option<Datum> {
    let of = |expr: &Expr| evaluate(expr, source, words);
    let all = |items: &[Expr]| items.iter().map(of).collect::<Option<Vec<_>>>();
    Some(match expr {
        Expr::NoneLiteral(_) => Datum::None,
        Expr::BooleanLiteral(literal) => Datum::Bool(literal.value),
        Expr::NumberLiteral(literal) => number(literal, source)?,
        Expr::StringLiteral(literal) => Datum::Str(literal.value.to_str().to_owned()),
        Expr::Name(name) if words && name.id == "inf" => Datum::Infinity { negative: false },
        Expr::Name(name) if words => Datum::Str(source[name.range].to_owned()),
        Expr::Tuple(tuple) => Datum::Tuple(all(&tuple.elts)?),
        Expr::List(list) => Datum::List(all(&list.elts)?),
        Expr::Set(set) => Datum::Set(all(&set.elts)?),
        Expr::Dict(dict) => Datum::Dict(
            dict.items.iter().map(|item| Some((of(item.key.as_ref()?)?, of(&item.value)?))).collect::<Option<_>>()?,
        ),
        Expr::UnaryOp(unary) => match (unary.op, of(&unary.operand)?) {
            (UnaryOp::USub, Datum::Int(value)) => Datum::Int(-value),
            (UnaryOp::USub, Datum::Ratio(value)) => Datum::Ratio(-value),
            (UnaryOp::USub, Datum::Infinity { negative }) => Datum::Infinity { negative: !negative },
            (UnaryOp::UAdd, value @ (Datum::Int(_) | Datum::Ratio(_) | Datum::Infinity { .. })) => value,
            _ => return None,
        },
        Expr::BinOp(binary) => arithmetic(binary.op, &of(&binary.left)?, &of(&binary.right)?)?,
        _ => return None,
    })
}

fn arithmetic(op: Operator, left: &Datum, right: &Datum) -> Option<Datum> {
    let (a, b) = (left.number()?, right.number()?);
    let whole = !matches!(left, Datum::Ratio(_)) && !matches!(right, Datum::Ratio(_));
    let (value, whole) = match op {
        Operator::Add => (a + b, whole),
        Operator::Sub => (a - b, whole),
        Operator::Mult => (a * b, whole),
        Operator::Div if !b.is_zero() => (a / b, false),
        Operator::Pow if b.is_int() => (power(&a, b.numerator().try_into().ok()?)?, whole && b >= RBig::ZERO),
        _ => return None,
    };
    (bits(&value) <= MAX_BITS).then(|| if whole { Datum::Int(value.into_parts().0) } else { Datum::Ratio(value) })
}

fn bits(value: &RBig) -> usize {
    value.numerator().bit_len().max(value.denominator().bit_len())
}

/// `None` for a division by zero or a huge result.
pub(crate) fn power(base: &RBig, exponent: i32) -> Option<RBig> {
    let size = exponent.unsigned_abs() as usize;
    if (size > 1 && bits(base).saturating_mul(size) > MAX_BITS) || (exponent < 0 && base.is_zero()) {
        return None;
    }
    let (numerator, denominator) = (base.numerator().pow(size), IBig::from(base.denominator().pow(size)));
    Some(match exponent < 0 {
        true => RBig::from_parts_signed(denominator, numerator),
        false => RBig::from_parts_signed(numerator, denominator),
    })
}

/// A decimal is read from its digits, so that `0.3` is 3/10. `None` for a complex or huge number.
pub(crate) fn number(literal: &ExprNumberLiteral, source: &str) -> Option<Datum> {
    if let Some(small) = literal.value.as_int().and_then(|value| value.as_u64()) {
        return Some(Datum::Int(small.into()));
    }
    let text = source[literal.range].replace('_', "").to_ascii_lowercase();
    match literal.value {
        _ if text.len() > MAX_BITS / 4 => None,
        Number::Int(_) => IBig::from_str_with_radix_prefix(&text).ok().map(|(value, _)| Datum::Int(value)),
        Number::Float(_) => {
            let (mantissa, exponent) = text.split_once('e').unwrap_or((&text, "0"));
            let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
            let digits: IBig = format!("{whole}{fraction}").parse().ok()?;
            let exponent = exponent.parse::<i32>().ok()?.checked_sub(fraction.len() as i32)?;
            Some(Datum::Ratio(power(&10.into(), exponent)? * digits))
        }
        Number::Complex { .. } => None,
    }
}
