//! Finds the pattern in a table of exact values: a period, a formula, a recurrence or a winning rule.

mod table;

use std::sync::atomic::AtomicBool;

pub use table::{Kind, Pattern, Row, Table};

/// The patterns that hold in every row of `table` that they speak of, best first. Once `stop` is set it finds no more.
pub fn explain(_table: &Table, _stop: &AtomicBool) -> Vec<Pattern> {
    Vec::new()
}
