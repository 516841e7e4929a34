//! Expands states, and searches small subtrees that need no table.

use super::frame::Choosing;
use super::{KEY, Prover, REWARD, Settled};
use crate::search::Stop;
use crate::search::scale::{Bounds, Scale};
use crate::{Game, Node, Number, Step};

pub(super) const GOTO: u64 = Step::Goto as u64;
pub(super) const RETURN: u64 = Step::Return as u64;
pub(super) const FAULT: u64 = Step::Fault as u64;

/// The levels that a plunge may use the thread's own stack for.
const PLUNGE_DEPTH: u32 = 24;

pub(super) enum Expanded<S: Scale> {
    /// The edges that end the play settle the test, and all edges are gone again.
    Settled(Bounds<S::Score>),
    /// Those edges have been dealt with, and there are others.
    Open(Choosing<S>),
}

impl<G: Game, S: Scale, const WIDTH: usize> Prover<'_, G, S, WIDTH> {
    /// Appends the edges of the state at the end of `edge`.
    #[inline(always)]
    pub(super) fn expand(&mut self, edge: usize, target: S::Score) -> Result<Expanded<S>, Stop> {
        let (width, start) = (self.width(), self.edges.buffer().len());
        let stride = KEY + width;
        let key = &mut self.key[..width];
        key.copy_from_slice(&self.edges.buffer()[edge + KEY..][..width]);
        let node = self.game.expand(&mut self.scratch, key, &mut self.edges)?;
        self.effort.states += 1;
        let words = &self.edges.buffer()[start..];
        self.work += (words.len() / stride) as u64;
        let maximising = node != Node::Min;
        if !matches!(node, Node::Max | Node::Min) && (node != Node::Chance || words.len() != stride) {
            return Err(Stop::HandOver);
        }

        let (leaves, best) = Self::best_leaf(self.game, words, stride, maximising)?;
        self.effort.leaves += leaves as u64;
        let choosing = Choosing { maximising, target, found: Bounds::exactly(best) };
        let unseen = leaves * stride != words.len();
        if unseen && !choosing.is_cut() {
            return Ok(Expanded::Open(choosing));
        }
        self.edges.buffer().truncate(start);
        Ok(Expanded::Settled(choosing.bounds(unseen)))
    }

    /// The number of edges that end the play, and the best of their scores.
    #[inline(always)]
    fn best_leaf(game: &G, words: &[u64], stride: usize, maximising: bool) -> Result<(usize, S::Score), Stop> {
        let worst = if maximising { S::range().low } else { S::range().high };
        let edges = words.chunks_exact(stride);
        let (any, all) = edges.clone().fold((0, RETURN), |(any, all), edge| (any | edge[0], all & edge[0]));
        if any == GOTO {
            return Ok((0, worst));
        }
        // Most expansions are of states whose every option ends the play with a small integer.
        if any == all {
            let scores = edges.clone().map(|edge| edge[REWARD] as i64);
            let (low, high) = scores.fold((i64::MAX, i64::MIN), |(low, high), score| (low.min(score), high.max(score)));
            if high < Number::SMALL.end {
                return Ok((edges.len(), S::read(game, if maximising { high } else { low } as u64)?));
            }
        }
        edges.filter(|edge| edge[0] == RETURN).try_fold((0, worst), |(leaves, best), edge| {
            let score = S::read(game, edge[REWARD])?;
            Ok((leaves + 1, if maximising { best.max(score) } else { best.min(score) }))
        })
    }

    /// Tries the options from `start` on in order, by plain recursion. It gives up at a fault, at too great a depth, or
    /// once the work done passes `limit`; the edges are then as they were.
    pub(super) fn plunge(&mut self, start: usize, mut choosing: Choosing<S>, depth: u32, limit: u64) -> Settled<S> {
        let (stride, end) = (KEY + self.width(), self.edges.buffer().len());
        let mut next = start;
        while next < end && !choosing.is_cut() {
            let (edge, words) = (next, self.edges.buffer());
            next += stride;
            match words[edge] {
                GOTO => {}
                RETURN => continue,
                _ => return Ok(None),
            }
            let reward = S::read(self.game, words[edge + REWARD])?;
            let bounds = match self.expand(edge, S::without_reward(&choosing.target, &reward)?)? {
                Expanded::Settled(bounds) => bounds,
                Expanded::Open(below) => {
                    let affordable = depth < PLUNGE_DEPTH && self.work < limit;
                    let bounds = if affordable { self.plunge(end, below, depth + 1, limit)? } else { None };
                    self.edges.buffer().truncate(end);
                    let Some(bounds) = bounds else { return Ok(None) };
                    bounds
                }
            };
            choosing.include(S::with_reward(bounds, &reward)?);
        }
        Ok(Some(choosing.bounds(next < end)))
    }
}
