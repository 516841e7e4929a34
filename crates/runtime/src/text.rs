//! Operations on strings. Places are counted in characters, as in Python.

use dashu_int::IBig;
use dashu_ratio::RBig;

use crate::{Pool, Primitive, Tag, Value};

/// In bytes, the longest string that repetition makes.
const LONGEST: usize = 1 << 24;
/// The largest power of ten in a number that is read from a string.
const LARGEST_EXPONENT: i32 = 10_000;

pub(crate) fn apply(op: Primitive, arguments: &[Value], pool: &Pool) -> Option<Value> {
    use Primitive as P;
    let text = |index: usize| pool.text(arguments[index]);
    let count = |index: usize| arguments[index].as_int().map(|count| count.max(0) as usize);
    Some(match op {
        P::Concatenate => pool.string(&[text(0)?, text(1)?].concat()),
        P::Repeat if text(0)?.len().saturating_mul(count(1)?) > LONGEST => return None,
        P::Repeat => pool.string(&text(0)?.repeat(count(1)?)),
        P::Length => Value::int(text(0)?.chars().count() as i64),
        P::Substring => {
            let rest = skip(text(0)?, count(1)?).unwrap_or("");
            let tail = skip(rest, count(2)?.saturating_sub(count(1)?)).unwrap_or("");
            pool.string(&rest[..rest.len() - tail.len()])
        }
        P::Find => {
            let (from, part) = (count(2)?, text(1)?);
            let place = skip(text(0)?, from).and_then(|rest| Some(from + rest[..rest.find(part)?].chars().count()));
            Value::int(place.map_or(-1, |place| place as i64))
        }
        P::Suffix => pool.string(skip(text(0)?, text(0)?.chars().count().saturating_sub(count(1)?))?),
        P::Contains | P::ContainsAfterGrowing => Value::bool(text(0)?.contains(text(1)?)),
        P::Occurrences => Value::int(text(0)?.matches(text(1)?).count() as i64),
        P::StartsWith => Value::bool(text(0)?.starts_with(text(1)?)),
        P::EndsWith => Value::bool(text(0)?.ends_with(text(1)?)),
        P::Upper => pool.string(&text(0)?.to_uppercase()),
        P::Lower => pool.string(&text(0)?.to_lowercase()),
        P::CodePoint => Value::int(text(0)?.chars().next().map_or(-1, |first| u32::from(first).into())),
        P::Character => {
            let character = char::from_u32(arguments[0].as_int()?.try_into().ok()?)?;
            pool.string(character.encode_utf8(&mut [0; 4]))
        }
        P::Repr if arguments[0].tag() == Tag::Ratio => pool.string(&float_repr(pool.double(arguments[0])?)),
        P::Repr => pool.string(&pool.datum(arguments[0])?.to_string()),
        P::Parse => parse_number(&text(0)?.trim().to_lowercase(), pool).unwrap_or(Value::NONE),
        _ => return None,
    })
}

fn skip(text: &str, characters: usize) -> Option<&str> {
    if text.is_ascii() {
        return text.get(characters..);
    }
    text.char_indices().map(|(at, _)| at).chain([text.len()]).nth(characters).map(|at| &text[at..])
}

/// Rust and Python switch to an exponent at the same sizes, but Python gives it a sign and two digits.
fn float_repr(value: f64) -> String {
    let text = format!("{value:?}");
    match text.split_once('e').and_then(|(digits, exponent)| Some((digits, exponent.parse::<i32>().ok()?))) {
        Some((digits, exponent)) => format!("{digits}e{exponent:+03}"),
        None => text,
    }
}

fn parse_number(text: &str, pool: &Pool) -> Option<Value> {
    let integer = |digits: &str| IBig::from_str_radix(digits, 10).ok();
    if let Some(value) = integer(text) {
        return Some(pool.integer(value));
    }
    if matches!(text.strip_prefix(['+', '-']).unwrap_or(text), "inf" | "infinity") {
        return Some(Value::infinity(text.starts_with('-')));
    }
    if let Some((top, bottom)) = text.split_once('/') {
        let bottom = integer(bottom).filter(|bottom| !bottom.is_zero())?;
        return Some(pool.ratio(&RBig::from_parts_signed(integer(top)?, bottom)));
    }
    let (digits, exponent) = text.split_once('e').unwrap_or((text, "0"));
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let exponent =
        exponent.parse::<i32>().ok().filter(|exponent| exponent.unsigned_abs() <= LARGEST_EXPONENT as u32)?;
    let ten = |power: i32| IBig::from(10).pow(power.max(0) as usize);
    let top = integer(&[whole, fraction].concat()).filter(|_| fraction.bytes().all(|byte| byte.is_ascii_digit()))?;
    Some(pool.ratio(&RBig::from_parts_signed(top * ten(exponent), ten(-exponent) * ten(fraction.len() as i32))))
}
