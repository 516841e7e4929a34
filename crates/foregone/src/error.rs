//! Why there is no answer, and how that is shown.

use std::fmt;
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use foregone_lang::{Fault, SourceFile, Sources, Span};

use crate::page::Page;
use crate::words::printable;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// Something is wrong with the model.
    Fault,
    /// Something is wrong with the request.
    Usage,
    /// Time or memory ran out, or the run was cancelled.
    Limit,
}

/// It displays as the command line shows it, with the lines of the model that are involved.
#[derive(Clone)]
pub struct Error(Box<Details>);

#[derive(Clone)]
struct Details {
    kind: ErrorKind,
    message: String,
    places: Vec<Place>,
    notes: Vec<String>,
    helps: Vec<String>,
}

#[derive(Clone)]
struct Place {
    text: Arc<str>,
    page: Page,
    span: Span,
    label: String,
}

impl Error {
    fn new(kind: ErrorKind, message: String) -> Self {
        Self(Box::new(Details { kind, message, places: Vec::new(), notes: Vec::new(), helps: Vec::new() }))
    }

    pub fn usage(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Usage, message.into())
    }

    pub(crate) fn limit(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Limit, message.into())
    }

    pub(crate) fn fault(fault: Fault, sources: &Sources) -> Self {
        let error = Self::new(ErrorKind::Fault, fault.message);
        let error = fault.places.into_iter().fold(error, |error, (span, label)| error.at(sources, span, label));
        fault.help.into_iter().fold(error, Self::help)
    }

    pub(crate) fn at(mut self, sources: &Sources, span: Span, label: impl Into<String>) -> Self {
        let holds = |file: &&SourceFile| file.text.get(span.start as usize..span.end as usize).is_some();
        if let Some(file) = sources.files.get(span.file as usize).filter(holds) {
            self.0.places.push(Place {
                text: file.text.clone(),
                page: Page::around(file, span.start),
                span,
                label: label.into(),
            });
        }
        self
    }

    pub(crate) fn note(mut self, note: impl Into<String>) -> Self {
        self.0.notes.push(note.into());
        self
    }

    pub(crate) fn help(mut self, help: impl Into<String>) -> Self {
        self.0.helps.push(help.into());
        self
    }

    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The headline alone.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The exit status of the command line.
    pub fn status(&self) -> u8 {
        match self.kind() {
            ErrorKind::Fault => 1,
            ErrorKind::Usage => 2,
            ErrorKind::Limit => 3,
        }
    }

    pub fn render(&self, colour: bool) -> String {
        let Details { message, places, notes, helps, .. } = &*self.0;
        let mut group = Group::with_title(Level::ERROR.primary_title(safe_lines(message)));
        let mut first = true;
        for together in places.chunk_by(|a, b| a.page == b.page) {
            let Place { text, page: Page { name, bytes, first_line }, .. } = &together[0];
            let mut snippet = Snippet::source(&text[bytes.clone()]).path(printable(name)).line_start(*first_line);
            for Place { span, label, .. } in together {
                let kind = if std::mem::take(&mut first) { AnnotationKind::Primary } else { AnnotationKind::Context };
                let range = span.start as usize - bytes.start..(span.end as usize).min(bytes.end) - bytes.start;
                snippet = snippet.annotation(kind.span(range).label((!label.is_empty()).then(|| printable(label))));
            }
            group = group.element(snippet);
        }
        let notes = notes.iter().map(|note| Level::NOTE.message(safe_lines(note)));
        let helps = helps.iter().map(|help| Level::HELP.message(safe_lines(help)));
        let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
        renderer.render(&[group.elements(notes.chain(helps))])
    }
}

fn safe_lines(text: &str) -> String {
    text.lines().map(printable).collect::<Vec<_>>().join("\n")
}

impl From<foregone_lang::Error> for Error {
    fn from(error: foregone_lang::Error) -> Self {
        match error {
            foregone_lang::Error::Fault { fault, sources } => Self::fault(*fault, &sources),
            foregone_lang::Error::Usage { message, help } => help.into_iter().fold(Self::usage(message), Self::help),
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(false))
    }
}

/// As [`Display`](fmt::Display), so that `unwrap` and a failing `main` stay readable.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
