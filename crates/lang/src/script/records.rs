//! Which of the things that a trial changes are its records.

use std::collections::BTreeSet;

use super::changes::{Change, Path, Step, TrialCode};
use super::sites::{self, Adds, Site};
use crate::Datum;
use crate::advice::among;
use crate::bytecode::Name;
use crate::flow::{Event, Obj, Object, Place};
use crate::slice::{Needs, Policy};
use crate::study::Study;
use crate::tree::{Collection, FunctionRef, Kind, Node, Var};

#[derive(Clone, PartialEq)]
pub enum Form {
    /// One number at each path, or a histogram where a path has several ends.
    Numbers,
    /// A list of numbers, or of rows with these numbers.
    List(Vec<Part>),
    /// A list of anything else that can be counted.
    Labels,
}

/// A number in a tuple, a dict or an instance.
#[derive(Clone, PartialEq)]
pub enum Part {
    Position(usize),
    Key(Name),
    Field(Name),
}

#[derive(Clone)]
pub struct Recorded {
    /// What its sites write.
    pub places: Vec<Place>,
    pub paths: Vec<Path>,
    pub sites: Vec<Site>,
    pub form: Form,
}

impl Recorded {
    /// It is what a `while` loop's test counts.
    pub fn is_named_by(&self, progress: Option<&Node>) -> bool {
        progress.is_some_and(|progress| {
            self.paths.iter().any(|path| path.is_single() && path.node(progress.span).same(progress))
        })
    }
}

impl Study {
    /// Those of the changes that are only added to.
    pub(super) fn additive(&self, code: &TrialCode, changes: &[Change]) -> Vec<Recorded> {
        let mut sites = Vec::new();
        let bodies = code.effects.functions.iter().map(|&function| &*self.tree[function].body);
        [&code.body].into_iter().chain(bodies).for_each(|body| self.sites(body, &mut sites));
        let inside: Vec<_> = sites.iter().flat_map(|site| site.statement.all()).map(|node| node.id).collect();
        let others = self.nodes_run(&code.body, &code.effects).filter(|node| !inside.contains(&node.id));
        let spoiled: BTreeSet<_> = others.flat_map(|node| self.written(code, node)).collect();
        let writes: Vec<Vec<_>> = sites.iter().map(|site| self.site_writes(code, site)).collect();

        let mut found: Vec<Recorded> = Vec::new();
        for Change { place, paths } in changes.iter().filter(|change| !spoiled.contains(&change.place)) {
            let own: Vec<_> = sites
                .iter()
                .zip(&writes)
                .filter(|(_, writes)| writes.contains(place))
                .map(|(site, _)| site.clone())
                .collect();
            let covered = |other: &Recorded| {
                other.form != Form::Numbers
                    && own.iter().any(|site| other.sites.iter().any(|it| it.statement.id == site.statement.id))
            };
            if own.is_empty() || paths.is_empty() || found.iter().any(covered) {
                continue;
            }
            let lists: Vec<_> = match *place {
                Place::Items(list) if own.iter().all(|site| self.flow.values(&site.target).any(|it| it == list)) => {
                    vec![list]
                }
                _ => self.flow.held(place).filter(|&it| self.is_older_container(code, it)).collect(),
            };
            let whole = matches!(place, Place::Items(object) if lists == [*object]);
            let mut paths: Vec<_> = paths.iter().map(|path| if whole { path.parent() } else { path.clone() }).collect();
            let form = match lists.first().map(|&list| self.maker(list)) {
                None => self.add_numbers(&own).then_some(Form::Numbers),
                Some(maker) if own.iter().all(|site| adds_to_bins(site, maker)) => {
                    paths.iter_mut().for_each(|path| path.steps.push(Step::Any));
                    Some(Form::Numbers)
                }
                Some(_) if paths.iter().all(Path::is_single) && self.are_unambiguous(&own, &paths) => {
                    self.list_form(&own, &lists)
                }
                Some(_) => None,
            };
            let places = [place.clone()].into_iter().chain(lists.into_iter().map(Place::Items)).collect();
            found.extend(form.filter(|_| !found.iter().any(|other| other.paths == paths)).map(|form| Recorded {
                places,
                paths,
                sites: own,
                form,
            }));
        }
        found
    }

    /// What the statement adds to, as opposed to what the calls in it change.
    pub(super) fn site_writes(&self, code: &TrialCode, site: &Site) -> Vec<Place> {
        let inputs = site.inputs();
        let inner: Vec<_> = inputs.iter().flat_map(Node::all).map(|node| node.id).collect();
        site.statement
            .all()
            .filter(|node| !inner.contains(&node.id))
            .flat_map(|node| self.written(code, node))
            .collect()
    }

    fn is_older_container(&self, code: &TrialCode, object: Obj) -> bool {
        matches!(self.flow.object(object), Object::Display(site) | Object::Made(site, 0 | 2..) if !code.nodes.contains(site))
    }

    fn origin(&self, object: Obj) -> Option<&Node> {
        self.code().flat_map(|(_, code)| code.all()).find(|node| Some(node.id) == self.site_of(object))
    }

    /// The library's function that makes an object, if one does.
    pub(super) fn maker(&self, object: Obj) -> &str {
        self.origin(object).map_or("", |node| self.operation(node))
    }

    pub(super) fn is_dict(&self, object: Obj) -> bool {
        let written = |node: &Node| matches!(node.kind, Kind::Dict | Kind::Collect(Collection::Dict, _));
        self.is_mapping(object) || self.maker(object) == "fromkeys" || self.origin(object).is_some_and(written)
    }

    /// A dict that starts empty, so that it takes any key.
    pub(super) fn is_mapping(&self, object: Obj) -> bool {
        let empty = |node: &Node| node.kind == Kind::Dict && node.parts.is_empty();
        among("Counter defaultdict dict", self.maker(object)) || self.origin(object).is_some_and(empty)
    }

    fn add_numbers(&self, sites: &[Site]) -> bool {
        let text = |value: &Node| matches!(value.constant(), Some(Datum::Str(_)));
        let number = |site: &Site| matches!(&site.adds, Adds::Amount(amount) if !sites::terms(amount).iter().any(|(_, term)| text(term)));
        sites.iter().all(number) && !self.assigned(&sites[0].target).iter().any(text)
    }

    /// Each site surely adds to this list and to no other that was there before.
    fn are_unambiguous(&self, sites: &[Site], paths: &[Path]) -> bool {
        let lists = |site: &Site| {
            self.flow
                .values(&site.target)
                .filter(|&it| self.site_of(it).is_some_and(|made| site.statement.all().all(|node| node.id != made)))
                .count()
        };
        paths.len() == 1
            && sites.iter().all(|site| lists(site) <= 1 || site.target.same(&paths[0].node(site.target.span)))
    }

    fn list_form(&self, sites: &[Site], lists: &[Obj]) -> Option<Form> {
        let mut objects = Vec::new();
        for site in sites {
            match &site.adds {
                Adds::Entry(entry) => objects.extend(self.flow.values(entry)),
                Adds::Amount(entries) | Adds::Entries(entries) => {
                    objects.extend(self.flow.values(entries).flat_map(|list| self.flow.held(&Place::Items(list))));
                }
                Adds::Keys(_) => return None,
            }
        }
        if let Some(parts) = self.named_parts(&objects) {
            return Some(Form::List(parts));
        }
        // What is summed holds numbers, whatever else its entries were made from.
        let sums = |node: &Node| {
            among("sum fsum mean fmean average", self.operation(node))
                && node.parts.get(1).is_some_and(|argument| self.flow.values(argument).any(|it| lists.contains(&it)))
        };
        if self.code().flat_map(|(_, code)| code.all()).any(sums) {
            objects.retain(|&object| !matches!(self.flow.object(object), Object::Text | Object::Instance(..)));
        }
        let (mut form, is) = (Form::List(Vec::new()), |object: Obj| self.flow.object(object));
        for object in objects {
            match is(object) {
                Object::Display(_) | Object::Foreign { .. } if !self.is_foreign_draw(sites) => return None,
                Object::Instance(site, class) if *is(*class) != Object::Class(*site) => return None,
                Object::Text | Object::Instance(..) => form = Form::Labels,
                Object::Tuple(_) if self.flow.held(&Place::Items(object)).any(|it| *is(it) == Object::Text) => {
                    form = Form::Labels
                }
                Object::Tuple(_) if form != Form::Labels => {
                    let width = self.flow.inside(object).iter().filter(|place| matches!(place, Place::Key(..))).count();
                    form = Form::List((0..width).map(Part::Position).collect());
                }
                _ => {}
            }
        }
        Some(form)
    }

    /// The numbers that all of `rows` hold, or those of them that the script asks for by name. Each row must be a dict
    /// or an instance that never changes once it is made.
    fn named_parts(&self, rows: &[Obj]) -> Option<Vec<Part>> {
        let parts = |&row: &Obj| {
            let (is_dict, is_instance) = match *self.flow.object(row) {
                Object::Instance(site, class) => (false, *self.flow.object(class) != Object::Class(site)),
                _ => (self.origin(row).is_some_and(|made| made.kind == Kind::Dict), false),
            };
            let numbers = self.flow.inside(row).iter().filter(|place| self.flow.held(place).next().is_none());
            let part = |place: &Place| match place {
                Place::Key(_, key) if is_dict => Some(Part::Key(key.clone())),
                Place::Field(_, name) if is_instance => Some(Part::Field(name.clone())),
                _ => None,
            };
            Vec::from_iter(numbers.filter_map(part))
        };
        let mut common = parts(rows.first()?);
        rows.iter().map(parts).for_each(|own| common.retain(|part| own.contains(part)));
        let is_asked = |name: &Name| {
            self.code().flat_map(|(_, code)| code.all()).any(|node| match (&node.kind, &node.parts[..]) {
                (Kind::Attribute(other), _) => {
                    other == name && self.flow.events(node).iter().all(|it| !matches!(it, Event::Write(_)))
                }
                (Kind::Index, [_, key]) => matches!(key.constant(), Some(Datum::Str(key)) if **key == **name),
                _ => false,
            })
        };
        let is_asked = |part: &Part| matches!(part, Part::Key(name) | Part::Field(name) if is_asked(name));
        if common.iter().any(is_asked) {
            common.retain(is_asked);
        }
        let builds = |function: FunctionRef| among("__init__ __post_init__", &self.tree[function].name);
        let changes_row =
            |event: &Event| matches!(event, Event::Write(place) if place.object().is_some_and(|it| rows.contains(&it)));
        let later = self.code().filter(|(function, _)| !function.is_some_and(builds)).flat_map(|(_, code)| code.all());
        let mut writes = later.filter(|node| !rows.iter().any(|&row| self.site_of(row) == Some(node.id)));
        (!common.is_empty() && !writes.any(|node| self.flow.events(node).iter().any(changes_row))).then_some(common)
    }

    /// A draw that the library lacks must be refused, not dropped as bookkeeping.
    fn is_foreign_draw(&self, sites: &[Site]) -> bool {
        sites
            .iter()
            .flat_map(Site::inputs)
            .any(|input| self.flow.may_be(&input, |it| matches!(it, Object::Foreign { reports: false, .. })))
    }

    pub(super) fn policy(&self, changes: &[Change], records: &[Recorded]) -> Policy {
        let sites = records.iter().flat_map(|record| &record.sites);
        let keys = |place: &Place| {
            place
                .object()
                .into_iter()
                .flat_map(|object| self.flow.inside(object))
                .filter(|inner| inner.coarse() == *place)
                .cloned()
                .collect::<Vec<_>>()
        };
        Policy {
            variables: true,
            places: changes
                .iter()
                .flat_map(|change| [vec![change.place.clone()], keys(&change.place)].concat())
                .collect(),
            essential: sites.map(|site| (site.statement.id, site.inputs())).collect(),
        }
    }

    /// Drops what is not a record after all: running means and timings, and state that a trial reads.
    /// `counters` are the variables that count the trials.
    pub(super) fn records(&self, code: &TrialCode, changes: &[Change], counters: &[Var]) -> (Vec<Recorded>, Needs) {
        let needs =
            |records: &[Recorded]| self.needs(&code.body, &code.effects.functions, &self.policy(changes, records));
        let mut records = self.additive(code, changes);
        let all: Vec<_> = records
            .iter()
            .flat_map(|record| record.places.clone())
            .chain(counters.iter().copied().map(Place::Variable))
            .collect();
        let anyway = needs(&[]);
        let is_clock = |input: &Node| {
            self.flow.may_be(input, |it| matches!(it, Object::Foreign { reports: true, .. }))
                && !self.effects(input).draws
        };
        records.retain(|record| !record.sites.iter().flat_map(Site::inputs).any(|input| is_clock(&input)));
        // A counter that follows another record is kept, and so refused: it is a question about the whole run.
        let is_running = |record: &Recorded| {
            let own = needs(std::slice::from_ref(record));
            let follows = |place: &&Place| {
                record.form != Form::Numbers
                    || record.places.contains(place)
                    || matches!(place, Place::Variable(var) if counters.contains(var))
            };
            all.iter()
                .filter(follows)
                .any(|place| read_at(code, &own, place).is_some() && read_at(code, &anyway, place).is_none())
        };
        let plain: Vec<_> = records.iter().filter(|record| !is_running(record)).cloned().collect();
        if plain.iter().any(|record| !counters.iter().any(|&var| record.places.contains(&Place::Variable(var)))) {
            records = plain;
        }
        // What a trial reads is state. It stays in the needs, so that it is refused unless it is put back.
        let first = needs(&records);
        records.retain(|record| record.places.iter().all(|place| read_at(code, &first, place).is_none()));
        (records, first)
    }
}

fn adds_to_bins(site: &Site, maker: &str) -> bool {
    match &site.adds {
        Adds::Keys(_) => maker == "Counter",
        Adds::Amount(amount) => {
            amount.kind != Kind::List
                && among("Counter array zeros zeros_like", maker)
                && site.statement.kind != Kind::Assign
        }
        _ => false,
    }
}

/// A node of the code that stays which reads the place.
pub fn read_at<'a>(code: &TrialCode, needs: &'a Needs, place: &Place) -> Option<&'a Node> {
    needs
        .iter()
        .filter(|(other, _)| code.normal(other) == *place)
        .map(|(_, node)| node)
        .min_by_key(|node| node.span.start)
}
