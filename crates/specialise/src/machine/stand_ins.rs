//! Reductions that replace an object by a smaller one from the library, such as a list by its length and its sum.
//!
//! A plain build suggests where to try one. The model then runs on the stand-in, and anything that the stand-in cannot
//! answer refutes it: the compiler starts again without. So one that survives is right, however the model is written.

use foregone_lang::Datum;
use foregone_runtime::Tags;
use rustc_hash::FxHashSet;

use super::emit::Case;
use super::{Flow, Machine, Stop};
use crate::Lesson;
use crate::ir::Exit;
use crate::kinds::{ClassId, Kind, LIST};
use crate::lessons::Origin;
use crate::state::{Extra, Val, Wait};

// The origins of a dict's stand-in finders are these steps from its own.
const BY_DRAW: u64 = 0;
const BY_KEY: u64 = 1;

/// What a build has seen that bears on stand-ins.
#[derive(Default)]
pub(super) struct Observations {
    /// Lists in memory that are appended to, and that are changed otherwise.
    pub(super) grown: FxHashSet<Origin>,
    pub(super) altered: FxHashSet<Origin>,
    /// Lists in memory and dicts that a branch of the play finds live.
    pub(super) carried: FxHashSet<Origin>,
    /// Sets that get a member which is not known, and for such dicts their finders by draw.
    filled: FxHashSet<Origin>,
    /// Dicts whose order is not known.
    keyed: FxHashSet<Origin>,
}

impl Machine<'_> {
    /// Learns which stand-ins are worth a try after this build. Returns whether any are new.
    pub(super) fn suggest_stand_ins(&mut self) -> bool {
        let Observations { grown, altered, carried, filled, keyed } = std::mem::take(&mut self.observations);
        let settings = self.settings;
        let enabled = |reduction| settings.enables(reduction);
        // The lists of a stand-in get none themselves.
        let lists = enabled("histories") && self.lessons.learn(Lesson::HistoriesTried);
        let dicts = enabled("dicts");
        let lists = carried.iter().filter(|origin| lists && grown.contains(origin) && !altered.contains(origin));
        let mut new = false;
        for &origin in keyed.intersection(&carried).filter(|_| dicts) {
            new |= self.lessons.try_stand_in(origin.then(BY_KEY));
        }
        for origin in filled {
            new |= self.lessons.try_stand_in(origin) | self.lessons.learn(Lesson::LazyDraws);
        }
        lists.fold(new, |new, &origin| new | self.lessons.try_stand_in(origin))
    }

    fn suggest_labels(&mut self, origins: impl IntoIterator<Item = Origin>) {
        if self.settings.enables("labels") && self.settings.kind == foregone_lang::Kind::Chance {
            self.observations.filled.extend(origins);
        }
    }

    fn suggest_finder(&mut self, dict: &Val, key: &Val) {
        let origins = self.origins(dict);
        if self.tags(key).within(Tags::INT | Tags::STR) && key.constant().is_none() || self.may_be(key, "_Drawn") {
            self.suggest_labels(origins.iter().map(|origin| origin.then(BY_DRAW)));
        }
        // A dict in memory may be live as part of something else.
        if let Val::Dyn(..) = dict {
            self.observations.carried.extend(&origins);
        }
        self.observations.keyed.extend(origins);
    }

    /// Leaves it to [`Specialised::unordered`](crate::Specialised::unordered) to prove that the order of `list` is of
    /// no account.
    fn claim_unordered(&mut self, list: &Val, stand_in: &Val) -> Flow {
        if self.fixed_len(list).is_some_and(|len| len <= 1) {
            return Ok(());
        }
        if self.setting_up || self.kind(list) != Some(LIST) {
            return self.refute_any(list).and_then(|()| self.refute_any(stand_in));
        }
        let of = self.in_memory(list)?.1;
        let place = self.place(of, None);
        self.unordered.extend(self.origins(stand_in).into_iter().map(|origin| (place, origin)));
        Ok(())
    }

    /// As [`Self::must_be_real`], for a value that need not be in the state.
    pub(super) fn refute_any(&mut self, val: &Val) -> Flow {
        if self.may_be(val, "_StandIn") { Err(self.refute(self.origins(val))) } else { Ok(()) }
    }

    fn stands_in_at(&self, origin: Origin) -> bool {
        self.lessons.has(Lesson::StandIn(origin)) && !self.lessons.has(Lesson::Refuted(origin))
    }

    pub(super) fn origins(&self, val: &Val) -> Vec<Origin> {
        match *val {
            Val::Virtual(id) => vec![self.state.objects[id].origin],
            Val::Dyn(_, of) => self.regions.members(of).map(|region| region.origin).collect(),
            Val::Const(value) => self.regions.members(self.constant_type(value)).map(|region| region.origin).collect(),
            _ => Vec::new(),
        }
    }

    pub(super) fn refute(&mut self, origins: Vec<Origin>) -> Stop {
        // A draw that has met a real set may do well with that set's stand-in.
        let filled =
            std::mem::take(&mut self.observations.filled).into_iter().filter(|_| self.lessons.has(Lesson::LazyDraws));
        if filled.collect::<Vec<_>>().into_iter().fold(false, |new, origin| new | self.lessons.try_stand_in(origin)) {
            return Stop::Again;
        }
        origins.into_iter().for_each(|origin| _ = self.lessons.learn(Lesson::Refuted(origin)));
        Stop::Again
    }

    /// Refutes `val` if it is a stand-in, as it has been asked something that only the real value can answer.
    pub(super) fn must_be_real(&mut self, val: &Val) -> Flow {
        if self.lessons.has_stand_ins() && self.may_be(val, "_StandIn") {
            self.family(val)?;
            return Err(self.refute(self.origins(val)));
        }
        Ok(())
    }

    fn stand_in(&mut self, origin: Origin, class: ClassId) -> Flow<Val> {
        let kind = self.kinds.id(Kind::Instance(class));
        self.make_at(origin, kind, vec![Val::UNBOUND; self.kinds.class(class).fields.len()])
    }

    /// A list display.
    pub(super) fn make_list(&mut self, items: Vec<Val>, wait: Wait) -> Flow {
        let origin = self.origin().then(LIST.into());
        let (true, Wait::Result(to)) = (self.stands_in_at(origin), wait) else {
            return self.make(LIST, items).map(|list| self.state.deliver(wait, list));
        };
        let class = self.builtin_class("_rt_history").ok_or_else(|| self.refute(vec![origin]))?;
        let needs = self.lessons.needs(origin).to_vec();
        let needs = self.argument(&[&Datum::Tuple(needs)])?;
        let (history, init) =
            (self.stand_in(origin, class)?, self.class_attribute(class, "__init__").ok_or(Stop::Ended)?);
        self.call(&init, vec![history.clone(), Val::Tuple(items.into()), needs].into(), Wait::Instance(to))?;
        let caller = self.state.frames.len() - 2;
        std::rc::Rc::make_mut(&mut self.state.frames[caller]).set_extra(Extra::Spare, history);
        Ok(())
    }

    pub(super) fn on_stand_ins(&mut self, name: &str, arguments: &[Val]) -> Flow<Option<Val>> {
        Ok(Some(match (name, arguments) {
            ("_new_or_stand_in", [real, class]) => {
                let (Some(real), Some(class)) = (self.as_class(real), self.as_class(class)) else { return Ok(None) };
                let origin = self.origin();
                self.stand_in(origin, if self.stands_in_at(origin) { class } else { real })?
            }
            ("_lazy_draw", [member, deferred]) => {
                let ways = [(Lesson::DeferredDraws, deferred, 1), (Lesson::LazyDraws, member, 0)];
                let is_open = |lesson, origin| self.lessons.has(lesson) && !self.lessons.has(Lesson::Refuted(origin));
                let way = ways.into_iter().map(|(lesson, class, way)| (lesson, class, self.line().then(way)));
                let mut open = way.filter(|&(lesson, _, origin)| is_open(lesson, origin));
                match open.find_map(|(_, class, origin)| Some((origin, self.as_class(class)?))) {
                    Some((origin, class)) => self.stand_in(origin, class)?,
                    None => Val::NONE,
                }
            }
            ("_stand_in_like", [class, other]) => match (self.as_class(class), &self.origins(other)[..]) {
                (Some(class), &[origin]) => self.stand_in(origin, class)?,
                _ => return Err(self.refute(self.origins(other))),
            },
            ("_stands_in", [val]) if !self.may_be(val, "_StandIn") => Val::bool(false),
            ("_stands_in", [val]) => {
                Val::bool(matches!(self.family(val)?, Case::Object(kind) if self.kinds.is_library(kind, "_StandIn")))
            }
            ("_must_be_real", [val]) => self.must_be_real(val).map(|()| Val::NONE)?,
            ("_must_be_real_if_reached", [val]) => match self.origins(val)[..] {
                [origin] if !self.setting_up => return Err(self.finish(Exit::Learn(Lesson::Refuted(origin)), &[])),
                _ => return Err(self.refute(self.origins(val))),
            },
            ("_suggest_stand_in", [set]) => {
                self.suggest_labels(self.origins(set));
                Val::NONE
            }
            ("_suggest_finder", [dict, key]) => {
                self.suggest_finder(dict, key);
                Val::NONE
            }
            ("_stand_in_finder", [dict, by_draw, by_key]) => {
                let &[own] = &self.origins(dict)[..] else { return Ok(Some(Val::NONE)) };
                let ways = [(own.then(BY_DRAW), by_draw), (own.then(BY_KEY), by_key)];
                let way = ways.into_iter().find(|&(origin, _)| self.stands_in_at(origin));
                match way.and_then(|(origin, class)| Some((origin, self.as_class(class)?))) {
                    Some((origin, class)) => self.stand_in(origin, class)?,
                    None => Val::NONE,
                }
            }
            ("_unordered", [list, stand_in]) => self.claim_unordered(list, stand_in).map(|()| list.clone())?,
            ("_defers", []) => Val::bool(self.lessons.has(Lesson::DeferredDraws)),
            ("_need", [history, need]) => {
                let origins = self.origins(history);
                let (Some(need), &[origin]) = (self.as_datum(need), &origins[..]) else {
                    return Err(self.refute(origins));
                };
                Val::int(self.lessons.need(origin, need).ok_or(Stop::Again)? as i64)
            }
            _ => return Ok(None),
        }))
    }

    fn as_datum(&self, val: &Val) -> Option<Datum> {
        match val {
            Val::Tuple(items) => items.iter().map(|item| self.as_datum(item)).collect::<Option<_>>().map(Datum::Tuple),
            _ => self.pool.datum(val.constant()?),
        }
    }
}
