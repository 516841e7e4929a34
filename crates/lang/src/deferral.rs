//! A loop that draws each entry of a list afresh may leave the entries until the list is read.
//!
//! Each round still runs, so that its faults are found. But the compiler may drop its entry, and put in its place a
//! function that runs the round again. Nothing can tell, as long as a round changes nothing, surely ends, catches
//! nothing, and reads only values that are passed to that function or never change.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::Span;
use crate::advice::among;
use crate::flow::{Effects, Object, Place};
use crate::study::Study;
use crate::tree::{Collection, FunctionRef, Home, Kind, Node, Scope, Var};

/// What holds for the whole play.
struct Facts {
    /// The globals that are bound once, outside any loop.
    steady: BTreeSet<Var>,
    /// The attributes of classes and modules that are assigned to. The compiler takes those objects for constants.
    assigned: BTreeSet<Place>,
}

/// A loop's body, which ends by adding an entry to a list on every path.
struct Round {
    /// One of the statements that add it.
    addition: Node,
    effects: Effects,
    /// The variables that it binds for its own use.
    own: BTreeSet<Var>,
}

/// The entry that a statement adds to a list.
fn entry(statement: &Node) -> Option<&Node> {
    match (&statement.kind, &statement.parts[..], statement.method_call()) {
        (Kind::Emit(_), [entry], _) => Some(entry),
        (_, _, Some((list, "append", [entry]))) if list.variable().is_some() => Some(entry),
        _ => None,
    }
    .filter(|entry| !matches!(entry.kind, Kind::Keyword(_) | Kind::Spread | Kind::SpreadKeywords))
}

/// Visits the last statement of each path through `node`.
fn each_last(node: &mut Node, visit: &mut impl FnMut(&mut Node)) {
    match (&node.kind, &mut node.parts[..]) {
        (Kind::Block, [.., last]) => each_last(last, visit),
        (Kind::If, [_, branches @ ..]) => branches.iter_mut().for_each(|branch| each_last(branch, visit)),
        _ => visit(node),
    }
}

/// `body` with what `give` makes of each entry, in place of adding it.
fn giving(body: &Node, give: impl Fn(Node) -> Node) -> Node {
    let mut body = body.clone();
    each_last(&mut body, &mut |last| {
        if let Some(entry) = entry(last) {
            *last = give(entry.clone());
        }
    });
    body
}

impl Study {
    /// Rewrites the loops of `top`, and of the functions that it calls.
    pub fn defer_entries(&mut self, top: &mut Node) {
        let functions = self.effects(top).functions;
        let bodies = functions.iter().map(|&function| &*self.tree[function].body).chain([&*top]);
        let nodes: Vec<_> = bodies.flat_map(Node::running).collect();
        if nodes.iter().any(|node| matches!(node.kind, Kind::Try(_))) || !nodes.iter().any(|it| entry(it).is_some()) {
            return;
        }
        let facts = self.facts(top, &nodes);
        let rewritten: Vec<_> = functions
            .into_iter()
            .map(|function| (function, self.deferring(&self.tree[function].body.clone(), Some(function), &facts)))
            .collect();
        *top = self.deferring(top, None, &facts);
        rewritten.into_iter().for_each(|(function, body)| *self.tree.body_mut(function) = body);
    }

    fn facts(&self, top: &Node, nodes: &[&Node]) -> Facts {
        let mut writes = FxHashMap::<Place, usize>::default();
        nodes.iter().flat_map(|node| self.flow.writes(node)).for_each(|place| *writes.entry(place).or_default() += 1);
        let bound = top.parts.iter().filter(|statement| statement.kind == Kind::Assign).flat_map(Node::binds);
        let is_steady =
            |&var: &Var| writes[&Place::Variable(var)] == 1 && matches!(self.tree[var].home, Home::Module(_));
        let steady = bound.filter(is_steady).collect();
        let is_shared = |object| matches!(self.flow.object(object), Object::Class(_) | Object::Module(_));
        Facts { steady, assigned: writes.into_keys().filter(|place| place.object().is_some_and(is_shared)).collect() }
    }

    /// `code`, which is the body of `function` or else the top, with its loops rewritten.
    fn deferring(&mut self, code: &Node, function: Option<FunctionRef>, facts: &Facts) -> Node {
        let mut unbound = self.flow.exposure(&self.tree, code).exposed;
        let parameters: Vec<Var> = match function {
            Some(function) => self.tree[function].parameters.iter().map(|&(_, var)| var).collect(),
            None => self.given.iter().map(|&(_, var)| var).collect(),
        };
        unbound.retain(|var| !parameters.contains(var) && !facts.steady.contains(var));
        let mut code = code.clone();
        self.defer_within(&mut code, function, &unbound, facts);
        code
    }

    fn defer_within(&mut self, node: &mut Node, function: Option<FunctionRef>, unbound: &BTreeSet<Var>, facts: &Facts) {
        match (&node.kind, &mut node.parts[..]) {
            (Kind::Collect(collection, _), _) if *collection != Collection::List => return,
            (Kind::For | Kind::While, [.., body, _]) => {
                let round = self.round(body, facts).filter(|it| it.effects.exposure.exposed.is_disjoint(unbound));
                if let Some(round) = round {
                    return *body = self.deferred(body, round, function, facts);
                }
            }
            _ => {}
        }
        node.parts.iter_mut().for_each(|part| self.defer_within(part, function, unbound, facts));
    }

    fn round(&self, body: &Node, facts: &Facts) -> Option<Round> {
        let mut lasts = Vec::new();
        each_last(&mut body.clone(), &mut |last| lasts.push(last.clone()));
        let addition = lasts.first()?.clone();
        let is_alike = |last: &Node| {
            entry(last).is_some()
                && last.kind == addition.kind
                && (last.kind != Kind::Call || last.parts[0].same(&addition.parts[0]))
        };
        if !lasts.iter().all(is_alike) {
            return None;
        }
        let rest = giving(body, |entry| entry);
        let (effects, bound) = (self.effects(&rest), rest.running().flat_map(Node::binds).collect::<BTreeSet<_>>());
        let is_straight = |node: &Node| match node.kind {
            Kind::While | Kind::Yield | Kind::Function(_) | Kind::Class(_) | Kind::Unbind(_) => false,
            _ => self.tree.library_name(node).is_none_or(|name| !among("count cycle iter repeat", name)),
        };
        let is_plain_helper = |&helper: &FunctionRef| {
            let (function, inner) = (&self.tree[helper], self.effects(&self.tree[helper].body));
            let is_fixed =
                |var: &Var| self.tree[*var].home == Home::Local(function.scope) || facts.steady.contains(var);
            function.body.running().all(is_straight)
                && !inner.functions.contains(&helper)
                && inner.exposure.exposed.iter().all(is_fixed)
        };
        let leaves = |node: &Node| matches!(node.kind, Kind::Break | Kind::Continue | Kind::Return);
        let collected = |node: &Node| if let Kind::Collect(_, var) = node.kind { Some(var) } else { None };
        let collected: Vec<_> = rest.running().filter_map(collected).collect();
        let adds_elsewhere = |node: &Node| matches!(node.kind, Kind::Emit(var) if !collected.contains(&var));
        let is_closed = effects.draws
            && rest.running().all(|node| is_straight(node) && !leaves(node) && !adds_elsewhere(node))
            && effects.functions.iter().all(is_plain_helper)
            && effects.writes.iter().all(|place| matches!(place, Place::Variable(var) if bound.contains(var)))
            && effects.reads.is_disjoint(&facts.assigned)
            && effects.exposure.exposed.is_disjoint(&bound)
            && bound.iter().all(|&var| !self.tree[var].volatile && !facts.steady.contains(&var));
        let inner = rest.running().filter(|node| matches!(node.kind, Kind::Collect(..)));
        let inner: BTreeSet<_> = inner.flat_map(Node::running).flat_map(Node::binds).collect();
        is_closed.then(|| Round { addition, own: &bound - &inner, effects })
    }

    fn deferred(&mut self, body: &Node, round: Round, function: Option<FunctionRef>, facts: &Facts) -> Node {
        let Round { mut addition, effects, own } = round;
        let (span, scope) = (body.span, function.map_or(Scope::TOP, |function| self.tree[function].scope));
        let [entry, place] = [(); 2].map(|()| self.tree.new_variable(None, Home::Local(scope)));
        let (steady, passed): (Vec<Var>, Vec<Var>) =
            effects.exposure.exposed.iter().partition(|var| facts.steady.contains(var));

        let renamed: FxHashMap<Var, Var> = passed.iter().chain(&own).map(|&var| (var, self.temporary())).collect();
        let mut again = giving(body, |entry| Kind::Return.with([entry], span));
        again.rewrite(&mut |node| match node.variable().and_then(|var| renamed.get(&var)) {
            Some(&new) => node.kind = Kind::Variable(new),
            None if node.kind == Kind::Show => node.parts.clear(),
            None => {}
        });
        let parameters: Vec<_> = passed.iter().map(|var| (self.tree.name(*var).into(), renamed[var])).collect();
        let again = Kind::Function(self.top_level("<round>", false, &parameters, again)).at(span);

        let tuple = |vars: &[Var]| Kind::Tuple.with(vars.iter().map(|var| var.at(span)).collect::<Vec<_>>(), span);
        // The compiler knows a draw by where its text starts, and no draw starts at the end of the body.
        let end = Span { start: span.end, ..span };
        let defer = self.tree.library("_stand_ins", "_defer", end);
        let ask = place.assign(defer.call([entry.at(span), again, tuple(&passed), tuple(&steady)]));
        // What the round worked out has nothing to do with the new entry, so any use of it must refute that.
        let forget = own.iter().map(|var| var.assign(place.at(span).attribute("_label").call([])));
        let replace = Node::block([entry.assign(place.at(span))].into_iter().chain(forget), span);
        let intrinsic = |name: &str| Kind::Intrinsic(name.into()).at(span);
        let replace = replace.only_if(intrinsic("_stands_in").call([place.at(span)]));
        let offer = Node::block([ask, replace], span).only_if(intrinsic("_defers").call([]));
        addition.parts.pop();
        addition.parts.push(entry.at(span));
        Node::block([giving(body, |value| entry.assign(value)), offer, addition], span)
    }
}
