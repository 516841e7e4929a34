//! A Monte Carlo script as a model: one round of its trial loop, returning what that round records.

mod carry;
mod changes;
mod context;
mod find;
mod ledger;
mod pools;
mod prepare;
mod printed;
mod records;
mod shape;
mod sites;
mod vectors;

use crate::bytecode::{Compare, FunctionId};
use crate::entry::{Play, constants};
use crate::flow::{Event, Place};
use crate::formula::Formula;
use crate::study::Study;
use crate::tree::{Kind, Node, Var};
use crate::{Error, Fault, Histogram, Trial};
use carry::Guards;
use changes::TrialCode;
use context::Context;
pub use find::TrialLoop;
use ledger::Ledger;
pub use sites::{addition, terms};

/// The functions of the trial's histograms are numbers of outputs, until [`Trial::with_mains`].
pub fn play(study: &mut Study, found: TrialLoop) -> Result<(Play, Trial), Error> {
    let (span, shape) = (found.node.span, &found.shape);
    if let Some(exit) = shape::exit(&shape.body) {
        let fault = Fault::new("a trial can end the loop, so the trials are not independent", exit.span);
        return Err(study.tree.fault(fault.with_help("put the whole run in a function, and name that: `FILE:NAME`")));
    }
    let mut context = study.context(&found);
    study.set_constants(&mut context.before, &|_, _| true);

    let mut body = shape.body.clone();
    let collected = study.collect_into_list(&found, &context.after[0].1, &mut body);
    let own = shape.progress.as_ref().and_then(Node::variable);
    let counters: Vec<_> = shape.target.iter().flat_map(Node::targets).chain(own).collect();
    study.reset_first(&mut body);
    study.list_keys_first(&mut body, &mut context.before);
    let averaged = study.without_division(&mut body, shape.count.as_ref(), &counters);
    let appends = study.index_as_entry(&mut body, &counters, &context.before);
    let body = Node::block([Kind::Round.with([body], span)].into_iter().chain(appends), span);

    let code = study.trial_code(body);
    let changes = study.changes(&code, &Node::block(study.setup(&context, &code.body, &code), span));
    let (records, needs) = study.records(&code, &changes, &counters);
    let mut guards = Guards::default();
    study.guard_lookups(&code, &mut guards);
    for change in &changes {
        let counts = matches!(change.place, Place::Variable(var) if counters.contains(&var));
        if let Some(read) = records::read_at(&code, &needs, &change.place).filter(|_| !counts) {
            study.guard(&code, change, read.span, &mut guards)?;
        }
    }
    for &var in counters
        .iter()
        .filter(|&&var| needs.contains_key(&Place::Variable(var)) && code.effects.exposure.exposed.contains(&var))
    {
        let message =
            format!("a trial depends on `{}`, which counts the trials, so they are not alike", study.tree.name(var));
        if own == Some(var) {
            let fault = Fault::new(message, needs[&Place::Variable(var)].span);
            return Err(study.tree.fault(fault.with_help(COUNTER_HELP)));
        }
        guards.before.push(var.assign(study.stale(&message, COUNTER_HELP, span)));
        guards.overwritten.push(Place::Variable(var));
    }

    let (mut body, policy) = (code.body.clone(), study.policy(&changes, &records));
    let steps: Vec<_> = records
        .iter()
        .filter(|record| record.is_named_by(shape.progress.as_ref()))
        .flat_map(|record| record.sites.clone())
        .collect();
    let mut ledger = Ledger::new(study, &code, span);
    ledger.enter(study, &code, records);
    for counter in ledger.counters.iter_mut().filter(|counter| averaged.contains(&counter.place)) {
        counter.total = counter.total.clone().over(Formula::Trials);
    }
    let printed = printed::printed(study, &mut ledger, &context, shape, collected.as_ref());
    if let Some(progress) = &shape.progress {
        ledger.hide(progress, ledger::is_once(&code.body, &steps.iter().collect::<Vec<_>>()));
    }
    ledger.divide_by_sizes();
    if ledger.records.is_empty() && ledger.histograms.is_empty() {
        let fault = Fault::new("this loop records nothing that has a mean", span);
        return Err(study
            .tree
            .fault(fault.with_help("add each trial's result to a counter, or append a number to a list")));
    }
    study.prune(&mut body, &code.effects.functions, &policy, needs);
    ledger.rewrite(study, &mut body, &code);
    if !guards.overwritten.is_empty() {
        study.check_identity_tests(&mut body, &code);
    }

    let start = ledger.start.iter().chain(&guards.before).cloned();
    let whole = Node::block(start.chain([body]).chain(guards.after.iter().cloned()).chain([ledger.result()]), span);
    let setup = study.final_setup(&context, &whole, &code, &guards)?;
    let place = study.locate(span);
    let description = format!("one round of `{}` (line {place})", study.heading(&found.node));
    let histogram = |(index, bins): (usize, &ledger::Bins)| {
        let [main, key] = ledger::outputs_of(index).map(|output| FunctionId(output as u32));
        Histogram { name: bins.name.clone(), main, key: bins.has_key().then_some(key) }
    };
    let histograms: Vec<_> = ledger.histograms.iter().enumerate().map(histogram).collect();
    let outputs = (!histograms.is_empty()).then_some((ledger.selector, 1 + 2 * histograms.len()));
    let mut settings = constants(study, &setup);
    settings.retain(|setting| {
        changes.iter().all(|change| {
            change.paths.iter().all(|path| study.tree.name(path.root) != &*setting.name || guards.shuffled)
        })
    });
    let trial = Trial { description, columns: ledger.columns.len(), records: ledger.records, histograms, printed };
    Ok((Play { name: place.to_string(), span, setup, code: whole, outputs, settings }, trial))
}

const COUNTER_HELP: &str = "draw what varies at random, or put the whole run in a function and name that: `FILE:NAME`";

impl Trial {
    pub(crate) fn with_mains(mut self, mains: &[FunctionId]) -> Self {
        for histogram in &mut self.histograms {
            [&mut histogram.main].into_iter().chain(&mut histogram.key).for_each(|main| *main = mains[main.0 as usize]);
        }
        self
    }
}

impl Study {
    fn heading(&self, node: &Node) -> String {
        let words = self.text(node.span).split_whitespace().collect::<Vec<_>>().join(" ");
        if words.chars().count() > 80 { words.chars().take(77).chain("...".chars()).collect() } else { words }
    }

    /// The statements before the loop that build what `user` reads. An earlier run of trials is not among them if
    /// it changes only what this one does.
    fn setup(&self, context: &Context, user: &Node, code: &TrialCode) -> Vec<Node> {
        self.slice(&context.before, &self.effects(user), |statement, effects| {
            let rehearses = effects.functions.iter().any(|function| code.effects.functions.contains(function))
                && statement.kind != Kind::Assign;
            let mine = |place: &Place| {
                code.effects.writes.contains(place)
                    || matches!(place, Place::Variable(var) if !code.effects.exposure.exposed.contains(var))
            };
            let repeats = matches!(statement.kind, Kind::For | Kind::While) || rehearses;
            effects.draws && repeats && effects.writes.iter().all(mine) && self.leaves_no_trace(effects, code)
        })
    }

    /// The variables that it binds and that a trial reads are ones that a trial changes too.
    fn leaves_no_trace(&self, effects: &crate::flow::Effects, code: &TrialCode) -> bool {
        let same_way = effects.functions.iter().any(|function| code.effects.functions.contains(function));
        same_way
            || effects.writes.iter().all(|place| matches!(place, Place::Variable(_)) || self.is_only_shuffled(place))
    }

    fn is_only_shuffled(&self, place: &Place) -> bool {
        let mut writers = self
            .code()
            .flat_map(|(_, code)| code.running())
            .filter(|node| self.flow.events(node).contains(&Event::Write(place.clone())));
        writers.any(|node| self.operation(node) == "shuffle" || self.site(node).is_some())
    }

    fn final_setup(
        &mut self,
        context: &Context,
        user: &Node,
        code: &TrialCode,
        guards: &Guards,
    ) -> Result<Vec<Node>, Error> {
        let mut all = Node::block(self.setup(context, user, code), user.span);
        let functions = &self.effects(&all).functions - &code.effects.functions;
        let policy = crate::slice::Policy::default();
        let needs = self.needs(
            &Node::block([all.clone(), user.clone()], user.span),
            &(&functions | &code.effects.functions),
            &policy,
        );
        self.prune(&mut all, &functions, &policy, needs);
        let mut setup = self.slice(&all.parts, &self.effects(user), |_, _| false);
        setup.iter_mut().for_each(|statement| self.postpone_input(statement));
        for function in functions {
            let mut body = (*self.tree[function].body).clone();
            self.postpone_input(&mut body);
            *self.tree.body_mut(function) = body;
        }
        for statement in &setup {
            let name = |var: Option<&Var>| var.map_or("it".to_owned(), |&var| self.tree.name(var).to_owned());
            if let Some((_, why)) =
                context.open.iter().find(|(id, _)| statement.parts.iter().any(|part| part.id == *id))
            {
                let name = name(statement.binds().first());
                return Err(Error::usage(
                    format!("`{name}` needs a value: {why}"),
                    format!("give it one: `{name}=VALUE`"),
                ));
            }
            let effects = self.effects(statement);
            let redone = |draw: &Node| {
                (code.nodes.contains(&draw.id) && !guards.overwritten.is_empty())
                    || (guards.shuffled && self.operation(draw) == "shuffle")
            };
            if self
                .nodes_run(statement, &effects)
                .any(|node| self.flow.events(node).contains(&Event::Draw) && !redone(node))
            {
                let held = effects
                    .exposure
                    .bound
                    .iter()
                    .chain(&effects.exposure.exposed)
                    .find(|var| code.effects.exposure.exposed.contains(var));
                let message = format!("`{}` is drawn once and carries over to every trial", name(held));
                return Err(self.tree.fault(
                    Fault::new(message, statement.span)
                        .with_help("draw it inside the loop, or give it a value: `name=VALUE`"),
                ));
            }
            if let Some(exit) = shape::exit(statement).or(shape::skips(statement).then_some(statement)) {
                return Err(self.tree.fault(
                    Fault::new("this may skip the trial loop", exit.span)
                        .with_help("move it apart from what the trials need"),
                ));
            }
        }
        Ok(setup)
    }

    /// The number of trials is often asked for together with things that the trials need, so `int(input())` is
    /// refused only where its value is used.
    fn postpone_input(&mut self, node: &mut Node) {
        let asked = match self.tree.library_call(node) {
            Some(("int" | "float", [call])) if call.kind == Kind::Call => &call.parts[0].kind,
            _ => return node.parts.iter_mut().for_each(|part| self.postpone_input(part)),
        };
        if *asked == Kind::Foreign("builtins.input".into()) {
            let (message, help) = crate::advice::refusal(&mut self.tree, "builtins.input");
            let refuse = self.top_level(
                "<input>",
                false,
                &[],
                Node::block([Node::refusal(message, help, node.span)], node.span),
            );
            *node = self.tree.library("_script", "Stale", node.span).call([Kind::Function(refuse).at(node.span)]);
        }
    }

    /// `is` asks nothing of its operands, so a stale one would go unnoticed.
    fn check_identity_tests(&mut self, body: &mut Node, code: &TrialCode) {
        let fresh = self.tree.library("_script", "fresh", body.span);
        let check = &mut |node: &mut Node| {
            if node.kind == Kind::Compare(Compare::Is) {
                for operand in node.parts.iter_mut().filter(|operand| operand.constant().is_none()) {
                    *operand = Node { span: operand.span, ..fresh.clone() }.call([operand.clone()]);
                }
            }
        };
        body.rewrite(check);
        code.effects.functions.iter().for_each(|&function| self.tree.body_mut(function).rewrite(check));
    }
}
