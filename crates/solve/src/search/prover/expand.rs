//! Expands states, and searches small subtrees that need no table.

use super::frame::Choosing;
use super::{KEY, Prover, REWARD, Settled};
use crate::search::Stop;
use crate::search::scale::{Bounds, Scale};
use crate::{Ending, Game, Node, Step};

pub(super) const GOTO: u64 = Step::Goto as u64;
pub(super) const RETURN: u64 = Step::Return as u64;
pub(super) const FAULT: u64 = Step::Fault as u64;

/// The levels that a plunge may use the thread's own stack for.
const PLUNGE_DEPTH: u32 = 24;

impl<G: Game, S: Scale, const WIDTH: usize> Prover<'_, G, S, WIDTH> {
    /// Appends the edges of the state at the end of `edge`, and deals with those that end the play. Also returns whether
    /// there are others.
    #[inline(always)]
    pub(super) fn expand(&mut self, edge: usize, target: S::Score) -> Result<(Choosing<S>, bool), Stop> {
        let (width, start) = (self.width(), self.edges.buffer().len());
        let stride = KEY + width;
        let key = &mut self.key[..width];
        key.copy_from_slice(&self.edges.buffer()[edge + KEY..][..width]);
        let node = self.game.expand(&mut self.scratch, key, &mut self.edges)?;
        let words = &self.edges.buffer()[start..];
        let (edges, maximising) = (words.len() / stride, node != Node::Min);
        self.effort.states += 1;
        self.work += edges as u64;
        if !matches!(node, Node::Max | Node::Min) && (node != Node::Chance || edges != 1) {
            return Err(Stop::HandOver);
        }
        let (mut leaves, mut best) = (0, if maximising { S::range().low } else { S::range().high });
        for edge in Split(words, stride).filter(|edge| edge[0] == RETURN) {
            let score = S::read(self.game, edge[REWARD])?;
            (leaves, best) = (leaves + 1, if maximising { best.max(score) } else { best.min(score) });
        }
        self.effort.leaves += leaves as u64;
        Ok((Choosing { maximising, target, found: Bounds::exactly(best) }, leaves != edges))
    }

    /// The value of the state at the end of `edge`, if the game has a short cut to it.
    #[inline(always)]
    fn best_ending(&mut self, edge: usize) -> Option<S::Score> {
        let width = self.width();
        let key = &self.edges.buffer()[edge + KEY..][..width];
        let Ending { score, options } = self.game.best_ending(&mut self.scratch, key)?;
        self.effort.states += 1;
        self.effort.leaves += options;
        self.work += options;
        Some(S::small(score))
    }

    /// Tries the options from `start` on in order, by plain recursion. It gives up at a fault, at too great a depth, or
    /// once the work done passes `limit`; the edges are then as they were.
    #[inline(always)]
    pub(super) fn plunge(&mut self, start: usize, choosing: Choosing<S>, depth: u32, limit: u64) -> Settled<S> {
        let Choosing { maximising, target, found } = choosing;
        match maximising {
            true => self.plunge_for::<true>(start, target, found.low, depth, limit),
            false => self.plunge_for::<false>(start, target, found.low, depth, limit),
        }
    }

    /// `leaf` is the best score among the edges that end the play.
    fn plunge_for<const MAXIMISING: bool>(
        &mut self,
        start: usize,
        target: S::Score,
        leaf: S::Score,
        depth: u32,
        limit: u64,
    ) -> Settled<S> {
        let mut choosing = Choosing::<S> { maximising: MAXIMISING, target, found: Bounds::exactly(leaf) };
        let (stride, end) = (KEY + self.width(), self.edges.buffer().len());
        let (mut next, ply) = (start, 1 << ((self.line.len() as u32 + depth) % u64::BITS));
        while next < end && !choosing.is_cut() {
            let (edge, words) = (next, &self.edges.buffer()[next..][..stride]);
            next += stride;
            match words[0] {
                GOTO => {}
                RETURN => continue,
                _ => return Ok(None),
            }
            let reward = S::read(self.game, words[REWARD])?;
            if self.last_plies & ply != 0
                && let Some(score) = self.best_ending(edge)
            {
                choosing.include(S::with_reward(Bounds::exactly(score), &reward)?);
                continue;
            }
            let (below, unseen) = self.expand(edge, S::without_reward(&choosing.target, &reward)?)?;
            self.last_plies = if unseen { self.last_plies & !ply } else { self.last_plies | ply };
            let bounds = if !unseen {
                Some(below.found)
            } else if depth < PLUNGE_DEPTH && self.work < limit {
                self.plunge(end, below, depth + 1, limit)?
            } else {
                None
            };
            self.edges.buffer().truncate(end);
            let Some(bounds) = bounds else { return Ok(None) };
            choosing.include(S::with_reward(bounds, &reward)?);
        }
        Ok(Some(choosing.bounds(next < end)))
    }
}

/// The edges in some words, given their stride. Unlike `chunks_exact` it needs no division, which matters for so few.
pub(super) struct Split<'w>(pub &'w [u64], pub usize);

impl<'w> Iterator for Split<'w> {
    type Item = &'w [u64];

    #[inline(always)]
    fn next(&mut self) -> Option<&'w [u64]> {
        self.0.split_off(..self.1)
    }
}
