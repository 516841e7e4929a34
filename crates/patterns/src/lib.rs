//! Finds the pattern in a table of exact values: a period, a formula, a recurrence or a winning rule.
//!
//! A pattern is fitted on part of the table and must hold on the rest. It is reported only if that is very unlikely to
//! be an accident. Nothing here proves anything.
//!
//! ```
//! use foregone_patterns::{Row, Table, explain};
//!
//! let row = |n: i64| Row { arguments: vec![n], value: Some((n * (n + 1) / 2).into()), first_wins: None };
//! let table = Table { arguments: vec!["n".into()], rows: (1..=12).map(row).collect(), first_player: None };
//! assert_eq!(explain(&table, &Default::default())[0].text, "n(n+1)/2");
//! ```

mod evidence;
mod formula;
mod notation;
mod period;
mod polynomial;
mod recurrence;
mod relation;
mod rule;
mod sweep;
mod table;
#[cfg(test)]
mod tests;

use std::sync::atomic::AtomicBool;

use sweep::Sweep;
pub use table::{Kind, Pattern, Row, Table};

/// The patterns that hold in every row of `table` that they speak of, best first. Once `stop` is set it finds no more.
pub fn explain(table: &Table, stop: &AtomicBool) -> Vec<Pattern> {
    let Some(sweep) = Sweep::new(table, stop) else { return Vec::new() };
    let rule = rule::find(&sweep, table.first_player.as_deref().unwrap_or("the first player"));
    if rule.is_some() && sweep.values_only_tell_the_winner() {
        return Vec::from_iter(rule);
    }
    // Each of these would find what those before it do, in a clumsier form.
    let finders = [formula::plain, period::find, formula::piecewise, recurrence::find];
    let mut values = finders.iter().find_map(|find| find(&sweep));
    if let Some(pattern) = values.as_mut().filter(|_| sweep.has_gaps) {
        pattern.text += ", where the value is finite";
    }
    values.into_iter().chain(rule).collect()
}
