//! What a trial changes that outlives it, and how to get there from a variable.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use crate::Span;
use crate::bytecode::Name;
use crate::flow::{Effects, Obj, Object, Objects, Place};
use crate::study::Study;
use crate::tree::{FunctionRef, Home, Kind, Node, NodeId, Var};

/// Deeper or more numerous paths than this are not followed, and what they lead to is refused.
const MAX_STEPS: usize = 5;
const MAX_VISITS: usize = 20_000;

#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    Field(Name),
    Key(Name),
    /// Each of these keys.
    Keys(Vec<Name>),
    /// Each key or index.
    Any,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Path {
    pub root: Var,
    pub steps: Vec<Step>,
    /// The places on the way, the root's first and the last one's excluded.
    pub through: Vec<Place>,
}

#[derive(Clone)]
pub struct Change {
    pub place: Place,
    /// The shortest ones. There are none if it is out of reach, as in a closure.
    pub paths: Vec<Path>,
}

/// The code of one trial.
pub struct TrialCode {
    pub body: Node,
    pub effects: Effects,
    /// The nodes that it can run.
    pub nodes: FxHashSet<NodeId>,
    /// The containers that it uses other than through fixed keys.
    loose: Objects,
}

impl Path {
    pub fn is_single(&self) -> bool {
        self.steps.iter().all(|step| matches!(step, Step::Field(_) | Step::Key(_)))
    }

    /// The path to the container or object that the last step is taken in.
    pub fn parent(&self) -> Self {
        Self { steps: self.steps[..self.steps.len().saturating_sub(1)].to_vec(), ..self.clone() }
    }

    /// The value of a single path, as an expression or a target.
    pub fn node(&self, span: Span) -> Node {
        self.steps.iter().fold(self.root.at(span), |object, step| match step {
            Step::Field(name) => object.attribute(name),
            Step::Key(key) => object.join(Kind::Index, Node::string(key, span)),
            _ => object,
        })
    }

    /// The root and the steps, as the functions of the library's `_script` take them.
    pub fn arguments(&self, span: Span) -> [Node; 2] {
        let keys =
            |keys: &[Name]| Kind::Tuple.with(keys.iter().map(|key| Node::string(key, span)).collect::<Vec<_>>(), span);
        let step = |step: &Step| {
            let (kind, what) = match step {
                Step::Field(name) => ("field", Node::string(name, span)),
                Step::Key(key) => ("key", Node::string(key, span)),
                Step::Keys(all) => ("keys", keys(all)),
                Step::Any => ("any", Node::none(span)),
            };
            Kind::Tuple.with([Node::string(kind, span), what], span)
        };
        [self.root.at(span), Kind::Tuple.with(self.steps.iter().map(step).collect::<Vec<_>>(), span)]
    }
}

impl TrialCode {
    /// The keys of a container are told apart only if the trial always names them.
    pub fn normal(&self, place: &Place) -> Place {
        if place.object().is_some_and(|object| self.loose.contains(&object)) { place.coarse() } else { place.clone() }
    }
}

impl Study {
    pub(super) fn trial_code(&self, body: Node) -> TrialCode {
        let effects = self.effects(&body);
        let nodes = self.nodes_run(&body, &effects).map(|node| node.id).collect();
        let touched = effects.reads.iter().chain(&effects.writes);
        let loose =
            touched.filter_map(|place| if let Place::Items(object) = place { Some(*object) } else { None }).collect();
        TrialCode { body, effects, nodes, loose }
    }

    pub(super) fn nodes_run<'a>(&'a self, code: &'a Node, effects: &'a Effects) -> impl Iterator<Item = &'a Node> {
        effects.functions.iter().map(|&function| &*self.tree[function].body).chain([code]).flat_map(Node::running)
    }

    /// What the node itself writes.
    pub(super) fn written(&self, code: &TrialCode, node: &Node) -> Vec<Place> {
        self.flow.writes(node).map(|place| code.normal(&place)).collect()
    }

    /// The expression that makes an object.
    pub(super) fn site_of(&self, object: Obj) -> Option<NodeId> {
        match *self.flow.object(object) {
            Object::Instance(site, _)
            | Object::Display(site)
            | Object::Tuple(site)
            | Object::Generator(site)
            | Object::Made(site, _) => Some(site),
            _ => None,
        }
    }

    pub(super) fn path_name(&self, path: &Path) -> String {
        let last = path
            .steps
            .iter()
            .rposition(|step| matches!(step, Step::Field(_) | Step::Key(_)))
            .map_or(0, |last| last + 1);
        path.steps[..last].iter().fold(self.tree.name(path.root).to_owned(), |name, step| match step {
            Step::Field(field) => format!("{name}.{field}"),
            Step::Key(key) => format!("{name}[{}]", crate::Datum::Str(key.to_string())),
            _ => format!("{name}[*]"),
        })
    }

    /// In the order of their variables, and outer places before those inside them.
    pub(super) fn changes(&self, code: &TrialCode, setup: &Node) -> Vec<Change> {
        let effects = self.effects(setup);
        let earlier: FxHashSet<_> = self.nodes_run(setup, &effects).map(|node| node.id).collect();
        let older = |object: Obj| {
            self.site_of(object).is_none_or(|site| earlier.contains(&site) || !code.nodes.contains(&site))
        };
        let exposed = &code.effects.exposure.exposed;
        let lasting = |place: &Place| match place {
            Place::Variable(var) => {
                let owns = |function: &FunctionRef| self.tree[*var].home == Home::Local(self.tree[*function].scope);
                exposed.contains(var)
                    && (!code.effects.functions.iter().any(owns)
                        || effects.functions.iter().any(owns)
                        || code.body.mentions(*var))
            }
            _ => place.object().is_some_and(older),
        };
        let written: BTreeSet<_> = code.effects.writes.iter().map(|place| code.normal(place)).filter(lasting).collect();
        let mut changes: Vec<Change> = Vec::new();
        let visible = |&&var: &&Var| !self.is_enclosed(var, &code.body, setup);
        let start = |&root: &Var| (Place::Variable(root), Path { root, steps: Vec::new(), through: Vec::new() });
        let mut queue: std::collections::VecDeque<_> = exposed.iter().filter(visible).map(start).collect();
        for _ in 0..MAX_VISITS {
            let Some((place, path)) = queue.pop_front() else { break };
            match changes.iter_mut().find(|change| change.place == place) {
                Some(change) if change.paths[0].steps.len() == path.steps.len() && !change.paths.contains(&path) => {
                    change.paths.push(path.clone())
                }
                None if written.contains(&place) => {
                    changes.push(Change { place: place.clone(), paths: vec![path.clone()] })
                }
                _ => {}
            }
            let through = [&path.through[..], std::slice::from_ref(&place)].concat();
            let fresh = |&object: &Obj| older(object) && !through.iter().any(|place| place.object() == Some(object));
            for object in self.flow.held(&place).filter(fresh).filter(|_| path.steps.len() < MAX_STEPS) {
                let own = written.iter().filter(|place| place.object() == Some(object));
                for inner in self.flow.inside(object).iter().chain(own).collect::<BTreeSet<_>>() {
                    let (loose, kind) = (code.loose.contains(&object), self.flow.object(object));
                    let step = match inner {
                        Place::Field(_, name)
                            if matches!(kind, Object::Instance(..) | Object::Class(_)) || written.contains(inner) =>
                        {
                            Step::Field(name.clone())
                        }
                        Place::Key(_, key) if !loose && !matches!(kind, Object::Tuple(_)) => Step::Key(key.clone()),
                        Place::Items(_)
                            if (loose || matches!(kind, Object::Tuple(_)))
                                && (kind.is_container() || written.contains(inner)) =>
                        {
                            Step::Any
                        }
                        _ => continue,
                    };
                    queue.push_back((
                        inner.clone(),
                        Path { root: path.root, steps: [&path.steps[..], &[step]].concat(), through: through.clone() },
                    ));
                }
            }
        }
        changes.sort_by_key(|change| (change.paths[0].root, change.paths[0].steps.len()));
        let missed: Vec<_> =
            written.into_iter().filter(|place| changes.iter().all(|change| change.place != *place)).collect();
        changes.extend(missed.into_iter().map(|place| Change { place, paths: Vec::new() }));
        changes
    }

    /// A variable of a function that has returned, which only its closures see.
    fn is_enclosed(&self, var: Var, body: &Node, setup: &Node) -> bool {
        matches!(self.tree[var].home, Home::Local(_)) && !setup.mentions(var) && !body.mentions(var)
    }
}
