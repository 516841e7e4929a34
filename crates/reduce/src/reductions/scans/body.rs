//! What the rounds of a scan may change, and how they may end it.

use foregone_specialise::ir::{BlockId, Exit, Instruction, Op, Operand, Place, Var};
use foregone_specialise::{Lesson, Specialised};
use rustc_hash::FxHashSet;

use super::carried::Carried;
use super::{EarlyExit, Index, Scan};
use crate::flow::{Flow, WEIGHTED};
use crate::loops::Count;

/// The blocks of a loop, which `check` ends.
pub(super) struct Body<'a> {
    pub(super) flow: &'a Flow<'a>,
    pub(super) check: BlockId,
    pub(super) blocks: FxHashSet<BlockId>,
}

impl Body<'_> {
    pub(super) fn is_outside(&self, operand: Operand) -> bool {
        self.flow.home(operand).is_none_or(|block| !self.blocks.contains(&block))
    }

    /// `None` if one round might see what another has changed.
    pub(super) fn changes(&self, list: Operand, index: Index, play: &Specialised) -> Option<Scan> {
        let flow = self.flow;
        let code = || flow.instructions().filter(|(block, _)| self.blocks.contains(block));
        let (mut copies, mut replaced) = (Vec::new(), None);
        for (block, Instruction { op, operands, .. }) in code().filter(|(_, each)| each.op.writes()) {
            let is_outside = self.is_outside(operands[0]);
            match *op {
                _ if !is_outside && matches!(flow.instruction(operands[0])?.op, Op::New(..)) => {}
                Op::Push(place) if is_outside => copies.push((operands[0].var()?, place, block)),
                Op::Store(place) if operands[0] == list && index.has(operands[1]) => replaced = Some(place),
                _ => return None,
            }
        }
        let may_meet = |a: Place, b: Place| play.class(a) == play.class(b);
        let sees_change = |Instruction { op, operands, .. }: &Instruction, place: Place| {
            let is_copy =
                |&(copy, other, _): &(Var, Place, _)| may_meet(place, other) && !flow.is_newer(copy, operands[0]);
            let is_other_item = matches!(op, Op::Load(_)) && !index.has(operands[1]);
            copies.iter().any(is_copy) || is_other_item && replaced.is_some_and(|other| may_meet(place, other))
        };
        let mut reads = code().map(|(_, each)| each).filter(|each| !each.op.writes());
        let is_blind = !reads.any(|each| each.op.place().is_some_and(|place| sees_change(each, place)));
        is_blind.then(|| Scan { list, index: index.vars, copies, replaces: replaced.is_some(), early_exit: None })
    }

    /// `None` if it makes a difference in which round the loop is left.
    pub(super) fn with_exits(&self, scan: Scan, carried: &Carried) -> Option<Scan> {
        let flow = self.flow;
        let end_of = |block: BlockId| &flow.graph.blocks[block].end;
        let draws = self.blocks.iter().any(|&block| end_of(block).exit == Exit::Node);
        // A fault ends a scan of all the items in any order, but an early exit may or may not come before it.
        let (mut early_exits, mut rules_out_exit, mut checks) = (Vec::new(), false, Vec::new());
        for &block in &self.blocks {
            let end = end_of(block);
            for (side, next) in end.successors().enumerate().filter(|(_, next)| !self.blocks.contains(next)) {
                let live = flow.liveness.entering(next).iter().map(|&var| Operand::Var(var));
                let mut needed = live.chain(end.targets[side].arguments.iter().copied());
                match (end.exit, end_of(next).exit) {
                    _ if (block, side) == (self.check, 1) => {}
                    (_, Exit::Fault(_) | Exit::Learn(Lesson::Result(_))) => rules_out_exit = true,
                    (_, Exit::Learn(_)) => checks.push(block),
                    _ if draws && end_of(flow.past_jumps(next)).exit == Exit::Done => {}
                    _ if draws || scan.replaces || !scan.copies.is_empty() => return None,
                    (Exit::Fork { .. }, _) if side == 0 && !needed.any(|operand| carried.has(operand)) => {
                        rules_out_exit = true
                    }
                    (Exit::Branch, _) if needed.all(|operand| self.is_outside(operand)) => {
                        early_exits.push((block, side))
                    }
                    _ => return None,
                }
            }
            let forks_within = matches!(end.exit, Exit::Fork { .. }) && self.blocks.contains(&end.targets[0].block);
            if forks_within && !draws || end.operands.iter().any(|&operand| carried.has(operand)) {
                return None;
            }
            let is_of_index = |test: &Instruction| {
                test.operands.iter().any(|it| it.var().is_some_and(|var| scan.index.contains(&var)))
            };
            let may_fail = |each: &Instruction| match each.op {
                Op::Guard(_) => !flow.instruction(each.operands[0]).is_some_and(is_of_index),
                Op::Poll(endless) => endless.is_some() && block != self.check,
                _ => false,
            };
            checks.extend(flow.graph.blocks[block].code.iter().any(may_fail).then_some(block));
        }
        match early_exits[..] {
            [] => (!draws || self.draws_apart()).then_some(scan),
            [_] if !rules_out_exit && checks.is_empty() => Some(scan),
            [from] if !rules_out_exit => Some(Scan { early_exit: Some(self.early_exit(from, &checks)?), ..scan }),
            _ => None,
        }
    }

    /// `None` if one of the blocks with `checks` may be in a scan of its own.
    fn early_exit(&self, from: (BlockId, usize), checks: &[BlockId]) -> Option<EarlyExit> {
        let (flow, count) = (self.flow, Count::at(self.flow, self.check)?);
        let body = Vec::from_iter(flow.order.iter().copied().filter(|block| self.blocks.contains(block)));
        let mut next_round = Vec::from_iter(flow.graph.blocks[self.check].parameters.iter().copied().map(Operand::Var));
        next_round[count.place] = count.next;
        let is_nested =
            self.inner_loops().any(|head| checks.iter().any(|&block| flow.dominators().dominates(head, block)));
        (body[0] == self.check && !is_nested).then_some(EarlyExit { body, from, next_round })
    }

    /// Whether each round has draws of its own, in which no player has a say, and surely ends.
    fn draws_apart(&self) -> bool {
        let flow = self.flow;
        let end_of = |block: BlockId| &flow.graph.blocks[block].end;
        let (mut before_draws, mut work) = (FxHashSet::default(), vec![self.check]);
        while let Some(block) = work.pop() {
            if self.blocks.contains(&block) && end_of(block).exit != Exit::Node && before_draws.insert(block) {
                work.extend(end_of(block).successors());
            }
        }
        self.blocks.iter().all(|&block| {
            let end = end_of(block);
            match end.exit {
                Exit::Node => WEIGHTED.contains(&end.operands[0]),
                Exit::Fork { .. } => !before_draws.contains(&block),
                _ => true,
            }
        }) && self.inner_loops().all(|head| {
            let is_fixed = |end| flow.home(end).is_none_or(|home| flow.ranks[home] < flow.ranks[head]);
            Count::at(flow, head).is_some_and(|count| is_fixed(count.end))
        })
    }

    /// Their heads.
    fn inner_loops(&self) -> impl Iterator<Item = BlockId> {
        let flow = self.flow;
        let is_head =
            move |&block: &BlockId| flow.predecessors[block].iter().any(|&from| flow.ranks[from] >= flow.ranks[block]);
        self.blocks.iter().copied().filter(|&block| block != self.check).filter(is_head)
    }
}
