//! Making sure that no trial can affect the next.
//!
//! What a trial both changes and reads must be overwritten before it is read, shuffled in full first, or put back as
//! it was. The order of the code suggests which; where that proves nothing, the model is made to check it.

use super::changes::{Change, TrialCode};
use super::{shape, sites};
use crate::advice::among;
use crate::bytecode::{Binary, Compare};
use crate::flow::{Effects, Event, Place};
use crate::study::Study;
use crate::tree::{FunctionRef, Kind, Node};
use crate::{Error, Fault, Span};

const HELP: &str =
    "set it afresh at the start of each trial; or put the whole run in a function, and name that: `FILE:NAME`";

/// Statements to go around the trial.
#[derive(Default)]
pub struct Guards {
    pub before: Vec<Node>,
    pub after: Vec<Node>,
    /// The places that hold a `Stale` when the trial starts, or that it empties first.
    pub overwritten: Vec<Place>,
    pub shuffled: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Access {
    /// With whether it is blind to the order of a list.
    Read(bool),
    Store,
    Empty,
    Shuffle,
    /// `+=` and `-=` of a number.
    Raise,
    Lower,
    Grow,
    Shrink,
    Reorder,
    Other,
    /// Any other draw, which may decide what is touched later.
    Draw,
}

struct Touch {
    access: Access,
    conditional: bool,
    span: Span,
}

impl Study {
    /// Copies the statements that reset variables at the end of a trial to its start.
    pub(super) fn reset_first(&self, body: &mut Node) {
        let effects = self.effects(body);
        let changing = |var: &_| effects.writes.contains(&Place::Variable(*var));
        let mut resets: Vec<Node> = Vec::new();
        for &var in effects.exposure.exposed.iter().filter(|var| changing(var) && !shape::skips(body)) {
            let mut user = Effects { reads: effects.reads.clone(), ..Effects::default() };
            user.exposure.exposed.insert(var);
            let slice = Node::block(self.slice(&body.parts, &user, |_, _| false), body.span);
            let own = self.effects(&slice);
            let taken = |statement: &Node| slice.parts.iter().any(|other| other.id == statement.id);
            let trivial = |statement: &Node| {
                statement.kind == Kind::Show
                    || sites::addition(statement).is_some_and(|(_, it)| it.constant().is_some())
            };
            let last = body
                .parts
                .iter()
                .skip_while(|statement| !taken(statement))
                .all(|statement| taken(statement) || trivial(statement));
            let unchanged = |place: &Place| {
                !effects.writes.contains(place)
                    || !self.flow.reachable(&own.exposure.exposed).iter().any(|it| place.object() == Some(*it))
            };
            let pure =
                own.writes.iter().all(|place| matches!(place, Place::Variable(_))) && own.reads.iter().all(unchanged);
            if own.exposure.bound.contains(&var)
                && !own.exposure.exposed.iter().any(changing)
                && pure
                && (last || !own.draws)
            {
                resets.extend(slice.parts);
            }
        }
        let mut first: Vec<_> =
            body.parts.iter().filter(|statement| resets.iter().any(|it| it.id == statement.id)).cloned().collect();
        // A shuffle that ends one trial starts the next.
        let steady = |shuffle: &Node| !self.flow.exposure(&self.tree, shuffle).exposed.iter().any(changing);
        let last = body.parts.iter().rposition(|statement| {
            statement.kind != Kind::Show && sites::addition(statement).is_none_or(|(_, it)| it.constant().is_none())
        });
        if let Some(last) = last.filter(|&last| {
            self.operation(&body.parts[last]) == "shuffle" && steady(&body.parts[last]) && !shape::skips(body)
        }) {
            first.push(body.parts.remove(last));
        }
        body.parts.splice(..0, first);
    }

    /// The name of the library's function or method that a node calls.
    pub(super) fn operation<'a>(&'a self, node: &'a Node) -> &'a str {
        let own =
            self.flow.events(node).iter().any(
                |event| matches!(event, Event::Call(function) if !self.tree[*function].name.starts_with(['_', '<'])),
            );
        let function = self.tree.library_call(node).map(|(name, _)| name);
        function.or(node.method_call().filter(|_| !own).map(|(_, name, _)| name)).unwrap_or_default()
    }

    fn touches(
        &self,
        code: &TrialCode,
        place: &Place,
        node: &Node,
        conditional: bool,
        seen: &mut Vec<FunctionRef>,
        found: &mut Vec<Touch>,
    ) {
        let mut inner = conditional;
        let order: Vec<_> = match node.kind {
            Kind::Show => return,
            Kind::Assign | Kind::For if node.parts[0].variable().is_some() => node.parts[1..].iter().collect(),
            _ => node.parts.iter().collect(),
        };
        for part in order {
            self.touches(code, place, part, inner, seen, found);
            inner |= matches!(node.kind, Kind::If | Kind::While | Kind::And | Kind::Or | Kind::Try(_))
                || (node.kind == Kind::Block
                    && part.running().any(|exit| matches!(exit.kind, Kind::Continue | Kind::Return)));
        }
        let (events, operation) = (self.flow.events(node), self.operation(node));
        let reads = events.iter().any(|event| matches!(event, Event::Read(read) if code.normal(read) == *place));
        let whole = |target: &Node| {
            target.kind == Kind::Index
                && self
                    .tree
                    .library_call(&target.parts[1])
                    .is_some_and(|(_, bounds)| bounds.iter().all(|it| it.constant() == Some(&crate::Datum::None)))
        };
        let access = match node.kind {
            _ if !self.written(code, node).contains(place) => {
                let blind = among("choice choices count len remove sample sum sorted", operation)
                    || node.kind == Kind::Compare(Compare::In);
                (reads || node.variable().map(Place::Variable).as_ref() == Some(place)).then_some(Access::Read(blind))
            }
            Kind::Assign if whole(&node.parts[0]) => Some(Access::Empty),
            Kind::Assign | Kind::For if sites::addition(node).is_none() => Some(Access::Store),
            Kind::Update(_) if matches!(place, Place::Items(_)) && node.parts[0].kind != Kind::Index => {
                Some(Access::Grow)
            }
            Kind::Update(Binary::Subtract) => Some(Access::Lower),
            Kind::Assign | Kind::Update(_) => Some(Access::Raise),
            _ if among("clear fill", operation) => Some(Access::Empty),
            _ if operation == "shuffle" => Some(Access::Shuffle),
            _ if among("add append appendleft extend insert", operation) => Some(Access::Grow),
            _ if among("__delitem__ discard pop popleft remove", operation) => Some(Access::Shrink),
            _ if among("reverse sort", operation) => Some(Access::Reorder),
            _ => Some(Access::Other),
        };
        if access != Some(Access::Shuffle) && events.iter().any(|event| matches!(event, Event::Draw)) {
            found.push(Touch { access: Access::Draw, conditional, span: node.span });
        }
        found.extend(access.map(|access| Touch { access, conditional, span: node.span }));
        for event in events {
            if let Event::Call(function) = event
                && !seen.contains(function)
            {
                seen.push(*function);
                self.touches(code, place, &self.tree[*function].body, conditional, seen, found);
            }
        }
    }

    /// `change` is something that the trial reads at `read`.
    pub(super) fn guard(
        &mut self,
        code: &TrialCode,
        change: &Change,
        read: Span,
        guards: &mut Guards,
    ) -> Result<(), Error> {
        if change.paths.iter().all(|path| path.through.iter().any(|place| guards.overwritten.contains(place)))
            && !change.paths.is_empty()
        {
            return Ok(());
        }
        let mut touches = Vec::new();
        self.touches(code, &change.place, &code.body, false, &mut Vec::new(), &mut touches);
        let mut after_draw = touches.iter().skip_while(|touch| touch.access != Access::Draw);
        let shuffles_at_random = after_draw.any(|touch| touch.access == Access::Shuffle);
        touches.retain(|touch| touch.access != Access::Draw);
        let has = |access| touches.iter().any(|touch| touch.access == access);
        let write =
            touches.iter().find(|touch| !matches!(touch.access, Access::Read(_))).map_or(read, |touch| touch.span);
        let name = match (change.paths.first(), &change.place) {
            (Some(path), _) => self.path_name(path),
            (_, Place::Variable(var)) => self.tree.name(*var).to_owned(),
            _ => self.text(write).split(['.', '[', '\n']).next().unwrap_or_default().to_owned(),
        };
        let message = format!("`{name}` carries over from one trial to the next");
        let first = touches
            .iter()
            .find(|touch| touch.access != Access::Read(true) || !has(Access::Shuffle) || has(Access::Shrink));
        let first = first.map(|touch| (touch.access, touch.conditional));
        let resized = has(Access::Grow) || has(Access::Shrink);
        let shuffled = first == Some((Access::Shuffle, false));
        let restorable = has(Access::Store)
            || has(Access::Empty)
            || has(Access::Reorder)
            || (has(Access::Grow) && has(Access::Shrink))
            || (has(Access::Raise) && has(Access::Lower));
        let reset_last = touches.last().is_some_and(|last| last.access == Access::Store && !last.conditional);
        guards.shuffled |= shuffled;
        // Lists that are made at one place are not told apart, so what is done first to one need not be done to all.
        let several = change.paths.len() > 1 || change.paths.iter().any(|path| !path.parent().is_single());
        let all_first = |access| {
            let early = touches
                .iter()
                .filter(|touch| touch.access != Access::Read(true))
                .take_while(|touch| touch.access == access && !touch.conditional);
            !several || early.count() == touches.iter().filter(|touch| touch.access == access).count()
        };
        let shuffled =
            shuffled && all_first(Access::Shuffle) && !(several && (shuffles_at_random || has(Access::Reorder)));
        match (first, &change.place) {
            _ if shuffled
                && touches
                    .iter()
                    .all(|touch| matches!(touch.access, Access::Read(_) | Access::Shuffle | Access::Reorder)) => {}
            (Some((Access::Empty, false)), _) if all_first(Access::Empty) => {
                for path in change.paths.iter().filter(|_| several) {
                    let mut call =
                        |name| self.tree.library("_script", name, write).call(path.parent().arguments(write));
                    guards.before.push(call("mark"));
                    guards.after.push(Node::refusal(&message, HELP, write).only_if(call("is_marked")));
                }
                guards.overwritten.push(change.place.clone());
            }
            _ if change.paths.is_empty() || !restorable => {
                let places = vec![
                    (write, "a trial changes it here".to_owned()),
                    (read, "and the next one reads it here".to_owned()),
                ];
                return Err(self.tree.fault(Fault { message, places, help: Some(HELP.to_owned()) }));
            }
            (Some((Access::Store, conditional)), place) if !(resized || conditional && reset_last) => {
                for path in &change.paths {
                    let stale = self.stale(&message, HELP, write);
                    guards.before.push(match path.steps.is_empty() {
                        true => path.root.assign(stale),
                        false => self
                            .tree
                            .library("_script", "fill", write)
                            .call(path.arguments(write).into_iter().chain([stale])),
                    });
                }
                guards.overwritten.push(place.clone());
            }
            _ => {
                let blind = shuffled || (resized && !has(Access::Read(false)) && !has(Access::Store));
                for path in &change.paths {
                    let whole = if let Place::Items(_) = change.place { path.parent() } else { path.clone() };
                    let arguments = whole.arguments(write).into_iter().chain([Node::boolean(blind, write)]);
                    let (snapshot, old) =
                        (self.tree.library("_script", "snapshot", write).call(arguments), self.temporary());
                    guards.before.push(old.assign(snapshot.clone()));
                    let differs = snapshot.join(Kind::Compare(Compare::NotEqual), old.at(write));
                    guards.after.push(Node::refusal(&message, HELP, write).only_if(differs));
                }
            }
        }
        Ok(())
    }

    /// A trial that counts or lists the keys of an older `defaultdict` must add none by its lookups.
    pub(super) fn guard_lookups(&mut self, code: &TrialCode, guards: &mut Guards) {
        let Effects { touched, writes, exposure, .. } = &code.effects;
        let is_looked_up = |dict| {
            touched.contains(&dict) && !writes.contains(&Place::Items(dict)) && self.maker(dict) == "defaultdict"
        };
        let listed = self.nodes_run(&code.body, &code.effects).filter_map(|node| match node.kind {
            Kind::For => node.parts.get(1),
            Kind::Call if among("len list set sorted tuple", self.operation(node)) => node.parts.get(1),
            _ => None,
        });
        let is_older = |var| exposure.exposed.contains(&var) && !writes.contains(&Place::Variable(var));
        let dicts =
            listed.filter(|dict| dict.variable().is_some_and(is_older) && self.flow.values(dict).any(is_looked_up));
        for dict in dicts.cloned().collect::<Vec<_>>() {
            let (span, old) = (dict.span, self.temporary());
            let message =
                format!("`{}` carries over from one trial to the next: a lookup adds its key", self.text(span));
            let length = self.tree.library("builtins", "len", span).call([dict]);
            guards.before.push(old.assign(length.clone()));
            let differs = length.join(Kind::Compare(Compare::NotEqual), old.at(span));
            guards.after.push(Node::refusal(message, HELP, span).only_if(differs));
        }
    }

    /// A value that can be passed around, and is refused wherever it is used.
    pub(super) fn stale(&mut self, message: &str, help: &str, span: Span) -> Node {
        let refuse = self.top_level("<refuse>", true, &[], Node::block([Node::refusal(message, help, span)], span));
        self.tree.library("_script", "Stale", span).call([Kind::Function(refuse).at(span)])
    }
}
