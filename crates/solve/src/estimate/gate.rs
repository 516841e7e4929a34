//! One node of a [`Circuit`](super::Circuit): its bounds and their slopes from those of its options, in one vector.

use std::array::from_fn;
use std::ops::Range;

use foregone_exact::Interval;

use super::UNDERFLOW;
use crate::Node;

/// The two ends of a node's value, and then the slope of each as a function of that end of the hub's.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub(super) struct Signal(pub [f64; 4]);

#[derive(Clone)]
pub(super) struct Gate {
    pub kind: Node,
    /// Whether an option leaves the component.
    pub leaks: bool,
    /// Whether it is a choice with a reward on a wire.
    pub pays: bool,
    /// The index of its signal.
    pub to: u32,
    pub wires: Range<u32>,
    /// Under chance, the mean of all that does not depend on the component. For a chooser, the best exit.
    pub base: Signal,
    /// Under chance, the relative error of the sum, outwards.
    pub error: Signal,
}

#[derive(Clone, Copy)]
pub(super) struct Wire {
    /// The index of a signal.
    pub from: u32,
    /// All ones if that index moves along with a repeated gate.
    pub moves: u32,
    /// Under chance the probability, in both ends. For a chooser the reward.
    pub factor: Interval,
}

impl Signal {
    #[inline(always)]
    pub fn value(self) -> Interval {
        Interval { low: self.0[0], high: self.0[1] }
    }
}

impl From<Interval> for Signal {
    #[inline(always)]
    fn from(value: Interval) -> Self {
        Self([value.low, value.high, 0.0, 0.0])
    }
}

impl Wire {
    #[inline(always)]
    pub fn source(&self, shift: u32) -> usize {
        (self.from + (shift & self.moves)) as usize
    }
}

impl Gate {
    /// Computes the node that is `shift` past its own.
    #[inline(always)]
    pub fn run(&self, wires: &[Wire], signals: &mut [Signal], shift: u32) {
        let (wires, to) = (&wires[self.wires.start as usize..self.wires.end as usize], (self.to + shift) as usize);
        let mut out = self.base.0;
        if self.kind == Node::Chance {
            // The error of so small a size is still more than all the products can lose by underflow.
            let mut size = out.map(|lane| lane.abs() + UNDERFLOW / f64::EPSILON);
            for wire in wires {
                let term = signals[wire.source(shift)].0.map(|lane| wire.factor.low * lane);
                (out, size) = (from_fn(|lane| out[lane] + term[lane]), from_fn(|lane| size[lane] + term[lane].abs()));
            }
            out = from_fn(|lane| out[lane] + size[lane] * self.error.0[lane]);
        } else {
            let sign = if self.kind == Node::Max { 1.0 } else { -1.0 };
            for wire in wires {
                let mut input = signals[wire.source(shift)].0;
                if self.pays {
                    // The margin covers this sum's rounding and its own.
                    const OUTWARD: [f64; 4] = [-2.0 * f64::EPSILON, 2.0 * f64::EPSILON, 0.0, 0.0];
                    let reward = Signal::from(wire.factor).0;
                    input = from_fn(|lane| input[lane] + reward[lane]);
                    input = from_fn(|lane| input[lane] + input[lane].abs() * OUTWARD[lane]);
                }
                out =
                    from_fn(|lane| if sign * input[lane % 2] > sign * out[lane % 2] { input[lane] } else { out[lane] });
            }
        }
        signals[to].0 = out;
    }
}
