//! Finds best strategies. Residues have no order, so this is done once, before any number of the answer.

mod convention;
mod guess;
mod improve;
mod narrow;
mod retrograde;
mod standing;
mod trap;

use convention::Convention;
use improve::Improver;
pub(super) use retrograde::Retrograde;

use super::chain::{Fate, Strategy, endless_score};
use super::{Graph, Id};
use crate::{Error, Node, Options};

#[derive(Clone)]
pub(super) struct Decision {
    pub strategy: Strategy,
    /// The infinity that endless play without a score stands for: the worst for a lone chooser.
    pub forfeit: Option<Fate>,
}

/// Strategies that are best at `roots`, and wherever they lead from there.
pub(super) fn decide(graph: &Graph, roots: &[Id], options: &Options) -> Result<Decision, Error> {
    let (forfeit, lone) = match [Node::Max, Node::Min].map(|kind| graph.kinds.contains(&kind)) {
        [false, false] => return Ok(Decision { strategy: Vec::new(), forfeit: None }),
        [true, false] => (Some(Fate::DOWN), Some(Node::Max)),
        [false, true] => (Some(Fate::UP), Some(Node::Min)),
        [true, true] => (None, None),
    };
    if graph.shape.columns != 1 {
        return Err(Error::Unsupported("a tuple has no order, so it cannot be maximised or minimised"));
    }
    if let Some(Retrograde { strategy, .. }) = Retrograde::new(graph)? {
        return Ok(Decision { strategy, forfeit });
    }
    let narrowed = narrow::narrow(graph, roots)?;
    if narrowed.is_final {
        return Ok(Decision { strategy: narrowed.strategy, forfeit });
    }
    let convention =
        Convention { against: Node::Max, lone, score: endless_score(graph.shape, options), doubtful: Vec::new() };
    Ok(Decision { strategy: Improver::new(graph, narrowed, convention)?.solve()?, forfeit })
}

/// The maximiser's choices from one strategy, and the minimiser's from another.
pub(super) fn merged(graph: &Graph, of_max: &Strategy, of_min: &Strategy) -> Strategy {
    let pick = |(&kind, (&max, &min)): (&Node, (&u32, &u32))| if kind == Node::Max { max } else { min };
    graph.kinds.iter().zip(of_max.iter().zip(of_min)).map(pick).collect()
}
