//! A loaded model, with the cases that it is asked about.

use std::path::Path;
use std::sync::Arc;

use foregone_lang::{Sources, Span};

use crate::{Cases, Datum, Entry, Error, Kind, Options, Run, Source, examples, words};

/// A model's rules and its cases. Native code is made for each question, with the cases' shared arguments as constants.
#[derive(Clone, Debug)]
pub struct Model {
    pub(crate) rules: Arc<foregone_lang::Model>,
    cases: Cases,
}

/// What to find. The default asks for the exact value alone.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Question {
    pub options: Options,
    /// Reductions of the state to leave out. They change the cost, never the answer.
    pub without: Vec<&'static str>,
}

impl Model {
    /// Finds the entry in `source` and checks what it needs.
    pub fn compile(source: &Source, entry: &Entry, cases: Cases, run: &Run) -> Result<Self, Error> {
        let names: Vec<_> = cases.names().iter().map(String::as_str).collect();
        let rules = Arc::new(run.perform(|| foregone_lang::load(source, entry, &names))?);
        Ok(Self { rules, cases })
    }

    /// Reads `FILE`, `FILE:ENTRY`, or either with a built-in example's name for the file.
    pub fn locate(name: &str) -> Result<(Source, Entry), Error> {
        let is_file = |name: &str| Path::new(name).metadata().is_ok_and(|found| !found.is_dir());
        let (file, entry) = match name.rsplit_once(':') {
            Some((file, entry)) if !is_file(name) && !entry.contains(['/', '\\']) => (file, Entry::parse(entry)),
            _ => (name, Entry::Automatic),
        };
        if is_file(file) {
            return Ok((Source::File(file.into()), entry));
        }
        if let Some(example) = examples::find(file) {
            return Ok((Source::Text { name: format!("{file}.py"), text: example.text.into(), folder: None }, entry));
        }
        let error = Error::usage(format!("there is no file or built-in model named `{file}`"));
        Err(match file.strip_suffix(".py") {
            Some(stem) if examples::find(stem).is_some() => error.help(format!("the built-in model is `{stem}`")),
            None if is_file(&format!("{file}.py")) => error.help(format!("write `{file}.py`")),
            _ => error.help("`foregone examples` lists the built-in models"),
        })
    }

    pub fn cases(&self) -> &Cases {
        &self.cases
    }

    pub fn kind(&self) -> Kind {
        self.rules.kind
    }

    pub(crate) fn sources(&self) -> &Sources {
        &self.rules.program.sources
    }

    /// `line 12`, with the cell or the file where that is needed.
    pub(crate) fn place(&self, span: Span) -> String {
        let location = self.sources().locate(span);
        let cell = location.cell.map(|cell| format!("cell {cell}, ")).unwrap_or_default();
        match span.file == self.rules.span.file {
            true => format!("{cell}line {}", location.line),
            false => format!("{}, {cell}line {}", words::printable(&self.sources().file(span).name), location.line),
        }
    }

    /// The source of `span`, on one short line.
    pub(crate) fn quote(&self, span: Span) -> String {
        words::brief(self.sources().text(span), 60)
    }

    /// `n=5` for each argument of a case.
    pub(crate) fn assignments(&self, case: &[Datum]) -> Vec<String> {
        let pairs = self.cases.names().iter().zip(case);
        pairs.map(|(name, value)| format!("{name}={}", words::brief(&value.to_string(), 60))).collect()
    }

    /// The entry with its parameters, for a sentence: those of one case, or those that all cases share.
    pub(crate) fn subject(&self, case: Option<usize>) -> String {
        let mut given = self.assignments(self.cases.get(case.unwrap_or(0)));
        if case.is_none() {
            self.cases.varying().into_iter().for_each(|name| given[name].clone_from(&self.cases.names()[name]));
        }
        let settings =
            self.rules.settings.iter().filter(|setting| setting.value.is_some() || self.rules.trial.is_some());
        given.extend(settings.map(|setting| format!("{}={}", setting.name, words::brief(&setting.text, 40))));
        match &self.rules.trial {
            None => format!("{}({})", self.rules.entry, given.join(", ")),
            Some(trial) => {
                let with = if given.is_empty() { String::new() } else { format!(", with {}", given.join(", ")) };
                format!("many trials, each {}{with}", words::printable(&trial.description))
            }
        }
    }

    pub(crate) fn has_players(&self) -> bool {
        matches!(self.kind(), Kind::Duel | Kind::Score)
    }

    /// A player of a duel, for a sentence: `Alice`, `player 0`.
    pub(crate) fn player_name(player: &Datum) -> String {
        match player {
            Datum::Str(name) => words::printable(name).into_owned(),
            other => format!("player {other}"),
        }
    }
}
