//! What each kind of node may give and do.

use super::{Analysis, Event, Nature, Obj, Object, Objects, Place, Slot};
use crate::bytecode::{Binary, Compare, Name, Unary};
use crate::tree::{Collection, Kind, Node};
use crate::{Datum, advice};

/// The special methods that a comparison or `in` may call.
pub(super) const COMPARING: &str =
    "__eq__ __ne__ __lt__ __le__ __gt__ __ge__ __hash__ __bool__ __len__ __contains__ __getitem__ __iter__ __next__";

impl Object {
    pub fn is_container(&self) -> bool {
        matches!(self, Self::Display(_) | Self::Tuple(_) | Self::Generator(_) | Self::Made(..) | Self::Given(_))
    }
}

impl Analysis<'_> {
    pub(super) fn evaluate(&mut self, node: &Node) -> Objects {
        let objects = self.value(node);
        if !objects.is_empty() {
            self.flow.values.entry(node.id).or_default().extend(&objects);
        }
        objects
    }

    fn all(&mut self, nodes: &[Node]) -> Objects {
        nodes.iter().flat_map(|node| self.evaluate(node)).collect()
    }

    pub(super) fn leaf(&mut self, kind: &Kind) -> Objects {
        match kind {
            Kind::Constant(Datum::Str(_)) => self.one(Object::Text),
            &Kind::Variable(var) if self.tree.in_library(var) => self.one(Object::Library(var)),
            &Kind::Variable(var) => self.get(Place::Variable(var)),
            &Kind::Module(module) => self.one(Object::Module(module)),
            Kind::Foreign(path) => {
                self.one(Object::Foreign { reports: advice::only_reports(path), draws: advice::is_draw(path) })
            }
            _ => Objects::new(),
        }
    }

    fn value(&mut self, node: &Node) -> Objects {
        match (&node.kind, &node.parts[..]) {
            (Kind::Attribute(name), [object]) => {
                let objects = self.evaluate(object);
                objects.into_iter().flat_map(|object| self.attribute(node, object, name)).collect()
            }
            (Kind::Index, [object, index]) => self.index(node, object, index),
            (Kind::Call, [callee, arguments @ ..]) => self.call_node(node, callee, arguments),
            (Kind::Keyword(_), parts) => self.all(parts),
            (Kind::Spread | Kind::SpreadKeywords, parts) => {
                let objects = self.all(parts);
                self.items(node, &objects)
            }
            (Kind::Compare(Compare::Is), parts) => {
                self.all(parts);
                Objects::new()
            }
            (Kind::Unary(Unary::Not), [value]) => {
                self.test(value);
                Objects::new()
            }
            (&Kind::Binary(op), [left, right]) => {
                let (left, right) = (self.evaluate(left), self.evaluate(right));
                self.binary(node, op, &left, &right)
            }
            (Kind::Unary(_), parts) => {
                let operands = self.all(parts);
                let unary = |name: &str| advice::among("__neg__ __pos__ __invert__", name);
                &self.special_methods(node, &operands, unary) | &self.operate(node, &operands)
            }
            (Kind::Compare(_), parts) => {
                let operands = self.all(parts);
                self.special_methods(node, &operands, |name| advice::among(COMPARING, name));
                self.operate(node, &operands)
            }
            (Kind::And | Kind::Or, [left, right]) => &self.test(left) | &self.evaluate(right),
            (Kind::If | Kind::While, [test, rest @ ..]) => {
                self.test(test);
                self.all(rest)
            }
            (Kind::Tuple, items) => {
                let items: Vec<_> = items.iter().map(|item| self.evaluate(item)).collect();
                self.tuple(node, &items)
            }
            (Kind::List | Kind::Dict, parts) => {
                let display = self.number(Object::Display(node.id));
                self.put_item(display, None, &Objects::new());
                for part in parts.chunks(if node.kind == Kind::Dict { 2 } else { 1 }) {
                    self.entry(display, part);
                }
                [display].into()
            }
            (&Kind::Function(function), defaults) => {
                let optional = self.tree[function].parameters.iter().filter(|(parameter, _)| parameter.has_default);
                for (var, default) in optional.map(|(_, var)| *var).collect::<Vec<_>>().into_iter().zip(defaults) {
                    let value = self.evaluate(default);
                    self.put(Place::Variable(var), &value);
                    let holder = self.number(Object::Function(function));
                    self.put(Place::Field(holder, "__defaults__".into()), &value);
                }
                self.one(Object::Function(function))
            }
            (Kind::Class(class), [body, bases @ ..]) => {
                let (object, bases) = (self.number(Object::Class(node.id)), self.all(bases));
                self.fill(Slot::Bases(object), &bases);
                self.evaluate(body);
                let inherited = bases.iter().filter_map(|base| self.annotated.get(base)).flatten();
                let annotated = inherited.chain(&class.annotated).cloned().collect();
                self.annotated.insert(object, annotated);
                for (name, var) in &class.attributes {
                    self.put(Place::Field(object, name.clone()), &self.get(Place::Variable(*var)));
                }
                [object].into()
            }
            (Kind::Then, [statement, value]) => {
                self.evaluate(statement);
                self.evaluate(value)
            }
            (&Kind::Collect(collection, var), parts) => {
                let lazy = matches!(collection, Collection::Generator(_));
                let result = self.one(if lazy { Object::Generator(node.id) } else { Object::Display(node.id) });
                self.put(Place::Variable(var), &result);
                self.all(parts);
                result
            }
            (&Kind::Emit(var), parts) => {
                self.get(Place::Variable(var)).into_iter().for_each(|result| self.entry(result, parts));
                Objects::new()
            }
            (_, []) => self.leaf(&node.kind),
            _ => {
                self.statement(node);
                Objects::new()
            }
        }
    }

    fn statement(&mut self, node: &Node) {
        match (&node.kind, &node.parts[..]) {
            (Kind::Assign, [target, value]) => {
                let value = self.evaluate(value);
                self.assign(node, target, &value);
            }
            (&Kind::Update(op), [target, value]) => {
                let (old, value) = (self.evaluate(target), self.evaluate(value));
                let mut new = self.binary(node, op, &old, &value);
                new.retain(|&object| !matches!(self.flow.object(object), Object::Made(..)));
                for &object in old.iter().filter(|&&object| self.flow.object(object).is_container()).collect::<Vec<_>>()
                {
                    let items = self.items(node, &value);
                    self.put_item(object, None, &items);
                    if !matches!(self.flow.object(object), Object::Tuple(_)) {
                        self.note(node, Event::Write(Place::Items(object)));
                    }
                }
                self.assign(node, target, &new);
            }
            (Kind::For, [target, items, rest @ ..]) => {
                let containers = self.evaluate(items);
                let item = self.iterate(items, &containers);
                self.assign(node, target, &item);
                self.all(rest);
            }
            (Kind::Return | Kind::Yield, [value]) => {
                let mut value = self.evaluate(value);
                let Some(&function) = self.stack.last() else { return };
                if node.kind == Kind::Yield {
                    let generator = self.number(Object::Generator(self.tree[function].body.id));
                    self.put_item(generator, None, &std::mem::replace(&mut value, [generator].into()));
                }
                self.fill(Slot::Result(function), &value);
            }
            (_, parts) => drop(self.all(parts)),
        }
    }

    /// Evaluates a value whose truth is tested.
    fn test(&mut self, node: &Node) -> Objects {
        let objects = self.evaluate(node);
        for &object in &objects {
            if self.flow.object(object).is_container() {
                self.note(node, Event::Read(Place::Items(object)));
            }
        }
        self.special_methods(node, &objects, |name| name == "__bool__" || name == "__len__");
        objects
    }

    /// An item, or a key and its value.
    fn entry(&mut self, container: Obj, parts: &[Node]) {
        let values: Vec<_> = parts.iter().map(|part| self.evaluate(part)).collect();
        if let [keys, _] = &values[..] {
            self.put(Place::Field(container, "keys".into()), keys);
        }
        let key = parts.first().filter(|_| parts.len() == 2).and_then(fixed_key);
        values.last().into_iter().for_each(|value| self.put_item(container, key.clone(), value));
    }

    pub(super) fn tuple(&mut self, node: &Node, items: &[Objects]) -> Objects {
        let tuple = self.number(Object::Tuple(node.id));
        for (index, item) in items.iter().enumerate() {
            self.put_item(tuple, (items.len() <= 16).then(|| index.to_string().into()), item);
        }
        [tuple].into()
    }

    pub(super) fn put_item(&mut self, container: Obj, key: Option<Name>, values: &Objects) {
        self.put(Place::Items(container), values);
        self.fill(key.map_or(Slot::Loose(container), |key| Slot::Place(Place::Key(container, key))), values);
    }

    /// What is stored in the objects. For a dict, its values.
    pub(super) fn items(&mut self, node: &Node, objects: &Objects) -> Objects {
        let mut items = self.special_methods(node, objects, |name| name == "__getitem__" || name == "__next__");
        for &object in objects {
            match self.flow.object(object) {
                Object::Text | Object::Foreign { .. } | Object::Given(_) => items.extend([object]),
                // The members of an enumeration.
                Object::Class(site) => items.extend(self.one(Object::Instance(*site, object))),
                _ => {}
            }
            if self.flow.object(object).is_container() || matches!(self.flow.object(object), Object::Instance(..)) {
                self.note(node, Event::Read(Place::Items(object)));
                items.extend(self.get(Place::Items(object)));
            }
        }
        items
    }

    /// What a loop over the objects gives. It uses up a generator.
    pub(super) fn iterate(&mut self, node: &Node, objects: &Objects) -> Objects {
        let iterators = self.special_methods(node, objects, |name| name == "__iter__");
        let mut items = self.items(node, &(objects | &iterators));
        for &object in objects {
            items.extend(self.get(Place::Field(object, "keys".into())));
            let is_used_up = match *self.flow.object(object) {
                Object::Made(site, _) if self.natures.contains(&(object, Nature::Iterator)) => {
                    node.all().all(|inner| inner.id != site)
                }
                ref other => matches!(other, Object::Generator(_)),
            };
            if is_used_up {
                self.note(node, Event::Write(Place::Items(object)));
            }
        }
        items
    }

    fn item_at(&mut self, node: &Node, object: Obj, key: Option<Name>) -> Objects {
        let Some(key) = key
            .filter(|_| matches!(self.flow.object(object), Object::Tuple(_) | Object::Display(_) | Object::Made(..)))
        else {
            return self.items(node, &[object].into());
        };
        self.note(node, Event::Read(Place::Key(object, key.clone())));
        &self.get(Place::Key(object, key)) | &self.slot(&Slot::Loose(object))
    }

    fn index(&mut self, node: &Node, object: &Node, index: &Node) -> Objects {
        let (objects, keys) = (self.evaluate(object), self.evaluate(index));
        let arrays = self.those(&objects, Nature::Array);
        self.read_deeply(node, &(&keys | &arrays));
        self.those(&objects, Nature::DefaultDict).into_iter().for_each(|dict| self.note(node, Event::Touch(dict)));
        let is_slice = |part: &Node| self.tree.library_call(part).is_some_and(|(name, _)| name == "slice");
        if index.kind == Kind::Tuple && index.parts.iter().any(is_slice) && !arrays.is_empty() {
            return &self.items(node, &objects) | &arrays;
        }
        if self.tree.library_call(index).is_some_and(|(name, _)| name == "slice") {
            let part = &self.special_methods(node, &objects, |name| name == "__getitem__") | &arrays;
            return &part | &self.operate(node, &(&objects - &arrays));
        }
        let item = |object| {
            let key = match (self.flow.object(object), index.constant()) {
                (Object::Tuple(_), Some(Datum::Int(position))) if *position >= 0.into() => {
                    Some(position.to_string().into())
                }
                _ => fixed_key(index),
            };
            self.item_at(node, object, key)
        };
        objects.into_iter().flat_map(item).collect()
    }

    fn binary(&mut self, node: &Node, op: Binary, left: &Objects, right: &Objects) -> Objects {
        let operands = left | right;
        let mut result = self.operate(node, &operands);
        for (prefix, receivers, others) in [("", left, right), ("i", left, right), ("r", right, left)] {
            let name = format!("__{prefix}{}__", op.method()).into();
            for &receiver in receivers {
                for method in self.methods(receiver, &name) {
                    result.extend(self.call_with(node, method, &[[receiver].into(), others.clone()]));
                }
            }
        }
        // As in `items += other` and `items * other`.
        self.special_methods(node, right, |name| advice::among("__index__ __iter__ __next__", name));
        result
    }

    /// An operator makes a new container from containers, and text from text.
    fn operate(&mut self, node: &Node, operands: &Objects) -> Objects {
        self.read_deeply(node, operands);
        let mut result = Objects::new();
        let compares = matches!(node.kind, Kind::Compare(_));
        for &operand in operands {
            match self.flow.object(operand) {
                Object::Foreign { .. } => result.extend([operand]),
                Object::Given(_) if !compares && node.kind != Kind::Index => result.extend([operand]),
                Object::Text if !compares => result.extend([operand]),
                object if object.is_container() && !compares => {
                    let (made, items) = (self.number(Object::Made(node.id, 0)), self.items(node, &[operand].into()));
                    self.put_item(made, None, &items);
                    result.insert(made);
                }
                _ => {}
            }
        }
        if !self.those(operands, Nature::Array).is_empty() {
            self.mark(node, &result, Nature::Array);
        }
        result
    }

    /// Comparing, hashing or copying looks inside containers, and inside instances of classes with annotated fields.
    pub(super) fn read_deeply(&mut self, node: &Node, objects: &Objects) {
        let (mut seen, mut pending) = (Objects::new(), Vec::from_iter(objects.iter().copied()));
        while let Some(object) = pending.pop() {
            let places = match self.flow.object(object) {
                _ if !seen.insert(object) => continue,
                Object::Instance(_, class) => self
                    .annotated
                    .get(class)
                    .into_iter()
                    .flatten()
                    .map(|name| Place::Field(object, name.clone()))
                    .collect(),
                other if other.is_container() => vec![Place::Items(object)],
                _ => continue,
            };
            for place in places {
                pending.extend(self.flow.held(&place));
                self.note(node, Event::Read(place));
            }
        }
    }

    fn assign(&mut self, node: &Node, target: &Node, values: &Objects) {
        match (&target.kind, &target.parts[..]) {
            (&Kind::Variable(var), _) => self.put(Place::Variable(var), values),
            (Kind::Attribute(name), [object]) => {
                self.evaluate(object).into_iter().for_each(|object| self.set_attribute(node, object, name, values));
            }
            (Kind::Index, [object, index]) => {
                let (objects, keys) = (self.evaluate(object), self.evaluate(index));
                let mut values = values.clone();
                if self.tree.library_call(index).is_some_and(|(name, _)| name == "slice") {
                    values = self.iterate(node, &values);
                }
                self.special_methods(node, &(&objects | &values), |name| name == "__setitem__");
                for array in self.those(&objects, Nature::Array) {
                    let rows = self.get(Place::Items(array)).into_iter();
                    let rows: Vec<_> =
                        rows.filter(|&row| matches!(self.flow.object(row), Object::Made(_, 1))).collect();
                    rows.into_iter().for_each(|row| self.note(node, Event::Touch(row)));
                }
                for object in objects {
                    self.put_item(object, fixed_key(index), &values);
                    if !keys.is_empty() && !matches!(index.kind, Kind::Call) {
                        self.put(Place::Field(object, "keys".into()), &keys);
                    }
                    self.note(
                        node,
                        Event::Write(fixed_key(index).map_or(Place::Items(object), |key| Place::Key(object, key))),
                    );
                }
            }
            (_, targets) => {
                for (position, target) in targets.iter().enumerate() {
                    let item = |&object: &Obj| match self.flow.object(object) {
                        Object::Tuple(_) => self.item_at(node, object, Some(position.to_string().into())),
                        _ => self.iterate(node, &[object].into()),
                    };
                    let item = values.iter().flat_map(item).collect();
                    self.assign(node, target, &item);
                }
            }
        }
    }
}

fn fixed_key(node: &Node) -> Option<Name> {
    if let Datum::Str(key) = node.constant()? { Some(key.as_str().into()) } else { None }
}
