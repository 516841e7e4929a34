//! A loaded model, with the cases that it is asked about.

use std::path::Path;
use std::sync::Arc;

use foregone_lang::Sources;

use crate::{Cases, Entry, Error, Kind, Numbers, Options, Run, Show, Source, examples};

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
    pub show: Option<Show>,
    /// Reductions of the state to leave out. They change the cost, never the answer.
    pub without: Vec<&'static str>,
}

/// Enough to follow a strategy by, at far less cost than exact values.
pub const ROUGH: Numbers = Numbers::Float { digits: 9 };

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

    pub(crate) fn has_players(&self) -> bool {
        matches!(self.kind(), Kind::Duel | Kind::Score)
    }
}
