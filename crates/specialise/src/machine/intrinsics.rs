//! The operations that the library imports from `_engine`, where each is documented.

use foregone_lang::Fault;
use foregone_runtime::{IntOp, Primitive, Rearrangement, TUPLE, Tags, Value};
use rustc_hash::FxHashSet;

use super::emit::Case;
use super::heap::LONGEST_VIRTUAL;
use super::{Flow, Machine, Stop};
use crate::Lesson;
use crate::ir::Exit;
use crate::kinds::{ClassId, Kind, LIST};
use crate::state::{Val, Wait};

impl<'a> Machine<'a> {
    pub(super) fn intrinsic(&mut self, name: &str, arguments: &[Val], wait: Wait) -> Flow {
        let result = match (name, arguments) {
            ("_iterate", [val]) => return self.iterate(val.clone(), false, wait),
            ("_get_attribute", [object, name, default @ ..]) => {
                let name = self.fixed_text(name)?;
                return self.get_attribute(object, name, default.first(), wait);
            }
            ("_set_attribute", [object, name, val]) => {
                let name = self.fixed_text(name)?;
                return self.set_attribute(object, name, val.clone(), wait);
            }
            ("_make_class", [name, Val::Tuple(bases)]) => {
                let name = self.fixed_text(name)?.into();
                return self.make_class(&name, bases, Vec::new(), &[], wait);
            }
            ("_fork" | "_fork_part", [weight, option]) => return self.fork(name == "_fork_part", weight, option, wait),
            _ => self.immediate(name, arguments)?,
        };
        self.state.deliver(wait, result);
        Ok(())
    }

    fn immediate(&mut self, name: &str, arguments: &[Val]) -> Flow<Val> {
        let families = [
            Self::on_sequences,
            Self::on_scalars,
            Self::on_classes,
            Self::on_compiler,
            Self::on_play,
            Self::on_stand_ins,
            Self::on_memo,
        ];
        for family in families {
            if let Some(result) = family(self, name, arguments)? {
                return Ok(result);
            }
        }
        Err(self.refuse(&format!("the library calls `{name}` wrongly"), ""))
    }

    fn fixed_text(&mut self, val: &Val) -> Flow<&'a str> {
        self.text(val).ok_or_else(|| self.refuse("this name must be a fixed string", "use a dict instead"))
    }

    /// Raises `TypeError` unless `val` has one of `tags`.
    pub(super) fn expect(&mut self, val: &Val, tags: Tags) -> Flow {
        if self.is(val, tags)? {
            return Ok(());
        }
        self.must_be_real(val)?;
        if tags == Tags::WORD && self.is(val, Tags::BIG)? {
            // Not an exception: CPython has none here for the model to catch.
            return Err(self.refuse("this integer does not fit in 64 bits", "reduce it first, as by `%`"));
        }
        let wanted = if tags == Tags::STR {
            "a string"
        } else if tags.meets(Tags::RATIO) {
            "a finite number"
        } else {
            "an integer"
        };
        let class = self.class_name(val)?;
        self.raise("TypeError", &format!("{wanted} is needed here, not '{class}'"))
    }

    fn on_sequences(&mut self, name: &str, arguments: &[Val]) -> Flow<Option<Val>> {
        let changes = matches!(
            name,
            "_set" | "_push" | "_truncate" | "_seal" | "_sort_plain" | "_remove_plain" | "_remove_place"
        );
        let (true, [sequence, rest @ ..]) = (changes || matches!(name, "_len" | "_get"), arguments) else {
            return Ok(None);
        };
        match self.family(sequence)? {
            Case::Object(LIST) => {}
            Case::Object(TUPLE) if !changes => {}
            _ => return self.must_be_real(sequence).and_then(|()| self.raise("TypeError", "a list is needed here")),
        }
        if let ("_get" | "_set" | "_truncate" | "_remove_place", [index, ..]) = (name, rest) {
            self.expect(index, Tags::WORD)?;
        }
        match (name, rest) {
            ("_len", []) => return self.len(sequence).map(Some),
            ("_get", [index]) => return self.item(sequence, index).map(Some),
            ("_seal", []) => return self.seal(sequence).map(Some),
            ("_set", [index, item]) => self.replace_item(sequence, index, item)?,
            ("_sort_plain", []) => self.rearrange(Rearrangement::Sort, sequence, None)?,
            ("_remove_plain", [item]) => self.rearrange(Rearrangement::RemoveEqual, sequence, Some(item))?,
            ("_remove_place", [index]) => self.rearrange(Rearrangement::RemoveAt, sequence, Some(index))?,
            ("_push", [item]) => self.push(sequence, item.clone())?,
            ("_truncate", [len]) => self.truncate(sequence, len)?,
            _ => return Ok(None),
        }
        Ok(Some(Val::NONE))
    }

    fn on_scalars(&mut self, name: &str, arguments: &[Val]) -> Flow<Option<Val>> {
        if let Some(primitive) =
            Primitive::named(name).filter(|found| found.signature().parameters.len() == arguments.len())
        {
            for (val, &tags) in arguments.iter().zip(primitive.signature().parameters) {
                self.expect(val, tags)?;
            }
            let whole = self.tags(&arguments[0]).within(Tags::INT | Tags::BIG);
            return Ok(Some(match primitive {
                Primitive::Numerator | Primitive::Floor if whole => arguments[0].clone(),
                Primitive::Denominator if whole => Val::int(1),
                _ => self.primitive(primitive, &arguments.iter().collect::<Vec<_>>())?,
            }));
        }
        let op = match name {
            "_word_min" => IntOp::Min,
            "_word_max" => IntOp::Max,
            "_word_below" => IntOp::Below,
            "_count_ones" => IntOp::CountOnes,
            "_trailing_zeros" => IntOp::TrailingZeros,
            "_leading_zeros" => IntOp::LeadingZeros,
            _ => return Ok(None),
        };
        arguments.iter().try_for_each(|val| self.expect(val, Tags::WORD))?;
        arguments.first().map(|first| self.word(op, first, arguments.get(1).unwrap_or(&Val::int(0)))).transpose()
    }

    fn fixed_class(&mut self, val: &Val) -> Flow<ClassId> {
        self.family(val)?;
        self.as_class(val).map_or_else(|| self.raise("TypeError", "a class is needed here"), Ok)
    }

    fn on_classes(&mut self, name: &str, arguments: &[Val]) -> Flow<Option<Val>> {
        Ok(Some(match (name, arguments) {
            ("_type", [val]) => self.class_of(val).map(|class| Val::Const(self.kinds.class(class).value))?,
            ("_is_subclass", [class, base]) => {
                let (class, base) = (self.fixed_class(class)?, self.fixed_class(base)?);
                Val::bool(self.kinds.class(class).ancestors.contains(&base))
            }
            ("_special", [val, name]) => {
                let name = self.fixed_text(name)?;
                self.special(val, name)?.unwrap_or(Val::NONE)
            }
            ("_inherited", [class, after, name]) => {
                let (class, after, name) = (self.fixed_class(class)?, self.as_class(after), self.fixed_text(name)?);
                let ancestors = &self.kinds.class(class).ancestors;
                let start = ancestors.iter().position(|&class| Some(class) == after).map_or(0, |place| place + 1);
                self.find_in(&ancestors[start..], name).unwrap_or(Val::NONE)
            }
            ("_bind", [function, receiver]) => {
                self.family(function)?;
                self.bind_method(function.clone(), receiver.clone())?
            }
            ("_new", [class]) => self.fixed_class(class).and_then(|class| self.new_instance(class))?,
            ("_set_field", [instance, name, val]) => {
                let (class, name) = (self.class_of(instance)?, self.fixed_text(name)?);
                let Some(Kind::Instance(_)) = self.kind(instance).map(|kind| self.kinds.get(kind)) else {
                    return Ok(None);
                };
                self.set_field(instance, class, name, val.clone()).map(|()| Val::NONE)?
            }
            ("_ancestors" | "_fields" | "_annotated" | "_attributes", [class]) => {
                let class = self.fixed_class(class)?;
                let class = self.kinds.class(class);
                let names =
                    |names: &[foregone_lang::bytecode::Name]| names.iter().map(|name| self.string(name)).collect();
                let pair = |(name, slot): &(foregone_lang::bytecode::Name, u32)| {
                    Some(self.global(*slot))
                        .filter(|val| !val.is_unbound())
                        .map(|val| Val::Tuple([self.string(name), val].into()))
                };
                Val::Tuple(match name {
                    "_ancestors" => {
                        class.ancestors.iter().map(|&class| Val::Const(self.kinds.class(class).value)).collect()
                    }
                    "_fields" => names(&class.fields),
                    "_annotated" => names(&class.annotated),
                    _ => class.attributes.iter().filter_map(pair).collect(),
                })
            }
            _ => return Ok(None),
        }))
    }

    fn on_compiler(&mut self, name: &str, arguments: &[Val]) -> Flow<Option<Val>> {
        if let ("_is_number" | "_is_word" | "_is_scalar", [val]) = (name, arguments) {
            self.must_be_real(val)?;
        }
        Ok(Some(match (name, arguments) {
            ("_alike", [cards]) => self.alike(cards)?,
            ("_splice", [list, start, stop, more, times @ ..]) => {
                let times = times.first().map_or(Some(1), Val::as_int);
                let known = start.as_int().zip(stop.as_int()).zip(times).filter(|_| self.setting_up);
                let Some(((start, stop), times)) = known else { return Ok(Some(Val::bool(false))) };
                Val::bool(self.splice(list, start as usize..stop as usize, more, times.max(0) as usize)?)
            }
            ("_text_number", [text]) => match text.constant() {
                Some(text) => Val::int(text.bits as i64),
                None => self.word(IntOp::Add, text, &Val::int(0))?,
            },
            ("_fault", [message, help]) => {
                let fault = Fault::new(self.fixed_text(message)?, self.span()).with_help(self.fixed_text(help)?);
                Val::int(self.prepare_fault(fault).into())
            }
            ("_fail", [fault, message, help]) => {
                let (message, help) = (self.fixed_text(message)?, self.fixed_text(help)?);
                let prepared = fault.as_int().and_then(|index| self.faults.get(index as usize));
                return Err(
                    match prepared.filter(|fault| fault.places[0].0 != self.function(self.settings.main).span) {
                        Some(fault) => self.fault(fault.clone()),
                        None => self.refuse(message, help),
                    },
                );
            }
            ("_in_memory", [val]) => Val::bool(matches!(val, Val::Dyn(..))),
            ("_holds_ints" | "_holds_plain", [Val::Dyn(_, of), item @ ..]) => {
                let mut items = self.regions.read(*of, None, self.merges.time());
                let mut plain = true;
                for item in item {
                    item.leaves(&mut |leaf| plain &= !matches!(leaf, Val::Virtual(_)));
                    let own = if plain { self.in_memory(item)?.1 } else { items };
                    items = self.regions.join(items, own);
                }
                Val::bool(if name == "_holds_ints" {
                    items.tags.within(Tags::INT)
                } else {
                    plain && self.is_plain(items, 3)
                })
            }
            ("_holds_ints" | "_holds_plain", _) => Val::bool(false),
            ("_all_distinct", [sequence]) => {
                let items =
                    self.as_constant(sequence).and_then(|value| self.frozen(value)).map(|object| object.items());
                let tags = |items: &[Value]| items.iter().fold(Tags::EMPTY, |tags, item| tags | Tags::of(item.tag()));
                let items = items.filter(|items| tags(items).within(Tags::INT | Tags::STR));
                Val::bool(items.is_some_and(|items| items.iter().collect::<FxHashSet<_>>().len() == items.len()))
            }
            ("_is_number", [val]) => Val::bool(self.is(val, Tags::NUMBER)?),
            ("_is_word", [val]) => Val::bool(self.is(val, Tags::WORD)?),
            ("_is_scalar", [val]) => Val::bool(self.is(val, Tags::SCALAR)?),
            ("_is_infinite", [val]) => Val::bool(self.is(val, Tags::INFINITY)?),
            ("_is_iterator", [val]) => {
                Val::bool(matches!(self.family(val)?, Case::Object(kind) if self.kinds.is_iterator(kind)))
            }
            ("_surely_int", [val]) => Val::bool(self.tags(val) == Tags::INT),
            ("_quotient", [val]) => self.quotient(val)?.map_or(Val::NONE, |parts| Val::Tuple(parts.into())),
            ("_known", [val]) => Val::bool(self.as_constant(val).is_some()),
            ("_in_scalars", [val]) => Val::bool(!self.setting_up && matches!(val, Val::Tuple(_) | Val::Virtual(_))),
            ("_may_be_undealt", [list]) => Val::bool(self.may_hold_undealt(list)),
            ("_setting_up", []) => Val::bool(self.setting_up),
            ("_simulating", []) => Val::bool(self.settings.simulating),
            ("_model_kind", []) => self.string(self.settings.kind.name()),
            ("_enabled", [reduction]) => {
                self.fixed_text(reduction).map(|name| Val::bool(self.settings.enables(name)))?
            }
            ("_count", [start, stop, step, most @ ..]) => {
                [start, stop].into_iter().try_for_each(|end| self.expect(end, Tags::WORD))?;
                let most = most.first().and_then(Val::as_int).map_or(LONGEST_VIRTUAL, |most| most as usize);
                self.count(start, stop.clone(), if step.as_int() == Some(-1) { -1 } else { 1 }, most)?
            }
            ("_select", [condition, a, b]) => {
                self.expect(condition, Tags::WORD)?;
                if let Some(result) = self.select(condition, a, b)? {
                    return Ok(Some(result));
                }
                let &Val::Dyn(var, _) = condition else { return Err(Stop::Ended) };
                self.unless(condition, |machine| {
                    machine.state.replace(var, &Val::bool(false));
                    Ok(())
                })?;
                self.state.replace(var, &Val::bool(true));
                return self.requeue();
            }
            ("_check", [condition, class, message]) => {
                self.expect(condition, Tags::WORD)?;
                let (class, message) = (self.fixed_text(class)?, self.fixed_text(message)?);
                self.require(condition, class, message).map(|()| Val::NONE)?
            }
            ("_unlikely", []) => {
                let lesson = Lesson::Likely(self.line().then(self.state.top().function.0.into()));
                if !self.setting_up && !self.lessons.has(lesson) {
                    return Err(self.finish(Exit::Learn(lesson), &[]));
                }
                Val::NONE
            }
            ("_refuse", [message, help @ ..]) => {
                let message = self.text(message).unwrap_or("this is not supported");
                return Err(self.refuse(message, help.first().and_then(|help| self.text(help)).unwrap_or("")));
            }
            _ => return Ok(None),
        }))
    }
}
