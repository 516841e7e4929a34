//! The exact values of a pair of strategies, and comparisons between them.

use std::array::from_fn;
use std::cmp::Ordering;

use dashu_ratio::RBig;
use foregone_exact::{Interval, Var};
use rustc_hash::FxHashMap;

use super::convention::Loss;
use crate::graph::chain::{Chain, Equations, Rewards};
use crate::graph::{Arc, Graph, Id};
use crate::{Error, Node, Quantity};

/// The index of a worth's finite part.
const REST: usize = 3;
const PARTS: usize = REST + 1;

/// A value in parts, each of which outweighs all that follow: forfeits, the infinite losses of the side that the
/// convention is against, those of the other side, and the finite rest.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Worth([Var; PARTS]);

impl Worth {
    pub const ZERO: Self = Self([Var::ZERO; PARTS]);

    fn only(part: usize, var: Var) -> Self {
        Self(from_fn(|other| if other == part { var } else { Var::ZERO }))
    }
}

/// Something whose value can be compared.
#[derive(Clone, Copy)]
pub(super) enum Side {
    Node(Id),
    Option(Arc),
    Fixed(Worth),
}

/// The values of the nodes of a chain.
pub(super) struct Standing<'a> {
    graph: &'a Graph<'a>,
    equations: Equations<'a>,
    pub against: Node,
    /// -1 as an unknown.
    minus_one: Var,
    rewards: Rewards,
    pub worths: Vec<Worth>,
    /// For each part, bounds in doubles on each node's. Empty if it is zero throughout.
    bounds: [Vec<Interval>; PARTS],
}

impl<'a> Standing<'a> {
    pub fn new(graph: &'a Graph<'a>) -> Self {
        let mut equations = Equations::new(graph);
        let (minus_one, rewards) = (equations.combine(&[], &[Var::ONE]), Rewards::new(graph, 0));
        Self {
            graph,
            equations,
            against: Node::Max,
            minus_one,
            rewards,
            worths: Vec::new(),
            bounds: Default::default(),
        }
    }

    pub fn worth(&self, loss: Loss) -> Worth {
        let part = if loss.is_forfeit { 0 } else { 1 + usize::from(loss.loser != self.against) };
        Worth::only(part, if loss.loser == Node::Max { self.minus_one } else { Var::ONE })
    }

    pub fn finite(&mut self, value: &RBig) -> Worth {
        Worth::only(REST, self.equations.constant(value))
    }

    /// The reward of `arc`, if that is infinite.
    fn infinite(&self, arc: Arc) -> Worth {
        Loss::on(self.graph, arc).map_or(Worth::ZERO, |loss| self.worth(loss))
    }

    /// Whether a reward is `inf`, or a node may gain infinitely at the cost of the side that the convention favours.
    pub fn meets_infinity(&self) -> bool {
        !self.bounds[2].is_empty() || self.graph.labels.rewards().any(|reward| reward[0] == Quantity::Infinity)
    }

    /// Values the nodes of `chain`. `fixed` holds those where it stops or is closed.
    pub fn evaluate(&mut self, chain: &Chain, fixed: &FxHashMap<Id, Worth>) -> Result<(), Error> {
        let (graph, order) = (self.graph, &chain.components.order);
        let has_infinite_rewards = graph.labels.rewards().any(|reward| !matches!(reward[0], Quantity::Finite(_)));
        let losses = [Node::Max, Node::Min].map(|loser| self.worth(Loss::of(loser)));
        self.worths = vec![Worth::ZERO; graph.len()];
        for part in 0..PARTS {
            self.bounds[part].clear();
            if part < REST && !has_infinite_rewards && fixed.values().all(|worth| worth.0[part] == Var::ZERO) {
                continue;
            }
            let fixed =
                |_: &mut Equations, node: Id| if fixed.is_empty() { None } else { Some(fixed.get(&node)?.0[part]) };
            let reward = |equations: &mut Equations, arc: Arc| match part {
                REST => self.rewards.times(equations, graph, arc, Var::ONE).into(),
                _ => Loss::on(graph, arc)
                    .map_or(Var::ZERO, |loss| losses[usize::from(loss.loser == Node::Min)].0[part])
                    .into(),
            };
            let vars = chain.expect(&mut self.equations, fixed, reward)?;
            self.worths.iter_mut().zip(&vars).for_each(|(worth, &var)| worth.0[part] = var);
            let vars: Vec<Var> = order.iter().map(|&node| vars[node as usize]).collect();
            self.bounds[part].resize(graph.len(), Interval::ZERO);
            for (&node, bounds) in order.iter().zip(self.equations.system.intervals(&vars, graph.budget)?) {
                self.bounds[part][node as usize] = bounds;
            }
        }
        Ok(())
    }

    /// One part of a value, as the sum of two unknowns.
    fn sum(&mut self, side: Side, part: usize) -> [Var; 2] {
        match side {
            Side::Node(node) => [Var::ZERO, self.worths[node as usize].0[part]],
            Side::Fixed(worth) => [Var::ZERO, worth.0[part]],
            Side::Option(arc) if part < REST => [self.infinite(arc).0[part], self.worths[arc.target()].0[part]],
            Side::Option(arc) => {
                [self.rewards.times(&mut self.equations, self.graph, arc, Var::ONE), self.worths[arc.target()].0[part]]
            }
        }
    }

    fn bounds(&self, side: Side, part: usize) -> Interval {
        match side {
            Side::Node(node) => self.bounds[part].get(node as usize).copied().unwrap_or(Interval::ZERO),
            Side::Fixed(worth) => match worth.0[part] {
                Var::ZERO => Interval::ZERO,
                Var::ONE => Interval::point(1.0),
                var if var == self.minus_one => Interval::point(-1.0),
                _ => Interval::EVERYTHING,
            },
            Side::Option(arc) => {
                let reward = match self.graph.labels.estimate(arc.label) {
                    reward if part < REST || reward.low.is_infinite() => {
                        self.bounds(Side::Fixed(self.infinite(arc)), part)
                    }
                    reward if reward.low.is_nan() => return Interval::EVERYTHING,
                    reward => reward,
                };
                self.bounds(Side::Node(arc.to), part) + reward
            }
        }
    }

    /// A rough value, by which to pick among options that are all improvements.
    pub fn roughly(&self, side: Side) -> [f64; PARTS] {
        from_fn(|part| {
            let Interval { low, high } = self.bounds(side, part);
            let middle = low / 2.0 + high / 2.0;
            if part < REST { f64::from(middle as f32) } else { middle }
        })
    }

    /// How the first of each pair compares with the second. Unless `exactly`, it is `None` where doubles cannot tell.
    pub fn compare(&mut self, pairs: &[(Side, Side)], exactly: bool) -> Result<Vec<Option<Ordering>>, Error> {
        let mut orders = vec![Some(Ordering::Equal); pairs.len()];
        for part in 0..PARTS {
            let (mut open, mut differences) = (Vec::new(), Vec::new());
            for (index, (order, &(a, b))) in orders.iter_mut().zip(pairs).enumerate() {
                self.graph.poll(index)?;
                if *order != Some(Ordering::Equal) {
                    continue;
                }
                let [first, second] = [a, b].map(|side| self.sum(side, part));
                if first != second {
                    *order = (self.bounds(a, part) + -self.bounds(b, part)).sign();
                }
                if order.is_none() && exactly {
                    open.push(index);
                    differences.push(self.equations.combine(&first, &second));
                }
            }
            self.equations.poll()?;
            let signs = self.equations.system.signs(&differences, self.graph.budget)?;
            open.into_iter().zip(signs).for_each(|(index, sign)| orders[index] = Some(sign));
        }
        Ok(orders)
    }

    /// The first index at which the worths are neither the same infinity nor the same number.
    pub fn first_difference(&mut self, some: &[Worth], others: &[Worth]) -> Result<Option<usize>, Error> {
        let rest = |worth: Worth| Side::Fixed(Worth::only(REST, worth.0[REST]));
        let questions = |(&a, &b)| [(Side::Fixed(a), rest(a)), (Side::Fixed(b), rest(b)), (rest(a), rest(b))];
        let orders = self.compare(&Vec::from_iter(some.iter().zip(others).flat_map(questions)), true)?;
        let is_equal = |order: Option<Ordering>| order == Some(Ordering::Equal);
        Ok(orders.as_chunks().0.iter().position(|&[a, b, rests]| a != b || is_equal(a) && !is_equal(rests)))
    }
}
