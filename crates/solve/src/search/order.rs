//! Learns which moves tend to settle a test.
//!
//! A game gives its moves no names. The key bits that a move changes, among those in which the moves of its state differ,
//! serve as one: for a board they are the cell that is played.

const NAMES: usize = 1 << 12;

/// The record of each move, by its name.
pub(super) struct History(Box<[i32; NAMES]>);

impl History {
    pub(super) fn new() -> Self {
        Self(Box::new([0; NAMES]))
    }

    /// `hash` is that of the bits that the move changes.
    #[inline]
    pub(super) fn name(hash: u64, maximising: bool) -> u16 {
        (hash >> (64 - NAMES.ilog2())) as u16 ^ u16::from(maximising)
    }

    #[inline]
    pub(super) fn promise(&self, name: u16) -> i32 {
        self.0[usize::from(name) % NAMES]
    }

    #[inline]
    pub(super) fn add(&mut self, name: u16, change: i32) {
        let record = &mut self.0[usize::from(name) % NAMES];
        *record = record.saturating_add(change);
    }
}
