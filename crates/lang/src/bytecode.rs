//! The register code that the rest of the compiler sees in place of Python's syntax.
//!
//! It is untyped, and every operation means what it means in Python. These hold for every [`Function`]:
//!
//! - Code is in source order. The only backward jumps are loops' latches: a loop is the range from its [`Op::Loop`]
//!   to its one latch, a `Jump` to that `Loop`. `continue` jumps forward to the latch, and exits lie after it.
//! - The last instruction is the only `Return`, and `return` statements jump forward to it.
//! - Registers start unbound, and reading an unbound one raises `UnboundLocalError`. The parameters are the first
//!   registers, in order, and the captured cells follow them.
//! - A variable that an inner function uses lives in a cell. List, set and dict comprehensions are inline loops.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::{Datum, Sources, Span};

pub type Name = Arc<str>;
/// An index into [`Function::code`].
pub type Pc = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Register(pub u32);
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FunctionId(pub u32);
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ModuleId(pub u32);
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct GlobalId(pub u32);

/// A model with the library modules that it needs.
#[derive(Clone, Debug)]
pub struct Program {
    pub sources: Sources,
    pub modules: Vec<Module>,
    pub functions: Vec<Function>,
    /// The name of each [`GlobalId`].
    pub globals: Vec<Name>,
    /// The library's `builtins`.
    pub builtins: ModuleId,
}

#[derive(Clone, Debug)]
pub struct Module {
    pub name: Name,
    pub library: bool,
    /// What `module.name` finds. A star import may share the other module's globals.
    pub globals: FxHashMap<Name, GlobalId>,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub name: Name,
    pub span: Span,
    /// Part of the library, so that a fault inside it is shown at the caller's line.
    pub library: bool,
    pub generator: bool,
    pub parameters: Vec<Parameter>,
    /// How many cells [`Op::MakeFunction`] gives it.
    pub captures: u32,
    /// For each register, the variable that it (or the cell in it) holds; `None` for a temporary.
    pub registers: Vec<Option<Name>>,
    pub code: Vec<Instruction>,
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: Name,
    pub passing: Passing,
    pub has_default: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passing {
    PositionalOnly,
    Either,
    /// `*args`
    Rest,
    KeywordOnly,
    /// `**kwargs`
    Keywords,
}

#[derive(Clone, Debug)]
pub struct Instruction {
    pub op: Op,
    pub span: Span,
    /// Where an exception from this instruction goes (always forward), and the register that receives it.
    pub handler: Option<(Pc, Register)>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Operand {
    Register(Register),
    /// `None`, a bool, a number or a string.
    Constant(Datum),
    Module(ModuleId),
    /// A name that a library module imported from `_engine`.
    Intrinsic(Name),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Argument {
    Positional(Operand),
    /// `*items`, already turned into a tuple.
    Spread(Operand),
    Keyword(Name, Operand),
    /// `**items`, a dict.
    SpreadKeywords(Operand),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Op {
    Copy {
        to: Register,
        from: Operand,
    },
    /// `del variable`
    Unbind(Register),
    /// Raises `NameError` if the global is unbound.
    LoadGlobal {
        to: Register,
        global: GlobalId,
    },
    StoreGlobal {
        global: GlobalId,
        value: Operand,
    },
    /// A cell that holds `value`, or is unbound.
    MakeCell {
        to: Register,
        value: Option<Operand>,
    },
    LoadCell {
        to: Register,
        cell: Register,
    },
    StoreCell {
        cell: Register,
        value: Operand,
    },

    Unary {
        to: Register,
        op: Unary,
        value: Operand,
    },
    /// `in_place` is the operator of an augmented assignment, which tries `__iadd__` and its like first.
    Binary {
        to: Register,
        op: Binary,
        in_place: bool,
        left: Operand,
        right: Operand,
    },
    /// `not in` and `is not` are followed by a `Not`.
    Compare {
        to: Register,
        op: Compare,
        left: Operand,
        right: Operand,
    },

    MakeTuple {
        to: Register,
        items: Vec<Operand>,
    },
    MakeList {
        to: Register,
        items: Vec<Operand>,
    },
    /// `defaults` has a value for each parameter with `has_default`, in order.
    MakeFunction {
        to: Register,
        function: FunctionId,
        captures: Vec<Register>,
        defaults: Vec<Operand>,
    },
    /// The class body has been run inline. `attributes` is what it bound, in order; `annotated` the names that it
    /// annotated, in order. Zero-argument `super()` has been rewritten to `super(Class, self)`.
    MakeClass {
        to: Register,
        name: Name,
        bases: Vec<Operand>,
        attributes: Vec<(Name, Operand)>,
        annotated: Vec<Name>,
    },
    /// Exactly as many items as targets, from any iterable.
    Unpack {
        to: Vec<Register>,
        value: Operand,
    },

    GetAttribute {
        to: Register,
        object: Operand,
        name: Name,
    },
    SetAttribute {
        object: Operand,
        name: Name,
        value: Operand,
    },
    /// A slice index is a call of the built-in `slice`. `del x[i]` is a call of the method `__delitem__`.
    GetItem {
        to: Register,
        object: Operand,
        index: Operand,
    },
    SetItem {
        object: Operand,
        index: Operand,
        value: Operand,
    },
    Call {
        to: Register,
        callee: Operand,
        arguments: Vec<Argument>,
    },
    /// `object.name(...)`
    CallMethod {
        to: Register,
        object: Operand,
        name: Name,
        arguments: Vec<Argument>,
    },

    /// `iter(value)`. With `unused`, the loop never reads the items, so a range may be counted down.
    Iterate {
        to: Register,
        value: Operand,
        unused: bool,
    },
    /// The head of a loop. `open_ended` is a `while`.
    Loop {
        latch: Pc,
        open_ended: bool,
    },
    /// Takes the next item, or leaves `to` alone and jumps to `done`.
    Next {
        to: Register,
        iterator: Register,
        done: Pc,
    },
    Jump(Pc),
    /// Tests the truth of `condition`. Conditions with `and`, `or` and `not` are lowered to jumps.
    Branch {
        condition: Operand,
        then: Pc,
        otherwise: Pc,
    },
    /// `yield from` is a loop around this. A `yield` expression's own value is `None`.
    Yield(Operand),
    Return(Operand),
    /// An exception or its class.
    Raise(Operand),
    /// Unsupported Python: a fault that nothing catches, if a play gets here.
    Refuse {
        message: String,
        help: Option<String>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    Not,
    Negate,
    Plus,
    Invert,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    FloorDivide,
    Modulo,
    Power,
    ShiftLeft,
    ShiftRight,
    And,
    Or,
    Xor,
    MatrixMultiply,
}

impl Binary {
    /// The name in its special methods, as in `__add__` and `__radd__`.
    pub fn method(self) -> &'static str {
        match self {
            Self::Add => "add",
            Self::Subtract => "sub",
            Self::Multiply => "mul",
            Self::Divide => "truediv",
            Self::FloorDivide => "floordiv",
            Self::Modulo => "mod",
            Self::Power => "pow",
            Self::ShiftLeft => "lshift",
            Self::ShiftRight => "rshift",
            Self::And => "and",
            Self::Or => "or",
            Self::Xor => "xor",
            Self::MatrixMultiply => "matmul",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Compare {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Is,
    /// `left in right`
    In,
}
