//! Python source to bytecode.

pub mod bytecode;
mod datum;
mod formula;
mod literal;
mod model;
mod parse;
mod source;

pub use datum::Datum;
pub use model::{Entry, Error, Histogram, Kind, Model, Printed, Record, Setting, Source, Trial};
pub use source::{Fault, Location, SourceFile, Sources, Span};

/// Finds the entry of a model and lowers what it needs. `arguments` names the parameters and constants that are given.
pub fn load(source: &Source, entry: &Entry, arguments: &[&str]) -> Result<Model, Error> {
    Err(Error::Usage { message: format!("cannot lower {source:?} at {entry:?} with {arguments:?} yet"), help: None })
}
