//! The model's variables at the start of a block.

use foregone_lang::bytecode::{Function, Name, Op};
use foregone_runtime::{TUPLE, Tag, Value};
use rustc_hash::FxHashSet;

use super::setup::Global;
use super::{Machine, Specialised};
use crate::ir::{BlockId, Operand, Place, Var};
use crate::kinds::{Kind, LIST};
use crate::state::{EXTRAS, State, Val};
use crate::view::DEEPEST;
use crate::{Kinds, Scene, View};

impl Specialised<'_> {
    pub fn kinds(&self) -> &Kinds {
        &self.machine.kinds
    }

    fn state(&self, block: BlockId) -> Option<&State> {
        self.machine.scenes.get(block)?.as_ref()
    }

    /// Whether `block` begins a round of one of the model's own loops, or a call of a recursive function.
    pub fn is_loop_head(&self, block: BlockId) -> bool {
        let Some(frame) = self.state(block).map(State::top) else { return false };
        let function = self.machine.function(frame.function);
        !function.library && (frame.pc == 0 || matches!(function.code[frame.pc as usize].op, Op::Loop { .. }))
    }

    /// Where `var` points, if it is surely a list.
    pub fn list_place(&self, var: Var) -> Option<Place> {
        let of = *self.machine.object_types.get(&var)?;
        (self.machine.kind(&Val::Dyn(var, of)) == Some(LIST)).then(|| self.machine.place(of, None))
    }

    /// A number that `place` shares with every place that may hold the same objects.
    pub fn class(&self, place: Place) -> u32 {
        self.aliases[place.objects as usize]
    }

    /// Whether `operand` may be an object of `place`, or lead to one.
    pub fn may_reach(&self, operand: Operand, place: Place) -> bool {
        self.reach(operand).contains(&self.class(place))
    }

    /// The [`aliases`](Self::aliases) of all objects that `operand` may be or lead to. All, if it is no known object.
    pub fn reach(&self, operand: Operand) -> FxHashSet<u32> {
        let Machine { regions, object_types, .. } = &self.machine;
        let start = match operand {
            Operand::Const(value) => Some(self.machine.constant_type(value)),
            Operand::Var(var) => object_types.get(&var).copied(),
        };
        let Some(start) = start else { return self.aliases.iter().copied().collect() };
        let (mut seen, mut work) = (FxHashSet::default(), vec![start]);
        while let Some(of) = work.pop() {
            if of.objects != 0 && seen.insert(of.objects) {
                work.extend(regions.members(of).flat_map(|region| &region.slots));
            }
        }
        seen.into_iter().map(|objects| self.aliases[objects as usize]).collect()
    }

    pub fn scene(&self, block: BlockId) -> Scene {
        self.state(block).map(|state| self.machine.scene(state)).unwrap_or_default()
    }
}

impl Machine<'_> {
    pub(super) fn view(&self, state: &State, val: &Val, depth: usize) -> View {
        let (kind, items) = match val {
            _ if depth > DEEPEST => return View::Leaf(Operand::Const(Value::UNBOUND)),
            Val::Const(value) => return View::Leaf(Operand::Const(*value)),
            Val::Pinned(position) => return View::Leaf(Operand::int(*position)),
            Val::Dyn(var, _) => return View::Leaf(Operand::Var(*var)),
            Val::Tuple(items) => (TUPLE, &items[..]),
            Val::Virtual(id) => (state.objects[*id].kind, &state.objects[*id].items[..]),
        };
        // Objects that refer to each other would be shown again and again.
        let step = if matches!(self.kinds.get(kind), Kind::Instance(_)) { DEEPEST / 4 } else { 1 };
        View::Object { kind, items: items.iter().map(|item| self.view(state, item, depth + step)).collect() }
    }

    fn scene(&self, state: &State) -> Scene {
        let mut scene = Scene { span: self.span_in(state), ..Scene::default() };
        for module in self.program.modules.iter().filter(|module| !module.library) {
            let mut globals: Vec<_> = module.globals.iter().collect();
            globals.sort_by_key(|&(_, global)| global);
            for (name, global) in globals {
                if let Some(&Global::Variable(index)) = self.globals.get(global.0 as usize) {
                    self.show(state, Some(name), &state.globals[index], &mut scene);
                }
            }
        }
        let mut registers = Vec::new();
        for frame in &state.frames {
            let function = self.function(frame.function);
            for index in (0..frame.registers.len() - EXTRAS).filter(|&index| self.is_live(frame, index)) {
                let name = function.registers[index].as_ref().filter(|_| !function.library);
                let name = name.cloned().or_else(|| self.loop_name(state, function, index, &frame.registers[index]));
                registers.push((name, &frame.registers[index]));
            }
        }
        registers.sort_by_key(|(name, _)| name.is_none());
        registers.into_iter().for_each(|(name, val)| self.show(state, name.as_ref(), val, &mut scene));
        scene
    }

    /// The variable of the loop that counts with `register`, which is then what the iterator last gave.
    fn loop_name(&self, state: &State, function: &Function, register: usize, val: &Val) -> Option<Name> {
        let &Val::Virtual(id) = val else { return None };
        let counts = *self.kinds.get(state.objects[id].kind) == Kind::Count(1) && !function.library;
        let mut loops = function.code.iter().filter_map(|each| match each.op {
            Op::Next { to, iterator, .. } if counts && iterator.0 as usize == register => {
                Some(&function.registers[to.0 as usize])
            }
            _ => None,
        });
        loops.next().filter(|&first| loops.all(|other| other == first))?.clone()
    }

    /// What to call a list or dict that no variable so far shows. Players have only their options in those.
    fn unnamed(&self, state: &State, val: &Val, scene: &Scene) -> Option<&'static str> {
        let name = match *val {
            _ if !matches!(self.settings.kind, foregone_lang::Kind::Chance | foregone_lang::Kind::Count) => {
                return None;
            }
            Val::Dyn(..) if self.kind(val) == Some(LIST) => "(a list without a name)",
            Val::Virtual(id) if self.kinds.is_library(state.objects[id].kind, "dict") => "(a dict without a name)",
            _ => return None,
        };
        let shown: Vec<_> = scene.variables.iter().flat_map(|(_, view)| view.vars()).collect();
        self.view(state, val, 0).vars().iter().any(|var| !shown.contains(var)).then_some(name)
    }

    fn show(&self, state: &State, name: Option<&Name>, val: &Val, scene: &mut Scene) {
        let object = if let Val::Virtual(id) = *val { Some(&state.objects[id]) } else { None };
        let name: Name = match (object.map(|object| self.kinds.get(object.kind)), name) {
            (Some(&Kind::Generator(id)), _) => {
                let (function, items) = (self.function(id), object.map_or(&[][..], |object| &object.items));
                if !function.library && items[0] == Val::Pinned(0) {
                    scene.span = function.span;
                }
                for (name, val) in function.registers.iter().zip(&items[1..]) {
                    self.show(state, name.as_ref().filter(|_| !function.library), val, scene);
                }
                return;
            }
            (Some(Kind::Items), None) => {
                let items = object.map_or(&[][..], |iterator| &iterator.items);
                items[1..].iter().for_each(|list| self.show(state, None, list, scene));
                "(loop position)".into()
            }
            (Some(Kind::Count(1)), None) => "(loop position)".into(),
            (_, None) if let Some(name) = self.unnamed(state, val, scene) => name.into(),
            (Some(Kind::Count(_)), None) => "(rounds left)".into(),
            (Some(Kind::Function(_)), _) | (_, None) => return,
            (_, Some(name)) => name.clone(),
        };
        let is_constant_object =
            |val: &Val| val.constant().is_some_and(|value| matches!(value.tag(), Tag::Object | Tag::Unbound));
        let view = match (object.map(|object| self.kinds.get(object.kind)), self.view(state, val, 0)) {
            (Some(Kind::Items | Kind::Count(_)), View::Object { mut items, .. }) => items.swap_remove(0),
            (_, view) => view,
        };
        let reduced = [
            ("_History", "keeps only what is read of it"),
            ("_DrawnSet", "is kept as its size, since its members are interchangeable"),
            ("_ByDraw", "is kept as its values, since its keys are interchangeable"),
            ("_ByKey", "is kept sorted, since its order makes no difference"),
        ];
        let parts = object.filter(|object| self.kinds.is_library(object.kind, "dict")).map(|dict| &dict.items[..]);
        let is = |class: &str| {
            let mut own = parts.unwrap_or(std::slice::from_ref(val)).iter();
            own.any(|val| match *val {
                Val::Virtual(id) => self.kinds.is_library(state.objects[id].kind, class),
                _ => self.may_be(val, class),
            })
        };
        scene
            .stand_ins
            .extend(reduced.iter().filter(|(class, _)| is(class)).map(|(_, text)| (name.clone(), (*text).to_owned())));
        if is_constant_object(val) || scene.variables.iter().any(|(other, shown)| *other == name && *shown == view) {
            return;
        }
        let mut unique = name.to_string();
        while scene.variables.iter().any(|(other, _)| **other == unique) {
            unique.push('\'');
        }
        scene.variables.push((unique.into(), view));
    }
}
