//! The kind of a model, from the calls that its entry can reach.

use crate::advice::among;
use crate::bytecode::Name;
use crate::flow::{Event, Place};
use crate::study::Study;
use crate::tree::{self, Home, Node};
use crate::{Error, Fault, Kind, Span};

pub struct Uses {
    pub kind: Kind,
    pub chance: bool,
    pub require: bool,
    pub maximizes: bool,
    pub minimizes: bool,
    pub sees: Vec<Name>,
}

impl Study {
    /// `trials` says that the code is a trial loop's.
    pub(super) fn uses(&self, code: &Node, trials: bool) -> Result<Uses, Error> {
        let functions = self.effects(code).functions;
        let bodies = functions.iter().map(|&function| &*self.tree[function].body).chain([code]);
        let nodes: Vec<_> = bodies.flat_map(Node::running).collect();
        self.check_caches(&nodes)?;
        let mut calls: Vec<(&str, Span)> = Vec::new();
        for node in &nodes {
            for event in self.flow.events(node) {
                match *event {
                    Event::Draw => calls.push(("chance", node.span)),
                    Event::Library(var)
                        if among("choose maximize minimize each require impartial", self.tree.name(var)) =>
                    {
                        calls.push((self.tree.name(var), node.span));
                    }
                    _ => {}
                }
            }
        }
        calls.sort_by_key(|(_, span)| (span.file, span.start));
        let kind_of = |name| match name {
            "choose" => Some(Kind::Duel),
            "maximize" | "minimize" => Some(Kind::Score),
            "each" => Some(Kind::Count),
            "impartial" => Some(Kind::Impartial),
            _ => None,
        };
        let first = calls.iter().find_map(|call| Some((kind_of(call.0)?, *call)));
        if let Some((kind, (name, span))) = first {
            let fits = |other| match other {
                "chance" => matches!(kind, Kind::Duel | Kind::Score),
                "require" => kind == Kind::Count,
                _ => kind_of(other) == Some(kind),
            };
            if let Some(&(other, place)) = calls.iter().find(|(other, _)| !fits(other)) {
                let shown = if other == "chance" { "a random draw".to_owned() } else { format!("`{other}`") };
                return Err(self.tree.fault(Fault {
                    message: format!("one model cannot use both `{name}` and {shown}"),
                    places: vec![
                        (place, format!("{shown} is used here")),
                        (span, format!("this makes the model's kind `{}`", kind.name())),
                    ],
                    help: Some(remedy(kind, other).to_owned()),
                }));
            }
            if trials {
                let fault = Fault::new(format!("a trial loop cannot use `{name}`"), span);
                return Err(self
                    .tree
                    .fault(fault.with_help("name a function that plays once as the entry: `FILE:NAME`")));
            }
        }
        let has = |name| calls.iter().any(|call| call.0 == name);
        let kind = first.map_or(Kind::Chance, |(kind, _)| kind);
        let sees = if has("chance") && kind != Kind::Chance { self.drawn_variables(&nodes) } else { Vec::new() };
        Ok(Uses {
            kind,
            chance: has("chance"),
            require: has("require"),
            maximizes: has("maximize"),
            minimizes: has("minimize"),
            sees,
        })
    }

    /// A play remembers only some results, which makes no difference only for a function that draws and changes nothing.
    fn check_caches(&self, nodes: &[&Node]) -> Result<(), Error> {
        for call in nodes.iter().filter(|node| node.kind == tree::Kind::Call) {
            let decorator = call.parts[0]
                .all()
                .any(|it| self.tree.library_name(it).is_some_and(|name| among("cache lru_cache", name)));
            for argument in call.parts[1..].iter().filter(|_| decorator) {
                for function in self.flow.functions(self.flow.values(argument)) {
                    let effects = self.effects(&self.tree[function].body);
                    let outer = |place: &Place| matches!(place, &Place::Variable(var) if matches!(self.tree[var].home, Home::Module(_)));
                    if self.branches(&effects) || effects.writes.iter().any(outer) {
                        let fault = Fault::new("a cached function cannot draw, choose or change a global", call.span);
                        return Err(self
                            .tree
                            .fault(fault.with_help("remove the cache: equal states are solved only once anyway")));
                    }
                }
            }
        }
        Ok(())
    }

    /// The variables that are assigned a draw, or something from a shuffled list.
    fn drawn_variables(&self, nodes: &[&Node]) -> Vec<Name> {
        let draws = nodes.iter().filter(|node| self.flow.events(node).contains(&Event::Draw));
        let shuffled: Vec<Place> = draws.flat_map(|node| self.flow.writes(node)).collect();
        let mut found = Vec::new();
        for node in nodes {
            let (target, value) = match (&node.kind, &node.parts[..], node.method_call()) {
                (tree::Kind::Assign | tree::Kind::Update(_) | tree::Kind::For, [target, value, ..], _) => {
                    (target, value)
                }
                (_, _, Some((list, "append" | "add" | "extend", [value]))) => (list, value),
                _ => continue,
            };
            let effects = self.effects(value);
            if effects.draws || shuffled.iter().any(|place| effects.reads.contains(place)) {
                let targets =
                    if target.kind == tree::Kind::Tuple { &target.parts[..] } else { std::slice::from_ref(target) };
                found.extend(targets.iter().filter_map(|target| Some((target.span, self.written_name(target)?))));
            }
        }
        found.sort_by_key(|(span, _)| (span.file, span.start));
        let mut names: Vec<Name> = Vec::new();
        found
            .into_iter()
            .for_each(|(_, name)| names.extend(Some(name).filter(|name| !names.contains(name) && &**name != "_")));
        names
    }

    fn written_name(&self, target: &Node) -> Option<Name> {
        match &target.kind {
            tree::Kind::Variable(var) => self.tree[*var].name.clone(),
            tree::Kind::Attribute(name) => Some(name.clone()),
            tree::Kind::Index => self.written_name(&target.parts[0]),
            _ => None,
        }
    }
}

fn remedy(kind: Kind, other: &str) -> &'static str {
    match (kind, other) {
        (Kind::Duel | Kind::Score, "require") => {
            "`require` is for chance and counts: leave out the options that are not allowed"
        }
        (Kind::Count, "chance") => "a count has no chance: use `each` for every branch, or draws for all of them",
        (Kind::Impartial, _) | (_, "impartial") => {
            "an impartial game only yields its options: write the whole game with `choose`"
        }
        (Kind::Count, _) | (_, "each") => "a count has no players: use `each` for every branch, or for none",
        _ => "use `choose` for a game with a winner, or `maximize` and `minimize` for one with a score",
    }
}
