//! What every depth-first search of unbounded depth needs.

use rustc_hash::FxHashSet;

use crate::{Budget, Halt};

/// The most keys that go with the error at a limit.
pub(crate) const SAMPLE: usize = 2048;

/// The first key that occurs for the second time.
pub(crate) fn first_repeat<'k>(mut keys: impl Iterator<Item = &'k [u64]>) -> Option<&'k [u64]> {
    let mut seen = FxHashSet::default();
    keys.find(|&key| !seen.insert(key))
}

/// Memory charged to a [`Budget`], and refunded when this is dropped.
pub(crate) struct Claim<'a> {
    budget: &'a Budget,
    bytes: usize,
}

impl<'a> Claim<'a> {
    pub(crate) fn new(budget: &'a Budget) -> Self {
        Self { budget, bytes: 0 }
    }

    pub(crate) fn budget(&self) -> &'a Budget {
        self.budget
    }

    pub(crate) fn bytes(&self) -> usize {
        self.bytes
    }

    #[inline]
    pub(crate) fn grow_to(&mut self, bytes: usize) -> Result<(), Halt> {
        if bytes > self.bytes {
            if !self.budget.charge(bytes - self.bytes) {
                return Err(Halt::Budget);
            }
            self.bytes = bytes;
        }
        Ok(())
    }

    /// Stops the run for want of memory.
    pub(crate) fn exhaust(&self) -> Halt {
        self.budget.exhaust_memory();
        Halt::Budget
    }
}

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        self.budget.refund(self.bytes);
    }
}
