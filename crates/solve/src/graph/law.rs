//! The law of the result.
//!
//! Each state is paired with the rewards collected on the way to it, and the expected visits of each pair are solved for,
//! forwards. If cycles pay, there are infinitely many pairs. They are then met in the order of the least result that
//! they can still lead to, so that every result up to some bound has all its plays, and its exact probability.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use dashu_ratio::RBig;
use foregone_exact::{Claim, Coefficient, Var};
use rustc_hash::FxHashMap;

use super::chain::{Equations, Fate, Moments};
use super::components::{Component, Components, Incoming};
use super::labels::Reward;
use super::measures::{Measure, evaluate};
use super::potential::Potential;
use super::{Arc, END, Id};
use crate::{Distribution, Error, Numbers, Quantity};

/// An unbounded law is listed until the rest is below 1e-9, with room for rounding.
const REST: f64 = 0.99e-9;
/// A law with fewer pairs than this is listed in full.
const FIRST_PAIRS: usize = 1 << 12;

/// The law of each case, whose mean has been found.
pub(super) fn laws(moments: &mut Moments, numbers: &Numbers) -> Result<Vec<Distribution>, Error> {
    moments.require_whole_plays()?;
    let graph = moments.chain.graph;
    let mut infinities = Vec::new();
    for (infinity, fate) in [(Quantity::NegativeInfinity, Fate::DOWN), (Quantity::Infinity, Fate::UP)] {
        if !graph.roots.iter().any(|&root| moments.fates.iter().any(|fates| fates.of(root).has(fate))) {
            continue;
        }
        if graph.shape.columns > 1 {
            return Err(Error::Unsupported("a tuple that can be infinite has no distribution"));
        }
        let ends = |arc: Arc| graph.labels.columns(graph.labels.reward(arc.label))[0] == infinity;
        let chances = moments.probabilities(ends, |class| class.has(fate))?;
        infinities.push((infinity, chances));
    }
    let potential = Potential::new(moments)?;
    let (mut results, mut measures) = (Vec::new(), Vec::new());
    for (case, &root) in graph.roots.iter().enumerate() {
        let mass = moments.divisor(root);
        let infinite = infinities.iter().map(|(infinity, chances)| (vec![infinity.clone()], chances[root as usize]));
        let mut outcomes: Vec<(Vec<Quantity>, Var)> = infinite.filter(|outcome| outcome.1 != Var::ZERO).collect();
        let is_whole = list(moments, &potential, root, &mut outcomes)?;
        outcomes.sort_unstable();
        let listed: Vec<Var> = outcomes.iter().map(|outcome| outcome.1).collect();
        let rest =
            if is_whole && is_finite(moments, root) { Var::ZERO } else { moments.equations.combine(&[mass], &listed) };
        measures.extend(listed.into_iter().chain([rest]).map(|sum| (case, Measure::Ratio { sum, mass })));
        results.push(outcomes);
    }
    let mut values = evaluate(&moments.equations.system, measures, numbers, graph.budget)?.into_iter();
    let law = |outcomes: Vec<(Vec<Quantity>, Var)>| Distribution {
        outcomes: outcomes.into_iter().map(|outcome| outcome.0).zip(&mut values).collect(),
        rest: values.next().expect("each law has a rest"),
    };
    Ok(results.into_iter().map(law).collect())
}

/// Whether every play from `root` that passes has a finite result.
fn is_finite(moments: &Moments, root: Id) -> bool {
    let unscored = if moments.endless.is_some() { Fate::UNSETTLED } else { Fate::UNSETTLED | Fate::SETTLED };
    moments.fates.iter().all(|fates| !fates.of(root).has(Fate::UP | Fate::DOWN | unscored))
}

/// Adds the finite results from `root`, with the weight of their plays. Says whether those are all.
fn list(
    moments: &mut Moments,
    potential: &Potential,
    root: Id,
    outcomes: &mut Vec<(Vec<Quantity>, Var)>,
) -> Result<bool, Error> {
    let graph = moments.chain.graph;
    let mut pairs = Pairs::new(moments, potential, root);
    let mut limit = FIRST_PAIRS;
    let mut goal = None;
    let listed = loop {
        pairs.explore(moments, potential, limit)?;
        if pairs.waiting.is_empty() {
            break pairs.ends.len();
        }
        let (finite, mass) = match goal {
            Some(goal) => goal,
            None => *goal.insert(finite_mass(moments, root)?),
        };
        let mut trial = Equations::new(graph);
        let weights = pairs.weights(moments, &mut trial, pairs.ends.len())?;
        let mut rest = finite;
        let is_enough = |weight: &f64| {
            rest -= weight;
            rest < REST * mass
        };
        if let Some(last) = roughly(&trial, &weights, graph.budget)?.iter().position(is_enough) {
            break last + 1;
        }
        limit = pairs.nodes.len() * 3 / 2;
    };
    let mut equations = std::mem::replace(&mut moments.equations, Equations::new(graph));
    let weights = pairs.weights(moments, &mut equations, listed);
    moments.equations = equations;
    let result =
        |&pair: &Id| pairs.sums[pairs.nodes[pair as usize].1 as usize].iter().cloned().map(Quantity::Finite).collect();
    outcomes.extend(pairs.ends.iter().map(result).zip(weights?));
    Ok(pairs.waiting.is_empty())
}

/// The weight of the plays from `root` that have a finite result, and of all that pass.
fn finite_mass(moments: &mut Moments, root: Id) -> Result<(f64, f64), Error> {
    let graph = moments.chain.graph;
    let (mass, is_scored) = (moments.divisor(root), moments.endless.is_some());
    let mut lost = Var::ZERO;
    if !is_finite(moments, root) {
        let ends = |arc: Arc| !matches!(graph.labels.columns(graph.labels.reward(arc.label))[0], Quantity::Finite(_));
        lost = moments.probabilities(ends, |class| !(is_scored && class.has(Fate::SETTLED)))?[root as usize];
    }
    let values = roughly(&moments.equations, &[mass, lost], graph.budget)?;
    if values[0] < 1e-280 {
        return Err(Error::Unsupported("too few plays pass for an unbounded distribution to be listed"));
    }
    Ok((values[0] - values[1], values[0]))
}

/// Each within 2^-40 of its value, or next to nothing.
fn roughly(equations: &Equations, vars: &[Var], budget: &crate::Budget) -> Result<Vec<f64>, Error> {
    let intervals = equations.system.intervals(vars, budget)?;
    if intervals.iter().all(|bounds| bounds.high - bounds.low <= bounds.low * 1e-9 + 1e-200) {
        return Ok(intervals.iter().map(|bounds| bounds.low / 2.0 + bounds.high / 2.0).collect());
    }
    Ok(equations.system.bounds(vars, 40, budget)?.iter().map(|bounds| bounds.low.to_f64().value()).collect())
}

/// Pairs of a node and the rewards collected before it, from one root, which is pair 0.
struct Pairs<'a> {
    /// Each pair's node, and its index into `sums`.
    nodes: Vec<(Id, u32)>,
    by_node: FxHashMap<(Id, u32), Id>,
    sums: Vec<Vec<RBig>>,
    by_sum: FxHashMap<Vec<RBig>, u32>,
    added: FxHashMap<(u32, Reward), u32>,
    /// Each arc between pairs: its target, its source and its index among the source's arcs.
    arcs: Vec<(Id, (Id, u32))>,
    /// The pairs still to be expanded, by their least result.
    waiting: BinaryHeap<Reverse<(i128, Id)>>,
    /// The expanded pairs of the end, which are the results, in the order met.
    ends: Vec<Id>,
    claim: Claim<'a>,
}

/// Stands for the score of endless play among the rewards.
const ENDLESS: Reward = Reward(u32::MAX);

impl<'a> Pairs<'a> {
    fn new(moments: &Moments<'a>, potential: &Potential, root: Id) -> Self {
        let graph = moments.chain.graph;
        let zero = vec![RBig::ZERO; graph.shape.columns];
        Self {
            nodes: vec![(root, 0)],
            by_node: [((root, 0), 0)].into_iter().collect(),
            sums: vec![zero.clone()],
            by_sum: [(zero, 0)].into_iter().collect(),
            added: FxHashMap::default(),
            arcs: Vec::new(),
            waiting: potential.can_score(root).then_some(Reverse((0, 0))).into_iter().collect(),
            ends: Vec::new(),
            claim: Claim::empty(graph.budget),
        }
    }

    /// Expands pairs in order until there are `limit`, and then those that tie with the last.
    fn explore(&mut self, moments: &Moments, potential: &Potential, limit: usize) -> Result<(), Error> {
        let mut reached = None;
        while let Some(&Reverse((least, pair))) = self.waiting.peek() {
            if self.nodes.len() >= limit && reached.is_some_and(|reached| least > reached) {
                break;
            }
            self.waiting.pop();
            reached = Some(least);
            if pair % 1024 == 1023 {
                let sums = 2 * self.sums.len() * (32 + size_of_val(&self.sums[0][..])) + 32 * self.added.len();
                self.claim.resize(80 * self.nodes.len() + size_of_val(&self.arcs[..]) + sums)?;
            }
            let (node, sum) = self.nodes[pair as usize];
            if node == END {
                self.ends.push(pair);
            } else if moments.fates[0].of(node).has(Fate::CLOSED) {
                let sum = self.add(moments, sum, ENDLESS);
                self.link((pair, 0), (END, sum), least);
            } else {
                for (index, &arc) in moments.chain.arcs(node).iter().enumerate() {
                    if let Some(rise) = potential.rise(moments, node, arc) {
                        let sum = self.add(moments, sum, moments.chain.graph.labels.reward(arc.label));
                        self.link((pair, index as u32), (arc.to, sum), least + rise);
                    }
                }
            }
        }
        Ok(())
    }

    fn add(&mut self, moments: &Moments, sum: u32, reward: Reward) -> u32 {
        if reward == Reward::NONE {
            return sum;
        }
        *self.added.entry((sum, reward)).or_insert_with(|| {
            let column = |(column, sum): (usize, &RBig)| match &moments.endless {
                Some(score) if reward == ENDLESS => sum + score,
                _ => match &moments.chain.graph.labels.columns(reward)[column] {
                    Quantity::Finite(reward) => sum + reward,
                    _ => unreachable!("an infinite reward has no rise"),
                },
            };
            let total: Vec<RBig> = self.sums[sum as usize].iter().enumerate().map(column).collect();
            *self.by_sum.entry(total).or_insert_with_key(|total| {
                self.sums.push(total.clone());
                self.sums.len() as u32 - 1
            })
        })
    }

    fn link(&mut self, source: (Id, u32), target: (Id, u32), least: i128) {
        let pair = *self.by_node.entry(target).or_insert_with(|| {
            self.waiting.push(Reverse((least, self.nodes.len() as Id)));
            self.nodes.push(target);
            self.nodes.len() as Id - 1
        });
        self.arcs.push((pair, source));
    }

    /// The weights of the first `count` results. A pair's unknown is its expected visits over its node's total.
    fn weights(&self, moments: &Moments, equations: &mut Equations, count: usize) -> Result<Vec<Var>, Error> {
        let (graph, size) = (moments.chain.graph, self.nodes.len());
        let incoming = Incoming::new(size, || self.arcs.iter().copied(), graph.budget)?;
        let sources = |pair: Id| incoming.of(pair).iter().map(|source| source.0);
        let components = Components::new(size, self.ends[..count].iter().copied(), sources, graph.budget)?;
        let last = [Arc::plain(END)];
        let arcs = |pair: Id| match self.nodes[pair as usize].0 {
            node if node == END || moments.fates[0].of(node).has(Fate::CLOSED) => &last[..],
            node => moments.chain.arcs(node),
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
                    let weight = equations.weight(graph.labels.weight(arcs(source)[index as usize].label));
                    equations.system.add(weight, vars[source as usize]);
                }
                let total = equations.total(graph, crate::Node::Chance, arcs(pair));
                equations.system.end_row(total);
            }
            if matches!(component, Component::Cyclic(_)) {
                equations.system.end_block(vars[pairs[0] as usize]);
            }
        }
        Ok(self.ends[..count].iter().map(|&pair| vars[pair as usize]).collect())
    }
}
