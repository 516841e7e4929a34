//! Finds best strategies. Residues have no order, so this is done once, before any number of the answer.

mod guess;
mod improve;
mod narrow;
mod retrograde;
mod standing;
mod trap;

use improve::{Endless, Improver};
pub(super) use retrograde::Retrograde;

use super::chain::{Chain, Fate, Fates, Strategy, endless_score};
use super::{Arc, Graph, Id};
use crate::{Error, Node, Options};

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
    let mut improver = Improver::new(graph, narrowed, lone)?;
    let strategy = match (endless_score(graph.shape, options), lone) {
        (Some(score), _) => improver.solve(Endless::Scores(score))?,
        (None, Some(chooser)) => improver.solve(Endless::LostBy(chooser))?,
        (None, None) => improver.solve_both_ways()?,
    };
    refuse_mixtures(
        graph,
        &strategy,
        improver.candidates(),
        forfeit.filter(|_| endless_score(graph.shape, options).is_none()),
    )?;
    Ok(Decision { strategy, forfeit })
}

/// A mean of both infinities has no place in the order of values. So a finite value that may have been preferred to one
/// is an error.
fn refuse_mixtures(
    graph: &Graph,
    strategy: &Strategy,
    (nodes, candidates): (&[Id], &[bool]),
    forfeit: Option<Fate>,
) -> Result<(), Error> {
    let chain = Chain::new(graph, strategy.clone(), nodes.iter().copied())?;
    let fates = Fates::new(&chain, &chain.closed_classes(), 0)?;
    let fate = |arc: Arc| match (forfeit, fates.along(&chain, arc)) {
        (Some(forfeit), fate) if fate.has(Fate::SETTLED | Fate::UNSETTLED) => fate | forfeit,
        (_, fate) => fate,
    };
    let mut is_met = vec![false; graph.len()];
    for (case, &root) in
        graph.roots.iter().enumerate().filter(|&(_, &root)| !fate(Arc::plain(root)).has(Fate::UP | Fate::DOWN))
    {
        let mut waiting = vec![root];
        while let Some(node) = waiting.pop() {
            for arc in graph.span(node).filter(|&arc| candidates[arc]).map(|arc| graph.arcs[arc]) {
                if fate(arc).has(Fate::UP) && fate(arc).has(Fate::DOWN) {
                    return Err(Error::OpposedInfinities { case });
                }
                waiting.extend((!std::mem::replace(&mut is_met[arc.target()], true)).then_some(arc.to));
            }
        }
    }
    Ok(())
}
