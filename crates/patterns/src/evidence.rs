//! How unlikely a pattern is to be an accident, in bits.
//!
//! Rows that a pattern was not fitted on earn bits, and every freedom that the search had costs some.

use std::collections::HashMap;
use std::hash::Hash;

use dashu_base::{BitTest, UnsignedAbs};

use crate::sweep::Point;

/// The bits that must be left over: noise passes about once in 2^14 tables.
pub(crate) const CONVINCING: f64 = 14.0;
/// Fewer will do for one formula without exceptions, which is the first thing tried.
pub(crate) const PLAIN: f64 = 7.0;

/// The cost of picking one of `choices`.
pub(crate) fn choice(choices: usize) -> f64 {
    (choices.max(1) as f64).log2()
}

/// The cost of leaving out the first `rows`.
pub(crate) fn exceptions(rows: usize) -> f64 {
    2.0 * choice(rows + 1)
}

fn shares<T: Hash + Eq>(values: impl Iterator<Item = T>) -> impl Iterator<Item = f64> {
    let mut counts = HashMap::<T, usize>::new();
    values.for_each(|value| *counts.entry(value).or_default() += 1);
    let mut counts = Vec::from_iter(counts.into_values());
    // A fixed order, so that sums round the same way in every run.
    counts.sort_unstable();
    let total = counts.iter().sum::<usize>() as f64;
    counts.into_iter().map(move |count| count as f64 / total)
}

/// What it earns to see that two of the `values` are equal.
pub(crate) fn of_a_match<T: Hash + Eq>(values: impl Iterator<Item = T>) -> f64 {
    -shares(values).map(|share| share * share).sum::<f64>().log2()
}

/// What it earns to predict every one of the `outcomes`: there are so many ways to arrange them.
pub(crate) fn of_an_arrangement(outcomes: impl ExactSizeIterator<Item = bool>) -> f64 {
    let rows = outcomes.len();
    let wins = outcomes.filter(|&wins| wins).count();
    (0..wins.min(rows - wins)).map(|placed| choice(rows - placed) - choice(placed + 1)).sum()
}

/// What it earns to predict one value: the typical size of the step from one to the next, within limits.
pub(crate) fn of_a_value(points: &[Point]) -> f64 {
    let size = |pair: &[Point]| {
        let size =
            |value: &dashu_ratio::RBig| value.numerator().unsigned_abs().bit_len() + value.denominator().bit_len();
        // The difference of long fractions is slow to work out, and all but certain to be long too.
        let long = pair[0].value.denominator().bit_len() > 256;
        if long { usize::MAX } else { size(&(pair[1].value - pair[0].value)) - 1 }
    };
    let mut sizes = Vec::from_iter(points.windows(2).filter(|pair| pair[0].value != pair[1].value).take(256).map(size));
    sizes.sort_unstable();
    sizes.get(sizes.len() / 2).map_or(1, |&median| median.clamp(1, 6)) as f64
}

/// The status of a pattern that has `fitted` free numbers and holds in `confirmed` more rows.
pub(crate) fn status(fitted: usize, confirmed: usize) -> String {
    match fitted {
        0 => format!("holds in all {confirmed} cases; not proved"),
        1 => format!("fitted on 1 case and confirmed on {confirmed} more; not proved"),
        _ => format!("fitted on {fitted} cases and confirmed on {confirmed} more; not proved"),
    }
}
