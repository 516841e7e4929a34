//! Finds the numbers that are only added into the result.
//!
//! At each point, a variable has a *factor* if on every path from there the result is that factor times the variable,
//! plus terms that do not depend on it, and nothing else depends on it either. Where a state is kept, such a variable
//! is paid out as a reward and starts again from zero.

use std::collections::BTreeMap;

use dashu_ratio::RBig;
use foregone_runtime::{IntOp, Pool, Primitive};
use foregone_specialise::ir::{BlockId, Exit, Graph, Instruction, Op, Operand, Var};

/// One per column.
pub(crate) type Factor = Vec<RBig>;

/// How the rest of the play uses each variable: with a factor, or in some other way.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Uses {
    /// Some path returns a result. A variable that is missing here then has the factor zero.
    returns: bool,
    factors: BTreeMap<Var, Option<Factor>>,
}

impl Uses {
    pub(crate) fn factor(&self, var: Var) -> Option<&Factor> {
        self.factors.get(&var)?.as_ref()
    }

    fn add(&mut self, operand: Operand, factor: Option<Factor>) {
        let Some(var) = operand.var() else { return };
        let sum = match self.factors.remove(&var) {
            Some(old) => old.zip(factor).map(|(old, new)| old.into_iter().zip(new).map(|(a, b)| a + b).collect()),
            None => factor,
        };
        self.factors.insert(var, sum);
    }

    /// The uses before two plays whose results add up.
    fn plus(mut self, other: Self) -> Self {
        other.factors.into_iter().for_each(|(var, factor)| self.add(Operand::Var(var), factor));
        Self { returns: self.returns || other.returns, ..self }
    }

    /// The uses before a branch to `self` or `other`.
    fn meet(mut self, other: Self) -> Self {
        let both = self.returns && other.returns;
        for (var, factor) in &mut self.factors {
            if other.factors.get(var).map_or(both, |theirs| theirs != factor) {
                *factor = None;
            }
        }
        for (var, factor) in other.factors {
            self.factors.entry(var).or_insert(factor.filter(|_| !both));
        }
        Self { returns: self.returns || other.returns, ..self }
    }
}

/// The uses at the start of each block, where its parameters have their values.
pub(crate) fn find(graph: &Graph, order: &[BlockId], columns: usize, pool: &Pool) -> Vec<Uses> {
    let predecessors = crate::flow::predecessors(graph, order);
    let mut uses = vec![Uses::default(); graph.blocks.len()];
    let mut stale = vec![true; graph.blocks.len()];
    while order.iter().any(|&block| stale[block]) {
        for &block in order.iter().rev() {
            if !std::mem::take(&mut stale[block]) {
                continue;
            }
            let mut found = at_end(graph, block, &uses, columns);
            graph.blocks[block].code.iter().rev().for_each(|instruction| step_back(instruction, &mut found, pool));
            // A factor that changes, as under `t += t`, would go on changing.
            let found = found.meet(uses[block].clone());
            if found != uses[block] {
                uses[block] = found;
                predecessors[block].iter().for_each(|&before| stale[before] = true);
            }
        }
    }
    uses
}

fn at_end(graph: &Graph, block: BlockId, uses: &[Uses], columns: usize) -> Uses {
    let end = &graph.blocks[block].end;
    let paths = end.targets.iter().map(|target| {
        let mut path = uses[target.block].clone();
        let factors: Vec<_> =
            graph.blocks[target.block].parameters.iter().map(|var| path.factors.remove(var)).collect();
        for (&argument, factor) in target.arguments.iter().zip(factors) {
            factor.into_iter().for_each(|factor| path.add(argument, factor));
        }
        path
    });
    let mut found =
        paths.reduce(if end.exit == (Exit::Fork { part: true }) { Uses::plus } else { Uses::meet }).unwrap_or_default();
    found.returns |= end.exit == Exit::Return;
    for (column, &operand) in end.operands.iter().enumerate() {
        let unit = || (0..columns).map(|other| RBig::from(u8::from(other == column))).collect();
        found.add(operand, (end.exit == Exit::Return).then(unit));
    }
    found
}

fn step_back(Instruction { to, op, operands }: &Instruction, uses: &mut Uses, pool: &Pool) {
    let result = to.and_then(|to| uses.factors.remove(&to));
    if matches!(op, Op::Label(_)) || result.is_none() && op.is_pure() {
        return;
    }
    let constant = |index: usize| operands[index].constant().and_then(|value| pool.exact(value));
    let scales = match op {
        Op::Int(IntOp::Add, Some(_)) | Op::Call(Primitive::Add) => [Some(RBig::ONE), Some(RBig::ONE)],
        Op::Int(IntOp::Subtract, Some(_)) | Op::Call(Primitive::Subtract) => [Some(RBig::ONE), Some(RBig::NEG_ONE)],
        Op::Int(IntOp::Multiply, Some(_)) | Op::Call(Primitive::Multiply) => [constant(1), constant(0)],
        Op::Call(Primitive::Divide) => [constant(1).filter(|by| !by.is_zero()).map(|by| RBig::ONE / by), None],
        Op::Small(_) => [Some(RBig::ONE), None],
        _ => [None, None],
    };
    let factor = result.flatten();
    for (index, &operand) in operands.iter().enumerate() {
        let scaled = factor.as_ref().zip(scales.get(index).and_then(Option::as_ref));
        uses.add(operand, scaled.map(|(factor, scale)| factor.iter().map(|each| each * scale).collect()));
    }
}
