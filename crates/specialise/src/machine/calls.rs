//! Calls: arguments, parameters and frames.

use std::rc::Rc;

use foregone_lang::Fault;
use foregone_lang::bytecode::{Argument, FunctionId, Name, Operand, Passing, Pc};
use foregone_runtime::{IntOp, Tags};

use super::emit::Case;
use super::{Flow, Machine, Stop};
use crate::kinds::Kind;
use crate::lessons::Origin;
use crate::state::{EXTRAS, Extra, Frame, Val, Wait};

/// The most frames on the stack.
const DEEPEST: usize = 20_000;
/// The most arguments that are spread from a tuple of unknown length into separate parameters.
const MOST_SPREAD: usize = 8;

#[derive(Default)]
pub(super) struct Arguments {
    pub(super) positional: Vec<Val>,
    /// A tuple of unknown length, whose items come after the others.
    rest: Option<Val>,
    keywords: Vec<(Name, Val)>,
}

impl From<Vec<Val>> for Arguments {
    fn from(positional: Vec<Val>) -> Self {
        Self { positional, ..Self::default() }
    }
}

impl Arguments {
    pub(super) fn after(mut self, first: Val) -> Self {
        self.positional.insert(0, first);
        self
    }

    pub(super) fn is_empty(&self) -> bool {
        self.positional.is_empty() && self.rest.is_none() && self.keywords.is_empty()
    }
}

impl Machine<'_> {
    pub(super) fn enter_main(&mut self) {
        let function = self.settings.main;
        let registers = vec![Val::UNBOUND; self.function(function).registers.len() + EXTRAS];
        let frame = Frame { function, context: Origin::default(), pc: 0, wait: Wait::Running, registers };
        self.state.frames.push(Rc::new(frame));
    }

    pub(super) fn arguments(&mut self, written: &[Argument]) -> Flow<Arguments> {
        let mut arguments = Arguments::default();
        for argument in written {
            if let (Some(rest), Argument::Positional(_) | Argument::Spread(_)) = (&arguments.rest, argument) {
                return self.split_spread(&rest.clone());
            }
            match argument {
                Argument::Positional(value) => arguments.positional.push(self.read(value)?),
                Argument::Keyword(name, value) => arguments.keywords.push((name.clone(), self.read(value)?)),
                Argument::Spread(value) => {
                    let tuple = self.read(value)?;
                    match self.items(&tuple)? {
                        Some(items) => arguments.positional.extend(items),
                        None => arguments.rest = Some(tuple),
                    }
                }
                Argument::SpreadKeywords(value) => {
                    let dict = self.read(value)?;
                    let Some(keywords) = self.keywords(&dict)? else {
                        return Err(
                            self.refuse("`**` needs a dict whose keys are fixed strings", "pass the arguments by name")
                        );
                    };
                    arguments.keywords.extend(keywords);
                }
            }
        }
        Ok(arguments)
    }

    fn keywords(&mut self, dict: &Val) -> Flow<Option<Vec<(Name, Val)>>> {
        self.family(dict)?;
        if let Some(finder) = self.field(dict, "_finder")? {
            self.refute_any(&finder)?;
        }
        let mut list = |name: &str| match self.field(dict, name)? {
            Some(list) => self.items(&list),
            None => Ok(None),
        };
        let (Some(keys), Some(values)) = (list("_keys")?, list("_values")?) else { return Ok(None) };
        Ok(keys.iter().zip(values).map(|(key, value)| Some((self.text(key)?.into(), value))).collect())
    }

    /// Runs the instruction again for each length that `tuple` may have.
    fn split_spread<T>(&mut self, tuple: &Val) -> Flow<T> {
        let &Val::Dyn(var, _) = tuple else { return Err(Stop::Ended) };
        let len = self.len(tuple)?;
        for count in 0..=MOST_SPREAD {
            let differs = self.word(IntOp::NotEqual, &len, &Val::int(count as i64))?;
            self.unless(&differs, |machine| {
                let items = (0..count).map(|index| machine.load(tuple, index)).collect::<Flow<_>>()?;
                machine.state.replace(var, &Val::Tuple(items));
                Ok(())
            })?;
        }
        Err(self.refuse(&format!("`*` spreads more than {MOST_SPREAD} items here"), "pass the list itself"))
    }

    /// Calls a function of the library's `builtins`.
    pub(super) fn call_runtime(&mut self, name: &str, arguments: Vec<Val>, wait: Wait) -> Flow {
        self.call(&self.builtin(name), arguments.into(), wait)
    }

    pub(super) fn call(&mut self, callee: &Val, arguments: Arguments, wait: Wait) -> Flow {
        if let Case::Object(kind) = self.family(callee)? {
            match self.kinds.get(kind).clone() {
                Kind::Function(function) => return self.call_function(callee, function, arguments, wait, None),
                Kind::Class(class) => return self.instantiate(class, arguments, wait),
                Kind::Intrinsic(name) => return self.intrinsic(&name, &arguments.positional, wait),
                Kind::Method(function_kind) => {
                    let (receiver, mut function) = (self.load(callee, 0)?, self.load(callee, 1)?);
                    if let Val::Dyn(_, of) = &mut function {
                        *of = self.regions.divide(*of, function_kind).0;
                    }
                    return self.call(&function, arguments.after(receiver), wait);
                }
                _ => {}
            }
        }
        match self.special(callee, "__call__")? {
            Some(method) => self.call(&method, arguments.after(callee.clone()), wait),
            None => {
                let class = self.class_name(callee)?;
                self.raise("TypeError", &format!("'{class}' object is not callable"))
            }
        }
    }

    /// `instance` is for [`Wait::Instance`].
    pub(super) fn call_function(
        &mut self,
        callee: &Val,
        id: FunctionId,
        arguments: Arguments,
        wait: Wait,
        instance: Option<Val>,
    ) -> Flow {
        let registers = self.bind(callee, id, arguments)?;
        if self.function(id).generator {
            let generator = self.make_generator(id, registers)?;
            self.state.deliver(wait, generator);
            return Ok(());
        }
        self.check_depth()?;
        self.state.top_mut().set_extra(Extra::Spare, instance.unwrap_or(Val::UNBOUND));
        self.enter(id, 0, registers, wait)
    }

    pub(super) fn check_depth(&mut self) -> Flow {
        if self.state.frames.len() < DEEPEST {
            return Ok(());
        }
        let fault = Fault::new(format!("RecursionError: more than {DEEPEST} calls deep"), self.span());
        Err(Self::fail(fault.with_help("write the recursion as a loop")))
    }

    fn bind(&mut self, callee: &Val, id: FunctionId, arguments: Arguments) -> Flow<Vec<Val>> {
        let function = self.function(id);
        let (parameters, name) = (&function.parameters, &function.name);
        let Arguments { mut positional, rest, keywords } = arguments;
        let place = |passing| parameters.iter().position(|parameter| parameter.passing == passing);
        let named =
            parameters.iter().take_while(|each| matches!(each.passing, Passing::PositionalOnly | Passing::Either));
        let (named, given) = (named.count(), positional.len());
        let more = positional.split_off(named.min(given));
        let mut registers = positional;
        registers.resize(function.registers.len() + EXTRAS, Val::UNBOUND);
        match (place(Passing::Rest), rest) {
            (Some(index), Some(rest)) if given == named => registers[index] = rest,
            (_, Some(rest)) => return self.split_spread(&rest),
            (Some(index), None) => registers[index] = self.tuple(more)?,
            (None, None) if more.is_empty() => {}
            (None, None) => {
                return self.raise("TypeError", &format!("{name}() takes {named} arguments but {given} were given"));
            }
        }
        let (mut keys, mut values) = (Vec::new(), Vec::new());
        for (keyword, val) in keywords {
            let takes = |index: &usize| matches!(parameters[*index].passing, Passing::Either | Passing::KeywordOnly);
            match parameters.iter().position(|parameter| parameter.name == keyword).filter(takes) {
                Some(index) if registers[index].is_unbound() => registers[index] = val,
                Some(_) => return self.raise("TypeError", &format!("{name}() got two values for '{keyword}'")),
                None if place(Passing::Keywords).is_some() => {
                    keys.push(self.string(&keyword));
                    values.push(val);
                }
                None => return self.raise("TypeError", &format!("{name}() has no parameter '{keyword}'")),
            }
        }
        if let Some(index) = place(Passing::Keywords) {
            registers[index] = self.dict(keys, values)?;
        }
        let captures = function.captures as usize;
        let mut default = captures;
        for (parameter, register) in parameters.iter().zip(&mut registers) {
            if register.is_unbound() && !parameter.has_default {
                return self.raise("TypeError", &format!("{name}() needs the argument '{}'", parameter.name));
            } else if register.is_unbound() {
                *register = self.load(callee, default)?;
            }
            default += usize::from(parameter.has_default);
        }
        for index in 0..captures {
            registers[parameters.len() + index] = self.load(callee, index)?;
        }
        Ok(registers)
    }

    /// Starts a frame at `pc`.
    pub(super) fn enter(&mut self, function: FunctionId, pc: Pc, registers: Vec<Val>, wait: Wait) -> Flow {
        let waiting = match wait {
            Wait::Running | Wait::Item => 0,
            Wait::Retry => 1,
            Wait::Result(to) => 2 + u64::from(to.is_some()),
            Wait::Instance(_) => 4,
        };
        let context = self.origin().then(u64::from(function.0) << 8 | waiting);
        self.state.top_mut().wait = wait;
        self.state.came_from = None;
        let frame = Frame { function, context, pc, wait: Wait::Running, registers };
        match self.earlier_call(function) {
            Some(earlier) => self.recur(earlier, frame),
            None => {
                self.state.frames.push(Rc::new(frame));
                if !self.setting_up && !self.function(function).library {
                    self.births.entry(context).or_insert(self.merges.time());
                    self.rejoin(self.lessons.has(crate::Lesson::Recursive(function)));
                }
                Ok(())
            }
        }
    }

    /// A `return`.
    pub(super) fn give_back(&mut self, value: &Operand) -> Flow {
        if let Some(exception) = self.spare() {
            return self.leave().and_then(|(_, recurs)| self.throw(exception).map(|()| self.rejoin(recurs)));
        }
        let mut result = self.read(value)?;
        if self.state.frames.len() == 1 {
            return Err(Stop::Ended);
        }
        let sum = self.state.top().extra(Extra::Sum).clone();
        let additive = self.split_callers()?.is_some_and(|callers| callers[callers.len() - 1].additive);
        if additive || !sum.is_unbound() {
            if !self.is(&result, Tags::NUMBER)? {
                return Err(self.learn(crate::Lesson::NotAdditive(self.state.top().context), 0));
            }
            result = self.add_up(sum, result)?;
        }
        let (_, recurs) = self.leave()?;
        match self.state.top().wait {
            Wait::Item => self.exhausted(),
            wait if additive => {
                self.state.top_mut().set_extra(Extra::Sum, result);
                self.state.deliver(wait, Val::int(0));
            }
            wait => self.state.deliver(wait, result),
        }
        self.rejoin(recurs);
        Ok(())
    }
}
