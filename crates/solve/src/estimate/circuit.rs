//! A component whose every cycle passes through one state, its hub, as a function of the hub's value.

use std::ops::Range;

use foregone_exact::{Interval, vectorised};

use super::gate::{Gate, Signal, Wire};
use super::{Blend, LARGEST_VALUE, is_known, moderate};
use crate::Node;

/// Where an option leads.
#[derive(Clone, Copy)]
pub(crate) enum Link {
    /// Out of the component, with this value in all.
    Exit(Interval),
    /// To the hub or to an earlier node, by its index, with this reward.
    Hub(Interval),
    Inner(u32, Interval),
}

/// Gates that are run again `times`, each time for the nodes `stride` further on.
#[derive(Clone)]
struct Repeat {
    gates: Range<usize>,
    stride: u32,
    times: u32,
}

/// A node whose options are being added.
pub(crate) struct Draft {
    kind: Node,
    first: usize,
    base: Blend,
    total: f64,
    count: u32,
}

/// A stack of nodes, on which a search can build one component while those below wait.
#[derive(Default)]
pub(crate) struct Circuit {
    gates: Vec<Gate>,
    wires: Vec<Wire>,
    repeats: Vec<Repeat>,
    /// The hub's guess, and then each node's result. Those past `len` are spare.
    signals: Vec<Signal>,
    len: usize,
    /// The last hub's value, which is often close to the next one's.
    pub(super) guess: f64,
}

impl Circuit {
    pub fn bytes(&self) -> usize {
        size_of_val(&self.gates[..]) + size_of_val(&self.wires[..]) + size_of_val(&self.signals[..])
    }

    /// Forgets the nodes from `first` on.
    pub fn truncate(&mut self, first: usize) {
        let Part { gate, repeat, .. } = self.part(first);
        self.wires.truncate(self.gates.get(gate).map_or(self.wires.len(), |gate| gate.wires.start as usize));
        self.gates.truncate(gate);
        self.repeats.truncate(repeat);
        self.len = first;
    }

    /// Begins the next node in postorder. The last of a component is its hub.
    #[inline(always)]
    pub fn begin(&self, kind: Node) -> Draft {
        Draft { kind, first: self.wires.len(), base: Blend::EMPTY, total: 0.0, count: 0 }
    }

    #[inline(always)]
    pub fn add(&mut self, node: &mut Draft, weight: f64, link: Link) {
        (node.total, node.count) = (node.total + weight, node.count + 1);
        let (from, reward) = match link {
            Link::Exit(value) => return node.base.add(weight, value),
            Link::Hub(reward) => (0, reward),
            Link::Inner(index, reward) => (index + 1, reward),
        };
        let is_chance = node.kind == Node::Chance;
        if reward != Interval::ZERO && (is_chance || !is_known(moderate(reward))) {
            node.base.add(weight, moderate(reward));
        }
        self.wires.push(Wire { from, moves: 0, factor: if is_chance { Interval::point(weight) } else { reward } });
    }

    #[inline(always)]
    pub fn end(&mut self, Draft { kind, first, base, total, count }: Draft) {
        let base = if kind == Node::Chance {
            let scale = 1.0 / total;
            self.wires[first..].iter_mut().for_each(|wire| wire.factor = Interval::point(wire.factor.low * scale));
            base.share(total, count)
        } else {
            base.finish(kind)
        };
        self.grow(1);
        let (wires, error) = (first as u32..self.wires.len() as u32, f64::from(count + 4) * f64::EPSILON);
        let leaks = wires.len() < count as usize;
        let pays = kind != Node::Chance && self.wires[first..].iter().any(|wire| wire.factor != Interval::ZERO);
        let (base, error) = (base.into(), Signal([-error, error, 0.0, 0.0]));
        self.gates.push(Gate { kind, leaks, pays, to: self.len as u32, wires, base, error });
    }

    #[inline(always)]
    fn grow(&mut self, nodes: usize) {
        self.len += nodes;
        if self.signals.len() <= self.len {
            self.signals.resize(self.len + 1, Signal::default());
        }
    }

    /// Adds the last `stride` nodes `times` more. Links to the nodes from `moving` on move along. The first `leaves` of
    /// the nodes have exits only, and their copies get the `values` instead.
    #[inline(always)]
    pub fn repeat(
        &mut self,
        Pattern { stride, leaves, moving, times }: Pattern,
        values: impl Iterator<Item = Interval>,
    ) {
        let (gates, first) = (self.gates.len() - (stride - leaves) as usize..self.gates.len(), self.len + 1);
        for gate in &self.gates[gates.clone()] {
            let wires = &mut self.wires[gate.wires.start as usize..gate.wires.end as usize];
            wires.iter_mut().filter(|wire| wire.from > moving).for_each(|wire| wire.moves = u32::MAX);
            // The latest signal is waited for least if it is needed last.
            wires.sort_by_key(|wire| wire.from);
        }
        self.repeats.push(Repeat { gates, stride, times });
        self.grow(stride as usize * times as usize);
        let (mut copy, mut leaf) = (first, 0);
        for value in values {
            self.signals[copy + leaf] = value.into();
            (copy, leaf) = if leaf + 1 == leaves as usize { (copy + stride as usize, 0) } else { (copy, leaf + 1) };
        }
    }

    /// The bounds of a node, once [`Circuit::solve`] has succeeded.
    #[inline]
    pub fn value(&self, node: usize) -> Interval {
        self.signals[node + 1].value()
    }

    /// The nodes from `first` on.
    pub(super) fn part(&self, first: usize) -> Part {
        let gate = self.gates.iter().rposition(|gate| gate.to as usize <= first).map_or(0, |before| before + 1);
        let repeat = self.repeats.iter().rposition(|repeat| repeat.gates.end <= gate).map_or(0, |before| before + 1);
        Part { node: first, gate, repeat }
    }

    /// Whether a sweep's rounding is accounted for.
    pub(super) fn is_sound(&self, part: Part) -> bool {
        self.gates[part.gate..].iter().all(|gate| match gate.kind {
            Node::Chance => is_known(moderate(gate.base.value())),
            Node::Max | Node::Min => is_known(gate.base.value()),
            _ => false,
        })
    }

    /// Gives the hub its bounds, and says whether every node has finite ones.
    pub(super) fn settle(&mut self, part: Part, hub: [f64; 2]) -> bool {
        self.signals[self.len].0[..2].copy_from_slice(&hub);
        let is_finite = |signal: &Signal| signal.0[..2].iter().fold(true, |all, end| all & (end.abs() < LARGEST_VALUE));
        self.signals[part.node + 1..=self.len].iter().fold(true, |all, signal| all & is_finite(signal))
    }

    /// Whether both sides have choices in the component of the nodes from `first` on, and together can stay in it.
    pub fn can_be_stalled(&self, first: usize) -> bool {
        let part = self.part(first);
        let choices = self.gates[part.gate..].iter().filter(|gate| gate.wires.len() + usize::from(gate.leaks) > 1);
        if ![Node::Max, Node::Min].iter().all(|&kind| choices.clone().any(|gate| gate.kind == kind)) {
            return false;
        }
        let mut stays = vec![false; self.len + 1 - first];
        each_gate(&self.gates, &self.repeats, part, |gate, shift| {
            let wires = &self.wires[gate.wires.start as usize..gate.wires.end as usize];
            let mut options = wires.iter().map(|wire| wire.from == 0 || stays[wire.source(shift) - first]);
            stays[(gate.to + shift) as usize - first] =
                if gate.kind == Node::Chance { !gate.leaks && options.all(|it| it) } else { options.any(|it| it) };
        });
        stays[self.len - first]
    }

    /// The hub's next value. The first end is rounded down throughout, and the second up.
    pub(super) fn sweep(&mut self, part: Part, hub: [f64; 2]) -> Signal {
        let Self { gates, wires, repeats, signals, .. } = self;
        let (wires, signals) = (&wires[..], &mut signals[..]);
        signals[0] = Signal([hub[0], hub[1], 1.0, 1.0]);
        vectorised(
            #[inline(always)]
            || {
                each_gate(
                    gates,
                    repeats,
                    part,
                    #[inline(always)]
                    |gate, shift| gate.run(wires, signals, shift),
                );
            },
        );
        self.signals[self.len]
    }
}

/// How the last nodes of a [`Circuit`] are repeated.
#[derive(Clone, Copy)]
pub(crate) struct Pattern {
    pub stride: u32,
    pub leaves: u32,
    pub moving: u32,
    pub times: u32,
}

/// Where the last component begins.
#[derive(Clone, Copy)]
pub(super) struct Part {
    node: usize,
    gate: usize,
    repeat: usize,
}

/// Visits the nodes that have a gate, in order, each with how far it is from the gate's own.
#[inline(always)]
fn each_gate(gates: &[Gate], repeats: &[Repeat], part: Part, mut visit: impl FnMut(&Gate, u32)) {
    let (mut next, last) = (part.gate, Repeat { gates: gates.len()..gates.len(), stride: 0, times: 0 });
    for repeat in repeats[part.repeat..].iter().chain([&last]) {
        let mut run = &gates[std::mem::replace(&mut next, repeat.gates.end)..repeat.gates.end];
        for time in 0..repeat.times + 1 {
            for gate in run {
                visit(gate, time * repeat.stride);
            }
            run = &gates[repeat.gates.clone()];
        }
    }
}
