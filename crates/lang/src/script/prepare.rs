//! Bringing the spellings of a trial to a few, before it is analysed.

use super::TrialLoop;
use super::sites::{self, Adds};
use crate::advice::among;
use crate::bytecode::Binary;
use crate::flow::Place;
use crate::study::Study;
use crate::syntax::Tree;
use crate::tree::{Collection, Home, Kind, Node, NodeId, Var};

/// What stands for a comprehension that is the trial loop.
pub struct Collected {
    pub var: Var,
    /// If the variable is a counter and not a list, the call whose value it holds.
    pub total: Option<NodeId>,
}

impl Study {
    /// Makes a comprehension or a generator append to a list, and gives that list.
    pub(super) fn collect_into_list(
        &mut self,
        found: &TrialLoop,
        after: &[Node],
        body: &mut Node,
    ) -> Option<Collected> {
        let own = |node: &Node| match (&node.kind, &found.node.kind) {
            (Kind::Emit(var), Kind::Collect(_, result)) => var == result,
            (kind, _) => *kind == Kind::Yield,
        };
        let entry = body.running().find(|node| own(node))?.parts.last()?;
        let contains = |node: &Node| node.all().any(|inner| inner.id == found.node.id);
        let assigned = after.first().filter(|statement| statement.kind == Kind::Assign && contains(statement));
        let name = assigned.map_or(self.text(entry.span), |assign| self.text(assign.parts[0].span));
        let list = self
            .tree
            .new_variable(Some(name.split_whitespace().collect::<Vec<_>>().join(" ").into()), Home::Module(Tree::MAIN));
        // `sum(1 for ... if ...)` and `len([... if ...])` are counters: a trial that is left out adds 0.
        let consumer = after.first().and_then(|statement| {
            statement.all().find(|node| node.parts.get(1).is_some_and(|it| it.id == found.node.id))
        });
        let total = consumer.map_or(found.node.id, |call| call.id);
        let consumer = consumer.map_or("", |call| self.operation(call)).to_owned();
        let filtered = !body.parts.last().is_some_and(own);
        let counts = consumer == "len" || (consumer == "sum" && filtered);
        let variable = list.at(body.span);
        if !counts {
            self.flow.note_list(list, &variable);
            self.flow.note_values(&found.node, &[found.node.clone(), variable.clone()]);
        }
        body.rewrite(&mut |node| {
            if let (true, Some(entry)) = (own(node), node.parts.last().cloned()) {
                let span = node.span;
                if consumer == "Counter" {
                    self.flow.note_label(&entry);
                }
                *node = match consumer.as_str() {
                    "len" => Node::block(
                        self.residue(&entry)
                            .into_iter()
                            .chain([Kind::Update(Binary::Add).with([list.at(span), Node::integer(1, span)], span)]),
                        span,
                    ),
                    _ if counts => Kind::Update(Binary::Add).with([list.at(span), entry], span),
                    _ => self.flow.note_append(Node { span, ..variable.clone() }, entry),
                };
            }
        });
        Some(Collected { var: list, total: counts.then_some(total) })
    }

    /// `results[i] = x`, where `i` counts the trials, becomes one entry a trial.
    pub(super) fn index_as_entry(&mut self, body: &mut Node, counters: &[Var], before: &[Node]) -> Vec<Node> {
        let at_counter = |node: &Node| {
            let counts = |index: &Node| {
                let terms = sites::terms(index);
                terms[0].1.variable().is_some_and(|var| counters.contains(&var))
                    && terms[1..].iter().all(|(_, term)| term.constant().is_some())
            };
            node.kind == Kind::Index && counts(&node.parts[1])
        };
        let stores = body
            .running()
            .filter(|node| matches!(node.kind, Kind::Assign | Kind::Update(_)) && at_counter(&node.parts[0]));
        let targets: Vec<_> = stores.map(|store| store.parts[0].clone()).collect();
        let mut appends = Vec::new();
        for target in targets {
            let (array, span) = (&target.parts[0], target.span);
            let uses = |node: &Node| body.running().filter(|other| other.same(node)).count();
            if uses(&target) == 0 || uses(&target) != uses(array) {
                continue;
            }
            let made =
                before.iter().rfind(|statement| statement.kind == Kind::Assign && statement.parts[0].same(array));
            let first = made.map_or(Some(Node::integer(0, span)), |made| self.first_value(&made.parts[1]));
            let entry = self.tree.new_variable(Some(self.text(span).into()), Home::Local(crate::tree::Scope::TOP));
            let stored: Vec<_> = body
                .running()
                .filter(|node| node.kind == Kind::Assign && node.parts[0].same(&target))
                .map(|node| node.parts[1].clone())
                .collect();
            let dtype = made
                .and_then(|made| made.parts[1].parts.iter().find(|part| part.kind == Kind::Keyword("dtype".into())));
            let conversion = ["bool", "int"]
                .into_iter()
                .find(|name| dtype.is_some_and(|dtype| self.text(dtype.span).contains(name)));
            body.rewrite(&mut |node| {
                if node.parts.first().is_some_and(|first| first.same(&target))
                    && matches!(node.kind, Kind::Assign | Kind::Update(_))
                {
                    *node = node.kind.clone().with(std::mem::take(&mut node.parts), node.span);
                } else if node.same(&target) {
                    *node = entry.at(node.span);
                }
            });
            body.parts.splice(..0, first.map(|first| entry.assign(first)));
            let mut value = entry.at(span);
            if let Some(name) = conversion {
                value = self.tree.library("builtins", name, span).call([value]);
            }
            self.flow.note_values(&value, &stored);
            appends.push(self.flow.note_append(array.clone(), value));
        }
        appends
    }

    /// A loop over the keys of a dict whose counts only grow reads a list of them that is made beforehand.
    pub(super) fn list_keys_first(&mut self, body: &mut Node, before: &mut Vec<Node>) {
        let effects = self.effects(body);
        let writers = self
            .nodes_run(body, &effects)
            .filter(|node| !(matches!(node.kind, Kind::Update(_)) && node.parts[0].kind == Kind::Index));
        let reshaped: Vec<_> = writers.flat_map(|node| self.flow.writes(node)).filter_map(|it| it.object()).collect();
        body.rewrite(&mut |node| {
            let (Kind::For, Some(items)) = (&node.kind, node.parts.get_mut(1)) else { return };
            let dict = items.method_call().filter(|(_, name, _)| *name == "keys").map_or(&*items, |(dict, ..)| dict);
            let steady =
                |var| effects.exposure.exposed.contains(&var) && !effects.writes.contains(&Place::Variable(var));
            let closed = |object| {
                self.is_dict(object) && !among("Counter defaultdict", self.maker(object)) && !reshaped.contains(&object)
            };
            if dict.variable().is_some_and(steady)
                && self.flow.values(dict).next().is_some()
                && self.flow.values(dict).all(closed)
            {
                let (keys, span) = (self.temporary(), items.span);
                let items = std::mem::replace(items, keys.at(span));
                before.push(keys.assign(self.tree.library("builtins", "list", span).call([items])));
            }
        });
    }

    /// What the items of a new array or list are, if they are all alike.
    fn first_value(&self, made: &Node) -> Option<Node> {
        match (self.tree.library_call(made), &made.kind, &made.parts[..]) {
            (Some(("zeros" | "zeros_like", _)), ..) => Some(Node::integer(0, made.span)),
            (Some(("ones" | "ones_like", _)), ..) => Some(Node::integer(1, made.span)),
            (Some(("full", [_, value, ..])), ..) => Some(value.clone()),
            (_, Kind::Binary(Binary::Multiply), sides) => sides
                .iter()
                .find(|side| side.kind == Kind::List && side.parts.len() == 1)
                .map(|list| list.parts[0].clone()),
            (_, Kind::Collect(Collection::List, _), _) => made
                .all()
                .find(|node| matches!(node.kind, Kind::Emit(_)))
                .map(|emit| &emit.parts[0])
                .filter(|it| it.constant().is_some())
                .cloned(),
            _ => None,
        }
    }

    /// `mean += x / N` and `mean += (x - mean) / i` become `mean += x`. Gives the counters that are written so.
    pub(super) fn without_division(&self, body: &mut Node, count: Option<&Node>, counters: &[Var]) -> Vec<Place> {
        let mut found = Vec::new();
        self.sites(body, &mut found);
        let share = |site: &sites::Site| {
            let Adds::Amount(Node { kind: Kind::Binary(Binary::Divide), parts, .. }) = &site.adds else { return None };
            let so_far = matches!(sites::terms(&parts[1])[..], [(_, first), ref rest @ ..]
                if first.variable().is_some_and(|var| counters.contains(&var)) && rest.iter().all(|(_, it)| it.constant().is_some()));
            match (&parts[0].kind, &parts[0].parts[..]) {
                (Kind::Binary(Binary::Subtract), [value, mean]) if so_far && mean.same(&site.target) => {
                    Some(value.clone())
                }
                _ => count.is_some_and(|count| count.same(&parts[1])).then(|| parts[0].clone()),
            }
        };
        let mut places = Vec::new();
        for var in found.iter().filter_map(|site| site.target.variable()) {
            let own: Vec<_> = found.iter().filter(|site| site.target.variable() == Some(var)).collect();
            if own.iter().all(|site| share(site).is_some())
                && self.flow.exposure(&self.tree, body).exposed.contains(&var)
            {
                places.push(Place::Variable(var));
                body.rewrite(&mut |node| {
                    if let Some(amount) =
                        own.iter().find(|site| site.statement.id == node.id).and_then(|site| share(site))
                    {
                        *node = Kind::Update(Binary::Add).with([var.at(node.span), amount], node.span);
                    }
                });
            }
        }
        places
    }
}
