//! Source files, places in them, and faults that point at those places.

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
