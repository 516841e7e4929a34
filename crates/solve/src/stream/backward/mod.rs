//! Values each state after its successors.
//!
//! The order of the states depends on no value. So one thread walks the game and writes down what is to be computed,
//! while another computes what was written before. The batches are the same with one thread, and so are the results.

mod batch;
mod ladder;
mod trail;
mod walk;

pub(super) use batch::Term;
use batch::{Batch, Fate, Link, Place};
use foregone_exact::{Claim, Stopped};
use walk::Walk;

use super::{Exit, Found, Run};
use crate::estimate::Pattern;
use crate::store::prefetch;
use crate::{Answer, Budget, Game, Node};

/// What an option leads to, in a node that lies on a cycle.
#[derive(Clone, Copy)]
pub(super) enum Target<V> {
    Valued(V),
    /// The state that all the cycles pass through.
    Hub,
    /// The waiting node of this index.
    Waiting(u32),
}

/// The values of one algebra.
pub(super) trait Valuer: Clone + Send {
    type Value: Copy + Send;

    /// Of the end of a play.
    const END: Self::Value;

    /// Whether it can close a component whose cycles all pass through its first state. If not, it is given none
    /// of more than one state.
    const CYCLES: bool = false;

    /// The value of a node whose options are all valued.
    fn value(&mut self, kind: Node, options: impl Iterator<Item = (Term, Self::Value)>) -> Option<Self::Value>;

    /// Adds a waiting node.
    fn defer(&mut self, _kind: Node, _options: impl Iterator<Item = (Term, Target<Self::Value>)>) {}

    /// Adds copies of the last waiting nodes, given the one option of each copy of a leaf.
    fn repeat(&mut self, _pattern: Pattern, _leaves: impl Iterator<Item = (Term, Self::Value)>) {}

    /// Solves the waiting nodes from `first` on, of which the last is the hub, and appends the values of those `kept`,
    /// which begin with the hub.
    fn close(&mut self, _first: usize, _kept: &[u32], _values: &mut Vec<Self::Value>, _: &Budget) -> Option<()> {
        None
    }

    fn bytes(&self) -> usize {
        0
    }

    fn found(&self, value: Self::Value) -> Option<Found>;
}

pub(super) fn solve<G: Game, V: Valuer>(run: &Run<G>, valuer: V) -> Result<Vec<Answer>, Exit> {
    if run.game.shape().width == 1 { pass::<G, V, true>(run, valuer) } else { pass::<G, V, false>(run, valuer) }
}

fn pass<G: Game, V: Valuer, const NARROW: bool>(run: &Run<G>, valuer: V) -> Result<Vec<Answer>, Exit> {
    let mut walk = Walk::<G, NARROW>::new(run.game, run.cases, V::CYCLES, run.budget)?;
    let mut ledger = Ledger { valuer, values: vec![V::END], budget: run.budget, claim: Claim::empty(run.budget) };
    let mut answers = || {
        let (mut written, mut next) = (Batch::default(), Batch::default());
        walk.fill(&mut written)?;
        // Within the pool, a join costs no more than waking the other thread.
        rayon::scope(|_| {
            while !walk.is_finished() {
                // The longer job stays on this thread, so that it never waits for the other to wake.
                let (walking, valuing) = (|| walk.fill(&mut next), || ledger.compute(&written));
                let (first, second) = if written.patterns.is_empty() {
                    rayon::join(walking, valuing)
                } else {
                    rayon::join(valuing, walking)
                };
                first.and(second)?;
                std::mem::swap(&mut written, &mut next);
            }
            ledger.compute(&written)
        })?;
        let answer = |&(index, states): &(usize, u64)| {
            run.answer(ledger.valuer.found(ledger.values[index]).ok_or(Exit::Unusual)?, states)
        };
        walk.cases().iter().map(answer).collect::<Result<Vec<_>, _>>()
    };
    answers().map_err(|exit: Exit| exit.ending(run.budget, walk.reported(), || walk.sample()))
}

/// A value is fetched this many options before it is read.
const LEAD: usize = 48;

/// The values that are kept, in the order in which the walk has numbered them.
struct Ledger<'a, V: Valuer> {
    valuer: V,
    values: Vec<V::Value>,
    budget: &'a Budget,
    claim: Claim<'a>,
}

impl<V: Valuer> Ledger<'_, V> {
    #[inline(never)]
    fn compute(&mut self, batch: &Batch) -> Result<(), Exit> {
        let Self { valuer, values, budget, claim } = self;
        let (mut closings, mut patterns) = (batch.closings(), batch.patterns.iter());
        let mut coming = batch.links(LEAD);
        for (kind, fate, options) in batch.nodes() {
            for link in coming.by_ref().take(options.len()) {
                prefetch(&values[link.index().min(values.len() - 1)]);
            }
            let valued = |(term, link): (Term, Link)| (term, values[link.index()]);
            let target = |(term, link): (Term, Link)| match link.place() {
                Place::Settled(index) => (term, Target::Valued(values[index])),
                Place::Hub => (term, Target::Hub),
                Place::Waiting(index) => (term, Target::Waiting(index)),
            };
            let done = match fate {
                Fate::Settles => valuer.value(kind, options.map(valued)).map(|value| values.push(value)),
                Fate::Repeats => patterns.next().map(|&pattern| valuer.repeat(pattern, options.map(valued))),
                Fate::Waits | Fate::Closes => {
                    valuer.defer(kind, options.map(target));
                    if fate == Fate::Waits {
                        continue;
                    }
                    closings.next().and_then(|(first, kept)| valuer.close(first, kept, values, budget))
                }
            };
            done.ok_or_else(|| if budget.is_stopped() { Stopped.into() } else { Exit::Unusual })?;
        }
        Ok(claim.resize(size_of_val(&values[..]) + valuer.bytes())?)
    }
}
