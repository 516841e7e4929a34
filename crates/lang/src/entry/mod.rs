//! Finding the entry, and building the functions that run one play of it.

mod function;
mod kind;
mod settings;

use crate::bytecode::Name;
use crate::script::{self, TrialLoop};
use crate::study::Study;
use crate::syntax::Tree;
use crate::tree::{FunctionRef, Kind, Node, Var};
use crate::{Entry, Error, Model, Setting, Span, advice, lower};
pub use settings::constants;

/// One play, as top-level code.
pub struct Play {
    /// As [`Model::entry`].
    pub name: String,
    pub span: Span,
    /// Builds what the play reads.
    pub setup: Vec<Node>,
    /// Ends with a `Return`.
    pub code: Node,
    /// For a trial loop: the global that tells `code` what to return, and how many values it can have.
    pub outputs: Option<(Var, usize)>,
    pub settings: Vec<Setting>,
}

enum Chosen {
    Function(FunctionRef),
    Loop(Box<TrialLoop>),
}

pub fn model(mut study: Study, entry: &Entry) -> Result<Model, Error> {
    let (play, trial) = match study.choose(entry)? {
        Chosen::Function(function) => (study.function_play(function)?, None),
        Chosen::Loop(found) => script::play(&mut study, *found).map(|(play, trial)| (play, Some(trial)))?,
    };
    study.check_arguments(&play)?;
    let Play { name, span, setup, code, outputs, settings } = play;
    let mut body = Node::block(setup.into_iter().chain([code]), span);
    let uses = study.uses(&body, trial.is_some())?;
    let players = study.players();
    if uses.kind == crate::Kind::Chance && !uses.require {
        study.defer_entries(&mut body);
    }
    let mut finish = |study: &mut Study, node: &mut Node| {
        study.call_root(node);
        if node.kind == Kind::Show {
            node.parts.clear();
        }
    };
    body.rewrite(&mut |node| finish(&mut study, node));
    study.rewrite_all(&mut finish);
    let given = study.given.clone();
    if let Some(last) = body.parts.pop_if(|_| uses.kind == crate::Kind::Duel) {
        let both = Kind::Tuple.with([0, 1].map(|player| Node::integer(player, span)), span);
        let both = study.tree.global(Tree::MAIN, "PLAYERS").map_or(both, |var| var.at(span));
        body.parts.extend([study.tree.library("foregone", "_begin_duel", span).call([both]), last]);
    }
    let top = study.top_level("<module>", false, &given, body);
    let library = study.top_level("<library>", true, &[], Node::pass(span));
    let (module, result) = match uses.kind {
        crate::Kind::Duel => ("foregone", "_duel_result"),
        crate::Kind::Impartial => ("foregone", "_impartial_result"),
        _ => ("builtins", "_result"),
    };
    let main = |output: usize| {
        let call = |function, arguments: &[(Name, Var)]| {
            Kind::Function(function).at(span).call(arguments.iter().map(|(_, var)| var.at(span)))
        };
        let select = outputs.map(|(var, _)| var.assign(Node::integer(output as i64, span)));
        let value = study.tree.library(module, result, span).call([call(top, &given)]);
        let body =
            Node::block([call(library, &[])].into_iter().chain(select).chain([Kind::Return.with([value], span)]), span);
        study.top_level("<main>", true, &given, body)
    };
    let roots: Vec<_> = (0..outputs.map_or(1, |(_, count)| count)).map(main).collect();
    let (program, mains) = lower::program(study.tree, &roots, library, top)?;
    let kind::Uses { kind, chance, require, maximizes, minimizes, sees } = uses;
    let trial = trial.map(|trial| trial.with_mains(&mains));
    Ok(Model {
        program,
        main: mains[0],
        entry: name,
        span,
        kind,
        chance,
        require,
        maximizes,
        minimizes,
        players,
        sees,
        settings,
        trial,
    })
}

impl Study {
    fn choose(&mut self, entry: &Entry) -> Result<Chosen, Error> {
        let has_play = self
            .top_level_functions()
            .iter()
            .any(|(var, function)| self.tree.name(*var) == "play" && self.has_all_values(*function));
        if matches!(entry, Entry::Line(_) | Entry::Cell { .. }) || (*entry == Entry::Automatic && !has_play) {
            self.separate_counters();
            self.unthread_counters();
            self.loop_over_rows();
        }
        let file = &self.tree.sources.files[0].name;
        let functions = self.top_level_functions();
        let named =
            |name: &str| functions.iter().rfind(|(_, function)| &*self.tree[*function].name == name).map(|(_, it)| *it);
        let listed = |functions: &[FunctionRef], loops: &[TrialLoop]| {
            let functions = functions.iter().map(|&function| format!("`{file}:{}`", self.tree[function].name));
            let loops = loops.iter().map(|found| format!("`{file}:{}`", self.locate(found.node.span)));
            loops.chain(functions).collect::<Vec<_>>().join(", ")
        };
        let others = || match listed(&self.outermost_branching(), &self.trial_loops()) {
            list if list.is_empty() => "write a function `play` that returns the result of one play".to_owned(),
            list => format!("the candidates are {list}"),
        };
        let (cell, line) = match *entry {
            Entry::Line(line) => (None, line),
            Entry::Cell { cell, line } => (Some(cell), line),
            Entry::Function(ref name) => {
                let function =
                    named(name).ok_or_else(|| Error::usage(format!("`{file}` has no function `{name}`"), others()))?;
                return Ok(Chosen::Function(function));
            }
            Entry::Automatic => {
                let play = named("play");
                if let Some(play) = play.filter(|&play| self.has_all_values(play) && self.is_whole_play(play)) {
                    return Ok(Chosen::Function(play));
                }
                let mut loops = self.trial_loops();
                let branching = self.outermost_branching();
                if loops.is_empty()
                    && !branching.iter().any(|&function| {
                        self.gives_result(function) && !self.is_called_in(function, &self.short_loops())
                    })
                {
                    loops = self.short_loops();
                }
                if loops.len() > 1 {
                    return Err(Error::usage(
                        format!("`{file}` has several trial loops"),
                        format!("name one: {}", listed(&[], &loops)),
                    ));
                }
                if let Some(found) = loops.pop() {
                    return Ok(Chosen::Loop(Box::new(found)));
                }
                return match (&branching[..], play) {
                    (&[function], _) | (_, Some(function)) => Ok(Chosen::Function(function)),
                    ([], _) => {
                        let fault = crate::Fault::new(
                            "there is no entry: no trial loop, and no function that branches",
                            Span::default(),
                        );
                        Err(self.tree.fault(fault.with_help(others())))
                    }
                    _ => Err(Error::usage(format!("it is unclear which function of `{file}` is the model"), others())),
                };
            }
        };
        let found = self.loop_at(cell, line).map(|found| Chosen::Loop(Box::new(found)));
        let place = crate::Location { cell, line, column: 1 };
        found.ok_or_else(|| Error::usage(format!("no trial loop starts at `{file}:{place}`"), others()))
    }

    fn check_arguments(&self, play: &Play) -> Result<(), Error> {
        let Some((name, _)) = self.given.iter().find(|(name, _)| !self.matched.contains(name)) else { return Ok(()) };
        let known: Vec<_> = play.settings.iter().map(|setting| &*setting.name).collect();
        let help = match advice::nearest(name, known.iter().copied()) {
            Some(near) => format!("did you mean `{near}`?"),
            None if known.is_empty() => "the model has no other parameters or constants".to_owned(),
            None => format!("the model has `{}`", known.join("`, `")),
        };
        Err(Error::usage(format!("`{name}` is neither a parameter nor a constant of the model"), help))
    }
}
