//! The forward pass, for a chance game or a count whose every edge lowers the key.
//!
//! Flow is linear. So where the states that hold mass are few and far apart, as at the starts of rounds, the stretch of
//! keys below each can be run at once on another thread with a mass of one, and scaled when its true mass is known.

use rayon::prelude::*;

use super::tide::{PAGE_BITS, Tide};
use super::{Exit, Found, Run};
use crate::store::SAMPLE;
use crate::{Answer, Game, Kind, Line, Node, Number};

/// The fewest and the most stretches that are run ahead at a time. Threads play no part, so they cannot change a bound.
const STRETCHES: (usize, usize) = (4, 64);
/// Running a stretch apart costs about as much as this many states.
pub(super) const OVERHEAD: u64 = 2048;

/// An algebra of masses, which are never negative, and of what they earn.
pub(super) trait Flow: Clone + Send + Sync {
    type Mass: Copy + Send;
    type Sum: Copy + Default + Send;

    const ZERO: Self::Mass;
    const ONE: Self::Mass;

    /// What each unit of weight gets of a node's mass.
    fn share(
        &mut self,
        mass: Self::Mass,
        kind: Node,
        weights: impl Iterator<Item = Number> + Clone,
    ) -> Option<Self::Mass>;

    /// Adds `weight` times `share`.
    fn pour(&mut self, mass: &mut Self::Mass, weight: Number, share: Self::Mass) -> Option<()>;

    /// [`Flow::pour`] for each of `masses`.
    #[inline(always)]
    fn pour_all(&mut self, masses: &mut [Self::Mass], weights: Line, shares: &[Self::Mass]) -> Option<()> {
        pour_each(self, masses, weights, shares)
    }

    /// Adds `mass` times `reward`.
    fn earn(&mut self, sum: &mut Self::Sum, mass: Self::Mass, reward: Number) -> Option<()>;

    /// The product of two masses, as a share.
    fn scale(&self, mass: Self::Mass, factor: Self::Mass) -> Option<Self::Mass>;

    /// [`Flow::scale`] for each of `masses`.
    #[inline(always)]
    fn scale_all(&self, masses: &mut [Self::Mass], factor: Self::Mass) -> Option<()> {
        masses.iter_mut().try_for_each(|mass| self.scale(*mass, factor).map(|scaled| *mass = scaled))
    }

    /// Adds `part` times `factor`.
    fn merge(&self, sum: &mut Self::Sum, part: Self::Sum, factor: Self::Mass) -> Option<()>;

    fn quotient(&self, earned: Self::Sum, passed: Option<Self::Sum>) -> Option<Found>;
}

pub(super) fn pour_each<F: Flow>(
    flow: &mut F,
    masses: &mut [F::Mass],
    weights: Line,
    shares: &[F::Mass],
) -> Option<()> {
    (0..).zip(masses).zip(shares).try_for_each(|((index, mass), &share)| flow.pour(mass, weights.number(index), share))
}

/// `len` weights in halves of words, which vector lanes multiply fastest, if they are all below `limit`.
#[inline(always)]
pub(super) fn light_weights(weights: Line, len: usize, limit: u64) -> Option<impl Iterator<Item = u32>> {
    let weight = move |index: u32| (weights.first as u32).wrapping_add((weights.slope as u32).wrapping_mul(index));
    let heaviest = (weights.first as u64).max(weights.at(len - 1) as u64);
    (heaviest < limit.min(1 << 31)).then(|| (0..len as u32).map(weight))
}

/// What has come of the mass so far.
pub(super) struct Yield<F: Flow> {
    pub earned: F::Sum,
    /// The mass that has returned, where that is not all of it.
    pub passed: F::Sum,
    pub states: u64,
}

impl<F: Flow> Default for Yield<F> {
    fn default() -> Self {
        Self { earned: F::Sum::default(), passed: F::Sum::default(), states: 0 }
    }
}

impl<F: Flow> Yield<F> {
    /// Adds `part` times `factor`, but not its states.
    pub fn add(&mut self, flow: &F, part: &Self, factor: F::Mass) -> Option<()> {
        flow.merge(&mut self.earned, part.earned, factor)?;
        flow.merge(&mut self.passed, part.passed, factor)
    }

    /// Once no mass is left.
    pub fn answer<G: Game>(&self, run: &Run<G>, flow: &F) -> Result<Answer, Exit> {
        let shape = run.game.shape();
        let passed = (shape.rejects && shape.kind == Kind::Chance).then_some(self.passed);
        run.answer(flow.quotient(self.earned, passed).ok_or(Exit::Unusual)?, self.states)
    }
}

pub(super) fn solve<G: Game, F: Flow>(run: &Run<G>, flow: &F) -> Result<Vec<Answer>, Exit> {
    let mut pass = Pass { run, tide: Tide::new(run.game, flow.clone(), run.budget), wasted: 0, reported: 0 };
    pass.answer().map(|answer| vec![answer]).map_err(|exit| {
        let sample = || pass.tide.pending().flatten().take(SAMPLE).map(|(key, _)| vec![key]).collect();
        exit.ending(run.budget, pass.reported, sample)
    })
}

struct Pass<'a, G: Game, F: Flow> {
    run: &'a Run<'a, G>,
    tide: Tide<'a, G, F>,
    /// The cost, in states, of the stretches that were too short or were run for nothing.
    wasted: u64,
    reported: u64,
}

/// What a mass of one yields between a state and the page of the next.
pub(super) struct Stretch<F: Flow> {
    pub collected: Yield<F>,
    pub exits: Vec<(u64, F::Mass)>,
}

impl<F: Flow> Stretch<F> {
    /// Without a `next` state it goes on to the end of the play.
    pub fn new<G: Game>(run: &Run<G>, flow: &F, first: u64, next: Option<u64>) -> Result<Self, Exit> {
        let mut tide = Tide::new(run.game, flow.clone(), run.budget);
        *tide.mass(first)?.0 = F::ONE;
        while tide.top() > next.map(|next| next >> PAGE_BITS) {
            tide.drain_top()?;
        }
        Ok(Self { exits: tide.pending().flatten().collect(), collected: tide.collected })
    }
}

impl<G: Game, F: Flow> Pass<'_, G, F> {
    fn answer(&mut self) -> Result<Answer, Exit> {
        self.tide.start(0)?;
        while self.tide.top().is_some() {
            let starts = if self.wasted <= self.tide.collected.states / 16 { self.lone_states() } else { Vec::new() };
            if starts.len() > STRETCHES.0 {
                self.run_ahead(&starts)?;
            } else {
                self.tide.drain_top()?;
            }
            if self.tide.collected.states - self.reported >= 1 << 14 || self.tide.top().is_none() {
                self.run.budget.add_states(self.tide.collected.states - self.reported);
                self.reported = self.tide.collected.states;
            }
        }
        self.tide.collected.answer(self.run, &self.tide.flow)
    }

    /// The highest states, for as long as each has its page to itself.
    fn lone_states(&self) -> Vec<u64> {
        let lone = self.tide.pending().map_while(|mut page| page.next().filter(|_| page.next().is_none()));
        lone.take(STRETCHES.1 + 1).map(|(key, _)| key).collect()
    }

    fn run_ahead(&mut self, starts: &[u64]) -> Result<(), Exit> {
        let (run, flow) = (self.run, &self.tide.flow);
        let stretch = |ends: &[u64]| Stretch::new(run, flow, ends[0], Some(ends[1]));
        let stretches: Vec<Result<Stretch<F>, Exit>> = starts.par_windows(2).with_max_len(1).map(stretch).collect();
        for (ends, stretch) in starts.windows(2).zip(stretches) {
            let (stretch, floor) = (stretch?, ends[1] >> PAGE_BITS);
            let mut pending = self.tide.pending().flatten();
            let (first, second) = (pending.next(), pending.next());
            drop(pending);
            match first
                .filter(|first| first.0 == ends[0] && second.is_some_and(|second| second.0 >> PAGE_BITS == floor))
            {
                Some((_, mass)) => {
                    self.wasted += OVERHEAD.saturating_sub(stretch.collected.states);
                    self.tide.discard_top();
                    self.apply(&stretch, mass)?;
                }
                // More mass has arrived within the stretch, so it is run again with all of it.
                None => {
                    self.wasted += OVERHEAD + stretch.collected.states;
                    while self.tide.top() > Some(floor) {
                        self.tide.drain_top()?;
                    }
                }
            }
        }
        Ok(())
    }

    fn apply(&mut self, stretch: &Stretch<F>, factor: F::Mass) -> Result<(), Exit> {
        for &(key, part) in &stretch.exits {
            let (mass, flow) = self.tide.mass(key)?;
            flow.scale(part, factor).and_then(|share| flow.pour(mass, Number::ONE, share)).ok_or(Exit::Unusual)?;
        }
        self.tide.collected.states += stretch.collected.states;
        self.tide.collected.add(&self.tide.flow, &stretch.collected, factor).ok_or(Exit::Unusual)
    }
}
