//! Solves a duel whose positions can repeat, from only the part of its graph that a proof needs.
//!
//! It asks of each player in turn whether they can force a win. That *attacker* needs all options of its own states
//! looked at, but the defender only one: it *watches* an option until that turns out to be lost, and then picks another.
//! Wins spread back to the watchers. Once nothing is left to look at, the defender can stay for ever among the states
//! that were visited and not won.

mod order;
mod region;

use order::Merits;
use region::{Id, Player, Region, Verdict};

use super::Stop;
use super::engine::Narrow;
use super::prover::Effort;
use crate::{Budget, Error, Game, Quantity};

/// The options that the first pass may look at. Early choices are the worst informed, so a pass that runs out begins
/// again at the root, with twice as many.
const FIRST_PASS: usize = 1 << 13;
/// After looking at each option this many times on average, the whole graph is likely to be cheaper.
const PATIENCE: usize = 32;

pub(super) struct Attractor<'a, G: Game> {
    region: Region<'a, G>,
    merits: Merits,
    /// The options looked at in all passes.
    work: usize,
    pass: Pass,
}

/// One attempt at a proof, depth first.
#[derive(Default)]
struct Pass {
    /// The states to visit, the last one first.
    waiting: Vec<Id>,
    /// States whose watchers are yet to learn that they are won.
    won: Vec<Id>,
    /// Linked lists. A state holds the end of its own, where 0 is the empty list.
    watches: Vec<Watch>,
    /// Room for the options of one state, each after its merit.
    ranked: Vec<(f32, Id)>,
}

#[derive(Clone, Copy)]
struct Watch {
    watcher: Id,
    watched: Id,
    earlier: u32,
}

impl<'a, G: Game> Attractor<'a, G> {
    /// `fault_is_best` is as in [`Settings`](super::engine::Settings), but [`Stop::Fault`] comes without its play.
    pub(super) fn new(game: &'a G, budget: &'a Budget, fault_is_best: Option<bool>) -> Result<Self, Stop> {
        let region = Region::new(game, budget, fault_is_best)?;
        Ok(Self { region, merits: Merits::new(), work: 0, pass: Pass::default() })
    }

    fn can_force_win(&mut self, attacker: Player, root: Id) -> Result<bool, Stop> {
        let mut allowance = FIRST_PASS;
        while self.region.verdict(root, attacker) == Verdict::Open {
            if self.work > PATIENCE * (self.region.options() + FIRST_PASS) {
                return Err(Stop::HandOver);
            }
            let is_closed = self.run_pass(attacker, root, self.work + allowance)?;
            for state in self.pass.watches.drain(..).map(|watch| watch.watched).chain([root]) {
                self.region[state].watches = 0;
                if std::mem::take(&mut self.region[state].is_visited) && is_closed {
                    self.region.settle(state, attacker, Verdict::Held);
                }
            }
            allowance *= 2;
        }
        Ok(self.region.verdict(root, attacker) == Verdict::Won)
    }

    /// Returns whether it has looked at all that it needs to, before `limit` and before the root had a verdict.
    fn run_pass(&mut self, attacker: Player, root: Id, limit: usize) -> Result<bool, Stop> {
        self.pass.waiting.clear();
        self.pass.waiting.push(root);
        while let Some(state) = self.pass.waiting.pop() {
            if self.work > limit || self.region.verdict(root, attacker) != Verdict::Open {
                return Ok(false);
            }
            let is_open = |state| self.region.verdict(state, attacker) == Verdict::Open;
            let is_needed = state == root || self.watchers(state).any(is_open);
            if self.region[state].is_visited || !is_open(state) || !is_needed {
                continue;
            }
            self.region[state].is_visited = true;
            self.region.expand(state, self.pass.bytes())?;
            self.visit(attacker, state)?;
            self.spread_wins(attacker)?;
        }
        Ok(true)
    }

    fn watchers(&self, state: Id) -> impl Iterator<Item = Id> {
        let watch = |end: u32| end.checked_sub(1).map(|index| self.pass.watches[index as usize]);
        std::iter::successors(watch(self.region[state].watches), move |last| watch(last.earlier))
            .map(|watch| watch.watcher)
    }

    fn spread_wins(&mut self, attacker: Player) -> Result<(), Stop> {
        let mut watchers = Vec::new();
        while let Some(state) = self.pass.won.pop() {
            watchers.extend(self.watchers(state));
            for watcher in watchers.drain(..) {
                if self.region.verdict(watcher, attacker) == Verdict::Open {
                    self.visit(attacker, watcher)?;
                }
            }
        }
        Ok(())
    }

    /// Settles an expanded state, or makes it watch the options that it depends on.
    fn visit(&mut self, attacker: Player, state: Id) -> Result<(), Stop> {
        if self.region.verdict(state, attacker) == Verdict::Open {
            let verdict = self.rank_options(attacker, state);
            self.region.settle(state, attacker, verdict);
        }
        match self.region.verdict(state, attacker) {
            Verdict::Won => self.pass.won.push(state),
            Verdict::Held => {}
            Verdict::Open => {
                for &(_, watched) in &self.pass.ranked {
                    let end = u32::try_from(self.pass.watches.len() + 1).map_err(|_| Stop::HandOver)?;
                    let earlier = std::mem::replace(&mut self.region[watched].watches, end);
                    self.pass.watches.push(Watch { watcher: state, watched, earlier });
                    self.pass.waiting.extend((!self.region[watched].is_visited).then_some(watched));
                }
            }
        }
        Ok(())
    }

    /// What the options of `state` show. If that is open, those to watch are left in `ranked`, the best last.
    fn rank_options(&mut self, attacker: Player, state: Id) -> Verdict {
        let Self { region, merits, work, pass: Pass { ranked, .. } } = self;
        let (options, attacks) = (region.options_of(state), region[state].mover == attacker);
        let (good, bad) = if attacks { (Verdict::Won, Verdict::Held) } else { (Verdict::Held, Verdict::Won) };
        *work += options.len() + 1;
        let is_won = |to| region.verdict(to, attacker) == Verdict::Won;
        merits.learn(options.iter().map(|option| (option.name, is_won(option.to) == attacks)));
        ranked.clear();
        for option in options.iter().rev() {
            match region.verdict(option.to, attacker) {
                Verdict::Open if !attacks && region[option.to].is_visited => {
                    ranked.push((1.0 + merits.of(option.name), option.to))
                }
                Verdict::Open => ranked.push((merits.of(option.name), option.to)),
                verdict if verdict == good => return good,
                _ => {}
            }
        }
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        if !attacks {
            ranked.drain(..ranked.len().saturating_sub(1));
        }
        if ranked.is_empty() { bad } else { Verdict::Open }
    }

    fn half_points(&mut self, state: &[u64]) -> Result<u8, Stop> {
        let root = self.region.id(state)?;
        if self.can_force_win(Player::Maximiser, root)? {
            return Ok(2);
        }
        Ok(u8::from(!self.can_force_win(Player::Minimiser, root)?))
    }
}

impl Pass {
    fn bytes(&self) -> usize {
        size_of_val(&self.watches[..]) + size_of_val(&self.waiting[..])
    }
}

impl<G: Game> Narrow for Attractor<'_, G> {
    fn value(&mut self, state: &[u64], only: Option<&Quantity>) -> Result<Option<Quantity>, Stop> {
        let value = self.half_points(state).map_err(|stop| match stop {
            Stop::Failed(error @ Error::Budget { .. }) => Stop::Failed(error.with_sample(|| self.region.sample())),
            stop => stop,
        })?;
        Ok(Some(Quantity::Finite(value.into())).filter(|value| only.is_none_or(|only| only == value)))
    }

    fn effort(&self) -> Effort {
        self.region.effort
    }
}
