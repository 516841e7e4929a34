//! Writes expressions, for people and as Python.

use std::fmt::Display;

use dashu_base::{Sign, UnsignedAbs};
use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;

use crate::polynomial::Polynomial;

/// One expression or condition in both forms.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Written {
    pub text: String,
    pub python: String,
}

impl Written {
    pub(crate) fn new(text: impl Into<String>, python: impl Into<String>) -> Self {
        Self { text: text.into(), python: python.into() }
    }

    pub(crate) fn same(both: impl Into<String>) -> Self {
        let both = both.into();
        Self::new(both.clone(), both)
    }

    /// In parentheses if it has an operator outside them.
    pub(crate) fn grouped(&self) -> Self {
        Self::new(grouped(&self.text), grouped(&self.python))
    }

    /// The condition that this is one of `residues` modulo `modulus`.
    pub(crate) fn is_congruent(&self, residues: &[i64], modulus: i64) -> Self {
        let rest = Self::new(
            format!("{} mod {modulus}", grouped(&self.text)),
            format!("{} % {modulus}", grouped(&self.python)),
        );
        let condition = rest.is_among(residues);
        match (modulus, residues) {
            (2, [parity]) => {
                Self { text: format!("{} is {}", self.text, ["even", "odd"][*parity as usize]), ..condition }
            }
            _ => condition,
        }
    }

    pub(crate) fn is_among(&self, numbers: &[i64]) -> Self {
        let python = match numbers {
            [number] => format!("{} == {number}", self.python),
            _ => format!("{} in ({})", self.python, joined(numbers, ", ")),
        };
        Self::new(format!("{} is {}", self.text, alternatives(numbers)), python)
    }
}

fn grouped(expression: &str) -> String {
    let mut depth = 0;
    let loose = expression.chars().any(|character| {
        depth += i32::from(character == '(') - i32::from(character == ')');
        depth == 0 && " +-*/%^".contains(character)
    });
    if loose { format!("({expression})") } else { expression.into() }
}

pub(crate) fn joined<T: Display>(items: impl IntoIterator<Item = T>, separator: &str) -> String {
    Vec::from_iter(items.into_iter().map(|item| item.to_string())).join(separator)
}

/// As in "1, 2 or 5".
pub(crate) fn alternatives(numbers: &[i64]) -> String {
    match numbers {
        [others @ .., last] if !others.is_empty() => format!("{} or {last}", joined(others, ", ")),
        _ => joined(numbers, ""),
    }
}

pub(crate) fn python_number(number: &RBig) -> String {
    match number.denominator().is_one() {
        true => number.to_string(),
        false => format!("Fraction({}, {})", number.numerator(), number.denominator()),
    }
}

/// A number times some factors, over others.
#[derive(Clone, Default)]
pub(crate) struct Product {
    pub number: RBig,
    pub over: Vec<Written>,
    pub under: Vec<Written>,
}

/// Writes expressions in some arguments. If their names are single letters, products need no signs: `n(n+1)`.
pub(crate) struct Notation<'n> {
    names: &'n [&'n str],
    terse: bool,
}

impl<'n> Notation<'n> {
    pub(crate) fn new(names: &'n [&'n str]) -> Self {
        Self { names, terse: names.iter().all(|name| name.chars().count() == 1) }
    }

    /// `polynomial`, which is in the arguments, in factors.
    pub(crate) fn factored(&self, polynomial: &Polynomial) -> Product {
        let (mut number, mut factors) = polynomial.factors();
        // A minus sign in front reads worse than a difference turned round.
        let is_mixed = |factor: &Polynomial| factor.0.values().any(|coefficient| coefficient.sign() == Sign::Negative);
        if let Some((factor, _)) = factors.iter_mut().rfind(|(factor, exponent)| exponent % 2 == 1 && is_mixed(factor))
            && number.sign() == Sign::Negative
        {
            factor.0.values_mut().for_each(|coefficient| *coefficient = -&*coefficient);
            number = -number;
        }
        factors.sort_by_key(|(factor, _)| factor.0.len() > 1);
        let over = factors.iter().map(|(factor, exponent)| raised(self.expanded(factor).grouped(), *exponent));
        Product { number: number.into(), over: over.collect(), under: Vec::new() }
    }

    fn expanded(&self, polynomial: &Polynomial) -> Written {
        let term = |(monomial, coefficient): (&Vec<u32>, &IBig)| {
            let used = self.names.iter().zip(monomial).filter(|(_, exponent)| **exponent > 0);
            let over = used.map(|(name, &exponent)| raised(Written::same(*name), exponent)).collect();
            Product { number: coefficient.clone().into(), over, under: Vec::new() }
        };
        let sum = self.sum(polynomial.terms().into_iter().map(term).collect());
        if self.terse { Written { text: sum.text.replace(" + ", "+").replace(" - ", "-"), ..sum } } else { sum }
    }

    /// Multiplies `product` by `base` to the power of an argument over `step`, rounded down.
    pub(crate) fn multiply(&self, product: &mut Product, base: &RBig, argument: usize, step: i64) {
        let name = self.names[argument];
        let inverted = base.numerator().is_one();
        let base = if inverted { RBig::ONE / base } else { base.clone() };
        // Whole powers of the base go from the number into the exponent.
        let mut shift = 0;
        if base.denominator().is_one() && base > RBig::ONE {
            let whole = base.numerator().unsigned_abs();
            let divides = |part: &UBig| (part % &whole).is_zero();
            while divides(product.number.denominator()) {
                (product.number, shift) = (&product.number * &base, shift - 1);
            }
            while divides(&product.number.numerator().unsigned_abs()) {
                (product.number, shift) = (&product.number / &base, shift + 1);
            }
        }
        let shift = if inverted { -shift } else { shift };
        let exponent = match step {
            1 => Written::same(name),
            _ => Written::new(format!("floor({name}/{step})"), format!("{name}//{step}")),
        };
        let (sign, gap) = (if shift < 0 { '-' } else { '+' }, if self.terse { "" } else { " " });
        let exponent = match i64::abs(shift) {
            0 => exponent,
            by => Written::new(
                format!("{}{gap}{sign}{gap}{by}", exponent.text),
                format!("{} {sign} {by}", exponent.python),
            ),
        };
        let Written { text, python } = exponent.grouped();
        let exact = if base.denominator().is_one() { format!("Fraction({base})") } else { python_number(&base) };
        let power = Written::new(format!("{}^{text}", grouped(&base.to_string())), format!("{exact}**{python}"));
        if inverted { product.under.push(power) } else { product.over.push(power) }
    }

    pub(crate) fn sum(&self, mut terms: Vec<Product>) -> Written {
        terms.retain(|term| !term.number.is_zero());
        if let Some(positive) = terms.iter().position(|term| term.number.sign() == Sign::Positive) {
            terms[..=positive].rotate_right(1);
        }
        let mut sum = Written::same(if terms.is_empty() { "0" } else { "" });
        for (index, term) in terms.iter().enumerate() {
            let sign = [["", "-"], [" + ", " - "]][index.min(1)][usize::from(term.number.sign() == Sign::Negative)];
            let size = self.magnitude(term);
            // A lone factor needs no parentheses where nothing is done to it.
            let alone = terms.len() == 1
                && sign.is_empty()
                && term.over.len() == 1
                && term.under.is_empty()
                && size == term.over[0];
            let bare = |form: &str| {
                if alone && grouped(form) == form && form.starts_with('(') {
                    form[1..form.len() - 1].into()
                } else {
                    form.to_string()
                }
            };
            sum.text += &format!("{sign}{}", bare(&size.text));
            sum.python += &format!("{sign}{}", bare(&size.python));
        }
        sum
    }

    /// `product` without its sign.
    fn magnitude(&self, product: &Product) -> Written {
        let (over, _) = self.factors(&product.number.numerator().unsigned_abs(), &product.over);
        let (under, count) = self.factors(product.number.denominator(), &product.under);
        let under =
            if count > 1 { Written::new(format!("({})", under.text), format!("({})", under.python)) } else { under };
        match count {
            0 => over,
            _ => Written::new(
                format!("{}/{}", over.text, under.text),
                format!("Fraction({})/{}", over.python, under.python),
            ),
        }
    }

    /// The product, and the number of factors that it shows.
    fn factors(&self, number: &UBig, factors: &[Written]) -> (Written, usize) {
        let number = (!number.is_one()).then(|| Written::same(number.to_string()));
        let factors = Vec::from_iter(number.iter().chain(factors));
        let mut text = String::new();
        for (index, factor) in factors.iter().enumerate() {
            let after_power = index > 0 && factors[index - 1].text.contains('^');
            text += match factor.text.starts_with(|first: char| first.is_ascii_digit()) {
                _ if index == 0 => "",
                false if self.terse && !is_exponential(&factor.text) => ["", " "][usize::from(after_power)],
                _ => " * ",
            };
            text += &factor.text;
        }
        let python = joined(factors.iter().map(|factor| &factor.python), "*");
        (if factors.is_empty() { Written::same("1") } else { Written { text, python } }, factors.len())
    }
}

/// As in `(5/6)^n`, which would seem to be part of a number in front of it.
fn is_exponential(factor: &str) -> bool {
    factor.split_once(")^").is_some_and(|(_, exponent)| exponent.parse::<u32>().is_err())
}

fn raised(base: Written, exponent: u32) -> Written {
    match exponent {
        1 => base,
        _ => Written::new(format!("{}^{exponent}", base.text), format!("{}**{exponent}", base.python)),
    }
}
