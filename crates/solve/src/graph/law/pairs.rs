//! Pairs of a node and the rewards collected before it, which are met from one root.

use std::collections::{BTreeMap, VecDeque};

use dashu_ratio::RBig;
use foregone_exact::{Claim, Coefficient, Var};
use rustc_hash::FxHashMap;

use super::potential::Potential;
use crate::graph::chain::{Equations, Fate, Moments};
use crate::graph::components::{Component, Components, Incoming};
use crate::graph::labels::Reward;
use crate::graph::{Arc, END, Id};
use crate::store::Store;
use crate::{Error, Node, Quantity};

/// Stands for the score of endless play among the rewards.
const ENDLESS: Reward = Reward(u32::MAX);

/// The root's is pair 0.
pub(super) struct Pairs<'a> {
    /// Each pair's node, and its index into `sums`.
    nodes: Vec<(Id, u32)>,
    is_expanded: Vec<bool>,
    /// One more than the index of each pair.
    by_node: Store<'a, Id>,
    sums: Vec<Vec<RBig>>,
    /// How far each sum is from zero, as the bits of a double.
    distances: Vec<u64>,
    by_sum: FxHashMap<Vec<RBig>, u32>,
    added: FxHashMap<(u32, Reward), u32>,
    /// Each arc between pairs: its target, its source and its index among the source's arcs.
    arcs: Vec<(Id, (Id, u32))>,
    /// The pairs still to be expanded: by their least result, or if there is none by their distance.
    waiting: BTreeMap<i128, VecDeque<Id>>,
    /// The expanded pairs of the end, which are the results, in the order met.
    pub ends: Vec<Id>,
    claim: Claim<'a>,
}

impl<'a> Pairs<'a> {
    pub fn new(moments: &Moments<'a>, potential: &Potential, root: Id) -> Result<Self, Error> {
        let graph = moments.chain.graph;
        let (nodes, is_expanded, sums, distances, by_sum, added, arcs, waiting, ends) = Default::default();
        let (by_node, claim) = (Store::new(1, graph.budget)?, Claim::empty(graph.budget));
        let mut pairs =
            Self { nodes, is_expanded, by_node, sums, distances, by_sum, added, arcs, waiting, ends, claim };
        if potential.can_score(root) {
            let zero = pairs.sum(vec![RBig::ZERO; graph.shape.columns]);
            pairs.meet((root, zero), 0)?;
        }
        Ok(pairs)
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn waiting(&self) -> Vec<Id> {
        self.waiting.values().flatten().copied().collect()
    }

    pub fn result(&self, end: Id) -> Vec<Quantity> {
        self.sums[self.nodes[end as usize].1 as usize].iter().cloned().map(Quantity::Finite).collect()
    }

    /// Expands pairs in order until there are `limit`, and then those that tie with the last.
    pub fn explore(&mut self, moments: &Moments, potential: &Potential, limit: usize) -> Result<(), Error> {
        while let Some(&rank) = self.waiting.keys().next().filter(|_| self.nodes.len() < limit) {
            while let Some(pair) = self.waiting.get_mut(&rank).and_then(VecDeque::pop_front) {
                self.expand(moments, potential, pair, rank)?;
            }
            self.waiting.remove(&rank);
        }
        Ok(())
    }

    fn expand(&mut self, moments: &Moments, potential: &Potential, pair: Id, rank: i128) -> Result<(), Error> {
        if pair % 1024 == 1023 {
            let sums = 2 * self.sums.len() * (32 + size_of_val(&self.sums[0][..])) + 32 * self.added.len();
            self.claim.resize(24 * self.nodes.len() + size_of_val(&self.arcs[..]) + sums)?;
        }
        self.is_expanded[pair as usize] = true;
        let (node, sum) = self.nodes[pair as usize];
        let mut follow = |index: usize, to: Id, reward: Reward, rise: i128| {
            let sum = self.add(moments, sum, reward);
            let rank = if potential.is_two_sided { self.distances[sum as usize].into() } else { rank + rise };
            self.meet((to, sum), rank).map(|target| self.arcs.push((target, (pair, index as u32))))
        };
        if node == END {
            self.ends.push(pair);
        } else if moments.fates[0].of(node).has(Fate::CLOSED) {
            follow(0, END, ENDLESS, 0)?;
        } else {
            for (index, &arc) in moments.chain.arcs(node).iter().enumerate() {
                if let Some(rise) = potential.rise(moments, node, arc) {
                    follow(index, arc.to, moments.chain.graph.labels.reward(arc.label), rise)?;
                }
            }
        }
        Ok(())
    }

    #[inline]
    fn add(&mut self, moments: &Moments, sum: u32, reward: Reward) -> u32 {
        if reward == Reward::NONE {
            return sum;
        }
        if let Some(&total) = self.added.get(&(sum, reward)) {
            return total;
        }
        let column = |(column, sum): (usize, &RBig)| match &moments.endless {
            Some(score) if reward == ENDLESS => sum + score,
            _ => match &moments.chain.graph.labels.columns(reward)[column] {
                Quantity::Finite(reward) => sum + reward,
                _ => unreachable!("an infinite reward has no rise"),
            },
        };
        let total = self.sum(self.sums[sum as usize].iter().enumerate().map(column).collect());
        self.added.insert((sum, reward), total);
        total
    }

    fn sum(&mut self, columns: Vec<RBig>) -> u32 {
        *self.by_sum.entry(columns).or_insert_with_key(|columns| {
            self.distances.push(columns.iter().map(|column| column.to_f64_fast().abs()).sum::<f64>().to_bits());
            self.sums.push(columns.clone());
            self.sums.len() as u32 - 1
        })
    }

    #[inline]
    fn meet(&mut self, (node, sum): (Id, u32), rank: i128) -> Result<Id, Error> {
        let next = self.nodes.len() as Id;
        if let Some(found) = self.by_node.get_or_insert(&[u64::from(sum) << 32 | u64::from(node)], next + 1)? {
            return Ok(found - 1);
        }
        self.waiting.entry(rank).or_default().push_back(next);
        self.nodes.push((node, sum));
        self.is_expanded.push(false);
        Ok(next)
    }

    /// The weight of the plays that reach each of `targets`, which are ends or waiting pairs, by expanded pairs alone.
    /// The unknown of any other pair is its expected visits over its node's total.
    pub fn weights(&self, moments: &Moments, equations: &mut Equations, targets: &[Id]) -> Result<Vec<Var>, Error> {
        let (graph, size) = (moments.chain.graph, self.nodes.len());
        let incoming = Incoming::new(size, || self.arcs.iter().copied(), graph.budget)?;
        let sources = |pair: Id| incoming.of(pair).iter().map(|source| source.0);
        let components = if self.arcs.iter().all(|&(target, (source, _))| source < target) {
            Components::acyclic(size, targets.iter().copied(), (0..size as Id).rev(), sources, graph.budget)
        } else {
            Components::new(size, targets.iter().copied(), sources, graph.budget)
        }?;
        let last = [Arc::plain(END)];
        let ways_on = |pair: Id| match self.nodes[pair as usize].0 {
            node if node == END || moments.fates[0].of(node).has(Fate::CLOSED) => (Node::Chance, &last[..]),
            _ if !self.is_expanded[pair as usize] => (Node::Chance, &last[..]),
            node => (graph.kind(node), moments.chain.arcs(node)),
        };
        let mut vars = vec![Var::ZERO; size];
        for (done, component) in components.iter().enumerate() {
            if done % 4096 == 0 {
                equations.poll()?;
            }
            let pairs = component.nodes();
            pairs.iter().enumerate().for_each(|(ahead, &pair)| vars[pair as usize] = equations.system.upcoming(ahead));
            for &pair in pairs {
                equations.system.add(Coefficient::ONE, if pair == 0 { Var::ONE } else { Var::ZERO });
                for &(source, index) in incoming.of(pair) {
                    let weight = equations.weight(graph.labels.weight(ways_on(source).1[index as usize].label));
                    equations.system.add(weight, vars[source as usize]);
                }
                let (kind, arcs) = ways_on(pair);
                let total = equations.total(graph, kind, arcs);
                equations.system.end_row(total);
            }
            if matches!(component, Component::Cyclic(_)) {
                equations.system.end_block(vars[pairs[0] as usize]);
            }
        }
        Ok(targets.iter().map(|&pair| vars[pair as usize]).collect())
    }
}
