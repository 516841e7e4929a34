//! One instruction.

use foregone_lang::Fault;
use foregone_lang::bytecode::{Op, Operand, Pc, Register, Unary};
use foregone_runtime::{IntOp, TUPLE, Tags, Value};

use super::emit::Case;
use super::{Flow, Machine, Stop};
use crate::ir::{self, Exit};
use crate::kinds::{CELL, Kind, LIST};
use crate::regions::Regions;
use crate::state::{Extra, Val, Wait};

impl Machine<'_> {
    pub(super) fn step(&mut self) -> Flow {
        let frame = self.state.top();
        let function = self.function(frame.function);
        let into = |to: &Register| Wait::Result(Some(*to));
        let (to, val) = match &function.code[frame.pc as usize].op {
            Op::Copy { to, from } => (Some(*to), self.read(from)?),
            Op::Unbind(register) => (Some(*register), Val::UNBOUND),
            Op::LoadGlobal { to, global } => {
                let name = &self.program.globals[global.0 as usize];
                (Some(*to), self.bound(self.global(global.0), "NameError", || format!("name '{name}' is not defined"))?)
            }
            Op::StoreGlobal { global, value } => {
                let val = self.read(value)?;
                (None, self.set_global(global.0, val).map(|()| Val::NONE)?)
            }
            Op::MakeCell { to, value } => {
                let val = value.as_ref().map_or(Val::UNBOUND, |value| self.peek(value));
                (Some(*to), self.make(CELL, vec![val])?)
            }
            Op::LoadCell { to, cell } => {
                let val = self.load(&self.register(*cell), 0)?;
                (Some(*to), self.bound_variable(val, *cell, "NameError")?)
            }
            Op::StoreCell { cell, value } => {
                let val = self.read(value)?;
                (None, self.store(&self.register(*cell), 0, val).map(|()| Val::NONE)?)
            }

            Op::Unary { to, op: Unary::Not, value } => {
                let truth = self.truth(value)?;
                let truth = truth.constant().map_or(truth, |known| Val::bool(known.bits != 0));
                (Some(*to), self.word(IntOp::Equal, &truth, &Val::int(0))?)
            }
            Op::Unary { to, op, value } => {
                let val = self.read(value)?;
                return self.unary(*op, &val, into(to));
            }
            Op::Binary { to, op, in_place, left, right } => {
                let (left, right) = (self.read(left)?, self.read(right)?);
                return self.binary(*op, *in_place, left, right, into(to));
            }
            Op::Compare { to, op, left, right } => {
                let (left, right) = (self.read(left)?, self.read(right)?);
                return self.compare(*op, left, right, into(to));
            }

            Op::MakeTuple { to, items } => (Some(*to), self.read_all(items).and_then(|items| self.tuple(items))?),
            Op::MakeList { to, items } => {
                return self.read_all(items).and_then(|items| self.make_list(items, into(to)));
            }
            Op::MakeFunction { to, function, captures, defaults } => {
                let mut items: Vec<_> = captures.iter().map(|&cell| self.register(cell)).collect();
                items.extend(self.read_all(defaults)?);
                let kind = self.kinds.id(Kind::Function(*function));
                (Some(*to), self.make_immutable(kind, items)?)
            }
            Op::MakeClass { to, name, bases, attributes, annotated } => {
                let bases = self.read_all(bases)?;
                let attributes = attributes.iter().map(|(name, value)| (name.clone(), self.peek(value))).collect();
                return self.make_class(name, &bases, attributes, annotated, into(to));
            }
            Op::Unpack { to, value } => return self.unpack(to, value),

            Op::GetAttribute { to, object, name } => {
                let object = self.read(object)?;
                return self.get_attribute(&object, name, None, into(to));
            }
            Op::SetAttribute { object, name, value } => {
                let (object, val) = (self.read(object)?, self.read(value)?);
                return self.set_attribute(&object, name, val, Wait::Result(None));
            }
            Op::GetItem { to, object, index } => {
                let (object, index) = (self.read(object)?, self.read(index)?);
                return self.get_item(object, index, into(to));
            }
            Op::SetItem { object, index, value } => {
                let (object, index, val) = (self.read(object)?, self.read(index)?, self.read(value)?);
                return self.set_item(object, index, val);
            }
            Op::Call { to, callee: Operand::Intrinsic(name), arguments } => {
                let arguments = self.arguments(arguments)?;
                return self.intrinsic(name, &arguments.positional, into(to));
            }
            Op::Call { to, callee, arguments } => {
                let (callee, arguments) = (self.read(callee)?, self.arguments(arguments)?);
                return self.call(&callee, arguments, into(to));
            }
            Op::CallMethod { to, object, name, arguments } => {
                let (object, arguments) = (self.read(object)?, self.arguments(arguments)?);
                return self.call_method(object, name, arguments, into(to));
            }

            Op::Iterate { to, value, unused } => {
                let val = self.read(value)?;
                return self.iterate(val, *unused, into(to));
            }
            Op::Loop { open_ended, .. } => (None, self.begin_round(*open_ended).map(|()| Val::NONE)?),
            Op::Next { to, iterator, done } => return self.next(&self.register(*iterator), *to, *done),
            Op::Jump(target) => {
                self.state.jump(*target);
                return Ok(());
            }
            Op::Branch { condition, then, otherwise } => return self.branch(condition, *then, *otherwise),
            Op::Yield(value) => return self.read(value).and_then(|val| self.suspend(val)),
            Op::Return(value) => return self.give_back(value),
            Op::Raise(value) => return self.raise_value(value),
            Op::Refuse { message, help } => {
                return Err(self.fault(Fault { help: help.clone(), ..Fault::new(message, self.span()) }));
            }
        };
        self.state.deliver(Wait::Result(to), val);
        Ok(())
    }

    pub(super) fn register(&self, register: Register) -> Val {
        self.state.top().registers[register.0 as usize].clone()
    }

    /// What the current instruction has worked out so far.
    pub(super) fn spare(&self) -> Option<Val> {
        Some(self.state.top().extra(Extra::Spare)).filter(|val| !val.is_unbound()).cloned()
    }

    /// The operand, even if it is unbound.
    pub(super) fn peek(&mut self, operand: &Operand) -> Val {
        let kind = match operand {
            Operand::Register(register) => return self.register(*register),
            Operand::Constant(datum) => return Val::Const(self.pool.scalar(datum).unwrap_or(Value::NONE)),
            Operand::Module(module) => Kind::Module(*module),
            Operand::Intrinsic(name) => Kind::Intrinsic(name.clone()),
        };
        let kind = self.kinds.id(kind);
        Val::Const(self.intern(kind, Vec::new()))
    }

    pub(super) fn read(&mut self, operand: &Operand) -> Flow<Val> {
        let val = self.peek(operand);
        let (&Operand::Register(register), true) = (operand, self.tags(&val).meets(Tags::UNBOUND)) else {
            return Ok(val);
        };
        let bound = self.bound_variable(val.clone(), register, "UnboundLocalError")?;
        if let Val::Dyn(var, _) = val {
            self.state.replace(var, &bound);
        }
        Ok(bound)
    }

    fn read_all(&mut self, operands: &[Operand]) -> Flow<Vec<Val>> {
        operands.iter().map(|operand| self.read(operand)).collect()
    }

    fn bound_variable(&mut self, val: Val, register: Register, class: &str) -> Flow<Val> {
        let name = self.function(self.state.top().function).registers[register.0 as usize].as_deref();
        self.bound(val, class, || format!("the variable '{}' has no value here", name.unwrap_or("_")))
    }

    /// `val` where it is bound. Elsewhere, an exception.
    pub(super) fn bound(&mut self, val: Val, class: &str, message: impl FnOnce() -> String) -> Flow<Val> {
        match val {
            Val::Dyn(var, of) if of.tags.meets(Tags::UNBOUND) => {
                let rest = Regions::with_tags(of, of.tags - Tags::UNBOUND);
                let is_bound = self.compute(ir::Op::Is(rest.tags), &[&val], Tags::BOOL)?;
                self.require(&is_bound, class, &message())?;
                self.unbox(Self::dynamic(var, rest))
            }
            _ if val.is_unbound() => self.raise(class, &message()),
            _ => Ok(val),
        }
    }

    /// A scalar whose bits are zero exactly if the operand is false.
    fn truth(&mut self, operand: &Operand) -> Flow<Val> {
        let val = self.spare().map_or_else(|| self.read(operand), Ok)?;
        if !self.is(&val, Tags::OBJECT)? {
            return Ok(val);
        }
        if let Case::Object(TUPLE | LIST) = self.family(&val)? {
            return self.len(&val);
        }
        if self.special(&val, "__bool__")?.is_none() && self.special(&val, "__len__")?.is_none() {
            return Ok(Val::bool(true));
        }
        self.call_runtime("_rt_truth", vec![val], Wait::Retry)?;
        self.requeue()
    }

    fn branch(&mut self, condition: &Operand, then: Pc, otherwise: Pc) -> Flow {
        let mut truth = self.truth(condition)?;
        let is_veiled = self.lessons.has(crate::Lesson::NoReturn) && !self.function(self.state.top().function).library;
        if let Some(known) = truth.constant().filter(|_| is_veiled && !self.setting_up) {
            truth = self.compute(crate::ir::Op::Veil, &[&Val::bool(known.bits != 0)], Tags::BOOL)?;
        }
        let Val::Dyn(var, of) = truth else {
            self.state.jump(if truth.constant().ok_or(Stop::Ended)?.bits != 0 { then } else { otherwise });
            return Ok(());
        };
        self.divide(Exit::Branch, &truth, 1, |machine| {
            machine.state.jump(otherwise);
            Ok(())
        })?;
        if of.tags.meets(Tags::NONE) {
            self.narrow(var, (of.tags - Tags::NONE).into())?;
        }
        self.state.jump(then);
        Ok(())
    }

    fn unpack(&mut self, to: &[Register], value: &Operand) -> Flow {
        let val = self.spare().map_or_else(|| self.read(value), Ok)?;
        if !matches!(self.family(&val)?, Case::Object(TUPLE | LIST)) || self.may_hold_undealt(&val) {
            return self.call_runtime("_rt_tuple", vec![val], Wait::Retry);
        }
        let len = self.len(&val)?;
        let fits = self.word(IntOp::Equal, &len, &Val::int(to.len() as i64))?;
        if fits != Val::bool(true) {
            self.require(&fits, "ValueError", &format!("wrong number of values to unpack (expected {})", to.len()))?;
        }
        let items: Vec<_> = (0..to.len()).map(|index| self.load(&val, index)).collect::<Flow<_>>()?;
        to.iter().zip(items).for_each(|(&to, item)| self.state.set(to, item));
        self.state.advance();
        Ok(())
    }
}
