//! What the compiler knows of a play at one point.

use std::rc::Rc;

use foregone_lang::bytecode::{FunctionId, Pc, Register};
use foregone_runtime::Value;

use crate::ir::Var;
use crate::kinds::KindId;
use crate::lessons::Origin;
use crate::regions::Type;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Val {
    Const(Value),
    /// The position of an iterator, kept constant by never merging paths on which it differs.
    Pinned(i64),
    /// Known only at run time.
    Dyn(Var, Type),
    Tuple(Rc<[Val]>),
    /// An object that exists only in the compiler, by its index in [`State::objects`].
    Virtual(usize),
}

impl Val {
    pub(crate) const UNBOUND: Self = Self::Const(Value::UNBOUND);
    pub(crate) const NONE: Self = Self::Const(Value::NONE);

    pub(crate) const fn int(value: i64) -> Self {
        Self::Const(Value::int(value))
    }

    pub(crate) const fn bool(value: bool) -> Self {
        Self::Const(Value::bool(value))
    }

    pub(crate) fn constant(&self) -> Option<Value> {
        match *self {
            Self::Const(value) => Some(value),
            Self::Pinned(value) => Some(Value::int(value)),
            _ => None,
        }
    }

    pub(crate) fn as_int(&self) -> Option<i64> {
        self.constant()?.as_int()
    }

    pub(crate) fn is_unbound(&self) -> bool {
        matches!(self, Self::Const(Value::UNBOUND))
    }

    /// Visits everything but tuples.
    pub(crate) fn leaves(&self, visit: &mut impl FnMut(&Self)) {
        match self {
            Self::Tuple(items) => items.iter().for_each(|item| item.leaves(visit)),
            _ => visit(self),
        }
    }

    pub(crate) fn map(&self, change: &mut impl FnMut(&Self) -> Self) -> Self {
        match self {
            Self::Tuple(items) => Self::Tuple(items.iter().map(|item| item.map(change)).collect()),
            _ => change(self),
        }
    }

    fn mentions(&self, var: Var) -> bool {
        match self {
            Self::Dyn(own, _) => *own == var,
            Self::Tuple(items) => items.iter().any(|item| item.mentions(var)),
            _ => false,
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Virtual {
    pub(crate) kind: KindId,
    pub(crate) origin: Origin,
    pub(crate) items: Vec<Val>,
    /// For an iterator that is being unrolled.
    pub(crate) unrolling: Option<Unrolling>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Unrolling {
    pub(crate) rounds: usize,
    /// The compiler's work before the loop.
    pub(crate) work: usize,
}

/// What a frame does with the result of the frame above it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Wait {
    /// It is the top frame.
    Running,
    /// Keeps it, or drops it, and goes on.
    Result(Option<Register>),
    /// Puts it in the spare register and runs the same instruction again.
    Retry,
    /// Drops it, and keeps the new instance that is in the spare register.
    Instance(Option<Register>),
    /// Takes it as the next item of the generator that is in the spare register.
    Item,
}

#[derive(Clone, Debug)]
pub(crate) struct Frame {
    pub(crate) function: FunctionId,
    /// The calls that lead here.
    pub(crate) context: Origin,
    pub(crate) pc: Pc,
    pub(crate) wait: Wait,
    /// The function's own, then the [`Extra`] ones.
    pub(crate) registers: Vec<Val>,
}

/// The registers that every frame has besides its function's. Each is unbound unless it is in use.
#[derive(Clone, Copy)]
pub(crate) enum Extra {
    /// What the current instruction has worked out so far.
    Spare = 1,
    /// In a recursive call, the callers that wait for it.
    Callers,
    /// In a recursive call, a number to add to the result.
    Sum,
}

pub(crate) const EXTRAS: usize = 3;

impl Frame {
    pub(crate) fn extra(&self, extra: Extra) -> &Val {
        &self.registers[self.registers.len() - extra as usize]
    }

    pub(crate) fn set_extra(&mut self, extra: Extra, val: Val) -> Val {
        let index = self.registers.len() - extra as usize;
        std::mem::replace(&mut self.registers[index], val)
    }
}

/// Clones share their frames and objects until those change.
#[derive(Clone, Debug, Default)]
pub(crate) struct State {
    pub(crate) frames: Vec<Rc<Frame>>,
    pub(crate) objects: Vec<Rc<Virtual>>,
    /// During set-up every global; afterwards those that can change.
    pub(crate) globals: Rc<Vec<Val>>,
    /// How many frames, from the bottom, other paths may still be running in.
    pub(crate) shared: usize,
    /// The instruction that led to the top frame's, unless its merge has been dealt with.
    pub(crate) came_from: Option<Pc>,
}

impl State {
    pub(crate) fn top(&self) -> &Frame {
        &self.frames[self.frames.len() - 1]
    }

    pub(crate) fn top_mut(&mut self) -> &mut Frame {
        let top = self.frames.len() - 1;
        Rc::make_mut(&mut self.frames[top])
    }

    pub(crate) fn object_mut(&mut self, id: usize) -> &mut Virtual {
        Rc::make_mut(&mut self.objects[id])
    }

    pub(crate) fn pop(&mut self) -> Rc<Frame> {
        self.shared = self.shared.min(self.frames.len() - 1);
        self.frames.remove(self.frames.len() - 1)
    }

    pub(crate) fn jump(&mut self, to: Pc) {
        let frame = self.top_mut();
        frame.wait = Wait::Running;
        if !frame.extra(Extra::Spare).is_unbound() {
            frame.set_extra(Extra::Spare, Val::UNBOUND);
        }
        self.came_from = Some(std::mem::replace(&mut frame.pc, to));
    }

    pub(crate) fn advance(&mut self) {
        self.jump(self.top().pc + 1);
    }

    pub(crate) fn set(&mut self, register: Register, val: Val) {
        self.top_mut().registers[register.0 as usize] = val;
    }

    /// Gives the top frame the result that it waits for.
    pub(crate) fn deliver(&mut self, wait: Wait, val: Val) {
        let (to, val) = match wait {
            Wait::Result(to) => (to, val),
            Wait::Instance(to) => (to, self.top().extra(Extra::Spare).clone()),
            Wait::Running | Wait::Retry | Wait::Item => {
                let frame = self.top_mut();
                frame.wait = Wait::Running;
                frame.set_extra(Extra::Spare, val);
                return self.came_from = None;
            }
        };
        if let Some(to) = to {
            self.set(to, val);
        }
        self.advance();
    }

    /// Puts `val` wherever `var` is.
    pub(crate) fn replace(&mut self, var: Var, val: &Val) {
        let mentions = |items: &[Val]| items.iter().any(|item| item.mentions(var));
        let replace = |items: &mut [Val]| {
            for item in items.iter_mut().filter(|item| item.mentions(var)) {
                *item = item.map(&mut |leaf| if leaf.mentions(var) { val } else { leaf }.clone());
            }
        };
        for frame in self.frames.iter_mut().filter(|frame| mentions(&frame.registers)) {
            replace(&mut Rc::make_mut(frame).registers);
        }
        for object in self.objects.iter_mut().filter(|object| mentions(&object.items)) {
            replace(&mut Rc::make_mut(object).items);
        }
        if mentions(&self.globals) {
            replace(&mut Rc::make_mut(&mut self.globals)[..]);
        }
    }
}
