//! How far to the left of an index in a state the rest of the play can still read a list.

use foregone_runtime::IntOp;
use foregone_specialise::ir::{BlockId, Instruction, Op, Operand, Var};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::flow::{Definition, Flow};
use crate::ranges::{Ranges, UNBOUNDED, moved};

/// A bound that falls further than this is given up.
const FURTHEST_BACK: i128 = 64;

/// A variable is at least the lesser of two sums, of the index and of the list's length as they are in the state.
#[derive(Clone, Copy, PartialEq)]
struct Floor {
    index: i128,
    length: i128,
}

impl Floor {
    const UNSET: Self = Self { index: UNBOUNDED, length: UNBOUNDED };
    const NONE: Self = Self { index: -UNBOUNDED, length: -UNBOUNDED };

    fn lowest(self) -> i128 {
        self.index.min(self.length)
    }

    fn meet(self, other: Self) -> Self {
        Self { index: self.index.min(other.index), length: self.length.min(other.length) }
    }

    fn better(self, other: Self) -> Self {
        if other.lowest() > self.lowest() { other } else { self }
    }

    fn plus(self, step: i128) -> Self {
        let step = step.min(FURTHEST_BACK);
        let sum = Self { index: moved(self.index, step), length: moved(self.length, step) };
        if sum.lowest() < -FURTHEST_BACK { Self::NONE } else { sum }
    }
}

/// The rest of the play from a site, in which the list only grows.
pub(super) struct Ahead<'a> {
    pub(super) flow: &'a Flow<'a>,
    pub(super) ranges: &'a Ranges<'a>,
    pub(super) site: BlockId,
    pub(super) blocks: &'a FxHashSet<BlockId>,
    /// The variable of the list, if that always holds the same one.
    pub(super) list: Option<Var>,
}

impl Ahead<'_> {
    /// A number such that none of `loads` is the place of an item before `index` plus that number.
    pub(super) fn offset(&self, index: Var, loads: &[Var]) -> Option<i64> {
        let flow = self.flow;
        let live = flow.liveness.entering(self.site).iter().chain(&flow.graph.blocks[self.site].parameters);
        let mut floors: FxHashMap<Var, Floor> = live.map(|&var| (var, self.in_state(var, index, 8))).collect();
        while self.lower(&mut floors) {}
        let floor = loads.iter().filter_map(|load| floors.get(load)).copied().reduce(Floor::meet)?;
        (floor.length >= 0 && floor.index.abs() < UNBOUNDED).then_some(floor.index as i64)
    }

    /// Of a variable that was computed before the site. Its operands cannot have changed since, as they dominate it.
    fn in_state(&self, var: Var, index: Var, depth: usize) -> Floor {
        match self.flow.definitions[var.index()] {
            _ if var == index => Floor { index: 0, ..Floor::UNSET },
            Definition::Instruction(block, place) if depth > 0 => {
                let made = &self.flow.graph.blocks[block].code[place];
                // A length that was read earlier may be less than the list's is now.
                let is_length = matches!(made.op, Op::Len(_));
                if is_length {
                    Floor::NONE
                } else {
                    self.result(made, block, &|var| self.in_state(var, index, depth - 1))
                }
            }
            _ => Floor::NONE,
        }
    }

    /// One pass over the blocks to come. Returns whether any floor fell.
    fn lower(&self, floors: &mut FxHashMap<Var, Floor>) -> bool {
        let mut changed = false;
        let mut note = |floors: &mut FxHashMap<Var, Floor>, var, floor| {
            let old = floors.entry(var).or_insert(Floor::UNSET);
            changed |= std::mem::replace(old, old.meet(floor)) != *old;
        };
        let of = |floors: &FxHashMap<Var, Floor>, var| floors.get(&var).copied().unwrap_or(Floor::UNSET);
        for &id in self.flow.order.iter().filter(|block| self.blocks.contains(block)) {
            let block = &self.flow.graph.blocks[id];
            for (to, made) in block.code.iter().filter_map(|each| Some((each.to?, each))) {
                let floor = self.result(made, id, &|var| of(floors, var));
                note(floors, to, floor);
            }
            for target in &block.end.targets {
                for (argument, &to) in target.arguments.iter().zip(&self.flow.graph.blocks[target.block].parameters) {
                    let floor = argument.var().map_or(Floor::NONE, |var| of(floors, var));
                    note(floors, to, floor);
                }
            }
        }
        changed
    }

    fn result(
        &self,
        Instruction { op, operands, .. }: &Instruction,
        block: BlockId,
        of: &dyn Fn(Var) -> Floor,
    ) -> Floor {
        let floor = |side: usize| operands[side].var().map_or(Floor::NONE, of);
        let range = |operand: Operand| self.ranges.at(operand, block);
        match op {
            Op::Len(_) if self.list.map(Operand::Var) == Some(operands[0]) => Floor { length: 0, ..Floor::UNSET },
            Op::Int(IntOp::Add, _) => {
                floor(0).plus(range(operands[1]).low).better(floor(1).plus(range(operands[0]).low))
            }
            Op::Int(IntOp::Subtract, _) => floor(0).plus(-range(operands[1]).high),
            Op::Int(IntOp::Min, _) => floor(0).meet(floor(1)),
            Op::Int(IntOp::Max, _) => floor(0).better(floor(1)),
            Op::Select => {
                let test = self.flow.instruction(operands[0]).filter(|test| matches!(test.op, Op::Int(IntOp::Less, _)));
                let fails = test.is_some_and(|test| range(test.operands[0]).low >= range(test.operands[1]).high);
                if fails { floor(2) } else { floor(1).meet(floor(2)) }
            }
            _ => Floor::NONE,
        }
    }
}
