//! Classes and their instances.

use foregone_lang::Fault;
use foregone_lang::bytecode::{Name, Op, Operand, Register};
use foregone_runtime::Tags;

use super::calls::Arguments;
use super::emit::Case;
use super::{Flow, Machine, Stop};
use crate::kinds::{Class, ClassId, Kind};
use crate::state::{Val, Wait};

/// Built-in classes whose instances the compiler lays out itself.
const NATIVE: &[&str] = &["int", "bool", "float", "str", "tuple", "list"];

impl Class {
    pub(super) fn is_native(&self) -> bool {
        self.library && NATIVE.contains(&&*self.name)
    }
}

impl Machine<'_> {
    /// A global of the library's `builtins`.
    pub(super) fn builtin(&self, name: &str) -> Val {
        let global = self.program.modules[self.program.builtins.0 as usize].globals.get(name);
        global.map_or(Val::UNBOUND, |global| self.global(global.0))
    }

    pub(super) fn builtin_class(&mut self, name: &'static str) -> Option<ClassId> {
        if let Some(&class) = self.builtin_classes.get(name) {
            return Some(class);
        }
        let class = self.as_class(&self.builtin(name))?;
        self.builtin_classes.insert(name, class);
        Some(class)
    }

    pub(super) fn as_class(&self, val: &Val) -> Option<ClassId> {
        if let Kind::Class(class) = *self.kinds.get(self.kind(val)?) { Some(class) } else { None }
    }

    pub(super) fn class_of(&mut self, val: &Val) -> Flow<ClassId> {
        let name = match self.class_case(val)? {
            Case::Scalar(Tags::BOOL) => "bool",
            Case::Scalar(Tags::STR) => "str",
            Case::Scalar(tags) if tags.meets(Tags::INT) => "int",
            Case::Scalar(tags) if tags.meets(Tags::RATIO) => "float",
            Case::Scalar(_) => "NoneType",
            Case::Object(kind) => match *self.kinds.get(kind) {
                Kind::Instance(class) => return Ok(class),
                Kind::Tuple => "tuple",
                Kind::List => "list",
                Kind::Class(_) => "type",
                Kind::Function(_) | Kind::Method(_) | Kind::Intrinsic(_) => "function",
                Kind::Generator(_) | Kind::Items | Kind::Count(_) => "generator",
                Kind::Cell | Kind::Module(_) | Kind::Callers(_) => "object",
            },
        };
        self.builtin_class(name).ok_or_else(|| self.refuse(&format!("the library has no class `{name}`"), ""))
    }

    pub(super) fn class_name(&mut self, val: &Val) -> Flow<Name> {
        self.class_of(val).map(|class| self.kinds.class(class).name.clone())
    }

    /// An attribute of the first of `classes` that has it.
    pub(super) fn find_in(&self, classes: &[ClassId], name: &str) -> Option<Val> {
        let slots = classes.iter().filter_map(|&class| self.kinds.class(class).slot(name));
        slots.map(|slot| self.global(slot)).find(|val| !val.is_unbound())
    }

    pub(super) fn class_attribute(&self, class: ClassId, name: &str) -> Option<Val> {
        self.find_in(&self.kinds.class(class).ancestors, name)
    }

    /// A special method of `val`. For a class, `__len__` is its own `__class_len__`, and so on.
    pub(super) fn special(&mut self, val: &Val, name: &str) -> Flow<Option<Val>> {
        let class = self.class_of(val)?;
        let method = match self.as_class(val) {
            Some(itself) => self.class_attribute(itself, &format!("__class_{}", name.trim_start_matches('_'))),
            None => self.class_attribute(class, name),
        };
        if method.is_none() {
            self.must_be_real(val)?;
        }
        Ok(method)
    }

    pub(super) fn set_class_attribute(&mut self, class: ClassId, name: &str, val: Val) -> Flow {
        let slot = self.kinds.class(class).slot(name).unwrap_or_else(|| {
            self.kinds.classes[class as usize].attributes.push((name.into(), self.global_slots));
            self.global_slots += 1;
            self.global_slots - 1
        });
        self.set_global(slot, val)
    }

    pub(super) fn make_class(
        &mut self,
        name: &Name,
        bases: &[Val],
        attributes: Vec<(Name, Val)>,
        annotated: &[Name],
        wait: Wait,
    ) -> Flow {
        if !self.setting_up {
            let fault = Fault::new("this class is defined after the play has begun", self.span());
            let fault = fault.with_help("move it to the top of the file");
            // For one case alone, set-up may get further.
            return Err(if self.settings.cases.len() > 1 { Self::fail(fault) } else { self.fault(fault) });
        }
        let Some(bases) = bases.iter().map(|base| self.as_class(base)).collect::<Option<Vec<_>>>() else {
            return Err(Self::fail(Fault::new("a base of this class is not a class", self.span())));
        };
        let library = self.function(self.state.top().function).library;
        let native = bases.iter().map(|&base| self.kinds.class(base)).find(|base| base.is_native());
        if let (Some(base), false) = (native, library) {
            let fault = Fault::new(format!("classes derived from `{}` are not supported", base.name), self.span());
            return Err(Self::fail(fault.with_help(format!("keep the {} in an attribute", base.name))));
        }

        let id = self.kinds.classes.len() as ClassId;
        // Of each class that occurs twice the later place counts, which is Python's order for ordinary hierarchies.
        let mut all: Vec<_> = bases.iter().flat_map(|&base| self.kinds.class(base).ancestors.clone()).collect();
        all.extend(self.builtin_class("object"));
        let inherited = (0..all.len()).filter(|&index| !all[index + 1..].contains(&all[index])).map(|index| all[index]);
        let ancestors = [id].into_iter().chain(inherited).collect();
        let mut fields: Vec<Name> = Vec::new();
        let inherited = bases.iter().flat_map(|&base| self.kinds.class(base).fields.clone());
        let assigned = attributes.iter().flat_map(|(_, val)| self.assigned_fields(val));
        for field in inherited.chain(annotated.iter().cloned()).chain(assigned) {
            if !fields.contains(&field) {
                fields.push(field);
            }
        }
        let kind = self.kinds.id(Kind::Class(id));
        let value = self.intern(kind, Vec::new());
        let (name, annotated) = (name.clone(), annotated.to_vec());
        self.kinds.classes.push(Class { name, value, ancestors, attributes: Vec::new(), annotated, fields, library });
        for (name, val) in attributes.into_iter().filter(|(_, val)| !val.is_unbound()) {
            self.set_class_attribute(id, &name, val)?;
        }
        if self.find_in(&self.own_ancestors(id)[1..], "__init_subclass__").is_some() {
            return self.call_runtime("_rt_subclassed", vec![Val::Const(value)], wait);
        }
        self.state.deliver(wait, Val::Const(value));
        Ok(())
    }

    /// All but `object`, whose methods are there only for `super()`.
    fn own_ancestors(&self, class: ClassId) -> &[ClassId] {
        let ancestors = &self.kinds.class(class).ancestors;
        &ancestors[..(ancestors.len() - 1).max(1)]
    }

    /// The attributes that a method sets on its first parameter.
    fn assigned_fields(&self, method: &Val) -> Vec<Name> {
        let Some(&Kind::Function(function)) = self.kind(method).map(|kind| self.kinds.get(kind)) else {
            return Vec::new();
        };
        let assigned = self.function(function).code.iter().filter_map(|instruction| match &instruction.op {
            Op::SetAttribute { object: Operand::Register(Register(0)), name, .. } => Some(name.clone()),
            _ => None,
        });
        assigned.collect()
    }

    pub(super) fn new_instance(&mut self, class: ClassId) -> Flow<Val> {
        let kind = self.kinds.id(Kind::Instance(class));
        self.make(kind, vec![Val::UNBOUND; self.kinds.class(class).fields.len()])
    }

    pub(super) fn instantiate(&mut self, class: ClassId, arguments: Arguments, wait: Wait) -> Flow {
        let itself = Val::Const(self.kinds.class(class).value);
        let exception_init = self.builtin_class("BaseException").and_then(|base| self.find_in(&[base], "__init__"));
        let own = self.own_ancestors(class);
        let (new, init) = (self.find_in(own, "__new__"), self.find_in(own, "__init__"));
        // An exception's `__init__` is likewise: `__new__` has already kept the arguments.
        let init = init.filter(|init| Some(init) != exception_init.as_ref());
        let function = init.as_ref().and_then(|init| self.kind(init)).map(|kind| self.kinds.get(kind));
        match (new, &init, function, wait) {
            (Some(new), None, ..) => self.call(&new, arguments.after(itself), wait),
            (None, Some(init), Some(&Kind::Function(function)), Wait::Result(to)) => {
                let instance = self.new_instance(class)?;
                self.call_function(
                    init,
                    function,
                    arguments.after(instance.clone()),
                    Wait::Instance(to),
                    Some(instance),
                )
            }
            (None, None, ..) if arguments.is_empty() => {
                self.new_instance(class).map(|new| self.state.deliver(wait, new))
            }
            (None, None, ..) => {
                self.raise("TypeError", &format!("{}() takes no arguments", self.kinds.class(class).name))
            }
            _ => self.call(&self.builtin("_rt_construct"), arguments.after(itself), wait),
        }
    }

    /// An instance of one of the classes that the compiler makes for arguments.
    pub(super) fn library_instance(&mut self, name: &'static str, fields: Vec<(&str, Val)>) -> Flow<Val> {
        let class = self.builtin_class(name).ok_or(Stop::Ended)?;
        let instance = self.new_instance(class)?;
        for (name, val) in fields {
            self.set_field(&instance, class, name, val)?;
        }
        Ok(instance)
    }

    pub(super) fn dict(&mut self, keys: Vec<Val>, values: Vec<Val>) -> Flow<Val> {
        let fields = vec![("_keys", self.own_list(keys)?), ("_values", self.own_list(values)?), ("_finder", Val::NONE)];
        self.library_instance("dict", fields)
    }
}
