//! What each part of the model's own code may read, change and call.
//!
//! This is a points-to analysis that ignores the order of statements and names each object by the place that makes
//! it. The library is not analysed: [`library`] describes it by the names of its functions.

mod attributes;
mod calls;
mod evaluate;
mod library;
mod summary;

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::bytecode::{ModuleId, Name};
use crate::syntax::Tree;
use crate::tree::{FunctionRef, Node, NodeId, Var};
pub use summary::{Effects, Exposure};

/// An index into the table of [`Object`]s.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Obj(u32);
/// What a value may be. Numbers, bools and `None` are not tracked.
pub type Objects = BTreeSet<Obj>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Object {
    Text,
    /// Something from outside the library, or computed from such a thing.
    Foreign {
        reports: bool,
        draws: bool,
    },
    Library(Var),
    Module(ModuleId),
    /// A generator of random numbers.
    Random,
    Function(FunctionRef),
    /// A function with its first argument.
    Bound(FunctionRef, Obj),
    /// A method of one of the library's objects.
    Method(Obj, Name),
    Class(NodeId),
    /// With its class.
    Instance(NodeId, Obj),
    /// What `super()` gives: the class to look above, and the instance.
    Super(Obj, Obj),
    /// A list, set or dict that is written out or built by a comprehension.
    Display(NodeId),
    Tuple(NodeId),
    Generator(NodeId),
    /// What the library or an operator makes, and at depth 1 what it puts inside.
    Made(NodeId, u8),
    /// What `dataclasses.field` gives. Its items are the factories.
    Field(NodeId),
    /// The value of an argument.
    Given(Var),
}

/// Where a value can be kept.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Place {
    Variable(Var),
    Field(Obj, Name),
    /// Any item of a container.
    Items(Obj),
    /// The item at a fixed string, or a fixed position of a tuple.
    Key(Obj, Name),
}

/// What a node itself does, apart from reading and binding variables by name.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Event {
    Read(Place),
    Write(Place),
    /// A change to items on the side: by a lookup in a `defaultdict`, or to the rows of an array that is written to.
    Touch(Obj),
    Call(FunctionRef),
    /// A call of the library's function.
    Library(Var),
    Draw,
    /// The node is the argument for this parameter.
    Pass(Var),
}

/// How an object that the library makes differs from a list.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Nature {
    /// A loop uses it up.
    Iterator,
    /// Its slices and rows share its items.
    Array,
    /// A lookup may add a key.
    DefaultDict,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Slot {
    Place(Place),
    /// The items that were stored under keys that are not fixed.
    Loose(Obj),
    Result(FunctionRef),
    Bases(Obj),
}

#[derive(Default)]
pub struct Flow {
    objects: Vec<Object>,
    numbers: FxHashMap<Object, Obj>,
    slots: FxHashMap<Slot, Objects>,
    /// The places inside each object.
    inside: FxHashMap<Obj, Vec<Place>>,
    values: FxHashMap<NodeId, Objects>,
    events: FxHashMap<NodeId, Vec<Event>>,
    effects: RefCell<FxHashMap<FunctionRef, Rc<BTreeSet<Event>>>>,
    exposures: RefCell<FxHashMap<FunctionRef, Option<Rc<Exposure>>>>,
}

struct Analysis<'a> {
    tree: &'a mut Tree,
    flow: Flow,
    changed: bool,
    /// The functions that this pass has been through.
    visited: FxHashSet<FunctionRef>,
    /// The functions being evaluated, innermost last.
    stack: Vec<FunctionRef>,
    /// The names that each class annotates, its bases' first.
    annotated: FxHashMap<Obj, Vec<Name>>,
    natures: FxHashSet<(Obj, Nature)>,
}

impl Place {
    pub fn object(&self) -> Option<Obj> {
        match self {
            Self::Variable(_) => None,
            Self::Field(object, _) | Self::Items(object) | Self::Key(object, _) => Some(*object),
        }
    }

    /// Without the distinction between keys.
    pub fn coarse(&self) -> Self {
        if let Self::Key(object, _) = self { Self::Items(*object) } else { self.clone() }
    }
}

impl Flow {
    /// `given` names the variables that arguments may set.
    pub fn new(tree: &mut Tree, given: &[&str]) -> Self {
        let statements = std::mem::take(&mut tree.statements);
        let (flow, visited, stack, annotated, natures) = Default::default();
        let mut analysis = Analysis { tree, flow, changed: true, visited, stack, annotated, natures };
        for var in (0..analysis.tree.variables.len() as u32).map(Var) {
            if given.contains(&analysis.tree.name(var)) && !analysis.tree.in_library(var) {
                let value = analysis.one(Object::Given(var));
                analysis.put(Place::Variable(var), &value);
            }
        }
        while std::mem::take(&mut analysis.changed) {
            analysis.visited.clear();
            statements.iter().for_each(|statement| drop(analysis.evaluate(statement)));
            (0..analysis.tree.functions.len() as u32).for_each(|function| analysis.visit(FunctionRef(function)));
        }
        analysis.tree.statements = statements;
        analysis.flow
    }

    pub fn object(&self, object: Obj) -> &Object {
        &self.objects[object.0 as usize]
    }

    pub fn values(&self, node: &Node) -> impl Iterator<Item = Obj> {
        self.values.get(&node.id).into_iter().flatten().copied()
    }

    pub fn may_be(&self, node: &Node, test: impl Fn(&Object) -> bool) -> bool {
        self.values(node).any(|object| test(self.object(object)))
    }

    pub fn events(&self, node: &Node) -> &[Event] {
        self.events.get(&node.id).map_or(&[], Vec::as_slice)
    }

    /// The places that the node itself reads, a variable included.
    pub fn reads(&self, node: &Node) -> impl Iterator<Item = Place> + use<'_> {
        let places = self.events(node).iter();
        let places = places.filter_map(|event| if let Event::Read(place) = event { Some(place.clone()) } else { None });
        places.chain(node.variable().map(Place::Variable))
    }

    /// The places that the node itself writes, the variables that it binds included.
    pub fn writes(&self, node: &Node) -> impl Iterator<Item = Place> + use<'_> {
        let places = self.events(node).iter();
        let places =
            places.filter_map(|event| if let Event::Write(place) = event { Some(place.clone()) } else { None });
        places.chain(node.binds().into_iter().map(Place::Variable))
    }

    /// The parameters that the node is an argument for.
    pub fn parameters(&self, node: &Node) -> impl Iterator<Item = Var> + use<'_> {
        self.events(node).iter().filter_map(|event| if let Event::Pass(var) = event { Some(*var) } else { None })
    }

    /// The model's functions among the objects.
    pub fn functions(&self, objects: impl IntoIterator<Item = Obj>) -> impl Iterator<Item = FunctionRef> {
        objects.into_iter().filter_map(|it| if let Object::Function(id) = self.object(it) { Some(*id) } else { None })
    }

    pub fn held(&self, place: &Place) -> impl Iterator<Item = Obj> + use<'_> {
        self.slots.get(&Slot::Place(place.clone())).into_iter().flatten().copied()
    }

    pub fn inside(&self, object: Obj) -> &[Place] {
        self.inside.get(&object).map_or(&[], Vec::as_slice)
    }

    /// The objects, and all that can be reached from them.
    pub fn closure(&self, objects: impl IntoIterator<Item = Obj>) -> Objects {
        let (mut found, mut pending) = (Objects::new(), Vec::from_iter(objects));
        while let Some(object) = pending.pop() {
            if found.insert(object) {
                pending.extend(self.inside(object).iter().flat_map(|place| self.held(place)));
                pending.extend(self.slots.get(&Slot::Bases(object)).into_iter().flatten());
                if let Object::Instance(_, inner) | Object::Bound(_, inner) | Object::Method(inner, _) =
                    self.object(object)
                {
                    pending.push(*inner);
                }
            }
        }
        found
    }

    pub fn reachable<'a>(&self, variables: impl IntoIterator<Item = &'a Var>) -> Objects {
        self.closure(variables.into_iter().flat_map(|&var| self.held(&Place::Variable(var))))
    }

    /// Records a call that was not in the source: of `function`, through whatever its decorators made of it.
    pub fn note_call(&mut self, tree: &Tree, call: &Node, function: FunctionRef) {
        let held = call.parts[0].variable().into_iter().flat_map(|var| self.held(&Place::Variable(var)));
        let wrappers = self.functions(held);
        let wrappers: Vec<_> = wrappers.filter(|&wrapper| tree[wrapper].name != tree[function].name).collect();
        self.events.insert(call.id, wrappers.into_iter().chain([function]).map(Event::Call).collect());
    }

    /// Records that a new variable, which `mention` reads, holds a new list.
    pub fn note_list(&mut self, var: Var, mention: &Node) {
        self.objects.push(Object::Display(crate::tree::Kind::List.at(mention.span).id));
        let list = Objects::from([Obj(self.objects.len() as u32 - 1)]);
        self.values.insert(mention.id, list.clone());
        self.slots.insert(Slot::Place(Place::Variable(var)), list);
    }

    /// Records that a new node has the value of any of `sources`.
    pub fn note_values(&mut self, node: &Node, sources: &[Node]) {
        let values = sources.iter().flat_map(|source| self.values(source)).collect();
        self.values.insert(node.id, values);
    }

    /// Records that a value is used as a label, whatever its type.
    pub fn note_label(&mut self, node: &Node) {
        self.objects.push(Object::Text);
        self.values.entry(node.id).or_default().insert(Obj(self.objects.len() as u32 - 1));
    }

    /// A new statement `list.append(entry)`.
    pub fn note_append(&mut self, list: Node, entry: Node) -> Node {
        let writes = self.values(&list).map(|list| Event::Write(Place::Items(list))).collect();
        let call = list.attribute("append").call([entry]);
        self.events.insert(call.id, writes);
        call
    }

    /// Call this after changing the bodies of functions.
    pub fn forget_summaries(&self) {
        self.effects.borrow_mut().clear();
        self.exposures.borrow_mut().clear();
    }
}

impl Analysis<'_> {
    fn number(&mut self, object: Object) -> Obj {
        let Flow { objects, numbers, .. } = &mut self.flow;
        *numbers.entry(object).or_insert_with_key(|object| {
            objects.push(object.clone());
            Obj(objects.len() as u32 - 1)
        })
    }

    fn one(&mut self, object: Object) -> Objects {
        [self.number(object)].into()
    }

    fn slot(&self, slot: &Slot) -> Objects {
        self.flow.slots.get(slot).cloned().unwrap_or_default()
    }

    fn get(&self, place: Place) -> Objects {
        self.slot(&Slot::Place(place))
    }

    fn fill(&mut self, slot: Slot, objects: &Objects) {
        let held = self.flow.slots.entry(slot).or_insert_with_key(|slot| {
            if let Slot::Place(place) = slot
                && let Some(object) = place.object()
            {
                self.flow.inside.entry(object).or_default().push(place.clone());
                self.changed = true;
            }
            Objects::new()
        });
        objects.iter().for_each(|&object| self.changed |= held.insert(object));
    }

    fn put(&mut self, place: Place, objects: &Objects) {
        self.fill(Slot::Place(place), objects);
    }

    /// Gives a nature to those of the objects that `node` makes.
    fn mark(&mut self, node: &Node, objects: &Objects, nature: Nature) {
        for &object in objects {
            if *self.flow.object(object) == Object::Made(node.id, 0) {
                self.changed |= self.natures.insert((object, nature));
            }
        }
    }

    fn those(&self, objects: &Objects, nature: Nature) -> Objects {
        objects.iter().copied().filter(|&object| self.natures.contains(&(object, nature))).collect()
    }

    fn note(&mut self, node: &Node, event: Event) {
        let events = self.flow.events.entry(node.id).or_default();
        if !events.contains(&event) {
            events.push(event);
        }
    }

    fn visit(&mut self, function: FunctionRef) {
        // Following calls at once saves passes; a function that is too deep for that is visited later in the pass.
        if self.stack.len() < 32 && self.visited.insert(function) {
            self.stack.push(function);
            self.evaluate(&self.tree[function].body.clone());
            self.stack.pop();
        }
    }
}
