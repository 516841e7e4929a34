//! Learns which options tend to be better than the others of their state.

use crate::search::table::hash;

const NAMES: usize = 1 << 14;

/// Stands for a move in whichever state it is made.
#[derive(Clone, Copy)]
pub(super) struct Name(u16);

impl Name {
    /// The option that leads to `key`, where the state's first leads to `eldest`. Their difference is the same wherever
    /// the two moves are made, even if the players' fields change places at each turn.
    #[inline]
    pub(super) fn new(key: &[u64], eldest: &[u64], maximising: bool) -> Self {
        let difference = key.iter().zip(eldest).map(|(word, other)| word.wrapping_sub(*other));
        Self((hash(difference) >> (64 - NAMES.ilog2())) as u16 ^ u16::from(maximising))
    }
}

#[derive(Clone, Copy)]
struct Record {
    /// How much more often it was good than the options beside it, in all.
    lead: f32,
    comparisons: f32,
}

pub(super) struct Merits(Vec<Record>);

impl Merits {
    pub(super) fn new() -> Self {
        Self(vec![Record { lead: 0.0, comparisons: 2.0 }; NAMES])
    }

    /// From -1 to 1.
    #[inline]
    pub(super) fn of(&self, name: Name) -> f32 {
        let Record { lead, comparisons } = self.0[usize::from(name.0)];
        lead / comparisons
    }

    /// Compares the options of one state, each with whether it is good for the mover as far as is known.
    #[inline]
    pub(super) fn learn(&mut self, options: impl ExactSizeIterator<Item = (Name, bool)> + Clone) {
        let good = options.clone().filter(|&(_, is_good)| is_good).count();
        if good == 0 || good == options.len() {
            return;
        }
        let mean = good as f32 / options.len() as f32;
        for (name, is_good) in options {
            let record = &mut self.0[usize::from(name.0)];
            record.lead += f32::from(u8::from(is_good)) - mean;
            record.comparisons += 1.0;
        }
    }
}
