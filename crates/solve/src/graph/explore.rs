//! Records a game's graph breadth first, so that the play shown for a fault is a shortest one.

use std::ops::Range;

use dashu_ratio::RBig;
use foregone_exact::Claim;
use rayon::prelude::*;

use super::{Arc, END, Graph, Id, Label, Labels, REJECTED};
use crate::store::Store;
use crate::{Budget, Edge, Edges, Error, Game, Halt, Kind, Move, Node, Quantity, Step};

/// The words of a key that is no state's.
pub(super) const NO_KEY: u64 = u64::MAX;
/// The most states that one worker expands at a time, and the edges at which it stops early.
const BATCH: usize = 2048;
const BATCH_EDGES: usize = 1 << 13;
/// With fewer states for each, workers are not worth waking.
const SHARE: usize = 128;

/// The graph of all the cases, and each state's node.
pub(super) fn record<'a, G: Game>(
    game: &G,
    cases: usize,
    budget: &'a Budget,
) -> Result<(Graph<'a>, Store<'a, Id>), Error> {
    let mut explorer = Explorer::new(game, budget)?;
    let explored = (0..cases).try_for_each(|case| {
        explorer.start(case)?;
        explorer.finish()
    });
    explored.map_err(|error| error.with_sample(|| explorer.graph.sample()))?;
    Ok((explorer.graph, explorer.store))
}

/// Expands some states, and looks up what it can without changing the graph.
struct Worker<G: Game> {
    scratch: G::Scratch,
    edges: Edges,
    /// Each state's kind, and the edges up to its last.
    nodes: Vec<(Node, usize)>,
    arcs: Vec<Arc>,
    /// The edges whose arcs lack a target or a label.
    unfinished: Vec<u32>,
}

/// The target of an arc to a state that has no node yet, or to a fault.
const UNKNOWN: Id = Id::MAX;

impl<G: Game> Worker<G> {
    fn new(game: &G) -> Self {
        let edges = Edges::new(game.shape());
        Self { scratch: game.scratch(), edges, nodes: Vec::new(), arcs: Vec::new(), unfinished: Vec::new() }
    }

    fn expand(&mut self, game: &G, graph: &Graph, store: &Store<Id>, nodes: Range<usize>) -> Result<(), Halt> {
        self.edges.clear();
        self.nodes.clear();
        for node in nodes {
            if graph.budget.is_stopped() {
                return Err(Halt::Budget);
            }
            let kind = game.expand(&mut self.scratch, graph.key(node as Id), &mut self.edges)?;
            self.nodes.push((kind, self.edges.buffer().len()));
            if self.edges.buffer().len() > 16 * BATCH_EDGES * self.edges.stride() {
                break;
            }
        }
        self.look_up(&graph.labels, store);
        Ok(())
    }

    fn look_up(&mut self, labels: &Labels, store: &Store<Id>) {
        self.arcs.clear();
        self.unfinished.clear();
        let Self { edges, arcs, unfinished, .. } = self;
        let key = |index| Some(edges.get(index)).filter(|edge| edge.step() == Step::Goto).map(Edge::key);
        store.get_each(
            edges.iter().len(),
            key,
            #[inline(always)]
            |index, found| {
                let edge = edges.get(index);
                let to = found.unwrap_or(match edge.step() {
                    Step::Return => END,
                    Step::Reject => REJECTED,
                    _ => UNKNOWN,
                });
                let label = labels.find(edge);
                if to == UNKNOWN || label.is_none() {
                    unfinished.push(index as u32);
                }
                arcs.push(Arc { to, label: label.unwrap_or(Label::PLAIN) });
            },
        );
    }
}

struct Explorer<'g, 'a, G: Game> {
    game: &'g G,
    graph: Graph<'a>,
    store: Store<'a, Id>,
    workers: Vec<Worker<G>>,
    /// How many states a worker expands at a time.
    batch: usize,
    /// The node of the current case's start edge, if it needs one.
    opening: Option<Id>,
    /// The results of having no options, for a maximiser and a minimiser.
    worst: [Label; 2],
}

impl<'g, 'a, G: Game> Explorer<'g, 'a, G> {
    fn new(game: &'g G, budget: &'a Budget) -> Result<Self, Error> {
        let shape = game.shape();
        let mut labels = Labels::new(shape);
        let worst = match shape.kind {
            Kind::Score => [Quantity::NegativeInfinity, Quantity::Infinity].map(|result| labels.certain(result)),
            Kind::Duel => [Label::PLAIN, labels.certain(Quantity::Finite(RBig::from(2)))],
            _ => [Label::PLAIN; 2],
        };
        let graph = Graph {
            shape,
            kinds: vec![Node::Chance; 2],
            starts: vec![0; 3],
            arcs: Vec::new(),
            keys: vec![NO_KEY; 2 * shape.width],
            labels,
            roots: Vec::new(),
            added: Vec::new(),
            layers: Some(Vec::new()),
            budget,
            claim: Claim::empty(budget),
        };
        let store = Store::new(shape.width, budget)?;
        Ok(Self { game, graph, store, workers: vec![Worker::new(game)], batch: SHARE, opening: None, worst })
    }

    /// The nodes met so far. Those that [`Graph::len`] does not count are still to be expanded.
    fn met(&self) -> usize {
        self.graph.keys.len() / self.graph.shape.width
    }

    /// Begins the next case. All states met so far have been expanded.
    fn start(&mut self, case: usize) -> Result<(), Error> {
        self.graph.poll(case)?;
        self.graph.added.push(0);
        let first = self.graph.len() as Id;
        self.graph
            .layers
            .iter_mut()
            .filter(|layers| layers.last() != Some(&first))
            .for_each(|layers| layers.push(first));
        let worker = &mut self.workers[0];
        worker.edges.clear();
        self.game.start(&mut worker.scratch, case, &mut worker.edges)?;
        let edge = worker.edges.get(0);
        if edge.step() == Step::Goto && Label::of(edge, self.graph.shape.columns).is_some() {
            self.opening = None;
            let root = Self::node(&mut self.graph, &mut self.store, edge.key())?;
            self.graph.roots.push(root);
            return Ok(());
        }
        self.opening = Some(self.graph.len() as Id);
        self.graph.roots.extend(self.opening);
        self.graph.keys.extend(std::iter::repeat_n(NO_KEY, self.graph.shape.width));
        worker.nodes.clear();
        worker.nodes.push((Node::Chance, worker.edges.stride()));
        worker.look_up(&self.graph.labels, &self.store);
        self.merge(0)
    }

    /// Expands states until none is left.
    fn finish(&mut self) -> Result<(), Error> {
        while self.graph.len() < self.met() {
            let (first, waiting) = (self.graph.len(), self.met() - self.graph.len());
            let count = if waiting < 2 * SHARE { 1 } else { (waiting / SHARE).min(rayon::current_num_threads()) };
            let share = waiting.div_ceil(count).min(self.batch);
            while self.workers.len() < count {
                self.workers.push(Worker::new(self.game));
            }
            let (game, graph, store) = (self.game, &self.graph, &self.store);
            let expand = |(index, worker): (usize, &mut Worker<G>)| {
                worker.expand(game, graph, store, first + index * share..first + waiting.min((index + 1) * share))
            };
            match &mut self.workers[..count] {
                [worker] => expand((0, worker))?,
                workers => workers.par_iter_mut().enumerate().try_for_each(expand)?,
            }
            // A worker that stopped early leaves a gap, and the work after it is done again.
            for index in 0..count {
                if self.graph.len() == first + index * share {
                    self.merge(index)?;
                }
            }
            let Worker { nodes, arcs, .. } = &self.workers[0];
            self.batch = (BATCH_EDGES * nodes.len() / arcs.len().max(1)).clamp(1, BATCH);
        }
        Ok(())
    }

    #[inline(always)]
    fn node(graph: &mut Graph, store: &mut Store<Id>, key: &[u64]) -> Result<Id, Error> {
        let next = (if key.len() == 1 { graph.keys.len() } else { graph.keys.len() / key.len() }) as Id;
        Ok(store.get_or_insert(key, next)?.unwrap_or_else(|| {
            graph.keys.extend(key.iter().copied());
            next
        }))
    }

    /// Appends what a worker found.
    fn merge(&mut self, worker: usize) -> Result<(), Error> {
        let (graph, worker) = (&mut self.graph, &mut self.workers[worker]);
        let mut fault = None;
        for (done, &index) in worker.unfinished.iter().enumerate() {
            if let Some(&later) = worker.unfinished.get(done + Store::<Id>::LEAD) {
                self.store.prefetch(worker.edges.get(later as usize).key());
            }
            let (edge, arc) = (worker.edges.get(index as usize), &mut worker.arcs[index as usize]);
            if arc.to == UNKNOWN && edge.step() == Step::Goto {
                arc.to = Self::node(graph, &mut self.store, edge.key())?;
            } else if arc.to == UNKNOWN {
                fault = fault.or(Some(graph.len()));
            }
            arc.label = graph.labels.intern(self.game, edge);
        }
        let (stride, mut first, mut copied) = (worker.edges.stride() as u32, 0, 0);
        for &(kind, words) in &worker.nodes {
            let end = (words as u32 / stride) as usize;
            if first == end && matches!(kind, Node::Max | Node::Min) {
                graph.arcs.extend_from_slice(&worker.arcs[std::mem::replace(&mut copied, end)..end]);
                graph.arcs.push(Arc { to: END, label: self.worst[usize::from(kind == Node::Min)] });
            }
            if let Some([.., layer]) = graph.layers.as_deref()
                && worker.arcs[first..end].iter().any(|arc| (*layer..=graph.kinds.len() as Id).contains(&arc.to))
            {
                graph.layers = None;
            }
            graph.kinds.push(kind);
            graph.starts.push((graph.arcs.len() + end - copied) as u32);
            first = end;
        }
        graph.arcs.extend_from_slice(&worker.arcs[copied..]);
        if let Some(from) = fault {
            return Err(self.fault(from as Id));
        }
        let states = worker.nodes.len() as u64 - u64::from(self.opening == Some(graph.len() as Id - 1));
        *graph.added.last_mut().expect("a case has started") += states;
        graph.budget.add_states(states);
        if graph.arcs.len() >= 1 << 31 {
            graph.budget.exhaust_memory();
        }
        let bytes =
            size_of_val(&graph.arcs[..]) + size_of_val(&graph.keys[..]) + 8 * graph.len() + graph.labels.bytes();
        Ok(graph.claim.resize(bytes)?)
    }

    /// The error for the first fault at or after the node `from`.
    fn fault(&self, from: Id) -> Error {
        let (graph, case) = (&self.graph, self.graph.roots.len() - 1);
        let position = |node: Id, to: Id| graph.arcs(node).iter().position(|arc| arc.to == to);
        let mut last = (from..).find_map(|node| Some((node, position(node, UNKNOWN)?)));
        let mut play = Vec::new();
        // Nodes are numbered as they are met, so the first arc that goes to a node or beyond is the one that met it.
        let mut furthest = 0;
        let reach = |node: Id| {
            furthest = graph.arcs(node).iter().map(|arc| arc.to).fold(furthest, Id::max);
            furthest
        };
        let root = graph.roots[case];
        let reach: Vec<Id> = (root..last.map_or(root, |(node, _)| node)).map(reach).collect();
        while let Some((node, edge)) = last.filter(|&(node, _)| Some(node) != self.opening) {
            play.push(Move { state: graph.key(node).to_vec(), edge });
            let parent = root + reach.partition_point(|&furthest| furthest < node) as Id;
            last = (node != root).then(|| (parent, position(parent, node).expect("the parent met it")));
        }
        play.reverse();
        Error::Fault { case, play }
    }
}
