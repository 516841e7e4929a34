//! What the rewards of an endless play do.

use std::cmp::Ordering;

use foregone_exact::Var;
use rustc_hash::FxHashMap;

use super::{Chain, Equations, Rewards};
use crate::graph::Id;
use crate::{Error, Quantity};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::graph) enum Drift {
    Up,
    Down,
    /// There are no rewards.
    Settled,
    /// The rewards go on, and cancel on average.
    Unsettled,
    /// Both infinities are among the rewards.
    Opposed,
}

impl Chain<'_> {
    /// The drift of one column in each of the closed `classes`.
    pub fn drifts(&self, classes: &[&[Id]], column: usize) -> Result<Vec<Drift>, Error> {
        let mut drifts: Vec<Option<Drift>> = classes.iter().map(|class| self.plain_drift(class, column)).collect();
        if drifts.contains(&None) {
            let (mut equations, mut rewards) = (Equations::new(self.graph), Rewards::new(self.graph, column));
            let mixed = classes.iter().zip(&drifts).filter(|(_, drift)| drift.is_none());
            let laps: Vec<Var> = mixed.map(|(class, _)| self.lap(&mut equations, &mut rewards, class)).collect();
            equations.poll()?;
            let signs = equations.system.signs(&laps, self.graph.budget)?;
            for (drift, sign) in drifts.iter_mut().filter(|drift| drift.is_none()).zip(signs) {
                *drift = Some(match sign {
                    Ordering::Greater => Drift::Up,
                    Ordering::Less => Drift::Down,
                    Ordering::Equal => Drift::Unsettled,
                });
            }
        }
        Ok(drifts.into_iter().flatten().collect())
    }

    /// `None` if finite rewards of both signs have to be weighed.
    fn plain_drift(&self, class: &[Id], column: usize) -> Option<Drift> {
        let labels = &self.graph.labels;
        let [mut gains, mut losses, mut above_all, mut below_all] = [false; 4];
        for arc in class.iter().flat_map(|&node| self.arcs(node)) {
            match &labels.columns(labels.reward(arc.label))[column] {
                Quantity::Infinity => above_all = true,
                Quantity::NegativeInfinity => below_all = true,
                Quantity::Finite(value) if value.is_zero() => {}
                Quantity::Finite(value) if value.sign() == dashu_int::Sign::Positive => gains = true,
                Quantity::Finite(_) => losses = true,
            }
        }
        match (above_all, below_all, gains, losses) {
            (true, true, ..) => Some(Drift::Opposed),
            (true, ..) | (_, false, true, false) => Some(Drift::Up),
            (_, true, ..) | (.., false, true) => Some(Drift::Down),
            (.., false, false) => Some(Drift::Settled),
            (.., true, true) => None,
        }
    }

    /// The expected reward of one lap, from the last node of a class back to it.
    fn lap(&self, equations: &mut Equations, rewards: &mut Rewards, class: &[Id]) -> Var {
        let arcs = || class.iter().flat_map(|&node| self.arcs(node));
        let paid: Vec<Var> = arcs().map(|&arc| rewards.times(equations, self.graph, arc, Var::ONE)).collect();
        let vars: FxHashMap<Id, Var> =
            class.iter().enumerate().map(|(ahead, &node)| (node, equations.system.upcoming(ahead))).collect();
        let (home, mut paid) = (class[class.len() - 1], paid.into_iter());
        for &node in class {
            for (arc, paid) in self.arcs(node).iter().zip(&mut paid) {
                let weight = equations.weight(self.graph.labels.weight(arc.label));
                equations.system.add(weight, paid);
                equations.system.add(weight, if arc.to == home { Var::ZERO } else { vars[&arc.to] });
            }
            let total = equations.total(self.graph, self.graph.kind(node), self.arcs(node));
            equations.system.end_row(total);
        }
        equations.system.end_block(vars[&class[0]]);
        vars[&home]
    }
}
