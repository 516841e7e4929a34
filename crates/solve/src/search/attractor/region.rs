//! The part of a duel's graph that has been looked at, and what is proved of its states.

use foregone_exact::{Allowance, Claim};

use super::order::Name;
use crate::search::Stop;
use crate::store::Store;
use crate::{Budget, Edge, Edges, Game, Node, Step};

/// The index of a state.
pub(super) type Id = u32;

/// The memory that is claimed at a time.
const CLAIM: usize = 1 << 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Player {
    Maximiser,
    Minimiser,
}

/// Whether a player can force a win.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Verdict {
    Open,
    Won,
    /// The other player can hold a draw at least.
    Held,
}

/// A state's flags are one byte, so that those of millions stay in the cache. The low four bits are its two verdicts.
const VISITED: u8 = 1 << 4;
const EXPANDED: u8 = 1 << 5;
/// A forced step counts as the maximiser's.
const MINIMISING: u8 = 1 << 6;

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
    states: States<'a>,
    arcs: Vec<Arc>,
    expansions: u64,
    memory: Claim<'a>,
    claimed: usize,
}

struct States<'a> {
    /// One more than each key's [`Id`].
    ids: Store<'a, Id>,
    keys: Vec<u64>,
    flags: Vec<u8>,
    /// Where each one's arcs begin and end.
    spans: Vec<[u32; 2]>,
}

impl States<'_> {
    #[inline]
    fn id(&mut self, key: &[u64]) -> Result<Id, Stop> {
        let next = Id::try_from(self.flags.len() + 1).map_err(|_| Stop::HandOver)?;
        let found = self.ids.get_or_insert(key, next)?;
        if found.is_none() {
            self.keys.extend(key.iter().copied());
            self.flags.push(0);
            self.spans.push([0; 2]);
        }
        Ok(found.unwrap_or(next) - 1)
    }
}

impl<'a, G: Game> Region<'a, G> {
    pub(super) fn new(game: &'a G, budget: &'a Budget, fault_is_best: Option<bool>) -> Result<Self, Stop> {
        let ids = Store::new(game.shape().width, budget)?;
        Ok(Self {
            game,
            budget,
            scratch: game.scratch(),
            edges: Edges::new(game.shape()),
            fault: fault_is_best.map(|is_best| if is_best { 2 } else { 0 }),
            states: States { ids, keys: Vec::new(), flags: Vec::new(), spans: Vec::new() },
            arcs: Vec::new(),
            expansions: 0,
            memory: Claim::empty(budget),
            claimed: 0,
        })
    }

    pub(super) fn id(&mut self, key: &[u64]) -> Result<Id, Stop> {
        self.states.id(key)
    }

    #[inline]
    pub(super) fn verdict(&self, state: Id, player: Player) -> Verdict {
        match self.states.flags[state as usize] >> (2 * player as u8) & 3 {
            0 => Verdict::Open,
            1 => Verdict::Won,
            _ => Verdict::Held,
        }
    }

    #[inline]
    pub(super) fn is_open(&self, state: Id, player: Player) -> bool {
        self.verdict(state, player) == Verdict::Open
    }

    /// Records a verdict, unless the state has one. A win for one player holds off the other.
    #[inline]
    pub(super) fn settle(&mut self, state: Id, player: Player, verdict: Verdict) {
        if self.is_open(state, player) {
            let other = if verdict == Verdict::Won { Verdict::Held } else { Verdict::Open };
            let shift = 2 * player as u8;
            self.states.flags[state as usize] |= (verdict as u8) << shift | (other as u8) << (2 - shift);
        }
    }

    #[inline]
    pub(super) fn is_visited(&self, state: Id) -> bool {
        self.states.flags[state as usize] & VISITED != 0
    }

    /// Returns whether it was visited before.
    #[inline]
    pub(super) fn set_visited(&mut self, state: Id, is_visited: bool) -> bool {
        let flags = &mut self.states.flags[state as usize];
        std::mem::replace(flags, *flags & !VISITED | if is_visited { VISITED } else { 0 }) & VISITED != 0
    }

    #[inline]
    pub(super) fn mover(&self, state: Id) -> Player {
        if self.states.flags[state as usize] & MINIMISING == 0 { Player::Maximiser } else { Player::Minimiser }
    }

    #[inline]
    pub(super) fn options_of(&self, state: Id) -> &[Arc] {
        let [start, end] = self.states.spans[state as usize];
        &self.arcs[start as usize..end as usize]
    }

    /// The options of all expanded states.
    pub(super) fn options(&self) -> usize {
        self.arcs.len()
    }

    pub(super) fn expansions(&self) -> u64 {
        self.expansions
    }

    pub(super) fn sample(&self) -> Vec<Vec<u64>> {
        self.states.ids.sample()
    }

    /// Lists the options of an open state, unless it has them, and settles what those that end the play settle.
    /// `beside` is the bytes to claim on top of the region's own.
    pub(super) fn expand(&mut self, state: Id, beside: usize) -> Result<(), Stop> {
        self.claim(beside)?;
        if self.states.flags[state as usize] & EXPANDED != 0 {
            return Ok(());
        }
        self.edges.clear();
        let width = self.game.shape().width;
        let key = &self.states.keys[state as usize * width..][..width];
        let (mover, other) = match self.game.expand(&mut self.scratch, key, &mut self.edges)? {
            Node::Min => (Player::Minimiser, Player::Maximiser),
            Node::Max => (Player::Maximiser, Player::Minimiser),
            Node::Chance if self.edges.iter().len() == 1 => (Player::Maximiser, Player::Minimiser),
            _ => return Err(Stop::HandOver),
        };
        self.states.flags[state as usize] |= EXPANDED | if mover == Player::Minimiser { MINIMISING } else { 0 };
        self.expansions += 1;
        self.budget.add_states(1);
        match self.best_ending(mover)? {
            2 => {
                self.settle(state, mover, Verdict::Won);
                return Ok(());
            }
            1 => self.settle(state, other, Verdict::Held),
            _ => {}
        }
        self.add_options(state, mover == Player::Maximiser)
    }

    fn claim(&mut self, beside: usize) -> Result<(), Stop> {
        let States { keys, flags, spans, .. } = &self.states;
        let bytes =
            size_of_val(&keys[..]) + flags.len() + size_of_val(&spans[..]) + size_of_val(&self.arcs[..]) + beside;
        if bytes > self.claimed {
            self.claimed = bytes.next_multiple_of(CLAIM);
            self.memory.resize(self.claimed)?;
        }
        Ok(self.budget.check()?)
    }

    /// The mover's half points from the best edge that ends the play, if there is one, and else 0.
    fn best_ending(&self, mover: Player) -> Result<u64, Stop> {
        let own = |score: u64| if mover == Player::Maximiser { score } else { 2 - score };
        let (mut best, mut is_faulty) = (0, false);
        for edge in self.edges.iter() {
            match (edge.step(), self.fault) {
                (Step::Goto, _) => {}
                (Step::Return, _) => best = best.max(own(edge.reward(0).word())),
                (Step::Fault, Some(score)) => best = best.max(own(score)),
                (Step::Fault, None) => is_faulty = true,
                (Step::Reject | Step::Part, _) => return Err(Stop::HandOver),
            }
        }
        if is_faulty && best < 2 { Err(Stop::Fault(Vec::new())) } else { Ok(best) }
    }

    fn add_options(&mut self, state: Id, maximising: bool) -> Result<(), Stop> {
        let Self { edges, states, arcs, .. } = self;
        let key = |index| Some(edges.get(index)).filter(|edge| edge.step() == Step::Goto).map(Edge::key);
        let (start, count, mut eldest) = (arcs.len(), edges.iter().len(), None);
        // Looking all up first lets their cache misses overlap.
        states.ids.get_each(count, key, |index, found| {
            if let Some(key) = key(index) {
                let name = Name::new(key, eldest.get_or_insert(key), maximising);
                arcs.push(Arc { to: found.map_or(Id::MAX, |next| next - 1), name });
            }
        });
        for (arc, key) in arcs[start..].iter_mut().zip((0..count).filter_map(key)) {
            if arc.to == Id::MAX {
                arc.to = states.id(key)?;
            }
        }
        states.spans[state as usize] = [start as u32, u32::try_from(arcs.len()).map_err(|_| Stop::HandOver)?];
        Ok(())
    }
}
