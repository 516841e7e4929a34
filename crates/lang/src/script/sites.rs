//! The ways to write "add this to a counter, a list or a histogram".

use crate::Datum;
use crate::bytecode::{Binary, Compare, Unary};
use crate::study::Study;
use crate::tree::{Kind, Node};

/// A statement that only adds to something.
#[derive(Clone)]
pub struct Site {
    pub statement: Node,
    /// The number that grows, or the container.
    pub target: Node,
    pub adds: Adds,
}

#[derive(Clone)]
pub enum Adds {
    /// With `+`, so that it is entries if the target is a list.
    Amount(Node),
    Entry(Node),
    Entries(Node),
    /// One to each of these keys of a `Counter`.
    Keys(Node),
}

impl Site {
    /// All that it evaluates, other than what it adds to.
    pub fn inputs(&self) -> Vec<Node> {
        let (Adds::Amount(value) | Adds::Entry(value) | Adds::Entries(value) | Adds::Keys(value)) = &self.adds;
        let (mut inputs, mut target) = (vec![value.clone()], &self.target);
        while let (Kind::Index | Kind::Attribute(_), [object, rest @ ..]) = (&target.kind, &target.parts[..]) {
            inputs.extend(rest.iter().cloned());
            target = object;
        }
        // A plain counter is not an input, but a variable that leads to one is.
        let whole = self.target.variable().is_some() && self.statement.binds() == self.target.targets();
        inputs.extend(Some(target.clone()).filter(|_| !whole));
        inputs.reverse();
        inputs
    }
}

/// The terms of a sum, each with whether it is subtracted.
pub fn terms(node: &Node) -> Vec<(bool, &Node)> {
    match (&node.kind, &node.parts[..]) {
        (&Kind::Binary(op @ (Binary::Add | Binary::Subtract)), [left, right]) => {
            let mut terms = terms(left);
            terms.push((op == Binary::Subtract, right));
            terms
        }
        _ => vec![(false, node)],
    }
}

fn is_zero(node: &Node) -> bool {
    node.constant().and_then(Datum::number).is_some_and(|number| number.is_zero())
}

fn negative(value: &Node) -> Node {
    Kind::Unary(Unary::Negate).with([value.clone()], value.span)
}

/// The target and the amount of `x += a`, `x -= a`, `x = x + a` or `h[k] = h.get(k, 0) + a`.
pub fn addition(node: &Node) -> Option<(&Node, Node)> {
    let [target, value] = &node.parts[..] else { return None };
    match node.kind {
        Kind::Update(Binary::Add) => Some((target, value.clone())),
        Kind::Update(Binary::Subtract) => Some((target, negative(value))),
        Kind::Assign if matches!(value.kind, Kind::Binary(_) | Kind::If) => Some((target, gain(target, value)?)),
        _ => None,
    }
}

/// What `value` is beyond the old value of `target`.
fn gain(target: &Node, value: &Node) -> Option<Node> {
    if let (Kind::If, [test, then, otherwise]) = (&value.kind, &value.parts[..]) {
        return Some(Kind::If.with([test.clone(), gain(target, then)?, gain(target, otherwise)?], value.span));
    }
    let old = |term: &Node| match (term.method_call(), &target.kind) {
        (Some((object, "get" | "setdefault", [key, zero])), Kind::Index) => {
            object.same(&target.parts[0]) && key.same(&target.parts[1]) && is_zero(zero)
        }
        _ => term.same(target),
    };
    let mut terms = terms(value);
    terms.remove(terms.iter().position(|(subtracted, term)| !subtracted && old(term))?);
    let signed = terms.into_iter().map(|(subtracted, term)| if subtracted { negative(term) } else { term.clone() });
    Some(signed.reduce(|sum, term| sum.join(Kind::Binary(Binary::Add), term)).unwrap_or(Node::integer(0, value.span)))
}

/// What a statement adds to or stores in, if it looks like the recording of a result.
pub fn recorded_in<'a>(study: &Study, node: &'a Node) -> Option<&'a Node> {
    match (node.method_call(), &node.kind) {
        (Some((list, "append" | "appendleft" | "extend" | "insert" | "update", _)), _) => Some(list),
        (_, Kind::Assign) if node.parts[0].kind == Kind::Index || study.site(node).is_some() => Some(&node.parts[0]),
        _ => addition(node).map(|(target, _)| target),
    }
}

impl Study {
    pub(super) fn site(&self, node: &Node) -> Option<Site> {
        let site = |target: &Node, adds| Some(Site { statement: node.clone(), target: target.clone(), adds });
        if let Some((target, amount)) = addition(node) {
            // Written twice, a target that draws is two different targets.
            return site(target, Adds::Amount(amount)).filter(|_| node.kind != Kind::Assign || !self.acts(target));
        }
        match (&node.kind, &node.parts[..], node.method_call()) {
            (_, _, Some((list, "append" | "appendleft", [entry]) | (list, "insert", [_, entry]))) => {
                site(list, Adds::Entry(entry.clone()))
            }
            (_, _, Some((list, "extend", [entries]))) => site(list, Adds::Entries(entries.clone())),
            (_, _, Some((counter, "update", [keys]))) => site(counter, Adds::Keys(keys.clone())),
            (_, _, Some((bins, "setdefault", [key, zero]))) if is_zero(zero) => {
                site(&bins.clone().join(Kind::Index, key.clone()), Adds::Amount(zero.clone()))
            }
            (Kind::Assign, [target, value], _) => match self.tree.library_call(value)? {
                ("append", [array, entry]) if array.same(target) => site(target, Adds::Entry(entry.clone())),
                _ => None,
            },
            (Kind::If, [test, then, otherwise], _) => {
                let (test, present, absent) = match test.kind {
                    Kind::Unary(Unary::Not) => (&test.parts[0], otherwise, then),
                    _ => (test, then, otherwise),
                };
                let (Kind::Compare(Compare::In), [key, bins]) = (&test.kind, &test.parts[..]) else { return None };
                let bins = bins.method_call().filter(|(_, name, _)| *name == "keys").map_or(bins, |(bins, ..)| bins);
                let (target, amount) = self.first_or_later(present, absent)?;
                site(&target, Adds::Amount(amount))
                    .filter(|_| target.same(&bins.clone().join(Kind::Index, key.clone())))
            }
            (Kind::Try(_), [body, handler, otherwise], _) if otherwise.is_empty_block() => {
                let absent = handler
                    .parts
                    .first()
                    .filter(|first| first.kind == Kind::If)
                    .map_or(handler, |first| &first.parts[1]);
                let (target, amount) = self.first_or_later(body, absent)?;
                site(&target, Adds::Amount(amount))
            }
            _ => None,
        }
    }

    /// `h[k] += a` where the key is present and `h[k] = a` where it is not, or nothing and `h[k] = 0`.
    fn first_or_later(&self, present: &Node, absent: &Node) -> Option<(Node, Node)> {
        let [first] = &absent.parts[..] else { return None };
        let (Kind::Assign, [target, amount]) = (&first.kind, &first.parts[..]) else { return None };
        let agrees = match &present.parts[..] {
            [] => is_zero(amount),
            [later] => addition(later).is_some_and(|(other, added)| other.same(target) && added.same(amount)),
            _ => false,
        };
        (agrees && target.kind == Kind::Index && !self.acts(target)).then(|| (target.clone(), amount.clone()))
    }

    /// The outermost sites among the statements of `code`.
    pub(super) fn sites(&self, code: &Node, found: &mut Vec<Site>) {
        for part in code.parts.iter().filter(|_| code.kind != Kind::Show) {
            match self.site(part).filter(|_| code.kind == Kind::Block) {
                Some(site) => found.push(site),
                None => self.sites(part, found),
            }
        }
    }
}
