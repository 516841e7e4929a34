//! What a piece of code does, with all that it calls.

use std::collections::BTreeSet;
use std::rc::Rc;

use smallvec::{SmallVec, smallvec};

use super::{Event, Flow, Objects, Place};
use crate::syntax::Tree;
use crate::tree::{FunctionRef, Home, Kind, Node, Var};

#[derive(Default)]
pub struct Effects {
    pub functions: BTreeSet<FunctionRef>,
    /// The library's functions that are called.
    pub library: BTreeSet<Var>,
    pub draws: bool,
    /// Places in objects.
    pub reads: BTreeSet<Place>,
    /// Only what outlives the code: neither the locals of its callees, nor objects that it made itself.
    pub writes: BTreeSet<Place>,
    /// The objects of [`Event::Touch`].
    pub touched: Objects,
    pub exposure: Exposure,
}

#[derive(Clone, Default)]
pub struct Exposure {
    /// The variables that may be read before they are bound.
    pub exposed: BTreeSet<Var>,
    /// The variables that are surely bound at the end.
    pub bound: BTreeSet<Var>,
}

impl Node {
    /// Like [`Node::all`], but without what is only shown.
    pub fn running(&self) -> impl Iterator<Item = &Self> {
        let mut stack: SmallVec<[&Self; 16]> = smallvec![self];
        std::iter::from_fn(move || {
            let node = stack.pop()?;
            if node.kind != Kind::Show {
                stack.extend(node.parts.iter().rev());
            }
            Some(node)
        })
    }
}

impl Flow {
    fn own_events(&self, node: &Node) -> BTreeSet<Event> {
        let mut events = BTreeSet::new();
        for inner in node.running() {
            events.extend(self.events(inner).iter().cloned());
            events.extend(inner.binds().into_iter().map(|var| Event::Write(Place::Variable(var))));
        }
        events
    }

    fn function_events(&self, tree: &Tree, function: FunctionRef) -> Rc<BTreeSet<Event>> {
        let events = || {
            let own = Home::Local(tree[function].scope);
            let mut events = self.own_events(&tree[function].body);
            events.retain(|event| !matches!(event, &Event::Write(Place::Variable(var)) if tree[var].home == own));
            Rc::new(events)
        };
        self.effects.borrow_mut().entry(function).or_insert_with(events).clone()
    }

    pub fn effects(&self, tree: &Tree, node: &Node) -> Effects {
        let mut effects = Effects { exposure: self.exposure(tree, node), ..Effects::default() };
        let own = Rc::new(self.own_events(node));
        let mut pending = vec![own.clone()];
        while let Some(events) = pending.pop() {
            for event in &*events {
                match event {
                    Event::Read(Place::Variable(_)) | Event::Pass(_) => {}
                    Event::Read(place) => effects.reads.extend([place.clone()]),
                    Event::Write(place) => effects.writes.extend([place.clone()]),
                    Event::Touch(object) => effects.touched.extend([*object]),
                    Event::Library(var) => effects.library.extend([*var]),
                    Event::Draw => effects.draws = true,
                    Event::Call(function) if effects.functions.insert(*function) => {
                        pending.push(self.function_events(tree, *function))
                    }
                    Event::Call(_) => {}
                }
            }
        }
        let exposed = &effects.exposure.exposed;
        let mut older = None;
        effects.writes.retain(|place| match (place, place.object()) {
            (_, Some(object)) => older.get_or_insert_with(|| self.reachable(exposed)).contains(&object),
            (&Place::Variable(var), _) => {
                let called = |function: &FunctionRef| tree[var].home == Home::Local(tree[*function].scope);
                own.contains(&Event::Write(place.clone()))
                    || exposed.contains(&var)
                    || !effects.functions.iter().any(called)
            }
            _ => true,
        });
        effects
    }

    pub fn exposure(&self, tree: &Tree, node: &Node) -> Exposure {
        let mut walk = Walk {
            flow: self,
            tree,
            exposed: BTreeSet::new(),
            bound: Some(BTreeSet::new()),
            left: None,
            returned: None,
        };
        walk.visit(node);
        let bound = meet(meet(walk.bound, walk.left), walk.returned);
        Exposure { exposed: walk.exposed, bound: bound.unwrap_or_default() }
    }

    fn function_exposure(&self, tree: &Tree, function: FunctionRef) -> Rc<Exposure> {
        let own = Home::Local(tree[function].scope);
        let known = self.exposures.borrow().get(&function).cloned();
        match known {
            Some(Some(exposure)) => exposure,
            // Inside a recursion, count whatever the function or its callees mention.
            Some(None) => {
                let (mut functions, mut exposed, mut next) = (vec![function], BTreeSet::new(), 0);
                while let Some(&function) = functions.get(next) {
                    next += 1;
                    exposed.extend(tree[function].body.running().filter_map(Node::variable));
                    for event in &*self.function_events(tree, function) {
                        if let Event::Call(callee) = event
                            && !functions.contains(callee)
                        {
                            functions.push(*callee);
                        }
                    }
                }
                exposed.retain(|&var| {
                    !tree.in_library(var) && !functions.iter().any(|&it| tree[var].home == Home::Local(tree[it].scope))
                });
                exposed.retain(|&var| tree[var].name.is_some());
                Rc::new(Exposure { exposed, bound: BTreeSet::new() })
            }
            None => {
                self.exposures.borrow_mut().insert(function, None);
                let mut exposure = self.exposure(tree, &tree[function].body);
                exposure.exposed.retain(|&var| tree[var].home != own);
                exposure.bound.retain(|&var| tree[var].home != own);
                let exposure = Rc::new(exposure);
                self.exposures.borrow_mut().insert(function, Some(exposure.clone()));
                exposure
            }
        }
    }
}

/// What is surely bound at a point; `None` if the point cannot be reached.
type Bound = Option<BTreeSet<Var>>;

fn meet(a: Bound, b: Bound) -> Bound {
    match (a, b) {
        (Some(a), Some(b)) => Some(&a & &b),
        (a, b) => a.or(b),
    }
}

struct Walk<'a> {
    flow: &'a Flow,
    tree: &'a Tree,
    exposed: BTreeSet<Var>,
    bound: Bound,
    /// At the `break` and `continue` statements of the innermost loop.
    left: Bound,
    returned: Bound,
}

impl Walk<'_> {
    fn read(&mut self, var: Var) {
        if self.bound.as_ref().is_some_and(|bound| !bound.contains(&var)) && !self.tree.in_library(var) {
            self.exposed.insert(var);
        }
    }

    fn bind(&mut self, vars: impl IntoIterator<Item = Var>) {
        if let Some(bound) = &mut self.bound {
            bound.extend(vars);
        }
    }

    /// Code that may be skipped. Gives what is bound at its end.
    fn maybe(&mut self, visit: impl FnOnce(&mut Self)) -> Bound {
        let before = self.bound.clone();
        visit(self);
        std::mem::replace(&mut self.bound, before)
    }

    fn target(&mut self, target: &Node) {
        if target.kind != Kind::Tuple {
            target.parts.iter().for_each(|part| self.visit(part));
        }
        self.bind(target.targets());
    }

    fn visit(&mut self, node: &Node) {
        match (&node.kind, &node.parts[..]) {
            (Kind::Show, _) => return,
            (&Kind::Variable(var), _) => self.read(var),
            (Kind::Assign, [target, value]) => {
                self.visit(value);
                self.target(target);
            }
            (Kind::Update(_), [target, value]) => {
                self.visit(target);
                self.visit(value);
                self.bind(target.targets());
            }
            (Kind::If, [test, then, otherwise]) => {
                self.visit(test);
                self.bound = meet(self.maybe(|this| this.visit(then)), self.maybe(|this| this.visit(otherwise)));
            }
            (Kind::While | Kind::For, [head @ .., body, otherwise]) => {
                head.last().into_iter().for_each(|items| self.visit(items));
                let outer = self.left.take();
                self.maybe(|this| {
                    head.iter().rev().skip(1).for_each(|target| this.target(target));
                    this.visit(body);
                });
                let left = std::mem::replace(&mut self.left, outer);
                if head[0].constant().and_then(|test| test.number()).is_some_and(|test| !test.is_zero()) {
                    self.bound = None;
                }
                self.visit(otherwise);
                self.bound = meet(self.bound.take(), left);
            }
            (&Kind::Try(var), [body, handler, otherwise]) => {
                let quiet = self.maybe(|this| [body, otherwise].into_iter().for_each(|part| this.visit(part)));
                self.bind([var]);
                self.visit(handler);
                self.bound = meet(quiet, self.bound.take());
            }
            (Kind::Finally, [body, cleanup]) => {
                let cleaned = self.maybe(|this| this.visit(cleanup));
                self.visit(body);
                self.bound = self.bound.take().zip(cleaned).map(|(bound, cleaned)| &bound | &cleaned);
            }
            (Kind::Round, [body]) => {
                let outer = self.left.take();
                self.visit(body);
                self.bound = meet(self.bound.take(), std::mem::replace(&mut self.left, outer));
            }
            (Kind::Break | Kind::Continue, _) => self.left = meet(self.left.take(), self.bound.take()),
            (Kind::Return, [value]) => {
                self.visit(value);
                self.returned = meet(self.returned.take(), self.bound.take());
            }
            (Kind::Raise, [exception]) => {
                self.visit(exception);
                self.bound = None;
            }
            (_, parts) => parts.iter().for_each(|part| self.visit(part)),
        }
        let mut bound = None;
        for event in self.flow.events(node) {
            match *event {
                Event::Read(Place::Variable(var)) => self.read(var),
                Event::Call(function) => {
                    let exposure = self.flow.function_exposure(self.tree, function);
                    exposure.exposed.iter().for_each(|&var| self.read(var));
                    bound = meet(bound, Some(exposure.bound.clone()));
                }
                _ => {}
            }
        }
        self.bind(bound.into_iter().flatten());
    }
}
