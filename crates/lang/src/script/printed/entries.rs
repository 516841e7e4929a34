//! Calls and loops that sum and count what was recorded.

use dashu_ratio::RBig;

use super::{Entries, MAX_DEPTH, Reader, Value};
use crate::bytecode::{Compare, Unary};
use crate::flow::{Event, Place};
use crate::formula::Formula;
use crate::script::records::Form;
use crate::script::sites;
use crate::tree::{Kind, Node, Var};

impl Reader<'_> {
    pub(super) fn item(&mut self, object: Value, key: &Node) -> Option<Value> {
        Some(match object {
            Value::Bins(histogram) => {
                Value::Number(Formula::Bin(histogram, Some(key.constant()?.clone())).times(Formula::Trials))
            }
            Value::Tuple(values) => values
                .get(usize::try_from(self.study.number(key).filter(|_| key.constant().is_some())?.numerator()).ok()?)?
                .clone(),
            Value::Counted(entries) => self.apply("count", Value::Entries(entries), std::slice::from_ref(key))?,
            Value::Entries(entries) => {
                let Value::Entries(mask) = self.value(key) else { return None };
                let whole = mask.list == entries.list && mask.filter.is_none() && entries.filter.is_none();
                whole.then_some(Value::Entries(Entries { filter: Some(mask.value), ..entries }))?
            }
            _ => return None,
        })
    }

    pub(super) fn call(&mut self, node: &Node, arguments: &[Node]) -> Option<Value> {
        let events = self.study.flow.events(node).to_vec();
        let callees: Vec<_> = events
            .iter()
            .filter_map(|event| if let Event::Call(function) = event { Some(*function) } else { None })
            .collect();
        if let ([function], true) = (
            &callees[..],
            self.depth < MAX_DEPTH && !self.study.effects(node).draws && self.study.tree.library_call(node).is_none(),
        ) {
            let function = self.study.tree[*function].clone();
            let passed = |(_, var): &(_, Var)| {
                let argument = self.study.argument(node, *var).or(self.study.default(callees[0], *var)).cloned();
                (*var, argument.map_or(Value::Unknown, |argument| self.value(&argument)))
            };
            let bound: Vec<_> = function.parameters.iter().map(passed).collect();
            self.variables.extend(bound);
            self.depth += 1;
            let result = self.statement(&function.body);
            self.depth -= 1;
            return result;
        }
        let name = self.study.operation(node).to_owned();
        let (subject, rest) = node.method_call().map(|(object, _, rest)| (object, rest)).or(arguments.split_first())?;
        let subject = self.value(subject);
        let value = self.apply(&name, subject, rest);
        if value.is_none() {
            self.forget(node);
        }
        value
    }

    /// A function or method of the library.
    pub(super) fn apply(&mut self, name: &str, subject: Value, rest: &[Node]) -> Option<Value> {
        let number = match (name, subject, rest) {
            ("float" | "Fraction" | "item", value @ Value::Number(_), [])
            | ("array" | "asarray" | "list" | "sorted" | "tuple", value @ (Value::Entries(_) | Value::Counts(_)), []) =>
            {
                return Some(value);
            }
            // The exact value is given for a rounded one.
            ("round" | "around", Value::Number(formula), [_]) => formula,
            ("Fraction", Value::Number(formula), [divisor]) => formula.over(self.number(divisor)?),
            ("abs", Value::Number(formula), []) => Formula::Abs(Box::new(formula)),
            ("Counter", Value::Entries(entries), []) => return Some(Value::Counted(entries)),
            ("values", Value::Bins(histogram), []) => return Some(Value::Counts(histogram)),
            ("get", object, [key, ..]) => return self.item(object, key),
            ("sum", Value::Bins(histogram), [])
                if !self.ledger.histograms[histogram]
                    .places
                    .iter()
                    .filter_map(Place::object)
                    .any(|it| self.study.is_dict(it)) =>
            {
                Formula::Bin(histogram, None).times(Formula::Trials)
            }
            ("sum" | "total", Value::Counts(histogram), []) | ("total", Value::Bins(histogram), []) => {
                Formula::Bin(histogram, None).times(Formula::Trials)
            }
            ("sum" | "fsum", Value::Entries(entries), []) => self.sum(&entries)?,
            ("len", Value::Entries(entries), []) => self.length(&entries)?,
            ("mean" | "fmean" | "average", Value::Entries(entries), []) => {
                self.sum(&entries)?.over(self.length(&entries)?)
            }
            ("count" | "count_nonzero", Value::Entries(entries), wanted)
                if wanted.len() == usize::from(name == "count") =>
            {
                let (op, other) = match wanted {
                    [wanted] => (Compare::Equal, self.fixed(wanted, &entries)?),
                    _ => (Compare::NotEqual, Node::integer(0, entries.value.span)),
                };
                self.sum(&Entries { value: entries.value.clone().join(Kind::Compare(op), other), ..entries })?
            }
            _ => return None,
        };
        Some(Value::Number(number))
    }

    fn length(&mut self, entries: &Entries) -> Option<Formula> {
        match entries.filter.is_none() && self.ledger.lists[entries.list].once {
            true => Some(Formula::Trials),
            false => self.sum(&Entries { value: Node::integer(1, entries.value.span), ..entries.clone() }),
        }
    }

    /// Only sums that cost the model few states are taken: of the entries, and of tests of them.
    fn sum(&mut self, Entries { list, value, filter }: &Entries) -> Option<Formula> {
        let tests = matches!(value.kind, Kind::Compare(_) | Kind::Unary(Unary::Not))
            || value.constant().and_then(crate::Datum::number).is_some();
        let either = value.kind == Kind::If
            && value.parts[1..].iter().all(|it| it.constant().and_then(crate::Datum::number).is_some());
        let plain = match &self.ledger.lists[*list].record.form {
            Form::List(parts) if parts.is_empty() => value.variable().is_some(),
            Form::List(_) => {
                matches!(value.kind, Kind::Index | Kind::Attribute(_)) && value.parts[0].variable().is_some()
            }
            _ => false,
        };
        let span = value.span;
        let measure = filter
            .clone()
            .map_or(value.clone(), |filter| Kind::If.with([filter, value.clone(), Node::integer(0, span)], span));
        let compares = |test: &&Node| matches!(test.kind, Kind::Compare(_));
        let inputs = || self.ledger.lists[*list].record.sites.iter().flat_map(|site| site.inputs());
        let counts_rounds = |or_tested| inputs().any(|it| self.counts_rounds(&it, or_tested, 6));
        let test = measure.all().find(compares).filter(|_| counts_rounds(false)).map(|test| test.span);
        let total = match test {
            _ if !(tests || either || plain) => return None,
            // A count of rounds that only some rows add is no tally.
            _ if filter.is_some() && plain && value.variable().is_none() && counts_rounds(true) => return None,
            Some(test) => {
                let name = self.study.text(test).to_owned();
                Formula::Bin(self.ledger.measure_apart(self.study, *list, measure, name), None)
            }
            None => Formula::Column(self.ledger.measure(self.study, *list, measure)),
        };
        Some(total.times(Formula::Trials))
    }

    /// The value may come from a counter in a `while` loop that nothing tests, `or_tested` from any.
    fn counts_rounds(&self, value: &Node, or_tested: bool, depth: usize) -> bool {
        let study = &*self.study;
        let all = || study.code().flat_map(|(_, code)| code.running());
        let grows = |node: &Node| sites::addition(node).is_some_and(|(target, _)| target.same(value));
        let sources = match (&value.kind, study.flow.events(value)) {
            _ if depth == 0 => return false,
            (Kind::Variable(_), _) => {
                let tested =
                    all().any(|node| matches!(node.kind, Kind::Compare(_)) && node.running().any(|it| it.same(value)));
                if (or_tested || !tested) && all().any(|node| node.kind == Kind::While && node.running().any(grows)) {
                    return true;
                }
                study.assigned(value)
            }
            (_, [Event::Call(function)]) => {
                let results = study.tree[*function].body.running().filter(|node| node.kind == Kind::Return);
                results.map(|result| result.parts[0].clone()).collect()
            }
            (Kind::Binary(_) | Kind::Call | Kind::Dict | Kind::Keyword(_), _) => value.parts.clone(),
            _ => Vec::new(),
        };
        sources.iter().any(|source| self.counts_rounds(source, or_tested, depth - 1))
    }

    /// The expression as a trial can evaluate it, if it reads only the entry and what the loop leaves alone.
    pub(super) fn fixed(&mut self, node: &Node, entries: &Entries) -> Option<Node> {
        let (mut node, mut sound) = (node.clone(), !self.study.acts(node) && !self.study.is_foreign(node));
        let entry = self.ledger.lists[entries.list].entry;
        let effects = self.study.effects(&node);
        sound &= effects.functions.is_empty()
            && effects.reads.iter().all(|place| !self.ledger.changed.contains(place) && !self.spoiled.contains(place));
        node.rewrite(&mut |inner| {
            let Some(var) = inner.variable().filter(|&var| var != entry && !self.study.tree.in_library(var)) else {
                return;
            };
            match self.variables.get(&var) {
                Some(Value::Number(Formula::Number(number))) => inner.kind = Kind::Constant(whole_or_ratio(number)),
                Some(_) => sound = false,
                None => {
                    sound &= !self.ledger.changed.contains(&Place::Variable(var))
                        && self.before.iter().any(|it| it.binds().contains(&var))
                        && !self.count.0.iter().any(|it| it.same(inner))
                }
            }
        });
        sound.then_some(node)
    }

    fn filtered(&mut self, test: Node, entries: &Entries) -> Option<Entries> {
        let test = self.fixed(&test, entries)?;
        let filter = entries.filter.clone().map_or(test.clone(), |outer| outer.join(Kind::And, test));
        Some(Entries { filter: Some(filter), ..entries.clone() })
    }

    /// The body of a comprehension.
    pub(super) fn mapped(&mut self, node: &Node, entries: Entries) -> Option<Value> {
        match (&node.kind, &node.parts[..]) {
            (Kind::Block, [inner]) => self.mapped(inner, entries),
            (Kind::If, [test, inner, _]) => {
                let entries = self.filtered(test.clone(), &entries)?;
                self.mapped(inner, entries)
            }
            (Kind::Emit(_), [value]) => {
                Some(Value::Entries(Entries { value: self.fixed(value, &entries)?, ..entries }))
            }
            _ => None,
        }
    }

    /// What a second loop over the entries adds to each variable, if it does nothing else.
    pub(super) fn added(&mut self, node: &Node, entries: &Entries) -> Option<Vec<(Var, Formula)>> {
        match (&node.kind, &node.parts[..]) {
            (Kind::Show, _) => Some(Vec::new()),
            (Kind::Block, parts) => {
                Some(parts.iter().map(|part| self.added(part, entries)).collect::<Option<Vec<_>>>()?.concat())
            }
            (Kind::If, [test, then, otherwise]) => {
                let (yes, no) =
                    (self.filtered(test.clone(), entries)?, self.filtered(test.clone().negated(), entries)?);
                Some([self.added(then, &yes)?, self.added(otherwise, &no)?].concat())
            }
            _ => {
                let (target, amount) = sites::addition(node)?;
                let value = self.fixed(&amount, entries)?;
                Some(vec![(target.variable()?, self.sum(&Entries { value, ..entries.clone() })?)])
            }
        }
    }
}

fn whole_or_ratio(number: &RBig) -> crate::Datum {
    if number.is_int() { crate::Datum::Int(number.numerator().clone()) } else { crate::Datum::Ratio(number.clone()) }
}

/// `code`, with the entries' value in place of the variables of `target`.
pub(super) fn rebound(target: &Node, code: &Node, entries: &Entries) -> Node {
    let part = |var: Var| match target.parts.iter().position(|part| part.variable() == Some(var)) {
        Some(position) => Some(entries.value.clone().join(Kind::Index, Node::integer(position as i64, target.span))),
        None => (target.variable() == Some(var)).then(|| entries.value.clone()),
    };
    let mut code = code.clone();
    code.rewrite(&mut |node| {
        if let Some(value) = node.variable().and_then(part) {
            *node = value;
        }
    });
    code
}
