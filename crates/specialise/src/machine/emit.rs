//! Writing instructions and branches into the graph.

use foregone_runtime::{IntOp, TUPLE, Tag, Tags};

use super::{Flow, Machine, Stop};
use crate::Lesson;
use crate::ir::{BlockId, End, Exit, Op, Operand, Var};
use crate::kinds::KindId;
use crate::regions::{Regions, Type};
use crate::state::{State, Val};

/// How much an instruction adds to the work of a loop, beside the step that made it.
const INSTRUCTION_WORK: usize = 6;

/// Enough about a value to know which code applies to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Case {
    Scalar(Tags),
    Object(KindId),
}

/// Tags that operators treat alike.
const FAMILIES: &[Tags] = &[Tags::NUMBER, Tags::STR, Tags::NONE, Tags::UNBOUND];
/// Tags that are one class in Python.
const CLASSES: &[Tags] =
    &[Tags::INT.or(Tags::BIG), Tags::BOOL, Tags::RATIO.or(Tags::INFINITY), Tags::STR, Tags::NONE, Tags::UNBOUND];

impl Machine<'_> {
    pub(super) fn tags(&self, val: &Val) -> Tags {
        match val {
            Val::Const(value) => Tags::of(value.tag()),
            Val::Pinned(_) => Tags::INT,
            Val::Dyn(_, of) => of.tags,
            Val::Tuple(_) | Val::Virtual(_) => Tags::OBJECT,
        }
    }

    fn operands(&mut self, vals: &[&Val]) -> Flow<Vec<Operand>> {
        if self.setting_up {
            return Err(Stop::Dynamic);
        }
        self.work += INSTRUCTION_WORK;
        vals.iter().map(|val| Ok(self.in_memory(val)?.0)).collect()
    }

    pub(super) fn compute(&mut self, op: Op, operands: &[&Val], of: impl Into<Type>) -> Flow<Val> {
        let (operands, of) = (self.operands(operands)?, of.into());
        if of.tags.is_empty() {
            return Err(Stop::Ended);
        }
        let var = self.graph.compute(self.block, op, &operands, of.tags);
        Ok(self.declare(var, of))
    }

    pub(super) fn declare(&mut self, var: Var, of: Type) -> Val {
        if of.tags.meets(Tags::OBJECT) {
            self.object_types.insert(var, of);
        }
        Self::dynamic(var, of)
    }

    pub(super) fn perform(&mut self, op: Op, operands: &[&Val]) -> Flow {
        let operands = self.operands(operands)?;
        self.graph.perform(self.block, op, &operands);
        Ok(())
    }

    pub(super) fn dynamic(var: Var, of: Type) -> Val {
        match of.tags {
            Tags::NONE => Val::NONE,
            Tags::UNBOUND => Val::UNBOUND,
            _ => Val::Dyn(var, of),
        }
    }

    /// An operation on words that is known not to overflow, or may wrap.
    pub(super) fn word(&mut self, op: IntOp, a: &Val, b: &Val) -> Flow<Val> {
        let folded = a.as_int().zip(b.as_int()).and_then(|(a, b)| op.apply(a, b));
        match folded {
            Some((result, _)) if op.is_comparison() => Ok(Val::bool(result != 0)),
            Some((result, _)) => Ok(Val::int(result)),
            None => self.compute(Op::Int(op, None), &[a, b], if op.is_comparison() { Tags::BOOL } else { Tags::INT }),
        }
    }

    /// One of two values, without a branch. `None` if their shapes differ.
    pub(super) fn select(&mut self, condition: &Val, a: &Val, b: &Val) -> Flow<Option<Val>> {
        Ok(match (condition.constant(), a, b) {
            (Some(known), ..) => Some(if known.bits != 0 { a } else { b }.clone()),
            _ if a == b => Some(a.clone()),
            (_, Val::Tuple(a), Val::Tuple(b)) if a.len() == b.len() => {
                let items = a.iter().zip(b.iter()).map(|(a, b)| self.select(condition, a, b));
                items.collect::<Flow<Option<_>>>()?.map(Val::Tuple)
            }
            (_, Val::Tuple(_) | Val::Virtual(_), _) | (_, _, Val::Tuple(_) | Val::Virtual(_)) => None,
            _ => {
                let (left, right) = (self.in_memory(a)?.1, self.in_memory(b)?.1);
                let of = self.regions.join(left, right);
                Some(self.compute(Op::Select, &[condition, a, b], of)?)
            }
        })
    }

    /// Ends the current path.
    pub(super) fn finish(&mut self, exit: Exit, operands: &[&Val]) -> Stop {
        match self.operands(operands) {
            Ok(operands) => {
                self.graph.blocks[self.block].end = End::new(exit, &operands, &[]);
                Stop::Ended
            }
            Err(stop) => stop,
        }
    }

    pub(super) fn new_block(&mut self, scene: Option<State>) -> BlockId {
        let block = self.graph.block();
        self.scenes.resize(block, None);
        self.scenes.push(scene);
        block
    }

    /// Ends the current block with one target, and goes on there.
    pub(super) fn pass(&mut self, exit: Exit, operands: &[&Val]) -> Flow {
        let operands = if operands.is_empty() && !self.setting_up { Vec::new() } else { self.operands(operands)? };
        let next = self.new_block(Some(self.state.clone()));
        self.graph.blocks[self.block].end = End::new(exit, &operands, &[next]);
        self.block = next;
        Ok(())
    }

    /// Ends the current block with two targets. `aside` starts the path at the given one, which is then queued; the
    /// current path goes on at the other.
    pub(super) fn divide(
        &mut self,
        exit: Exit,
        operand: &Val,
        side: usize,
        aside: impl FnOnce(&mut Self) -> Flow,
    ) -> Flow {
        let operands = self.operands(&[operand])?;
        let blocks = [(); 2].map(|()| self.new_block(Some(self.state.clone())));
        self.graph.blocks[self.block].end = End::new(exit, &operands, &blocks);
        let (mut own, queued) = (self.state.clone(), self.paths.len());
        self.state.shared = self.state.frames.len();
        self.block = blocks[side];
        match aside(self) {
            Ok(()) => self.paths.push((std::mem::take(&mut self.state), self.block)),
            Err(Stop::Ended) => {}
            Err(stop) => return Err(stop),
        }
        if self.paths.len() > queued {
            own.shared = own.frames.len();
        }
        (self.state, self.block) = (own, blocks[1 - side]);
        Ok(())
    }

    /// Goes on where `condition` holds. Where it doesn't, `otherwise` starts another path.
    pub(super) fn unless(&mut self, condition: &Val, otherwise: impl FnOnce(&mut Self) -> Flow) -> Flow {
        match condition.constant() {
            Some(known) if known.bits != 0 => Ok(()),
            Some(_) => {
                otherwise(self)?;
                self.requeue()
            }
            None => self.divide(Exit::Branch, condition, 1, otherwise),
        }
    }

    /// Abandons the rest of the current instruction: the path goes on from its state as it is now.
    pub(super) fn requeue<T>(&mut self) -> Flow<T> {
        self.paths.push((std::mem::take(&mut self.state), self.block));
        Err(Stop::Ended)
    }

    /// Whether the graph has to deal with `condition` being false. Until `lesson` is learnt, a guard assumes not.
    pub(super) fn may_fail(&mut self, condition: &Val, lesson: Lesson) -> Flow<bool> {
        match condition.constant() {
            Some(known) => Ok(known.bits == 0),
            None if self.lessons.has(lesson) => Ok(true),
            None => self.perform(Op::Guard(lesson), &[condition]).map(|()| false),
        }
    }

    pub(super) fn narrow(&mut self, var: Var, to: Type) -> Flow {
        let val = self.unbox(Self::dynamic(var, to))?;
        self.state.replace(var, &val);
        Ok(())
    }

    /// Runs the current instruction again on two paths: one where `test` finds that `var` is `inside`, and the other.
    fn split<T>(&mut self, var: Var, test: Op, inside: Type, outside: Type) -> Flow<T> {
        let whole = Val::Dyn(var, self.regions.join(inside, outside));
        let condition = self.compute(test, &[&whole], Tags::BOOL)?;
        self.unless(&condition, |machine| machine.narrow(var, outside))?;
        self.narrow(var, inside)?;
        self.requeue()
    }

    /// Whether `val` has one of `tags`. If that is not known, the instruction is run again for each answer, so `val`
    /// must be in the state, and the instruction must not have changed anything yet. Likewise for the next two.
    pub(super) fn is(&mut self, val: &Val, tags: Tags) -> Flow<bool> {
        match *val {
            Val::Dyn(var, of) if of.tags.meets(tags) && !of.tags.within(tags) => {
                self.split(var, Op::Is(tags), Regions::with_tags(of, tags), Regions::with_tags(of, of.tags - tags))
            }
            _ => Ok(self.tags(val).within(tags)),
        }
    }

    /// The case of `val`, with all numbers as one.
    pub(super) fn family(&mut self, val: &Val) -> Flow<Case> {
        self.case(val, FAMILIES)
    }

    /// The case of `val`, which decides its class.
    pub(super) fn class_case(&mut self, val: &Val) -> Flow<Case> {
        self.case(val, CLASSES)
    }

    fn case(&mut self, val: &Val, groups: &[Tags]) -> Flow<Case> {
        for &group in if self.tags(val) == Tags::OBJECT { &[] } else { groups } {
            if self.is(val, group)? {
                return Ok(Case::Scalar(group));
            }
        }
        if let Some(kind) = self.kind(val) {
            return Ok(Case::Object(kind));
        }
        let &Val::Dyn(var, of) = val else { return Err(Stop::Ended) };
        let kind = self.regions.members(of).next().ok_or(Stop::Ended)?.kind;
        let (inside, outside) = self.regions.divide(of, kind);
        self.split(var, Op::IsKind(kind), inside, outside)
    }

    /// The kind of `val`, if it is surely an object of one kind.
    pub(super) fn kind(&self, val: &Val) -> Option<KindId> {
        match val {
            Val::Tuple(_) => Some(TUPLE),
            Val::Virtual(id) => Some(self.state.objects[*id].kind),
            Val::Const(value) => self.frozen(*value).map(|object| object.kind),
            Val::Dyn(_, of) if of.tags.fixed() == Some(Tag::Object) => {
                let mut kinds = self.regions.members(*of).map(|region| region.kind);
                kinds.next().filter(|&first| kinds.all(|kind| kind == first))
            }
            _ => None,
        }
    }

    /// Runs the current instruction again for each of `values`, with `var` known to be it. It is surely one of them.
    pub(super) fn split_values<T>(&mut self, var: Var, values: &[i64]) -> Flow<T> {
        let (&last, others) = values.split_last().ok_or(Stop::Ended)?;
        let known = |machine: &mut Self, value| machine.state.replace(var, &Val::int(value));
        for &value in others {
            let differs = self.word(IntOp::NotEqual, &Val::Dyn(var, Tags::INT.into()), &Val::int(value))?;
            self.unless(&differs, |machine| {
                known(machine, value);
                Ok(())
            })?;
        }
        known(self, last);
        self.requeue()
    }
}
