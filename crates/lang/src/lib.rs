//! Python source to bytecode.

pub mod bytecode;
mod datum;
mod source;

pub use datum::Datum;
pub use source::{Fault, SourceFile, Sources, Span};
