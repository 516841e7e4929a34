//! The exact values of a pair of strategies, and comparisons between them.

use std::cmp::Ordering;

use foregone_exact::{Interval, Var};
use rustc_hash::FxHashMap;

use crate::graph::chain::{Chain, Equations, Rewards};
use crate::graph::{Arc, Graph, Id};
use crate::{Error, Quantity};

/// A value `level * Ω + rest`, where Ω is larger than any number and stands for infinity.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Worth {
    pub level: Var,
    pub rest: Var,
}

/// A sum of two, such as a reward and the value after it.
type Sum = [Worth; 2];

impl Worth {
    pub const ZERO: Self = Self { level: Var::ZERO, rest: Var::ZERO };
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
    pub equations: Equations<'a>,
    /// -1 as an unknown.
    minus_one: Var,
    rewards: Rewards,
    pub worths: Vec<Worth>,
    /// Bounds in doubles on each node's level and rest.
    bounds: Vec<[Interval; 2]>,
}

impl<'a> Standing<'a> {
    pub fn new(graph: &'a Graph<'a>) -> Self {
        let mut equations = Equations::new(graph);
        let minus_one = equations.combine(&[], &[Var::ONE]);
        Self { graph, equations, minus_one, rewards: Rewards::new(graph, 0), worths: Vec::new(), bounds: Vec::new() }
    }

    /// Ω if `sign` is `Greater`, -Ω if it is `Less`.
    pub fn infinity(&self, sign: Ordering) -> Worth {
        Worth { level: if sign == Ordering::Greater { Var::ONE } else { self.minus_one }, rest: Var::ZERO }
    }

    /// Values the nodes of `chain`. `fixed` holds those where it stops or is closed.
    pub fn evaluate(&mut self, chain: &Chain, fixed: &FxHashMap<Id, Worth>) -> Result<(), Error> {
        let (graph, minus_one, rewards) = (self.graph, self.minus_one, &mut self.rewards);
        let fixed = |node: Id| if fixed.is_empty() { None } else { fixed.get(&node) };
        let level = |_: &mut Equations, arc: Arc| level(graph, arc, minus_one).into();
        let levels = chain.expect(&mut self.equations, |_, node| fixed(node).map(|worth| worth.level), level)?;
        let rest = |equations: &mut Equations, arc: Arc| rewards.times(equations, graph, arc, Var::ONE).into();
        let rests = chain.expect(&mut self.equations, |_, node| fixed(node).map(|worth| worth.rest), rest)?;
        self.worths = levels.into_iter().zip(rests).map(|(level, rest)| Worth { level, rest }).collect();
        let order = &chain.components.order;
        let vars: Vec<Var> =
            order.iter().map(|&node| self.worths[node as usize]).flat_map(|worth| [worth.level, worth.rest]).collect();
        let intervals = self.equations.system.intervals(&vars, graph.budget)?;
        self.bounds = vec![[Interval::ZERO; 2]; graph.len()];
        order
            .iter()
            .zip(intervals.chunks_exact(2))
            .for_each(|(&node, pair)| self.bounds[node as usize] = [pair[0], pair[1]]);
        Ok(())
    }

    fn sum(&mut self, side: Side) -> Sum {
        match side {
            Side::Node(node) => [Worth::ZERO, self.worths[node as usize]],
            Side::Fixed(worth) => [Worth::ZERO, worth],
            Side::Option(arc) => {
                let rest = self.rewards.times(&mut self.equations, self.graph, arc, Var::ONE);
                [Worth { level: level(self.graph, arc, self.minus_one), rest }, self.worths[arc.target()]]
            }
        }
    }

    fn bounds(&self, side: Side) -> [Interval; 2] {
        match side {
            Side::Node(node) => self.bounds[node as usize],
            Side::Fixed(worth) => [worth.level, worth.rest].map(|var| match var {
                Var::ZERO => Interval::ZERO,
                Var::ONE => Interval::point(1.0),
                _ if var == self.minus_one => Interval::point(-1.0),
                _ => Interval::EVERYTHING,
            }),
            Side::Option(arc) => {
                let ([level, rest], reward) = (self.bounds[arc.target()], self.graph.labels.estimate(arc.label));
                match reward.low {
                    low if low.is_nan() => [level, Interval::EVERYTHING],
                    low if low.is_infinite() => [level + Interval::point(low.signum()), rest],
                    _ => [level, rest + reward],
                }
            }
        }
    }

    /// A rough value, by which to pick among options that are all improvements.
    pub fn roughly(&self, side: Side) -> [f64; 2] {
        let [level, rest] = self.bounds(side).map(|bounds| bounds.low / 2.0 + bounds.high / 2.0);
        [f64::from(level as f32), rest]
    }

    /// How the first of each pair compares with the second. Unless `exactly`, it is `None` where doubles cannot tell.
    pub fn compare(&mut self, pairs: &[(Side, Side)], exactly: bool) -> Result<Vec<Option<Ordering>>, Error> {
        let mut orders = vec![Some(Ordering::Equal); pairs.len()];
        for part in 0..2 {
            let (mut open, mut differences) = (Vec::new(), Vec::new());
            for (index, (order, &(a, b))) in orders.iter_mut().zip(pairs).enumerate() {
                self.graph.poll(index)?;
                if *order != Some(Ordering::Equal) {
                    continue;
                }
                let [first, second] = [a, b].map(|side| self.sum(side).map(|worth| [worth.level, worth.rest][part]));
                if first != second {
                    *order = (self.bounds(a)[part] + -self.bounds(b)[part]).sign();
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
}

fn level(graph: &Graph, arc: Arc, minus_one: Var) -> Var {
    match graph.labels.columns(graph.labels.reward(arc.label))[0] {
        Quantity::Infinity => Var::ONE,
        Quantity::NegativeInfinity => minus_one,
        Quantity::Finite(_) => Var::ZERO,
    }
}
