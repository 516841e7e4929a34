//! How to order the outcomes that the rules leave without a value.
//!
//! A mean of both infinities has none, nor has endless play that is given no score. They are all counted against one
//! side, and then against the other. If the two games have one value, it depends on none of them.

use std::cmp::Ordering;

use dashu_ratio::RBig;

use crate::graph::components::inner_arcs;
use crate::graph::{Arc, Graph, Id};
use crate::{Error, Node, Quantity};

/// How a value compares with a worse one, in the eyes of `player`.
pub(super) fn better(player: Node) -> Ordering {
    if player == Node::Max { Ordering::Greater } else { Ordering::Less }
}

pub(super) fn opponent(player: Node) -> Node {
    if player == Node::Max { Node::Min } else { Node::Max }
}

/// An outcome that is infinitely bad for one side.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Loss {
    pub loser: Node,
    /// It is endless play that a lone chooser has to avoid, whatever else it may gain.
    pub is_forfeit: bool,
}

impl Loss {
    pub fn of(loser: Node) -> Self {
        Self { loser, is_forfeit: false }
    }

    /// Of an infinite reward.
    pub fn on(graph: &Graph, arc: Arc) -> Option<Self> {
        match graph.labels.columns(graph.labels.reward(arc.label))[0] {
            Quantity::Infinity => Some(Self::of(Node::Min)),
            Quantity::NegativeInfinity => Some(Self::of(Node::Max)),
            Quantity::Finite(_) => None,
        }
    }
}

pub(super) struct Convention {
    /// The side that it is against.
    pub against: Node,
    /// The only side that has choices, if there is just one.
    pub lone: Option<Node>,
    /// What an endless play scores if it does not drift.
    pub score: Option<RBig>,
    /// For each node, whether that score is withheld, since its cycles may never settle. Empty if there is none.
    pub doubtful: Vec<bool>,
}

impl Convention {
    /// What it is to stay at `node` for ever without drift, unless that has the score.
    pub fn unscored(&self, node: Id) -> Option<Loss> {
        match (&self.score, self.lone) {
            (None, Some(loser)) => Some(Loss { loser, is_forfeit: true }),
            (None, None) => Some(Loss::of(self.against)),
            (Some(_), _) => self.doubtful.get(node as usize)?.then_some(Loss::of(self.against)),
        }
    }

    /// Withholds the score in each component of `nodes` that has rewards of both signs within it.
    pub fn doubt(&mut self, graph: &Graph, nodes: &[Id]) -> Result<(), Error> {
        self.doubtful = vec![false; graph.len()];
        for component in graph.components(nodes.iter().copied(), |node| graph.arcs(node))?.cycles() {
            graph.poll(0)?;
            let sign =
                |arc: Arc| graph.labels.columns(graph.labels.reward(arc.label))[0].cmp(&Quantity::Finite(RBig::ZERO));
            let has = |wanted| inner_arcs(component, |node| graph.arcs(node)).any(|arc| sign(arc) == wanted);
            if has(Ordering::Greater) && has(Ordering::Less) {
                component.iter().for_each(|&node| self.doubtful[node as usize] = true);
            }
        }
        Ok(())
    }
}
