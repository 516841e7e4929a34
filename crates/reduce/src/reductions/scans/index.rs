//! The index of a loop, through all the variables that hold it.

use foregone_runtime::IntOp;
use foregone_specialise::ir::{BlockId, Exit, Instruction, Op, Operand, Var};
use rustc_hash::FxHashSet;

use crate::flow::{Definition, Flow};

/// The variables that one index passes through.
pub(crate) struct Index {
    pub(crate) vars: FxHashSet<Var>,
    /// The blocks that give it a first value, with that value.
    pub(crate) starts: Vec<(BlockId, Operand)>,
    /// What is added to it.
    pub(crate) steps: Vec<i64>,
}

impl Index {
    pub(crate) fn new(flow: &Flow, index: Var) -> Self {
        let mut found = Self { vars: FxHashSet::default(), starts: Vec::new(), steps: Vec::new() };
        let step = |operand: Operand| match flow.instruction(operand)? {
            Instruction { op: Op::Int(IntOp::Add, _), operands, .. } => {
                operands[0].var().zip(operands[1].constant()?.as_int())
            }
            _ => None,
        };
        let mut work = vec![index];
        while let Some(var) = work.pop() {
            if !found.vars.insert(var) {
                continue;
            }
            match (flow.definitions[var.index()], step(Operand::Var(var))) {
                (_, Some((before, step))) => {
                    work.push(before);
                    found.steps.push(step);
                }
                (Definition::Parameter(block @ 1.., place), _) => {
                    for (from, argument) in flow.incoming(block, place) {
                        argument.var().map_or_else(|| found.starts.push((from, argument)), |var| work.push(var));
                    }
                }
                (definition, _) => found.starts.push((definition.block().unwrap_or(0), Operand::Var(var))),
            }
        }
        found
    }

    pub(super) fn has(&self, operand: Operand) -> bool {
        operand.var().is_some_and(|var| self.vars.contains(&var))
    }

    pub(crate) fn counts_from_zero(&self) -> bool {
        self.steps == [1] && self.starts.iter().all(|&(_, start)| start == Operand::int(-1))
    }

    /// The comparison that ends the count, if all its other uses are as an index of `list`.
    pub(crate) fn only_indexes(&self, flow: &Flow, list: Operand, is_length: &dyn Fn(Operand) -> bool) -> Option<Var> {
        let mut tests = Vec::new();
        let is_new = |operand: Operand| flow.instruction(operand).is_some();
        for (_, Instruction { to, op, operands }) in
            flow.instructions().filter(|(_, each)| each.operands.iter().any(|&operand| self.has(operand)))
        {
            match op {
                Op::Int(IntOp::Add, _) if to.is_some_and(|to| self.vars.contains(&to)) => {}
                Op::Int(IntOp::Less, _) if is_new(operands[0]) && is_length(operands[1]) => tests.extend(*to),
                Op::Int(IntOp::Below, _) if is_new(operands[0]) && is_length(operands[1]) => {}
                _ if op.place().is_some()
                    && operands[0] == list
                    && is_new(operands[1])
                    && !matches!(op, Op::Push(_) | Op::Truncate(_)) =>
                {
                    let by_index = !matches!(op, Op::Rearrange(_, foregone_runtime::Rearrangement::RemoveEqual));
                    (by_index && !operands[2..].iter().any(|&operand| self.has(operand))).then_some(())?;
                }
                _ => return None,
            }
        }
        let ends = flow.order.iter().flat_map(|&block| &flow.graph.blocks[block].end.operands);
        let escapes =
            flow.arguments().any(|(_, argument, parameter)| self.has(argument) && !self.vars.contains(&parameter));
        (!escapes && !ends.into_iter().any(|&operand| self.has(operand)) && tests.len() == 1).then(|| tests[0])
    }
}

/// The block of the fork, if the count does nothing but to list one option for each index, all of one weight.
pub(crate) fn drawing_fork(flow: &Flow, index: &Index, check: BlockId) -> Option<BlockId> {
    let blocks = &flow.graph.blocks;
    let is_idle = |block: BlockId| blocks[block].code.iter().all(|each| matches!(each.op, Op::Label(_)));
    let past_jumps = |mut block: BlockId| {
        while block != check && is_idle(block) && blocks[block].end.exit == Exit::Jump {
            block = blocks[block].end.targets[0].block;
        }
        block
    };
    let fork = past_jumps(blocks[check].end.targets[0].block);
    let end = &blocks[fork].end;
    let draws = matches!(end.exit, Exit::Fork { .. })
        && is_idle(fork)
        && end.operands[0].constant().is_some()
        && past_jumps(end.targets[1].block) == check
        && index.vars.len() == 2
        && blocks[check].parameters.len() == 1;
    draws.then_some(fork)
}
