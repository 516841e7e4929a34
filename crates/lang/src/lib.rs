//! Python source to bytecode.
//!
//! `syntax` turns text into a `tree` without sugar. `flow` finds what each part of it may read, change and call.
//! With that, `entry` and `script` build the code of one play, `slice` removes what it does not need, and `lower`
//! writes its [`bytecode`], with the part of the library (the folder `prelude`) that it reaches.

mod advice;
pub mod bytecode;
mod datum;
mod deferral;
mod display;
mod entry;
mod flow;
mod formula;
mod idioms;
mod literal;
mod lower;
mod model;
mod script;
mod slice;
mod source;
mod study;
mod syntax;
#[cfg(test)]
mod tests;
mod tree;

use std::path::Path;

pub use datum::Datum;
pub use formula::{Bins, Bounds, NoLimit};
pub use model::{Entry, Error, Histogram, Kind, Model, Printed, Record, Setting, Source, Trial};
pub use source::{Fault, Location, SourceFile, Sources, Span};

/// Room for the deepest tree that the limits allow. Only the pages in use cost memory.
const STACK: usize = 256 << 20;

/// Finds the entry of a model and lowers what it needs. `arguments` names the parameters and constants that are given.
pub fn load(source: &Source, entry: &Entry, arguments: &[&str]) -> Result<Model, Error> {
    let (file, folder) = match source {
        Source::File(path) => (syntax::file::read(path)?, path.parent().map(Path::to_owned)),
        Source::Text { name, text, folder } => (syntax::file::prepare(name.clone(), text)?, folder.clone()),
    };
    stacker::grow(STACK, || entry::model(study::Study::new(syntax::Tree::new(file, folder)?, arguments), entry))
}
