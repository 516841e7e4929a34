//! States in the order of their mass, to within a factor of two.

use std::collections::VecDeque;

/// A queue for each binary exponent. Taking turns within one lets mass gather before it is passed on.
#[derive(Default)]
pub(super) struct Queue(Vec<VecDeque<u32>>);

pub(super) fn exponent(mass: f64) -> usize {
    (mass.to_bits() >> 52) as usize
}

impl Queue {
    pub(super) fn push(&mut self, exponent: usize, state: u32) {
        if exponent >= self.0.len() {
            self.0.resize_with(exponent + 1, VecDeque::new);
        }
        self.0[exponent].push_back(state);
    }

    /// The first state of the highest exponent, with that exponent.
    pub(super) fn pop(&mut self) -> Option<(usize, u32)> {
        loop {
            match self.0.last_mut()?.pop_front() {
                Some(state) => return Some((self.0.len() - 1, state)),
                None => self.0.pop(),
            };
        }
    }
}
