//! A table, tidied for the search.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use dashu_base::Gcd;
use dashu_ratio::RBig;

use crate::relation::Residue;
use crate::{Row, Table};

/// Arguments beyond this size are not searched, so that small sums and products of them fit a word.
const LARGEST_ARGUMENT: u64 = 1 << 48;

pub(crate) struct Point<'t> {
    pub arguments: Vec<i64>,
    pub value: &'t RBig,
    pub residue: Residue,
}

pub(crate) struct Sweep<'t> {
    /// Those of the arguments that vary.
    pub names: Vec<&'t str>,
    /// The rows that have a value, in order of their arguments.
    pub points: Vec<Point<'t>>,
    /// Whether some rows have none.
    pub has_gaps: bool,
    /// Whether the first player wins, in the same order. Empty unless every row says.
    pub outcomes: Vec<(Vec<i64>, bool)>,
    rows: Vec<&'t Row>,
    stop: &'t AtomicBool,
}

impl<'t> Sweep<'t> {
    /// `None` if no argument varies, or if two rows with the same arguments differ: something else decides them.
    pub(crate) fn new(table: &'t Table, stop: &'t AtomicBool) -> Option<Self> {
        let mut rows = Vec::from_iter(&table.rows);
        rows.sort_by_key(|&row| &row.arguments);
        rows.dedup_by_key(|row| (&row.arguments, &row.value, row.first_wins));
        let varies = |&index: &usize| rows.iter().any(|row| row.arguments[index] != rows[0].arguments[index]);
        let varying = Vec::from_iter((0..table.arguments.len()).filter(varies));
        let arguments = |row: &Row| Vec::from_iter(varying.iter().map(|&index| row.arguments[index]));
        let too_large =
            |row: &&Row| varying.iter().any(|&index| row.arguments[index].unsigned_abs() > LARGEST_ARGUMENT);
        if varying.is_empty()
            || rows.windows(2).any(|pair| pair[0].arguments == pair[1].arguments)
            || rows.iter().any(too_large)
        {
            return None;
        }
        let point = |row: &&'t Row| {
            row.value.as_ref().map(|value| Point { arguments: arguments(row), value, residue: Residue::of(value) })
        };
        let points = Vec::from_iter(rows.iter().filter_map(point));
        let outcomes = rows.iter().map(|row| Some((arguments(row), row.first_wins?))).collect::<Option<_>>();
        Some(Self {
            names: varying.iter().map(|&index| &table.arguments[index][..]).collect(),
            has_gaps: points.len() < rows.len(),
            points,
            outcomes: outcomes.unwrap_or_default(),
            rows,
            stop,
        })
    }

    pub(crate) fn is_stopped(&self) -> bool {
        self.stop.load(Relaxed)
    }

    pub(crate) fn values_only_tell_the_winner(&self) -> bool {
        [true, false].into_iter().all(|wins| {
            let mut values = self.rows.iter().filter(|row| row.first_wins == Some(wins)).map(|row| &row.value);
            values.next().is_none_or(|first| values.all(|value| value == first))
        })
    }
}

/// How many values an argument takes.
pub(crate) fn levels<'p>(points: impl IntoIterator<Item = &'p Point<'p>>, argument: usize) -> usize {
    std::collections::BTreeSet::from_iter(points.into_iter().map(|point| point.arguments[argument])).len()
}

/// The greatest number that divides every gap between the `numbers`, or 1 if there is no gap.
pub(crate) fn spacing(mut numbers: impl Iterator<Item = i64>) -> i64 {
    let first = numbers.next().unwrap_or(0);
    numbers.map(|number| number.abs_diff(first)).filter(|&gap| gap > 0).reduce(Gcd::gcd).unwrap_or(1) as i64
}

/// Whether each of the rising `numbers` is one more than the last.
pub(crate) fn is_consecutive(numbers: &[i64]) -> bool {
    numbers.windows(2).all(|pair| pair[0] + 1 == pair[1])
}
