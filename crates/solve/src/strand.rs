//! Many edges at once, whose numbers and keys are in arithmetic progression.

use crate::{Number, Step};

/// Which edges [`Game::strands`](crate::Game::strands) gathers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Along {
    /// The edges of the states with the keys `state`, `state - 1` and so on: one strand for each option, all of one
    /// length. Those below `state` need not be reachable.
    States,
    /// Likewise, of the states with the keys `state`, `state + 1` and so on.
    RisingStates,
    /// The edges of the one state. The strands that make up an option are of one length, and stand for that many options.
    Options,
}

/// The numbers `first + slope * i`, which wrap round.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Line {
    pub first: i64,
    pub slope: i64,
}

impl Line {
    #[inline(always)]
    pub const fn level(first: i64) -> Self {
        Self { first, slope: 0 }
    }

    #[inline(always)]
    pub fn at(self, index: usize) -> i64 {
        self.first.wrapping_add(self.slope.wrapping_mul(index as i64))
    }

    /// The numbers from the one at `index` on.
    #[inline(always)]
    pub(crate) fn from(self, index: usize) -> Self {
        Self { first: self.at(index), ..self }
    }

    /// The numbers from the one at `index` back to the first.
    #[inline(always)]
    pub(crate) fn back_from(self, index: usize) -> Self {
        Self { first: self.at(index), slope: self.slope.wrapping_neg() }
    }

    /// Of a weight or a reward.
    #[inline(always)]
    pub(crate) fn number(self, index: usize) -> Number {
        Number::from_word(self.at(index) as u64)
    }
}

/// `len` edges of a game with one-word keys and at most one column.
///
/// A weight or a reward is the word of a [`Number`]. One that has a slope is a small number throughout.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Strand {
    pub step: Step,
    pub weight: Line,
    pub reward: Line,
    pub key: Line,
    pub len: usize,
}

impl Strand {
    /// The edges from the one at `index` back to the first.
    #[inline(always)]
    pub(crate) fn back_from(self, index: usize) -> Self {
        let [weight, reward, key] = [self.weight, self.reward, self.key].map(|line| line.back_from(index));
        Self { weight, reward, key, len: index + 1, ..self }
    }
}

/// Says when to ask for strands: ever more rarely, while they are too short to pay.
#[derive(Clone, Default)]
pub(crate) struct Backoff {
    pause: u32,
    left: u32,
}

impl Backoff {
    const LONGEST_PAUSE: u32 = 1 << 12;
    /// The failures in a row that cost nothing, such as those at the ends of a row of states.
    const FREE: u32 = 16;

    #[inline(always)]
    pub fn is_due(&mut self) -> bool {
        self.left = self.left.saturating_sub(1);
        self.left == 0
    }

    pub fn record(&mut self, paid: bool) {
        self.pause = if paid { 0 } else { (self.pause + 1 + self.pause / Self::FREE).min(Self::LONGEST_PAUSE) };
        self.left = self.pause.saturating_sub(Self::FREE);
    }
}
