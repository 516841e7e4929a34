//! Loops, iterators and generators.

use foregone_lang::bytecode::{FunctionId, Op, Pc, Register};
use foregone_runtime::{IntOp, TUPLE, Tags};

use super::emit::Case;
use super::heap::LONGEST_VIRTUAL;
use super::{Flow, Machine, Stop};
use crate::Lesson;
use crate::ir;
use crate::kinds::{Kind, LIST};
use crate::state::{EXTRAS, Extra, State, Unrolling, Val, Wait};

/// The most rounds of a loop over constants that is unrolled.
const MOST_ROUNDS: usize = 16;
/// The most work that an unrolled loop may take.
const MOST_WORK: usize = 6000;
/// Where a generator goes on while it runs, and after its end.
const FINISHED: i64 = -1;

impl Machine<'_> {
    pub(super) fn iterate(&mut self, val: Val, unused: bool, wait: Wait) -> Flow {
        let iterator = match self.family(&val)? {
            Case::Object(TUPLE | LIST) => {
                let most = if matches!(val, Val::Tuple(_) | Val::Virtual(_)) { LONGEST_VIRTUAL } else { MOST_ROUNDS };
                let rounds = self.fixed_len(&val).filter(|&len| len <= most);
                self.iterator(Kind::Items, Val::int(-1), val, rounds)?
            }
            Case::Object(kind) if self.kinds.is_iterator(kind) => val,
            _ => return self.call_runtime("_rt_iterate", vec![val, Val::bool(unused)], wait),
        };
        self.state.deliver(wait, iterator);
        Ok(())
    }

    /// An iterator over the words from `start` up or down to `stop`, unrolled if it has at most `most` rounds.
    pub(super) fn count(&mut self, start: &Val, stop: Val, step: i8, most: usize) -> Flow<Val> {
        let rounds = start
            .as_int()
            .zip(stop.as_int())
            .map(|(start, stop)| (i128::from(stop) - i128::from(start)) * i128::from(step));
        let rounds = rounds.filter(|&rounds| rounds <= most as i128).map(|rounds| rounds.max(0) as usize);
        let before = self.word(IntOp::Subtract, start, &Val::int(step.into()))?;
        self.iterator(Kind::Count(step), before, stop, rounds)
    }

    fn iterator(&mut self, kind: Kind, position: Val, over: Val, rounds: Option<usize>) -> Flow<Val> {
        let kind = self.kinds.id(kind);
        let iterator = self.make(kind, vec![position.clone(), over])?;
        if let (&Val::Virtual(id), Some(rounds), Some(position)) = (&iterator, rounds, position.as_int())
            && (self.setting_up || !self.lessons.has(Lesson::Rolled(self.state.objects[id].origin)))
        {
            let object = self.state.object_mut(id);
            (object.items[0], object.unrolling) = (Val::Pinned(position), Some(Unrolling { rounds, work: self.work }));
        }
        Ok(iterator)
    }

    /// The iterator of the loop that starts at the current instruction.
    fn loop_iterator(&self) -> Option<Val> {
        let frame = self.state.top();
        let Op::Next { iterator, .. } = self.function(frame.function).code.get(frame.pc as usize + 1)?.op else {
            return None;
        };
        Some(self.register(iterator))
    }

    pub(super) fn is_unrolled(&self) -> bool {
        matches!(self.loop_iterator(), Some(Val::Virtual(id)) if self.state.objects[id].unrolling.is_some())
    }

    /// Makes sure that a loop can be stopped, and that one that `may_be_endless` is found out.
    pub(super) fn begin_round(&mut self, may_be_endless: bool) -> Flow {
        let kind = self.loop_iterator().and_then(|iterator| self.kind(&iterator));
        // A generator has loops of its own.
        if self.setting_up
            || self.is_unrolled()
            || kind.is_some_and(|kind| matches!(self.kinds.get(kind), Kind::Generator(_)))
        {
            return Ok(());
        }
        self.poll(may_be_endless, State::advance)
    }

    /// `go_on` finishes the current instruction.
    pub(super) fn poll(&mut self, may_be_endless: bool, go_on: fn(&mut State)) -> Flow {
        let lesson = Lesson::LongLoop(self.line());
        let watched =
            may_be_endless && !self.settings.simulating && self.settings.kind != foregone_lang::Kind::Impartial;
        if !(watched && self.lessons.has(lesson)) {
            return self.perform(ir::Op::Poll(watched.then_some(lesson)), &[]);
        }
        // A forced step now and then makes a state, which the solver can see repeat.
        let tired = self.compute(ir::Op::Tired, &[], Tags::BOOL)?;
        let fresh = self.word(IntOp::Equal, &tired, &Val::int(0))?;
        self.unless(&fresh, |machine| {
            machine.forced_step()?;
            go_on(&mut machine.state);
            Ok(())
        })
    }

    pub(super) fn next(&mut self, iterator: &Val, to: Register, done: Pc) -> Flow {
        let Case::Object(kind) = self.family(iterator)? else { return Err(Stop::Ended) };
        let step = match *self.kinds.get(kind) {
            Kind::Generator(function) => return self.resume(iterator, function, done),
            Kind::Count(step) => Some(step),
            _ => None,
        };
        let over = self.load(iterator, 1)?;
        let position = match self.spare() {
            Some(position) => position,
            None => {
                let last = self.load(iterator, 0)?;
                let position = self.word(IntOp::Add, &last, &Val::int(step.unwrap_or(1).into()))?;
                let end = if step.is_some() { over.clone() } else { self.len(&over)? };
                let (low, high) = if step == Some(-1) { (&end, &position) } else { (&position, &end) };
                let more = self.word(IntOp::Less, low, high)?;
                if more == Val::bool(false) {
                    self.state.jump(done);
                    return Ok(());
                }
                self.unless(&more, |machine| {
                    machine.state.jump(done);
                    Ok(())
                })?;
                self.move_iterator(iterator, &position)?;
                if more.constant().is_none() {
                    self.scenes[self.block] = Some(self.state.clone());
                }
                position
            }
        };
        let item = if step.is_some() { position } else { self.item_at(&over, &position)? };
        self.look_at(item, Wait::Result(Some(to)))
    }

    fn move_iterator(&mut self, iterator: &Val, position: &Val) -> Flow {
        let mut position = position.clone();
        if let (&Val::Virtual(id), Some(known)) = (iterator, position.as_int())
            && let Some(Unrolling { work, .. }) = self.state.objects[id].unrolling
        {
            if self.work > work + MOST_WORK {
                return Err(self.learn_of(Lesson::Rolled, self.state.objects[id].origin));
            }
            position = Val::Pinned(known);
        }
        self.store(iterator, 0, position)
    }

    pub(super) fn make_generator(&mut self, function: FunctionId, mut registers: Vec<Val>) -> Flow<Val> {
        registers.truncate(registers.len() - EXTRAS);
        registers.insert(0, Val::Pinned(0));
        let kind = self.kinds.id(Kind::Generator(function));
        self.make(kind, registers)
    }

    fn resume(&mut self, generator: &Val, function: FunctionId, done: Pc) -> Flow {
        let code = &self.function(function).code;
        let place = self.spare().map_or_else(|| self.load(generator, 0), Ok)?;
        if let Val::Dyn(var, _) = place {
            let yields = (0..code.len()).filter(|&pc| matches!(code[pc].op, Op::Yield(_))).map(|pc| pc as i64 + 1);
            self.state.top_mut().set_extra(Extra::Spare, place);
            return self.split_values(var, &[FINISHED, 0].into_iter().chain(yields).collect::<Vec<_>>());
        }
        let Some(pc @ 0..) = place.as_int() else {
            self.state.jump(done);
            return Ok(());
        };
        let mut registers = vec![Val::UNBOUND; self.function(function).registers.len() + EXTRAS];
        for index in 0..registers.len() - EXTRAS {
            if self.code(function).is_live(pc as Pc, index) {
                registers[index] = self.load(generator, 1 + index)?;
            }
        }
        self.check_depth()?;
        if let &Val::Virtual(id) = generator {
            self.state.object_mut(id).items.fill(Val::UNBOUND);
        }
        self.store(generator, 0, Val::Pinned(FINISHED))?;
        self.state.top_mut().set_extra(Extra::Spare, generator.clone());
        // Paths that left the generator at a `yield` may meet those still in it.
        let shared = self.state.shared == self.state.frames.len();
        self.enter(function, pc as Pc, registers, Wait::Item)?;
        if shared {
            self.state.shared = self.state.frames.len();
        }
        self.state.came_from = self.state.came_from.or(Some(0));
        Ok(())
    }

    /// A `yield`.
    pub(super) fn suspend(&mut self, item: Val) -> Flow {
        let (frame, recurs) = self.leave()?;
        let generator = self.state.top().extra(Extra::Spare).clone();
        for (index, val) in frame.registers[..frame.registers.len() - EXTRAS].iter().enumerate() {
            if self.code(frame.function).is_live(frame.pc + 1, index) {
                self.store(&generator, 1 + index, val.clone())?;
            }
        }
        self.store(&generator, 0, Val::Pinned(i64::from(frame.pc) + 1))?;
        let top = self.state.top();
        if let Op::Next { to, .. } = self.function(top.function).code[top.pc as usize].op {
            self.state.deliver(Wait::Result(Some(to)), item);
        }
        self.rejoin(recurs);
        Ok(())
    }

    /// The end of the generator that the top frame waits for.
    pub(super) fn exhausted(&mut self) {
        let top = self.state.top();
        if let Op::Next { done, .. } = self.function(top.function).code[top.pc as usize].op {
            self.state.jump(done);
        }
    }
}
