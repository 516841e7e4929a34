//! What is found for one case.

use foregone_solve::Method;

use crate::{Datum, Number, Shown, Value};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Answer {
    /// The expected result, the count or the nimber. There is none if the results are not numbers, under misère play,
    /// or if a trial loop records more than one mean.
    pub value: Option<Value>,
    /// Every result is a bool, so the value is a probability.
    pub boolean: bool,
    /// A player, [`Datum::None`] for a draw, or `"first"` or `"second"` in an impartial game.
    pub winner: Option<Datum>,
    /// In a duel, the probability of a draw.
    pub draw: Option<Number>,
    /// Outside duels, the probability of endless play, if it is above zero.
    pub endless: Option<Box<Number>>,
    pub distribution: Option<Box<Distribution>>,
    pub variance: Option<Box<Value>>,
    pub recorded: Option<Box<Recorded>>,
    pub shown: Option<Box<Shown>>,
    pub method: Method,
    /// The states that this case added to those of the cases before it.
    pub states: u64,
    /// The ends of plays that a search looked at.
    pub leaves: Option<u64>,
    /// This case's share of the time to compile and solve.
    pub seconds: f64,
}

/// The law of the result.
#[derive(Clone, Debug, PartialEq)]
pub struct Distribution {
    /// Each result and its probability, in order of result.
    pub outcomes: Vec<(Datum, Number)>,
    /// The probability left unlisted.
    pub rest: Number,
}

/// What a trial loop tends to as its trials grow.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Recorded {
    pub per_trial: Vec<(String, Mean)>,
    pub printed: Vec<Printed>,
}

impl Recorded {
    /// The counters and lists.
    pub fn means(&self) -> impl Iterator<Item = (&str, Option<&Number>)> {
        self.per_trial.iter().filter_map(|(name, mean)| match mean {
            Mean::Single(mean) => Some((name.as_str(), mean.as_ref())),
            Mean::Histogram(_) => None,
        })
    }

    pub fn histograms(&self) -> impl Iterator<Item = (&str, &[(Datum, Number)])> {
        self.per_trial.iter().filter_map(|(name, mean)| match mean {
            Mean::Histogram(bins) => Some((name.as_str(), &bins[..])),
            Mean::Single(_) => None,
        })
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Mean {
    /// A counter's mean per trial, or the mean of a list's entries: `None` if the list stays empty.
    Single(Option<Number>),
    /// The mean per trial of each key, in order of key.
    Histogram(Vec<(Datum, Number)>),
}

/// An expression that the script prints.
#[derive(Clone, Debug, PartialEq)]
pub struct Printed {
    pub line: u32,
    pub text: String,
    pub value: Number,
}
