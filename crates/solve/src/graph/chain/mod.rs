//! The Markov chain that is left once every choice is made, and the equations of its expectations.

mod drift;
mod fates;
mod moments;

use dashu_int::UBig;
use dashu_ratio::RBig;
pub(super) use drift::Drift;
pub(super) use fates::{Fate, Fates};
use foregone_exact::{Claim, Coefficient, System, Var};
pub(super) use moments::{Moments, endless_score};

use super::components::{Component, Components};
use super::{Arc, Graph, Id};
use crate::{Error, Node, Quantity};

/// For each node with a choice, the index of the chosen arc among its own.
pub(super) type Strategy = Vec<u32>;

/// The choice at a node where the chain stops.
pub(super) const STOP: u32 = u32::MAX;

/// The part of a graph that some roots reach under a strategy.
pub(super) struct Chain<'a> {
    pub graph: &'a Graph<'a>,
    strategy: Strategy,
    pub components: Components<'a>,
}

/// A [`System`] under construction.
pub(super) struct Equations<'a> {
    pub system: System,
    claim: Claim<'a>,
    /// The memory of the tables of unknowns.
    tables: usize,
    terms: Vec<(Var, bool)>,
}

impl<'a> Equations<'a> {
    pub fn new(graph: &Graph<'a>) -> Self {
        Self { system: System::default(), claim: Claim::empty(graph.budget), tables: 0, terms: Vec::new() }
    }

    /// Charges what has been built, and looks at the budget.
    pub fn poll(&mut self) -> Result<(), Error> {
        Ok(self.claim.resize(self.system.bytes() + self.tables)?)
    }

    pub fn constant(&mut self, value: &RBig) -> Var {
        self.system.scaled(value, Var::ONE)
    }

    /// The sum of `added`, less that of `taken`.
    pub fn combine(&mut self, added: &[Var], taken: &[Var]) -> Var {
        added.iter().for_each(|&var| self.system.add(Coefficient::ONE, var));
        taken.iter().for_each(|&var| self.system.add(Coefficient::MINUS_ONE, var));
        self.system.end_plain_row(Coefficient::ONE)
    }

    #[inline]
    pub fn weight(&mut self, weight: Result<u64, &UBig>) -> Coefficient {
        match weight {
            Ok(weight) => self.system.natural(weight),
            Err(weight) => self.system.integer(weight.clone().into()),
        }
    }

    /// What the weights of `arcs`, which a node of this kind follows, are divided by.
    #[inline]
    pub fn total(&mut self, graph: &Graph, kind: Node, arcs: &[Arc]) -> Coefficient {
        if matches!(kind, Node::Each | Node::Sum) {
            return Coefficient::ONE;
        }
        match arcs.iter().try_fold(0_u64, |sum, arc| sum.checked_add(graph.labels.weight(arc.label).ok()?)) {
            Some(total) => self.system.natural(total),
            None => self.weight(Err(&arcs.iter().map(|arc| graph.labels.exact_weight(arc.label)).sum())),
        }
    }
}

/// The rewards of one column as unknowns, each made when it is first needed. An infinity counts as zero.
pub(super) struct Rewards {
    column: usize,
    vars: Vec<Option<Var>>,
}

impl Rewards {
    pub fn new(graph: &Graph, column: usize) -> Self {
        Self { column, vars: vec![None; graph.labels.rewards().len()] }
    }

    /// The arc's reward times `factor`.
    #[inline]
    pub fn times(&mut self, equations: &mut Equations, graph: &Graph, arc: Arc, factor: Var) -> Var {
        let reward = graph.labels.reward(arc.label);
        if reward.0 == 0 || factor == Var::ZERO {
            return Var::ZERO;
        }
        match &graph.labels.columns(reward)[self.column] {
            Quantity::Finite(value) if factor == Var::ONE => {
                *self.vars[reward.0 as usize].get_or_insert_with(|| equations.constant(value))
            }
            Quantity::Finite(value) => equations.system.scaled(value, factor),
            _ => Var::ZERO,
        }
    }
}

#[inline]
fn followed<'g>(graph: &'g Graph, strategy: &[u32], node: Id) -> &'g [Arc] {
    let arcs = graph.arcs(node);
    if graph.is_choice(node) {
        arcs.get(strategy[node as usize] as usize).map_or(&[], std::slice::from_ref)
    } else {
        arcs
    }
}

impl<'a> Chain<'a> {
    pub fn new(graph: &'a Graph<'a>, strategy: Strategy, roots: impl IntoIterator<Item = Id>) -> Result<Self, Error> {
        let roots = [super::END, super::REJECTED].into_iter().chain(roots);
        let components = graph.components(roots, |node| followed(graph, &strategy, node))?;
        Ok(Self { graph, strategy, components })
    }

    #[inline]
    pub fn arcs(&self, node: Id) -> &'a [Arc] {
        followed(self.graph, &self.strategy, node)
    }

    pub fn choice(&self, node: Id) -> Option<usize> {
        self.graph.is_choice(node).then(|| self.strategy[node as usize] as usize)
    }

    /// The components that no play leaves.
    pub fn closed_classes(&self) -> Vec<&[Id]> {
        let mut inside = vec![false; if self.components.cycles().len() == 0 { 0 } else { self.graph.len() }];
        let is_closed = |nodes: &&[Id]| {
            nodes.iter().for_each(|&node| inside[node as usize] = true);
            let is_closed = nodes.iter().rev().all(|&node| self.arcs(node).iter().all(|arc| inside[arc.target()]));
            nodes.iter().for_each(|&node| inside[node as usize] = false);
            is_closed
        };
        self.components.cycles().filter(is_closed).collect()
    }

    /// An unknown for each node: the mean, over its arcs, of what `terms` gives for the arc plus, as a rule, the
    /// unknown of its target. `fixed` overrides that, and must do so for whole components, among them every closed one.
    /// A node that neither has arcs nor is fixed gets zero.
    pub fn expect(
        &self,
        equations: &mut Equations,
        mut fixed: impl FnMut(&mut Equations, Id) -> Option<Var>,
        mut terms: impl FnMut(&mut Equations, Arc) -> Addends,
    ) -> Result<Vec<Var>, Error> {
        equations.tables += 4 * self.graph.len();
        let mut vars = vec![Var::ZERO; self.graph.len()];
        for (count, component) in self.components.iter().enumerate() {
            if count % 4096 == 0 || matches!(component, Component::Cyclic(_)) {
                equations.poll()?;
            }
            if let Some(var) = fixed(equations, component.nodes()[0]) {
                component.nodes().iter().for_each(|&node| vars[node as usize] = var);
            } else {
                self.define(equations, component, &mut vars, &mut terms);
            }
        }
        Ok(vars)
    }

    /// Adds the rows of one component.
    #[inline]
    fn define(
        &self,
        equations: &mut Equations,
        component: Component,
        vars: &mut [Var],
        mut terms: impl FnMut(&mut Equations, Arc) -> Addends,
    ) {
        // An addend may need rows of its own, which must come before those of the component.
        let mut addends = std::mem::take(&mut equations.terms);
        addends.clear();
        let mut is_zero = true;
        for &node in component.nodes() {
            for &arc in self.arcs(node) {
                let Addends { extra, goes_on } = terms(equations, arc);
                is_zero &= extra == Var::ZERO && (!goes_on || vars[arc.target()] == Var::ZERO);
                addends.push((extra, goes_on));
            }
        }
        if !is_zero {
            if let Component::Cyclic(nodes) = component {
                nodes
                    .iter()
                    .enumerate()
                    .for_each(|(ahead, &node)| vars[node as usize] = equations.system.upcoming(ahead));
            }
            let mut addends = addends.iter();
            for &node in component.nodes() {
                let arcs = self.arcs(node);
                for (arc, &(extra, goes_on)) in arcs.iter().zip(&mut addends) {
                    let weight = equations.weight(self.graph.labels.weight(arc.label));
                    equations.system.add(weight, extra);
                    equations.system.add(weight, if goes_on { vars[arc.target()] } else { Var::ZERO });
                }
                let total = equations.total(self.graph, self.graph.kind(node), arcs);
                vars[node as usize] = match component {
                    Component::Single(_) => equations.system.end_plain_row(total),
                    Component::Cyclic(_) => equations.system.end_row(total),
                };
            }
            if let Component::Cyclic(nodes) = component {
                equations.system.end_block(vars[nodes[0] as usize]);
            }
        }
        equations.terms = addends;
    }
}

/// What an arc adds to an expectation.
#[derive(Clone, Copy)]
pub(super) struct Addends {
    pub extra: Var,
    /// Whether the expectation at the arc's target is added too.
    pub goes_on: bool,
}

impl From<Var> for Addends {
    #[inline]
    fn from(extra: Var) -> Self {
        Self { extra, goes_on: true }
    }
}
