//! Calls of the model's own functions and classes.

use super::{Analysis, Event, Obj, Object, Objects, Place, Slot};
use crate::bytecode::{Name, Passing};
use crate::tree::{FunctionRef, Kind, Node};

#[derive(Clone)]
pub(super) struct Argument<'a> {
    pub node: Option<&'a Node>,
    pub values: Objects,
}

impl Argument<'_> {
    pub fn of(values: Objects) -> Self {
        Self { node: None, values }
    }

    pub fn keyword(&self) -> Option<&str> {
        if let Kind::Keyword(name) = &self.node?.kind { Some(name) } else { None }
    }

    fn is_spread(&self) -> bool {
        self.node.is_some_and(|node| matches!(node.kind, Kind::Spread | Kind::SpreadKeywords))
    }
}

impl Analysis<'_> {
    pub(super) fn call_node(&mut self, node: &Node, callee: &Node, arguments: &[Node]) -> Objects {
        let callees = self.evaluate(callee);
        let arguments: Vec<_> =
            arguments.iter().map(|node| Argument { node: Some(node), values: self.evaluate(node) }).collect();
        callees.into_iter().flat_map(|callee| self.call(node, callee, &arguments)).collect()
    }

    pub(super) fn call(&mut self, node: &Node, callee: Obj, arguments: &[Argument]) -> Objects {
        let after = |first: Obj| [&[Argument::of([first].into())], arguments].concat();
        match self.flow.object(callee).clone() {
            Object::Function(function) => self.call_function(node, function, arguments),
            Object::Bound(function, receiver) => self.call_function(node, function, &after(receiver)),
            Object::Class(_) => self.construct(node, callee, arguments),
            Object::Instance(..) => {
                let methods = self.methods(callee, &"__call__".into());
                methods.into_iter().flat_map(|method| self.call_function(node, method, &after(callee))).collect()
            }
            Object::Library(var) => self.call_library(node, var, arguments),
            Object::Method(receiver, name) => self.call_method(node, receiver, &name, arguments),
            Object::Foreign { reports, draws } => {
                let passed = arguments.iter().flat_map(|argument| &argument.values).copied().collect();
                self.read_deeply(node, &passed);
                if draws {
                    self.note(node, Event::Draw);
                }
                for object in passed {
                    if !reports && self.flow.object(object).is_container() {
                        self.note(node, Event::Write(Place::Items(object)));
                    }
                }
                self.one(Object::Foreign { reports, draws: false })
            }
            // Such as a decorator that the library made, or a named tuple's class.
            Object::Made(..) => self.call_made(node, callee, arguments),
            _ => Objects::new(),
        }
    }

    pub(super) fn call_with(&mut self, node: &Node, function: FunctionRef, values: &[Objects]) -> Objects {
        self.call_function(node, function, &values.iter().cloned().map(Argument::of).collect::<Vec<_>>())
    }

    fn call_function(&mut self, node: &Node, function: FunctionRef, arguments: &[Argument]) -> Objects {
        let parameters = self.tree[function].parameters.clone();
        let with = |passing| parameters.iter().position(|(parameter, _)| parameter.passing == passing);
        let positional = parameters
            .iter()
            .take_while(|(it, _)| matches!(it.passing, Passing::PositionalOnly | Passing::Either))
            .count();
        let mut exact = true;
        for (position, argument) in arguments.iter().enumerate() {
            exact &= !argument.is_spread();
            let named = |name| parameters.iter().position(|(parameter, _)| &*parameter.name == name);
            let index = match argument.keyword() {
                Some(name) => named(name).or(with(Passing::Keywords)),
                None => (position < positional).then_some(position).or(with(Passing::Rest)),
            };
            for (_, (parameter, var)) in
                parameters.iter().enumerate().filter(|(other, _)| !exact || index == Some(*other))
            {
                let mut values = argument.values.clone();
                if matches!(parameter.passing, Passing::Rest | Passing::Keywords) {
                    let body = self.tree[function].body.id;
                    let rest = parameter.passing == Passing::Rest;
                    let gathered = self.number(if rest { Object::Tuple(body) } else { Object::Display(body) });
                    self.put_item(gathered, None, &std::mem::replace(&mut values, [gathered].into()));
                }
                self.put(Place::Variable(*var), &values);
                argument.node.into_iter().for_each(|node| self.note(node, Event::Pass(*var)));
            }
        }
        self.note(node, Event::Call(function));
        self.visit(function);
        self.slot(&Slot::Result(function))
    }

    fn construct(&mut self, node: &Node, class: Obj, arguments: &[Argument]) -> Objects {
        let instance = self.number(Object::Instance(node.id, class));
        let all = [&[Argument::of([instance].into())], arguments].concat();
        let initialisers = self.methods(instance, &"__init__".into());
        for &initialiser in &initialisers {
            self.call_function(node, initialiser, &all);
        }
        if initialisers.is_empty() {
            for (position, name) in self.annotated.get(&class).cloned().unwrap_or_default().into_iter().enumerate() {
                let given = arguments.iter().enumerate().filter(|(index, argument)| {
                    argument.is_spread() || argument.keyword().map_or(*index == position, |keyword| keyword == &*name)
                });
                let mut values: Objects = given.flat_map(|(_, argument)| &argument.values).copied().collect();
                for owner in self.owners(&[class].into(), &name).0 {
                    for default in self.get(Place::Field(owner, name.clone())) {
                        if matches!(self.flow.object(default), Object::Field(_)) {
                            values.extend(self.made_by(node, default, position));
                        }
                    }
                }
                self.put(Place::Field(instance, name), &values);
                self.put_item(instance, None, &values);
            }
            for method in self.methods(instance, &"__post_init__".into()) {
                self.call_with(node, method, &[[instance].into()]);
            }
        }
        [instance].into()
    }

    /// The default of a dataclass's field.
    fn made_by(&mut self, node: &Node, field: Obj, position: usize) -> Objects {
        let factories = self.get(Place::Items(field));
        let value = |factory| match self.flow.object(factory) {
            Object::Library(_) => self.one(Object::Made(node.id, 2 + (position % 200) as u8)),
            Object::Function(_) | Object::Class(_) => self.call(node, factory, &[]),
            _ => [factory].into(),
        };
        factories.into_iter().flat_map(value).collect()
    }

    /// The model's functions that an instance has under this name.
    pub(super) fn methods(&self, instance: Obj, name: &Name) -> Vec<FunctionRef> {
        self.flow.functions(self.class_values(instance, name)).collect()
    }

    /// Calls the `wanted` double-underscore methods of the operands, with all the operands as their arguments.
    pub(super) fn special_methods(
        &mut self,
        node: &Node,
        operands: &Objects,
        wanted: impl Fn(&str) -> bool,
    ) -> Objects {
        let mut results = Objects::new();
        for &operand in operands {
            let Object::Instance(_, class) = *self.flow.object(operand) else { continue };
            let (mut classes, mut names) = (vec![class], Vec::new());
            let mut next = 0;
            while let Some(&class) = classes.get(next) {
                next += 1;
                names.extend(self.flow.inside(class).iter().filter_map(|place| match place {
                    Place::Field(_, name) if name.starts_with("__") && wanted(name) => Some(name.clone()),
                    _ => None,
                }));
                let bases: Vec<_> =
                    self.slot(&Slot::Bases(class)).into_iter().filter(|base| !classes.contains(base)).collect();
                classes.extend(bases);
            }
            for method in names.iter().flat_map(|name| self.methods(operand, name)).collect::<Vec<_>>() {
                results.extend(self.call_with(node, method, &[[operand].into(), operands.clone(), operands.clone()]));
            }
        }
        results
    }
}
