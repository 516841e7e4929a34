//! The native half of the Python package. It takes and gives plain data; python/foregone gives that its classes.

mod convert;
mod request;

use std::ffi::OsString;

use convert::{Converter, datum};
use foregone::classics::{self, Construction};
use foregone::report::{self, Estimates, Report};
use foregone::{Number, Sampling, Value};
use pyo3::prelude::*;
use request::{Job, Options, perform};

#[pyfunction]
fn solve<'py>(py: Python<'py>, job: Job<'py>, options: Options<'py>) -> PyResult<Vec<Bound<'py, PyAny>>> {
    let (subject, question) = (job.subject()?, options.question()?);
    let (model, question, answers) = perform(py, &options, move |run| {
        let model = subject.compile(run)?;
        let answers = model.solve(&question, run)?;
        Ok((model, question, answers))
    })?;
    let (report, converter) = (Report { model: &model, question: &question, answers: &answers }, Converter::new(py)?);
    (0..answers.len()).map(|case| converter.record(&report.record(case))).collect()
}

#[pyfunction]
fn explain<'py>(py: Python<'py>, job: Job<'py>, options: Options<'py>) -> PyResult<Vec<Bound<'py, PyAny>>> {
    let (subject, question, converter) = (job.subject()?, options.question()?, Converter::new(py)?);
    let patterns = perform(py, &options, move |run| subject.compile(run)?.explain(&question, run))?;
    patterns.iter().map(|pattern| converter.record(&report::pattern_record(pattern))).collect()
}

#[pyfunction]
fn simulate<'py>(py: Python<'py>, job: Job<'py>, options: Options<'py>) -> PyResult<Bound<'py, PyAny>> {
    let (subject, mut question) = (job.subject()?, options.question()?);
    question.options.numbers = foregone::ROUGH;
    let sampling = Sampling::new(options.trials, options.seed);
    let (model, estimates) = perform(py, &options, move |run| {
        let model = subject.compile(run)?;
        let estimates = model.simulate(sampling, &question, run)?;
        Ok((model, estimates))
    })?;
    Converter::new(py)?.record(&Estimates { model: &model, sampling, estimates: &estimates }.record(0))
}

/// The period and where it starts, if proved, and the nimbers.
type Nimbers = (Option<(usize, usize)>, Vec<u16>);

#[pyfunction]
fn octal<'py>(py: Python<'py>, code: String, upto: Option<usize>, options: Options<'py>) -> PyResult<Nimbers> {
    let game = perform(py, &options, move |run| classics::octal(&code, upto, run))?;
    Ok((game.period().map(|period| (period.length, period.preperiod)), game.values().to_vec()))
}

#[pyfunction]
fn matchings<'py>(
    py: Python<'py>,
    count: Bound<'py, PyAny>,
    construction: &str,
    options: Options<'py>,
) -> PyResult<Vec<Vec<u8>>> {
    let construction = request::named(
        py,
        "construction",
        construction,
        [("euclid", Construction::Euclid), ("binary", Construction::Binary)],
    )?;
    let count = convert::natural(&count, "the count")?;
    Ok(perform(py, &options, move |run| classics::matchings(&count, construction, run))?.rows().collect())
}

/// An exact number and its decimal, short enough for one line. Python's own `str` refuses long integers.
#[pyfunction]
fn spell(number: Bound<'_, PyAny>) -> PyResult<String> {
    let number = datum(&number)?;
    Ok(number.number().map_or_else(|| number.to_string(), |exact| report::spell(&Value::Single(Number::Exact(exact)))))
}

#[pyfunction]
fn main(py: Python<'_>, words: Vec<OsString>) -> u8 {
    py.detach(|| foregone::cli::main(words))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{explain, main, matchings, octal, simulate, solve, spell};
    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    #[pymodule_export]
    const MAX_CASES: usize = foregone::MAX_CASES;
}
