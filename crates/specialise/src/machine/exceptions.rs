//! Exceptions. The stack is known, so each goes straight to its handler or becomes a fault.

use foregone_lang::Fault;
use foregone_lang::bytecode::{Operand, Pc};

use super::emit::Case;
use super::{Flow, Machine, Stop};
use crate::Lesson;
use crate::ir::Exit;
use crate::kinds::Kind;
use crate::state::{Extra, Frame, Val, Wait};

impl Machine<'_> {
    /// The index of `fault` among those that a play can end with.
    pub(super) fn prepare_fault(&mut self, fault: Fault) -> u32 {
        let index = self.faults.iter().position(|known| *known == fault).unwrap_or_else(|| {
            self.faults.push(fault);
            self.faults.len() - 1
        });
        index as u32
    }

    /// Ends the play with a fault.
    pub(super) fn fault(&mut self, fault: Fault) -> Stop {
        let index = self.prepare_fault(fault);
        self.finish(Exit::Fault(index), &[])
    }

    pub(super) fn refuse(&mut self, message: &str, help: &str) -> Stop {
        let help = Some(help.to_owned()).filter(|help| !help.is_empty());
        self.fault(Fault { help, ..Fault::new(message, self.span()) })
    }

    fn can_catch(&self) -> bool {
        let catches = |frame: &Frame| {
            // Packed callers could be anywhere in the model.
            self.function(frame.function).code[frame.pc as usize].handler.is_some()
                || !frame.extra(Extra::Callers).is_unbound()
                    && self
                        .program
                        .functions
                        .iter()
                        .filter(|function| !function.library)
                        .any(|function| function.code.iter().any(|instruction| instruction.handler.is_some()))
        };
        self.state.frames.iter().any(|frame| catches(frame))
    }

    fn start_raising(&mut self, class: &str, message: &str) -> Flow {
        if !self.can_catch() {
            return Err(self.refuse(&format!("{class}: {message}"), ""));
        }
        self.call_runtime("_rt_raise", vec![self.builtin(class), self.string(message)], Wait::Result(None))
    }

    /// Raises a built-in exception in place of the rest of the instruction.
    pub(super) fn raise<T>(&mut self, class: &str, message: &str) -> Flow<T> {
        self.start_raising(class, message)?;
        self.requeue()
    }

    /// Goes on where `condition` holds, and raises a built-in exception elsewhere.
    pub(super) fn require(&mut self, condition: &Val, class: &str, message: &str) -> Flow {
        if self.may_fail(condition, Lesson::Exceptions)? {
            self.unless(condition, |machine| machine.start_raising(class, message))?;
        }
        Ok(())
    }

    /// A `raise`.
    pub(super) fn raise_value(&mut self, value: &Operand) -> Flow {
        let val = self.spare().map_or_else(|| self.read(value), Ok)?;
        let Case::Object(kind) = self.family(&val)? else {
            return self.raise("TypeError", "only exceptions can be raised");
        };
        match self.kinds.get(kind) {
            Kind::Class(_) => self.call(&val, Vec::new().into(), Wait::Retry),
            _ => self.throw(val),
        }
    }

    pub(super) fn throw(&mut self, exception: Val) -> Flow {
        if !self.can_catch() {
            let mut message = self.class_name(&exception)?.to_string();
            if let Some(arguments @ Val::Tuple(_)) = self.field(&exception, "args")?
                && let Some(text) = self.load(&arguments, 0).ok().and_then(|first| self.text(&first))
            {
                message = format!("{message}: {text}");
            }
            return Err(self.refuse(&message, ""));
        }
        loop {
            let frame = self.state.top();
            let code = &self.function(frame.function).code;
            if let Some((handler, register)) = code[frame.pc as usize].handler {
                self.state.set(register, exception);
                self.state.jump(handler);
                return Ok(());
            }
            if !frame.extra(Extra::Callers).is_unbound() {
                // The frame's `return` finds out who the callers are, and throws it again there.
                self.state.jump(code.len() as Pc - 1);
                self.state.top_mut().set_extra(Extra::Spare, exception);
                self.rejoin(true);
                return Ok(());
            }
            self.state.pop();
        }
    }
}
