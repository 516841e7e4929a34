//! Loops over a list whose outcome is the same in any order.
//!
//! Such a loop visits every index from the first, and uses it only to load the item. What it carries from one round to
//! the next it only combines with the item, by one operation that commutes. It changes no memory, except to replace
//! the item or to append to another list. It may draw for each item, or list an option for each, or leave early in one
//! way that takes nothing along.

mod body;
mod carried;
mod early_exit;
mod index;

use body::Body;
use carried::Carried;
use early_exit::EarlyExit;
use foregone_specialise::Specialised;
use foregone_specialise::ir::{BlockId, Instruction, Operand, Place, Var};
pub(super) use index::{Index, drawing_fork};
use rustc_hash::FxHashSet;

use crate::flow::Flow;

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
    play: &Specialised,
    is_length: &dyn Fn(Operand) -> bool,
) -> Option<Scan> {
    let (list, position) = (access.operands[0], access.operands.get(1)?.var()?);
    let index = Index::new(flow, position);
    let test = index.counts_from_zero().then(|| index.only_indexes(flow, list, is_length))??;
    let home = |var: Var| flow.home(Operand::Var(var));
    let check = home(test).filter(|&block| flow.graph.blocks[block].end.operands[..] == [Operand::Var(test)])?;
    if drawing_fork(flow, &index, check).is_some() {
        return Some(Scan { list, index: index.vars, copies: Vec::new(), replaces: false, early_exit: None });
    }
    let inside = |&block: &BlockId| index.vars.iter().any(|&var| flow.is_live(block, var) || home(var) == Some(block));
    let body = Body { flow, check, blocks: flow.order.iter().copied().filter(inside).collect() };
    let carried = Carried::new(flow, &index, &body.blocks).filter(|_| body.is_outside(list))?;
    let scan = body.changes(list, index, play)?;
    body.with_exits(scan, &carried)
}
