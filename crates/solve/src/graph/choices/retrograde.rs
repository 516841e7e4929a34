//! Retrograde analysis of a duel without chance.

use crate::graph::chain::Strategy;
use crate::graph::components::Incoming;
use crate::graph::{Arc, END, Graph, Id};
use crate::{Error, Node};

/// The first player's result in half points. A node is a draw until it is proved otherwise.
type Outcome = u8;
const DRAW: Outcome = 1;

/// The outcome that the chooser at a node wants. A forced step may count as either player's.
#[inline]
fn goal(graph: &Graph, node: Id) -> Outcome {
    if graph.kind(node) == Node::Min { 0 } else { 2 }
}

struct Analysis<'g> {
    graph: &'g Graph<'g>,
    outcomes: Vec<Outcome>,
    strategy: Strategy,
}

/// A winner always moves to a node that was decided earlier, and so the play ends.
pub(super) fn strategy(graph: &Graph) -> Result<Strategy, Error> {
    let _claim = graph.claim(17)?;
    let mut analysis = Analysis { graph, outcomes: vec![DRAW; graph.len()], strategy: vec![0; graph.len()] };
    let mut open: Vec<Id> = (2..graph.len() as Id).rev().collect();
    // Sweeps read memory in order, so they beat following arcs backwards for as long as each decides a fair share.
    let mut patience = 8 * open.len();
    loop {
        let before = open.len();
        graph.poll(0)?;
        open.retain(|&node| !analysis.visit(node));
        if open.len() == before {
            return Ok(analysis.strategy);
        }
        let Some(left) = patience.checked_sub(open.len()) else { break };
        patience = left;
    }
    analysis.propagate(&open)?;
    Ok(analysis.strategy)
}

impl Analysis<'_> {
    #[inline]
    fn outcome(&self, arc: Arc) -> Outcome {
        if arc.to == END {
            (2.0 * self.graph.labels.estimate(arc.label).low) as Outcome
        } else {
            self.outcomes[arc.target()]
        }
    }

    /// Picks the best option as things stand, and says whether that decides the node.
    #[inline]
    fn visit(&mut self, node: Id) -> bool {
        let (goal, arcs) = (goal(self.graph, node), self.graph.arcs(node));
        let rank = |(index, &arc): (usize, &Arc)| u64::from(self.outcome(arc).abs_diff(goal)) << 32 | index as u64;
        let best = arcs.iter().enumerate().map(rank).min().unwrap_or(0);
        self.strategy[node as usize] = best as u32;
        self.outcomes[node as usize] = self.outcome(arcs[best as u32 as usize]);
        self.outcomes[node as usize] != DRAW
    }

    /// Decides what can be decided among the `open` nodes, in time linear in their arcs.
    fn propagate(&mut self, open: &[Id]) -> Result<(), Error> {
        let graph = self.graph;
        let pairs = || open.iter().flat_map(|&node| graph.arcs(node).iter().map(move |arc| (arc.to, node)));
        let sources = Incoming::new(graph.len(), pairs, graph.budget)?;
        let mut unrefuted = vec![0; graph.len()];
        for &node in open {
            let is_unrefuted = |arc: &&Arc| self.outcome(**arc) != 2 - goal(graph, node);
            unrefuted[node as usize] = graph.arcs(node).iter().filter(is_unrefuted).count() as u32;
        }
        let mut decided: Vec<Id> = open.iter().copied().filter(|&node| self.visit(node)).collect();
        let mut next = 0;
        while let Some(&node) = decided.get(next) {
            graph.poll(next)?;
            next += 1;
            for &source in sources.of(node) {
                if self.outcomes[source as usize] == DRAW {
                    unrefuted[source as usize] -= 1;
                    let is_won = self.outcomes[node as usize] == goal(graph, source);
                    if (is_won || unrefuted[source as usize] == 0) && self.visit(source) {
                        decided.push(source);
                    }
                }
            }
        }
        for &node in open {
            if self.outcomes[node as usize] == DRAW {
                self.visit(node);
            }
        }
        Ok(())
    }
}
