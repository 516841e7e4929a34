//! The flow graph, in SSA form with block parameters.
//!
//! A play runs from block 0. At a [`Exit::Node`] it starts listing options: each [`Exit::Fork`] begins one, which
//! plays on from its first target with a copy of the heap, while the listing goes on at the second, until
//! [`Exit::Done`].

use std::fmt;

use foregone_runtime::{IntOp, Primitive, Rearrangement, Tags, Value};
use smallvec::SmallVec;

use crate::Lesson;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Var(pub u32);

impl Var {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

pub type BlockId = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    Var(Var),
    /// An object is frozen in the pool.
    Const(Value),
}

impl Operand {
    pub const fn int(value: i64) -> Self {
        Self::Const(Value::int(value))
    }

    pub fn var(self) -> Option<Var> {
        if let Self::Var(var) = self { Some(var) } else { None }
    }

    pub fn constant(self) -> Option<Value> {
        if let Self::Const(value) = self { Some(value) } else { None }
    }
}

pub type Operands = SmallVec<[Operand; 2]>;

#[derive(Clone, Debug, Default)]
pub struct Graph {
    /// What each variable can hold. A use may know more, from the branches before it.
    pub tags: Vec<Tags>,
    pub blocks: Vec<Block>,
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    pub parameters: Vec<Var>,
    pub code: Vec<Instruction>,
    pub end: End,
}

#[derive(Clone, Debug)]
pub struct Instruction {
    pub to: Option<Var>,
    pub op: Op,
    pub operands: Operands,
}

/// The objects that an instruction may touch, and which of their items.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    /// An index into [`Specialised::aliases`](crate::Specialised::aliases).
    pub objects: u32,
    /// Known only for objects of a fixed layout.
    pub slot: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// On the bits of its two operands. On overflow it asks for the lesson, or wraps if there is none.
    Int(IntOp, Option<Lesson>),
    Call(Primitive),
    /// Whether the operand has one of the tags.
    Is(Tags),
    /// Whether the operand is an object of the kind.
    IsKind(u32),
    /// Whether two values are the same words.
    Same,
    /// The second operand if the first is true, else the third.
    Select,
    /// The operand, which asks for the lesson if it is a big integer.
    Small(Lesson),
    /// The operand, a bool, though no pass may know it.
    Veil,
    /// Asks for the lesson unless the operand is true.
    Guard(Lesson),

    /// An object of the kind, with the operands as its items.
    New(u32, Place),
    Len(Place),
    /// Operands: the object and an index that is in range.
    Load(Place),
    /// Operands: the object, an index that is in range and the item.
    Store(Place),
    Push(Place),
    /// Operands: a list and a length no greater than its own.
    Truncate(Place),
    /// Operands: a list, and what the rearrangement takes.
    Rearrange(Place, Rearrangement),
    /// Turns a list that nothing else refers to into a tuple.
    Seal(Place),

    /// Lets a long loop be stopped. With a lesson, the loop may be endless, and a very long run asks for it.
    Poll(Option<Lesson>),
    /// True now and then in a long loop, always after the same work since the last state.
    Tired,
    /// In a simulation: a whole number below the operand, or for zero, a double from 0 to 1.
    Random,
    /// Numbers the operands, with the objects that they reach.
    Snapshot,
    /// The operand, or if it is a large object, a constant that equals it.
    Freeze,
    /// Rebuilds that many values from the snapshot in the operand.
    Restore(u32),
    /// One of the values of the last `Restore`.
    Restored(u32),
    /// The scalar that was remembered for the snapshot in the operand, or unbound.
    Recall,
    /// Operands: the snapshot of a call that has no effects, and its result.
    Remember,
    /// The leaves of the next fork's label, for descriptions alone.
    Label(u32),

    // The rest appear only in the code of sites.
    /// The first word of the operand, as an integer.
    TagOf,
    /// The scalar whose two words are the bits of the operands.
    Compose,
    /// Sets how the edges combine.
    Begin,
    /// Marks the heap at the start of an option.
    Mark,
    /// Takes the heap back to the mark.
    Undo,
    /// Appends an edge. Operands: its weight, a reward per column, and the fields of its target.
    Edge(Destination),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Destination {
    Site { site: u32, part: bool },
    Return,
    Reject,
    Fault(u32),
}

#[derive(Clone, Debug, Default)]
pub struct End {
    pub exit: Exit,
    pub operands: Operands,
    pub targets: SmallVec<[Target; 2]>,
}

#[derive(Clone, Debug)]
pub struct Target {
    pub block: BlockId,
    pub arguments: Vec<Operand>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Exit {
    #[default]
    Unreachable,
    Jump,
    /// To the first target unless the operand's bits are zero.
    Branch,
    /// The operand is the number of the solver's kind of node.
    Node,
    /// The operand is the weight. A `part` happens along with the others: it is one game of a sum, or one term of a
    /// result.
    Fork {
        part: bool,
    },
    Done,
    /// The operands are the result's columns.
    Return,
    Reject,
    /// By its index in [`Specialised::faults`](crate::Specialised::faults).
    Fault(u32),
    /// Asks for the lesson. An operand is the number in it.
    Learn(Lesson),
}

impl End {
    pub fn new(exit: Exit, operands: &[Operand], blocks: &[BlockId]) -> Self {
        let targets = blocks.iter().map(|&block| Target { block, arguments: Vec::new() }).collect();
        Self { exit, operands: operands.into(), targets }
    }

    pub fn jump(block: BlockId, arguments: Vec<Operand>) -> Self {
        Self {
            exit: Exit::Jump,
            operands: Operands::new(),
            targets: [Target { block, arguments }].into_iter().collect(),
        }
    }

    pub fn successors(&self) -> impl DoubleEndedIterator<Item = BlockId> + '_ {
        self.targets.iter().map(|target| target.block)
    }
}

impl Op {
    /// Whether the result follows from the operands alone, and nothing is lost if it is not computed.
    pub fn is_pure(self) -> bool {
        matches!(
            self,
            Self::Int(..) | Self::Call(_) | Self::Is(_) | Self::IsKind(_) | Self::Same | Self::Select | Self::Small(_)
        )
    }

    pub fn writes(self) -> bool {
        matches!(self, Self::Store(_) | Self::Push(_) | Self::Truncate(_) | Self::Rearrange(..) | Self::Seal(_))
    }

    /// The objects that its first operand may be, if it reads or changes one.
    pub fn place(self) -> Option<Place> {
        match self {
            Self::Len(place) | Self::Load(place) | Self::Store(place) | Self::Push(place) => Some(place),
            Self::Truncate(place) | Self::Rearrange(place, _) | Self::Seal(place) => Some(place),
            _ => None,
        }
    }
}

impl Block {
    pub fn operands_mut(&mut self) -> impl Iterator<Item = &mut Operand> {
        let End { operands, targets, .. } = &mut self.end;
        let code = self.code.iter_mut().flat_map(|instruction| &mut instruction.operands);
        code.chain(operands).chain(targets.iter_mut().flat_map(|target| &mut target.arguments))
    }
}

impl Graph {
    pub fn var(&mut self, tags: Tags) -> Var {
        self.tags.push(tags);
        Var(self.tags.len() as u32 - 1)
    }

    pub fn block(&mut self) -> BlockId {
        self.blocks.push(Block::default());
        self.blocks.len() - 1
    }

    pub fn tags_of(&self, operand: Operand) -> Tags {
        match operand {
            Operand::Var(var) => self.tags[var.index()],
            Operand::Const(value) => Tags::of(value.tag()),
        }
    }

    /// Appends an instruction whose result has `tags`.
    pub fn compute(&mut self, block: BlockId, op: Op, operands: &[Operand], tags: Tags) -> Var {
        let to = self.var(tags);
        self.blocks[block].code.push(Instruction { to: Some(to), op, operands: operands.into() });
        to
    }

    /// Appends an instruction that has no result.
    pub fn perform(&mut self, block: BlockId, op: Op, operands: &[Operand]) {
        self.blocks[block].code.push(Instruction { to: None, op, operands: operands.into() });
    }

    /// The reachable blocks in reverse postorder, so that each comes after those that dominate it.
    pub fn order(&self) -> Vec<BlockId> {
        let mut seen = vec![false; self.blocks.len()];
        let (mut order, mut stack) = (Vec::new(), vec![(0, 0)]);
        seen[0] = true;
        while let Some((block, taken)) = stack.pop() {
            let Some(next) = self.blocks[block].end.successors().nth_back(taken) else {
                order.push(block);
                continue;
            };
            stack.push((block, taken + 1));
            if !std::mem::replace(&mut seen[next], true) {
                stack.push((next, 0));
            }
        }
        order.reverse();
        order
    }
}

impl fmt::Display for Operand {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Var(var) => write!(f, "v{}", var.0),
            Self::Const(value) => write!(f, "{:?}:{}", value.tag(), value.bits as i64),
        }
    }
}

impl fmt::Display for Graph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let list = |operands: &[Operand]| operands.iter().map(Operand::to_string).collect::<Vec<_>>().join(", ");
        let typed = |var: &Var| format!("v{}:{:x}", var.0, self.tags[var.index()].0);
        for id in self.order() {
            let Block { parameters, code, end } = &self.blocks[id];
            writeln!(f, "b{id}({}):", parameters.iter().map(typed).collect::<Vec<_>>().join(", "))?;
            for Instruction { to, op, operands } in code {
                writeln!(f, "    {} {op:?} {}", to.as_ref().map(typed).unwrap_or_default(), list(operands))?;
            }
            write!(f, "    {:?} {}", end.exit, list(&end.operands))?;
            end.targets.iter().try_for_each(|target| write!(f, " b{}({})", target.block, list(&target.arguments)))?;
            writeln!(f)?;
        }
        Ok(())
    }
}
