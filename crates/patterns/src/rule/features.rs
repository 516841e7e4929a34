//! Simple functions of the arguments that often decide a game.

use dashu_base::Gcd;

use crate::notation::{Written, joined};

type Function = Box<dyn Fn(&[i64]) -> i64>;

pub(crate) struct Feature {
    /// Its Python needs no parentheses beside a comparison.
    pub written: Written,
    function: Function,
}

impl Feature {
    fn new(written: Written, function: impl Fn(&[i64]) -> i64 + 'static) -> Self {
        Self { written, function: Box::new(function) }
    }

    pub(crate) fn at(&self, arguments: &[i64]) -> i64 {
        (self.function)(arguments)
    }
}

/// Simplest first.
pub(crate) fn features(names: &[&str]) -> Vec<Feature> {
    let argument = |(index, name): (usize, &&str)| Feature::new(Written::same(*name), move |at| at[index]);
    let mut features = Vec::from_iter(names.iter().enumerate().map(argument));
    if names.len() == 1 {
        return features;
    }
    let call = |function: &str| Written::same(format!("{function}({})", names.join(", ")));
    features.push(Feature::new(Written::same(names.join(" + ")), |at| at.iter().sum()));
    if let [x, y] = names {
        features.push(Feature::new(Written::same(format!("{x} - {y}")), |at| at[0] - at[1]));
        features.push(Feature::new(Written::new(format!("|{x} - {y}|"), format!("abs({x} - {y})")), |at| {
            (at[0] - at[1]).abs()
        }));
    }
    features.push(xor(names, Written::same, |heap| heap));
    features.push(Feature::new(call("min"), |at| at.iter().copied().min().unwrap_or(0)));
    features.push(Feature::new(call("max"), |at| at.iter().copied().max().unwrap_or(0)));
    features.push(Feature::new(call("gcd"), |at| {
        at.iter().map(|heap| heap.unsigned_abs()).filter(|&heap| heap > 0).reduce(Gcd::gcd).unwrap_or(0) as i64
    }));
    for (shift, sign) in [(-1, '-'), (1, '+')] {
        features.push(xor(names, |name| Written::same(format!("({name} {sign} 1)")), move |heap| heap + shift));
    }
    for modulus in 2..=12 {
        let rest = |name: &str| Written::new(format!("({name} mod {modulus})"), format!("({name} % {modulus})"));
        features.push(xor(names, |name| rest(&name), move |heap| heap.rem_euclid(modulus)));
    }
    if let [x, y] = names {
        for (slope, sign) in (2..=4).flat_map(|slope| [(-slope, '-'), (slope, '+')]) {
            for (first, second, turned) in [(x, y, 0), (y, x, 1)] {
                let written = Written::same(format!("{first} {sign} {}*{second}", i64::abs(slope)));
                features.push(Feature::new(written, move |at| at[turned] + slope * at[1 - turned]));
            }
        }
    }
    features
}

fn xor(names: &[&str], write: impl Fn(String) -> Written, each: impl Fn(i64) -> i64 + 'static) -> Feature {
    let parts = Vec::from_iter(names.iter().map(|name| write(name.to_string())));
    let (text, python) =
        (joined(parts.iter().map(|part| &part.text), " xor "), joined(parts.iter().map(|part| &part.python), " ^ "));
    Feature::new(Written::new(text, format!("({python})")), move |at| at.iter().fold(0, |xor, &heap| xor ^ each(heap)))
}

/// Conditions with nothing to fit, each as a feature that is 1 where it holds and 0 elsewhere.
pub(super) fn conditions(names: &[&str]) -> Vec<Feature> {
    fn condition(text: String, python: String, holds: impl Fn(&[i64]) -> bool + 'static) -> Feature {
        Feature::new(Written { text, python }, move |at| holds(at).into())
    }
    let is_square = |number: i128| number >= 0 && (number as u128).isqrt().pow(2) == number as u128;
    let all = names.join(", ");
    let mut conditions = Vec::new();
    if let [n] = names {
        for (shift, expression) in [(0, n.to_string()), (1, format!("{n} + 1")), (-1, format!("{n} - 1"))] {
            let x = Written::same(&expression).grouped().python;
            let square = |inner: String| format!("isqrt(abs({inner}))**2 == {inner}");
            let mut kind = |name: &str, python: String, holds: Box<dyn Fn(i128) -> bool>| {
                conditions.push(condition(format!("{expression} is {name}"), python, move |at| {
                    holds((at[0] + shift).into())
                }));
            };
            kind("a power of 2", format!("{x} > 0 and {x} & ({x} - 1) == 0"), Box::new(|x| x > 0 && x & (x - 1) == 0));
            kind("a square", square(x.clone()), Box::new(is_square));
            kind("a triangular number", square(format!("8*{x} + 1")), Box::new(move |x| is_square(8 * x + 1)));
            let fibonacci = format!("{} or {}", square(format!("5*{x}**2 + 4")), square(format!("5*{x}**2 - 4")));
            kind(
                "a Fibonacci number",
                fibonacci,
                Box::new(move |x| is_square(5 * x * x + 4) || is_square(5 * x * x - 4)),
            );
        }
        return conditions;
    }
    let sum = xor(names, Written::same, |heap| heap).written;
    conditions.push(condition(
        format!("{} is 1 if none is above 1, and 0 otherwise", sum.text),
        format!("{} == (max({all}) <= 1)", sum.python),
        |at| at.iter().fold(0, |xor, heap| xor ^ heap) == i64::from(at.iter().all(|&heap| heap <= 1)),
    ));
    if let [x, y] = names {
        let sorted = |at: &[i64]| (i128::from(at[0].min(at[1])), i128::from(at[0].max(at[1])));
        conditions.push(condition(
            format!("min({all}) = floor(phi * |{x} - {y}|), with phi the golden ratio"),
            format!("min({all}) == (abs({x} - {y}) + isqrt(5*({x} - {y})**2))//2"),
            move |at| {
                let (low, high) = sorted(at);
                low == (high - low + ((5 * (high - low).pow(2)) as u128).isqrt() as i128) / 2
            },
        ));
        for (equal, text, python) in
            [(false, "", String::new()), (true, "they are equal or ", format!("{x} == {y} or "))]
        {
            conditions.push(condition(
                format!("{text}max({all}) > phi * min({all}), with phi the golden ratio"),
                format!("{python}max({all})**2 > min({all})*({x} + {y})"),
                move |at| {
                    let (low, high) = sorted(at);
                    equal && low == high || high * high > low * (low + high)
                },
            ));
        }
    }
    conditions
}
