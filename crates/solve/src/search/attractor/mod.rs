//! Solves a duel whose positions can repeat, from only the part of its graph that a proof needs.
//!
//! It asks of each player in turn whether they can force a win. That *attacker* needs all options of its own states
//! looked at, but the defender only one: it *watches* an option until that turns out to be lost, and then picks another.
//! Wins spread back to the watchers. Once nothing is left to look at, the defender can stay for ever among the states
//! that were visited and not won.

mod order;
mod region;
mod watches;

use order::Merits;
use region::{Id, Player, Region, Verdict};
use watches::Watches;

use super::Stop;
use super::engine::Narrow;
use super::prover::Effort;
use crate::{Budget, Game, Quantity};

/// The options that the first pass may look at. Early choices are the worst informed, so a pass that runs out begins
/// again at the root, with [`GROWTH`] times as many.
const FIRST_PASS: usize = 1 << 13;
const GROWTH: usize = 3;
/// After looking at each option this many times on average, the whole graph is likely to be cheaper.
const PATIENCE: usize = 32;

pub(super) struct Attractor<'a, G: Game> {
    region: Region<'a, G>,
    merits: Merits,
    /// The options looked at in all passes.
    work: usize,
    watches: Watches,
    /// The states to visit, the last one first, each with a state that watches it.
    waiting: Vec<(Id, Id)>,
    /// States that watch one that has just been won.
    alerted: Vec<Id>,
    /// Room for the options of one state, each after its merit.
    ranked: Vec<(f32, Id)>,
}

impl<'a, G: Game> Attractor<'a, G> {
    /// `fault_is_best` is as in [`Settings`](super::engine::Settings), but [`Stop::Fault`] comes without its play.
    pub(super) fn new(game: &'a G, budget: &'a Budget, fault_is_best: Option<bool>) -> Result<Self, Stop> {
        let (region, merits) = (Region::new(game, budget, fault_is_best)?, Merits::new());
        let (work, watches, waiting, alerted, ranked) = Default::default();
        Ok(Self { region, merits, work, watches, waiting, alerted, ranked })
    }

    fn half_points(&mut self, state: &[u64]) -> Result<u8, Stop> {
        let root = self.region.id(state)?;
        if self.can_force_win(Player::Maximiser, root)? {
            return Ok(2);
        }
        Ok(u8::from(!self.can_force_win(Player::Minimiser, root)?))
    }

    fn can_force_win(&mut self, attacker: Player, root: Id) -> Result<bool, Stop> {
        let mut allowance = FIRST_PASS;
        while self.region.is_open(root, attacker) {
            if self.work > PATIENCE * (self.region.options() + FIRST_PASS) {
                return Err(Stop::HandOver);
            }
            let is_closed = self.pass(attacker, root, self.work + allowance)?;
            for state in self.watches.drain().chain([root]) {
                if self.region.set_visited(state, false) && is_closed {
                    self.region.settle(state, attacker, Verdict::Held);
                }
            }
            allowance *= GROWTH;
        }
        Ok(self.region.verdict(root, attacker) == Verdict::Won)
    }

    /// One attempt at a proof, depth first. Returns whether nothing was left to look at, before the work passed `limit`
    /// and before the root had a verdict.
    fn pass(&mut self, attacker: Player, root: Id, limit: usize) -> Result<bool, Stop> {
        self.waiting.clear();
        self.waiting.push((root, root));
        while let Some((state, watcher)) = self.waiting.pop() {
            let is_open = |state| self.region.is_open(state, attacker);
            if self.work > limit || !is_open(root) {
                return Ok(false);
            }
            if !is_open(state) || !is_open(watcher) || self.region.set_visited(state, true) {
                continue;
            }
            self.region.expand(state, self.watches.bytes() + size_of_val(&self.waiting[..]))?;
            self.visit(attacker, state)?;
            while let Some(watcher) = self.alerted.pop() {
                if self.region.is_open(watcher, attacker) {
                    self.visit(attacker, watcher)?;
                }
            }
        }
        Ok(true)
    }

    /// Settles an expanded state, or makes it watch the options that it depends on.
    fn visit(&mut self, attacker: Player, state: Id) -> Result<(), Stop> {
        if self.region.is_open(state, attacker) {
            let verdict = self.rank_options(attacker, state);
            self.region.settle(state, attacker, verdict);
        }
        match self.region.verdict(state, attacker) {
            Verdict::Won => self.alerted.extend(self.watches.watchers(state)),
            Verdict::Held => {}
            Verdict::Open => {
                for &(_, option) in &self.ranked {
                    self.watches.add(state, option)?;
                    if !self.region.is_visited(option) {
                        self.waiting.push((option, state));
                    }
                }
            }
        }
        Ok(())
    }

    /// What the options of `state` show. If that is open, those to watch are left in `ranked`, the best last.
    fn rank_options(&mut self, attacker: Player, state: Id) -> Verdict {
        let Self { region, merits, work, ranked, .. } = self;
        let (options, attacks) = (region.options_of(state), region.mover(state) == attacker);
        let (good, bad) = if attacks { (Verdict::Won, Verdict::Held) } else { (Verdict::Held, Verdict::Won) };
        *work += options.len() + 1;
        let is_won = |to| region.verdict(to, attacker) == Verdict::Won;
        merits.learn(options.iter().map(|option| (option.name, is_won(option.to) == attacks)));
        ranked.clear();
        for option in options.iter().rev() {
            match region.verdict(option.to, attacker) {
                // A defender who goes back to a visited state adds nothing to the proof.
                Verdict::Open if !attacks && region.is_visited(option.to) => {
                    ranked.push((1.0 + merits.of(option.name), option.to))
                }
                Verdict::Open => ranked.push((merits.of(option.name), option.to)),
                verdict if verdict == good => return good,
                _ => {}
            }
        }
        let by_merit = |a: &(f32, Id), b: &(f32, Id)| a.0.total_cmp(&b.0);
        if attacks {
            ranked.sort_by(by_merit);
        } else {
            let best = ranked.drain(..).max_by(by_merit);
            ranked.extend(best);
        }
        if ranked.is_empty() { bad } else { Verdict::Open }
    }
}

impl<G: Game> Narrow for Attractor<'_, G> {
    fn value(&mut self, state: &[u64], only: Option<&Quantity>) -> Result<Option<Quantity>, Stop> {
        let value = self.half_points(state).map_err(|stop| match stop {
            Stop::Failed(error) => Stop::Failed(error.with_sample(|| self.region.sample())),
            stop => stop,
        })?;
        Ok(Some(Quantity::Finite(value.into())).filter(|value| only.is_none_or(|only| only == value)))
    }

    fn effort(&self) -> Effort {
        Effort { states: self.region.expansions(), ..Effort::default() }
    }
}
