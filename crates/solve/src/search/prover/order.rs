//! Learns which moves tend to settle a test.
//!
//! A game gives its moves no names. The key bits that a move changes, among those in which the moves of its state differ,
//! serve as one: for a board they are the cell that is played.

const NAMES: usize = 1 << 11;

#[derive(Clone, Copy)]
pub(super) struct Name(u16);

impl Name {
    pub(super) const NONE: Self = Self(0);

    /// `hash` is that of the bits that the move changes.
    #[inline(always)]
    pub(super) fn new(hash: u64, maximising: bool) -> Self {
        Self((hash >> (64 - NAMES.ilog2())) as u16 ^ u16::from(maximising))
    }
}

/// For each name, the moves that it succeeded after, less the times that another succeeded after it.
pub(super) struct History(Box<[i32; NAMES]>);

impl History {
    pub(super) fn new() -> Self {
        Self(Box::new([0; NAMES]))
    }

    #[inline(always)]
    pub(super) fn record(&self, name: Name) -> i32 {
        self.0[usize::from(name.0) % NAMES]
    }

    /// `winner` settled a test after `loser` had failed to.
    #[inline(always)]
    pub(super) fn learn(&mut self, winner: Name, loser: Name) {
        for (name, gain) in [(winner, 1), (loser, -1)] {
            let record = &mut self.0[usize::from(name.0) % NAMES];
            *record = record.saturating_add(gain);
        }
    }
}
