//! `name=value` on the command line.

use dashu_ratio::RBig;

use super::{is_name, read_text};
use crate::{Datum, Error, words};

pub struct Argument<'a> {
    pub name: &'a str,
    values: Values,
}

enum Values {
    One(Datum),
    Sweep { first: RBig, step: RBig, count: usize, whole: bool },
}

impl Argument<'_> {
    pub fn len(&self) -> usize {
        if let Values::Sweep { count, .. } = self.values { count } else { 1 }
    }

    pub fn values(&self) -> Vec<Datum> {
        match &self.values {
            Values::One(value) => vec![value.clone()],
            Values::Sweep { first, step, count, whole } => {
                let values = std::iter::successors(Some(first.clone()), |value| Some(value + step)).take(*count);
                values
                    .map(|value| if *whole { Datum::Int(value.into_parts().0) } else { Datum::Ratio(value) })
                    .collect()
            }
        }
    }
}

pub fn parse(text: &str) -> Result<Argument<'_>, Error> {
    let Some((name, value)) = text.split_once('=').filter(|(name, _)| is_name(name)) else {
        return Err(Error::usage(format!("`{}` is not an argument", words::brief(text, 60)))
            .help("write `name=value` with no spaces, or put it in quotes: \"hand=(1, 2, 3)\""));
    };
    let refuse = |why: String| Error::usage(format!("cannot read the argument `{name}`: {}", words::brief(&why, 200)));
    let values = match (value.strip_prefix('@'), value.split_once("..")) {
        (Some(file), _) => Values::One(numbers(&read_text(file)?).map_err(|why| refuse(format!("`{file}` {why}")))?),
        (_, Some((first, rest))) if !value.contains(['"', '\'']) => sweep(first, rest).map_err(refuse)?,
        _ => Values::One(literal(value).map_err(refuse)?),
    };
    Ok(Argument { name, values })
}

/// As [`Datum::parse`], but `false` and a spreadsheet's `FALSE` are bools: as words, they would be true.
pub fn literal(text: &str) -> Result<Datum, String> {
    match text.trim() {
        "" => Err("it has no value".into()),
        "true" | "TRUE" => Ok(Datum::Bool(true)),
        "false" | "FALSE" => Ok(Datum::Bool(false)),
        text => Datum::parse(text),
    }
}

/// `rest` is `LAST` or `LAST:STEP`.
fn sweep(first: &str, rest: &str) -> Result<Values, String> {
    let (last, step) = rest.split_once(':').map_or((rest, None), |(last, step)| (last, Some(step)));
    let number = |text: &str| match Datum::parse(text) {
        Ok(Datum::Int(value)) => Ok((RBig::from(value), true)),
        Ok(Datum::Ratio(value)) => Ok((value, false)),
        _ => Err("a sweep is written `1..100`, or with a step, `0..1:0.05`".to_owned()),
    };
    let ((first, whole_first), (last, _)) = (number(first)?, number(last)?);
    let (step, whole_step) = match step {
        Some(step) => number(step)?,
        None if first.is_int() && last.is_int() => (RBig::ONE, true),
        None => return Err("a sweep over fractions needs a step, as in `0.1..0.9:0.1`".into()),
    };
    if step.is_zero() {
        return Err("the step is 0".into());
    }
    let steps = (last - &first) / &step;
    if steps < RBig::ZERO {
        return Err("the sweep is empty; to count down, give a negative step, as in `9..1:-1`".into());
    }
    let count = usize::try_from(steps.floor()).unwrap_or(usize::MAX).saturating_add(1);
    Ok(Values::Sweep { first, step, count, whole: whole_first && whole_step })
}

/// One line of numbers is a list, and several are a list of rows.
pub fn numbers(text: &str) -> Result<Datum, String> {
    let mut rows = Vec::new();
    for (index, line) in text.replace("\r\n", "\n").split(['\n', '\r']).enumerate() {
        // Where something else separates the numbers, a comma inside one would be a decimal comma.
        let commas_separate = !line.contains([';', '\t']);
        let separates = |c: char| c.is_whitespace() || c == ';' || (c == ',' && commas_separate);
        let number = |word: &str| match Datum::parse(word) {
            Ok(number @ (Datum::Int(_) | Datum::Ratio(_) | Datum::Infinity { .. })) => Ok(number),
            _ => Err(format!("has `{}` on line {}, which is not a number", words::brief(word, 30), index + 1)),
        };
        let words = line.split(separates).map(|word| word.trim_end_matches(',')).filter(|word| !word.is_empty());
        let row: Vec<_> = words.map(number).collect::<Result<_, _>>()?;
        if !row.is_empty() {
            rows.push(Datum::List(row));
        }
    }
    match rows.len() {
        0 => Err("holds no numbers".into()),
        1 => Ok(rows.remove(0)),
        _ => Ok(Datum::List(rows)),
    }
}
