//! Reading and writing attributes.

use foregone_runtime::Tags;

use super::calls::Arguments;
use super::{Flow, Machine, Stop};
use crate::ir::Op;
use crate::kinds::{ClassId, Kind};
use crate::regions::Regions;
use crate::state::{Val, Wait};

enum Found {
    Value(Val),
    /// A function that takes the object first.
    Method(Val),
    /// The value is the result of this call.
    Call(Val, Vec<Val>),
}

impl Machine<'_> {
    pub(super) fn get_attribute(&mut self, object: &Val, name: &str, default: Option<&Val>, wait: Wait) -> Flow {
        let val = match self.find(object, name, default)? {
            Found::Value(val) => val,
            Found::Method(function) => self.bind_method(function, object.clone())?,
            Found::Call(function, arguments) => return self.call(&function, arguments.into(), wait),
        };
        self.state.deliver(wait, val);
        Ok(())
    }

    pub(super) fn call_method(&mut self, object: Val, name: &str, arguments: Arguments, wait: Wait) -> Flow {
        if let Some(callee) = self.spare() {
            return self.call(&callee, arguments, wait);
        }
        match self.find(&object, name, None)? {
            Found::Method(function) => self.call(&function, arguments.after(object), wait),
            Found::Call(function, arguments) => self.call(&function, arguments.into(), Wait::Retry),
            Found::Value(callee @ Val::Dyn(..)) => {
                self.state.deliver(Wait::Retry, callee);
                Ok(())
            }
            Found::Value(callee) => self.call(&callee, arguments, wait),
        }
    }

    pub(super) fn bind_method(&mut self, function: Val, receiver: Val) -> Flow<Val> {
        let function_kind = self.kind(&function).ok_or(Stop::Ended)?;
        let kind = self.kinds.id(Kind::Method(function_kind));
        self.make_immutable(kind, vec![receiver, function])
    }

    /// A field of an instance of one class, which may be unbound.
    pub(super) fn field(&mut self, object: &Val, name: &str) -> Flow<Option<Val>> {
        let Some(&Kind::Instance(class)) = self.kind(object).map(|kind| self.kinds.get(kind)) else { return Ok(None) };
        let field = self.kinds.class(class).field(name).map(|index| self.load(object, index)).transpose()?;
        Ok(field.filter(|val| !val.is_unbound()))
    }

    fn find(&mut self, object: &Val, name: &str, default: Option<&Val>) -> Flow<Found> {
        let class = self.class_of(object)?;
        if name == "__class__" {
            self.must_be_real(object)?;
        }
        let class_value = Val::Const(self.kinds.class(class).value);
        let mut found = match (self.kind(object).map(|kind| self.kinds.get(kind)), name) {
            (_, "__class__") => Some(Found::Value(class_value)),
            (Some(&Kind::Function(id)), "__name__") => Some(Found::Value(self.string(&self.function(id).name))),
            (Some(&Kind::Class(id)), "__name__") => Some(Found::Value(self.string(&self.kinds.class(id).name))),
            (Some(&Kind::Module(id)), _) => {
                let module = &self.program.modules[id.0 as usize];
                let global = module.globals.get(name).filter(|_| !(module.library && name.starts_with('_')));
                global.map(|global| self.global(global.0)).filter(|val| !val.is_unbound()).map(Found::Value)
            }
            (Some(&Kind::Class(id)), _) => {
                self.class_attribute(id, name).map(|attribute| self.through(attribute, None, object))
            }
            _ if self.may_be(object, "super") => None,
            _ => self.class_attribute(class, name).map(|attribute| self.through(attribute, Some(object), &class_value)),
        };
        let field = self.field(object, name)?;
        if found.is_none()
            && field.is_none()
            && let Some(hook) = self.special(object, "__getattr__")?
            && default.is_none()
        {
            found = Some(Found::Call(hook, vec![object.clone(), self.string(name)]));
        }
        let found = found.or(default.cloned().map(Found::Value));
        match (field, found) {
            (None, Some(found)) => Ok(found),
            (Some(Val::Dyn(var, of)), Some(Found::Value(other))) if of.tags.meets(Tags::UNBOUND) => {
                let own = Regions::with_tags(of, of.tags - Tags::UNBOUND);
                let is_set = self.compute(Op::Is(own.tags), &[&Val::Dyn(var, of)], Tags::BOOL)?;
                let other = self.boxed(&other)?;
                self.select(&is_set, &Val::Dyn(var, own), &other)?.map(Found::Value).ok_or(Stop::Ended)
            }
            (Some(val), _) if !self.tags(&val).meets(Tags::UNBOUND) => Ok(Found::Value(val)),
            (field, _) => {
                let owner = match self.kind(object).map(|kind| self.kinds.get(kind)) {
                    Some(Kind::Module(id)) => format!("module '{}'", self.program.modules[id.0 as usize].name),
                    Some(&Kind::Class(id)) => format!("class '{}'", self.kinds.class(id).name),
                    _ => format!("'{}' object", self.kinds.class(class).name),
                };
                let message = || format!("{owner} has no attribute '{name}'");
                self.bound(field.unwrap_or(Val::UNBOUND), "AttributeError", message).map(Found::Value)
            }
        }
    }

    /// What an attribute of `class` gives when it is read from `instance`, or from the class itself.
    fn through(&self, attribute: Val, instance: Option<&Val>, class: &Val) -> Found {
        if let Some(getter) = self.descriptor(&attribute, "__get__") {
            return Found::Call(getter, vec![attribute, instance.cloned().unwrap_or(Val::NONE), class.clone()]);
        }
        match self.kind(&attribute).map(|kind| self.kinds.get(kind)) {
            Some(Kind::Function(_)) if instance.is_some() => Found::Method(attribute),
            _ => Found::Value(attribute),
        }
    }

    fn descriptor(&self, attribute: &Val, method: &str) -> Option<Val> {
        let Kind::Instance(class) = *self.kinds.get(self.kind(attribute)?) else { return None };
        self.class_attribute(class, method)
    }

    pub(super) fn set_attribute(&mut self, object: &Val, name: &str, val: Val, wait: Wait) -> Flow {
        let class = self.class_of(object)?;
        let of_library = match self.kind(object).map(|kind| self.kinds.get(kind)) {
            Some(&Kind::Class(itself)) => self.kinds.class(itself).is_native(),
            Some(&Kind::Module(id)) => self.program.modules[id.0 as usize].library,
            _ => false,
        };
        if of_library {
            return Err(self.refuse("the library cannot be changed", "use a name of your own"));
        }
        match self.kind(object).map(|kind| self.kinds.get(kind)) {
            Some(&Kind::Class(itself)) => self.set_class_attribute(itself, name, val)?,
            Some(Kind::Instance(_)) => {
                let attribute = self.class_attribute(class, name).unwrap_or(Val::NONE);
                if let Some(setter) = self.descriptor(&attribute, "__set__") {
                    return self.call(&setter, vec![attribute, object.clone(), val].into(), wait);
                }
                if let Some(hook) = self.class_attribute(class, "__setattr__") {
                    return self.call(&hook, vec![object.clone(), self.string(name), val].into(), wait);
                }
                self.set_field(object, class, name, val)?;
            }
            Some(&Kind::Module(id)) if let Some(global) = self.program.modules[id.0 as usize].globals.get(name) => {
                self.set_global(global.0, val)?;
            }
            _ => {
                let message = format!("the attribute '{name}' of a {} cannot be set", self.kinds.class(class).name);
                return Err(self.refuse(&message, "keep the value in a variable, or in an instance of your own class"));
            }
        }
        self.state.deliver(wait, Val::NONE);
        Ok(())
    }

    pub(super) fn set_field(&mut self, instance: &Val, class: ClassId, name: &str, val: Val) -> Flow {
        if let Some(index) = self.kinds.class(class).field(name) {
            return self.store(instance, index, val);
        }
        self.kinds.classes[class as usize].fields.push(name.into());
        // Instances that the play has made so far are too short.
        if self.setting_up { self.set_field(instance, class, name, val) } else { Err(Stop::Back(0)) }
    }
}
