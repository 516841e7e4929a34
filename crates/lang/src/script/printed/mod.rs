//! What a script prints once its trials are over, as formulas in what they recorded.

mod entries;

use dashu_ratio::RBig;
use rustc_hash::FxHashMap;

use super::context::Context;
use super::ledger::Ledger;
use super::prepare::Collected;
use super::shape::Shape;
use super::sites;
use crate::Printed;
use crate::bytecode::{Binary, Compare, Unary};
use crate::flow::{Event, Object, Place};
use crate::formula::Formula;
use crate::study::Study;
use crate::tree::{Collection, Kind, Node, NodeId, Var};
use entries::rebound;

/// How far calls and earlier assignments are followed, and how many expressions are looked at in all.
const MAX_DEPTH: usize = 12;
const MAX_STEPS: usize = 20_000;

#[derive(Clone)]
enum Value {
    Unknown,
    Number(Formula),
    /// An argument, which is a number if it is used as one.
    Given(Var),
    Entries(Entries),
    /// A `Counter` of entries.
    Counted(Entries),
    Bins(usize),
    /// The values of a histogram.
    Counts(usize),
    Tuple(Vec<Value>),
}

/// `[value for entry in list if filter]`
#[derive(Clone)]
struct Entries {
    list: usize,
    value: Node,
    filter: Option<Node>,
}

struct Reader<'a> {
    study: &'a mut Study,
    ledger: &'a mut Ledger,
    before: &'a [Node],
    /// The expressions that are the number of trials, and what that is.
    count: (Vec<Node>, Formula),
    variables: FxHashMap<Var, Value>,
    /// The results of the loop and of the calls that lead to it.
    results: FxHashMap<NodeId, Value>,
    /// Records that have been changed since.
    spoiled: Vec<Place>,
    depth: usize,
    steps: usize,
    printed: Vec<Printed>,
}

/// `collected` is the list that stands for the loop, if that is a comprehension.
pub fn printed(
    study: &mut Study,
    ledger: &mut Ledger,
    context: &Context,
    shape: &Shape,
    collected: Option<&Collected>,
) -> Vec<Printed> {
    let (variables, results, spoiled, printed) = Default::default();
    let count = (aliases(study, &context.before, shape.count.clone()), Formula::Trials);
    let mut reader = Reader {
        study,
        ledger,
        before: &context.before,
        count,
        variables,
        results,
        spoiled,
        depth: 0,
        steps: 0,
        printed,
    };
    for var in shape.target.iter().filter_map(Node::variable) {
        reader.variables.insert(var, Value::Number(Formula::Trials));
    }
    if let Some(Value::Number(progress)) = shape.progress.as_ref().map(|progress| reader.recorded_sum(progress)) {
        reader.count.1 = Formula::Abs(Box::new(progress));
    }
    let mut result = collected.map_or(Value::Unknown, |collected| reader.value(&collected.var.at(Default::default())));
    reader.results.extend(collected.and_then(|collected| collected.total).map(|call| (call, result.clone())));
    for (id, statements) in &context.after {
        reader.results.insert(*id, result);
        result = reader.run(statements).unwrap_or(Value::Unknown);
    }
    reader.printed
}

/// The count, and what it was assigned from.
fn aliases(study: &Study, before: &[Node], mut count: Option<Node>) -> Vec<Node> {
    let (mut found, mut before) = (Vec::new(), before);
    while let Some(node) = count.take() {
        let assigns = |statement: &Node| statement.kind == Kind::Assign && statement.parts[0].same(&node);
        count = match (before.iter().rposition(assigns), study.tree.library_call(&node)) {
            (_, Some(("int" | "float", [inner]))) => Some(inner.clone()),
            (Some(position), _) => {
                let value = before[position].parts[1].clone();
                before = &before[..position];
                Some(value)
            }
            _ => None,
        };
        found.push(node);
    }
    found
}

impl Reader<'_> {
    /// Gives what the statements return, if they surely do.
    fn run(&mut self, statements: &[Node]) -> Option<Value> {
        statements.iter().find_map(|statement| self.statement(statement))
    }

    fn statement(&mut self, node: &Node) -> Option<Value> {
        match (&node.kind, &node.parts[..]) {
            (Kind::Block, statements) => return self.run(statements),
            (Kind::Return, [value]) => return Some(self.value(value)),
            (Kind::Show, parts) => parts.iter().for_each(|part| self.show(part)),
            (Kind::Assign, [target, value]) if matches!(target.kind, Kind::Variable(_) | Kind::Tuple) => {
                let value = self.value(value);
                self.bind(target, value);
            }
            (&Kind::Update(op), [target, value]) if target.variable().is_some() => {
                let value = self.value(&target.clone().join(Kind::Binary(op), value.clone()));
                self.bind(target, value);
            }
            (Kind::If, [test, then, otherwise]) if let Some(truth) = self.truth_in_the_limit(test) => {
                return self.statement(if truth { then } else { otherwise });
            }
            (Kind::Try(_) | Kind::Finally, [body, ..]) => return self.statement(body),
            (Kind::For, [target, items, body, _]) if let Value::Entries(entries) = self.value(items) => {
                let bound: Vec<_> = node.running().flat_map(Node::binds).collect();
                let mut totals: FxHashMap<_, _> =
                    bound.iter().map(|&var| (var, self.value(&var.at(node.span)))).collect();
                self.forget(node);
                for (var, sum) in self.added(&rebound(target, body, &entries), &entries)? {
                    if let Some(Value::Number(total)) = totals.get_mut(&var) {
                        *total = total.clone().plus(sum);
                        self.variables.insert(var, Value::Number(total.clone()));
                    }
                }
            }
            (Kind::If | Kind::For | Kind::While | Kind::Assign | Kind::Update(_), _) => {
                self.forget(node);
                if node.all().any(|inner| inner.kind == Kind::Return) && self.depth > 0 {
                    return Some(Value::Unknown);
                }
            }
            _ if !self.study.tree.sources.file(node.span).cells.is_empty() && self.depth == 0 => self.show(node),
            _ => drop(self.value(node)),
        }
        None
    }

    /// Whatever the code may write is no longer known.
    fn forget(&mut self, node: &Node) {
        for place in self.study.effects(node).writes {
            match place {
                Place::Variable(var) => drop(self.variables.insert(var, Value::Unknown)),
                _ if matches!(self.study.operation(node), "sort" | "reverse") => {}
                _ => self.spoiled.push(place.coarse()),
            }
        }
    }

    fn bind(&mut self, target: &Node, value: Value) {
        match (target.variable(), value) {
            (Some(var), value) => drop(self.variables.insert(var, value)),
            (None, Value::Tuple(values)) if values.len() == target.parts.len() => {
                target.parts.iter().zip(values).for_each(|(target, value)| self.bind(target, value));
            }
            _ => self.variables.extend(target.targets().into_iter().map(|var| (var, Value::Unknown))),
        }
    }

    /// Tests that only guard a division: `n`, `n > 0`, `n != 0`, `n == 0`, and that of `__main__`.
    fn truth_in_the_limit(&mut self, test: &Node) -> Option<bool> {
        let zero = |node: &Node| node.constant().and_then(crate::Datum::number).is_some_and(|it| it.is_zero());
        match (&test.kind, &test.parts[..]) {
            (Kind::Unary(Unary::Not), [inner]) => self.truth_in_the_limit(inner).map(|truth| !truth),
            (Kind::Compare(Compare::Greater | Compare::NotEqual), [inner, other]) if zero(other) => {
                self.truth_in_the_limit(inner)
            }
            (Kind::Compare(Compare::Equal), [inner, other]) if zero(other) => {
                self.truth_in_the_limit(inner).map(|truth| !truth)
            }
            _ => match self.value(test) {
                Value::Entries(_) => Some(true),
                Value::Number(formula) => (formula.degree() > 0 && self.only_counts(test)).then_some(true),
                _ => None,
            },
        }
    }

    /// It cannot be negative.
    fn only_counts(&self, node: &Node) -> bool {
        let falls = |statement: &Node| {
            sites::addition(statement).is_some_and(|(target, amount)| target.same(node) && amount.constant().is_none())
        };
        matches!(node.kind, Kind::Variable(_) | Kind::Call | Kind::Attribute(_))
            && !self.study.code().flat_map(|(_, code)| code.all()).any(falls)
    }

    /// Looks through formatting and rounding for the largest expressions of the records.
    fn show(&mut self, node: &Node) {
        let wraps = matches!(self.study.operation(node), "round" | "around" | "str" | "repr" | "format");
        match if wraps { Value::Unknown } else { self.value(node) } {
            Value::Number(formula) if formula.is_recorded() && formula.degree() == 0 => {
                let (text, line) = (self.study.text(node.span).to_owned(), self.study.locate(node.span).line);
                if self.printed.iter().all(|other| other.span != node.span) {
                    self.printed.push(Printed { span: node.span, line, text, formula });
                }
            }
            Value::Tuple(values) if node.kind != Kind::Tuple => {
                for (index, value) in values.into_iter().enumerate() {
                    if let Value::Number(formula) = value
                        && formula.is_recorded()
                        && formula.degree() == 0
                    {
                        let (text, line) =
                            (format!("{}[{index}]", self.study.text(node.span)), self.study.locate(node.span).line);
                        self.printed.push(Printed { span: node.span, line, text, formula });
                    }
                }
            }
            Value::Unknown | Value::Tuple(_) => {
                let text = self.study.flow.may_be(node, |object| *object == Object::Text);
                if wraps || text || matches!(node.kind, Kind::Tuple | Kind::Keyword(_) | Kind::Attribute(_)) {
                    node.parts.iter().for_each(|part| self.show(part));
                }
            }
            _ => {}
        }
    }

    fn recorded_sum(&mut self, node: &Node) -> Value {
        let saved = std::mem::take(&mut self.count.0);
        let value = self.value(node);
        self.count.0 = saved;
        value
    }

    fn number(&mut self, node: &Node) -> Option<Formula> {
        match self.value(node) {
            Value::Number(formula) => Some(formula),
            _ => None,
        }
    }

    fn value(&mut self, node: &Node) -> Value {
        self.steps += 1;
        if let Some(value) = self.results.get(&node.id).or_else(|| self.variables.get(&node.variable()?)) {
            return value.clone();
        }
        if node.constant().is_none() && self.count.0.iter().any(|count| count.same(node)) {
            return Value::Number(self.count.1.clone());
        }
        let known = self.record(node).or_else(|| (self.steps < MAX_STEPS).then(|| self.compute(node))?);
        known.unwrap_or(Value::Unknown)
    }

    /// The record that an expression names.
    fn record(&mut self, node: &Node) -> Option<Value> {
        let (flow, ledger) = (&self.study.flow, &*self.ledger);
        let intact = |place: &Place| !self.spoiled.contains(&place.coarse());
        let reads = |place: &Place| node.kind != Kind::Call && flow.events(node).contains(&Event::Read(place.clone()));
        let mut counters = ledger.counters.iter().filter(|it| intact(&it.place));
        let through: Vec<_> = counters
            .clone()
            .filter(|it| reads(&it.place) && matches!(node.kind, Kind::Attribute(_) | Kind::Index))
            .collect();
        if let Some(counter) = counters
            .find(|it| it.path.node(node.span).same(node))
            .or(through.first().filter(|_| through.len() == 1).copied())
        {
            return Some(Value::Number(counter.total.clone()));
        }
        let names = matches!(node.kind, Kind::Variable(_) | Kind::Attribute(_) | Kind::Index);
        let holds = |places: &[Place]| {
            names
                && places.iter().all(intact)
                && flow.values(node).count() == 1
                && flow.values(node).any(|it| {
                    places.iter().any(|place| place.object() == Some(it) && !matches!(place, Place::Field(..)))
                })
        };
        let named = |list: &super::ledger::List| {
            list.record.places.iter().all(intact) && list.record.paths[0].node(node.span).same(node)
        };
        if let Some(list) = ledger.lists.iter().position(|list| named(list) || holds(&list.record.places)) {
            return Some(Value::Entries(Entries { list, value: ledger.lists[list].entry.at(node.span), filter: None }));
        }
        ledger.histograms.iter().position(|bins| holds(&bins.places)).map(Value::Bins)
    }

    fn compute(&mut self, node: &Node) -> Option<Value> {
        Some(match (&node.kind, &node.parts[..]) {
            (Kind::Constant(datum), _) => Value::Number(Formula::Number(datum.number()?)),
            (&Kind::Variable(var), _) if self.study.given.iter().any(|(_, given)| *given == var) => Value::Given(var),
            (&Kind::Variable(var), _) => self.earlier(var)?,
            (Kind::Tuple | Kind::List, items) => Value::Tuple(items.iter().map(|item| self.value(item)).collect()),
            (Kind::Unary(Unary::Negate), [value]) => Value::Number(self.number(value)?.negated()),
            (&Kind::Binary(op), [left, right]) => Value::Number(self.arithmetic(op, left, right)?),
            (Kind::If, [test, then, otherwise]) => {
                let truth = self.truth_in_the_limit(test)?;
                self.value(if truth { then } else { otherwise })
            }
            (Kind::Compare(_), [array, bound]) => {
                let Value::Entries(entries) = self.value(array) else { return None };
                let value = Node { parts: vec![entries.value.clone(), self.fixed(bound, &entries)?], ..node.clone() };
                Value::Entries(Entries { value, ..entries })
            }
            (Kind::Index, [object, key]) => {
                let object = self.value(object);
                self.item(object, key)?
            }
            (Kind::Attribute(name), [array]) if &**name == "size" => {
                let array = self.value(array);
                self.apply("len", array, &[])?
            }
            (Kind::Collect(Collection::List | Collection::Generator(_), _), [each]) => {
                let Value::Entries(entries) = self.value(&each.parts[1]) else { return None };
                self.mapped(&rebound(&each.parts[0], &each.parts[2], &entries), entries)?
            }
            (Kind::Attribute(_), _) if self.study.flow.events(node).iter().any(|it| matches!(it, Event::Call(_))) => {
                return self.call(node, &[]);
            }
            (Kind::Call, [_, arguments @ ..]) => return self.call(node, arguments),
            _ => return None,
        })
    }

    /// A variable that was set before the loop, and that no trial changes.
    fn earlier(&mut self, var: Var) -> Option<Value> {
        let position = self
            .before
            .iter()
            .rposition(|statement| self.study.effects(statement).writes.contains(&Place::Variable(var)))?;
        let (all, assign) = (self.before, &self.before[position]);
        if assign.kind != Kind::Assign
            || assign.parts[0].variable() != Some(var)
            || self.ledger.changed.contains(&Place::Variable(var))
        {
            return None;
        }
        let later = (std::mem::take(&mut self.variables), std::mem::take(&mut self.ledger.counters));
        self.before = &all[..position];
        let (depth, spoiled) = (std::mem::replace(&mut self.depth, MAX_DEPTH), self.spoiled.len());
        let value = self.value(&assign.parts[1]);
        (self.before, self.depth, (self.variables, self.ledger.counters)) = (all, depth, later);
        self.spoiled.truncate(spoiled);
        matches!(value, Value::Number(_) | Value::Given(_)).then_some(value)
    }

    fn arithmetic(&mut self, op: Binary, left: &Node, right: &Node) -> Option<Formula> {
        // A literal divisor that equals the number of trials is that number, and a hundredth of it gives a percentage.
        let literal = |node: &Node| node.all().all(|it| matches!(it.kind, Kind::Constant(_) | Kind::Binary(_)));
        let trials = self.count.0.iter().find(|count| literal(count)).and_then(|count| self.study.number(count));
        let divisor = Some(right)
            .filter(|right| op == Binary::Divide && literal(right))
            .and_then(|right| self.study.number(right));
        let share = divisor.zip(trials.filter(|trials| !trials.is_zero())).map(|(divisor, trials)| divisor / trials);
        let share = share.filter(|share| share.is_one() || (share * RBig::from(100)).is_one());
        let (left, right) = match (self.value(left), self.value(right)) {
            (Value::Number(left), _) if let Some(share) = share.filter(|_| left.degree() > 0) => {
                (left, self.count.1.clone().times(Formula::Number(share)))
            }
            (Value::Number(left), Value::Number(right)) => (left, right),
            (Value::Number(left), Value::Given(var)) if left.is_recorded() => {
                (left, Formula::Column(self.ledger.column(var.at(right.span))))
            }
            (Value::Given(var), Value::Number(right)) if right.is_recorded() => {
                (Formula::Column(self.ledger.column(var.at(left.span))), right)
            }
            _ => return None,
        };
        match (op, right) {
            (Binary::Add, right) => Some(left.plus(right)),
            (Binary::Subtract, right) => Some(left.plus(right.negated())),
            (Binary::Multiply, right) => Some(left.times(right)),
            (Binary::Divide, right) => Some(left.over(right)),
            (Binary::Power, Formula::Number(exponent)) if exponent.is_int() => {
                Some(Formula::Power(Box::new(left), exponent.numerator().try_into().ok()?))
            }
            _ => None,
        }
    }
}
