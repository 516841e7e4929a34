//! Octal games and perfect matchings, which have algorithms of their own, under a [`Run`]'s limits.

use dashu_base::BitTest;
use dashu_int::UBig;
use foregone_classics::matchings;
pub use foregone_classics::matchings::{Construction, Matrix};
use foregone_classics::octal::{self, Code, End, Limits};
pub use foregone_classics::octal::{Period, Solution as Octal};

use crate::{Error, Run, words};

/// A matrix has about as many rows as its count has bits, and is written out in full.
const MAX_COUNT_BITS: usize = 100_000;

/// The nimbers of the octal game `code`, until its period is proved or heap `upto` is done.
pub fn octal(code: &str, upto: Option<usize>, run: &Run) -> Result<Octal, Error> {
    let refuse = |why| Error::usage(format!("cannot read `{}`: {why}", words::brief(code, 40)));
    let code: Code = code.parse().map_err(refuse)?;
    let (budget, mut reported) = (run.budget(), 0);
    let limits = Limits { upto: upto.unwrap_or(usize::MAX), memory: budget.memory() };
    let progress = |heaps: usize| budget.add_states((heaps - std::mem::replace(&mut reported, heaps)) as u64);
    let solution = run.perform(|| octal::solve(&code, limits, budget.flag(), progress));
    let error = match solution.end() {
        End::Proved(_) | End::Reached => return Ok(solution),
        End::Stopped | End::OutOfMemory => run.limit_error(),
        End::NimberTooLarge => Error::limit(format!("a nimber is above {}", octal::Nimber::MAX)),
    };
    let heaps = words::counted(solution.values().len() as u64, "heap");
    let known = format!("no period was proved in {heaps}; the largest nimber is {}", solution.largest());
    Err(error.note(known).help("`--upto N` stops at heap N, with the nimbers so far"))
}

/// A 0/1 matrix with exactly `count` perfect matchings.
pub fn matchings(count: &UBig, construction: Construction, run: &Run) -> Result<Matrix, Error> {
    if count.bit_len() > MAX_COUNT_BITS {
        return Err(Error::usage(format!("the count has more than {}", words::counted(MAX_COUNT_BITS as u64, "bit"))));
    }
    run.perform(|| matchings::build(count, construction, run.budget().flag())).ok_or_else(|| run.limit_error())
}
