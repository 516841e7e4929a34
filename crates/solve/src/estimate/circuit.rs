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
    /// Whether the choosers together can keep the play inside from here.
    stays: bool,
    /// The options that lead to it, up to 255.
    readers: u8,
    /// The wires up to its last.
    end: usize,
    /// Under chance, the mean of all that does not depend on the component. For a chooser, the best exit.
    base: Interval,
    /// Under chance, the relative error of the sum.
    error: f64,
}

#[derive(Clone, Copy)]
struct Wire {
    /// An index into the signals.
    from: u32,
    /// For a chooser, how far the reward may be from `factor`.
    radius: f32,
    /// Under chance the probability, for a chooser the reward.
    factor: f64,
}

/// The two ends of a node's value, and the slope of each as a function of that end of the hub's.
#[derive(Clone, Copy, Default)]
struct Signal {
    value: [f64; 2],
    slope: [f64; 2],
}

/// A node whose options are being added.
pub(crate) struct Draft {
    kind: Node,
    first: usize,
    base: Blend,
    total: f64,
    count: u32,
    staying: u32,
}

/// A stack of nodes, on which a search can build one component while those below wait.
#[derive(Default)]
pub(crate) struct Circuit {
    gates: Vec<Gate>,
    wires: Vec<Wire>,
    /// The hub's guess, and then each node's result.
    signals: Vec<Signal>,
    /// The last hub's value, which is often close to the next one's.
    guess: f64,
}

impl Circuit {
    #[inline]
    pub fn len(&self) -> usize {
        self.gates.len()
    }

    /// Forgets the nodes from `first` on.
    pub fn truncate(&mut self, first: usize) {
        self.gates.truncate(first);
        self.wires.truncate(self.first_wire(first));
    }

    fn first_wire(&self, gate: usize) -> usize {
        gate.checked_sub(1).map_or(0, |before| self.gates[before].end)
    }

    pub fn bytes(&self) -> usize {
        self.gates.len() * (size_of::<Gate>() + size_of::<Signal>()) + size_of_val(&self.wires[..])
    }

    /// Begins the next node in postorder. The last of a component is its hub.
    #[inline(always)]
    pub fn begin(&self, kind: Node) -> Draft {
        Draft { kind, first: self.wires.len(), base: Blend::EMPTY, total: 0.0, count: 0, staying: 0 }
    }

    #[inline(always)]
    pub fn add(&mut self, node: &mut Draft, weight: f64, link: Link) {
        (node.total, node.count) = (node.total + weight, node.count + 1);
        let (from, reward) = match link {
            Link::Exit(value) => return node.base.add(weight, value),
            Link::Hub(reward) => (0, reward),
            Link::Inner(index, reward) => (index + 1, reward),
        };
        node.staying += u32::from(self.gates.get_mut((from as usize).wrapping_sub(1)).is_none_or(|gate| {
            gate.readers = gate.readers.saturating_add(1);
            gate.stays
        }));
        let mut wire = Wire { from, radius: 0.0, factor: if node.kind == Node::Chance { weight } else { 0.0 } };
        if reward != Interval::ZERO {
            let reward = moderate(reward);
            if node.kind == Node::Chance || !is_known(reward) {
                node.base.add(weight, reward);
            } else if reward.low == reward.high {
                wire.factor = reward.low;
            } else {
                (wire.factor, wire.radius) = (reward.low, ((reward.high - reward.low) as f32).next_up());
            }
        }
        self.wires.push(wire);
    }

    #[inline(always)]
    pub fn end(&mut self, Draft { kind, first, base, total, count, staying }: Draft) {
        let (base, stays) = if kind == Node::Chance {
            let scale = 1.0 / total;
            self.wires[first..].iter_mut().for_each(|wire| wire.factor *= scale);
            (base.share(total, count), staying == count)
        } else {
            (base.finish(kind), staying > 0)
        };
        self.gates.push(Gate {
            kind,
            stays,
            readers: 0,
            end: self.wires.len(),
            base,
            error: f64::from(count + 4) * f64::EPSILON,
        });
    }

    /// How many options lead to a node, up to 255.
    #[inline]
    pub fn readers(&self, node: usize) -> u8 {
        self.gates[node].readers
    }

    /// Whether some strategies never leave the last component.
    pub fn can_be_endless(&self) -> bool {
        self.gates.last().is_some_and(|hub| hub.stays)
    }

    /// Solves the component of the nodes from `first` on. Returns whether it proved finite bounds for them all.
    pub fn solve(&mut self, first: usize) -> bool {
        let is_sound = |gate: &Gate| match gate.kind {
            Node::Chance => is_known(moderate(gate.base)),
            Node::Max | Node::Min => is_known(gate.base),
            _ => false,
        };
        if !self.gates[first..].iter().all(is_sound) {
            return false;
        }
        self.signals.resize(self.signals.len().max(self.gates.len() + 1), Signal::default());
        let mut hub = [self.guess; 2];
        for _ in 0..MOST_SWEEPS {
            let Signal { value, slope } = self.sweep(first, hub);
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
                return (first..self.gates.len()).all(|node| is_known(moderate(self.value(node))));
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
    fn sweep(&mut self, first: usize, hub: [f64; 2]) -> Signal {
        const OUTWARD: [f64; 2] = [-1.0, 1.0];
        let mut start = self.first_wire(first);
        let signals = &mut self.signals[..];
        signals[0] = Signal { value: hub, slope: [1.0; 2] };
        for (index, gate) in (first..).zip(&self.gates[first..]) {
            let wires = &self.wires[std::mem::replace(&mut start, gate.end)..gate.end];
            let mut out = Signal { value: [gate.base.low, gate.base.high], slope: [0.0; 2] };
            if gate.kind == Node::Chance {
                let mut size = out.value.map(f64::abs);
                for wire in wires {
                    let input = signals[wire.from as usize];
                    let term = input.value.map(|value| wire.factor * value);
                    out.value = [0, 1].map(|end| out.value[end] + term[end]);
                    size = [0, 1].map(|end| size[end] + term[end].abs());
                    out.slope = [0, 1].map(|end| out.slope[end] + wire.factor * input.slope[end]);
                }
                out.value = [0, 1].map(|end| out.value[end] + OUTWARD[end] * (size[end] * gate.error + UNDERFLOW));
            } else {
                let sign = if gate.kind == Node::Max { 1.0 } else { -1.0 };
                for wire in wires {
                    let mut input = signals[wire.from as usize];
                    if wire.factor != 0.0 || wire.radius != 0.0 {
                        let reward = Interval::around(wire.factor, wire.radius.into());
                        let sum = reward + Interval { low: input.value[0], high: input.value[1] };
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
