//! Recursive calls, which cannot be inlined.
//!
//! The frames from the earlier call upwards are packed into one object in memory, and the new frame takes their place.
//! A tail call packs nothing. Where a result is only added to the caller's, the sum so far travels in a register of its
//! own instead, so that it can be a tally. Such a call that shares nothing with its caller is solved apart.

use std::rc::Rc;
use std::sync::Arc;

use foregone_lang::bytecode::{Binary, Function, FunctionId, Op, Operand, Pc, Register};
use foregone_runtime::{TUPLE, Tags};
use rustc_hash::FxHashSet;

use super::emit::Case;
use super::{Flow, Machine, Stop};
use crate::Lesson;
use crate::code::{read, successors};
use crate::ir::{self, Var};
use crate::kinds::{Caller, Kind};
use crate::lessons::Origin;
use crate::state::{EXTRAS, Extra, Frame, Val, Wait};

/// How often a function of the library is inlined in itself, as comparing nested lists needs.
const LIBRARY_NESTING: usize = 5;

impl Machine<'_> {
    /// The frame that a call of `function` would repeat.
    pub(super) fn earlier_call(&self, function: FunctionId) -> Option<usize> {
        if self.setting_up {
            return None;
        }
        let frames = &self.state.frames;
        let mut calls = (0..frames.len()).rev().filter(|&index| frames[index].function == function);
        let latest = calls.next()?;
        (!self.function(function).library || calls.count() + 1 >= LIBRARY_NESTING).then_some(latest)
    }

    pub(super) fn recur(&mut self, earlier: usize, mut frame: Frame) -> Flow {
        frame.context = self.state.frames[earlier].context;
        let Function { library, generator, .. } = *self.function(frame.function);
        if !library && !generator && !self.lessons.has(Lesson::Recursive(frame.function)) {
            // The first call has to pass the same merge as the others, even if set-up made it.
            let time = self.births.get(&frame.context).map(|&time| time.min(self.merges.time()));
            let back = self.learn(Lesson::Recursive(frame.function), time.unwrap_or(0));
            return Err(if time.is_some() { back } else { Stop::Again });
        }
        let adds = !self.lessons.has(Lesson::NotAdditive(frame.context));
        let mut frames: Vec<Frame> = self.state.frames[earlier..].iter().map(|frame| (**frame).clone()).collect();
        let alone = frames[1..].iter().all(|frame| frame.extra(Extra::Callers).is_unbound());
        let tails: Option<Vec<Vec<Val>>> = frames.iter().map(|frame| self.terms_after_call(frame)).collect();
        let (callers, terms) =
            match tails.map(|terms| terms.concat()).filter(|terms| alone && (adds || terms.is_empty())) {
                Some(terms) => (frames[0].extra(Extra::Callers).clone(), terms),
                None if adds && frames.len() == 1 && self.is_independent(&frames[0], &frame) => {
                    return self.solve_apart(frame);
                }
                None => {
                    let terms = if adds && frames.len() == 1 { self.take_terms(&mut frames[0]) } else { None };
                    (self.pack(&frames, terms.is_some())?, terms.unwrap_or_default())
                }
            };
        let sum = terms.into_iter().try_fold(Val::UNBOUND, |sum, term| self.add_up(sum, term))?;
        frame.set_extra(Extra::Sum, sum);
        frame.set_extra(Extra::Callers, callers);
        self.state.frames.truncate(earlier);
        self.state.frames.push(Rc::new(frame));
        self.rejoin(true);
        self.poll(true, |_| {})
    }

    /// Whether the call that starts `callee` only adds to the result of the whole play, and shares nothing that can
    /// change with the rest of it.
    fn is_independent(&mut self, caller: &Frame, callee: &Frame) -> bool {
        let Wait::Result(Some(result)) = caller.wait else { return false };
        let below = self.state.frames[1..self.state.frames.len() - 1].to_vec();
        let is_whole_result = caller.extra(Extra::Callers).is_unbound()
            && self.is_term(caller.function, caller.pc, result)
            && below.iter().all(|frame| self.terms_after_call(frame).is_some_and(|terms| terms.is_empty()));
        if !(self.settings.separable && is_whole_result && self.state.globals.is_empty()) {
            return false;
        }
        let [ours, theirs] = [caller, callee].map(|frame| {
            let live = (0..frame.registers.len()).filter(|&index| self.is_live(frame, index));
            live.map(|index| frame.registers[index].clone()).collect::<Vec<_>>()
        });
        // An object made for the call is none of those that the caller had before, even if they come from one place.
        let made =
            self.graph.blocks.iter().flat_map(|block| &block.code).filter(|each| matches!(each.op, ir::Op::New(..)));
        let is_passed = |var: &Var| theirs.iter().any(|val| matches!(val, Val::Dyn(own, _) if own == var));
        let fresh = made.filter_map(|each| each.to).filter(is_passed).min();
        let (all_ours, all_theirs) = (self.changeable(&ours, |_| false), self.changeable(&theirs, |_| false));
        all_ours.is_disjoint(&self.changeable(&theirs, |var| Some(var) == fresh))
            && all_theirs.is_disjoint(&self.changeable(&ours, |var| Some(var) < fresh))
    }

    /// The origins of the objects that `vals` may lead to, other than constants and tuples. Of the variables that are
    /// `passed_over`, only the items count.
    fn changeable(&mut self, vals: &[Val], passed_over: impl Fn(Var) -> bool) -> FxHashSet<Origin> {
        let root = |val: &Val| match *val {
            Val::Dyn(var, of) if passed_over(var) => Val::Dyn(var, self.regions.read(of, None, self.merges.time())),
            _ => val.clone(),
        };
        let mut vals: Vec<_> = vals.iter().map(root).collect();
        let (mut origins, mut objects, mut types) = (FxHashSet::default(), FxHashSet::default(), FxHashSet::default());
        while let Some(val) = vals.pop() {
            match val {
                Val::Tuple(items) => vals.extend(items.iter().cloned()),
                Val::Virtual(id) if objects.insert(id) => {
                    origins.insert(self.state.objects[id].origin);
                    vals.extend(self.state.objects[id].items.iter().cloned());
                }
                Val::Dyn(var, of) if types.insert(of.objects) => {
                    let members = self.regions.members(of).filter(|region| !region.frozen && region.kind != TUPLE);
                    origins.extend(members.map(|region| region.origin));
                    vals.push(Val::Dyn(var, self.regions.read(of, None, self.merges.time())));
                }
                _ => {}
            }
        }
        origins
    }

    /// Makes the call a play of its own, and goes on as if it had given zero. The two means add up.
    fn solve_apart(&mut self, mut callee: Frame) -> Flow {
        callee.set_extra(Extra::Sum, Val::int(0));
        self.both(|machine| {
            *machine.state.top_mut() = callee;
            machine.rejoin(true);
            Ok(())
        })?;
        self.state.deliver(self.state.top().wait, Val::int(0));
        Ok(())
    }

    /// `sum` may be unbound.
    pub(super) fn add_up(&mut self, sum: Val, term: Val) -> Flow<Val> {
        self.arithmetic(Binary::Add, &if sum.is_unbound() { Val::int(0) } else { sum }, &term)
    }

    /// After entering or leaving a recursive call, the path may be one that has been followed before.
    pub(super) fn rejoin(&mut self, recurs: bool) {
        if recurs {
            self.state.came_from = Some(Pc::MAX);
            self.state.shared = self.state.frames.len();
        }
    }

    /// If all that a waiting frame still does is to add numbers to the result and return it, those numbers.
    fn terms_after_call(&mut self, frame: &Frame) -> Option<Vec<Val>> {
        let Wait::Result(Some(mut result)) = frame.wait else { return None };
        let function = self.function(frame.function);
        let mut terms: Vec<_> = [frame.extra(Extra::Sum).clone()].into_iter().filter(|sum| !sum.is_unbound()).collect();
        let (mut pc, mut changed) = (frame.pc + 1, vec![result]);
        if function.generator || function.code[frame.pc as usize].handler.is_some() {
            return None;
        }
        loop {
            let is_result = |operand: &Operand| *operand == Operand::Register(result);
            result = match &function.code[pc as usize].op {
                Op::Return(value) => return is_result(value).then_some(terms),
                &Op::Jump(target) if target > pc => {
                    pc = target;
                    continue;
                }
                Op::Copy { to, from } if is_result(from) => *to,
                Op::Binary { to, op: Binary::Add, left, right, .. } if is_result(left) != is_result(right) => {
                    let term = match if is_result(left) { right } else { left } {
                        Operand::Register(register) if changed.contains(register) => return None,
                        Operand::Register(register) => frame.registers[register.0 as usize].clone(),
                        constant => self.peek(constant),
                    };
                    terms.push(Some(term).filter(|term| self.tags(term).within(Tags::NUMBER))?);
                    *to
                }
                _ => return None,
            };
            changed.push(result);
            pc += 1;
        }
    }

    /// If the result that `frame` waits for is a term of what it returns, takes out the terms that it already has.
    fn take_terms(&self, frame: &mut Frame) -> Option<Vec<Val>> {
        let Wait::Result(Some(result)) = frame.wait else { return None };
        if !self.is_term(frame.function, frame.pc, result) {
            return None;
        }
        let sum = frame.set_extra(Extra::Sum, Val::UNBOUND);
        let mut terms = vec![if sum.is_unbound() { Val::int(0) } else { sum }];
        for index in 0..frame.registers.len() - EXTRAS {
            let is_number = self.is_live(frame, index) && self.tags(&frame.registers[index]).within(Tags::NUMBER);
            if is_number && self.is_term(frame.function, frame.pc, Register(index as u32)) {
                terms.push(std::mem::replace(&mut frame.registers[index], Val::int(0)));
            }
        }
        Some(terms)
    }

    /// Whether, on every path after instruction `pc`, `register` is added into the result once and not otherwise used.
    fn is_term(&self, id: FunctionId, pc: Pc, register: Register) -> bool {
        let function = self.function(id);
        if function.generator || function.code.iter().any(|instruction| instruction.handler.is_some()) {
            return false;
        }
        let (mut stack, mut seen) = (vec![(pc + 1, register, false)], FxHashSet::default());
        while let Some((pc, mut register, mut added)) = stack.pop() {
            if !seen.insert((pc, register, added)) {
                continue;
            }
            let op = &function.code[pc as usize].op;
            let mut reads = 0;
            read(op, |other| reads += usize::from(other == register));
            match (op, reads) {
                (Op::Return(_), 1) if added => {}
                (Op::Copy { to, .. } | Op::Binary { to, op: Binary::Add, .. }, 1)
                    if *to == register || !self.code(id).is_live(pc + 1, register.0 as usize) =>
                {
                    (register, added) = (*to, added || matches!(op, Op::Binary { .. }));
                }
                (Op::Raise(_) | Op::Refuse { .. }, 0) => {}
                (_, 0) if self.code(id).is_live(pc, register.0 as usize) => {}
                _ => return false,
            }
            stack.extend(successors(op, pc).into_iter().map(|next| (next, register, added)));
        }
        true
    }

    fn pack(&mut self, frames: &[Frame], additive: bool) -> Flow<Val> {
        let caller = |frame: &Frame| {
            let &Frame { function, context, pc, wait, .. } = frame;
            Caller { function, context, pc, wait, additive, has_sum: !frame.extra(Extra::Sum).is_unbound() }
        };
        let kind = self.kinds.id(Kind::Callers(frames.iter().map(caller).collect()));
        let live = |frame: &Frame| {
            let live = (0..frame.registers.len()).filter(|&index| self.is_live(frame, index));
            live.map(|index| frame.registers[index].clone()).collect::<Vec<_>>()
        };
        let items: Vec<_> = frames.iter().flat_map(live).collect();
        self.allocate(self.origin(), kind, &items)
    }

    /// The frames that the top one returns to, if they are packed.
    pub(super) fn split_callers(&mut self) -> Flow<Option<Arc<[Caller]>>> {
        let callers = self.state.top().extra(Extra::Callers).clone();
        let Case::Object(kind) = self.family(&callers)? else { return Ok(None) };
        Ok(if let Kind::Callers(callers) = self.kinds.get(kind) { Some(callers.clone()) } else { None })
    }

    /// Takes off the top frame, and unpacks its callers if they are packed. Returns it, and whether they were.
    pub(super) fn leave(&mut self) -> Flow<(Rc<Frame>, bool)> {
        let Some(callers) = self.split_callers()? else { return Ok((self.state.pop(), false)) };
        let packed = self.state.top().extra(Extra::Callers).clone();
        let (mut frames, mut next) = (Vec::new(), 0..);
        for &Caller { function, context, pc, wait, .. } in callers.iter() {
            let registers = vec![Val::UNBOUND; self.function(function).registers.len() + EXTRAS];
            let mut frame = Frame { function, context, pc, wait, registers };
            for index in 0..frame.registers.len() {
                if self.is_live(&frame, index) {
                    frame.registers[index] = self.load(&packed, next.next().unwrap_or_default())?;
                }
            }
            frames.push(Rc::new(frame));
        }
        let left = self.state.pop();
        self.state.frames.extend(frames);
        Ok((left, true))
    }
}
