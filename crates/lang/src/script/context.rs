//! What runs before a trial loop and after it, through the calls that lead to it.

use super::TrialLoop;
use crate::Span;
use crate::bytecode::Passing;
use crate::flow::{Event, Object, Place};
use crate::study::{CallSite, Study};
use crate::tree::{FunctionRef, Kind, Node, NodeId, Role, Var};

#[derive(Default)]
pub struct Context {
    /// In one straight line, with parameters as assignments.
    pub before: Vec<Node>,
    /// For the loop's own function and then each caller: the node that holds the result so far, and the statements
    /// from the one that contains it.
    pub after: Vec<(NodeId, Vec<Node>)>,
    /// Values in `before` that stand for what the file leaves open, each with why.
    pub open: Vec<(NodeId, String)>,
}

impl Study {
    pub(super) fn context(&self, found: &TrialLoop) -> Context {
        let mut context = Context::default();
        self.enter(found.function, &found.node, &mut Vec::new(), &mut context);
        context.after.reverse();
        context
    }

    fn enter(&self, function: Option<FunctionRef>, goal: &Node, callees: &mut Vec<FunctionRef>, context: &mut Context) {
        let statements = match function {
            None => &self.tree.statements,
            Some(function) => {
                callees.push(function);
                let mut calls = self.calls_of(function);
                calls.retain(|site| site.caller.is_none_or(|caller| !callees.contains(&caller)));
                calls.sort_by_key(|site| {
                    (site.caller.is_some_and(|caller| self.calls_of(caller).is_empty()), site.call.span.start)
                });
                match calls.first() {
                    Some(site) => self.enter(site.caller, &site.call, callees, context),
                    None => context.before.extend(self.tree.statements.iter().cloned()),
                }
                self.bind_parameters(function, &calls, context);
                &self.tree[function].body.parts
            }
        };
        let mut after = Vec::new();
        self.descend(statements, goal, context, &mut after);
        context.after.push((goal.id, after));
    }

    fn leave_open(&self, var: Var, why: String, span: Span, context: &mut Context) {
        let value = Node::none(Span { end: span.start, ..span });
        context.open.push((value.id, why));
        context.before.push(var.assign(value));
    }

    fn bind_parameters(&self, function: FunctionRef, calls: &[CallSite], context: &mut Context) {
        let (definition, name) = (&self.tree[function], &self.tree[function].name);
        for (position, (parameter, var)) in definition.parameters.iter().enumerate() {
            let default = self.default(function, *var);
            let passed = |site: &CallSite| match (self.argument(&site.call, *var), site.call.method_call()) {
                _ if parameter.passing == Passing::Keywords => None,
                _ if parameter.passing == Passing::Rest => {
                    let rest =
                        site.call.parts.iter().filter(|part| self.flow.events(part).contains(&Event::Pass(*var)));
                    let rest: Vec<_> = rest.cloned().collect();
                    rest.iter().all(|part| part.kind != Kind::Spread).then(|| Kind::Tuple.with(rest, site.call.span))
                }
                (None, Some((receiver, ..)))
                    if position == 0 && definition.role != Role::Function && default.is_none() =>
                {
                    Some(receiver.clone())
                }
                (None, None) if position == 0 && &**name == "__init__" => {
                    let class = site.call.parts[0].clone();
                    Some(class.clone().attribute("__new__").call([class]))
                }
                (None, _)
                    if site.call.parts.iter().any(|part| matches!(part.kind, Kind::Spread | Kind::SpreadKeywords)) =>
                {
                    None
                }
                (argument, _) => argument.or(default).cloned(),
            };
            let values: Vec<_> = calls.iter().map(passed).collect();
            let agree =
                values.windows(2).all(|pair| pair[0].as_ref().zip(pair[1].as_ref()).is_some_and(|(a, b)| a.same(b)));
            if !agree {
                // What a caller prints is about its own arguments.
                context.after.clear();
            }
            let only = values.first().filter(|_| agree).cloned();
            match only.unwrap_or(default.cloned()) {
                Some(value) => context.before.push(var.assign(value)),
                None => {
                    let texts: Vec<_> = values.iter().flatten().map(|value| self.text(value.span)).collect();
                    let why = match texts.is_empty() {
                        true => format!("no call of `{name}` gives it a value"),
                        false => format!("`{name}` is called with `{}`", texts.join("`, `")),
                    };
                    self.leave_open(*var, why, definition.span, context);
                }
            }
        }
    }

    /// Splits `statements` at the one that contains `goal`, and that one too if the goal is in a block of it.
    fn descend(&self, statements: &[Node], goal: &Node, context: &mut Context, after: &mut Vec<Node>) {
        let contains = |node: &Node| node.running().any(|inner| inner.id == goal.id);
        let Some(position) = statements.iter().position(contains) else { return };
        let (statement, rest) = (&statements[position], &statements[position + 1..]);
        for earlier in &statements[..position] {
            let guarded = crate::syntax::is_main_guard(earlier);
            context.before.extend(if guarded { earlier.parts[1].parts.clone() } else { vec![earlier.clone()] });
        }
        match statement.parts.iter().find(|part| part.kind == Kind::Block && statement.id != goal.id && contains(part))
        {
            Some(block) => {
                if matches!(statement.kind, Kind::For | Kind::While) {
                    self.outer_loop(statement, block, goal, context);
                }
                self.descend(&block.parts, goal, context, after);
                if matches!(statement.kind, Kind::For | Kind::While) {
                    return;
                }
            }
            None if statement.id == goal.id && matches!(goal.kind, Kind::For | Kind::While) => {
                after.extend(goal.parts.last().cloned())
            }
            None => {
                let around = statement.running().filter(|node| node.kind == Kind::For && contains(&node.parts[2]));
                around.for_each(|each| self.outer_loop(each, &each.parts[2], goal, context));
                after.push(statement.clone());
            }
        }
        after.extend(rest.iter().cloned());
    }

    /// What a loop around the trials changes from one round to the next is left open.
    fn outer_loop(&self, outer: &Node, body: &Node, goal: &Node, context: &mut Context) {
        let why = format!("the loop at line {} varies it", self.locate(outer.span));
        match (&outer.kind, &outer.parts[..]) {
            (Kind::For, [target, items, ..])
                if matches!(items.kind, Kind::List | Kind::Tuple) && items.parts.len() == 1 =>
            {
                context.before.push(target.clone().assign(items.parts[0].clone()));
            }
            _ => outer.binds().into_iter().for_each(|var| self.leave_open(var, why.clone(), outer.span, context)),
        }
        let mut others = body.clone();
        others.rewrite(&mut |node| {
            if node.id == goal.id {
                *node = Node::pass(node.span);
            }
        });
        let (writes, exposed) = (self.effects(&others).writes, self.flow.exposure(&self.tree, body).exposed);
        let grown = others
            .running()
            .filter_map(|node| self.site(node))
            .flat_map(|site| self.flow.values(&site.target).collect::<Vec<_>>());
        let grown: Vec<_> =
            grown.filter(|&object| matches!(self.flow.object(object), Object::Display(_) | Object::Made(..))).collect();
        for var in exposed {
            let place = Place::Variable(var);
            if writes.contains(&place) || self.flow.held(&place).any(|object| grown.contains(&object)) {
                self.leave_open(var, why.clone(), outer.span, context);
            }
        }
    }
}
