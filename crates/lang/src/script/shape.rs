//! The ways to write "do this many times".

use super::sites;
use crate::advice::among;
use crate::bytecode::{Binary, Compare};
use crate::study::Study;
use crate::tree::{Kind, Node};

/// A loop taken apart.
#[derive(Clone)]
pub struct Shape {
    /// One round, without the test that ends the loop.
    pub body: Node,
    /// The number of rounds, or the limit of `progress`.
    pub count: Option<Node>,
    /// What a `while` compares with its limit, such as `trials` or `len(results)`.
    pub progress: Option<Node>,
    /// The variable of a `for`.
    pub target: Option<Node>,
}

impl Study {
    pub(super) fn shape(&self, node: &Node) -> Option<Shape> {
        match (&node.kind, &node.parts[..]) {
            (Kind::For, [target, items, body, _]) => Some(Shape {
                body: body.clone(),
                count: self.length(items, 0),
                progress: None,
                target: Some(target.clone()),
            }),
            (Kind::While, [test, body, _]) if test.constant().is_some() => {
                let stops = |statement: &Node| {
                    statement.kind == Kind::If
                        && statement.parts[1].parts.last().is_some_and(|last| last.kind == Kind::Break)
                };
                let mut body = body.clone();
                let Some(position) = body.parts.iter().position(stops) else {
                    return exit(&body).is_none().then_some(Shape { body, count: None, progress: None, target: None });
                };
                let stop = body.parts.remove(position);
                body.parts.splice(position..position, stop.parts[2].parts.clone());
                self.counted(&stop.parts[0], body)
            }
            (Kind::While, [test, body, _]) => self.counted(test, body.clone()),
            _ => None,
        }
    }

    /// A loop whose test compares something that grows by steps of one with something that stays.
    fn counted(&self, test: &Node, body: Node) -> Option<Shape> {
        let effects = self.effects(&body);
        let changes =
            |side: &Node| side.running().flat_map(|node| self.flow.reads(node)).any(|it| effects.writes.contains(&it));
        let (progress, limit) = match (&test.kind, &test.parts[..]) {
            (Kind::Unary(_), [inner]) => return self.counted(inner, body),
            (Kind::Compare(op), [a, b]) if !matches!(op, Compare::In | Compare::Is) && changes(a) != changes(b) => {
                if changes(a) {
                    (a, Some(b))
                } else {
                    (b, Some(a))
                }
            }
            (Kind::Variable(_), _) if changes(test) => (test, None),
            _ => return None,
        };
        let bodies = effects.functions.iter().map(|&function| &*self.tree[function].body).chain([&body]);
        let additions: Vec<_> = bodies.flat_map(Node::running).filter_map(|node| sites::addition(node)).collect();
        let mut falls = false;
        for (_, term) in sites::terms(progress) {
            let alike = |target: &Node| {
                target.same(term) || (matches!(term.kind, Kind::Attribute(_)) && target.kind == term.kind)
            };
            let steps: Vec<_> =
                additions.iter().filter(|(target, _)| alike(target)).map(|(_, amount)| self.number(amount)).collect();
            let is = |step: i8| !steps.is_empty() && steps.iter().all(|it| *it == Some(step.into()));
            falls |= is(-1);
            let length = self.tree.library_call(term).is_some_and(|(name, _)| name == "len");
            if !(is(1) || is(-1) || length || term.constant().is_some()) {
                return None;
            }
        }
        let start = || {
            self.assigned(progress)
                .into_iter()
                .next()
                .map(|value| if value.constant().is_some() { progress.clone() } else { value })
        };
        let count = if falls { start() } else { limit.cloned() };
        Some(Shape { body, count, progress: Some(progress.clone()), target: None })
    }

    /// How many items an iterable has.
    fn length(&self, items: &Node, depth: usize) -> Option<Node> {
        let number = |node: &Node| self.number(node).filter(|_| node.constant().is_some());
        match (self.tree.library_call(items), &items.kind) {
            (Some(("range" | "arange", [count])) | Some(("repeat", [_, count])), _) => Some(count.clone()),
            (Some(("range" | "arange", [start, stop, step @ ..])), _) => match (number(start), &stop.kind, step) {
                (Some(start), ..)
                    if start.is_zero() && step.iter().all(|step| number(step).is_some_and(|it| it.is_one())) =>
                {
                    Some(stop.clone())
                }
                (Some(start), Kind::Binary(Binary::Add), []) if number(&stop.parts[1]) == Some(start.clone()) => {
                    Some(stop.parts[0].clone())
                }
                // One round more or less makes no difference in the limit.
                (Some(start), _, []) if start.is_one() => Some(stop.clone()),
                (_, _, [step]) if number(step) == Some((-1).into()) && number(stop).is_some() => Some(start.clone()),
                _ => None,
            },
            (Some((name, [inner, ..])), _) if among("enumerate list reversed", name) => self.length(inner, depth),
            (_, Kind::Variable(_)) if depth < 4 => match &self.assigned(items)[..] {
                [value] => self.length(value, depth + 1),
                _ => None,
            },
            _ => None,
        }
    }
}

/// A `break` or `return` that ends the loop whose body this is.
pub fn exit(node: &Node) -> Option<&Node> {
    match node.kind {
        Kind::Break | Kind::Return => Some(node),
        Kind::For | Kind::While => {
            node.all().find(|inner| inner.kind == Kind::Return).or_else(|| node.parts.last().and_then(exit))
        }
        _ => node.parts.iter().find_map(exit),
    }
}

/// It has a `continue` of the loop whose body it is in.
pub fn skips(node: &Node) -> bool {
    match node.kind {
        Kind::Continue => true,
        Kind::For | Kind::While => node.parts.last().is_some_and(skips),
        _ => node.parts.iter().any(skips),
    }
}
