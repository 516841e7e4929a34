//! Loops over a list whose outcome is the same in any order.
//!
//! Such a loop visits every index from the first, and uses it only to load the item. What it carries from one round to
//! the next it only combines with the item, by one operation that commutes. It changes no memory, except to replace
//! the item or to append to another list. It may draw for each item, or list an option for each, or leave early in one
//! way that takes nothing along.

use foregone_runtime::{IntOp, Primitive};
use foregone_specialise::Lesson;
use foregone_specialise::ir::{BlockId, Exit, Instruction, Op, Operand, Place, Var};
use rustc_hash::{FxHashMap, FxHashSet};

use super::early_exit::EarlyExit;
use crate::flow::{Definition, Flow};
use crate::loops::Count;

/// The solver's kinds of node whose options are weighed and added up: chance, and `each`.
pub(super) const WEIGHTED: [Operand; 2] = [Operand::int(0), Operand::int(3)];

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

    pub(super) fn counts_from_zero(&self) -> bool {
        self.steps == [1] && self.starts.iter().all(|&(_, start)| start == Operand::int(-1))
    }

    /// The comparison that ends the count, if all its other uses are as an index of `list`.
    pub(super) fn only_indexes(&self, flow: &Flow, list: Operand, is_length: &dyn Fn(Operand) -> bool) -> Option<Var> {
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
    pub(super) list: Operand,
    /// Where one of these is live, the list may not be sorted whole.
    pub(super) index: FxHashSet<Var>,
    /// The lists that it appends to, whose order must not matter either, each with the block that does.
    pub(super) copies: Vec<(Var, Place, BlockId)>,
    /// Whether it goes from left to right, and replaces items.
    pub(super) replaces: bool,
    /// If it may leave before it has checked every item.
    pub(super) early_exit: Option<EarlyExit>,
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
    if drawing_fork(flow, &index, check).is_some() {
        return Some(Scan { list, index: index.vars, copies: Vec::new(), replaces: false, early_exit: None });
    }
    let inside = |&block: &BlockId| index.vars.iter().any(|&var| flow.is_live(block, var) || home(var) == Some(block));
    let body = Body { flow, check, blocks: flow.order.iter().copied().filter(inside).collect() };
    let carried = Carried::new(flow, &index, &body.blocks).filter(|_| body.is_outside(list))?;
    let scan = body.changes(list, index, aliases)?;
    body.with_exits(scan, &carried)
}

/// The blocks of a loop, which `check` ends.
struct Body<'a> {
    flow: &'a Flow<'a>,
    check: BlockId,
    blocks: FxHashSet<BlockId>,
}

impl Body<'_> {
    fn is_outside(&self, operand: Operand) -> bool {
        let home = operand.var().and_then(|var| self.flow.definitions[var.index()].block());
        home.is_none_or(|block| !self.blocks.contains(&block))
    }

    /// `None` if one round might see what another has changed.
    fn changes(&self, list: Operand, index: Index, aliases: &[u32]) -> Option<Scan> {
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
        let may_meet = |a: Place, b: Place| aliases[a.objects as usize] == aliases[b.objects as usize];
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
    fn with_exits(&self, scan: Scan, carried: &Carried) -> Option<Scan> {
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
            let may_fail = |each: &Instruction| {
                matches!(each.op, Op::Guard(_)) && !flow.instruction(each.operands[0]).is_some_and(is_of_index)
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
            let bound = Count::at(flow, head)
                .map(|count| count.end.var().and_then(|var| flow.definitions[var.index()].block()));
            bound.is_some_and(|home| home.is_none_or(|home| flow.ranks[home] < flow.ranks[head]))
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
