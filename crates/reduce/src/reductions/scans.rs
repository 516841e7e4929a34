//! Loops over a list whose outcome is the same in any order.
//!
//! Such a loop visits every index from the first, and uses it only to load the item. What it carries from one round to
//! the next it only combines with the item, by one operation that commutes. It changes no memory, except to append to
//! another list. It may list an option for each item, or leave early in one way that takes nothing along.

use foregone_runtime::{IntOp, Primitive};
use foregone_specialise::ir::{BlockId, Exit, Instruction, Op, Operand, Place, Var};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::flow::{Definition, Flow};

/// The variables that one index passes through.
pub(super) struct Index {
    pub(super) vars: FxHashSet<Var>,
    /// The blocks that give it a first value, with that value.
    pub(super) starts: Vec<(BlockId, Operand)>,
    /// What is added to it.
    pub(super) steps: Vec<i64>,
}

impl Index {
    pub(super) fn new(flow: &Flow, index: Var) -> Self {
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

    fn has(&self, operand: Operand) -> bool {
        operand.var().is_some_and(|var| self.vars.contains(&var))
    }

    fn counts_from_zero(&self) -> bool {
        self.steps == [1] && self.starts.iter().all(|&(_, start)| start == Operand::int(-1))
    }

    /// The comparison that ends the count, if all its other uses are as an index of `list`.
    fn only_indexes(&self, flow: &Flow, list: Operand, is_length: &dyn Fn(Operand) -> bool) -> Option<Var> {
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

pub(super) struct Scan {
    /// A state may be sorted only where none of these is live.
    pub(super) index: FxHashSet<Var>,
    /// The lists that it appends to, whose order must not matter either, each with the block that does.
    pub(super) copies: Vec<(Var, Place, BlockId)>,
}

/// The scan that `access` is part of, or the uniform draw of its index. `is_length` tells the length of its list.
pub(super) fn find(
    flow: &Flow,
    access: &Instruction,
    aliases: &[u32],
    is_length: &dyn Fn(Operand) -> bool,
) -> Option<Scan> {
    let (list, position) = (access.operands[0], access.operands.get(1)?.var()?);
    let index = Index::new(flow, position);
    let test = index.counts_from_zero().then(|| index.only_indexes(flow, list, is_length))??;
    let home = |var: Var| flow.definitions[var.index()].block();
    let check = home(test).filter(|&block| flow.graph.blocks[block].end.operands[..] == [Operand::Var(test)])?;
    let inside = |&block: &BlockId| index.vars.iter().any(|&var| flow.is_live(block, var) || home(var) == Some(block));
    let body: FxHashSet<BlockId> = flow.order.iter().copied().filter(inside).collect();
    let outside = |operand: Operand| operand.var().and_then(home).is_none_or(|block| !body.contains(&block));
    if drawing_fork(flow, &index, check).is_some() {
        return Some(Scan { index: index.vars, copies: Vec::new() });
    }
    let carried = Carried::new(flow, &index, &body).filter(|_| outside(list))?;

    let (mut copies, mut early_exits) = (Vec::new(), 0);
    let code = || body.iter().flat_map(|&block| flow.graph.blocks[block].code.iter().map(move |each| (block, each)));
    for (block, Instruction { op, operands, .. }) in code().filter(|(_, each)| each.op.writes()) {
        let is_temporary =
            !outside(operands[0]) && matches!(flow.instruction(operands[0]), Some(Instruction { op: Op::New(..), .. }));
        match (op, operands[0].var()) {
            _ if is_temporary => {}
            (&Op::Push(place), Some(copy)) if outside(operands[0]) => copies.push((copy, place, block)),
            _ => return None,
        }
    }
    let class = |place: Place| aliases[place.objects as usize];
    let reads = code().filter(|(_, each)| !each.op.writes()).filter_map(|(_, each)| each.op.place());
    if reads.into_iter().any(|read| copies.iter().any(|&(_, copy, _)| class(copy) == class(read))) {
        return None;
    }
    for &block in &body {
        let end = &flow.graph.blocks[block].end;
        for (side, next) in end.successors().enumerate().filter(|(_, next)| !body.contains(next)) {
            let mut needed = flow
                .liveness
                .entering(next)
                .iter()
                .map(|&var| Operand::Var(var))
                .chain(end.targets[side].arguments.iter().copied());
            match (end.exit, flow.graph.blocks[next].end.exit) {
                (_, Exit::Fault(_) | Exit::Learn(_)) => {}
                _ if (block, side) == (check, 1) => {}
                (Exit::Fork { .. }, _)
                    if side == 0 && copies.is_empty() && !needed.any(|operand| carried.has(operand)) => {}
                (Exit::Branch, _) if copies.is_empty() && needed.all(outside) => early_exits += 1,
                _ => return None,
            }
        }
        let forks_within = matches!(end.exit, Exit::Fork { .. }) && body.contains(&end.targets[0].block);
        if end.exit == Exit::Node || forks_within || end.operands.iter().any(|&operand| carried.has(operand)) {
            return None;
        }
    }
    (early_exits <= 1).then_some(Scan { index: index.vars, copies })
}

/// The block of the fork, if the count does nothing but to list one option for each index, all of one weight.
pub(super) fn drawing_fork(flow: &Flow, index: &Index, check: BlockId) -> Option<BlockId> {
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

/// What a loop carries from round to round besides its index, and all that is computed from that.
struct Carried(FxHashMap<Var, usize>);

/// How a round changes a carried value.
#[derive(Clone, Copy, PartialEq)]
enum Change {
    Combine(IntOp),
    Set(Operand),
}

impl Carried {
    fn has(&self, operand: Operand) -> bool {
        operand.var().is_some_and(|var| self.0.contains_key(&var))
    }

    /// `None` unless each is changed in one way that commutes, and nothing else in the loop depends on it.
    fn new(flow: &Flow, index: &Index, body: &FxHashSet<BlockId>) -> Option<Self> {
        let blocks: Vec<_> = flow.order.iter().copied().filter(|block| body.contains(block)).collect();
        let parameters = |block: BlockId| {
            flow.graph.blocks[block].parameters.iter().copied().enumerate().filter(|(_, var)| !index.vars.contains(var))
        };
        let is_head = |block: BlockId| flow.graph.blocks[block].parameters.iter().any(|var| index.vars.contains(var));
        let mut chains = Self(parameters(blocks[0]).map(|(place, var)| (var, place)).collect());
        let chain = |chains: &Self, operand: Operand| chains.0.get(&operand.var()?).copied();
        let mut changes = FxHashMap::default();
        let mut change =
            |chain: usize, change: Change| (*changes.entry(chain).or_insert(change) == change).then_some(());
        // The second time round, every variable's chain is known.
        for settled in [false, true] {
            for &block in &blocks {
                for (place, var) in parameters(block) {
                    let incoming: Vec<_> = flow
                        .incoming(block, place)
                        .filter(|(from, _)| body.contains(from))
                        .map(|(_, value)| value)
                        .collect();
                    let own = chain(&chains, Operand::Var(var))
                        .or_else(|| incoming.iter().find_map(|&value| chain(&chains, value)));
                    let Some(own) = own else { if settled && is_head(block) { return None } else { continue } };
                    chains.0.insert(var, own);
                    for &value in incoming.iter().filter(|_| settled) {
                        match chain(&chains, value) {
                            Some(other) => (other == own).then_some(())?,
                            None => value.constant().and_then(|_| change(own, Change::Set(value)))?,
                        }
                    }
                }
                for Instruction { to, op, operands } in
                    flow.graph.blocks[block].code.iter().filter(|each| !matches!(each.op, Op::Label(_)))
                {
                    let mut used = operands
                        .iter()
                        .enumerate()
                        .filter_map(|(side, &operand)| Some((side, chain(&chains, operand)?)));
                    let Some((side, own)) = used.next() else { continue };
                    match (*op, side, used.next()) {
                        (Op::Small(_), ..) => {}
                        (Op::Call(Primitive::Add), _, None)
                        | (Op::Int(IntOp::Subtract, _) | Op::Call(Primitive::Subtract), 0, None) => {
                            change(own, Change::Combine(IntOp::Add))?;
                        }
                        (Op::Call(Primitive::Multiply), _, None) => change(own, Change::Combine(IntOp::Multiply))?,
                        (Op::Int(op @ (IntOp::Add | IntOp::Multiply | IntOp::Min | IntOp::Max), _), _, None)
                        | (Op::Int(op @ (IntOp::And | IntOp::Or | IntOp::Xor), _), _, None) => {
                            change(own, Change::Combine(op))?
                        }
                        _ => return None,
                    }
                    chains.0.insert((*to)?, own);
                }
            }
        }
        Some(chains)
    }
}
