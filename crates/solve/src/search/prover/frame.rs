//! What is known of a state while its options are being tried.

use super::order::Name;
use super::plies::Memory;
use crate::search::scale::{Bounds, Scale};

/// The choice at one state, as far as it has been worked out.
pub(super) struct Choosing<S: Scale> {
    pub maximising: bool,
    pub target: S::Score,
    /// The bounds of the best among the options dealt with.
    pub found: Bounds<S::Score>,
}

impl<S: Scale> Choosing<S> {
    #[inline(always)]
    pub(super) fn include(&mut self, option: Bounds<S::Score>) {
        let Bounds { low, high } = self.found.clone();
        self.found = if self.maximising {
            Bounds { low: low.max(option.low), high: high.max(option.high) }
        } else {
            Bounds { low: low.min(option.low), high: high.min(option.high) }
        };
    }

    /// Whether the mover has an option that is good enough.
    #[inline(always)]
    pub(super) fn is_cut(&self) -> bool {
        if self.maximising { self.found.low >= self.target } else { self.found.high < self.target }
    }

    /// The state's bounds, if some options are `unseen` or all have been dealt with.
    #[inline(always)]
    pub(super) fn bounds(self, unseen: bool) -> Bounds<S::Score> {
        let (Bounds { low, high }, range) = (self.found, S::range());
        Bounds {
            low: if unseen && !self.maximising { range.low } else { low },
            high: if unseen && self.maximising { range.high } else { high },
        }
    }
}

/// A state on the current line.
pub(super) struct Frame<S: Scale> {
    pub choosing: Choosing<S>,
    /// Where the edge that leads here is, and where this state's edges begin.
    pub edge: usize,
    pub edges: usize,
    /// Where its candidates begin, and the first that is still to be tried. They end where the next frame's begin.
    pub first: usize,
    pub next: usize,
    /// What the table said.
    pub before: Bounds<S::Score>,
    pub hash: u64,
    /// Where the result goes.
    pub memory: Memory,
    /// Whether its candidates have names.
    pub learns: bool,
    /// Whether other threads can see that this one is here.
    pub marked: bool,
    /// Whether an edge is a fault. That is looked at after all else.
    pub faulty: bool,
    /// The work done before this state's.
    pub began: u64,
}

/// An option that leads to an unsettled state.
#[derive(Clone, Copy, Default)]
pub(super) struct Candidate {
    pub hash: u64,
    pub edge: u32,
    pub name: Name,
    /// Whether the table lacked it when its frame was opened.
    pub was_missing: bool,
    /// Whether it has let the others go first, because another thread was at it.
    pub put_off: bool,
}

impl Candidate {
    #[inline(always)]
    pub(super) fn edge(self) -> usize {
        self.edge as usize
    }
}
