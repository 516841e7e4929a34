//! A uniform integer that is only compared has one option for each interval on which the comparisons agree.

use foregone_runtime::{IntOp, Tags};
use foregone_specialise::Lesson;
use foregone_specialise::ir::{BlockId, Exit, Graph, Instruction, Op, Operand, Var};
use rustc_hash::FxHashMap;

use super::scans::{self, Index};
use crate::flow::{CHANCE, Definition, Flow};
use crate::loops::{self, Count};

/// How many instructions deep the other side of a comparison is worked out before the draw.
const DEEPEST: usize = 5;
const MOST_BORDERS: usize = 24;

/// Added to the draw, or taken from it.
type Terms = Vec<(IntOp, Operand)>;

/// An interval starts where the draw with its terms reaches `other + past`.
struct Border {
    terms: Terms,
    other: Operand,
    past: i64,
}

/// Returns whether anything changed.
pub(crate) fn merge_options(graph: &mut Graph) -> bool {
    let original = graph.clone();
    let flow = Flow::new(&original);
    let mut changed = false;
    for &node in &flow.order {
        let end = &original.blocks[node].end;
        if end.exit == Exit::Node && end.operands[0] == CHANCE {
            changed |= merge(graph, &flow, flow.past_jumps(end.targets[0].block)).is_some();
        }
    }
    changed
}

fn merge(graph: &mut Graph, flow: &Flow, check: BlockId) -> Option<()> {
    let blocks = &flow.graph.blocks;
    let Count { next: Operand::Var(draw), end, .. } = Count::at(flow, check)? else { return None };
    let (test, index) = (flow.instruction(blocks[check].end.operands[0])?, Index::new(flow, draw));
    let fork =
        scans::drawing_fork(flow, &index, check).filter(|&fork| blocks[fork].end.operands[0] == Operand::int(1))?;
    let is_early =
        |operand| flow.home(operand).is_none_or(|home| home != check && flow.dominators().dominates(home, check));
    let borders = borders(flow, draw, test, check).filter(|borders| borders.len() <= MOST_BORDERS)?;
    let mut others = borders.iter().flat_map(|border| border.terms.iter().map(|&(_, term)| term).chain([border.other]));
    (is_early(end) && others.all(|other| can_move(flow, other, &is_early, DEEPEST))).then_some(())?;

    let mut writer = Writer { graph, flow, fork, is_early: &is_early };
    let mut next = end;
    for Border { terms, other, past } in borders {
        let other = writer.moved(other);
        let mut border = writer.word(IntOp::Add, other, Operand::int(past));
        for (op, term) in terms {
            let term = writer.moved(term);
            border = writer.word(if op == IntOp::Add { IntOp::Subtract } else { IntOp::Add }, border, term);
        }
        let ahead = writer.word(IntOp::Less, Operand::Var(draw), border);
        let border = Operand::Var(writer.graph.compute(fork, Op::Select, &[ahead, border, end], Tags::INT));
        next = writer.word(IntOp::Min, next, border);
    }
    let (weight, last) =
        (writer.word(IntOp::Subtract, next, Operand::Var(draw)), writer.word(IntOp::Subtract, next, Operand::int(1)));
    graph.blocks[fork].end.operands[0] = weight;
    loops::skip_to(graph, flow, check, Operand::Var(draw), last);
    Some(())
}

/// `None` if the draw has another use than to be shifted and compared.
fn borders(flow: &Flow, draw: Var, test: &Instruction, check: BlockId) -> Option<Vec<Border>> {
    let (mut shifted, mut borders) = (FxHashMap::from_iter([(draw, Terms::new())]), Vec::new());
    for (_, instruction) in flow.instructions().filter(|&(_, each)| !std::ptr::eq(each, test)) {
        let mut uses = instruction
            .operands
            .iter()
            .enumerate()
            .filter_map(|(side, operand)| Some((side, shifted.get(&operand.var()?)?.clone())));
        let (Some((side, mut terms)), second) = (uses.next(), uses.next()) else { continue };
        let (Op::Int(op, _), None) = (instruction.op, second) else { return None };
        let other = instruction.operands[1 - side];
        let pasts: &[i64] = match (op, side) {
            (IntOp::Add, _) | (IntOp::Subtract, 0) => {
                terms.push((op, other));
                shifted.insert(instruction.to?, terms);
                continue;
            }
            (IntOp::Less, 0) | (IntOp::LessOrEqual, 1) => &[0],
            (IntOp::Less | IntOp::LessOrEqual, _) => &[1],
            (IntOp::Equal | IntOp::NotEqual, _) => &[0, 1],
            _ => return None,
        };
        borders.extend(pasts.iter().map(|&past| Border { terms: terms.clone(), other, past }));
    }
    let is_shifted = |operand: &Operand| operand.var().is_some_and(|var| shifted.contains_key(&var));
    for end in flow.order.iter().map(|&block| &flow.graph.blocks[block].end) {
        let mut arguments =
            end.targets.iter().filter(|target| target.block != check).flat_map(|target| &target.arguments);
        (!arguments.any(is_shifted) && !end.operands.iter().any(is_shifted)).then_some(())?;
    }
    Some(borders)
}

fn can_move(flow: &Flow, operand: Operand, is_early: &dyn Fn(Operand) -> bool, depth: usize) -> bool {
    let is_safe =
        |op| matches!(op, Op::Int(IntOp::Add | IntOp::Subtract | IntOp::Multiply | IntOp::Min | IntOp::Max, _));
    flow.graph.tags_of(operand).within(Tags::WORD)
        && (is_early(operand)
            || flow.instruction(operand).is_some_and(|made| {
                depth > 0
                    && is_safe(made.op)
                    && made.operands.iter().all(|&operand| can_move(flow, operand, is_early, depth - 1))
            }))
}

struct Writer<'a> {
    graph: &'a mut Graph,
    flow: &'a Flow<'a>,
    fork: BlockId,
    is_early: &'a dyn Fn(Operand) -> bool,
}

impl Writer<'_> {
    fn word(&mut self, op: IntOp, a: Operand, b: Operand) -> Operand {
        let (check, tags) = (
            op.can_overflow().then_some(Lesson::BigAdditions),
            if op.is_comparison() { Tags::BOOL } else { Tags::INT },
        );
        Operand::Var(self.graph.compute(self.fork, Op::Int(op, check), &[a, b], tags))
    }

    /// `operand`, worked out before the fork.
    fn moved(&mut self, operand: Operand) -> Operand {
        let made = operand.var().filter(|_| !(self.is_early)(operand)).map(|var| self.flow.definitions[var.index()]);
        let Some(Definition::Instruction(block, index)) = made else { return operand };
        let Instruction { op, operands, .. } = &self.flow.graph.blocks[block].code[index];
        let operands: Vec<_> = operands.iter().map(|&operand| self.moved(operand)).collect();
        Operand::Var(self.graph.compute(self.fork, *op, &operands, Tags::INT))
    }
}
