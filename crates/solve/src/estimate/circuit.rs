//! Bounds for a component whose every cycle passes through one state, its hub.
//!
//! One sweep in postorder turns a guess `x` at the hub into its next value `F(x)`, which rises with `x` and no faster.
//! So if `F(L) > L` and `F(U) < U`, each side can hold the other to that bound however long the play: the value lies
//! between them under every rule for endless play. Newton's method finds such a pair in a few sweeps.

use foregone_exact::Interval;

use super::{Blend, UNDERFLOW, is_known, moderate};
use crate::Node;

const MOST_SWEEPS: usize = 40;

/// Where an option leads.
#[derive(Clone, Copy)]
pub(crate) enum Link {
    /// Out of the component, with this value in all.
    Exit(Interval),
    /// To the hub or to an earlier node, by its index, with this reward.
    Hub(Interval),
    Inner(u32, Interval),
}

#[derive(Clone, Copy)]
struct Gate {
    kind: Node,
    wires: u32,
    /// Under chance, the mean of all that does not depend on the component. For a chooser, the best exit.
    base: Interval,
    /// Under chance, the relative error of the sum.
    error: f64,
}

#[derive(Clone, Copy)]
struct Wire {
    from: u32,
    /// Under chance the probability, for a chooser an index into the rewards.
    factor: f64,
}

/// The two ends of a node's value, and the slope of each as a function of that end of the hub's.
#[derive(Clone, Copy, Default)]
struct Signal {
    value: [f64; 2],
    slope: [f64; 2],
}

#[derive(Default)]
pub(crate) struct Circuit {
    gates: Vec<Gate>,
    wires: Vec<Wire>,
    rewards: Vec<Interval>,
    /// The hub's guess, and then each node's result.
    signals: Vec<Signal>,
    /// In the same order, whether the choosers together can keep the play inside.
    stays: Vec<bool>,
    /// The last hub's value, which is often close to the next one's.
    guess: f64,
}

impl Circuit {
    pub fn clear(&mut self) {
        self.gates.clear();
        self.wires.clear();
        self.rewards.clear();
        self.rewards.push(Interval::ZERO);
        self.stays.clear();
        self.stays.push(true);
    }

    /// Adds the next node in postorder, with its weighted options. The last is the hub.
    #[inline(always)]
    pub fn push(&mut self, kind: Node, options: impl Iterator<Item = (f64, Link)>) {
        let (first, mut base) = (self.wires.len(), Blend::EMPTY);
        let (mut total, mut count, mut staying) = (0.0, 0, 0);
        for (weight, link) in options {
            (total, count) = (total + weight, count + 1);
            let (from, reward) = match link {
                Link::Exit(value) => {
                    base.add(weight, value);
                    continue;
                }
                Link::Hub(reward) => (0, reward),
                Link::Inner(index, reward) => (index + 1, reward),
            };
            staying += u32::from(self.stays[from as usize]);
            let mut factor = if kind == Node::Chance { weight } else { 0.0 };
            if reward != Interval::ZERO && kind == Node::Chance {
                base.add(weight, reward);
            } else if reward != Interval::ZERO {
                factor = self.rewards.len() as f64;
                self.rewards.push(reward);
            }
            self.wires.push(Wire { from, factor });
        }
        let wires = &mut self.wires[first..];
        let base = if kind == Node::Chance {
            let scale = 1.0 / total;
            wires.iter_mut().for_each(|wire| wire.factor *= scale);
            base.share(total, count)
        } else {
            base.finish(kind)
        };
        self.gates.push(Gate { kind, wires: wires.len() as u32, base, error: f64::from(count + 4) * f64::EPSILON });
        self.stays.push(if kind == Node::Chance { staying == count } else { staying > 0 });
    }

    /// Whether some strategies never leave the component.
    pub fn can_be_endless(&self) -> bool {
        self.stays[self.gates.len()]
    }

    /// Returns whether it proved finite bounds for every node.
    pub fn solve(&mut self) -> bool {
        let is_sound = |gate: &Gate| match gate.kind {
            Node::Chance => is_known(moderate(gate.base)),
            Node::Max | Node::Min => is_known(gate.base),
            _ => false,
        };
        if !self.gates.iter().all(is_sound) || !self.rewards.iter().all(|&reward| is_known(moderate(reward))) {
            return false;
        }
        self.signals.resize(self.gates.len() + 1, Signal::default());
        let mut hub = [self.guess; 2];
        for _ in 0..MOST_SWEEPS {
            let Signal { value, slope } = self.sweep(hub);
            let leak = slope.map(|slope| if slope < 1.0 { 1.0 - slope } else { 1.0 });
            let fixed = [0, 1].map(|end| hub[end] + (value[end] - hub[end]) / leak[end]);
            // A sweep's own noise is within the width that it adds, so a share of that width is margin enough.
            let noise = 4.0 * f64::EPSILON * (fixed[0].abs() + fixed[1].abs()) + UNDERFLOW;
            let margin = leak.map(|leak| noise / leak);
            let is_close = |end: usize| (hub[end] - fixed[end]).abs() <= 4.0 * margin[end];
            if value[0] > hub[0] && value[1] < hub[1] && is_close(0) && is_close(1) {
                self.guess = value[0];
                // An option that leads to the hub is judged by the bounds that it was swept with.
                self.signals[self.gates.len()].value = hub;
                return (0..self.gates.len()).all(|node| is_known(moderate(self.value(node))));
            }
            hub = [fixed[0] - margin[0], fixed[1] + margin[1]];
        }
        false
    }

    /// The bounds of a node, once [`Circuit::solve`] has succeeded.
    #[inline]
    pub fn value(&self, node: usize) -> Interval {
        let [low, high] = self.signals[node + 1].value;
        Interval { low, high }
    }

    /// The first end is rounded down throughout, and the second up.
    fn sweep(&mut self, hub: [f64; 2]) -> Signal {
        const OUTWARD: [f64; 2] = [-1.0, 1.0];
        let signals = &mut self.signals[..];
        signals[0] = Signal { value: hub, slope: [1.0; 2] };
        let mut rest = &self.wires[..];
        for (index, gate) in self.gates.iter().enumerate() {
            let wires;
            (wires, rest) = rest.split_at(gate.wires as usize);
            let mut out = Signal { value: [gate.base.low, gate.base.high], slope: [0.0; 2] };
            if gate.kind == Node::Chance {
                let mut size = out.value.map(f64::abs);
                for wire in wires {
                    let input = signals[wire.from as usize];
                    for end in 0..2 {
                        let term = wire.factor * input.value[end];
                        out.value[end] += term;
                        size[end] += term.abs();
                        out.slope[end] += wire.factor * input.slope[end];
                    }
                }
                out.value = [0, 1].map(|end| out.value[end] + OUTWARD[end] * (size[end] * gate.error + UNDERFLOW));
            } else {
                let sign = if gate.kind == Node::Max { 1.0 } else { -1.0 };
                for wire in wires {
                    let mut input = signals[wire.from as usize];
                    if wire.factor != 0.0 {
                        let sum =
                            self.rewards[wire.factor as usize] + Interval { low: input.value[0], high: input.value[1] };
                        input.value = [sum.low, sum.high];
                    }
                    for end in 0..2 {
                        if sign * input.value[end] > sign * out.value[end] {
                            (out.value[end], out.slope[end]) = (input.value[end], input.slope[end]);
                        }
                    }
                }
            }
            signals[index + 1] = out;
        }
        signals[self.gates.len()]
    }
}
