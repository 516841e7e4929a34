//! Picks an engine for a game, and changes it when scores outgrow it, a position repeats or a fault turns up.
//!
//! Which faults a search meets depends on how its threads interleave, and the outcome must not. So a fault is reported
//! if the search meets it before any other thread has started, or else if the value depends on what faults would score.

use foregone_exact::Allowance;

use super::Stop;
use super::attractor::Attractor;
use super::engine::{Engine, Narrow, Settings};
use super::prover::Effort;
use super::scale::{Fractions, HalfPoints, Integers, Scale, exact, plus};
use crate::{Budget, Edges, Game, Kind, Quantity, Step};

/// About a millisecond's worth of expansions.
const ALONE: u64 = 1 << 14;

/// What the engines have to cope with.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Plain,
    /// Scores that do not fit a word.
    Fractions,
    /// Positions that repeat.
    Cyclic,
}

pub(super) struct Valuer<'a, G: Game> {
    game: &'a G,
    budget: &'a Budget,
    scratch: G::Scratch,
    edges: Edges,
    pub(super) settings: Settings,
    /// Whether it may go on with an [`Attractor`] when a position repeats.
    pub(super) allows_repeats: bool,
    form: Form,
    /// Whether a fault was met and not reported.
    faulty: bool,
    /// One engine, or two that give faults the worst and the best score. They are made when they are first needed.
    engines: Vec<Box<dyn Narrow + 'a>>,
    /// That of the engines that were dropped.
    spent: Effort,
}

impl<'a, G: Game> Valuer<'a, G> {
    /// `rival` is the number of cases, if the graph may take them over for being cheaper.
    pub(super) fn new(game: &'a G, budget: &'a Budget, rival: Option<usize>) -> Self {
        let table = budget.memory();
        Self {
            game,
            budget,
            scratch: game.scratch(),
            edges: Edges::new(game.shape()),
            settings: Settings { alone: ALONE, table, fault_is_best: None, rival },
            allows_repeats: false,
            form: Form::Plain,
            faulty: false,
            engines: Vec::new(),
            spent: Effort::default(),
        }
    }

    pub(super) fn effort(&self) -> Effort {
        self.engines.iter().map(|engine| engine.effort()).fold(self.spent, Effort::plus)
    }

    pub(super) fn has_met_repeat(&self) -> bool {
        self.form == Form::Cyclic
    }

    pub(super) fn case(&mut self, case: usize) -> Result<Quantity, Stop> {
        self.budget.check()?;
        self.edges.clear();
        self.game.start(&mut self.scratch, case, &mut self.edges)?;
        let start = self.edges.iter().next().ok_or(Stop::HandOver)?;
        let reward = || exact(self.game, start.reward(0).word());
        match start.step() {
            Step::Return => Ok(reward()),
            Step::Goto => {
                let (reward, state) = (reward(), start.key().to_vec());
                plus(self.state(&state)?, &reward)
            }
            Step::Fault => Err(Stop::Fault(Vec::new())),
            Step::Reject | Step::Part => Err(Stop::HandOver),
        }
    }

    pub(super) fn state(&mut self, state: &[u64]) -> Result<Quantity, Stop> {
        Ok(self.narrow(state, None)?.expect("no value was ruled out"))
    }

    /// Cheaper than finding the value, if it is another.
    pub(super) fn has_value(&mut self, state: &[u64], value: &Quantity) -> Result<bool, Stop> {
        Ok(self.narrow(state, Some(value))?.is_some())
    }

    /// From now on, faults are reported only if the value depends on them. Returns whether that is a change.
    pub(super) fn tolerate_faults(&mut self) -> bool {
        let changed = !std::mem::replace(&mut self.faulty, true);
        if changed {
            self.drop_engines();
        }
        changed
    }

    fn narrow(&mut self, state: &[u64], only: Option<&Quantity>) -> Result<Option<Quantity>, Stop> {
        loop {
            match self.attempt(state, only) {
                Err(Stop::Outgrown) if self.form == Form::Plain => self.change_to(Form::Fractions),
                Err(Stop::Repeats) if self.allows_repeats => self.change_to(Form::Cyclic),
                Err(Stop::Fault(_)) if !self.faulty && self.engines[0].effort().states >= self.settings.alone => {
                    self.tolerate_faults();
                }
                // The graph finds the shortest play to it.
                Err(Stop::Fault(_)) if self.has_met_repeat() => return Err(Stop::HandOver),
                outcome => return outcome,
            }
        }
    }

    fn attempt(&mut self, state: &[u64], only: Option<&Quantity>) -> Result<Option<Quantity>, Stop> {
        if self.engines.is_empty() {
            let faults: &[_] = if self.faulty { &[Some(false), Some(true)] } else { &[None] };
            let table = self.settings.table / faults.len();
            let engine = |&fault_is_best| self.engine(Settings { fault_is_best, table, ..self.settings });
            self.engines = faults.iter().map(engine).collect::<Result<_, _>>()?;
        }
        let value = self.engines[0].value(state, only)?;
        if !self.faulty || self.engines[1].value(state, only)? == value {
            return Ok(value);
        }
        // No proof of the value avoids every fault, so one thread is sure to meet one, and always the same.
        self.drop_engines();
        self.engine(Settings { alone: u64::MAX, ..self.settings })?.value(state, only)
    }

    fn change_to(&mut self, form: Form) {
        self.form = form;
        self.drop_engines();
    }

    fn drop_engines(&mut self) {
        self.spent = self.effort();
        self.engines.clear();
    }

    fn engine(&self, settings: Settings) -> Result<Box<dyn Narrow + 'a>, Stop> {
        match (self.game.shape().kind, self.game.shape().width) {
            _ if self.has_met_repeat() => Ok(Box::new(Attractor::new(self.game, self.budget, settings.fault_is_best)?)),
            _ if self.form == Form::Fractions => self.boxed::<_, 0>(Fractions::new(self.budget), settings),
            (Kind::Duel, 1) => self.boxed::<_, 1>(HalfPoints, settings),
            (Kind::Duel, 2) => self.boxed::<_, 2>(HalfPoints, settings),
            (Kind::Duel, _) => self.boxed::<_, 0>(HalfPoints, settings),
            (_, 1) => self.boxed::<_, 1>(Integers, settings),
            (_, 2) => self.boxed::<_, 2>(Integers, settings),
            _ => self.boxed::<_, 0>(Integers, settings),
        }
    }

    fn boxed<S: Scale + 'a, const WIDTH: usize>(
        &self,
        scale: S,
        settings: Settings,
    ) -> Result<Box<dyn Narrow + 'a>, Stop> {
        Ok(Box::new(Engine::<G, S, WIDTH>::new(self.game, self.budget, scale, settings)?))
    }
}
