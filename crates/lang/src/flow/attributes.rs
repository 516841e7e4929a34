//! What an attribute of an instance, a class or a module may be.

use super::{Analysis, Event, Nature, Obj, Object, Objects, Place, Slot};
use crate::bytecode::Name;
use crate::tree::{Home, Kind, Node, Role};

impl Analysis<'_> {
    pub(super) fn attribute(&mut self, node: &Node, object: Obj, name: &Name) -> Objects {
        let (receiver, classes) = match *self.flow.object(object) {
            Object::Module(module) => {
                let member = self.tree.member(module, name, false);
                if let Kind::Variable(var) = member
                    && !self.tree.in_library(var)
                {
                    self.note(node, Event::Read(Place::Variable(var)));
                }
                return self.leaf(&member);
            }
            // An attribute of an attribute is not told apart, or there would be no end of them.
            Object::Foreign { .. } | Object::Method(..) => return [object].into(),
            _ if &**name == "T" && self.natures.contains(&(object, Nature::Array)) => return [object].into(),
            Object::Instance(_, class) => (object, [class].into()),
            Object::Class(_) => (object, [object].into()),
            Object::Super(class, instance) => (instance, self.slot(&Slot::Bases(class))),
            _ => {
                self.note(node, Event::Read(Place::Field(object, name.clone())));
                return &self.one(Object::Method(object, name.clone())) | &self.get(Place::Field(object, name.clone()));
            }
        };
        self.note(node, Event::Read(Place::Field(receiver, name.clone())));
        let mut found = if matches!(self.flow.object(object), Object::Instance(..)) {
            self.get(Place::Field(object, name.clone()))
        } else {
            Objects::new()
        };
        let (owners, inherits) = self.owners(&classes, name);
        if inherits && owners.is_empty() && found.is_empty() {
            found.extend(self.one(Object::Method(receiver, name.clone())));
        }
        for hook in self.methods(receiver, &"__getattr__".into()).into_iter().filter(|_| owners.is_empty()) {
            let text = self.one(Object::Text);
            found.extend(self.call_with(node, hook, &[[receiver].into(), text]));
        }
        for owner in owners {
            self.note(node, Event::Read(Place::Field(owner, name.clone())));
            for value in self.get(Place::Field(owner, name.clone())) {
                found.extend(self.through_class(node, value, receiver));
            }
        }
        // A member of an enumeration is an instance of it.
        if let Object::Class(site) = *self.flow.object(object)
            && self.slot(&Slot::Bases(object)).iter().any(|&base| self.is_enumeration(base))
        {
            found.retain(|&value| matches!(self.flow.object(value), Object::Function(_) | Object::Bound(..)));
            found.extend(self.one(Object::Instance(site, object)));
        }
        found
    }

    /// Stores `values` in an attribute, through whatever its class has for that.
    pub(super) fn set_attribute(&mut self, node: &Node, object: Obj, name: &Name, values: &Objects) {
        let this = Objects::from([object]);
        for setter in self.methods(object, name) {
            if self.tree[setter].parameters.len() == 2 {
                self.call_with(node, setter, &[this.clone(), values.clone()]);
            }
        }
        for hook in self.methods(object, &"__setattr__".into()) {
            let text = self.one(Object::Text);
            self.call_with(node, hook, &[this.clone(), text, values.clone()]);
        }
        for descriptor in self.class_values(object, name) {
            for setter in self.methods(descriptor, &"__set__".into()) {
                self.call_with(node, setter, &[[descriptor].into(), this.clone(), values.clone()]);
            }
        }
        self.put(Place::Field(object, name.clone()), values);
        self.note(node, Event::Write(Place::Field(object, name.clone())));
    }

    /// What an instance's class has under this name.
    pub(super) fn class_values(&self, instance: Obj, name: &Name) -> Vec<Obj> {
        let Object::Instance(_, class) = *self.flow.object(instance) else { return Vec::new() };
        let owners = self.owners(&[class].into(), name).0;
        owners.into_iter().flat_map(|owner| self.flow.held(&Place::Field(owner, name.clone()))).collect()
    }

    fn is_enumeration(&self, class: Obj) -> bool {
        matches!(self.flow.object(class), &Object::Library(var) if matches!(self.tree[var].home, Home::Module(module) if &*self.tree[module].name == "enum"))
    }

    /// What an attribute of a class gives when it is found through `receiver`.
    fn through_class(&mut self, node: &Node, value: Obj, receiver: Obj) -> Objects {
        let class = if let Object::Instance(_, class) = *self.flow.object(receiver) { class } else { receiver };
        match *self.flow.object(value) {
            Object::Function(function) => match self.tree[function].role {
                Role::ClassMethod => self.one(Object::Bound(function, class)),
                Role::Property if self.tree[function].parameters.len() == 1 => {
                    self.call_with(node, function, &[[receiver].into()])
                }
                Role::Property => Objects::new(),
                Role::Method | Role::Function if receiver != class => self.one(Object::Bound(function, receiver)),
                _ => [value].into(),
            },
            Object::Field(_) => Objects::new(),
            Object::Instance(..) if let getters @ [_, ..] = &self.methods(value, &"__get__".into())[..] => {
                let arguments = [value, receiver, class].map(|object| Objects::from([object]));
                getters.iter().flat_map(|&getter| self.call_with(node, getter, &arguments)).collect()
            }
            _ => [value].into(),
        }
    }

    /// The nearest classes that have the attribute, and whether a class of the library was passed on the way.
    pub(super) fn owners(&self, classes: &Objects, name: &Name) -> (Objects, bool) {
        let (mut owners, mut inherits, mut seen) = (Objects::new(), false, Objects::new());
        let mut pending = Vec::from_iter(classes.iter().copied());
        while let Some(class) = pending.pop() {
            inherits |= !matches!(self.flow.object(class), Object::Class(_));
            if self.flow.slots.contains_key(&Slot::Place(Place::Field(class, name.clone()))) {
                owners.insert(class);
            } else if seen.insert(class) {
                pending.extend(self.slot(&Slot::Bases(class)));
            }
        }
        (owners, inherits)
    }
}
