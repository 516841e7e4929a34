//! Removing statements that serve only output, timing and bookkeeping, from the code that a play runs.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::flow::{Event, Object, Place};
use crate::study::Study;
use crate::tree::{FunctionRef, Kind, Node, NodeId};

/// What may be removed if nothing needs it.
#[derive(Clone, Default)]
pub struct Policy {
    /// Any assignment to a variable. Otherwise only those of text and of foreign values, as the others may raise.
    pub variables: bool,
    /// Writes to these places in objects.
    pub places: BTreeSet<Place>,
    /// Statements that stay whatever they write, each with all that it is taken to read.
    pub essential: FxHashMap<NodeId, Vec<Node>>,
}

/// What the code that stays reads, each with a node that reads it.
pub type Needs = FxHashMap<Place, Node>;

struct Pruner<'a> {
    study: &'a Study,
    policy: &'a Policy,
    needs: Needs,
    /// Inside a `try`, any statement may be there for the exception that it raises.
    trying: bool,
}

impl Study {
    pub fn needs(&self, code: &Node, functions: &BTreeSet<FunctionRef>, policy: &Policy) -> Needs {
        let mut pruner = Pruner { study: self, policy, needs: Needs::default(), trying: false };
        loop {
            let known = pruner.needs.len();
            pruner.statement(code);
            functions.iter().rev().for_each(|&function| drop(pruner.statement(&self.tree[function].body)));
            if pruner.needs.len() == known {
                return pruner.needs;
            }
        }
    }

    /// Prunes `code` and the `functions` that it calls.
    pub fn prune(&mut self, code: &mut Node, functions: &BTreeSet<FunctionRef>, policy: &Policy, needs: Needs) {
        let mut pruner = Pruner { study: self, policy, needs, trying: false };
        let mut pruned = |code: &Node| pruner.statement(code).unwrap_or_else(|| Node::pass(code.span));
        *code = pruned(code);
        let bodies: Vec<_> = functions.iter().map(|&function| (function, pruned(&self.tree[function].body))).collect();
        for (function, body) in bodies {
            self.tree.body_mut(function).parts = body.parts;
        }
        self.flow.forget_summaries();
    }
}

impl Pruner<'_> {
    /// What is left of a statement. Notes what that reads.
    fn statement(&mut self, node: &Node) -> Option<Node> {
        let with = |parts: Vec<Node>| Node { kind: node.kind.clone(), parts, ..*node };
        if let Some(inputs) = self.policy.essential.get(&node.id) {
            inputs.iter().flat_map(Node::running).for_each(|input| self.note(input));
            return Some(node.clone());
        }
        match (&node.kind, &node.parts[..]) {
            (Kind::Show, _) => None,
            (Kind::Block, statements) => {
                // Backwards, since needs flow that way.
                let kept: Vec<_> = statements.iter().rev().filter_map(|statement| self.statement(statement)).collect();
                (!kept.is_empty()).then(|| with(Node::block(kept.into_iter().rev(), node.span).parts))
            }
            (Kind::If | Kind::For | Kind::While, [head @ .., first, second]) if second.kind == Kind::Block => {
                let bodies = [first, second].map(|body| self.statement(body));
                let idle = bodies.iter().all(Option::is_none) && node.kind != Kind::While;
                let bound = node
                    .binds()
                    .into_iter()
                    .any(|var| self.needs.contains_key(&Place::Variable(var)) && self.read_elsewhere(node, var));
                if idle && !bound && head.iter().all(|part| self.is_safe_to_skip(part) && !self.study.acts(part)) {
                    return None;
                }
                self.note(node);
                let mut parts: Vec<_> =
                    head.iter().enumerate().map(|(index, part)| self.part(node, index, part)).collect();
                parts.extend(bodies.map(|body| body.unwrap_or_else(|| Node::pass(node.span))));
                Some(with(parts))
            }
            (Kind::Try(_) | Kind::Finally | Kind::Round, blocks) => {
                let outer = self.trying;
                self.trying |= matches!(node.kind, Kind::Try(_));
                let parts =
                    blocks.iter().map(|block| self.statement(block).unwrap_or_else(|| Node::pass(node.span))).collect();
                self.trying = outer;
                Some(with(parts))
            }
            _ if self.is_idle(node) => {
                let residue: Vec<_> = node.parts.iter().flat_map(|part| self.study.residue(part)).collect();
                let residue: Vec<_> = residue.iter().map(|part| self.expression(part)).collect();
                (!residue.is_empty()).then(|| Node::block(residue, node.span))
            }
            _ => Some(self.expression(node)),
        }
    }

    /// A loop's variable that is needed may still be needed only inside other loops that bind it again.
    fn read_elsewhere(&self, node: &Node, var: crate::tree::Var) -> bool {
        let (flow, tree) = (&self.study.flow, &self.study.tree);
        self.study.code().flat_map(|(_, code)| code.running()).filter(|block| block.kind == Kind::Block).any(|block| {
            let Some(position) = block.parts.iter().position(|statement| statement.id == node.id) else { return false };
            flow.exposure(tree, &Node::block(block.parts[position + 1..].to_vec(), node.span)).exposed.contains(&var)
        }) || !self.policy.variables
    }

    /// The statement writes only what nothing needs.
    fn is_idle(&self, node: &Node) -> bool {
        let events = self.study.flow.events(node);
        let written: Vec<_> = self.study.flow.writes(node).collect();
        let foreign = || self.study.is_foreign(node) && !self.study.effects(node).draws;
        let text = || {
            node.parts.last().is_some_and(|value| {
                self.study.flow.may_be(value, |it| *it == Object::Text) && self.is_safe_to_skip(value)
            })
        };
        let expendable = |place: &Place| match place {
            _ if self.trying && !self.policy.places.contains(place) => foreign(),
            Place::Variable(_) => self.policy.variables || text() || foreign(),
            _ => self.policy.places.contains(place) || foreign(),
        };
        matches!(node.kind, Kind::Assign | Kind::Update(_) | Kind::Call)
            && !written.is_empty()
            && !events.iter().any(|event| matches!(event, Event::Call(_) | Event::Draw))
            && !node.parts.iter().any(|part| matches!(part.kind, Kind::Class(_)))
            && written.iter().all(|place| !self.is_needed(place) && expendable(place))
    }

    fn is_needed(&self, place: &Place) -> bool {
        let keyed = |object| self.needs.keys().any(|other| matches!(other, Place::Key(it, _) if *it == object));
        self.needs.contains_key(place)
            || self.needs.contains_key(&place.coarse())
            || matches!(*place, Place::Items(object) if keyed(object))
    }

    fn is_safe_to_skip(&self, node: &Node) -> bool {
        let harmless = |inner: &Node| match (&inner.kind, self.study.tree.library_call(inner)) {
            (Kind::Call, call) => {
                call.is_some_and(|(name, _)| crate::advice::among("str repr format len range enumerate", name))
            }
            (Kind::Binary(crate::bytecode::Binary::Add), _) => true,
            (Kind::Binary(_), _) => {
                inner.parts[1].constant().and_then(|it| it.number()).is_some_and(|it| !it.is_zero())
            }
            (kind, _) => *kind != Kind::Index,
        };
        (self.policy.variables && !self.trying) || node.running().all(harmless) || self.study.is_foreign(node)
    }

    fn note(&mut self, node: &Node) {
        for place in self.study.flow.reads(node) {
            self.needs.entry(place).or_insert_with(|| node.kind.clone().at(node.span));
        }
    }

    /// Notes all that the node reads. A variable that is passed to a parameter which nothing needs becomes `None`.
    fn expression(&mut self, node: &Node) -> Node {
        if node.kind == Kind::Show {
            return Node::none(node.span);
        }
        self.note(node);
        let parts = node.parts.iter().enumerate().map(|(index, part)| self.part(node, index, part)).collect();
        Node { kind: node.kind.clone(), parts, ..*node }
    }

    fn part(&mut self, parent: &Node, index: usize, part: &Node) -> Node {
        let flow = &self.study.flow;
        let parameters: Vec<_> = flow.parameters(part).collect();
        let unused = !parameters.is_empty()
            && parameters.iter().all(|&var| !self.needs.contains_key(&Place::Variable(var)))
            && flow.values(&parent.parts[0]).all(|callee| {
                matches!(flow.object(callee), Object::Function(_) | Object::Bound(..) | Object::Class(_))
            });
        match part.kind {
            Kind::Variable(_) | Kind::Tuple if index == 0 && matches!(parent.kind, Kind::Assign | Kind::For) => {
                part.clone()
            }
            Kind::Spread | Kind::SpreadKeywords => self.expression(part),
            _ if unused && self.policy.variables && !self.study.acts(part) => match part.kind {
                Kind::Keyword(_) => Node { parts: vec![Node::none(part.span)], ..part.clone() },
                _ => Node::none(part.span),
            },
            _ => self.expression(part),
        }
    }
}
