//! `if item > best: best = item` becomes a maximum, which needs no branch and is plainly the same in any order.

use foregone_runtime::{IntOp, Tags};
use foregone_specialise::ir::{BlockId, End, Exit, Graph, Op, Operand, Target};

use crate::flow::Flow;

/// Returns whether there were any.
pub(crate) fn recognise(graph: &mut Graph) -> bool {
    let flow = Flow::new(graph);
    let found = Vec::from_iter(flow.order.iter().filter_map(|&block| Some((block, extreme(&flow, block)?))));
    for (block, (op, operands, place, mut target)) in found.iter().cloned() {
        target.arguments[place] = Operand::Var(graph.compute(block, Op::Int(op, None), &operands, Tags::INT));
        graph.blocks[block].end = End::jump(target.block, target.arguments);
    }
    !found.is_empty()
}

/// If the branch of `block` only picks one of the integers that it compares: how, from which two, and for which parameter of where.
fn extreme(flow: &Flow, block: BlockId) -> Option<(IntOp, [Operand; 2], usize, Target)> {
    let blocks = &flow.graph.blocks;
    let end = Some(&blocks[block].end).filter(|end| end.exit == Exit::Branch)?;
    let test = blocks[block].code.iter().find(|each| each.to.map(Operand::Var) == Some(end.operands[0]))?;
    let (Op::Int(IntOp::Less | IntOp::LessOrEqual, _), &[low, high]) = (test.op, &test.operands[..]) else {
        return None;
    };
    let [yes, no] = [0, 1].map(|side| {
        let mut target = &end.targets[side];
        while let next = &blocks[target.block]
            && (next.end.exit, next.code.len(), next.parameters.len()) == (Exit::Jump, 0, 0)
            && flow.predecessors[target.block].len() == 1
        {
            target = &next.end.targets[0];
        }
        target
    });
    let mut differing = yes.arguments.iter().zip(&no.arguments).enumerate().filter(|(_, (yes, no))| yes != no);
    let (Some((place, (&if_less, &otherwise))), None) = (differing.next(), differing.next()) else { return None };
    let picks = [(IntOp::Max, (high, low)), (IntOp::Min, (low, high))];
    let (op, _) = picks.into_iter().find(|&(_, picked)| picked == (if_less, otherwise))?;
    let are_integers = [low, high].iter().all(|&operand| flow.graph.tags_of(operand) == Tags::INT);
    (yes.block == no.block && are_integers).then(|| (op, [low, high], place, yes.clone()))
}
