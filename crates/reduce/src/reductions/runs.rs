//! A uniform draw from a list whose order makes no difference has one option for each run of equal items.
//!
//! Such a list is kept sorted, so an urn has an option for each colour, and not for each ball.

use foregone_runtime::{IntOp, Tags};
use foregone_specialise::ir::{BlockId, End, Exit, Graph, Instruction, Op, Operand, Place, Var};

use super::scans::Index;
use crate::flow::{Dominators, Flow};

/// The solver's kinds of node whose weights add up.
const WEIGHTED: [Operand; 2] = [Operand::int(0), Operand::int(3)];

/// A loop that lists one option, of weight 1, for each index of a list.
pub(crate) struct Draw<'a> {
    /// One that reads the drawn item.
    pub(super) load: &'a Instruction,
    pub(super) node: BlockId,
    pub(super) list: Var,
    pub(super) place: Place,
    check: BlockId,
    fork: BlockId,
    index: Operand,
    end: Operand,
}

impl<'a> Draw<'a> {
    /// The draw that `node` begins, if it seems to be one. That the index reaches only this list, and all of it, is for
    /// the caller to prove.
    pub(super) fn at(flow: &'a Flow, dominators: &Dominators, node: BlockId) -> Option<Self> {
        let blocks = &flow.graph.blocks;
        let past_jumps = |mut block: BlockId| {
            while blocks[block].end.exit == Exit::Jump && flow.predecessors[block].len() == 1 {
                block = blocks[block].end.targets[0].block;
            }
            block
        };
        let start =
            Some(&blocks[node].end).filter(|end| end.exit == Exit::Node && WEIGHTED.contains(&end.operands[0]))?;
        let check = past_jumps(start.targets[0].block);
        let branch = Some(&blocks[check].end).filter(|end| end.exit == Exit::Branch)?;
        let test = flow.instruction(branch.operands[0])?;
        let (Op::Int(IntOp::Less, _), &[index @ Operand::Var(drawn), end]) = (test.op, &test.operands[..]) else {
            return None;
        };
        let fork = past_jumps(branch.targets[0].block);
        let forking = &blocks[fork].end;
        let is_plain = forking.exit == (Exit::Fork { part: false })
            && forking.operands[0] == Operand::int(1)
            && past_jumps(forking.targets[1].block) == check
            && blocks[check].parameters.len() == 1
            && flow.predecessors[check].len() == 2
            && Index::new(flow, drawn).vars.len() == 2;
        let (load, list, place) = flow.instructions().find_map(|(_, load)| match load.op {
            Op::Load(place) if is_plain && load.operands[1] == index => Some((load, load.operands[0].var()?, place)),
            _ => None,
        })?;
        let is_early = dominators.dominates(flow.definitions[list.index()].block()?, node);
        is_early.then_some(Self { load, node, list, place, check, fork, index, end })
    }

    /// Has the fork count the items that equal the drawn one, and the listing go on after them.
    pub(crate) fn merge_runs(&self, flow: &Flow, graph: &mut Graph) {
        let [head, compare, again, out] = [(); 4].map(|()| graph.block());
        let last = graph.var(Tags::INT);
        graph.blocks[head].parameters.push(last);
        let mut compute =
            |block, op, operands: &[Operand], tags| Operand::Var(graph.compute(block, op, operands, tags));
        let (list, load, any) =
            (Operand::Var(self.list), Op::Load(self.place), Tags::SCALAR | Tags::OBJECT | Tags::UNBOUND);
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
        for &latch in &flow.predecessors[self.check] {
            let arguments = graph.blocks[latch].end.targets[0].arguments.iter_mut();
            arguments.filter(|argument| **argument == self.index).for_each(|argument| *argument = Operand::Var(last));
        }
    }
}
