//! What Python asks for, and the run that answers it.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{panic, thread};

use foregone::{Cases, Entry, Error, Limits, Method, Model, Numbers, Question, Run, Show, Source};
use pyo3::prelude::*;

use crate::convert::{datum, natural, raise, refuse};

/// Looking for Ctrl-C takes the interpreter's lock from other threads, so it is not done too often.
const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);

/// `foregone._jobs.Job`.
#[derive(FromPyObject)]
pub struct Job<'py> {
    name: String,
    text: Option<String>,
    folder: Option<PathBuf>,
    entry: Option<String>,
    names: Vec<String>,
    rows: Bound<'py, PyAny>,
}

/// `foregone.Options`.
#[derive(FromPyObject)]
pub struct Options<'py> {
    #[pyo3(attribute("mod"))]
    modulus: Option<Bound<'py, PyAny>>,
    digits: Option<u32>,
    distribution: bool,
    variance: bool,
    show: Option<String>,
    endless: Option<Bound<'py, PyAny>>,
    misere: bool,
    method: String,
    pub trials: u64,
    pub seed: Option<u64>,
    threads: Option<usize>,
    max_memory: Option<Bound<'py, PyAny>>,
    max_time: Option<Bound<'py, PyAny>>,
    #[pyo3(attribute("__class__"))]
    class: Bound<'py, PyAny>,
}

/// A [`Job`] that needs the interpreter no more.
pub struct Subject {
    source: Source,
    entry: Entry,
    cases: Cases,
}

impl Job<'_> {
    pub fn subject(self) -> PyResult<Subject> {
        let py = self.rows.py();
        let (source, entry) = match self.text {
            Some(text) => (Source::Text { name: self.name, text, folder: self.folder }, Entry::Automatic),
            None => Model::locate(&self.name).map_err(|error| raise(py, error))?,
        };
        let row = |row: PyResult<Bound<PyAny>>| row?.try_iter()?.map(|value| datum(&value?)).collect();
        let rows = self.rows.try_iter()?.map(row).collect::<PyResult<_>>()?;
        let cases = Cases::new(self.names, rows).map_err(|error| raise(py, error))?;
        Ok(Subject { source, entry: self.entry.map_or(entry, Entry::Function), cases })
    }
}

impl Subject {
    pub fn compile(self, run: &Run) -> Result<Model, Error> {
        Model::compile(&self.source, &self.entry, self.cases, run)
    }
}

impl Options<'_> {
    pub fn question(&self) -> PyResult<Question> {
        let py = self.class.py();
        let numbers = match (&self.modulus, self.digits) {
            (Some(_), Some(_)) => return Err(refuse(py, "`mod` and `digits` cannot both be given")),
            (Some(modulus), _) => Numbers::Modulo(natural(modulus, "`mod`")?),
            (_, Some(digits)) => Numbers::Float { digits },
            _ => Numbers::Exact,
        };
        let method = named(
            py,
            "method",
            &self.method,
            [("auto", Method::Auto), ("graph", Method::Graph), ("search", Method::Search)],
        )?;
        let shows = [("moves", Show::Moves), ("line", Show::Line), ("strategy", Show::Strategy)];
        let show = self.show.as_ref().map(|show| named(py, "show", show, shows)).transpose()?;
        let score = |score| datum(score)?.number().ok_or_else(|| refuse(py, "`endless` must be a finite number"));
        let endless = self.endless.as_ref().map(score).transpose()?;
        let (distribution, variance, misere) = (self.distribution, self.variance, self.misere);
        let options = foregone::Options { numbers, method, distribution, variance, endless, misere };
        Ok(Question { options, show, ..Question::default() })
    }

    fn limits(&self) -> PyResult<Limits> {
        fn read<T>(
            value: &Option<Bound<PyAny>>,
            name: &str,
            parse: fn(&str) -> Result<T, String>,
        ) -> PyResult<Option<T>> {
            let read = |value: &Bound<PyAny>| {
                parse(&value.to_string()).map_err(|why| refuse(value.py(), format!("`{name}`: {why}")))
            };
            value.as_ref().map(read).transpose()
        }
        let memory = read(&self.max_memory, "max_memory", Limits::parse_memory)?;
        Ok(Limits { threads: self.threads, memory, time: read(&self.max_time, "max_time", Limits::parse_time)? })
    }
}

/// The one of `choices` that `word` names.
pub fn named<T, const N: usize>(py: Python, option: &str, word: &str, choices: [(&str, T); N]) -> PyResult<T> {
    let names = choices.each_ref().map(|(name, _)| *name);
    let found = choices.into_iter().find(|(name, _)| *name == word);
    found
        .map(|(_, choice)| choice)
        .ok_or_else(|| refuse(py, format!("`{option}` must be one of {names:?}, not {word:?}")))
}

/// Does `work` on other threads, without the interpreter's lock. A signal handler that raises, as Ctrl-C's does,
/// cancels it. Work that does not stop in time is left to end by itself.
pub fn perform<T: Send + 'static>(
    py: Python,
    options: &Options,
    work: impl FnOnce(&Run) -> Result<T, Error> + Send + 'static,
) -> PyResult<T> {
    let run = Arc::new(Run::new(options.limits()?).map_err(|error| raise(py, error))?);
    let ((sender, mut receiver), shared) = (mpsc::channel(), run.clone());
    let worker = thread::Builder::new().spawn(move || drop(sender.send(shared.perform(|| work(&shared)))))?;
    loop {
        let receiver = &mut receiver;
        match py.detach(move || receiver.recv_timeout(SIGNAL_INTERVAL)) {
            Ok(outcome) => return outcome.map_err(|error| raise(py, error)),
            Err(RecvTimeoutError::Timeout) => py.check_signals().inspect_err(|_| run.cancel())?,
            Err(RecvTimeoutError::Disconnected) => panic::resume_unwind(worker.join().expect_err("it sent nothing")),
        }
        if let Some(error) = run.overrun() {
            return Err(raise(py, error));
        }
    }
}
