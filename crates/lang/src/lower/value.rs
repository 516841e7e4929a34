//! Expressions and assignments.

use std::rc::Rc;

use super::writer::{NONE, Writer};
use crate::bytecode::{Argument, Binary, FunctionId, Op, Operand, Parameter, Passing, Register};
use crate::tree::{Class, Collection, Function, Home, Kind, Node, Role, Scope, Var};
use crate::{Span, advice};

impl Writer<'_> {
    pub fn value(&mut self, node: &Node) -> Operand {
        match &node.kind {
            Kind::Constant(datum) => Operand::Constant(datum.clone()),
            Kind::Module(module) => Operand::Module(*module),
            Kind::Intrinsic(name) => Operand::Intrinsic(name.clone()),
            Kind::Variable(var) => self.load(*var, node.span),
            _ => {
                let to = self.temporary();
                self.value_into(node, to);
                Operand::Register(to)
            }
        }
    }

    fn values(&mut self, nodes: &[Node]) -> Vec<Operand> {
        nodes.iter().map(|node| self.value(node)).collect()
    }

    /// Writes `to` only when the whole value is known, since it may be a variable that the value reads.
    pub fn value_into(&mut self, node: &Node, to: Register) {
        let (span, in_use) = (node.span, self.temporaries_in_use);
        let op = match (&node.kind, &node.parts[..]) {
            (Kind::Constant(_) | Kind::Module(_) | Kind::Intrinsic(_) | Kind::Variable(_), _) => {
                Op::Copy { to, from: self.value(node) }
            }
            (Kind::Foreign(path), _) => {
                let (message, help) = advice::refusal(&mut self.output.tree, path);
                Op::Refuse { message, help: Some(help) }
            }
            (Kind::Refuse(refusal), _) => Op::Refuse { message: refusal.0.clone(), help: Some(refusal.1.clone()) },
            (Kind::Attribute(name), [object]) => {
                Op::GetAttribute { to, object: self.value(object), name: name.clone() }
            }
            (Kind::Index, [object, index]) => Op::GetItem { to, object: self.value(object), index: self.value(index) },
            (Kind::Call, [callee, arguments @ ..]) => match &callee.kind {
                Kind::Attribute(name) => {
                    let object = self.value(&callee.parts[0]);
                    Op::CallMethod { to, object, name: name.clone(), arguments: self.arguments(arguments) }
                }
                _ => Op::Call { to, callee: self.value(callee), arguments: self.arguments(arguments) },
            },
            (&Kind::Unary(op), [value]) => Op::Unary { to, op, value: self.value(value) },
            (&Kind::Binary(op), [left, right]) => {
                Op::Binary { to, op, in_place: false, left: self.value(left), right: self.value(right) }
            }
            (&Kind::Compare(op), [left, right]) => {
                Op::Compare { to, op, left: self.value(left), right: self.value(right) }
            }
            (Kind::And | Kind::Or, [left, right]) => {
                let (first, kept, second, end) = (self.value(left), self.label(), self.label(), self.label());
                let (then, otherwise) = if node.kind == Kind::And { (second, kept) } else { (kept, second) };
                self.emit(Op::Branch { condition: first.clone(), then, otherwise }, left.span);
                self.place(kept);
                self.emit(Op::Copy { to, from: first }, span);
                self.emit(Op::Jump(end), span);
                self.place(second);
                self.value_into(right, to);
                return self.place(end);
            }
            (Kind::If, [test, then, otherwise]) => {
                let (second, end) = (self.label(), self.label());
                self.unless(test, second);
                self.value_into(then, to);
                self.emit(Op::Jump(end), span);
                self.place(second);
                self.value_into(otherwise, to);
                return self.place(end);
            }
            (Kind::Then, [statement, value]) => {
                self.statement(statement);
                return self.value_into(value, to);
            }
            (Kind::Tuple, items) => Op::MakeTuple { to, items: self.values(items) },
            (Kind::List, items) => Op::MakeList { to, items: self.values(items) },
            (Kind::Dict, parts) => {
                let pairs: Vec<_> = parts.chunks(2).map(|pair| Kind::Tuple.with(pair, span)).collect();
                let pairs = (!pairs.is_empty()).then(|| Kind::Tuple.with(pairs, span));
                let call = self.output.tree.library("builtins", "dict", span).call(pairs);
                return self.value_into(&call, to);
            }
            (&Kind::Function(id), defaults) => {
                let (defaults, captures) = (self.values(defaults), self.output.free(id));
                Op::MakeFunction { to, function: self.output.function(id), captures: self.cells(&captures), defaults }
            }
            (Kind::Class(class), [body, bases @ ..]) => self.class(to, class, body, bases),
            (&Kind::Collect(Collection::Generator(scope), _), [each]) => self.generator(to, scope, each),
            (&Kind::Collect(collection, var), [each]) => {
                Op::Copy { to, from: self.comprehension(collection, var, each) }
            }
            _ => {
                self.statement(node);
                Op::Copy { to, from: NONE }
            }
        };
        self.emit(op, span);
        self.temporaries_in_use = in_use;
    }

    fn cells(&mut self, vars: &[Var]) -> Vec<Register> {
        vars.iter().map(|&var| self.register(var)).collect()
    }

    fn arguments(&mut self, arguments: &[Node]) -> Vec<Argument> {
        let lower = |node: &Node| match &node.kind {
            Kind::Keyword(name) => Argument::Keyword(name.clone(), self.value(&node.parts[0])),
            Kind::Spread => Argument::Spread(self.value(&node.parts[0])),
            Kind::SpreadKeywords => Argument::SpreadKeywords(self.value(&node.parts[0])),
            _ => Argument::Positional(self.value(node)),
        };
        arguments.iter().map(lower).collect()
    }

    fn class(&mut self, to: Register, class: &Class, body: &Node, bases: &[Node]) -> Op {
        let bases = self.values(bases);
        self.statement(body);
        let attributes =
            class.attributes.iter().map(|(name, var)| (name.clone(), self.load(*var, body.span))).collect();
        Op::MakeClass { to, name: class.name.clone(), bases, attributes, annotated: class.annotated.clone() }
    }

    fn comprehension(&mut self, collection: Collection, var: Var, each: &Node) -> Operand {
        let (result, span) = (self.temporary(), each.span);
        let empty = match collection {
            Collection::Set => self.output.tree.library("builtins", "set", span).call([]),
            Collection::Dict => Kind::Dict.at(span),
            _ => Kind::List.at(span),
        };
        self.value_into(&empty, result);
        // Each run of a comprehension has variables of its own.
        let mut clause = Some(each);
        while let Some(node) = clause {
            for var in node.binds().into_iter().filter(|&var| self.is_cell(var)).collect::<Vec<_>>() {
                let to = self.register(var);
                self.emit(Op::MakeCell { to, value: None }, span);
            }
            clause = match node.kind {
                Kind::For => node.parts[2].parts.last(),
                Kind::If => node.parts[1].parts.last(),
                _ => None,
            };
        }
        self.collecting.push((var, collection, result));
        self.statement(each);
        self.collecting.pop();
        Operand::Register(result)
    }

    /// A call of a generator function, with the outermost items as its argument.
    fn generator(&mut self, to: Register, scope: Scope, each: &Node) -> Op {
        let (span, items) = (each.span, self.output.tree.new_variable(None, Home::Local(scope)));
        let mut inner = each.clone();
        inner.parts[1] = items.at(each.parts[1].span);
        let captures = self.output.outside(&[&inner], scope);
        let parameter = Parameter { name: "items".into(), passing: Passing::PositionalOnly, has_default: false };
        let function = Function {
            name: "<genexpr>".into(),
            span,
            scope,
            library: self.library,
            generator: true,
            role: Role::Function,
            parameters: vec![(parameter, items)],
            body: Rc::new(Node::block([inner], span)),
        };
        let lowered = Writer::function(self.output, &function, &captures);
        self.output.functions.push(lowered);
        let function = FunctionId(self.output.functions.len() as u32 - 1);
        let (items, callee, captures) = (self.value(&each.parts[1]), self.temporary(), self.cells(&captures));
        self.emit(Op::MakeFunction { to: callee, function, captures, defaults: Vec::new() }, span);
        Op::Call { to, callee: Operand::Register(callee), arguments: vec![Argument::Positional(items)] }
    }

    pub fn assign(&mut self, target: &Node, value: &Node) {
        match target.variable().and_then(|var| self.plain(var)) {
            Some(register) => self.value_into(value, register),
            None => {
                let value = self.value(value);
                self.put(target, value);
            }
        }
    }

    /// Assigns to `target` what `produce` writes to a register.
    pub fn receive(&mut self, target: &Node, produce: impl FnOnce(&mut Self, Register)) {
        let plain = target.variable().and_then(|var| self.plain(var));
        let to = plain.unwrap_or_else(|| self.temporary());
        produce(self, to);
        if plain.is_none() {
            self.put(target, Operand::Register(to));
        }
    }

    fn put(&mut self, target: &Node, value: Operand) {
        let op = match (&target.kind, &target.parts[..]) {
            (Kind::Variable(var), _) => return self.store(*var, value, target.span),
            (Kind::Attribute(name), [object]) => {
                Op::SetAttribute { object: self.value(object), name: name.clone(), value }
            }
            (Kind::Index, [object, index]) => {
                Op::SetItem { object: self.value(object), index: self.value(index), value }
            }
            (_, items) => {
                let to: Vec<_> = items.iter().map(|_| self.temporary()).collect();
                self.emit(Op::Unpack { to: to.clone(), value }, target.span);
                return items.iter().zip(to).for_each(|(item, register)| self.put(item, Operand::Register(register)));
            }
        };
        self.emit(op, target.span);
    }

    pub fn update(&mut self, op: Binary, target: &Node, value: &Node, span: Span) {
        let combine = |this: &mut Self, left: Operand, to: Register| {
            let right = this.value(value);
            this.emit(Op::Binary { to, op, in_place: true, left, right }, span);
        };
        if let Some(var) = target.variable() {
            let old = self.load(var, target.span);
            return self.receive(target, |this, to| combine(this, old, to));
        }
        let (object, to) = (self.value(&target.parts[0]), self.temporary());
        let (get, set) = match target.kind.clone() {
            Kind::Attribute(name) => (
                Op::GetAttribute { to, object: object.clone(), name: name.clone() },
                Op::SetAttribute { object, name, value: Operand::Register(to) },
            ),
            _ => {
                let index = self.value(&target.parts[1]);
                let get = Op::GetItem { to, object: object.clone(), index: index.clone() };
                (get, Op::SetItem { object, index, value: Operand::Register(to) })
            }
        };
        self.emit(get, target.span);
        combine(self, Operand::Register(to), to);
        self.emit(set, target.span);
    }
}
