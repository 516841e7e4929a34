//! Separating what `print` and its like do from what they show.

use std::rc::Rc;

use crate::advice::among;
use crate::flow::{Event, Object, Place};
use crate::study::Study;
use crate::tree::{Collection, Kind, Node};

impl Study {
    /// Puts the draws and changes in the arguments of each `Show` before it, and reduces plots to theirs.
    pub fn separate_output(&mut self) {
        let originals: Vec<_> = self.functions().map(|function| (function, self.tree[function].body.clone())).collect();
        // While this is worked out, all that a callee shows counts as run.
        for (function, _) in &originals {
            self.tree.body_mut(*function).rewrite(&mut |node| {
                if node.kind == Kind::Show {
                    node.kind = Kind::Tuple;
                }
            });
        }
        let mut top = Kind::Block.with(std::mem::take(&mut self.tree.statements), Default::default());
        let mut bodies: Vec<_> =
            originals.into_iter().map(|(function, body)| (function, Rc::unwrap_or_clone(body))).collect();
        bodies.iter_mut().map(|(_, body)| body).chain([&mut top]).for_each(|code| self.separate(code));
        bodies.into_iter().for_each(|(function, body)| *self.tree.body_mut(function) = body);
        self.tree.statements = top.parts;
        self.flow.forget_summaries();
    }

    fn separate(&self, node: &mut Node) {
        if node.kind == Kind::Block {
            for statement in node.parts.iter_mut().filter(|statement| self.only_reports(statement)) {
                *statement = Node::block(statement.parts.iter().flat_map(|part| self.residue(part)), statement.span);
            }
        }
        node.parts.iter_mut().for_each(|part| self.separate(part));
        match node.kind {
            Kind::Show => {
                let effects: Vec<_> = node.parts.iter().flat_map(|part| self.residue(part)).collect();
                if !effects.is_empty() {
                    *node = Node::block(effects.into_iter().chain([node.clone()]), node.span);
                }
            }
            Kind::Block => node.parts = Node::block(std::mem::take(&mut node.parts), node.span).parts,
            _ => {}
        }
    }

    fn only_reports(&self, statement: &Node) -> bool {
        let (Kind::Call, Some(callee)) = (&statement.kind, statement.parts.first()) else { return false };
        let name = statement.method_call().map_or("", |(_, name, _)| name);
        let silent = |object| match *self.flow.object(object) {
            Object::Foreign { reports, .. } => {
                reports || among("close flush write writelines writerow writerows", name)
            }
            Object::Method(receiver, _) => name == "seed" && *self.flow.object(receiver) == Object::Random,
            _ => false,
        };
        self.flow.values(callee).next().is_some() && self.flow.values(callee).all(silent)
    }

    /// The parts of an expression that must still be evaluated when its value is not wanted.
    pub fn residue(&self, node: &Node) -> Vec<Node> {
        if !self.acts(node) {
            return Vec::new();
        }
        let consumes = |part: &Node| matches!(part.kind, Kind::Collect(Collection::Generator(_), _));
        let acts_itself =
            self.flow.events(node).iter().any(|event| matches!(event, Event::Draw | Event::Write(_) | Event::Call(_)));
        match node.kind {
            Kind::And | Kind::Or | Kind::If | Kind::Then | Kind::Collect(..) | Kind::Block | Kind::Yield => {
                vec![node.clone()]
            }
            Kind::Call if self.flow.may_be(&node.parts[0], |it| matches!(it, Object::Foreign { draws: false, .. })) => {
                node.parts.iter().flat_map(|part| self.residue(part)).collect()
            }
            _ if acts_itself || node.parts.iter().any(consumes) || self.is_choice(node) => vec![node.clone()],
            _ => node.parts.iter().flat_map(|part| self.residue(part)).collect(),
        }
    }

    fn is_choice(&self, node: &Node) -> bool {
        let chooses = |event: &Event| matches!(event, &Event::Library(var) if among("choose maximize minimize each require", self.tree.name(var)));
        self.flow.events(node).iter().any(chooses)
    }

    /// It may draw, choose, or change something that was there before.
    pub fn acts(&self, node: &Node) -> bool {
        let busy = |event: &Event| matches!(event, Event::Draw | Event::Write(_) | Event::Call(_));
        let binds =
            |inner: &Node| inner.kind == Kind::Yield || inner.binds().iter().any(|&var| self.tree[var].volatile);
        if node.running().any(|inner| binds(inner) || self.is_choice(inner)) {
            return true;
        }
        if !node.running().any(|inner| self.flow.events(inner).iter().any(busy)) {
            return false;
        }
        let (effects, own): (_, Vec<_>) = (self.effects(node), node.running().flat_map(Node::binds).collect());
        self.branches(&effects)
            || effects.library.iter().any(|&var| self.tree.name(var) == "require")
            || effects.writes.iter().any(|place| !matches!(place, Place::Variable(var) if own.contains(var)))
    }
}
