//! Functions, lambdas and classes.

use std::rc::Rc;

use ruff_python_ast::visitor::Visitor;
use ruff_python_ast::{self as ast, Expr, Stmt};

use super::bindings::Bindings;
use super::convert::{Converter, Place};
use super::modules::Binding;
use crate::Span;
use crate::bytecode::{Name, Parameter, Passing};
use crate::tree::{Class, Function, FunctionRef, Home, Kind, Node, Role};

impl Converter<'_> {
    pub fn function_definition(&mut self, definition: &ast::StmtFunctionDef) -> Node {
        let span = Span { end: self.span(&*definition.parameters).end, ..self.span(&definition.name) };
        let target = self.name_target(&definition.name, span);
        if definition.is_async {
            return target.assign(Node::refusal("`async` is not supported", "write an ordinary function", span));
        }
        let in_class = self.frames.last().is_some_and(|frame| frame.class);
        let role = definition.decorator_list.iter().find_map(|decorator| match last_name(&decorator.expression) {
            "staticmethod" => Some(Role::StaticMethod),
            "classmethod" => Some(Role::ClassMethod),
            "property" | "cached_property" | "setter" => Some(Role::Property),
            _ => None,
        });
        let role = if in_class { role.unwrap_or(Role::Method) } else { Role::Function };
        let (function, node) = self.signature(&definition.name, Some(&definition.parameters), role, span);
        self.statements_of(function, &definition.body);
        target.assign(self.decorated(&definition.decorator_list, node))
    }

    pub fn lambda(&mut self, lambda: &ast::ExprLambda) -> Node {
        let span = self.span(lambda);
        let (function, node) = self.signature("<lambda>", lambda.parameters.as_deref(), Role::Function, span);
        let mut bindings = Bindings::default();
        bindings.visit_expr(&lambda.body);
        self.body_of(function, bindings, |this| Kind::Return.with([this.expression(&lambda.body)], span));
        node
    }

    fn decorated(&mut self, decorators: &[ast::Decorator], value: Node) -> Node {
        self.nested(decorators.len(), value.span, |this| {
            decorators.iter().rfold(value, |value, decorator| this.expression(&decorator.expression).call([value]))
        })
    }

    /// A function with no body yet.
    fn signature(&mut self, name: &str, all: Option<&ast::Parameters>, role: Role, span: Span) -> (FunctionRef, Node) {
        let scope = self.tree.new_scope();
        let (mut parameters, mut defaults) = (Vec::<(Parameter, _)>::new(), Vec::new());
        let passings = all.into_iter().flat_map(|all| {
            let counts = [
                (Passing::PositionalOnly, all.posonlyargs.len()),
                (Passing::Either, all.args.len()),
                (Passing::Rest, all.vararg.iter().len()),
                (Passing::KeywordOnly, all.kwonlyargs.len()),
                (Passing::Keywords, all.kwarg.iter().len()),
            ];
            all.iter().zip(counts.into_iter().flat_map(|(passing, count)| std::iter::repeat_n(passing, count)))
        });
        for (parameter, passing) in passings {
            let name: Name = parameter.name().as_str().into();
            if parameters.iter().any(|(other, _)| other.name == name) {
                self.syntax_error(&format!("two parameters are named `{name}`"), self.span(&parameter));
            }
            let var = self.tree.new_variable(Some(name.clone()), Home::Local(scope));
            parameters.push((Parameter { name, passing, has_default: parameter.default().is_some() }, var));
            defaults.extend(parameter.default().map(|default| self.expression(default)));
        }
        let (name, library, body) = (name.into(), self.library, Rc::new(Node::pass(span)));
        let function = Function { name, span, scope, library, generator: false, role, parameters, body };
        let function = self.tree.new_function(function);
        (function, Kind::Function(function).with(defaults, span))
    }

    fn statements_of(&mut self, function: FunctionRef, body: &[Stmt]) {
        let (mut bindings, span) = (Bindings::of(body, &self.tree[self.module].package), self.tree[function].span);
        bindings.bound.extend(bindings.annotated.iter().map(|name| (name.clone(), None)));
        self.body_of(function, bindings, |this| this.block(body, span));
    }

    fn body_of(&mut self, id: FunctionRef, bindings: Bindings, convert: impl FnOnce(&mut Self) -> Node) {
        let function = &mut self.tree.functions[id.0 as usize];
        function.generator = bindings.yields;
        let names =
            function.parameters.iter().map(|(parameter, var)| (parameter.name.clone(), Binding::Variable(*var)));
        let names = names.collect();
        let first = function.parameters.first().map(|(_, var)| *var);
        let place = Place {
            scope: function.scope,
            function: true,
            looping: false,
            trying: false,
            class: self.place.class.clone(),
            receiver: if function.role == Role::Function { self.place.receiver } else { first },
            exception: None,
        };
        let body = self.within(place, |this| {
            this.open(names, bindings, false);
            let body = convert(this);
            this.frames.pop();
            body
        });
        *self.tree.body_mut(id) = Node::block([body], self.tree[id].span);
    }

    pub fn class_definition(&mut self, definition: &ast::StmtClassDef) -> Node {
        let span = self.span(&definition.name);
        let target = self.name_target(&definition.name, span);
        if definition.keywords().iter().any(|keyword| last_name(&keyword.value) != "ABCMeta") {
            return target.assign(Node::refusal("keywords of a class are not supported", "use a plain class", span));
        }
        let mut bases: Vec<_> = definition.bases().iter().map(|base| self.expression(base)).collect();
        match bases.iter().map(|base| self.tree.library_name(base).unwrap_or_default()).collect::<Vec<_>>()[..] {
            ["str", "Enum"] => bases = vec![self.tree.library("enum", "_StringValued", span)],
            ["int", "Enum"] => bases = vec![self.tree.library("enum", "_IntegerValued", span)],
            _ => {}
        }
        let mut bindings = Bindings::of(&definition.body, &self.tree[self.module].package);
        let (name, annotated) = (Name::from(definition.name.as_str()), std::mem::take(&mut bindings.annotated));
        let mut order: Vec<Name> = Vec::new();
        for (name, import) in &mut bindings.bound {
            *import = None;
            if !order.contains(name) && !bindings.globals.contains(name) && !bindings.nonlocals.contains(name) {
                order.push(name.clone());
            }
        }
        let outside: Vec<_> = order.iter().map(|name| self.resolve(name)).collect();
        let place = Place { function: false, looping: false, class: Some(name.clone()), ..self.place.clone() };
        let (body, attributes) = self.within(place, |this| {
            this.open(Default::default(), bindings, true);
            let vars: Vec<_> = order.iter().filter_map(|name| this.resolve(name).at(span).variable()).collect();
            let mut body = this.block(&definition.body, span);
            this.frames.pop();
            // Until the body binds a name, the name means what it does outside: `SIDES = SIDES`.
            let mut unbound: Vec<_> = vars.iter().copied().zip(outside).collect();
            for statement in &mut body.parts {
                if statement.kind == Kind::Assign {
                    statement.parts[1].rewrite(&mut |node| {
                        if let Some((_, outer)) = unbound.iter().find(|(var, _)| node.variable() == Some(*var)) {
                            node.kind = outer.clone();
                        }
                    });
                }
                statement.all().flat_map(Node::binds).for_each(|bound| unbound.retain(|(var, _)| *var != bound));
            }
            let deleted = |var| body.parts.iter().any(|statement| statement.kind == Kind::Unbind(var));
            let attributes = order.iter().zip(vars).filter(|(_, var)| !deleted(*var));
            let attributes = attributes.map(|(name, var)| (this.mangled(name), var)).collect();
            (body, attributes)
        });
        let class = Kind::Class(Rc::new(Class { name, attributes, annotated }));
        target.assign(self.decorated(&definition.decorator_list, class.with([vec![body], bases].concat(), span)))
    }
}

fn last_name(expr: &Expr) -> &str {
    match expr {
        Expr::Name(name) => &name.id,
        Expr::Attribute(attribute) => &attribute.attr,
        _ => "",
    }
}
