//! Rewriting a trial so that it adds to columns, and giving back what it added.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::changes::{Path, Step, TrialCode};
use super::records::{Form, Part, Recorded};
use super::shape;
use super::sites::{Adds, Site};
use crate::bytecode::{Binary, Compare, Unary};
use crate::flow::Place;
use crate::formula::Formula;
use crate::study::Study;
use crate::syntax::Tree;
use crate::tree::{FunctionRef, Home, Kind, Node, NodeId, Var};
use crate::{Record, Span};

/// The outputs of a trial. Output 0 is the tuple of columns.
pub struct Ledger {
    pub span: Span,
    /// Holds the number of the output that is wanted.
    pub selector: Var,
    /// What each column is when the trial is over.
    pub columns: Vec<Node>,
    pub records: Vec<Record>,
    pub counters: Vec<Counter>,
    pub lists: Vec<List>,
    pub histograms: Vec<Bins>,
    /// All that a trial writes.
    pub changed: BTreeSet<Place>,
    /// Statements that set the records to zero.
    pub start: Vec<Node>,
    replacements: FxHashMap<NodeId, Node>,
}

pub struct Counter {
    pub place: Place,
    pub path: Path,
    pub total: Formula,
}

pub struct List {
    pub record: Recorded,
    /// Holds each entry as it is added.
    pub entry: Var,
    /// A trial adds exactly one entry.
    pub once: bool,
    /// The functions of `entry` that are summed, each with its column.
    measures: Vec<(Node, usize)>,
    /// Tests of `entry` that are summed apart, each with its histogram and its total.
    tests: Vec<(Node, usize, Var)>,
    /// Counts the entries, in a list that is not of numbers.
    bins: Option<(usize, Var)>,
}

pub struct Bins {
    pub name: String,
    pub places: Vec<Place>,
    /// What is returned for its pairs, and for its one key.
    pairs: Node,
    key: Option<Node>,
}

impl Bins {
    pub fn has_key(&self) -> bool {
        self.key.is_some()
    }
}

/// The outputs of a histogram: its pairs and its one key.
pub fn outputs_of(histogram: usize) -> [usize; 2] {
    [1 + 2 * histogram, 2 + 2 * histogram]
}

impl Ledger {
    pub fn new(study: &mut Study, code: &TrialCode, span: Span) -> Self {
        let selector = study.tree.new_variable(Some("<output>".into()), Home::Module(Tree::MAIN));
        let (columns, records, counters, lists, histograms, start, replacements) = Default::default();
        let changed = code.effects.writes.clone();
        Self { span, selector, changed, columns, records, counters, lists, histograms, start, replacements }
    }

    pub fn column(&mut self, value: Node) -> usize {
        self.columns.iter().position(|other| other.same(&value)).unwrap_or_else(|| {
            self.columns.push(value);
            self.columns.len() - 1
        })
    }

    /// The column that sums `measure`, a function of the list's `entry`.
    pub fn measure(&mut self, study: &mut Study, list: usize, measure: Node) -> usize {
        if let Some((_, column)) = self.lists[list].measures.iter().find(|(other, _)| other.same(&measure)) {
            return *column;
        }
        let name = study.path_name(&self.lists[list].record.paths[0]);
        let total = study.tree.new_variable(Some(name.into()), Home::Module(Tree::MAIN));
        self.start.push(total.assign(Node::integer(0, self.span)));
        let column = self.column(total.at(self.span));
        self.lists[list].measures.push((measure, column));
        column
    }

    /// Like [`measure`](Self::measure), but as a histogram with the one key `True`. A counter without a limit is
    /// finite as a tally, and finite where it is only compared, but not as both in one output.
    pub fn measure_apart(&mut self, study: &mut Study, list: usize, test: Node, name: String) -> usize {
        if let Some((_, histogram, _)) = self.lists[list].tests.iter().find(|(other, ..)| other.same(&test)) {
            return *histogram;
        }
        let (span, total) = (self.span, study.tree.new_variable(Some(name.as_str().into()), Home::Module(Tree::MAIN)));
        self.start.push(total.assign(Node::integer(0, span)));
        self.lists[list].tests.push((test, self.histograms.len(), total));
        let pairs = Kind::Tuple.with([Kind::Tuple.with([Node::boolean(true, span), total.at(span)], span)], span);
        self.histograms.push(Bins { name, places: Vec::new(), pairs, key: None });
        self.histograms.len() - 1
    }

    fn wanted(&self, output: usize) -> Node {
        self.selector.at(self.span).join(Kind::Compare(Compare::Equal), Node::integer(output as i64, self.span))
    }

    pub fn enter(&mut self, study: &mut Study, code: &TrialCode, records: Vec<Recorded>) {
        for record in merged(study, records) {
            match record.form {
                Form::Numbers => self.enter_numbers(study, code, record),
                _ => self.enter_list(study, code, record),
            }
        }
    }

    fn enter_numbers(&mut self, study: &mut Study, code: &TrialCode, record: Recorded) {
        let span = self.span;
        let elsewhere = |place: &Place| !record.places.contains(place) && place.object().is_some();
        let alone = record.paths.len() == 1
            && !record.sites.iter().any(|site| study.site_writes(code, site).iter().any(elsewhere));
        for path in &record.paths {
            let name = study.path_name(path);
            if path.is_single() {
                self.start.push(path.node(span).assign(Node::integer(0, span)));
                let sum = self.column(path.node(span));
                self.records.push(Record { name, sum, count: None });
                let total = Formula::Column(sum).times(Formula::Trials);
                self.counters.push(Counter { place: record.places[0].clone(), path: path.clone(), total });
                continue;
            }
            let [pairs, keyed] = outputs_of(self.histograms.len());
            let zero = path.arguments(span).into_iter().chain([Node::integer(0, span)]);
            self.start.push(study.tree.library("_script", "fill", span).call(zero));
            let adding: Vec<_> = record.sites.iter().filter(|site| !amount_is(study, site, 0)).collect();
            let direct = |site: &&Site| {
                site.target.kind == Kind::Index
                    && site.target.parts[0].same(&path.parent().node(span))
                    && amount_is(study, site, 1)
            };
            // A list has few bins, and a negative index is not its key.
            let open = record.places[0].object().is_some_and(|it| study.is_mapping(it));
            let once =
                alone && path.parent().is_single() && open && adding.iter().all(direct) && is_once(&code.body, &adding);
            let key = once.then(|| study.tree.new_variable(Some(name.as_str().into()), Home::Module(Tree::MAIN)));
            for site in record.sites.iter().filter(|_| alone) {
                let mut otherwise = Node::block(site.inputs().iter().flat_map(|input| study.residue(input)), span);
                if let Some(key) = key.filter(|_| !amount_is(study, site, 0)) {
                    let keep = Node::block([key.assign(site.target.parts[1].clone())], span);
                    otherwise = Node::block([Kind::If.with([self.wanted(keyed), keep, otherwise], span)], span);
                }
                let parts = [self.wanted(pairs), Kind::Block.with([site.statement.clone()], span), otherwise];
                self.replacements.insert(site.statement.id, Kind::If.with(parts, span));
            }
            let key = key.map(|key| key.at(span));
            let pairs = study.tree.library("_script", "bins", span).call(path.arguments(span));
            self.histograms.push(Bins { name, places: record.places.clone(), pairs, key });
        }
    }

    fn enter_list(&mut self, study: &mut Study, code: &TrialCode, record: Recorded) {
        let (span, index, name, form) =
            (self.span, self.lists.len(), study.path_name(&record.paths[0]), record.form.clone());
        let single = record.sites.iter().all(|site| matches!(site.adds, Adds::Entry(_)));
        let once = single && is_once(&code.body, &record.sites.iter().collect::<Vec<_>>());
        let entry = study.temporary();
        self.lists.push(List { record, entry, once, measures: Vec::new(), tests: Vec::new(), bins: None });
        let Form::List(parts) = form else {
            let bins = study.tree.new_variable(Some(name.as_str().into()), Home::Module(Tree::MAIN));
            self.start.push(bins.assign(Kind::Tuple.at(span)));
            self.lists[index].bins = Some((self.histograms.len(), bins));
            return self.histograms.push(Bins { name, places: Vec::new(), pairs: bins.at(span), key: None });
        };
        let part = |part: &Part| match part {
            &Part::Position(at) => {
                (format!("{name}[{at}]"), entry.at(span).join(Kind::Index, Node::integer(at as i64, span)))
            }
            Part::Key(key) => (format!("{name}[{key:?}]"), entry.at(span).join(Kind::Index, Node::string(key, span))),
            Part::Field(field) => (format!("{name}.{field}"), entry.at(span).attribute(field)),
        };
        let parts =
            if parts.is_empty() { vec![(name.clone(), entry.at(span))] } else { parts.iter().map(part).collect() };
        for (name, measure) in parts {
            let sum = self.measure(study, index, measure);
            let count = (!once).then(|| self.measure(study, index, Node::integer(1, span)));
            self.records.push(Record { name, sum, count });
        }
    }

    /// The loop's own counter is no record. Unless it counts every round, the other counters are per round that it counts.
    pub fn hide(&mut self, progress: &Node, every_round: bool) {
        let Some(own) = self.columns.iter().position(|column| column.same(progress)) else { return };
        self.records.retain(|record| record.sum != own);
        let counted = |record: &&mut Record| {
            self.counters.iter().any(|it| it.path.node(self.span).same(&self.columns[record.sum]))
        };
        if !every_round {
            let size = self.columns.len();
            self.records.iter_mut().filter(counted).for_each(|record| record.count = Some(size));
            // It may count down.
            self.columns.push(Kind::If.with(
                [
                    progress.clone().join(Kind::Compare(Compare::Less), Node::integer(0, self.span)),
                    Kind::Unary(Unary::Negate).with([progress.clone()], self.span),
                    progress.clone(),
                ],
                self.span,
            ));
        }
    }

    /// A counter with no name counts the items of an array, and the one before it sums them.
    pub fn divide_by_sizes(&mut self) {
        while let Some(position) = self.records.iter().skip(1).position(|record| record.name.is_empty()) {
            self.records[position].count = Some(self.records.remove(position + 1).sum);
        }
        let mut names = BTreeSet::new();
        self.records.retain(|record| names.insert(record.name.clone()));
    }

    /// What adding the list's `entry` does.
    fn addition(&self, list: &List, span: Span) -> Node {
        let add = |total: Node, amount: Node| Kind::Update(Binary::Add).with([total, amount], span);
        let sums = list
            .measures
            .iter()
            .map(|(measure, column)| add(Node { span, ..self.columns[*column].clone() }, measure.clone()));
        let counted = list.bins.map(|(histogram, bins)| {
            let pair = Kind::Tuple.with([list.entry.at(span), Node::integer(1, span)], span);
            add(bins.at(span), Kind::Tuple.with([pair], span)).only_if(self.wanted(outputs_of(histogram)[0]))
        });
        let apart = list.tests.iter().map(|(test, histogram, total)| {
            add(total.at(span), test.clone()).only_if(self.wanted(outputs_of(*histogram)[0]))
        });
        Node::block(sums.chain(counted).chain(apart), span)
    }

    /// Rewrites the sites, in `body` and in the functions that it calls.
    pub fn rewrite(&mut self, study: &mut Study, body: &mut Node, code: &TrialCode) {
        for (list, site) in self.lists.iter().flat_map(|list| list.record.sites.iter().map(move |site| (list, site))) {
            let span = site.statement.span;
            let one = |entry: &Node| Node::block([list.entry.assign(entry.clone()), self.addition(list, span)], span);
            let mut new = match &site.adds {
                Adds::Entry(entry) => one(entry),
                Adds::Amount(entries) | Adds::Entries(entries) if entries.kind == Kind::List => {
                    Node::block(entries.parts.iter().map(one), span)
                }
                Adds::Amount(entries) | Adds::Entries(entries) | Adds::Keys(entries) => Kind::For
                    .with([list.entry.at(span), entries.clone(), self.addition(list, span), Node::pass(span)], span),
            };
            let holds =
                |&function: &FunctionRef| study.tree[function].body.all().any(|node| node.id == site.statement.id);
            if let Some(function) = code.effects.functions.iter().copied().find(holds) {
                let own = study.tree.new_variable(None, Home::Local(study.tree[function].scope));
                new.rewrite(&mut |node| {
                    if node.kind == Kind::Variable(list.entry) {
                        node.kind = Kind::Variable(own);
                    }
                });
            }
            self.replacements.insert(site.statement.id, new);
        }
        let replace = &mut |node: &mut Node| {
            if let Some(new) = self.replacements.get(&node.id) {
                *node = new.clone();
            }
        };
        replace_inner_first(body, replace);
        code.effects.functions.iter().for_each(|&function| replace_inner_first(study.tree.body_mut(function), replace));
        study.flow.forget_summaries();
    }

    pub fn result(&self) -> Node {
        let span = self.span;
        let mut statements = Vec::new();
        for (index, bins) in self.histograms.iter().enumerate() {
            let values = outputs_of(index).into_iter().zip([Some(&bins.pairs), bins.key.as_ref()]);
            statements.extend(values.filter_map(|(output, value)| {
                Some(Kind::Return.with([value?.clone()], span).only_if(self.wanted(output)))
            }));
        }
        statements.push(Kind::Return.with([Kind::Tuple.with(self.columns.clone(), span)], span));
        Node::block(statements, span)
    }
}

fn replace_inner_first(node: &mut Node, replace: &mut impl FnMut(&mut Node)) {
    node.parts.iter_mut().for_each(|part| replace_inner_first(part, replace));
    replace(node);
}

fn amount_is(study: &Study, site: &Site, number: u8) -> bool {
    matches!(&site.adds, Adds::Amount(amount) if amount.constant().is_some() && study.number(amount) == Some(number.into()))
}

/// Counts under the fixed keys of one dict are a histogram. Totals stay apart, so that they can be tallies.
fn merged(study: &Study, records: Vec<Recorded>) -> Vec<Recorded> {
    let dict = |record: &Recorded| match (&record.places[..], &record.paths[..]) {
        ([Place::Key(dict, _)], [_]) if record.form == Form::Numbers => Some(*dict),
        _ => None,
    };
    let counts = |record: &Recorded| record.sites.iter().all(|site| amount_is(study, site, 1));
    let mixed: Vec<_> = records.iter().filter(|record| !counts(record)).filter_map(dict).collect();
    let mut result: Vec<Recorded> = Vec::new();
    for mut record in records {
        let (Some(object), Some(Step::Key(key))) =
            (dict(&record).filter(|it| !mixed.contains(it)), record.paths[0].steps.last().cloned())
        else {
            result.push(record);
            continue;
        };
        let earlier =
            result.iter_mut().find(|other| other.places[0].object() == Some(object) && other.form == Form::Numbers);
        match earlier.map(|other| (other.paths[0].steps.last_mut(), &mut other.places, &mut other.sites)) {
            Some((Some(Step::Keys(keys)), places, sites)) => {
                keys.push(key);
                places.extend(record.places);
                sites.extend(record.sites);
            }
            _ => {
                record.paths[0].steps.pop();
                record.paths[0].steps.push(Step::Keys(vec![key]));
                result.push(record);
            }
        }
    }
    result
}

/// Every trial runs exactly one of the sites, once.
pub fn is_once(body: &Node, sites: &[&Site]) -> bool {
    fn times(node: &Node, ids: &[NodeId], seen: &mut usize) -> Option<usize> {
        match node.kind {
            _ if ids.contains(&node.id) => {
                *seen += 1;
                Some(1)
            }
            Kind::Block | Kind::Round => {
                let mut total = 0;
                for (index, part) in node.parts.iter().enumerate() {
                    let more = times(part, ids, seen)?;
                    if more > 0
                        && node.parts[..=index]
                            .iter()
                            .any(|earlier| earlier.kind != Kind::Round && shape::skips(earlier))
                    {
                        return None;
                    }
                    total += more;
                }
                Some(total)
            }
            Kind::If => {
                Some(times(&node.parts[1], ids, seen)?).filter(|&then| Some(then) == times(&node.parts[2], ids, seen))
            }
            _ => Some(0),
        }
    }
    let (ids, mut seen): (Vec<_>, _) = (sites.iter().map(|site| site.statement.id).collect(), 0);
    times(body, &ids, &mut seen) == Some(1) && seen == ids.len()
}
