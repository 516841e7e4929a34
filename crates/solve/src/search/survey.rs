//! Decides whether visiting every state is plainly cheaper than going on with the search.
//!
//! Search loses to the graph where it comes back to the same states with other targets, follows very long lines, or
//! has many cases.
//! That alone says nothing of the graph's size, so the top of the graph is surveyed breadth first.

use rustc_hash::FxHashSet;

use super::Stop;
use super::prover::Effort;
use crate::{Edges, Game, Step};

/// A search shorter than this is never worth abandoning.
const LEAST_EFFORT: u64 = 1 << 15;
/// No game with a choice of much consequence at each move can be searched to this depth.
const DEEP: usize = 1 << 12;
/// So many cases are likely to need most of a graph that they share.
pub(super) const MANY: usize = 64;
/// The search's expansions for each state of a survey.
const SHARE: u64 = 8;
const MOST_STATES: u64 = 1 << 17;

#[derive(Default)]
pub(super) struct Survey {
    /// The expansions at which the next is due.
    due: u64,
}

impl Survey {
    pub(super) fn is_called_for(cases: usize, effort: Effort, depth: usize, transposes: bool) -> bool {
        effort.states >= LEAST_EFFORT
            && (transposes && 2 * effort.repeated > effort.stored || depth > DEEP || cases > MANY)
    }

    /// Ends with [`Stop::HandOver`] if the graph is small, or grows no faster than the cube of its depth.
    pub(super) fn run<G: Game>(&mut self, game: &G, cases: usize, effort: Effort) -> Result<(), Stop> {
        if effort.states < self.due {
            return Ok(());
        }
        let limit = (effort.states / SHARE).min(MOST_STATES);
        self.due = if limit == MOST_STATES { u64::MAX } else { 4 * effort.states };

        let (mut scratch, mut edges) = (game.scratch(), Edges::new(game.shape()));
        let mut seen = FxHashSet::<Box<[u64]>>::default();
        let mut discover = |edges: &mut Edges, layer: &mut Vec<Box<[u64]>>| {
            for edge in edges.iter().filter(|edge| edge.step() == Step::Goto) {
                if !seen.contains(edge.key()) {
                    seen.insert(edge.key().into());
                    layer.push(edge.key().into());
                }
            }
            edges.clear();
            seen.len()
        };
        let mut layer = Vec::new();
        // The states within each distance of the start. A sample of the cases stands for all.
        let mut within = vec![0];
        for case in (0..cases).step_by(cases.div_ceil(8)) {
            game.start(&mut scratch, case, &mut edges)?;
            within[0] = discover(&mut edges, &mut layer);
        }
        while !layer.is_empty() {
            let mut states = 0;
            for state in std::mem::take(&mut layer) {
                game.expand(&mut scratch, &state, &mut edges)?;
                states = discover(&mut edges, &mut layer);
                if states as u64 > limit {
                    let depth = within.len() - 1;
                    let slow = depth >= 24 && within[depth] <= 9 * within[depth / 2];
                    return if slow { Err(Stop::HandOver) } else { Ok(()) };
                }
            }
            within.push(states);
        }
        Err(Stop::HandOver)
    }
}
