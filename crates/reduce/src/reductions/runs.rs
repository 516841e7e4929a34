//! A uniform draw from a list whose order makes no difference has one option for each run of equal items.
//!
//! Such a list is kept sorted, so an urn has an option for each colour, and not for each ball.

use foregone_runtime::{IntOp, Pool, Tags};
use foregone_specialise::ir::{BlockId, End, Exit, Graph, Instruction, Op, Operand, Place};

use super::scans::Index;
use crate::flow::{Flow, WEIGHTED};
use crate::fold::frozen;
use crate::loops::{self, Count};

/// With shorter runs than this, a constant list does better to have its loop written out.
const LONG_RUN: usize = 6;

/// A loop that lists one option, of weight 1, for each index of a list.
pub(super) struct Draw<'a> {
    /// One that reads the drawn item.
    pub(super) load: &'a Instruction,
    pub(super) node: BlockId,
    pub(super) place: Place,
    check: BlockId,
    fork: BlockId,
    index: Operand,
    end: Operand,
}

impl<'a> Draw<'a> {
    /// The draw that `node` begins, if it seems to be one. That the index reaches only this list, and all of it, is for
    /// the caller to prove.
    pub(super) fn at(flow: &'a Flow, node: BlockId) -> Option<Self> {
        let blocks = &flow.graph.blocks;
        let start =
            Some(&blocks[node].end).filter(|end| end.exit == Exit::Node && WEIGHTED.contains(&end.operands[0]))?;
        let check = flow.past_jumps(start.targets[0].block);
        let Count { next: index, end, .. } = Count::at(flow, check)?;
        let fork = flow.past_jumps(blocks[check].end.targets[0].block);
        let forking = &blocks[fork].end;
        let is_plain = forking.exit == (Exit::Fork { part: false })
            && forking.operands[0] == Operand::int(1)
            && flow.past_jumps(forking.targets[1].block) == check
            && blocks[check].parameters.len() == 1
            && flow.predecessors[check].len() == 2;
        let (load, place) = flow.instructions().find_map(|(_, load)| match load.op {
            Op::Load(place) if is_plain && load.operands[1] == index => Some((load, place)),
            _ => None,
        })?;
        let is_early = flow.home(load.operands[0]).is_none_or(|home| flow.dominators().dominates(home, node));
        is_early.then_some(Self { load, node, place, check, fork, index, end })
    }

    /// Whether the list is a constant with far fewer runs than items, and the index is used for nothing else.
    pub(super) fn is_from_long_runs(&self, flow: &Flow, pool: &Pool) -> bool {
        let (list, Some(index)) = (self.load.operands[0], self.index.var()) else { return false };
        let items = frozen(list, pool).map_or(&[][..], |list| list.items());
        let index = Index::new(flow, index);
        items.chunk_by(|a, b| a == b).count() * LONG_RUN < items.len()
            && self.end == Operand::int(items.len() as i64)
            && index.counts_from_zero()
            && index.only_indexes(flow, list, &|length| length == self.end).is_some()
    }

    /// Has the fork count the items that equal the drawn one, and the listing go on after them.
    pub(super) fn merge_runs(&self, flow: &Flow, graph: &mut Graph) {
        let [head, compare, again, out] = [(); 4].map(|()| graph.block());
        let last = graph.var(Tags::INT);
        graph.blocks[head].parameters.push(last);
        let mut compute =
            |block, op, operands: &[Operand], tags| Operand::Var(graph.compute(block, op, operands, tags));
        let (list, load, any) =
            (self.load.operands[0], Op::Load(self.place), Tags::SCALAR | Tags::OBJECT | Tags::UNBOUND);
        let item = compute(self.fork, load, &[list, self.index], any);
        let next = compute(head, Op::Int(IntOp::Add, None), &[Operand::Var(last), Operand::int(1)], Tags::INT);
        let is_inside = compute(head, Op::Int(IntOp::Less, None), &[next, self.end], Tags::BOOL);
        let other = compute(compare, load, &[list, next], any);
        let is_same = compute(compare, Op::Same, &[item, other], Tags::BOOL);
        let weight = compute(out, Op::Int(IntOp::Subtract, None), &[next, self.index], Tags::INT);

        let forking = std::mem::replace(&mut graph.blocks[self.fork].end, End::jump(head, vec![self.index]));
        graph.blocks[head].end = End::new(Exit::Branch, &[is_inside], &[compare, out]);
        graph.blocks[compare].end = End::new(Exit::Branch, &[is_same], &[again, out]);
        graph.blocks[again].end = End::jump(head, vec![next]);
        graph.blocks[out].end = End { operands: [weight].into_iter().collect(), ..forking };
        loops::skip_to(graph, flow, self.check, self.index, Operand::Var(last));
    }
}
