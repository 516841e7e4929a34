//! The largest set of nodes in which one side can keep the play for ever, on some of the arcs.

use crate::graph::components::Incoming;
use crate::graph::{Graph, Id};
use crate::{Error, Node};

pub(super) struct Trap<'a> {
    graph: &'a Graph<'a>,
    keeper: Node,
    is_allowed: Vec<bool>,
    is_inside: Vec<bool>,
    /// The arc by which the other side got out, at each of its choices that [`Trap::shrink`] expelled.
    pub escapes: Vec<(Id, u32)>,
}

impl<'a> Trap<'a> {
    /// No node is inside yet, and no arc allowed.
    pub fn new(graph: &'a Graph<'a>, keeper: Node) -> Self {
        Self {
            graph,
            keeper,
            is_allowed: vec![false; graph.arcs.len()],
            is_inside: vec![false; graph.len()],
            escapes: Vec::new(),
        }
    }

    pub fn allow(&mut self, node: Id, index: u32) {
        self.is_allowed[self.graph.span(node).start + index as usize] = true;
    }

    pub fn enter(&mut self, node: Id) {
        self.is_inside[node as usize] = true;
    }

    pub fn expel(&mut self, node: Id) {
        self.is_inside[node as usize] = false;
    }

    /// Whether the arc is allowed and leads inside.
    pub fn keeps(&self, node: Id, index: u32) -> bool {
        let arc = self.graph.span(node).start + index as usize;
        self.is_allowed[arc] && self.is_inside[self.graph.arcs[arc].target()]
    }

    /// Expels nodes until the keeper has an allowed arc inside at each of its own, and every other node has allowed arcs,
    /// all inside. `nodes` holds all that are inside; those left are returned.
    pub fn shrink(&mut self, nodes: &[Id]) -> Result<Vec<Id>, Error> {
        let Self { graph, keeper, ref is_allowed, ref mut is_inside, ref mut escapes } = *self;
        let targets = |node: Id| graph.span(node).filter(|&arc| is_allowed[arc]).map(|arc| graph.arcs[arc].to);
        let pairs = || nodes.iter().flat_map(|&node| targets(node).map(move |to| (to, node)));
        let sources = Incoming::new(graph.len(), pairs, graph.budget)?;
        // How many more of its targets must leave before a node has to.
        let mut holds = vec![0_u32; graph.len()];
        let mut leaving = Vec::new();
        for &node in nodes.iter().filter(|&&node| is_inside[node as usize]) {
            let staying = targets(node).filter(|&to| is_inside[to as usize]).count();
            let hold = if graph.kind(node) == keeper {
                staying
            } else {
                usize::from(staying > 0 && staying == targets(node).count())
            };
            holds[node as usize] = hold as u32;
            leaving.extend((hold == 0).then_some(node));
        }
        while let Some(node) = leaving.pop() {
            if graph.is_choice(node) && graph.kind(node) != keeper {
                let way_out = graph.span(node).position(|arc| is_allowed[arc] && !is_inside[graph.arcs[arc].target()]);
                escapes.extend(way_out.map(|index| (node, index as u32)));
            }
            is_inside[node as usize] = false;
            for &source in sources.of(node) {
                leaving.extend((holds[source as usize] == 1).then_some(source));
                holds[source as usize] = holds[source as usize].saturating_sub(1);
            }
        }
        Ok(nodes.iter().copied().filter(|&node| is_inside[node as usize]).collect())
    }
}
