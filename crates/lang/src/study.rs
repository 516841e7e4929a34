//! A model's code together with what is known of it.

use std::collections::BTreeSet;
use std::rc::Rc;

use crate::advice::among;
use crate::bytecode::{Name, Parameter, Passing};
use crate::flow::{Effects, Event, Flow, Object};
use crate::syntax::Tree;
use crate::tree::{Function, FunctionRef, Home, Kind, Node, Role, Scope, Var};
use crate::{Location, Span};

pub struct Study {
    pub tree: Tree,
    pub flow: Flow,
    /// The arguments, each with the parameter of the top-level code that holds it.
    pub given: Vec<(Name, Var)>,
    /// The arguments that have found a parameter or a constant.
    pub matched: BTreeSet<Name>,
}

/// A call, and the function that it is in.
pub struct CallSite {
    pub call: Node,
    pub caller: Option<FunctionRef>,
}

impl Study {
    pub fn new(mut tree: Tree, arguments: &[&str]) -> Self {
        let flow = Flow::new(&mut tree, arguments);
        let given =
            arguments.iter().map(|&name| (name.into(), tree.new_variable(None, Home::Local(Scope::TOP)))).collect();
        let mut study = Self { tree, flow, given, matched: BTreeSet::new() };
        study.name_options();
        study.map_without_pools();
        study.call_formatting();
        study.separate_output();
        study
    }

    /// After a rewrite that adds variables or calls.
    pub fn analyse_again(&mut self) {
        self.flow = Flow::new(&mut self.tree, &self.given.iter().map(|(name, _)| &**name).collect::<Vec<_>>());
    }

    pub fn effects(&self, node: &Node) -> Effects {
        self.flow.effects(&self.tree, node)
    }

    /// The model's own functions.
    pub fn functions(&self) -> impl Iterator<Item = FunctionRef> + use<> {
        let own: Vec<_> =
            (0..self.tree.functions.len() as u32).map(FunctionRef).filter(|&id| !self.tree[id].library).collect();
        own.into_iter()
    }

    /// Every top-level statement and every function's body, with the function.
    pub fn code(&self) -> impl Iterator<Item = (Option<FunctionRef>, &Node)> {
        let bodies = self.functions().map(|function| (Some(function), &*self.tree[function].body));
        self.tree.statements.iter().map(|statement| (None, statement)).chain(bodies)
    }

    /// The calls of a function, apart from its own.
    pub fn calls_of(&self, function: FunctionRef) -> Vec<CallSite> {
        let elsewhere = self.code().filter(|(caller, _)| *caller != Some(function));
        let nodes = elsewhere.flat_map(|(caller, code)| code.running().map(move |node| (caller, node)));
        let calls = nodes.filter(|(_, node)| self.flow.events(node).contains(&Event::Call(function)));
        calls.map(|(caller, call)| CallSite { call: call.clone(), caller }).collect()
    }

    /// What a call passes for a parameter, if it names or places it plainly.
    pub fn argument<'a>(&self, call: &'a Node, parameter: Var) -> Option<&'a Node> {
        let argument =
            call.parts.iter().skip(1).find(|part| self.flow.events(part).contains(&Event::Pass(parameter)))?;
        match argument.kind {
            Kind::Keyword(_) => argument.parts.first(),
            Kind::Spread | Kind::SpreadKeywords => None,
            _ => Some(argument),
        }
    }

    /// The expression in the function's definition that gives the parameter's default.
    pub fn default(&self, function: FunctionRef, parameter: Var) -> Option<&Node> {
        let mut optional = self.tree[function].parameters.iter().filter(|(parameter, _)| parameter.has_default);
        let position = optional.position(|(_, var)| *var == parameter)?;
        let mut nodes = self.code().flat_map(|(_, code)| code.all());
        nodes.find(|node| node.kind == Kind::Function(function))?.parts.get(position)
    }

    /// The value of the argument that has the variable's name, if there is one.
    pub fn take_argument(&mut self, var: Var, span: Span) -> Option<Node> {
        let (name, holder) = self.given.iter().find(|(name, _)| self.tree[var].name.as_ref() == Some(name))?;
        self.matched.insert(name.clone());
        Some(holder.at(span))
    }

    /// The code draws, or lets a player or a count choose.
    pub fn branches(&self, effects: &Effects) -> bool {
        effects.draws || effects.library.iter().any(|&var| among("choose maximize minimize each", self.tree.name(var)))
    }

    pub fn is_foreign(&self, node: &Node) -> bool {
        node.running().any(|inner| self.flow.may_be(inner, |object| matches!(object, Object::Foreign { .. })))
    }

    pub fn text(&self, span: Span) -> &str {
        self.tree.sources.text(span)
    }

    pub fn locate(&self, span: Span) -> Location {
        self.tree.sources.locate(span)
    }

    pub fn temporary(&mut self) -> Var {
        self.tree.new_variable(None, Home::Local(Scope::TOP))
    }

    /// A function for top-level code, which owns all the local variables that it mentions.
    pub fn top_level(&mut self, name: &str, library: bool, parameters: &[(Name, Var)], body: Node) -> FunctionRef {
        let parameter =
            |name: &Name| Parameter { name: name.clone(), passing: Passing::PositionalOnly, has_default: false };
        self.tree.new_function(Function {
            name: name.into(),
            span: body.span,
            scope: Scope::TOP,
            library,
            generator: false,
            role: Role::Function,
            parameters: parameters.iter().map(|(name, var)| (parameter(name), *var)).collect(),
            body: Rc::new(body),
        })
    }
}
