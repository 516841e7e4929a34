//! The general method: record every reachable state, fix the choices, and solve the Markov chain that is left.

mod answers;
mod chain;
mod choices;
mod components;
mod explore;
mod labels;
mod law;
mod measures;
pub(crate) mod solution;
mod truncate;

use std::ops::Range;

use components::Components;
use foregone_exact::Claim;
pub(crate) use labels::quantity;
use labels::{Label, Labels};
pub(crate) use measures::bits_for;
pub(crate) use truncate::solve as solve_truncated;

use crate::store::SAMPLE;
use crate::{Answer, Budget, Error, Game, Node, Options, Shape};

/// Solves the cases of any game that is not impartial.
pub(crate) fn solve<G: Game>(game: &G, cases: usize, options: &Options, budget: &Budget) -> Result<Vec<Answer>, Error> {
    let (graph, _) = explore::record(game, cases, budget)?;
    graph.answers(options).map_err(|error| error.with_sample(|| graph.sample()))
}

/// The index of a node: a state, the start of a case, or one of the two ends.
type Id = u32;

/// Where every play that returns goes.
const END: Id = 0;
/// Where every play that is discarded goes.
const REJECTED: Id = 1;

/// An edge of a [`Graph`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Arc {
    to: Id,
    label: Label,
}

impl Arc {
    /// A step that is certain and pays nothing.
    #[inline]
    fn plain(to: Id) -> Self {
        Self { to, label: Label::PLAIN }
    }

    #[inline]
    fn target(self) -> usize {
        self.to as usize
    }
}

/// Every state that the cases can reach. A chooser without options is given one, with its worst result.
struct Graph<'a> {
    shape: Shape,
    kinds: Vec<Node>,
    /// For each node and one more, the arcs before it.
    starts: Vec<u32>,
    arcs: Vec<Arc>,
    /// A key for each node, which only a state's has a meaning.
    keys: Vec<u64>,
    labels: Labels,
    /// For each case, its first node and the states that it added.
    roots: Vec<Id>,
    added: Vec<u64>,
    /// The first node of each case that added any, as long as every arc leads to a later node or to an earlier case's.
    layers: Option<Vec<Id>>,
    budget: &'a Budget,
    claim: Claim<'a>,
}

impl<'a> Graph<'a> {
    #[inline]
    fn len(&self) -> usize {
        self.kinds.len()
    }

    #[inline]
    fn span(&self, node: Id) -> Range<usize> {
        self.starts[node as usize] as usize..self.starts[node as usize + 1] as usize
    }

    #[inline]
    fn arcs(&self, node: Id) -> &[Arc] {
        &self.arcs[self.span(node)]
    }

    #[inline]
    fn kind(&self, node: Id) -> Node {
        self.kinds[node as usize]
    }

    #[inline]
    fn is_choice(&self, node: Id) -> bool {
        matches!(self.kind(node), Node::Max | Node::Min)
    }

    #[inline]
    fn key(&self, node: Id) -> &[u64] {
        &self.keys[node as usize * self.shape.width..][..self.shape.width]
    }

    /// The components that `roots` reach by `arcs`, which picks among each node's own.
    fn components<'s>(
        &'s self,
        roots: impl IntoIterator<Item = Id>,
        arcs: impl Fn(Id) -> &'s [Arc],
    ) -> Result<Components<'a>, Error> {
        let targets = |node| arcs(node).iter().map(|arc| arc.to);
        let Some(layers) = &self.layers else { return Ok(Components::new(self.len(), roots, targets, self.budget)?) };
        let ends = layers.iter().skip(1).copied().chain([self.len() as Id]).collect::<Vec<_>>();
        let sorted = layers.iter().zip(ends).rev().flat_map(|(&first, end)| first..end).chain([REJECTED, END]);
        Ok(Components::acyclic(self.len(), roots, sorted, targets, self.budget)?)
    }

    /// Claims so many bytes for each node.
    fn claim(&self, bytes: usize) -> Result<Claim<'a>, Error> {
        Ok(Claim::new(self.budget, self.len() * bytes)?)
    }

    /// Looks at the budget, if `count` is a round number.
    #[inline]
    fn poll(&self, count: usize) -> Result<(), Error> {
        if count.is_multiple_of(1 << 12) && self.budget.is_stopped() { Err(crate::Halt::Budget.into()) } else { Ok(()) }
    }

    fn sample(&self) -> Vec<Vec<u64>> {
        let keys = self.keys.chunks_exact(self.shape.width);
        let step = keys.len().div_ceil(SAMPLE);
        keys.step_by(step).filter(|key| key.iter().any(|&word| word != explore::NO_KEY)).map(<[u64]>::to_vec).collect()
    }
}
