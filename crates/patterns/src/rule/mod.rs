//! Rules that tell from the arguments whether the first player wins.

mod features;

use std::collections::BTreeMap;

pub(crate) use features::{Feature, features};

use crate::notation::{Written, alternatives, joined};
use crate::period::Period;
use crate::sweep::{Sweep, is_consecutive};
use crate::{Kind, Pattern, evidence};

/// The most numbers that a rule lists as a set.
const SMALL_SET: usize = 8;
/// The fewest cases that "always" is said of.
const ALWAYS: usize = 8;

/// The first player wins exactly when `condition` holds, or exactly when it does not.
struct Rule {
    condition: Written,
    wins: bool,
    /// The cases that it takes to settle its numbers.
    fitted: usize,
}

pub(crate) fn find(sweep: &Sweep, player: &str) -> Option<Pattern> {
    let (rows, &(_, first)) = (sweep.outcomes.len(), sweep.outcomes.first()?);
    let pattern = |text, python, fitted| {
        Some(Pattern { kind: Kind::Rule, text, python: Some(python), status: evidence::status(fitted, rows - fitted) })
    };
    if sweep.outcomes.iter().all(|&(_, wins)| wins == first) {
        let (text, python) = if first { ("always", "True") } else { ("never", "False") };
        return pattern(format!("{player} {text} wins"), python.into(), 0).filter(|_| rows >= ALWAYS);
    }
    let bits = evidence::of_an_arrangement(sweep.outcomes.iter().map(|&(_, wins)| wins)) - evidence::CONVINCING;
    let features = features(&sweep.names);
    let spare = bits - evidence::choice(features.len());
    let by_feature =
        features.iter().take_while(|_| !sweep.is_stopped()).find_map(|feature| by_feature(sweep, feature, spare));
    let Rule { condition, wins, fitted } =
        by_feature.or_else(|| by_condition(sweep, bits)).or_else(|| by_residues(sweep, bits))?;
    match wins {
        true => pattern(format!("{player} wins exactly when {}", condition.text), condition.python, fitted),
        false => {
            pattern(format!("{player} wins unless {}", condition.text), format!("not ({})", condition.python), fitted)
        }
    }
}

/// The outcome for each value of `key`, if that decides it.
fn decided_by<K: Ord>(sweep: &Sweep, key: impl Fn(&[i64]) -> K) -> Option<BTreeMap<K, bool>> {
    let mut outcomes = BTreeMap::new();
    sweep
        .outcomes
        .iter()
        .all(|(arguments, wins)| *outcomes.entry(key(arguments)).or_insert(*wins) == *wins)
        .then_some(outcomes)
}

/// A small set, a threshold or residues of `feature`. The table has `spare` bits to pay for the rule's numbers.
fn by_feature(sweep: &Sweep, feature: &Feature, spare: f64) -> Option<Rule> {
    let (levels, outcomes): (Vec<i64>, Vec<bool>) = decided_by(sweep, |at| feature.at(at))?.into_iter().unzip();
    let (written, last) = (&feature.written, outcomes[outcomes.len() - 1]);
    let levels_with =
        |wins: bool, count: usize| Vec::from_iter((0..count).filter(|&at| outcomes[at] == wins).map(|at| levels[at]));
    let others = levels_with(!last, levels.len());
    let settled = outcomes.iter().rev().take_while(|&&wins| wins == last).count();
    let start = levels.len() - settled;
    // Where many cases share a level, that it decides them at all is evidence. On a line only the shape counts.
    let line = sweep.names.len() == 1;
    let period = is_consecutive(&levels).then(|| Period::of(&outcomes, 0.0)).flatten();
    let affordable = |numbers: usize| !line && spare >= numbers as f64 * evidence::choice(levels.len());

    let long_enough = if line {
        settled >= 4.max(start / 3) && levels.len() >= 12 && (start >= 4 || period.is_some())
    } else {
        settled >= 2
    };
    if others.len() == start && start > 1 && long_enough && (line || affordable(1)) {
        let [text, python] = [&written.text, &written.python].map(|form| format!("{form} >= {}", levels[start]));
        return Some(Rule { condition: Written { text, python }, wins: last, fitted: 2 });
    }
    let small_set = || Rule { condition: written.is_among(&others), wins: !last, fitted: others.len() };
    if period.is_some_and(|period| period.length == 1)
        && others.len() <= SMALL_SET
        && (line || affordable(others.len()))
    {
        return Some(small_set());
    }
    if others.len() == 1 && affordable(1) && (start == 1 || levels.len() >= 8 && others == [0]) {
        return Some(small_set());
    }
    let repeats = |&length: &usize| (length..levels.len()).all(|at| outcomes[at] == outcomes[at - length]);
    let short =
        (2..=levels.len() / 2).take(12).find(repeats).filter(|&length| is_consecutive(&levels) && affordable(length));
    let period = short.map(|length| Period { start: 0, length }).or(period.filter(|period| period.length > 1))?;
    residues(written, &levels, &outcomes, period)
}

/// The rule for outcomes that repeat, with its few exceptions.
fn residues(feature: &Written, levels: &[i64], outcomes: &[bool], period: Period) -> Option<Rule> {
    let (cycle, modulus) = (period.start..period.fitted(), period.length as i64);
    let wins = 2 * outcomes[cycle.clone()].iter().filter(|&&wins| wins).count() <= period.length;
    let mut listed = Vec::from_iter(cycle.filter(|&at| outcomes[at] == wins).map(|at| levels[at].rem_euclid(modulus)));
    listed.sort_unstable();
    let [missing, extra] = [true, false].map(|expected| {
        let differs = |&at: &usize| {
            listed.binary_search(&levels[at].rem_euclid(modulus)).is_ok() == expected
                && (outcomes[at] == wins) != expected
        };
        Vec::from_iter((0..period.start).filter(differs).map(|at| levels[at]))
    });
    let mut condition = feature.is_congruent(&listed, modulus);
    if !missing.is_empty() {
        condition.text += &format!(" but {} is not {}", feature.text, alternatives(&missing));
        condition.python += &format!(" and {} not in [{}]", feature.python, joined(&missing, ", "));
    }
    if !extra.is_empty() {
        let Written { text, python } = feature.is_among(&extra);
        condition = Written::new(format!("{}, or {text}", condition.text), format!("{} or {python}", condition.python));
    }
    (missing.len() + extra.len() <= 4 * SMALL_SET).then_some(Rule { condition, wins, fitted: period.fitted() })
}

fn by_condition(sweep: &Sweep, bits: f64) -> Option<Rule> {
    let conditions = features::conditions(&sweep.names);
    let convincing = bits >= evidence::choice(conditions.len());
    conditions.into_iter().filter(|_| convincing).find_map(|condition| {
        let wins = *decided_by(sweep, |at| condition.at(at))?.get(&1)?;
        Some(Rule { condition: condition.written, wins, fitted: 0 })
    })
}

/// The residues of all the arguments together decide it.
fn by_residues(sweep: &Sweep, bits: f64) -> Option<Rule> {
    (2..=6i64).filter(|_| sweep.names.len() > 1).find_map(|modulus| {
        let classes = decided_by(sweep, |at| Vec::from_iter(at.iter().map(|argument| argument.rem_euclid(modulus))))?;
        let wins = 2 * classes.values().filter(|&&wins| wins).count() <= classes.len();
        let listed = Vec::from_iter(
            classes
                .iter()
                .filter(|(_, outcome)| **outcome == wins)
                .map(|(class, _)| format!("({})", joined(class, ", "))),
        );
        let spans = |index: usize| {
            sweep.outcomes.iter().any(|(at, _)| (at[index] - sweep.outcomes[0].0[index]).abs() >= 2 * modulus - 1)
        };
        let text = format!("({}) mod {modulus} is {}", sweep.names.join(", "), listed.join(" or "));
        let python = format!(
            "({}) in [{}]",
            joined(sweep.names.iter().map(|name| format!("{name} % {modulus}")), ", "),
            listed.join(", ")
        );
        let convincing =
            bits >= classes.len() as f64 && listed.len() <= 2 * SMALL_SET && (0..sweep.names.len()).all(spans);
        convincing.then_some(Rule { condition: Written { text, python }, wins, fitted: classes.len() })
    })
}
