//! Where a play branches and where it ends.

use std::cmp::Reverse;

use foregone_runtime::{IntOp, Tags};
use rustc_hash::{FxHashMap, FxHashSet};

use super::shape::Token;
use super::{Flow, Machine, Stop};
use crate::ir::{End, Exit, Op, Operand, Var};
use crate::kinds::LIST;
use crate::lessons::Origin;
use crate::regions::Type;
use crate::state::{Val, Wait};
use crate::{Form, Lesson};

// The solver's numbers for two kinds of node.
pub(super) const CHANCE: i64 = 0;
const SUM: i64 = 5;
/// The most copies of a node that unrolled loops may make.
const MOST_NODES: usize = 6;
/// The most options that are compiled one by one.
const MOST_OPTIONS: usize = 8;

impl Machine<'_> {
    pub(super) fn on_play(&mut self, name: &str, arguments: &[Val]) -> Flow<Option<Val>> {
        Ok(Some(match (name, arguments) {
            ("_node", [kind]) => self.node(kind).map(|()| Val::NONE)?,
            ("_done", []) => return Err(self.finish(Exit::Done, &[])),
            ("_reject", []) => return Err(self.finish(Exit::Reject, &[])),
            ("_wants_labels", []) => Val::bool(self.lessons.form() == Some(Form::Label)),
            ("_want_labels", []) => return Err(self.finish(Exit::Learn(Lesson::Result(Form::Label)), &[])),
            ("_finish", [result]) => return self.finish_numbers(result),
            ("_finish_label", [result]) => {
                let result = self.boxed(result)?;
                let whole = [Token::Leaf(result.clone())];
                let stand_ins = self.reached(&whole, "_StandIn");
                if !stand_ins.is_empty() {
                    return Err(self.refute(stand_ins));
                } else if !self.reached(&whole, "_Interval").is_empty() {
                    return Err(self.refuse("the result holds a continuous draw", "use `foregone simulate`"));
                }
                let label = self.compute(Op::Snapshot, &[&result], Tags::INT)?;
                return Err(self.finish_with(Form::Label, &[label]));
            }
            ("_random", [bound]) => {
                self.expect(bound, Tags::WORD)?;
                self.compute(Op::Random, &[bound], if bound.as_int() == Some(0) { Tags::RATIO } else { Tags::INT })?
            }
            _ => return Ok(None),
        }))
    }

    fn node(&mut self, kind: &Val) -> Flow {
        if self.setting_up {
            return Err(Stop::Dynamic);
        }
        let tokens = self.flatten();
        let unrolled = tokens.iter().filter_map(|token| match *token {
            Token::Object { origin, unrolling: Some(unrolling), .. } => Some((unrolling.rounds.max(1), origin)),
            _ => None,
        });
        let copies = unrolled.clone().fold(1, |copies: usize, (rounds, _)| copies.saturating_mul(rounds));
        if let Some((_, origin)) = unrolled.max().filter(|_| copies > MOST_NODES) {
            return Err(self.learn_of(Lesson::Rolled, origin));
        }
        let in_scalars = tokens.iter().find_map(|token| match *token {
            Token::Object { kind: LIST, origin, len: 2.., .. } => Some(origin),
            _ => None,
        });
        if let Some(origin) = in_scalars.filter(|_| self.settings.without.contains(&"short-lists")) {
            return Err(self.learn_of(Lesson::Heap, origin));
        }
        let top_lists: Vec<_> = self.state.top().registers.iter().flat_map(|val| self.origins(val)).collect();
        for token in &tokens {
            // The options themselves are carried only to the end of the listing.
            if let Token::Leaf(list @ Val::Dyn(..)) = token
                && self.kind(list) == Some(LIST)
            {
                self.observations
                    .carried
                    .extend(self.origins(list).into_iter().filter(|origin| !top_lists.contains(origin)));
            }
        }
        let dicts = tokens.iter().filter_map(|token| match *token {
            Token::Object { kind, origin, .. } if self.kinds.is_library(kind, "dict") => Some(origin),
            _ => None,
        });
        self.observations.carried.extend(dicts);
        if kind.as_int() != Some(CHANCE) && !self.reached(&tokens, "_Interval").is_empty() {
            return Err(self.refuse(
                "a player would see a `random()` value here, which can be any of infinitely many",
                "compare it before the choice, or draw it after",
            ));
        }
        if kind.as_int() != Some(CHANCE) {
            self.note_choice();
        }
        // The block of the node does nothing else, so that a state can always be kept just before it.
        self.pass(Exit::Jump, &[])?;
        self.pass(Exit::Node, &[kind])
    }

    /// The origins of the instances of the library's class `name` that `tokens` may lead to.
    fn reached(&mut self, tokens: &[Token], name: &str) -> Vec<Origin> {
        let (mut types, mut found): (Vec<Type>, _) = Default::default();
        for token in tokens {
            match *token {
                Token::Object { kind, origin, .. } if self.kinds.is_library(kind, name) => {
                    Vec::push(&mut found, origin)
                }
                Token::Leaf(Val::Dyn(_, of)) => types.push(of),
                Token::Leaf(Val::Const(value)) => types.push(self.constant_type(value)),
                _ => {}
            }
        }
        let (mut seen, time) = (FxHashSet::default(), self.merges.time());
        while let Some(of) = types.pop() {
            if seen.insert(of.objects) {
                let instances = self.regions.members(of).filter(|region| self.kinds.is_library(region.kind, name));
                found.extend(instances.map(|region| region.origin));
                types.push(self.regions.read(of, None, time));
            }
        }
        found
    }

    pub(super) fn forced_step(&mut self) -> Flow {
        self.pass(Exit::Jump, &[])?;
        self.pass(Exit::Node, &[&Val::int(CHANCE)])?;
        self.divide(Exit::Fork { part: false }, &Val::int(1), 1, |machine| Err(machine.finish(Exit::Done, &[])))
    }

    /// Goes on twice, and adds up the results: from what `aside` makes of the state, and from the state as it is.
    pub(super) fn both(&mut self, aside: impl FnOnce(&mut Self) -> Flow) -> Flow {
        self.pass(Exit::Jump, &[])?;
        self.pass(Exit::Node, &[&Val::int(SUM)])?;
        self.divide(Exit::Fork { part: true }, &Val::int(1), 0, aside)?;
        self.divide(Exit::Fork { part: true }, &Val::int(1), 1, |machine| Err(machine.finish(Exit::Done, &[])))
    }

    pub(super) fn fork(&mut self, part: bool, weight: &Val, option: &Val, wait: Wait) -> Flow {
        self.expect(weight, Tags::INTEGER)?;
        let most = if self.lessons.has(Lesson::RolledOptions) && !part { 1 } else { MOST_OPTIONS };
        let frame = self.state.top();
        let live = frame.registers.iter().enumerate().filter(|&(index, _)| self.is_live(frame, index));
        let mut iterators =
            live.filter_map(|(_, val)| if let Val::Virtual(id) = *val { Some(&self.state.objects[id]) } else { None });
        if let Some(iterator) =
            iterators.find(|object| object.unrolling.is_some_and(|unrolling| unrolling.rounds > most))
        {
            return Err(self.learn_of(Lesson::Rolled, iterator.origin));
        }
        let (mut label, mut leaves) = (self.view(&self.state, option, 0), Vec::new());
        label.leaves_mut(&mut |leaf| {
            if let Operand::Var(_) = leaf {
                leaves.push(std::mem::replace(leaf, Operand::Var(Var(leaves.len() as u32))));
            }
        });
        if !self.setting_up {
            self.graph.perform(self.block, Op::Label(self.labels.len() as u32), &leaves);
            self.labels.push((self.span(), label));
        }
        self.divide(Exit::Fork { part }, weight, 0, |machine| {
            machine.state.deliver(wait, Val::bool(true));
            Ok(())
        })?;
        self.state.deliver(wait, Val::bool(false));
        Ok(())
    }

    /// `result` is a number or a tuple of them.
    fn finish_numbers<T>(&mut self, result: &Val) -> Flow<T> {
        if self.is(result, Tags::NUMBER)? {
            return Err(self.finish_with(Form::Number, std::slice::from_ref(result)));
        }
        let len = self.len(result)?;
        let expected = match (len.as_int(), self.lessons.form()) {
            (Some(len), _) => len as u32,
            (_, Some(Form::Tuple(len))) => len,
            _ => 0,
        };
        let fits = self.word(IntOp::Equal, &len, &Val::int(expected.into()))?;
        self.unless(&fits, |machine| Err(machine.finish(Exit::Learn(Lesson::Result(Form::Tuple(0))), &[&len])))?;
        let columns: Vec<_> = (0..expected as usize).map(|index| self.load(result, index)).collect::<Flow<_>>()?;
        Err(self.finish_with(Form::Tuple(expected), &columns))
    }

    fn finish_with(&mut self, form: Form, columns: &[Val]) -> Stop {
        self.returns.insert(self.block, form);
        self.finish(Exit::Return, &columns.iter().collect::<Vec<_>>())
    }

    /// Picks the form of the results. A play that returns another asks for a lesson.
    pub(super) fn settle_form(&mut self) -> Form {
        let returns: Vec<_> =
            self.graph.order().into_iter().filter(|&block| self.graph.blocks[block].end.exit == Exit::Return).collect();
        let mut counts = FxHashMap::default();
        returns.iter().for_each(|block| *counts.entry(self.returns[block]).or_insert(0) += 1);
        let commonest = counts.into_iter().min_by_key(|&(form, count)| (form == Form::Tuple(0), Reverse(count), form));
        let form = self.lessons.form().or(commonest.map(|(form, _)| form)).unwrap_or(Form::Number);
        for block in returns.into_iter().filter(|block| self.returns[block] != form) {
            self.graph.blocks[block].end = End::new(Exit::Learn(Lesson::Result(self.returns[&block])), &[], &[]);
        }
        form
    }
}
