//! Closes in on a value by a series of tests, on all threads, and grows the table as it fills.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex, OnceLock};

use foregone_exact::Claim;
use rayon::prelude::*;

use super::Stop;
use super::guess::Guess;
use super::prover::{Context, Effort, Prover};
use super::scale::{Bounds, Scale, UNPOISONED};
use super::survey::Survey;
use super::table::{Layout, Table, hash};
use crate::{Budget, Edge, Edges, Error, Game, Halt, Number, Quantity, Step};

/// The expansions between two looks at what the other threads have settled.
const STEP: u64 = 128;
/// The steps between two looks at the table's load.
const STEPS: usize = 16;
const FIRST_BUCKETS: usize = 256;
/// Up to this size the table grows to keep every result, and from then on only for the valuable ones.
const CACHED_SLOTS: usize = 1 << 17;
/// The bytes left for the program itself, which count towards a limit on memory but are charged to no budget.
const UNCHARGED: usize = 16 << 20;
/// The marks for the states that each thread is in.
const MARKS: usize = 1 << 10;
/// The expansions for one value after which a guess at it is worth its cost.
const SCOUTED: u64 = 1 << 16;
const LONGEST_SCOUTING: usize = 32;

/// How an engine may work.
#[derive(Clone, Copy)]
pub(super) struct Settings {
    /// The expansions before other threads join in. Until then, the search is the same on any machine.
    pub alone: u64,
    /// The most bytes for the table.
    pub table: usize,
    /// Whether a fault scores the best for the maximiser, or the worst. Without it, a fault stops the search.
    pub fault_is_best: Option<bool>,
    /// The number of cases, if the graph may take them over for being cheaper.
    pub rival: Option<usize>,
}

/// An [`Engine`] of any scale and key width.
pub(super) trait Narrow: Send {
    /// The value of `state`. If `only` is given, it gives up with `None` as soon as the value is known to be another.
    fn value(&mut self, state: &[u64], only: Option<&Quantity>) -> Result<Option<Quantity>, Stop>;

    fn effort(&self) -> Effort;
}

pub(super) struct Engine<'a, G: Game, S: Scale, const WIDTH: usize> {
    shared: Shared<'a, G, S>,
    /// The first is always there, and the others are made when they are first needed.
    provers: Vec<Prover<'a, G, S, WIDTH>>,
    busy: Vec<AtomicU64>,
}

struct Shared<'a, G: Game, S: Scale> {
    game: &'a G,
    budget: &'a Budget,
    scale: S,
    settings: Settings,
    layout: Layout,
    /// A thread keeps to one table for a short while, even if a larger has taken its place.
    table: Mutex<Arc<(Table, Claim<'a>)>>,
    /// The results so far that the table should have room for.
    stored: AtomicU64,
    /// Cleared while a thread enlarges the table, and for good once it can grow no more.
    may_grow: AtomicBool,
    survey: Mutex<Survey>,
    tests: u64,
}

/// How the targets of tests are picked.
enum Aim<T> {
    Halve,
    /// By halving until the count of expansions passes `after`, and then in a tree by a guess.
    Scout {
        after: u64,
    },
    Near(Guess),
    /// To confirm or rule out one value.
    Only(T),
}

/// One test, which ends when any thread has its outcome.
struct Test<'t, T> {
    state: &'t [u64],
    target: T,
    outcome: OnceLock<Result<Bounds<T>, Stop>>,
}

impl<'a, G: Game, S: Scale, const WIDTH: usize> Engine<'a, G, S, WIDTH> {
    pub(super) fn new(game: &'a G, budget: &'a Budget, scale: S, settings: Settings) -> Result<Self, Stop> {
        let layout = Layout { key: game.shape().width, bounds: S::WORDS };
        let memory = Claim::empty(budget);
        let buckets = FIRST_BUCKETS.min(settings.table / layout.bucket_bytes());
        let table = Table::new(layout, buckets).ok_or_else(|| budget.exhausted())?;
        let shared = Shared {
            game,
            budget,
            scale,
            settings,
            layout,
            table: Mutex::new(Arc::new((table, memory))),
            stored: AtomicU64::new(0),
            may_grow: AtomicBool::new(true),
            survey: Mutex::default(),
            tests: 0,
        };
        Ok(Self { shared, provers: vec![Prover::new(game, budget)], busy: Vec::new() })
    }

    /// `None` only for [`Aim::Only`].
    fn close_in(&mut self, state: &[u64], mut aim: Aim<S::Score>) -> Result<Option<S::Score>, Stop> {
        let is_inner = |score: &S::Score| S::range().low < *score && *score < S::range().high;
        let (mut bounds, mut last, mut tests) = (S::range(), None, 0);
        while !matches!(&aim, Aim::Only(only) if *only < bounds.low || bounds.high < *only) {
            if bounds.low == bounds.high {
                return Ok(Some(bounds.low));
            }
            // Before threads may join, a fault is reported with its play, which must begin at `state`.
            if let Aim::Scout { after } = aim
                && self.effort().states >= after.max(self.shared.settings.alone)
                && !self.provers[0].plies.transposes()
            {
                aim = self.scout(state)?;
            }
            let aimed = match &mut aim {
                Aim::Only(only) => Some(only.clone()).filter(|only| bounds.low < *only && is_inner(only)),
                Aim::Near(guess) => guess.target::<S>(&bounds),
                Aim::Halve | Aim::Scout { .. } => None,
            };
            let target = aimed.unwrap_or_else(|| S::target(&bounds, last.as_ref(), tests));
            bounds = self.test(state, target.clone())?.intersect(bounds);
            (last, tests) = (Some(target), tests + 1);
        }
        Ok(None)
    }

    /// Finds the values of every other state on a play from `state`, each with a guess from those after it.
    fn scout(&mut self, state: &[u64]) -> Result<Aim<S::Score>, Stop> {
        let (mut aim, mut further) = (Aim::Halve, None);
        for state in self.shared.known_play(state)?.iter().skip(2).step_by(2).rev() {
            let value = self.close_in(state, aim)?.expect("no value was ruled out");
            aim = further.and_then(|further| Guess::new::<S>(&value, &further)).map_or(Aim::Halve, Aim::Near);
            further = Some(value);
        }
        Ok(aim)
    }

    /// Bounds that settle whether the value of `state` reaches `target`.
    fn test(&mut self, state: &[u64], target: S::Score) -> Result<Bounds<S::Score>, Stop> {
        self.shared.tests += 1;
        let Self { shared, provers, busy } = self;
        let test = Test { state, target, outcome: OnceLock::new() };
        shared.work(&mut provers[0], &test, &[], true);
        while test.outcome.get().is_none() {
            if provers[0].effort.states < shared.settings.alone || rayon::current_num_threads() == 1 {
                shared.work(&mut provers[0], &test, &[], false);
                continue;
            }
            provers.resize_with(rayon::current_num_threads(), || Prover::new(shared.game, shared.budget));
            busy.resize_with(MARKS * provers.len(), AtomicU64::default);
            provers.par_iter_mut().with_max_len(1).for_each(|prover| {
                // The first starts again too, to mark its line. The table has what it found so far.
                let mut begin = true;
                while test.outcome.get().is_none() {
                    shared.work(prover, &test, busy, std::mem::take(&mut begin));
                }
            });
            busy.clear();
        }
        match test.outcome.into_inner().expect("the loop has ended") {
            Err(Stop::Failed(Error::Budget { .. })) => Err(Stop::Failed(Error::Budget { sample: provers[0].sample() })),
            outcome => outcome,
        }
    }
}

impl<'a, G: Game, S: Scale> Shared<'a, G, S> {
    fn table(&self) -> Arc<(Table, Claim<'a>)> {
        self.table.lock().expect(UNPOISONED).clone()
    }

    /// Lets `prover` work on `test` for a short while.
    fn work<const WIDTH: usize>(
        &self,
        prover: &mut Prover<'a, G, S, WIDTH>,
        test: &Test<S::Score>,
        busy: &[AtomicU64],
        begin: bool,
    ) {
        let before = prover.effort;
        let table = self.table();
        let Bounds { low, high } = S::range();
        let fault = self.settings.fault_is_best.map(|best| if best { high } else { low });
        let context = Context { scale: &self.scale, table: &table.0, busy, fault: fault.as_ref(), test: self.tests };
        let mut outcome = if begin { prover.begin(&context, test.state, &test.target) } else { Ok(None) };
        for _ in 0..STEPS {
            if !matches!(outcome, Ok(None)) || test.outcome.get().is_some() {
                break;
            }
            outcome = if self.budget.is_stopped() { Err(Halt::Budget.into()) } else { prover.advance(&context, STEP) };
        }
        let slots = table.0.slots();
        drop(table);

        self.budget.add_states(prover.effort.states - before.states);
        if slots >= CACHED_SLOTS {
            prover.add_near_table();
        }
        let added = match slots < CACHED_SLOTS {
            true => prover.effort.stored - before.stored,
            false => prover.effort.valuable - before.valuable,
        };
        if 2 * (self.stored.fetch_add(added, Relaxed) + added) > slots as u64 && self.may_grow.swap(false, Relaxed) {
            self.may_grow.store(self.grow(slots), Relaxed);
        }
        let outcome = self.consider_graph(prover).and(outcome);
        if let Some(outcome) = outcome.transpose() {
            // Whoever comes second has nothing to add.
            let _ = test.outcome.set(outcome);
        }
    }

    /// The states of a play from `state` through the first option that pays nothing and that the table holds, which
    /// shows that tests have had work to do there.
    fn known_play(&self, state: &[u64]) -> Result<Vec<Vec<u64>>, Stop> {
        let table = self.table();
        let is_known = |key: &[u64]| !table.0.buckets_of(self.layout).at(hash(key)).get(key).is_blank();
        let (mut scratch, mut edges) = (self.game.scratch(), Edges::new(self.game.shape()));
        let mut play = vec![state.to_vec()];
        while play.len() < LONGEST_SCOUTING {
            edges.clear();
            self.game.expand(&mut scratch, &play[play.len() - 1], &mut edges)?;
            let free = edges.iter().filter(|edge| edge.step() == Step::Goto && edge.reward(0) == Number::ZERO);
            let Some(next) = free.map(Edge::key).find(|key| is_known(key)) else { break };
            play.push(next.to_vec());
        }
        Ok(play)
    }

    /// Enlarges the table, unless another thread has done so since it had `slots`. Returns whether there was room.
    ///
    /// The other threads work on meanwhile: what they store too late for the copy costs less than a wait would.
    fn grow(&self, slots: usize) -> bool {
        let (table, _) = &*self.table();
        if table.slots() != slots {
            return true;
        }
        let bytes = self.layout.bucket_bytes();
        let growth = if slots < CACHED_SLOTS / 8 { 4 } else { 2 };
        // Both tables are alive for a moment, and the lines and other solvers need room too.
        let spare = self.budget.spare().saturating_sub(UNCHARGED.min(self.budget.memory() / 8 * 7));
        let room = self.settings.table.saturating_sub(table.buckets() * bytes).min(spare / 4 * 3);
        let buckets = (growth * table.buckets()).min(room / bytes);
        let claim =
            (buckets > table.buckets() / 4 * 5).then(|| Claim::new(self.budget, buckets * bytes).ok()).flatten();
        let Some(larger) = claim.and_then(|claim| Some((table.resized(self.layout, buckets)?, claim))) else {
            return false;
        };
        *self.table.lock().expect(UNPOISONED) = Arc::new(larger);
        true
    }

    fn consider_graph<const WIDTH: usize>(&self, prover: &Prover<'a, G, S, WIDTH>) -> Result<(), Stop> {
        match self.settings.rival {
            Some(cases) if Survey::is_called_for(cases, prover.effort, prover.depth(), prover.plies.transposes()) => {
                // If it is taken, another thread is at it.
                self.survey.try_lock().map_or(Ok(()), |mut survey| survey.run(self.game, cases, prover.effort))
            }
            _ => Ok(()),
        }
    }
}

impl<G: Game, S: Scale, const WIDTH: usize> Narrow for Engine<'_, G, S, WIDTH> {
    fn value(&mut self, state: &[u64], only: Option<&Quantity>) -> Result<Option<Quantity>, Stop> {
        let only = only.map(S::score).transpose()?;
        let aim = match only {
            Some(only) => Aim::Only(only),
            None if S::REWARDS => Aim::Scout { after: self.effort().states + SCOUTED },
            None => Aim::Halve,
        };
        Ok(self.close_in(state, aim)?.map(S::quantity))
    }

    fn effort(&self) -> Effort {
        self.provers.iter().map(|prover| prover.effort).fold(Effort::default(), Effort::plus)
    }
}
