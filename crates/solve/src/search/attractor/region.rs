//! The part of a duel's graph that has been looked at, and what is proved of its states.

use std::ops::{Index, IndexMut};

use foregone_exact::{Allowance, Claim};

use super::order::Name;
use crate::search::Stop;
use crate::search::prover::Effort;
use crate::store::Store;
use crate::{Budget, Edges, Game, Node, Step};

/// The index of a state.
pub(super) type Id = u32;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Player {
    #[default]
    Maximiser,
    Minimiser,
}

/// Whether a player can force a win.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Verdict {
    #[default]
    Open,
    Won,
    /// The other player can hold a draw at least.
    Held,
}

#[derive(Clone, Default)]
pub(super) struct State {
    /// Where its options begin and end, once it is expanded.
    options: [u32; 2],
    /// The end of the list of its watchers in the current pass.
    pub watches: u32,
    pub is_visited: bool,
    /// A forced step counts as the maximiser's.
    pub mover: Player,
    verdicts: [Verdict; 2],
}

/// An option that leads to a state.
#[derive(Clone, Copy)]
pub(super) struct Arc {
    pub to: Id,
    pub name: Name,
}

pub(super) struct Region<'a, G: Game> {
    game: &'a G,
    budget: &'a Budget,
    scratch: G::Scratch,
    edges: Edges,
    /// What a fault scores, in half points.
    fault: Option<u64>,
    /// One more than each key's [`Id`].
    ids: Store<'a, Id>,
    width: usize,
    keys: Vec<u64>,
    states: Vec<State>,
    arcs: Vec<Arc>,
    pub effort: Effort,
    memory: Claim<'a>,
}

impl<'a, G: Game> Region<'a, G> {
    pub(super) fn new(game: &'a G, budget: &'a Budget, fault_is_best: Option<bool>) -> Result<Self, Stop> {
        let shape = game.shape();
        Ok(Self {
            game,
            budget,
            scratch: game.scratch(),
            edges: Edges::new(shape),
            fault: fault_is_best.map(|is_best| if is_best { 2 } else { 0 }),
            ids: Store::new(shape.width, budget)?,
            width: shape.width,
            keys: Vec::new(),
            states: Vec::new(),
            arcs: Vec::new(),
            effort: Effort::default(),
            memory: Claim::empty(budget),
        })
    }

    pub(super) fn id(&mut self, key: &[u64]) -> Result<Id, Stop> {
        let next = Id::try_from(self.states.len() + 1).map_err(|_| Stop::HandOver)?;
        let found = self.ids.get_or_insert(key, next)?;
        if found.is_none() {
            self.keys.extend(key.iter().copied());
            self.states.push(State::default());
        }
        Ok(found.unwrap_or(next) - 1)
    }

    #[inline]
    pub(super) fn verdict(&self, state: Id, player: Player) -> Verdict {
        self[state].verdicts[player as usize]
    }

    /// Records a verdict, unless the state has one.
    #[inline]
    pub(super) fn settle(&mut self, state: Id, player: Player, verdict: Verdict) {
        let verdicts = &mut self[state].verdicts;
        if verdicts[player as usize] == Verdict::Open {
            if verdict == Verdict::Won {
                *verdicts = [Verdict::Held; 2];
            }
            verdicts[player as usize] = verdict;
        }
    }

    /// The options of all expanded states.
    pub(super) fn options(&self) -> usize {
        self.arcs.len()
    }

    #[inline]
    pub(super) fn options_of(&self, state: Id) -> &[Arc] {
        let [start, end] = self[state].options;
        &self.arcs[start as usize..end as usize]
    }

    /// Lists the options of an open state, unless it has them, and settles what those that end the play settle.
    /// `beside` is the bytes to claim on top of the region's own.
    pub(super) fn expand(&mut self, state: Id, beside: usize) -> Result<(), Stop> {
        self.budget.check()?;
        if !self.options_of(state).is_empty() {
            return Ok(());
        }
        self.edges.clear();
        let key = &self.keys[state as usize * self.width..][..self.width];
        let (mover, other) = match self.game.expand(&mut self.scratch, key, &mut self.edges)? {
            Node::Min => (Player::Minimiser, Player::Maximiser),
            Node::Max => (Player::Maximiser, Player::Minimiser),
            Node::Chance if self.edges.iter().len() == 1 => (Player::Maximiser, Player::Minimiser),
            _ => return Err(Stop::HandOver),
        };
        self[state].mover = mover;
        self.effort.states += 1;
        self.budget.add_states(1);
        let own = size_of_val(&self.keys[..]) + size_of_val(&self.states[..]) + size_of_val(&self.arcs[..]);
        self.memory.resize(own + beside)?;
        match self.best_ending(mover)? {
            2 => {
                self.settle(state, mover, Verdict::Won);
                return Ok(());
            }
            1 => self.settle(state, other, Verdict::Held),
            _ => {}
        }
        self.add_options(state)
    }

    /// The mover's half points from the best edge that ends the play, if there is one, and else 0.
    fn best_ending(&mut self, mover: Player) -> Result<u64, Stop> {
        let own = |score: u64| if mover == Player::Maximiser { score } else { 2 - score };
        let (mut best, mut is_faulty) = (0, false);
        for edge in self.edges.iter() {
            match (edge.step(), self.fault) {
                (Step::Goto, _) => self.ids.prefetch(edge.key()),
                (Step::Return, _) => best = best.max(own(edge.reward(0).word())),
                (Step::Fault, Some(score)) => best = best.max(own(score)),
                (Step::Fault, None) => is_faulty = true,
                (Step::Reject | Step::Part, _) => return Err(Stop::HandOver),
            }
        }
        if is_faulty && best < 2 { Err(Stop::Fault(Vec::new())) } else { Ok(best) }
    }

    fn add_options(&mut self, state: Id) -> Result<(), Stop> {
        let edges = std::mem::replace(&mut self.edges, Edges::new(self.game.shape()));
        let (start, maximising, mut eldest) = (self.arcs.len(), self[state].mover == Player::Maximiser, None);
        for key in edges.iter().filter(|edge| edge.step() == Step::Goto).map(|edge| edge.key()) {
            let arc = Arc { to: self.id(key)?, name: Name::new(key, eldest.get_or_insert(key), maximising) };
            self.arcs.push(arc);
        }
        self.edges = edges;
        self[state].options = [start as u32, u32::try_from(self.arcs.len()).map_err(|_| Stop::HandOver)?];
        Ok(())
    }

    pub(super) fn sample(&self) -> Vec<Vec<u64>> {
        self.ids.sample()
    }
}

impl<G: Game> Index<Id> for Region<'_, G> {
    type Output = State;

    #[inline]
    fn index(&self, state: Id) -> &State {
        &self.states[state as usize]
    }
}

impl<G: Game> IndexMut<Id> for Region<'_, G> {
    #[inline]
    fn index_mut(&mut self, state: Id) -> &mut State {
        &mut self.states[state as usize]
    }
}
