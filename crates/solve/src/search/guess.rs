//! Aims the tests at where the value is likely to be.
//!
//! In a tree, a test costs ever more as its target nears the value, so halving a wide range wastes several costly ones.
//! A state two moves on has a similar value, for a small share of the cost.

use super::scale::{Bounds, Integers, Scale};
use crate::Number;

pub(super) struct Guess {
    centre: i64,
    /// How far the next target is from the bound on the side of the centre.
    step: i64,
}

impl Guess {
    /// From the values two and four moves on, which differ by more than the nearer and the one sought.
    pub(super) fn new<S: Scale>(nearer: &S::Score, further: &S::Score) -> Option<Self> {
        let [centre, further] =
            [nearer, further].map(|score| word::<S>(score).filter(|word| Number::SMALL.contains(word)));
        Some(Self { centre: centre?, step: (centre? - further?).abs() / 4 + 1 })
    }

    /// The centre, and then ever longer steps away from it, until halving the bounds is better.
    pub(super) fn target<S: Scale>(&mut self, bounds: &Bounds<S::Score>) -> Option<S::Score> {
        let (low, high) = (word::<S>(&bounds.low)?, word::<S>(&bounds.high)?);
        if low < self.centre && self.centre <= high {
            return Some(S::small(self.centre));
        }
        let step = self.step;
        self.step = step.saturating_mul(2);
        let target = if self.centre <= low { low.saturating_add(step) } else { high.saturating_sub(step - 1) };
        (self.step < high.saturating_sub(low) && Number::SMALL.contains(&target)).then(|| S::small(target))
    }
}

/// A small integer as itself, and an infinity as the last word on its side.
fn word<S: Scale>(score: &S::Score) -> Option<i64> {
    Integers::score(&S::quantity(score.clone())).ok()
}
