//! Bounds on the value of a hub.
//!
//! One sweep in postorder turns a guess `x` at the hub into its next value `F(x)`, which rises with `x` and no faster.
//! So if `F(L) > L` and `F(U) < U`, each side can hold the other to that bound however long the play: the value lies
//! between them under every rule for endless play. Newton's method finds such a pair in a few sweeps.

use super::{Circuit, UNDERFLOW};
use crate::Budget;

const MOST_SWEEPS: usize = 40;

impl Circuit {
    /// Solves the component of the nodes from `first` on. Returns whether it proved finite bounds for them all.
    pub fn solve(&mut self, first: usize, budget: &Budget) -> bool {
        let part = self.part(first);
        if !self.is_sound(part) {
            return false;
        }
        let mut hub = [self.guess; 2];
        for _ in (0..MOST_SWEEPS).take_while(|_| !budget.is_stopped()) {
            let [low, high, slope @ ..] = self.sweep(part, hub).0;
            let (value, leak) = ([low, high], slope.map(|slope| if slope < 1.0 { 1.0 - slope } else { 1.0 }));
            let fixed = [0, 1].map(|end| hub[end] + (value[end] - hub[end]) / leak[end]);
            // A sweep's own noise is within the width that it adds, so a share of that width is margin enough.
            let noise = 4.0 * f64::EPSILON * (fixed[0].abs() + fixed[1].abs()) + UNDERFLOW;
            let margin = leak.map(|leak| noise / leak);
            let is_close = |end: usize| (hub[end] - fixed[end]).abs() <= 4.0 * margin[end];
            if low > hub[0] && high < hub[1] && is_close(0) && is_close(1) {
                self.guess = low;
                // An option that leads to the hub is judged by the bounds that it was swept with.
                return self.settle(part, hub);
            }
            hub = [fixed[0] - margin[0], fixed[1] + margin[1]];
        }
        false
    }
}
