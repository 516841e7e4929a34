//! The nimbers of octal games, and their periods.
//!
//! ```
//! use foregone_classics::octal::{self, End, Limits, Period};
//!
//! let kayles = octal::solve(&"0.77".parse()?, Limits::default(), &Default::default(), |_| {});
//! assert_eq!(kayles.end(), End::Proved(Period { length: 12, preperiod: 71 }));
//! assert_eq!(kayles.nimber(1_000_000), Some(1));
//! # Ok::<(), octal::CodeError>(())
//! ```

mod code;
mod pairs;
mod period;
mod rules;
mod sequence;
mod split;
#[cfg(test)]
mod tests;

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

pub use code::{Code, CodeError};
pub use period::Period;
use sequence::Sequence;

pub type Nimber = u16;

/// How far [`solve`] may go without a period.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// The last heap to compute.
    pub upto: usize,
    /// Bytes for the nimbers.
    pub memory: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { upto: usize::MAX, memory: 1 << 30 }
    }
}

/// Why [`solve`] went no further.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    /// The period holds for ever, by the Guy-Smith theorem.
    Proved(Period),
    /// [`Limits::upto`] was reached.
    Reached,
    Stopped,
    OutOfMemory,
    /// The next nimber does not fit a [`Nimber`].
    NimberTooLarge,
}

/// What is known of an octal game. It is right as far as it goes, however the computation ended.
#[derive(Clone, Debug)]
pub struct Solution {
    values: Vec<Nimber>,
    end: End,
}

impl Solution {
    pub fn end(&self) -> End {
        self.end
    }

    pub fn period(&self) -> Option<Period> {
        match self.end {
            End::Proved(period) => Some(period),
            _ => None,
        }
    }

    /// The nimbers that were computed, from heap 0 on. They end early once the period is proved.
    pub fn values(&self) -> &[Nimber] {
        &self.values
    }

    /// The nimber of any heap that was computed or that the period covers.
    pub fn nimber(&self, heap: usize) -> Option<Nimber> {
        self.values.get(heap).copied().or_else(|| {
            let Period { length, preperiod } = self.period()?;
            Some(self.values[preperiod + (heap - preperiod) % length])
        })
    }

    pub fn largest(&self) -> Nimber {
        self.values.iter().copied().max().unwrap_or(0)
    }
}

/// Computes nimbers on rayon's current pool until the period is proved, a limit is reached or `stop` is set.
///
/// `progress` is called often, with the number of heaps done.
pub fn solve(code: &Code, limits: Limits, stop: &AtomicBool, mut progress: impl FnMut(usize) + Send) -> Solution {
    let wanted = limits.upto.saturating_add(1);
    // Growing a vector may copy it, and the rare heaps are listed beside it.
    let affordable = limits.memory / (3 * size_of::<Nimber>());
    let last = wanted.min(affordable);
    let mut sequence = Sequence::new(code);
    // Inside the pool, handing a block to the other threads costs no more than a push on a queue.
    let end = rayon::scope(|_| {
        loop {
            let done = sequence.values().len();
            let checkpoint = (done + done / 8 + 16).min(last);
            while sequence.values().len() < checkpoint {
                if stop.load(Relaxed) {
                    return End::Stopped;
                }
                if sequence.extend(checkpoint).is_err() {
                    return End::NimberTooLarge;
                }
                progress(sequence.values().len());
            }
            if let Some(period) = period::prove(sequence.values(), code.most_taken()) {
                return End::Proved(period);
            }
            if checkpoint >= last {
                return if last == wanted { End::Reached } else { End::OutOfMemory };
            }
        }
    });
    Solution { values: sequence.into_values(), end }
}
