//! Why a run gives no answer.

use crate::{Halt, Quantity};

/// One step of a play: a state, and the index of the edge taken from it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Move {
    pub state: Vec<u64>,
    pub edge: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The game returned [`Halt::Rebuild`].
    #[error("the game must be built anew")]
    Rebuild,
    /// The [`Budget`](crate::Budget) ran out. `sample` holds up to a few thousand of the keys met.
    #[error("a limit was reached")]
    Budget { sample: Vec<Vec<u64>> },
    /// `play` begins after the start edge of `case`, and its last move takes a [`Step::Fault`](crate::Step::Fault) edge.
    /// It is empty if the start edge is the fault.
    #[error("a play breaks the rules")]
    Fault { case: usize, play: Vec<Move> },
    /// A count, or an impartial game, can come back to `state`.
    #[error("a position can repeat")]
    Cycle { case: usize, state: Vec<u64> },
    #[error("the value depends on the score of endless play")]
    NeedsEndless { case: usize },
    /// [`Options::endless`](crate::Options::endless) is set, but the rewards of an endless play have no limit.
    #[error("the rewards of an endless play never settle")]
    Unsettled { case: usize },
    /// `value` is infinite, or its denominator has no inverse.
    #[error("the value has no residue")]
    NoResidue { case: usize, value: Quantity },
    #[error("no play meets the requirements")]
    NothingPasses { case: usize },
    #[error("the value is a mean of both infinities")]
    OpposedInfinities { case: usize },
    /// A [`Node::Sum`](crate::Node::Sum) lies on a cycle or can be endless, or more than its mean is asked for.
    /// The same rules without such nodes may be solvable.
    #[error("independent parts cannot be solved apart here")]
    InseparableSum,
    /// The options make no sense for this game, or it is beyond the solvers. The text is a whole clause.
    #[error("{0}")]
    Unsupported(&'static str),
}

impl From<Halt> for Error {
    fn from(halt: Halt) -> Self {
        match halt {
            Halt::Rebuild => Self::Rebuild,
            Halt::Budget => Self::Budget { sample: Vec::new() },
        }
    }
}

impl From<foregone_exact::Stopped> for Error {
    fn from(_: foregone_exact::Stopped) -> Self {
        Halt::Budget.into()
    }
}

impl Error {
    /// Gives [`Error::Budget`] its sample of keys.
    pub(crate) fn with_sample(self, sample: impl FnOnce() -> Vec<Vec<u64>>) -> Self {
        if matches!(self, Self::Budget { .. }) { Self::Budget { sample: sample() } } else { self }
    }
}
