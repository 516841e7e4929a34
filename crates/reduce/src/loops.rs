//! Loops that count up by one.

use foregone_runtime::IntOp;
use foregone_specialise::ir::{BlockId, Exit, Graph, Op, Operand};

use crate::flow::Flow;
use crate::simplify::Aliases;

/// A loop whose head adds 1 to a parameter, and goes on by its first target while the sum is below `end`.
pub(crate) struct Count {
    /// The place of the parameter.
    pub(crate) place: usize,
    pub(crate) next: Operand,
    pub(crate) end: Operand,
}

impl Count {
    pub(crate) fn at(flow: &Flow, head: BlockId) -> Option<Self> {
        let block = &flow.graph.blocks[head];
        let test = flow.instruction(*block.end.operands.first().filter(|_| block.end.exit == Exit::Branch)?)?;
        let (Op::Int(IntOp::Less, _), &[next, end]) = (test.op, &test.operands[..]) else { return None };
        let place = block.parameters.iter().position(|&last| is_successor(flow, next, Operand::Var(last)))?;
        let mut rounds = flow.incoming(head, place).filter(|&(from, _)| flow.ranks[from] >= flow.ranks[head]);
        let goes_on = |from: BlockId| flow.dominators().dominates(block.end.targets[0].block, from);
        rounds.all(|(from, argument)| argument == next && goes_on(from)).then_some(Self { place, next, end })
    }
}

/// Has the loop at `head`, whose count is `next`, go on as if the round just run had been that of `last`.
pub(crate) fn skip_to(graph: &mut Graph, flow: &Flow, head: BlockId, next: Operand, last: Operand) {
    for &latch in &flow.predecessors[head] {
        let arguments = graph.blocks[latch].end.targets[0].arguments.iter_mut();
        arguments.filter(|argument| **argument == next).for_each(|argument| *argument = last);
    }
}

fn is_successor(flow: &Flow, next: Operand, last: Operand) -> bool {
    let sum = flow.instruction(next).filter(|sum| matches!(sum.op, Op::Int(IntOp::Add, _)));
    sum.is_some_and(|sum| sum.operands[..] == [last, Operand::int(1)])
}

/// Replaces an index that keeps step with its loop's own, as that of `enumerate` does, so that a list has just one.
/// Returns whether there was any.
pub(crate) fn merge_indices(flow: &Flow, aliases: &mut Aliases) -> bool {
    let accesses = flow.instructions().filter(|(_, each)| matches!(each.op, Op::Load(_) | Op::Store(_)));
    let indices = rustc_hash::FxHashSet::from_iter(accesses.filter_map(|(_, access)| access.operands[1].var()));
    let mut merged = false;
    for &head in &flow.order {
        let parameters = flow.graph.blocks[head].parameters.iter().enumerate();
        for (place, &index) in parameters.filter(|(_, var)| indices.contains(var)) {
            let Some(count) = Count::at(flow, head) else { break };
            let mut pairs = flow.incoming(head, count.place).zip(flow.incoming(head, place));
            let in_step = pairs.all(|((_, own), (_, other))| match own == count.next {
                true => is_successor(flow, other, Operand::Var(index)),
                false => (own, other) == (Operand::int(-1), Operand::int(0)),
            });
            let is_early = flow.graph.blocks[head].code.iter().any(|each| each.operands.contains(&Operand::Var(index)));
            if in_step && !is_early {
                aliases.set(index, count.next);
                merged = true;
            }
        }
    }
    merged
}
