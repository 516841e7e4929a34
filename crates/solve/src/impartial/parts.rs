//! Sums of games, and how a game's edges spell them.

use dashu_base::BitTest;

use super::Verdict;
use crate::{Edge, Edges, Game, Quantity, Step};

/// Copies of one position within a sum.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Part {
    pub state: Vec<u64>,
    /// At least 1. Of a number from 2^62 on, only the parity is kept.
    pub copies: u64,
}

/// A move in one part of a sum.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SumMove {
    /// The index of the part that is moved in.
    pub part: usize,
    /// The first edge of the option, among those of that part's state.
    pub edge: usize,
    /// What takes the place of one copy of the part.
    pub leaves: Vec<Part>,
    /// For the whole sum after the move, with the opponent to move.
    pub verdict: Verdict,
}

impl SumMove {
    /// The sum after this move, which is one of `sum`.
    pub fn apply(&self, sum: &[Part]) -> Vec<Part> {
        replace(sum, self.part, &self.leaves)
    }
}

/// `sum` with `leaves` in the place of one copy of its part number `index`.
pub(super) fn replace(sum: &[Part], index: usize, leaves: &[Part]) -> Vec<Part> {
    let mut after = sum.to_vec();
    after[index].copies -= 1;
    after.splice(index..index, leaves.iter().cloned());
    after.retain(|part| part.copies > 0);
    after
}

/// More copies than any search could use up, so that only their parity can matter.
pub(super) const COUNTLESS: u64 = 1 << 62;

#[inline]
pub(super) fn copies<G: Game>(game: &G, edge: Edge<'_>) -> u64 {
    match edge.weight().get() {
        Ok(copies) => copies as u64,
        Err(handle) => match game.resolve(handle) {
            Quantity::Finite(copies) => {
                let copies = copies.numerator();
                u64::try_from(copies).map_or(COUNTLESS, |copies| copies.min(COUNTLESS) & !1) + u64::from(copies.bit(0))
            }
            _ => COUNTLESS,
        },
    }
}

/// Each option with the index of its first edge, or else the index of the first fault.
pub(super) fn options<G: Game>(game: &G, edges: &Edges) -> Result<Vec<(usize, Vec<Part>)>, usize> {
    let mut options = Vec::new();
    let (mut first, mut sum) = (0, Vec::new());
    for (index, edge) in edges.iter().enumerate() {
        match edge.step() {
            Step::Part | Step::Goto => sum.push(Part { state: edge.key().to_vec(), copies: copies(game, edge) }),
            Step::Return => {}
            Step::Fault | Step::Reject => return Err(index),
        }
        if edge.step() != Step::Part {
            sum.retain(|part| part.copies > 0);
            options.push((std::mem::replace(&mut first, index + 1), std::mem::take(&mut sum)));
        }
    }
    Ok(options)
}
