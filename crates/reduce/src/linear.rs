//! Integers as sums of multiples of variables, so that two ways to work one out compare equal.

use std::collections::BTreeMap;

use foregone_runtime::{IntOp, Tags};
use foregone_specialise::ir::{Instruction, Op, Operand, Var};

use crate::flow::Flow;

/// How many instructions deep a value is taken apart.
const DEEPEST: usize = 6;

/// The factor of each variable, and under `None` the constant. None is zero.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Linear(BTreeMap<Option<Var>, i64>);

impl Linear {
    /// `None` unless `operand` is a word.
    pub(crate) fn of(operand: Operand, flow: &Flow) -> Option<Self> {
        Self::within(operand, flow, DEEPEST)
    }

    fn within(operand: Operand, flow: &Flow, depth: usize) -> Option<Self> {
        let one = Self(BTreeMap::from([(operand.var(), 1)]));
        match (operand, flow.instruction(operand)) {
            (Operand::Const(value), _) => Self::default().plus(&one, value.as_int()?),
            (_, Some(Instruction { op: Op::Int(op @ (IntOp::Add | IntOp::Subtract), Some(_)), operands, .. }))
                if depth > 0 =>
            {
                let [a, b] = [0, 1].map(|side| Self::within(operands[side], flow, depth - 1));
                a?.plus(&b?, if *op == IntOp::Add { 1 } else { -1 })
            }
            _ => flow.graph.tags_of(operand).within(Tags::WORD).then_some(one),
        }
    }

    /// `self + factor * other`, unless that overflows.
    pub(crate) fn plus(mut self, other: &Self, factor: i64) -> Option<Self> {
        for (&var, own) in &other.0 {
            let sum = self.0.entry(var).or_default();
            *sum = sum.checked_add(own.checked_mul(factor)?)?;
        }
        self.0.retain(|_, factor| *factor != 0);
        Some(self)
    }

    pub(crate) fn constant(&self) -> Option<i64> {
        self.0.keys().all(Option::is_none).then(|| self.0.values().sum())
    }

    /// With each variable replaced.
    pub(crate) fn substituted(&self, value: impl Fn(Var) -> Option<Self>) -> Option<Self> {
        let one = || Some(Self(BTreeMap::from([(None, 1)])));
        self.0.iter().try_fold(Self::default(), |sum, (var, &factor)| sum.plus(&var.map_or_else(one, &value)?, factor))
    }
}
