//! How much of each integer the rest of the play depends on.

use dashu_base::Gcd;
use foregone_runtime::{IntOp, Rearrangement, Tags};
use foregone_specialise::ir::{BlockId, Exit, Instruction, Op, Operand, Var};

use crate::flow::Flow;
use crate::ranges::{Range, Ranges, UNBOUNDED, moved};

const LARGEST_MODULUS: i128 = 1 << 20;
/// How often a parameter's thresholds may move before they are given up.
const PATIENCE: u8 = 12;

/// Two values are alike if they are congruent, and both at least `above`, or both at most `below`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Demand {
    pub(super) above: i128,
    pub(super) below: i128,
    pub(super) modulus: i128,
}

impl Demand {
    const NOTHING: Self = Self { above: -UNBOUNDED, below: UNBOUNDED, modulus: 1 };
    const EVERYTHING: Self = Self { above: UNBOUNDED, below: -UNBOUNDED, modulus: 1 };

    fn join(self, other: Self) -> Self {
        let modulus = self.modulus / (self.modulus as u128).gcd(other.modulus as u128) as i128 * other.modulus;
        let joined = Self { above: self.above.max(other.above), below: self.below.min(other.below), modulus };
        if modulus > LARGEST_MODULUS || (joined.above, joined.below) == (UNBOUNDED, -UNBOUNDED) {
            Self::EVERYTHING
        } else {
            joined
        }
    }

    pub(super) fn has_thresholds(self) -> bool {
        (self.above, self.below) != (-UNBOUNDED, UNBOUNDED)
    }

    pub(super) fn negated(self) -> Self {
        Self { above: -self.below, below: -self.above, ..self }
    }

    /// On a term, where the other lies in `other`.
    fn less(self, other: Range) -> Self {
        Self { above: moved(self.above, -other.low), below: moved(self.below, -other.high), ..self }
    }

    /// Of a comparison that is settled from `above` past the highest value of `other`, and `below` past its lowest.
    fn compared(other: Range, above: i128, below: i128) -> Self {
        Self { above: moved(other.high, above), below: moved(other.low, -below), modulus: 1 }
    }

    fn residue(modulus: i128) -> Self {
        Self::NOTHING.join(Self { modulus, ..Self::NOTHING })
    }

    fn scaled(self, above: impl Fn(i128) -> i128, below: impl Fn(i128) -> i128) -> Self {
        let apply = |bound: i128, scale: &dyn Fn(i128) -> i128| {
            if bound.abs() >= UNBOUNDED { bound } else { scale(bound).clamp(-UNBOUNDED, UNBOUNDED) }
        };
        Self { above: apply(self.above, &above), below: apply(self.below, &below), ..self }
    }
}

/// The demand on each variable. The `shifted` ones are all moved by the same amount, which their differences and their
/// comparisons with each other don't notice.
pub(super) fn find(flow: &Flow, ranges: &Ranges, shifted: &dyn Fn(Operand) -> bool) -> Vec<Demand> {
    find_with_items(flow, ranges, shifted, 0, &|_| None)
}

/// The demand on the items of each of so many `groups` of objects. `group` tells which one an instruction makes, reads or
/// changes, unless something else can see the items of that one.
pub(super) fn on_items(flow: &Flow, ranges: &Ranges, groups: usize, group: &dyn Fn(Op) -> Option<u32>) -> Vec<Demand> {
    find_with_items(flow, ranges, &|_| false, groups, group).split_off(flow.graph.tags.len())
}

/// The items of each group count as one more variable.
fn find_with_items(
    flow: &Flow,
    ranges: &Ranges,
    shifted: &dyn Fn(Operand) -> bool,
    groups: usize,
    group: &dyn Fn(Op) -> Option<u32>,
) -> Vec<Demand> {
    let graph = flow.graph;
    let tags = graph.tags.iter().chain(std::iter::repeat_n(&Tags::INT, groups));
    let mut demands =
        Vec::from_iter(tags.map(|&tags| if tags == Tags::INT { Demand::NOTHING } else { Demand::EVERYTHING }));
    let add = |demands: &mut [Demand], operand: Operand, demand: Demand| {
        operand.var().into_iter().for_each(|var| demands[var.index()] = demands[var.index()].join(demand));
    };
    for end in flow.order.iter().map(|&block| &graph.blocks[block].end) {
        end.operands.iter().for_each(|&operand| {
            add(&mut demands, operand, if end.exit == Exit::Branch { truth() } else { Demand::EVERYTHING })
        });
    }
    let arguments: Vec<_> = flow.arguments().collect();
    let mut changes = vec![0; demands.len()];
    loop {
        let before = demands.clone();
        for (block, instruction) in flow.instructions().rev() {
            let result = instruction.to.map_or(Demand::EVERYTHING, |to| demands[to.index()]);
            let items = group(instruction.op).map(|group| Var(graph.tags.len() as u32 + group));
            match (instruction.op, items) {
                (Op::Load(_), Some(items)) => add(&mut demands, Operand::Var(items), result),
                // The items past a threshold end up together, whatever they are. Those of one residue don't.
                (Op::Rearrange(_, Rearrangement::Sort), Some(items)) if demands[items.index()].modulus > 1 => {
                    add(&mut demands, Operand::Var(items), Demand::EVERYTHING)
                }
                _ => {}
            }
            for (index, &operand) in
                instruction.operands.iter().enumerate().filter(|(_, operand)| operand.var().is_some())
            {
                let demand = match (instruction.op, index, items) {
                    (Op::New(..), _, Some(items)) | (Op::Push(_), 1, Some(items)) | (Op::Store(_), 2, Some(items)) => {
                        demands[items.index()]
                    }
                    _ => on_operand(instruction, index, result, block, ranges, shifted),
                };
                add(&mut demands, operand, demand);
            }
        }
        for &(_, argument, parameter) in arguments.iter().rev() {
            let demand = demands[parameter.index()];
            add(&mut demands, argument, demand);
        }
        if demands == before {
            return demands;
        }
        for ((new, old), changes) in
            demands.iter_mut().zip(before).zip(&mut changes).filter(|((new, old), _)| **new != *old)
        {
            *changes = (*changes + 1).min(PATIENCE);
            if *changes == PATIENCE {
                new.above = if new.above > old.above { UNBOUNDED } else { new.above };
                new.below = if new.below < old.below { -UNBOUNDED } else { new.below };
            }
        }
    }
}

fn truth() -> Demand {
    Demand { above: 1, below: -1, modulus: 1 }
}

fn on_operand(
    Instruction { to, op, operands }: &Instruction,
    index: usize,
    result: Demand,
    block: BlockId,
    ranges: &Ranges,
    shifted: &dyn Fn(Operand) -> bool,
) -> Demand {
    let op = match (*op, index) {
        (Op::Select | Op::Guard(_), 0) => return truth(),
        (Op::Select, _) => return result,
        (Op::Int(op, _), _) => op,
        _ => return Demand::EVERYTHING,
    };
    let (own, other) = (operands[index], operands[1 - index]);
    if shifted(own) && shifted(other) && (op == IntOp::Subtract || op.is_comparison() && op != IntOp::Below) {
        return Demand::NOTHING;
    } else if !shifted(own) && to.is_some_and(|to: Var| shifted(Operand::Var(to))) {
        return Demand::EVERYTHING;
    }
    let range = ranges.at(other, block);
    let constant = other.constant().and_then(|value| value.as_int()).map(i128::from);
    match (op, index, constant) {
        (IntOp::Add, ..) => result.less(range),
        (IntOp::Subtract, 0, _) => result.less(range.negated()),
        (IntOp::Subtract, ..) => result.less(range).negated(),
        (IntOp::Multiply, ..) if !result.has_thresholds() => result,
        (IntOp::Multiply, _, Some(factor)) if factor != 0 => {
            let (result, size) = (if factor < 0 { result.negated() } else { result }, factor.abs());
            result.scaled(|above| -(-above).div_euclid(size), |below| below.div_euclid(size))
        }
        (IntOp::FloorDivide, 0, Some(divisor @ 1..)) => {
            let modulus = if result.modulus == 1 { 1 } else { result.modulus * divisor };
            result.scaled(|above| above * divisor, |below| below * divisor + divisor - 1).join(Demand::residue(modulus))
        }
        (IntOp::Min | IntOp::Max, ..) if result.modulus == 1 => result,
        (IntOp::Modulo, 0, Some(modulus @ 1..)) => Demand::residue(modulus),
        (IntOp::And, _, Some(mask @ 0..)) => Demand::residue((mask as u128 + 1).next_power_of_two() as i128),
        (IntOp::Less, 0, _) | (IntOp::LessOrEqual, 1, _) => Demand::compared(range, 0, 1),
        (IntOp::Less, ..) | (IntOp::LessOrEqual, ..) => Demand::compared(range, 1, 0),
        (IntOp::Equal | IntOp::NotEqual, ..) => Demand::compared(range, 1, 1),
        _ => Demand::EVERYTHING,
    }
}
