//! Source files, places in them, and faults that point at those places.

use std::fmt;
use std::sync::Arc;

/// A range of bytes in one file of [`Sources`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    pub file: u32,
    pub start: u32,
    pub end: u32,
}

#[derive(Clone, Debug, Default)]
pub struct Sources {
    pub files: Vec<SourceFile>,
}

#[derive(Clone, Debug)]
pub struct SourceFile {
    pub name: String,
    pub text: Arc<str>,
    /// For a notebook, where each code cell starts in `text`.
    pub cells: Vec<u32>,
}

/// A place as people name it. Everything is counted from 1, and columns in characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location {
    /// In a notebook, the code cell; `line` is then counted from the cell's start.
    pub cell: Option<u32>,
    pub line: u32,
    pub column: u32,
}

/// `LINE` or `CELL.LINE`.
impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.cell {
            Some(cell) => write!(f, "{cell}.{}", self.line),
            None => write!(f, "{}", self.line),
        }
    }
}

impl Sources {
    pub fn file(&self, span: Span) -> &SourceFile {
        &self.files[span.file as usize]
    }

    pub fn text(&self, span: Span) -> &str {
        &self.file(span).text[span.start as usize..span.end as usize]
    }

    /// Where `span` starts.
    pub fn locate(&self, span: Span) -> Location {
        let file = self.file(span);
        let cell = file.cells.partition_point(|&start| start <= span.start);
        let origin = cell.checked_sub(1).map_or(0, |cell| file.cells[cell]);
        let before = &file.text[origin as usize..span.start as usize];
        Location {
            cell: (cell > 0).then_some(cell as u32),
            line: before.matches('\n').count() as u32 + 1,
            column: before.chars().rev().take_while(|&character| character != '\n').count() as u32 + 1,
        }
    }
}

/// Something wrong with a model.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub message: String,
    /// The places involved, the main one first, each with a label that may be empty.
    pub places: Vec<(Span, String)>,
    /// What to write instead.
    pub help: Option<String>,
}

impl Fault {
    pub fn new(message: impl Into<String>, span: Span) -> Self {
        Self { message: message.into(), places: vec![(span, String::new())], help: None }
    }

    pub fn with_help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }
}
