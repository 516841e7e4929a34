//! What is asked of the compiler, and how it can fail.

use std::sync::Arc;

use foregone_lang::bytecode::FunctionId;
use foregone_lang::{Fault, Model};
use foregone_solve::Budget;

/// What to compile.
#[derive(Clone, Debug)]
pub struct Request {
    pub model: Arc<Model>,
    /// [`Model::main`], or a histogram's.
    pub main: FunctionId,
    pub purpose: Purpose,
    /// The names of the reductions to leave out, from [`REDUCTIONS`].
    pub without: Vec<&'static str>,
    pub budget: Budget,
}

impl Request {
    pub(crate) fn enables(&self, reduction: &str) -> bool {
        !self.without.contains(&reduction)
    }
}

/// The name of every reduction of the state.
pub const REDUCTIONS: &[&str] = &[
    "tallies",
    "shuffles",
    "suits",
    "multisets",
    "dicts",
    "histories",
    "labels",
    "counters",
    "twins",
    "intervals",
    "draws",
    "tables",
];

/// What only a small model gets. Naming these in [`Request::without`] lets small tests reach the code for large ones.
pub const SHORT_CUTS: [&str; 2] = ["wide-keys", "short-lists"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// Only the mean is wanted, so the game may have [`Node::Sum`](foregone_solve::Node::Sum).
    Mean,
    /// The law or the variance of the result.
    Law,
    /// States and options will be shown under the model's own names.
    Strategy,
    /// Every result is a label, whatever its type.
    Labels,
}

#[derive(Clone, Debug)]
pub enum Error {
    /// Something is wrong with the model, whatever the play.
    Fault(Box<Fault>),
    /// These cases share nothing, or cannot be compiled together: compile each alone.
    Unshared,
    /// The [`Budget`] ran out.
    Budget,
}

/// What the rewards of a game stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Results {
    Number,
    Bool,
    /// A tuple of numbers, one per column.
    Tuple,
    /// One column, in which a result is a whole number for [`Native::label`](crate::Native::label). Only its law has a meaning.
    Labels,
}
