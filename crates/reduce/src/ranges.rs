//! Bounds on integers, from constants and from the branches that lead to a block.

use foregone_runtime::{IntOp, Pool, Tags};
use foregone_specialise::ir::{BlockId, Exit, Graph, Instruction, Op, Operand, Var};
use rustc_hash::FxHashMap;

use crate::flow::Flow;

/// Stands for no bound. Sums and products of bounds are cut back to it.
pub(crate) const UNBOUNDED: i128 = 1 << 62;
/// How often a parameter's bounds may grow before they are given up.
const PATIENCE: u8 = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Range {
    pub(crate) low: i128,
    pub(crate) high: i128,
}

/// `bound + step`, where no bound stays no bound.
pub(crate) fn moved(bound: i128, step: i128) -> i128 {
    if bound.abs() >= UNBOUNDED {
        bound
    } else if step.abs() >= UNBOUNDED {
        step
    } else {
        bound + step
    }
    .clamp(-UNBOUNDED, UNBOUNDED)
}

impl Range {
    const EMPTY: Self = Self { low: UNBOUNDED, high: -UNBOUNDED };
    const ALL: Self = Self { low: -UNBOUNDED, high: UNBOUNDED };

    fn new(low: i128, high: i128) -> Self {
        Self { low: low.clamp(-UNBOUNDED, UNBOUNDED - 1), high: high.clamp(1 - UNBOUNDED, UNBOUNDED) }
    }

    fn join(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    pub(crate) fn negated(self) -> Self {
        Self { low: -self.high, high: -self.low }
    }
}

/// In the blocks that `block` dominates, a variable is at most `other + gap`, or at least that.
struct Bound {
    block: BlockId,
    upper: bool,
    other: Operand,
    gap: i128,
}

pub(crate) struct Ranges<'a> {
    flow: &'a Flow<'a>,
    ranges: Vec<Range>,
    bounds: Vec<Vec<Bound>>,
    inputs: Vec<Range>,
}

impl<'a> Ranges<'a> {
    /// `inputs` bounds the first parameters of block 0.
    pub(crate) fn new(flow: &'a Flow, inputs: &[Range], pool: &Pool) -> Self {
        let count = flow.graph.tags.len();
        let mut found = Self {
            flow,
            ranges: vec![Range::EMPTY; count],
            bounds: (0..count).map(|_| Vec::new()).collect(),
            inputs: inputs.to_vec(),
        };
        flow.order.iter().for_each(|&block| found.add_bounds(block));
        let mut changes = vec![0; count];
        while found.update(pool, |var, old, new| {
            let new = old.join(new);
            changes[var.index()] = (changes[var.index()] + u8::from(new != old)).min(PATIENCE + 1);
            let give_up = |grew: bool| grew && changes[var.index()] > PATIENCE;
            Range {
                low: if give_up(new.low < old.low) { -UNBOUNDED } else { new.low },
                high: if give_up(new.high > old.high) { UNBOUNDED } else { new.high },
            }
        }) {}
        for _ in 0..2 {
            found.update(pool, |_, _, new| new);
        }
        found
    }

    fn add_bounds(&mut self, block: BlockId) {
        let end = &self.flow.graph.blocks[block].end;
        let test =
            end.operands.first().filter(|_| end.exit == Exit::Branch).and_then(|&test| self.flow.instruction(test));
        let Some(Instruction { op: Op::Int(op @ (IntOp::Less | IntOp::LessOrEqual), _), operands, .. }) = test else {
            return;
        };
        let strict = i128::from(*op == IntOp::Less);
        for (target, (small, large, gap)) in end.targets.iter().zip([(0, 1, strict), (1, 0, 1 - strict)]) {
            for (var, upper, other, gap) in [(small, true, large, -gap), (large, false, small, gap)] {
                if let (Some(var), 1) = (operands[var].var(), self.flow.predecessors[target.block].len()) {
                    self.bounds[var.index()].push(Bound { block: target.block, upper, other: operands[other], gap });
                }
            }
        }
    }

    fn anywhere(&self, operand: Operand) -> Range {
        match operand {
            Operand::Const(value) => value.as_int().map_or(Range::ALL, |value| Range::new(value.into(), value.into())),
            Operand::Var(var) => self.ranges[var.index()],
        }
    }

    /// The bounds on `operand` in `block`, which mean nothing unless it is a word there.
    pub(crate) fn at(&self, operand: Operand, block: BlockId) -> Range {
        let mut range = self.anywhere(operand);
        let bounds = operand.var().into_iter().flat_map(|var| &self.bounds[var.index()]);
        for bound in bounds.filter(|bound| self.flow.dominators().dominates(bound.block, block)) {
            let other = self.anywhere(bound.other);
            if bound.upper {
                range.high = range.high.min(moved(other.high, bound.gap));
            } else {
                range.low = range.low.max(moved(other.low, bound.gap));
            }
        }
        if range.low > range.high { Range::EMPTY } else { range }
    }

    /// One pass, in which `merge` combines each parameter's old bounds with its new ones. Returns whether any changed.
    fn update(&mut self, pool: &Pool, mut merge: impl FnMut(Var, Range, Range) -> Range) -> bool {
        let (flow, mut changed) = (self.flow, false);
        for &id in &flow.order {
            let block = &flow.graph.blocks[id];
            for (index, &var) in block.parameters.iter().enumerate() {
                let incoming =
                    flow.incoming(id, index).map(|(from, argument)| self.at(argument, from)).reduce(Range::join);
                let range = merge(
                    var,
                    self.ranges[var.index()],
                    incoming.or(self.inputs.get(index).copied()).unwrap_or(Range::ALL),
                );
                changed |= std::mem::replace(&mut self.ranges[var.index()], range) != range;
            }
            for (to, instruction) in block.code.iter().filter_map(|each| Some((each.to?, each))) {
                let is_bool = flow.graph.tags[to.index()] == Tags::BOOL;
                self.ranges[to.index()] =
                    if is_bool { self.truth(instruction, id) } else { self.result(instruction, id, pool) };
            }
        }
        changed
    }

    fn truth(&self, Instruction { op, operands, .. }: &Instruction, block: BlockId) -> Range {
        let Op::Int(op @ (IntOp::Less | IntOp::LessOrEqual | IntOp::Below), _) = *op else { return Range::new(0, 1) };
        let (a, b) = (self.at(operands[0], block), self.at(operands[1], block));
        let gap = i128::from(op != IntOp::LessOrEqual);
        let holds =
            a.high < UNBOUNDED && b.low > -UNBOUNDED && a.high + gap <= b.low && (op != IntOp::Below || a.low >= 0);
        if a == Range::EMPTY || b == Range::EMPTY { Range::EMPTY } else { Range::new(holds.into(), 1) }
    }

    fn result(&self, Instruction { op, operands, .. }: &Instruction, block: BlockId, pool: &Pool) -> Range {
        let operand = |index: usize| self.at(operands[index], block);
        let Op::Int(op, _) = *op else {
            return match op {
                Op::Select => operand(1).join(operand(2)),
                Op::Len(_)
                | Op::Call(foregone_runtime::Primitive::Length | foregone_runtime::Primitive::Occurrences) => {
                    Range::new(0, UNBOUNDED)
                }
                Op::Load(_) => crate::fold::frozen(operands[0], pool).map_or(Range::ALL, |table| {
                    table
                        .items()
                        .iter()
                        .map(|&item| self.anywhere(Operand::Const(item)))
                        .fold(Range::EMPTY, Range::join)
                }),
                _ => Range::ALL,
            };
        };
        let (a, b) = (operand(0), operand(1));
        let sum = |b: Range| Range::new(moved(a.low, b.low), moved(a.high, b.high));
        match op {
            _ if a == Range::EMPTY || b == Range::EMPTY => Range::EMPTY,
            IntOp::Add => sum(b),
            IntOp::Subtract => sum(b.negated()),
            IntOp::Multiply => {
                let corners = [a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high];
                corners.into_iter().map(|corner| Range::new(corner, corner)).fold(Range::EMPTY, Range::join)
            }
            IntOp::ShiftLeft if b.low >= 0 && b.high < 62 => {
                Range::new(a.low.min(a.low << b.high), a.high.max(a.high << b.high))
            }
            IntOp::Min => Range::new(a.low.min(b.low), a.high.min(b.high)),
            IntOp::Max => Range::new(a.low.max(b.low), a.high.max(b.high)),
            IntOp::Modulo | IntOp::And if b.low >= 0 => Range::new(0, moved(b.high, -i128::from(op == IntOp::Modulo))),
            IntOp::Or | IntOp::Xor if a.low >= 0 && b.low >= 0 && a.high.max(b.high) < UNBOUNDED => {
                Range::new(0, (1 << (128 - (a.high | b.high).leading_zeros())) - 1)
            }
            IntOp::ShiftRight if b.low >= 2 && a.low <= -UNBOUNDED => {
                Range::new(i128::from(i64::MIN) >> b.low.min(63), i128::from(i64::MAX) >> b.low.min(63))
            }
            IntOp::FloorDivide | IntOp::ShiftRight if b.low >= 0 => Range::new(a.low.min(0), a.high.max(0)),
            IntOp::CountOnes | IntOp::TrailingZeros | IntOp::LeadingZeros => Range::new(0, 64),
            _ => Range::ALL,
        }
    }
}

/// The least and the greatest value of words in the blocks of some code, where both are known.
pub struct Bounds(FxHashMap<(BlockId, Var), (i64, i64)>);

impl Bounds {
    /// `inputs` gives the same for the parameters of block 0.
    pub fn new(graph: &Graph, inputs: &[Option<(i64, i64)>], pool: &Pool) -> Self {
        let flow = Flow::new(graph);
        let inputs: Vec<_> = inputs
            .iter()
            .map(|input| input.map_or(Range::ALL, |(low, high)| Range::new(low.into(), high.into())))
            .collect();
        let ranges = Ranges::new(&flow, &inputs, pool);
        let used = flow.instructions().flat_map(|(block, each)| {
            each.operands.iter().filter_map(|operand| operand.var()).chain(each.to).map(move |var| (block, var))
        });
        let known = used.filter(|(_, var)| graph.tags[var.index()].within(Tags::WORD)).filter_map(|(block, var)| {
            let Range { low, high } = ranges.at(Operand::Var(var), block);
            (-UNBOUNDED < low && low <= high && high < UNBOUNDED).then_some(((block, var), (low as i64, high as i64)))
        });
        Self(known.collect())
    }

    /// Of an operand or a result of an instruction in `block`.
    pub fn of(&self, operand: Operand, block: BlockId) -> Option<(i64, i64)> {
        match operand {
            Operand::Const(value) => value.as_int().map(|value| (value, value)),
            Operand::Var(var) => self.0.get(&(block, var)).copied(),
        }
    }
}
