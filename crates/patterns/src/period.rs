//! Sequences that end up repeating, perhaps with a constant step from one period to the next.

use std::hash::Hash;

use dashu_ratio::RBig;

use crate::notation::{joined, python_number};
use crate::sweep::{Sweep, is_consecutive};
use crate::{Kind, Pattern, evidence};

/// The most values of a period that its text lists.
const LISTED: usize = 60;
/// The rows after which a constant that only has some exceptions at the start is believed.
const SETTLED: usize = 16;

/// The entries from `start` on repeat every `length`.
#[derive(Clone, Copy)]
pub(crate) struct Period {
    pub start: usize,
    pub length: usize,
}

impl Period {
    /// The period that explains most of `sequence`, if it is convincing after a further cost of `spent` bits.
    pub(crate) fn of<T: Eq + Hash>(sequence: &[T], spent: f64) -> Option<Self> {
        let (rows, of_a_match) = (sequence.len(), evidence::of_a_match(sequence.iter()));
        let matches = matches_from_the_end(sequence);
        let period = |length: usize| Self { start: rows - length - matches[length], length };
        let best = (1..=rows / 2).map(period).min_by_key(Self::fitted)?;
        let (Self { start, length }, confirmed) = (best, rows - best.fitted());
        let bits = confirmed as f64 * of_a_match - evidence::choice(length) - evidence::exceptions(start) - spent;
        let convincing = match (start, length) {
            (_, 1) => confirmed >= SETTLED.max(3 * start) || bits >= evidence::CONVINCING && confirmed >= start,
            (0, _) => confirmed >= length && bits >= evidence::PLAIN + 3.0,
            _ => confirmed >= (2 * length).max(start) && bits >= evidence::CONVINCING,
        };
        convincing.then_some(best)
    }

    pub(crate) fn fitted(&self) -> usize {
        self.start + self.length
    }
}

/// For each shift, how many entries from the end backwards equal the one that far before. Linear time (the Z function).
fn matches_from_the_end<T: Eq>(sequence: &[T]) -> Vec<usize> {
    let back = |distance: usize| &sequence[sequence.len() - 1 - distance];
    let mut matches = vec![0; sequence.len()];
    let mut known = 0..0;
    for shift in 1..sequence.len() {
        let mut count = if known.contains(&shift) { matches[shift - known.start].min(known.end - shift) } else { 0 };
        while shift + count < sequence.len() && back(count) == back(shift + count) {
            count += 1;
        }
        matches[shift] = count;
        if shift + count > known.end {
            known = shift..shift + count;
        }
    }
    matches
}

pub(crate) fn find(sweep: &Sweep) -> Option<Pattern> {
    let [name] = sweep.names[..] else { return None };
    let places = Vec::from_iter(sweep.points.iter().map(|point| point.arguments[0]));
    let values = Vec::from_iter(sweep.points.iter().map(|point| point.value));
    if !is_consecutive(&places) {
        return None;
    }
    let (Period { start, length }, stepped) = Period::of(&values, 0.0).map(|period| (period, false)).or_else(|| {
        let steps = values.windows(2).map(|pair| (!sweep.is_stopped()).then(|| pair[1] - pair[0]));
        // Equal steps make a line, which is a formula.
        Some((Period::of(&steps.collect::<Option<Vec<_>>>()?, 1.0).filter(|period| period.length > 1)?, true))
    })?;
    let (from, cycle) = (places[start], &values[start..start + length]);
    let step = values[start + length] - values[start];

    let mut text = match length {
        1 => format!("{} from {name} = {from} on", cycle[0]),
        _ => format!("period {length} from {name} = {from}"),
    };
    if !step.is_zero() {
        text += &format!(", adding {step} each time");
    }
    if length > 1 {
        text += &format!(": {}{}", joined(cycle.iter().take(LISTED), ", "), if length > LISTED { ", ..." } else { "" });
    }

    let list = |values: &[&RBig]| format!("[{}]", joined(values.iter().map(|value| python_number(value)), ", "));
    let since = |first: i64| match first {
        0 => name.to_string(),
        1.. => format!("({name} - {first})"),
        _ => format!("({name} + {})", -first),
    };
    let mut python =
        if length == 1 { python_number(cycle[0]) } else { format!("{}[{} % {length}]", list(cycle), since(from)) };
    if !step.is_zero() {
        python += &format!(" + {} // {length} * {}", since(from), python_number(&step));
    }
    if start > 0 {
        python = format!("{}[{}] if {name} < {from} else {python}", list(&values[..start]), since(places[0]));
    }
    let fitted = start + length + usize::from(stepped);
    Some(Pattern {
        kind: Kind::Period,
        text,
        python: Some(python),
        status: evidence::status(fitted, values.len() - fitted),
    })
}
