//! Values and best options at any place in a game.

use dashu_ratio::RBig;

use rustc_hash::{FxHashMap, FxHashSet};
use self_cell::self_cell;

use super::chain::{Chain, Fate, Moments};
use super::measures::evaluate_leniently;
use super::{Arc, Graph, Id, choices, explore, quantity};
use crate::store::Store;
use crate::{Budget, Edges, Error, Game, Kind, Node, Numbers, Options, Quantity, Step, Value};

/// A state, or the start of a case, with its options.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Position {
    pub node: Node,
    /// The value of the rest of the play, per column, on the scale of [`Answer::values`](crate::Answer::values). It
    /// leaves out the rewards collected so far, and is empty if there is none, as when no play from here passes.
    pub values: Vec<Value>,
    /// In the order of the game's edges.
    pub options: Vec<Choice>,
    /// Under `Max` and `Min`, an option that achieves the value: following these ends the play wherever that is needed.
    /// Under `Each`, an option that counts.
    pub best: Option<usize>,
}

/// One option of a [`Position`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Choice {
    pub step: Step,
    /// The state that a [`Step::Goto`] leads to.
    pub state: Vec<u64>,
    pub weight: Quantity,
    /// As the game gave them, but a duel's are halved.
    pub rewards: Vec<Quantity>,
    /// Like [`Position::values`] once this option is taken, its own rewards included. In a count, so is its weight.
    pub values: Vec<Value>,
    /// In a count, how many plays return by way of this option, if not infinitely many.
    pub plays: Option<Value>,
}

self_cell!(
    struct Solved<'a> {
        owner: Graph<'a>,
        #[not_covariant]
        dependent: Moments,
    }
);

/// A solved game, to be walked from the start of any case.
pub struct Solution<'a, G: Game> {
    game: &'a G,
    scratch: G::Scratch,
    numbers: Numbers,
    nodes: Store<'a, Id>,
    solved: Solved<'a>,
    /// The values found so far, and in a count the plays.
    /// Each search for more takes in more of best play than the last, so a long walk needs few.
    values: FxHashMap<Arc, Vec<Value>>,
    lookahead: usize,
}

impl<'a, G: Game> Solution<'a, G> {
    /// Solves every state that the cases can reach, by the graph method. The game must not be impartial.
    pub fn new(game: &'a G, cases: usize, options: &Options, budget: &'a Budget) -> Result<Self, Error> {
        let (graph, nodes) = explore::record(game, cases, budget)?;
        let solved = Solved::try_new(graph, |graph| {
            let solve = || {
                let everywhere: Vec<Id> = graph.roots.iter().copied().chain(0..graph.len() as Id).collect();
                let decision = choices::decide(graph, &everywhere, options)?;
                let mut moments =
                    Moments::new(Chain::new(graph, decision.strategy, everywhere)?, options, decision.forfeit)?;
                for (case, &root) in graph.roots.iter().enumerate() {
                    (0..graph.shape.columns)
                        .try_for_each(|column| moments.mean(Arc::plain(root), column, case).map(drop))?;
                }
                Ok(moments)
            };
            solve().map_err(|error: Error| error.with_sample(|| graph.sample()))
        })?;
        let (numbers, values) = (options.numbers.clone(), FxHashMap::default());
        Ok(Self { game, scratch: game.scratch(), numbers, nodes, solved, values, lookahead: 1 })
    }

    /// The start of `case`: a forced step.
    pub fn start(&mut self, case: usize) -> Result<Position, Error> {
        let mut edges = Edges::new(self.game.shape());
        self.game.start(&mut self.scratch, case, &mut edges)?;
        let root = self.solved.borrow_owner().roots[case];
        self.valued(self.outline(Node::Chance, &edges, None), root, &[Arc::plain(root)])
    }

    /// `state` is that of a [`Choice`] given earlier.
    pub fn position(&mut self, state: &[u64]) -> Result<Position, Error> {
        let (node, position) = (self.node(state)?, self.best(state)?);
        let arcs = self.solved.borrow_owner().arcs(node).to_vec();
        self.valued(position, node, &arcs)
    }

    /// Like [`Solution::position`] with no values, and so at next to no cost.
    pub fn best(&mut self, state: &[u64]) -> Result<Position, Error> {
        let (node, mut edges) = (self.node(state)?, Edges::new(self.game.shape()));
        let kind = self.game.expand(&mut self.scratch, state, &mut edges)?;
        let best = self.solved.with_dependent(|graph, moments| {
            let first_with = |fate: Fate| {
                let has = |arc: &Arc| moments.fates.iter().any(|fates| fates.along(&moments.chain, *arc).has(fate));
                graph.arcs(node).iter().position(has)
            };
            match kind {
                Node::Each => first_with(Fate::PAYS).or_else(|| first_with(Fate::PASSES)),
                _ => moments.chain.choice(node),
            }
        });
        Ok(self.outline(kind, &edges, best.filter(|&best| best < edges.iter().len())))
    }

    fn node(&self, state: &[u64]) -> Result<Id, Error> {
        self.nodes.get(state).ok_or(Error::Unsupported("no case reaches this state"))
    }

    fn outline(&self, node: Node, edges: &Edges, best: Option<usize>) -> Position {
        let shape = self.game.shape();
        let reward = |number| match quantity(self.game, number) {
            Quantity::Finite(half_points) if shape.kind == Kind::Duel => Quantity::Finite(half_points / RBig::from(2)),
            reward => reward,
        };
        let options = edges.iter().map(|edge| Choice {
            step: edge.step(),
            state: if edge.step() == Step::Goto { edge.key().to_vec() } else { Vec::new() },
            weight: quantity(self.game, edge.weight()),
            rewards: (0..shape.columns).map(|column| reward(edge.reward(column))).collect(),
            values: Vec::new(),
            plays: None,
        });
        Position { node, values: Vec::new(), options: options.collect(), best }
    }

    fn valued(&mut self, mut position: Position, node: Id, arcs: &[Arc]) -> Result<Position, Error> {
        if !arcs.iter().chain([&Arc::plain(node)]).all(|arc| self.values.contains_key(arc)) {
            self.find_values(node)?;
        }
        let columns = self.game.shape().columns;
        position.values = self.values[&Arc::plain(node)].iter().take(columns).cloned().collect();
        for (option, arc) in position.options.iter_mut().zip(arcs) {
            option.values = self.values[arc].iter().take(columns).cloned().collect();
            option.plays = self.values[arc].get(columns).cloned();
        }
        Ok(position)
    }

    /// Values `first` and its options, and those of the next nodes of best play.
    fn find_values(&mut self, first: Id) -> Result<(), Error> {
        let Self { numbers, values, lookahead, .. } = self;
        self.solved.with_dependent_mut(|graph, moments| {
            let (mut nodes, mut met) = (vec![first], FxHashSet::from_iter([first]));
            let (mut wanted, mut measures) = (FxHashMap::default(), Vec::new());
            let mut next = 0;
            while let Some(&node) = nodes.get(next).filter(|_| next < *lookahead) {
                next += 1;
                nodes.extend(moments.chain.arcs(node).iter().map(|arc| arc.to).filter(|&to| met.insert(to)));
                for &arc in graph.arcs(node).iter().chain([&Arc::plain(node)]).filter(|arc| !values.contains_key(arc)) {
                    wanted.entry(arc).or_insert_with(|| {
                        let start = measures.len();
                        let means: Result<Vec<_>, _> =
                            (0..graph.shape.columns).map(|column| moments.mean(arc, column, 0)).collect();
                        measures
                            .extend(means.into_iter().flat_map(|means| means.into_iter().chain(moments.plays(arc))));
                        start..measures.len()
                    });
                }
            }
            *lookahead = lookahead.saturating_mul(4);
            let found = evaluate_leniently(&moments.equations.system, measures, numbers, graph.budget)?;
            values.extend(wanted.into_iter().map(|(arc, range)| (arc, found[range].to_vec())));
            Ok(())
        })
    }
}
