//! What is asked of [`load`](crate::load), and what it gives back.

use std::path::PathBuf;

use dashu_ratio::RBig;

use crate::bytecode::{FunctionId, Name, Program};
use crate::formula::{Bins, Bounds, Formula, NoLimit};
use crate::{Datum, Fault, Sources, Span};

/// Where a model's text comes from. A name that ends in `.ipynb` is a notebook.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    File(PathBuf),
    /// `folder` is where its imports are looked for.
    Text {
        name: String,
        text: String,
        folder: Option<PathBuf>,
    },
}

/// Which part of the file is the model.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Entry {
    #[default]
    Automatic,
    Function(String),
    /// The trial loop at a line, counted from 1.
    Line(u32),
    /// The trial loop at a line of a notebook's code cell, both counted from 1.
    Cell {
        cell: u32,
        line: u32,
    },
}

impl Entry {
    /// Reads what follows the colon in `FILE:NAME`, `FILE:LINE` or `FILE:CELL.LINE`.
    pub fn parse(text: &str) -> Self {
        if let Ok(line) = text.parse() {
            return Self::Line(line);
        }
        match text.split_once('.').map(|(cell, line)| (cell.parse(), line.parse())) {
            Some((Ok(cell), Ok(line))) => Self::Cell { cell, line },
            _ => Self::Function(text.to_owned()),
        }
    }
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// Something is wrong with the model.
    #[error("{}", fault.message)]
    Fault { fault: Box<Fault>, sources: Sources },
    /// Something is wrong with the request: a missing file, an unknown or unclear entry, an unknown argument.
    #[error("{message}")]
    Usage { message: String, help: Option<String> },
}

impl Error {
    pub(crate) fn usage(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self::Usage { message: message.into(), help: Some(help.into()) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Chance,
    Duel,
    Score,
    Count,
    Impartial,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Chance => "chance",
            Self::Duel => "duel",
            Self::Score => "score",
            Self::Count => "count",
            Self::Impartial => "impartial",
        }
    }
}

/// A model in bytecode. Nothing in it depends on the values of the arguments.
#[derive(Clone, Debug)]
pub struct Model {
    pub program: Program,
    /// One play. Its parameters are the arguments, in the order given.
    pub main: FunctionId,
    /// The entry function's name, or the trial loop's `LINE` or `CELL.LINE`.
    pub entry: String,
    /// The first line of the entry.
    pub span: Span,
    pub kind: Kind,
    /// The entry can reach a random draw.
    pub chance: bool,
    /// The entry can reach `require`.
    pub require: bool,
    /// The entry can reach `maximize`.
    pub maximizes: bool,
    /// The entry can reach `minimize`.
    pub minimizes: bool,
    /// `PLAYERS` as it is written, or `(0, 1)`.
    pub players: [Datum; 2],
    /// With both players and chance, the variables that hold drawn values.
    pub sees: Vec<Name>,
    /// The parameters and constants that are used and were not given.
    pub settings: Vec<Setting>,
    pub trial: Option<Trial>,
}

/// A parameter or constant, with the value that the file gives it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Setting {
    pub name: Name,
    /// As written in the file.
    pub text: String,
    /// If the text is a literal.
    pub value: Option<Datum>,
}

/// What one trial of a trial loop records. [`Model::main`] returns a tuple of `columns` numbers.
#[derive(Clone, Debug)]
pub struct Trial {
    /// What was taken as one trial, such as "one round of `for _ in range(N)` (line 8)".
    pub description: String,
    /// May be 0, if only histograms are recorded.
    pub columns: usize,
    pub records: Vec<Record>,
    pub histograms: Vec<Histogram>,
    pub printed: Vec<Printed>,
}

/// A counter or a list.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    pub name: String,
    /// The column of what one trial adds.
    pub sum: usize,
    /// The column of the number of entries that one trial adds to a list, unless that is surely 1.
    pub count: Option<usize>,
}

impl Record {
    /// The mean per trial of a counter, or the mean of a list's entries. `columns` holds the mean of each column, or
    /// `None` where that is infinite. There is no mean if the list stays empty.
    pub fn mean(&self, columns: &[Option<Bounds>]) -> Result<Bounds, NoLimit> {
        let count = self.count.map_or(Formula::Number(RBig::ONE), Formula::Column);
        Formula::Column(self.sum).over(count).limit(columns, &[])
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Histogram {
    pub name: String,
    /// Like [`Model::main`], but returns the `(key, amount)` pairs that one trial adds, as a tuple. A key may repeat.
    pub main: FunctionId,
    /// If every trial adds exactly 1 to one key: like [`Model::main`], but returns that key.
    pub key: Option<FunctionId>,
}

impl Histogram {
    /// The last key of a histogram that has infinitely many. It stands for all that are not listed.
    pub fn others() -> Datum {
        Datum::Other("others".into())
    }
}

/// A printed expression of the things recorded.
#[derive(Clone, Debug)]
pub struct Printed {
    pub span: Span,
    pub line: u32,
    pub text: String,
    pub(crate) formula: Formula,
}

impl Printed {
    /// What the expression tends to as the trials grow, if that is a finite number. `columns` is as for
    /// [`Record::mean`], and `histograms` holds the mean per trial of each key of each histogram.
    pub fn value(&self, columns: &[Option<Bounds>], histograms: &[Bins]) -> Result<Bounds, NoLimit> {
        self.formula.limit(columns, histograms)
    }
}
