//! Statements, jumps and exceptions.

use super::writer::{Label, NONE, Writer};
use crate::bytecode::{Argument, Compare, Op, Operand, Register, Unary};
use crate::tree::{Collection, Kind, Node, Var};
use crate::{Datum, Span};

/// A statement that an exit may have to leave.
pub enum Enclosing {
    Loop {
        latch: Label,
        end: Label,
    },
    /// Every way out of the body sets `reason` and meets at `cleanup`, which then carries on with that exit.
    Finally {
        reason: Register,
        cleanup: Label,
        exits: Vec<Exit>,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub enum Exit {
    Break = 1,
    Continue,
    Return,
    Raise,
}

fn number(value: u8) -> Operand {
    Operand::Constant(Datum::Int(value.into()))
}

impl Writer<'_> {
    pub fn statement(&mut self, node: &Node) {
        let (span, in_use) = (node.span, self.temporaries_in_use);
        match (&node.kind, &node.parts[..]) {
            (Kind::Block | Kind::Then, parts) => parts.iter().for_each(|part| self.statement(part)),
            (Kind::Constant(_) | Kind::Show, _) => {}
            (Kind::Assign, [target, value]) => self.assign(target, value),
            (Kind::Update(op), [target, value]) => self.update(*op, target, value, span),
            (Kind::Unbind(var), _) => match self.plain(*var) {
                Some(register) => self.emit(Op::Unbind(register), span),
                None => self.store(*var, NONE, span),
            },
            (Kind::If, [test, then, otherwise]) => {
                let (second, end) = (self.label(), self.label());
                self.unless(test, second);
                self.statement(then);
                if !otherwise.is_empty_block() {
                    self.emit(Op::Jump(end), span);
                }
                self.place(second);
                self.statement(otherwise);
                self.place(end);
            }
            (Kind::While, [test, body, otherwise]) => {
                self.repeat(true, body, otherwise, span, |this, done| this.unless(test, done))
            }
            (Kind::For, [target, items, body, otherwise]) => {
                let unused =
                    target.variable().is_some_and(|var| self.plain(var).is_some() && !self.read.contains(&var));
                let (value, iterator) = (self.value(items), self.temporary());
                self.emit(Op::Iterate { to: iterator, value, unused }, items.span);
                self.repeat(false, body, otherwise, span, |this, done| {
                    this.receive(target, |this, to| this.emit(Op::Next { to, iterator, done }, items.span));
                });
            }
            (Kind::Round, [body]) => {
                let end = self.label();
                self.enclosing.push(Enclosing::Loop { latch: end, end });
                self.statement(body);
                self.enclosing.pop();
                self.place(end);
            }
            (Kind::Break, _) => self.leave(Exit::Break, span),
            (Kind::Continue, _) => self.leave(Exit::Continue, span),
            (Kind::Return, [value]) => {
                self.value_into(value, self.exit.0);
                self.leave(Exit::Return, span);
            }
            (Kind::Raise, [exception]) => {
                let exception = self.value(exception);
                self.emit(Op::Raise(exception), span);
            }
            (Kind::Yield, [value]) => {
                let value = self.value(value);
                self.emit(Op::Yield(value), span);
            }
            (Kind::Emit(var), parts) => self.collect(*var, parts, span),
            (Kind::Try(var), [body, handler, otherwise]) => {
                let (caught, end, exception) = (self.label(), self.label(), self.temporary());
                self.guarded(body, caught, exception);
                self.statement(otherwise);
                self.emit(Op::Jump(end), span);
                self.place(caught);
                self.store(*var, Operand::Register(exception), span);
                self.statement(handler);
                self.place(end);
            }
            (Kind::Finally, [body, cleanup]) => self.finally(body, cleanup, span),
            _ => {
                let to = self.temporary();
                self.value_into(node, to);
            }
        }
        self.temporaries_in_use = in_use;
    }

    /// `head` starts each round, and is given the label to go to when the rounds are over.
    fn repeat(
        &mut self,
        open_ended: bool,
        body: &Node,
        otherwise: &Node,
        span: Span,
        head: impl FnOnce(&mut Self, Label),
    ) {
        let [start, latch, done, end] = [(); 4].map(|()| self.label());
        self.place(start);
        self.emit(Op::Loop { latch, open_ended }, span);
        head(self, done);
        self.enclosing.push(Enclosing::Loop { latch, end });
        self.statement(body);
        self.enclosing.pop();
        self.place(latch);
        self.emit(Op::Jump(start), span);
        self.place(done);
        self.statement(otherwise);
        self.place(end);
    }

    fn collect(&mut self, var: Var, parts: &[Node], span: Span) {
        let mut values: Vec<_> = parts.iter().map(|part| self.value(part)).collect();
        let (value, key) = (values.pop().unwrap_or(NONE), values.pop());
        let op = match (self.collecting.iter().rfind(|(other, ..)| *other == var).copied(), key) {
            (None, _) => Op::Yield(value),
            (Some((_, _, result)), Some(index)) => Op::SetItem { object: Operand::Register(result), index, value },
            (Some((_, collection, result)), None) => Op::CallMethod {
                to: self.temporary(),
                object: Operand::Register(result),
                name: if collection == Collection::Set { "add" } else { "append" }.into(),
                arguments: vec![Argument::Positional(value)],
            },
        };
        self.emit(op, span);
    }

    /// Falls through if `test` is true.
    pub fn unless(&mut self, test: &Node, otherwise: Label) {
        let then = self.label();
        self.branch(test, then, otherwise);
        self.place(then);
    }

    fn branch(&mut self, test: &Node, then: Label, otherwise: Label) {
        match (&test.kind, &test.parts[..]) {
            (Kind::Unary(Unary::Not), [value]) => self.branch(value, otherwise, then),
            (Kind::And, [left, right]) => {
                self.unless(left, otherwise);
                self.branch(right, then, otherwise);
            }
            (Kind::Or, [left, right]) => {
                let second = self.label();
                self.branch(left, then, second);
                self.place(second);
                self.branch(right, then, otherwise);
            }
            (Kind::Then, [statement, value]) => {
                self.statement(statement);
                self.branch(value, then, otherwise);
            }
            (Kind::Constant(Datum::Bool(truth)), _) => {
                self.emit(Op::Jump(if *truth { then } else { otherwise }), test.span)
            }
            _ => {
                let condition = self.value(test);
                self.emit(Op::Branch { condition, then, otherwise }, test.span);
            }
        }
    }

    fn leave(&mut self, exit: Exit, span: Span) {
        let stop =
            self.enclosing.iter_mut().rfind(|outer| exit != Exit::Return || matches!(outer, Enclosing::Finally { .. }));
        let label = match stop {
            None => self.exit.1,
            Some(Enclosing::Loop { latch, .. }) if exit == Exit::Continue => *latch,
            Some(Enclosing::Loop { end, .. }) => *end,
            Some(Enclosing::Finally { reason, cleanup, exits }) => {
                let (to, cleanup) = (*reason, *cleanup);
                exits.extend(Some(exit).filter(|exit| !exits.contains(exit)));
                self.emit(Op::Copy { to, from: number(exit as u8) }, span);
                cleanup
            }
        };
        self.emit(Op::Jump(label), span);
    }

    fn guarded(&mut self, body: &Node, caught: Label, exception: Register) {
        let outer = self.handler.replace((caught, exception));
        self.statement(body);
        self.handler = outer;
    }

    fn finally(&mut self, body: &Node, cleaning: &Node, span: Span) {
        let (caught, cleanup) = (self.label(), self.label());
        let [reason, exception, chosen] = [(); 3].map(|()| self.temporary());
        self.enclosing.push(Enclosing::Finally { reason, cleanup, exits: vec![Exit::Raise] });
        self.guarded(body, caught, exception);
        let Some(Enclosing::Finally { exits, .. }) = self.enclosing.pop() else { unreachable!("it was pushed above") };
        self.emit(Op::Copy { to: reason, from: number(0) }, span);
        self.emit(Op::Jump(cleanup), span);
        self.place(caught);
        self.emit(Op::Copy { to: reason, from: number(Exit::Raise as u8) }, span);
        self.place(cleanup);
        self.statement(cleaning);
        for exit in exits {
            let (then, otherwise, left) = (self.label(), self.label(), Operand::Register(reason));
            self.emit(Op::Compare { to: chosen, op: Compare::Equal, left, right: number(exit as u8) }, span);
            self.emit(Op::Branch { condition: Operand::Register(chosen), then, otherwise }, span);
            self.place(then);
            match exit {
                Exit::Raise => self.emit(Op::Raise(Operand::Register(exception)), span),
                _ => self.leave(exit, span),
            }
            self.place(otherwise);
        }
    }
}
