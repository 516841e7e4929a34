//! The sums, extremes and flags that a scan builds up.

use foregone_runtime::{IntOp, Primitive};
use foregone_specialise::ir::{BlockId, Instruction, Op, Operand, Var};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Index;
use crate::flow::Flow;

/// What a loop carries from round to round besides its index, and all that is computed from that.
pub(super) struct Carried(FxHashMap<Var, usize>);

/// How a round changes a carried value.
#[derive(Clone, Copy, PartialEq)]
enum Change {
    Combine(IntOp),
    Set(Operand),
}

impl Carried {
    pub(super) fn has(&self, operand: Operand) -> bool {
        operand.var().is_some_and(|var| self.0.contains_key(&var))
    }

    /// `None` unless each is changed in one way that commutes, and nothing else in the loop depends on it.
    pub(super) fn new(flow: &Flow, index: &Index, body: &FxHashSet<BlockId>) -> Option<Self> {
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
