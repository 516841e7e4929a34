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
    let mut patience = 16 * open.len();
    loop {
        let before = open.len();
        open.retain(|&node| graph.budget.is_stopped() || !analysis.visit(node));
        graph.poll(0)?;
        match patience.checked_sub(open.len()) {
            _ if open.len() == before => break,
            Some(left) => patience = left,
            None => break analysis.propagate(&open)?,
        }
    }
    open.retain(|&node| analysis.outcomes[node as usize] == DRAW);
    open.into_iter().for_each(|node| analysis.settle(node, DRAW));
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

    /// Says whether the options decided so far decide the node.
    #[inline]
    fn visit(&mut self, node: Id) -> bool {
        let goal = goal(self.graph, node);
        let seen = self.graph.arcs(node).iter().fold(0_u8, |seen, &arc| seen | 1 << self.outcome(arc));
        if seen & 1 << goal == 0 && seen & 1 << DRAW != 0 {
            return false;
        }
        self.settle(node, if seen & 1 << goal == 0 { 2 - goal } else { goal });
        true
    }

    fn settle(&mut self, node: Id, outcome: Outcome) {
        let best = self.graph.arcs(node).iter().position(|&arc| self.outcome(arc) == outcome);
        (self.strategy[node as usize], self.outcomes[node as usize]) =
            (best.expect("an option has it") as u32, outcome);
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
        Ok(())
    }
}
