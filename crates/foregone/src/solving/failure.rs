//! Puts what stopped the compiler or a solver in the model's own words.

use foregone_jit::{self as jit, Native, Pick};
use foregone_lang::Fault;
use foregone_solve as solve;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Job;
use crate::{Datum, Error, Kind, Numbers, Stop, number, words};

/// A longer play is shown without its middle.
const MAX_PLAY_LINES: usize = 16;

impl Job<'_> {
    pub fn compiler_error(&self, error: jit::Error, case: &[Datum]) -> Error {
        match error {
            jit::Error::Fault(fault) => self.fault(*fault, case),
            jit::Error::Unshared => self.fault(self.at_entry("this case cannot be compiled"), case),
            jit::Error::Budget => {
                self.run.limit_error().at(self.model.sources(), self.model.rules.span, "while compiling this")
            }
        }
    }

    pub fn solver_error(&self, error: solve::Error, game: &Native, cases: &[&[Datum]]) -> Error {
        use solve::Error::*;
        let (fault, case) = match error {
            Budget { sample } => return self.limit(game, &sample),
            Fault { case, play } => {
                return match game.fault(case, &play) {
                    Ok((fault, picks)) if picks.is_empty() => self.fault(fault, cases[case]),
                    Ok((fault, picks)) => self.fault(fault, cases[case]).note(self.play(&picks)),
                    Err(error) => self.compiler_error(error, cases[case]),
                };
            }
            Cycle { case, state } => (self.cycle(game, &state), case),
            NeedsEndless { case } => {
                let error = Error::usage("a play can go on for ever, and the answer depends on what that scores");
                return self
                    .in_case(error.at(self.model.sources(), self.model.rules.span, ""), cases[case])
                    .help("give the score of endless play with `--endless VALUE`");
            }
            Unsettled { case } => {
                let fault = self.at_entry("the tallies of an endless play never settle, so it has no score");
                (fault.with_help("make the play end, as by a limit on its rounds"), case)
            }
            NoResidue { case, value } => (self.no_residue(&number::datum(value)), case),
            NothingPasses { case } => {
                let fault = self.at_entry("no play passes `require`, so there is no conditional answer");
                (fault.with_help("check the conditions: together they have probability 0"), case)
            }
            OpposedInfinities { case } => {
                let fault = self.at_entry("the result is `inf` on some plays and `-inf` on others, so it has no mean");
                (fault.with_help("ask for the probability of each, by returning a bool"), case)
            }
            Rebuild | InseparableSum | Unsupported(_) => return Error::usage(error.to_string()),
        };
        self.fault(fault, cases[case])
    }

    pub fn fault(&self, fault: Fault, case: &[Datum]) -> Error {
        self.in_case(Error::fault(fault, self.model.sources()), case)
    }

    fn in_case(&self, error: Error, case: &[Datum]) -> Error {
        if case.is_empty() { error } else { error.note(format!("with {}", self.model.assignments(case).join(", "))) }
    }

    pub fn at_entry(&self, message: impl Into<String>) -> Fault {
        Fault::new(message, self.model.rules.span)
    }

    pub fn no_residue(&self, value: &Datum) -> Fault {
        let modulus = match &self.question.options.numbers {
            Numbers::Modulo(modulus) => format!(" modulo {modulus}"),
            _ => String::new(),
        };
        let why = if value.number().is_some() { "its denominator has no inverse" } else { "it is infinite" };
        self.at_entry(format!("{} has no residue{modulus}: {why}", words::brief(&value.to_string(), 60)))
            .with_help("leave out `--mod` for the exact value")
    }

    fn cycle(&self, game: &Native, state: &[u64]) -> Fault {
        let (message, help) = match self.model.kind() {
            Kind::Impartial => (
                "a position of an impartial game can repeat, so it has no nimber",
                "write the game with `choose`, where endless play is a draw",
            ),
            _ => (
                "a play can repeat a state and still count, so there are infinitely many",
                "bound the plays, as by a limit on their length",
            ),
        };
        let place = match game.describe(state) {
            Ok(description) if !description.variables.is_empty() => {
                let variables = description.variables.iter().map(|(name, value)| format!("{name}={value}"));
                (description.span, format!("it comes back here with {}", words::brief(&words::listed(variables), 100)))
            }
            Ok(description) => (description.span, "it comes back here".to_owned()),
            Err(_) => (self.model.rules.span, String::new()),
        };
        Fault { message: message.into(), places: vec![place], help: Some(help.into()) }
    }

    /// One line for each run of picks at the same call.
    fn play(&self, picks: &[Pick]) -> String {
        let line = |picks: &[Pick]| {
            let repeats = picks.chunk_by(|a, b| a.option == b.option).map(|same| match same.len() {
                1 => same[0].option.to_string(),
                count => format!("{} ({} times)", same[0].option, words::thousands(count as u64)),
            });
            let options = words::brief(&repeats.take(100).collect::<Vec<_>>().join(", then "), 200);
            format!("  {}: {} gives {options}", self.model.place(picks[0].span), self.model.quote(picks[0].span))
        };
        let runs: Vec<_> = picks.chunk_by(|a, b| a.span == b.span).collect();
        let (head, tail) = runs.split_at(runs.len().min(MAX_PLAY_LINES / 2));
        let (middle, tail) = tail.split_at(tail.len().saturating_sub(MAX_PLAY_LINES / 2));
        let skipped: usize = middle.iter().map(|picks| picks.len()).sum();
        let mut lines = vec!["this play reaches it:".to_owned()];
        lines.extend(head.iter().copied().map(line));
        lines.extend((skipped > 0).then(|| format!("  … {} …", words::counted(skipped as u64, "more step"))));
        lines.extend(tail.iter().copied().map(line));
        lines.join("\n")
    }

    /// The limit, with the variable that has the most values among the `sample` of states.
    fn limit(&self, game: &Native, sample: &[Vec<u64>]) -> Error {
        let mut error = self.run.limit_error();
        if self.run.stopped() == Some(Stop::Cancelled) {
            return error;
        }
        let mut values = FxHashMap::<_, FxHashSet<Datum>>::default();
        for (name, value) in sample.iter().flat_map(|state| game.variables(state)) {
            values.entry(name).or_default().insert(value);
        }
        let widest = values.iter().max_by(|a, b| a.1.len().cmp(&b.1.len()).then(b.0.cmp(a.0)));
        let Some((name, values)) = widest.filter(|(_, values)| values.len() > 1) else {
            return error.at(self.model.sources(), self.model.rules.span, "while solving this");
        };
        let (report, sources) = (game.report(), self.model.sources());
        if let Some((site, _)) = report.sites.iter().find(|(_, names)| names.contains(name)) {
            error = error.at(sources, *site, format!("the states here differ most in `{name}`"));
        }
        if let Some((_, obstacle)) = report.obstacles.iter().find(|(other, _)| other == name) {
            error = error.at(sources, *obstacle, format!("because of this, `{name}` is kept in full"));
        }
        let example = values.iter().max().map(Datum::to_string).unwrap_or_default();
        error = error.note(format!(
            "`{name}` has the most values: {} in a sample of {}, up to {}",
            words::thousands(values.len() as u64),
            words::counted(sample.len() as u64, "state"),
            words::brief(&example, 60),
        ));
        error = error.help(format!("keep only as much of `{name}` as the rest of the play depends on"));
        if self.question.options.numbers == Numbers::Exact && self.model.rules.chance {
            error = error.help("`--float` costs less than the exact fraction, and can bound an infinite model");
        }
        if self.model.kind() == Kind::Chance {
            error = error.help("`foregone simulate` estimates the answer without storing any states");
        }
        error
    }
}
