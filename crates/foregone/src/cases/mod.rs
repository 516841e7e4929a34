//! The arguments of a run: single values, sweeps and tables.

mod argument;
mod table;

use std::fs::File;
use std::io::Read;

pub use table::Table;

use crate::{Datum, Error, words};

/// The most cases in one run.
pub const MAX_CASES: usize = 10_000_000;
const MAX_FILE_BYTES: u64 = 1 << 30;

/// A list of cases, each with a value for every name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cases {
    names: Vec<String>,
    /// A row that a table repeats is kept, and solved, once.
    distinct: Vec<Vec<Datum>>,
    /// For each case, its place in `distinct`.
    order: Vec<u32>,
}

/// One case, with no arguments.
impl Default for Cases {
    fn default() -> Self {
        Self { names: Vec::new(), distinct: vec![Vec::new()], order: vec![0] }
    }
}

impl Cases {
    /// One case for each row.
    pub fn new(names: Vec<String>, rows: Vec<Vec<Datum>>) -> Result<Self, Error> {
        check_count(rows.len())?;
        if rows.iter().any(|row| row.len() != names.len()) {
            return Err(Error::usage("every case needs one value for each name"));
        }
        Self { names, order: (0..rows.len() as u32).collect(), distinct: rows }.with_unique_names()
    }

    /// Reads `name=value`, `name=1..100` and `name=@FILE` as the command line does. They apply to every row of `table`.
    pub fn parse(arguments: &[impl AsRef<str>], table: Option<Table>) -> Result<Self, Error> {
        let arguments: Vec<_> =
            arguments.iter().map(|text| argument::parse(text.as_ref())).collect::<Result<_, _>>()?;
        let start = table.map_or_else(Self::default, |table| table.0);
        check_count(arguments.iter().fold(start.len(), |count, argument| count.saturating_mul(argument.len())))?;
        arguments.into_iter().try_fold(start, |cases, argument| cases.times(argument.name, argument.values()))
    }

    /// Repeats each case for each of `values`, which vary fastest.
    pub fn times(mut self, name: &str, values: Vec<Datum>) -> Result<Self, Error> {
        check_count(self.len().saturating_mul(values.len()))?;
        let extended = |row: &[Datum], value| row.iter().chain([value]).cloned().collect();
        self.distinct = self.distinct.iter().flat_map(|row| values.iter().map(|value| extended(row, value))).collect();
        let count = values.len() as u32;
        self.order = self.order.iter().flat_map(|&row| row * count..(row + 1) * count).collect();
        self.names.push(name.to_owned());
        self.with_unique_names()
    }

    fn with_unique_names(self) -> Result<Self, Error> {
        let mut seen = rustc_hash::FxHashSet::default();
        match self.names.iter().find(|name| !seen.insert(name.as_str())) {
            Some(name) => Err(Error::usage(format!("`{name}` is given twice"))),
            None => Ok(self),
        }
    }

    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// At least 1.
    #[expect(clippy::len_without_is_empty, reason = "there is always a case")]
    pub fn len(&self) -> usize {
        self.order.len()
    }

    pub fn get(&self, case: usize) -> &[Datum] {
        &self.distinct[self.order[case] as usize]
    }

    /// The positions of the names whose value is not the same in every case.
    pub fn varying(&self) -> Vec<usize> {
        let first = &self.distinct[0];
        (0..self.names.len()).filter(|&name| self.distinct.iter().any(|row| row[name] != first[name])).collect()
    }

    pub(crate) fn distinct(&self) -> &[Vec<Datum>] {
        &self.distinct
    }

    /// Turns one item for each distinct case into one for each case.
    pub(crate) fn spread<T: Clone>(&self, items: Vec<T>) -> Vec<T> {
        if items.len() == self.len() {
            items
        } else {
            self.order.iter().map(|&at| items[at as usize].clone()).collect()
        }
    }
}

fn check_count(count: usize) -> Result<(), Error> {
    match count {
        0 => Err(Error::usage("there are no cases")),
        1..=MAX_CASES => Ok(()),
        _ => Err(Error::usage(format!("a run has at most {}", words::counted(MAX_CASES as u64, "case")))
            .help("split the sweep over several runs")),
    }
}

/// The text of a file, or of standard input for `-`.
fn read_text(name: &str) -> Result<String, Error> {
    let read = || -> std::io::Result<_> {
        let input: Box<dyn Read> = if name == "-" { Box::new(std::io::stdin()) } else { Box::new(File::open(name)?) };
        let mut bytes = Vec::new();
        input.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
        Ok(bytes)
    };
    let bytes = read().map_err(|error| Error::usage(format!("cannot read `{name}`: {error}")))?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(Error::usage(format!("`{name}` is larger than {}", words::bytes(MAX_FILE_BYTES as usize))));
    }
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) => Ok(text.into_owned()),
        _ => Err(Error::usage(format!("`{name}` is not UTF-8 text")).help("save it as \"CSV UTF-8\"")),
    }
}

fn is_name(text: &str) -> bool {
    text.starts_with(|first: char| first.is_alphabetic() || first == '_')
        && text.chars().all(|character| character.is_alphanumeric() || character == '_')
}

#[cfg(test)]
mod tests;
