//! What can happen from each node of a chain. No arithmetic decides this: a residue of zero is not zero.

use super::{Chain, Drift};
use crate::graph::components::Component;
use crate::graph::labels::Reward;
use crate::graph::{Arc, END, Id, REJECTED};
use crate::{Error, Kind, Node, Quantity};

/// A set of things that happen with a probability above zero, as seen in one column.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(in crate::graph) struct Fate(u16);

impl Fate {
    pub const NONE: Self = Self(0);
    /// The play is not discarded.
    pub const PASSES: Self = Self(1);
    pub const REJECTED: Self = Self(1 << 1);
    pub const ENDLESS: Self = Self(1 << 2);
    /// The play passes with the result `inf`, or `-inf`.
    pub const UP: Self = Self(1 << 3);
    pub const DOWN: Self = Self(1 << 4);
    /// The play is endless and does not drift, with no more rewards or with rewards that cancel.
    pub const SETTLED: Self = Self(1 << 5);
    pub const UNSETTLED: Self = Self(1 << 6);
    /// A play that passes collects a reward.
    pub const PAYS: Self = Self(1 << 7);
    /// How a duel ends.
    pub const WIN: Self = Self(1 << 8);
    pub const DRAW: Self = Self(1 << 9);
    pub const LOSS: Self = Self(1 << 10);
    /// In a count: infinitely many plays pass, and infinitely many of them pay.
    pub const COUNTLESS: Self = Self(1 << 11);
    pub const PAYS_COUNTLESS: Self = Self(1 << 12);
    /// The node itself lies in a closed class. It is the one fate that is not passed on.
    pub const CLOSED: Self = Self(1 << 13);

    /// Whether any of `others` is in the set.
    #[inline]
    pub fn has(self, others: Self) -> bool {
        self.0 & others.0 != 0
    }

    #[inline]
    fn when(self, condition: bool) -> Self {
        if condition { self } else { Self::NONE }
    }
}

impl std::ops::BitOr for Fate {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// The fate of each node in one column.
pub(in crate::graph) struct Fates {
    nodes: Vec<Fate>,
    /// What each reward adds to a play that passes.
    rewards: Vec<Fate>,
}

impl Fates {
    pub fn new(chain: &Chain, classes: &[&[Id]], column: usize) -> Result<Self, Error> {
        let graph = chain.graph;
        let rewards = graph.labels.rewards().map(|reward| match &reward[column] {
            Quantity::Infinity => Fate::UP | Fate::PAYS,
            Quantity::NegativeInfinity => Fate::DOWN | Fate::PAYS,
            Quantity::Finite(value) if value.is_zero() => Fate::NONE,
            Quantity::Finite(value) => Fate::PAYS | if value.is_one() { Fate::WIN } else { Fate::DRAW },
        });
        let mut fates = Self { nodes: vec![Fate::NONE; graph.len()], rewards: rewards.collect() };
        fates.nodes[END as usize] = Fate::PASSES;
        fates.nodes[REJECTED as usize] = Fate::REJECTED;
        for (class, drift) in classes.iter().zip(chain.drifts(classes, column)?) {
            let fate = match drift {
                Drift::Up => Fate::UP,
                Drift::Down => Fate::DOWN,
                Drift::Opposed => Fate::UP | Fate::DOWN,
                Drift::Settled => Fate::SETTLED,
                Drift::Unsettled => Fate::UNSETTLED,
            };
            class
                .iter()
                .for_each(|&node| fates.nodes[node as usize] = fate | Fate::CLOSED | Fate::ENDLESS | Fate::PASSES);
        }
        let shape = graph.shape;
        let is_plain = matches!(shape.kind, Kind::Chance | Kind::Score) && !shape.rejects && classes.is_empty();
        let is_finite = !fates.rewards.iter().any(|reward| reward.has(Fate::UP | Fate::DOWN));
        if is_plain && is_finite && (chain.components.cycles().len() == 0 || !graph.kinds.contains(&Node::Sum)) {
            // Every play ends with a finite result, and nothing more is ever asked.
            fates.nodes[REJECTED as usize + 1..].fill(Fate::PASSES);
            return Ok(fates);
        }
        for (count, component) in chain.components.iter().enumerate() {
            graph.poll(count)?;
            fates.settle(chain, component)?;
        }
        Ok(fates)
    }

    #[inline]
    fn settle(&mut self, chain: &Chain, component: Component) -> Result<(), Error> {
        let nodes = component.nodes();
        let mut fate = self.of(nodes[0]);
        // What an arc within a component adds depends on what the arcs that leave it have shown.
        for _ in 0..if matches!(component, Component::Single(_)) { 1 } else { 2 } {
            for &node in nodes {
                fate = chain.arcs(node).iter().fold(fate, |fate, &arc| fate | self.along(chain, arc));
            }
            if chain.graph.shape.kind == Kind::Count && matches!(component, Component::Cyclic(_)) {
                fate = fate
                    | Fate::COUNTLESS.when(fate.has(Fate::PASSES))
                    | Fate::PAYS_COUNTLESS.when(fate.has(Fate::PAYS));
            }
            nodes.iter().for_each(|&node| self.nodes[node as usize] = fate);
        }
        let is_unbounded = matches!(component, Component::Cyclic(_)) || fate.has(Fate::ENDLESS);
        if is_unbounded && nodes.iter().any(|&node| chain.graph.kind(node) == Node::Sum) {
            return Err(Error::InseparableSum);
        }
        Ok(())
    }

    #[inline]
    pub fn of(&self, node: Id) -> Fate {
        self.nodes[node as usize]
    }

    /// The fate of a play that takes `arc`.
    #[inline]
    pub fn along(&self, chain: &Chain, arc: Arc) -> Fate {
        let fate = Fate(self.of(arc.to).0 & !Fate::CLOSED.0);
        let reward = chain.graph.labels.reward(arc.label);
        if reward == Reward::NONE {
            return fate | Fate::LOSS.when(arc.to == END);
        }
        let added = self.rewards[reward.0 as usize].when(fate.has(Fate::PASSES));
        fate | added | Fate::PAYS_COUNTLESS.when(added.has(Fate::PAYS) && fate.has(Fate::COUNTLESS))
    }
}
