//! Rules out options by bounds in doubles. That settles most games, and gives the others a good start.

use foregone_exact::Interval;

use super::guess;
use crate::estimate::{self, Blend, Circuit, Link, UNKNOWN, is_known};
use crate::graph::chain::Strategy;
use crate::graph::components::Component;
use crate::graph::{Arc, END, Graph, Id};
use crate::{Error, Node};

pub(super) struct Narrowed {
    pub strategy: Strategy,
    /// Whether the strategy is proved best.
    pub is_final: bool,
    /// The nodes that the roots reach by arcs that may be best.
    pub nodes: Vec<Id>,
    /// For each arc of those nodes, whether it may be best.
    pub candidates: Vec<bool>,
}

/// The place of a node outside the component at hand.
pub(super) const OUTSIDE: u32 = u32::MAX;

pub(super) struct Estimates<'g> {
    pub graph: &'g Graph<'g>,
    /// Proven bounds, or a guess.
    pub values: Vec<Interval>,
    is_proved: Vec<bool>,
    pub strategy: Strategy,
    /// Each node's index in the cyclic component at hand.
    pub places: Vec<u32>,
}

pub(super) fn narrow(graph: &Graph, roots: &[Id]) -> Result<Narrowed, Error> {
    let components = graph.components(roots.iter().copied(), |node| graph.arcs(node))?;
    let _claim = graph.claim(34)?;
    let mut estimates = Estimates {
        graph,
        values: vec![Interval::ZERO; graph.len()],
        is_proved: vec![true; graph.len()],
        strategy: vec![0; graph.len()],
        places: vec![OUTSIDE; if components.cycles().len() == 0 { 0 } else { graph.len() }],
    };
    let mut circuit = Circuit::default();
    for (count, component) in components.iter().enumerate() {
        graph.poll(count)?;
        match component {
            Component::Single(node) if node <= crate::graph::REJECTED => {}
            Component::Single(node) => estimates.single(node),
            Component::Cyclic(nodes) => estimates.cyclic(nodes, &mut circuit)?,
        }
    }
    estimates.candidates(roots)
}

impl Estimates<'_> {
    #[inline]
    pub fn option(&self, arc: Arc) -> Interval {
        estimate::plus(self.graph.labels.estimate(arc.label), self.values[arc.target()])
    }

    #[inline]
    fn single(&mut self, node: Id) {
        let (mut blend, mut is_proved) = (Blend::EMPTY, true);
        for &arc in self.graph.arcs(node) {
            blend.add(self.graph.labels.rounded_weight(arc.label), self.option(arc));
            is_proved &= self.is_proved[arc.target()];
        }
        let value = blend.finish(self.graph.kind(node));
        self.values[node as usize] = if is_known(value) { value } else { Interval::ZERO };
        self.is_proved[node as usize] = is_proved && is_known(value);
        self.choose(node);
    }

    /// Takes an option that guarantees the chooser the most.
    #[inline]
    fn choose(&mut self, node: Id) {
        if self.graph.is_choice(node) {
            let mut options =
                self.graph.arcs(node).iter().map(|&arc| self.for_chooser(node, self.option(arc)).low).enumerate();
            let first = options.next().unwrap_or_default();
            self.strategy[node as usize] =
                options.fold(first, |best, next| if next.1 > best.1 { next } else { best }).0 as u32;
        }
    }

    /// A value as the chooser at `node` sees it: more is better.
    #[inline]
    fn for_chooser(&self, node: Id, value: Interval) -> Interval {
        if self.graph.kind(node) == Node::Min { -value } else { value }
    }

    fn cyclic(&mut self, nodes: &[Id], circuit: &mut Circuit) -> Result<(), Error> {
        self.graph.poll(0)?;
        nodes.iter().enumerate().for_each(|(place, &node)| self.places[node as usize] = place as u32);
        let (mut has_one_hub, mut is_proved) = (true, true);
        circuit.truncate(0);
        for (own, &node) in nodes.iter().enumerate() {
            let mut draft = circuit.begin(self.graph.kind(node));
            for &arc in self.graph.arcs(node) {
                let reward = self.graph.labels.estimate(arc.label);
                is_proved &= self.is_proved[arc.target()];
                let link = match self.places[arc.target()] {
                    OUTSIDE => Link::Exit(self.option(arc)),
                    place if place as usize == nodes.len() - 1 => Link::Hub(reward),
                    place if (place as usize) < own => Link::Inner(place, reward),
                    _ => {
                        has_one_hub = false;
                        Link::Exit(UNKNOWN)
                    }
                };
                circuit.add(&mut draft, self.graph.labels.rounded_weight(arc.label), link);
            }
            circuit.end(draft);
            if !has_one_hub {
                break;
            }
        }
        if has_one_hub && circuit.solve(0, self.graph.budget) {
            nodes.iter().enumerate().for_each(|(place, &node)| self.values[node as usize] = circuit.value(place));
            nodes.iter().for_each(|&node| self.choose(node));
        } else {
            is_proved = false;
            guess::guess(self, nodes)?;
        }
        for &node in nodes {
            (self.places[node as usize], self.is_proved[node as usize]) = (OUTSIDE, is_proved);
        }
        Ok(())
    }

    /// Follows from the roots every arc that may be best.
    fn candidates(self, roots: &[Id]) -> Result<Narrowed, Error> {
        let graph = self.graph;
        let mut narrowed = Narrowed {
            strategy: Vec::new(),
            is_final: true,
            nodes: Vec::new(),
            candidates: vec![false; graph.arcs.len()],
        };
        let mut is_met = vec![false; graph.len()];
        is_met[END as usize] = true;
        let mut meet = |nodes: &mut Vec<Id>, node: Id| {
            nodes.extend((!std::mem::replace(&mut is_met[node as usize], true)).then_some(node))
        };
        roots.iter().for_each(|&root| meet(&mut narrowed.nodes, root));
        let mut next = 0;
        while let Some(&node) = narrowed.nodes.get(next) {
            graph.poll(next)?;
            next += 1;
            for (index, &arc) in graph.arcs(node).iter().enumerate() {
                let is_chosen = !graph.is_choice(node) || index == self.strategy[node as usize] as usize;
                if is_chosen || self.rivals(node, arc) {
                    narrowed.is_final &= is_chosen;
                    narrowed.candidates[graph.span(node).start + index] = true;
                    meet(&mut narrowed.nodes, arc.to);
                }
            }
        }
        Ok(Narrowed { strategy: self.strategy, ..narrowed })
    }

    /// Whether `arc` may be better than the chosen one. Bounds within a cycle are never points, so a tie that could make
    /// the play endless is kept.
    fn rivals(&self, node: Id, arc: Arc) -> bool {
        let chosen = self.graph.arcs(node)[self.strategy[node as usize] as usize];
        let (rival, best) = (self.for_chooser(node, self.option(arc)), self.for_chooser(node, self.option(chosen)));
        arc != chosen && (!self.is_proved[node as usize] || rival.high > best.low)
    }
}
