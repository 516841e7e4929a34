//! The least that is still to be collected from each node, which orders the results of an unbounded law.
//!
//! The columns of a result are added into one integer, each with the sign under which no cycle loses.

use dashu_base::Gcd;
use dashu_int::UBig;
use dashu_ratio::RBig;

use crate::graph::chain::{Fate, Moments};
use crate::graph::components::{Component, inner_arcs};
use crate::graph::{Arc, END, Id};
use crate::{Error, Quantity};

/// The arcs that may be looked at in the search for a losing cycle, beyond a few passes.
const PATIENCE: usize = 1 << 28;

/// A cost for each reward, and for endless play. `None` is no finite result.
struct Costs {
    rewards: Vec<Option<i128>>,
    endless: Option<i128>,
}

pub(super) struct Potential {
    costs: Costs,
    /// `None` where no finite result can be reached.
    least: Vec<Option<i128>>,
    /// Results have no least and no greatest, so all costs are zero.
    pub is_two_sided: bool,
}

impl Potential {
    pub fn new(moments: &Moments) -> Result<Self, Error> {
        let graph = moments.chain.graph;
        let signs: Option<Vec<i8>> =
            (0..graph.shape.columns).map(|column| Self::sign(moments, column)).collect::<Result<_, _>>()?;
        if let Some(potential) = signs.map(|signs| Self::with(moments, &signs, PATIENCE)).transpose()?.flatten() {
            return Ok(potential);
        }
        let flat = Self::with(moments, &vec![0; graph.shape.columns], 0)?.expect("no cycle loses");
        Ok(Self { is_two_sided: true, ..flat })
    }

    /// The sign under which no cycle loses in this column alone. One that no cycle pays into needs no place in the order.
    fn sign(moments: &Moments, column: usize) -> Result<Option<i8>, Error> {
        let (chain, graph) = (&moments.chain, moments.chain.graph);
        let fate = |nodes: &[Id]| moments.fates[0].of(nodes[0]);
        let open =
            chain.components.cycles().filter(|nodes| fate(nodes).has(Fate::PASSES) && !fate(nodes).has(Fate::CLOSED));
        let reward = |arc: Arc| &graph.labels.columns(graph.labels.reward(arc.label))[column];
        let mut arcs = open.flat_map(|nodes| inner_arcs(nodes, |node| chain.arcs(node)));
        if arcs.all(|arc| *reward(arc) == Quantity::Finite(RBig::ZERO)) {
            return Ok(Some(0));
        }
        for (patience, sign) in [(0, 1), (0, -1), (PATIENCE, 1), (PATIENCE, -1)] {
            let signs: Vec<i8> = (0..graph.shape.columns).map(|other| if other == column { sign } else { 0 }).collect();
            if Self::with(moments, &signs, patience)?.is_some() {
                return Ok(Some(sign));
            }
        }
        Ok(None)
    }

    /// Bellman and Ford's passes. `None` if they do not settle, as on a cycle that loses.
    fn with(moments: &Moments, signs: &[i8], patience: usize) -> Result<Option<Self>, Error> {
        let (chain, graph) = (&moments.chain, moments.chain.graph);
        let mut potential =
            Self { costs: Costs::new(moments, signs)?, least: vec![None; graph.len()], is_two_sided: false };
        potential.least[END as usize] = Some(0);
        for (count, component) in chain.components.iter().enumerate() {
            graph.poll(count)?;
            let nodes = component.nodes();
            if moments.fates[0].of(nodes[0]).has(Fate::CLOSED) {
                let is_settled = moments.fates.iter().all(|fates| fates.of(nodes[0]).has(Fate::SETTLED));
                nodes
                    .iter()
                    .for_each(|&node| potential.least[node as usize] = potential.costs.endless.filter(|_| is_settled));
            } else if let Component::Single(node) = component {
                potential.relax(moments, node);
            } else {
                // Without a losing reward there is no losing cycle, and the passes are sure to settle.
                let loses = |arc: &Arc| arc.to != END && potential.costs.of(moments, *arc).is_some_and(|cost| cost < 0);
                let can_lose = nodes.iter().any(|&node| chain.arcs(node).iter().any(loses));
                let mut passes = if can_lose { (8 + patience / nodes.len()).min(nodes.len() + 1) } else { usize::MAX };
                while nodes.iter().chain(nodes.iter().rev()).filter(|&&node| potential.relax(moments, node)).count() > 0
                {
                    graph.poll(0)?;
                    let Some(left) = passes.checked_sub(1) else { return Ok(None) };
                    passes = left;
                }
            }
        }
        Ok(Some(potential))
    }

    /// Says whether the node's least went down.
    fn relax(&mut self, moments: &Moments, node: Id) -> bool {
        let least = moments.chain.arcs(node).iter().filter_map(|&arc| self.along(moments, arc)).min();
        let is_lower = least.is_some_and(|least| self.least[node as usize].is_none_or(|before| least < before));
        if is_lower {
            self.least[node as usize] = least;
        }
        is_lower
    }

    fn along(&self, moments: &Moments, arc: Arc) -> Option<i128> {
        Some(self.costs.of(moments, arc)? + self.least[arc.target()]?)
    }

    pub fn can_score(&self, node: Id) -> bool {
        self.least[node as usize].is_some()
    }

    /// How much taking `arc` raises the least result; never negative. `None` if no finite result lies that way.
    pub fn rise(&self, moments: &Moments, node: Id, arc: Arc) -> Option<i128> {
        Some(self.along(moments, arc)? - self.least[node as usize]?)
    }
}

impl Costs {
    fn new(moments: &Moments, signs: &[i8]) -> Result<Self, Error> {
        const TOO_FINE: Error =
            Error::Unsupported("the rewards are too large or too fine for an unbounded distribution");
        let sum = |columns: &[Quantity]| {
            columns.iter().zip(signs).try_fold(RBig::ZERO, |sum, (column, &sign)| match column {
                Quantity::Finite(value) => Some(sum + value * RBig::from(sign)),
                _ => None,
            })
        };
        let endless = moments.endless.clone().and_then(|score| sum(&vec![Quantity::Finite(score); signs.len()]));
        let sums: Vec<Option<RBig>> = moments.chain.graph.labels.rewards().map(sum).chain([endless]).collect();
        let mut scale = UBig::ONE;
        for denominator in sums.iter().flatten().map(RBig::denominator) {
            scale = denominator / (&scale).gcd(denominator) * scale;
            u128::try_from(&scale).map_err(|_| TOO_FINE)?;
        }
        // Costs below 2^80 can be added along any path that fits in memory.
        let cost = |sum: RBig| {
            i128::try_from((sum * &scale).numerator()).ok().filter(|cost| cost.unsigned_abs() < 1 << 80).ok_or(TOO_FINE)
        };
        let mut rewards = sums.into_iter().map(|sum| sum.map(cost).transpose()).collect::<Result<Vec<_>, _>>()?;
        Ok(Self { endless: rewards.pop().flatten(), rewards })
    }

    fn of(&self, moments: &Moments, arc: Arc) -> Option<i128> {
        self.rewards[moments.chain.graph.labels.reward(arc.label).0 as usize]
    }
}
