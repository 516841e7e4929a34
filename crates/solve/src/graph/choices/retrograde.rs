//! Retrograde analysis of a duel without chance.

use rayon::prelude::*;

use crate::graph::chain::Strategy;
use crate::graph::components::Incoming;
use crate::graph::{Arc, END, Graph, Id};
use crate::{Error, Kind, Node};

/// A bit for the first player's result. A node is a draw until it is proved otherwise.
type Outcome = u8;
const LOSS: Outcome = 1;
const DRAW: Outcome = 2;
const WIN: Outcome = 4;

/// The nodes that are judged at once, by several threads, before what they show is used.
const BATCH: usize = 1 << 14;
/// Sweeps read memory in order, so about this many cost no more than following the arcs backwards.
const SWEEPS: usize = 16;

struct Analysis<'g> {
    graph: &'g Graph<'g>,
    /// The end has none, and each node has the set of outcomes of its arcs to the end.
    outcomes: Vec<Outcome>,
    endings: Vec<Outcome>,
    strategy: Strategy,
}

pub(in crate::graph) struct Retrograde {
    outcomes: Vec<Outcome>,
    /// A winner always moves to a node that was decided earlier, and so the play ends.
    pub strategy: Strategy,
}

impl Retrograde {
    /// `None` unless the graph is that of a duel without chance.
    pub fn new(graph: &Graph) -> Result<Option<Self>, Error> {
        let is_certain = |node: Id| graph.is_choice(node) || graph.span(node).len() <= 1;
        (graph.shape.kind == Kind::Duel && (0..graph.len() as Id).all(is_certain)).then(|| analyse(graph)).transpose()
    }

    pub fn half_points(&self, node: Id) -> u8 {
        self.outcomes[node as usize].ilog2() as u8
    }
}

fn analyse(graph: &Graph) -> Result<Retrograde, Error> {
    let _claim = graph.claim(18)?;
    let mut analysis =
        Analysis { graph, outcomes: vec![DRAW; graph.len()], endings: Vec::new(), strategy: vec![0; graph.len()] };
    analysis.outcomes[END as usize] = 0;
    let endings =
        |node| graph.arcs(node).iter().filter(|arc| arc.to == END).fold(0, |set, &arc| set | analysis.outcome(arc));
    analysis.endings = (0..graph.len() as Id).into_par_iter().with_min_len(BATCH).map(endings).collect();
    let mut open: Vec<Id> = (2..graph.len() as Id).rev().collect();
    let mut patience = SWEEPS * open.len();
    while analysis.sweep(&mut open)? {
        let Some(left) = patience.checked_sub(open.len()) else {
            analysis.propagate(&open)?;
            open.retain(|&node| analysis.outcomes[node as usize] == DRAW);
            break;
        };
        patience = left;
    }
    for node in open {
        analysis.strategy[node as usize] = analysis.option_with(node, DRAW);
    }
    Ok(Retrograde { outcomes: analysis.outcomes, strategy: analysis.strategy })
}

impl Analysis<'_> {
    /// What the chooser at a node wants. A forced step may count as either player's.
    #[inline]
    fn goal(&self, node: Id) -> Outcome {
        if self.graph.kind(node) == Node::Min { LOSS } else { WIN }
    }

    #[inline]
    fn outcome(&self, arc: Arc) -> Outcome {
        match arc.to {
            END => 1 << (2.0 * self.graph.labels.estimate(arc.label).low) as u8,
            _ => self.outcomes[arc.target()],
        }
    }

    fn option_with(&self, node: Id, outcome: Outcome) -> u32 {
        self.graph.arcs(node).iter().position(|&arc| self.outcome(arc) == outcome).expect("an option has it") as u32
    }

    /// The node's outcome and best option, if the nodes decided so far decide it.
    #[inline]
    fn judge(&self, node: Id) -> Option<(Outcome, u32)> {
        let options = self.graph.arcs(node).iter().map(|arc| self.outcomes[arc.target()]);
        let (goal, seen) = (self.goal(node), options.fold(self.endings[node as usize], |seen, outcome| seen | outcome));
        let outcome = if seen & goal != 0 { goal } else { seen };
        (outcome & DRAW == 0).then(|| (outcome, self.option_with(node, outcome)))
    }

    /// Says whether there was a verdict.
    #[inline]
    fn record(&mut self, node: Id, verdict: Option<(Outcome, u32)>) -> bool {
        verdict.map(|verdict| (self.outcomes[node as usize], self.strategy[node as usize]) = verdict).is_some()
    }

    /// Judges the `open` nodes and removes those decided. Says whether there were any.
    fn sweep(&mut self, open: &mut Vec<Id>) -> Result<bool, Error> {
        let (mut verdicts, before) = (Vec::new(), open.len());
        for batch in open.chunks(BATCH) {
            self.graph.poll(0)?;
            batch.par_iter().with_min_len(BATCH / 16).map(|&node| self.judge(node)).collect_into_vec(&mut verdicts);
            batch.iter().zip(&verdicts).for_each(|(&node, &verdict)| _ = self.record(node, verdict));
        }
        open.retain(|&node| self.outcomes[node as usize] == DRAW);
        Ok(open.len() < before)
    }

    /// Decides what can be decided among the `open` nodes, in time linear in their arcs.
    fn propagate(&mut self, open: &[Id]) -> Result<(), Error> {
        let graph = self.graph;
        let pairs = || open.iter().flat_map(|&node| graph.arcs(node).iter().map(move |arc| (arc.to, node)));
        let sources = Incoming::new(graph.len(), pairs, graph.budget)?;
        let mut undecided = vec![0; graph.len()];
        for &node in open {
            undecided[node as usize] =
                graph.arcs(node).iter().filter(|arc| self.outcomes[arc.target()] == DRAW).count() as u32;
        }
        let mut decided: Vec<Id> = open.iter().copied().filter(|&node| self.record(node, self.judge(node))).collect();
        let mut next = 0;
        while let Some(&node) = decided.get(next) {
            graph.poll(next)?;
            next += 1;
            for &source in sources.of(node) {
                undecided[source as usize] -= 1;
                let may_follow = undecided[source as usize] == 0 || self.outcomes[node as usize] == self.goal(source);
                if may_follow && self.outcomes[source as usize] == DRAW && self.record(source, self.judge(source)) {
                    decided.push(source);
                }
            }
        }
        Ok(())
    }
}
