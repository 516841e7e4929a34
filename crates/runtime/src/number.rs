//! Exact arithmetic on values, with a short way for fractions of two words.

use std::cmp::Ordering;

use dashu_base::{BitTest, Gcd, NthRoot, Sign, SquareRoot, UnsignedAbs};
use dashu_int::fast_div::ConstDivisor;
use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;

use crate::{Pool, Primitive, Tag, Value};

/// The largest product, power or shift of a model's numbers.
const MOST_BITS: usize = 1 << 24;

pub(crate) fn apply(op: Primitive, arguments: &[Value], pool: &Pool) -> Option<Value> {
    use Primitive as P;
    let a = arguments[0];
    let integer = |index: usize| pool.exact(arguments[index]).map(|value| value.into_parts().0);
    Some(match op {
        P::Add | P::Subtract | P::Multiply | P::Divide | P::FloorDivide | P::Modulo => {
            return arithmetic(op, a, arguments[1], pool);
        }
        P::Power => return power(a, arguments[1], pool),
        P::Equal => Value::bool(a == arguments[1] || compare_numbers(a, arguments[1], pool) == Some(Ordering::Equal)),
        P::Less => Value::bool(compare(a, arguments[1], pool) == Some(Ordering::Less)),
        P::LessOrEqual => Value::bool(compare(a, arguments[1], pool).is_some_and(Ordering::is_le)),
        P::ShiftLeft if a.as_int() == Some(0) => Value::int(0),
        P::ShiftLeft => pool.integer(integer(0)? << usize::try_from(integer(1)?).ok().filter(|&by| by <= MOST_BITS)?),
        P::ShiftRight => pool.integer(integer(0)? >> usize::try_from(integer(1)?).unwrap_or(usize::MAX >> 1)),
        P::And | P::Or | P::Xor => {
            let (x, y) = (integer(0)?, integer(1)?);
            let bits = if op == P::And {
                x & y
            } else if op == P::Or {
                x | y
            } else {
                x ^ y
            };
            let boolean = a.tag() == Tag::Bool && arguments[1].tag() == Tag::Bool;
            if boolean { Value::bool(!bits.is_zero()) } else { pool.integer(bits) }
        }
        P::ProductModulo => {
            let [a, b, c, modulus] = [0, 1, 2, 3].map(|index| i128::from(arguments[index].bits as i64));
            let rest = (a * b + c).checked_rem(modulus)?;
            Value::int((if rest != 0 && (rest ^ modulus) < 0 { rest + modulus } else { rest }) as i64)
        }
        P::PowerModulo => pool.integer(power_modulo(integer(0)?, integer(1)?, integer(2)?)?),
        P::Numerator => a.as_small().map(|(top, _)| Value::int(top)).or_else(|| Some(pool.integer(integer(0)?)))?,
        P::Denominator => match a.as_small() {
            Some((_, bottom)) => Value::int(bottom as i64),
            None => pool.integer(pool.exact(a)?.into_parts().1.into()),
        },
        P::Floor => match a.as_small() {
            Some((top, bottom)) => Value::int(top.div_euclid(bottom as i64)),
            None => pool.integer(pool.exact(a)?.floor()),
        },
        P::Gcd => match (a.as_int(), arguments[1].as_int()) {
            (Some(0), Some(0)) => Value::int(0),
            (Some(x), Some(y)) => pool.integer(x.unsigned_abs().gcd(y.unsigned_abs()).into()),
            _ => pool.integer(integer(0)?.gcd(integer(1)?).into()),
        },
        P::SquareRoot => pool.integer(integer(0)?.unsigned_abs().sqrt().into()),
        P::BitLength => Value::int(integer(0)?.unsigned_abs().bit_len() as i64),
        P::BitCount => Value::int(integer(0)?.unsigned_abs().count_ones() as i64),
        P::Approximate => Value::inexact(approximate(pool.text(a)?, pool.double(arguments[1])?)?),
        _ => return None,
    })
}

pub(crate) fn compare(a: Value, b: Value, pool: &Pool) -> Option<Ordering> {
    match (pool.text(a), pool.text(b)) {
        (Some(a), Some(b)) => Some(a.cmp(b)),
        _ => compare_numbers(a, b, pool),
    }
}

fn compare_numbers(a: Value, b: Value, pool: &Pool) -> Option<Ordering> {
    if let (Some((p, q)), Some((r, s))) = (a.as_small(), b.as_small()) {
        return Some((i128::from(p) * i128::from(s)).cmp(&(i128::from(r) * i128::from(q))));
    }
    if a.is_inexact() || b.is_inexact() {
        return pool.double(a)?.partial_cmp(&pool.double(b)?);
    }
    let extended = |value: Value| match value.tag() {
        Tag::Infinity => Some((value.bits as i64, RBig::ZERO)),
        _ => pool.exact(value).map(|value| (0, value)),
    };
    Some(extended(a)?.cmp(&extended(b)?))
}

fn arithmetic(op: Primitive, a: Value, b: Value, pool: &Pool) -> Option<Value> {
    use Primitive as P;
    let whole = op != P::Divide && a.tag() != Tag::Ratio && b.tag() != Tag::Ratio;
    if let Some(result) = a.as_small().zip(b.as_small()).and_then(|(a, b)| small_arithmetic(op, a, b, whole)) {
        return Some(result);
    }
    if a.tag() == Tag::Infinity || b.tag() == Tag::Infinity {
        return infinite_arithmetic(op, a, b, pool);
    }
    if a.is_inexact() || b.is_inexact() {
        return Some(Value::inexact(double_arithmetic(op, pool.double(a)?, pool.double(b)?)));
    }
    let (x, y) = (pool.exact(a)?, pool.exact(b)?);
    let result = match op {
        P::Add => x + y,
        P::Subtract => x - y,
        P::Multiply | P::Divide if size(&x).min(size(&y)) > MOST_BITS / 2 => return None,
        P::Multiply => x * y,
        _ if y.is_zero() => return None,
        P::Divide => x / y,
        P::FloorDivide => (x / y).floor().into(),
        _ => &x - RBig::from((&x / &y).floor()) * y,
    };
    Some(if whole { pool.integer(result.into_parts().0) } else { pool.ratio(&result) })
}

fn size(value: &RBig) -> usize {
    value.numerator().unsigned_abs().bit_len().max(value.denominator().bit_len())
}

/// `None` if the result is not small.
#[inline]
fn small_arithmetic(op: Primitive, (p, q): (i64, u64), (r, s): (i64, u64), whole: bool) -> Option<Value> {
    let (q, s) = (q as i64, s as i64);
    let (top, bottom) = match op {
        Primitive::Add => (p.checked_mul(s)?.checked_add(r.checked_mul(q)?)?, q.checked_mul(s)?),
        Primitive::Subtract => (p.checked_mul(s)?.checked_sub(r.checked_mul(q)?)?, q.checked_mul(s)?),
        Primitive::Multiply => (p.checked_mul(r)?, q.checked_mul(s)?),
        Primitive::Divide if r != 0 => (p.checked_mul(s * r.signum())?, q.checked_mul(r.checked_abs()?)?),
        Primitive::FloorDivide if r > 0 => (p.checked_mul(s)?.div_euclid(q.checked_mul(r)?), 1),
        Primitive::Modulo if r > 0 => (p.checked_mul(s)?.rem_euclid(q.checked_mul(r)?), q.checked_mul(s)?),
        _ => return None,
    };
    if whole {
        return Some(Value::int(top));
    }
    let common = if bottom == 1 { 1 } else { top.unsigned_abs().gcd(bottom as u64) as i64 };
    let bottom = (bottom / common) as u64;
    (bottom < Value::INEXACT).then(|| Value::ratio((top / common) as u64, bottom))
}

fn infinite_arithmetic(op: Primitive, a: Value, b: Value, pool: &Pool) -> Option<Value> {
    // Beside an infinity, only the sign of a finite number matters.
    let sketch = |value: Value| match value.tag() {
        Tag::Infinity => pool.double(value),
        _ => compare_numbers(value, Value::int(0), pool).map(|sign| f64::from(sign as i8)),
    };
    match double_arithmetic(op, sketch(a)?, sketch(b)?) {
        _ if matches!(op, Primitive::FloorDivide | Primitive::Modulo) => None,
        result if result.is_infinite() => Some(Value::infinity(result < 0.0)),
        result => (result == 0.0).then(|| Value::ratio(0, 1)),
    }
}

fn double_arithmetic(op: Primitive, x: f64, y: f64) -> f64 {
    match op {
        Primitive::Add => x + y,
        Primitive::Subtract => x - y,
        Primitive::Multiply => x * y,
        Primitive::Divide => x / y,
        Primitive::FloorDivide => (x / y).floor(),
        _ => x - (x / y).floor() * y,
    }
}

fn power(a: Value, b: Value, pool: &Pool) -> Option<Value> {
    if let (Some(base), Some(exponent)) = (a.as_int(), b.as_int().and_then(|exponent| u32::try_from(exponent).ok()))
        && let Some(result) = base.checked_pow(exponent)
    {
        return Some(Value::int(result));
    }
    if a.is_inexact() || b.is_inexact() {
        return Some(Value::inexact(pool.double(a)?.powf(pool.double(b)?)));
    }
    let (mut base, (exponent, degree)) = (pool.exact(a)?, pool.exact(b)?.into_parts());
    if !degree.is_one() {
        let degree = usize::try_from(degree).ok().filter(|&degree| degree <= MOST_BITS)?;
        let root = |whole: UBig| Some(NthRoot::nth_root(&whole, degree)).filter(|root| root.pow(degree) == whole);
        let (top, bottom) = base.into_parts();
        base = RBig::from_parts(root(top.try_into().ok()?)?.into(), root(bottom)?);
    }
    let (sign, mut times) = exponent.into_parts();
    if sign == Sign::Negative {
        base = RBig::ONE / Some(base).filter(|base| !base.is_zero())?;
    }
    if size(&base) <= 1 && !times.is_zero() {
        // For 0, 1 and -1, only the parity matters.
        times = UBig::from(2 - u8::from(times.bit(0)));
    }
    let times = usize::try_from(times).ok().filter(|times| times.saturating_mul(size(&base)) <= 2 * MOST_BITS)?;
    let (top, bottom) = base.into_parts();
    let whole = sign == Sign::Positive && a.tag() != Tag::Ratio && b.tag() != Tag::Ratio;
    Some(if whole {
        pool.integer(top.pow(times))
    } else {
        pool.ratio(&RBig::from_parts(top.pow(times), bottom.pow(times)))
    })
}

fn power_modulo(base: IBig, exponent: IBig, modulus: IBig) -> Option<IBig> {
    let (modulus_sign, size) = modulus.clone().into_parts();
    if size <= UBig::ONE {
        return size.is_one().then_some(IBig::ZERO);
    }
    let ring = ConstDivisor::new(size);
    let (sign, times) = exponent.into_parts();
    let base = if sign == Sign::Negative { ring.reduce(base).inv()? } else { ring.reduce(base) };
    let residue = IBig::from(base.pow(&times).residue());
    Some(if modulus_sign == Sign::Negative && !residue.is_zero() { residue + modulus } else { residue })
}

fn approximate(function: &str, x: f64) -> Option<f64> {
    Some(match function {
        "float" => x,
        "sqrt" => x.sqrt(),
        "exp" => x.exp(),
        "log" => x.ln(),
        "sin" => x.sin(),
        "cos" => x.cos(),
        "tan" => x.tan(),
        "asin" => x.asin(),
        "acos" => x.acos(),
        "atan" => x.atan(),
        _ => return None,
    })
}
