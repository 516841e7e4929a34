//! Proven bounds in doubles.

use foregone_exact::Interval;

use super::backward::{Mark, Valuer};
use super::forward::{Flow, light_weights, pour_each};
use super::{Found, Handles};
use crate::estimate::{self, Blend, Circuit, Link, UNDERFLOW, UNKNOWN, is_known};
use crate::graph::bits_for;
use crate::{Edge, Game, Kind, Line, Node, Number, Quantity, Step, Value};

pub(super) struct Doubles<'g, G> {
    game: &'g G,
    kind: Kind,
    digits: u32,
    weights: Handles<f64>,
    rewards: Handles<Interval>,
    circuit: Circuit,
}

impl<G: Game> Clone for Doubles<'_, G> {
    fn clone(&self) -> Self {
        Self::new(self.game, self.digits)
    }
}

impl<'g, G: Game> Doubles<'g, G> {
    pub fn new(game: &'g G, digits: u32) -> Self {
        Self {
            game,
            kind: game.shape().kind,
            digits,
            weights: Handles::new(),
            rewards: Handles::new(),
            circuit: Circuit::default(),
        }
    }

    /// Rounded to the nearest.
    #[inline(always)]
    fn weight(&mut self, weight: Number) -> f64 {
        let convert = |weight| match weight {
            Quantity::Finite(weight) => estimate::weight(&weight.into_parts().0.into_parts().1),
            _ => f64::NAN,
        };
        weight.get().map_or_else(|handle| self.weights.get(self.game, handle, convert), |small| small as f64)
    }

    #[inline(always)]
    fn number(&mut self, number: Number) -> Interval {
        match number.get() {
            Ok(small) if small.unsigned_abs() < 1 << 53 => Interval::point(small as f64),
            Ok(large) => Interval::around(large as f64, 1024.0),
            Err(handle) => self.rewards.get(self.game, handle, |reward| estimate::reward(&reward)),
        }
    }

    /// Unknown where the answer needs more than a value: for a draw, and for a count's reward on the way.
    #[inline(always)]
    fn reward(&mut self, edge: Edge) -> Interval {
        match (edge.reward(0), self.kind, edge.step()) {
            (Number::ZERO, ..) | (.., Step::Reject) => Interval::ZERO,
            (Number::ONE, Kind::Duel, _) | (_, Kind::Count, Step::Goto) => UNKNOWN,
            (reward, ..) => self.number(reward),
        }
    }

    fn checked(&self, value: Interval) -> Option<Found> {
        let bounds = value.bounds().filter(|bounds| bounds.is_within(bits_for(self.digits)))?;
        Some(Found::Value(Value::Bounds { low: bounds.low, high: bounds.high }))
    }
}

/// A state is kept once its component is solved if that has fewer states than this, or if so many of them lead to it.
const SMALL_COMPONENT: usize = 32;
const POPULAR: u8 = 12;

/// The low end is stored inverted, so that zero bits are a NaN. Two more NaNs are the marks.
const OPEN: u64 = 1;
const WAITING: u64 = 2;

#[inline(always)]
fn pack(value: Interval) -> [u64; 2] {
    [!value.low.to_bits(), value.high.to_bits()]
}

#[inline(always)]
fn unpack([low, high]: [u64; 2]) -> Interval {
    Interval { low: f64::from_bits(!low), high: f64::from_bits(high) }
}

impl<G: Game> Valuer for Doubles<'_, G> {
    type Slot = [u64; 2];

    const CYCLES: bool = true;

    fn end(&self) -> [u64; 2] {
        pack(Interval::ZERO)
    }

    #[inline(always)]
    fn pack(mark: Mark) -> [u64; 2] {
        match mark {
            Mark::Open(depth) => [OPEN, depth.into()],
            Mark::Waiting(index) => [WAITING, index.into()],
            Mark::Valued => unreachable!("a value is packed with its bounds"),
        }
    }

    #[inline(always)]
    fn mark(slot: [u64; 2]) -> Mark {
        match slot {
            [OPEN, depth] => Mark::Open(depth as u32),
            [WAITING, index] => Mark::Waiting(index as u32),
            _ => Mark::Valued,
        }
    }

    #[inline(always)]
    fn value<'e>(&mut self, kind: Node, options: impl Iterator<Item = (Edge<'e>, [u64; 2])>) -> Option<[u64; 2]> {
        let mut blend = Blend::EMPTY;
        for (edge, slot) in options {
            blend.add(self.weight(edge.weight()), estimate::plus(self.reward(edge), unpack(slot)));
        }
        let value = blend.finish(kind);
        // In a duel, the infinities of a player without options become a loss.
        let clamp = |end: f64| if self.kind == Kind::Duel { end.clamp(0.0, 2.0) } else { end };
        is_known(value).then(|| pack(Interval { low: clamp(value.low), high: clamp(value.high) }))
    }

    #[inline(always)]
    fn defer<'e>(&mut self, kind: Node, options: impl Iterator<Item = (Edge<'e>, [u64; 2])>) {
        let mut node = self.circuit.begin(kind);
        for (edge, slot) in options {
            let (weight, reward) = (self.weight(edge.weight()), self.reward(edge));
            let link = match Self::mark(slot) {
                Mark::Valued => Link::Exit(estimate::plus(reward, unpack(slot))),
                Mark::Open(_) => Link::Hub(reward),
                Mark::Waiting(index) => Link::Inner(index, reward),
            };
            self.circuit.add(&mut node, weight, link);
        }
        self.circuit.end(node);
    }

    #[inline]
    fn close(&mut self, first: usize, mut done: impl FnMut(usize, Option<[u64; 2]>)) -> Option<[u64; 2]> {
        if self.circuit.can_be_endless() || !self.circuit.solve(first) {
            return None;
        }
        let last = self.circuit.len() - 1;
        for node in first..last {
            let is_kept = last - first < SMALL_COMPONENT || self.circuit.readers(node) >= POPULAR;
            done(node, is_kept.then(|| pack(self.circuit.value(node))));
        }
        let hub = self.circuit.value(last);
        self.circuit.truncate(first);
        Some(pack(hub))
    }

    fn bytes(&self) -> usize {
        self.circuit.bytes()
    }

    fn found(&self, slot: [u64; 2]) -> Option<Found> {
        let Interval { low, high } = unpack(slot);
        match self.kind {
            Kind::Duel if low == high && (low == 0.0 || low == 2.0) => Some(Found::Whole(low as i128)),
            Kind::Duel if low > UNDERFLOW && high < 2.0 => self.checked(Interval { low: low / 2.0, high: high / 2.0 }),
            Kind::Duel => None,
            _ => self.checked(Interval { low, high }),
        }
    }
}

/// A long sum, with its rounding errors kept apart so that they do not add up to a wide interval.
#[derive(Clone, Copy, Default)]
pub(super) struct Total {
    head: f64,
    tail: Interval,
}

impl Total {
    fn add(&mut self, term: Interval) -> Option<()> {
        let head = self.head + term.low;
        let lost = (self.head - (head - (head - self.head))) + (term.low - (head - self.head));
        let rest = Interval::point(lost) + (term + Interval::point(-term.low));
        (self.head, self.tail) = (head, self.tail + rest);
        (head.is_finite() && term.high.is_finite()).then_some(())
    }

    fn value(self) -> Interval {
        Interval::point(self.head) + self.tail
    }
}

/// Widens positive ends by so many roundings, and by one more for doing so.
#[inline(always)]
fn widen(Interval { low, high }: Interval, roundings: u32) -> Interval {
    let error = f64::from(roundings / 2 + 1) * f64::EPSILON;
    Interval { low: low * (1.0 - error), high: high * (1.0 + error) }
}

/// Keeps a mass clear of the subnormal numbers, where roundings are not relative.
#[inline(always)]
fn floored(Interval { low, high }: Interval) -> Interval {
    Interval { low: if low < UNDERFLOW { 0.0 } else { low }, high: if high < UNDERFLOW { UNDERFLOW } else { high } }
}

/// A number of any sign times a mass.
fn product(number: Interval, mass: Interval) -> Interval {
    let down =
        |end: f64| if end == 0.0 { end } else { (end * if end < 0.0 { mass.high } else { mass.low }).next_down() };
    Interval { low: down(number.low), high: -down(-number.high) }
}

#[inline(always)]
fn poured(mass: Interval, weight: f64, share: Interval) -> Interval {
    widen(Interval { low: mass.low + weight * share.low, high: mass.high + weight * share.high }, 4)
}

impl<G: Game> Flow for Doubles<'_, G> {
    type Mass = Interval;
    type Sum = Total;

    const ZERO: Interval = Interval::ZERO;
    const ONE: Interval = Interval::point(1.0);

    #[inline(always)]
    fn share(&mut self, mass: Interval, kind: Node, weights: impl Iterator<Item = Number> + Clone) -> Option<Interval> {
        if kind != Node::Chance {
            return Some(mass);
        }
        let (total, count) = weights.fold((0.0, 0), |(total, count), weight| (total + self.weight(weight), count + 1));
        Some(floored(widen(Interval { low: mass.low / total, high: mass.high / total }, count + 1)))
    }

    #[inline(always)]
    fn pour(&mut self, mass: &mut Interval, weight: Number, share: Interval) -> Option<()> {
        *mass = poured(*mass, self.weight(weight), share);
        Some(())
    }

    #[inline(always)]
    fn pour_all(&mut self, masses: &mut [Interval], weights: Line, shares: &[Interval]) -> Option<()> {
        let Some(light) = light_weights(weights, shares.len(), u64::MAX) else {
            return pour_each(self, masses, weights, shares);
        };
        for ((mass, &share), weight) in masses.iter_mut().zip(shares).zip(light) {
            *mass = poured(*mass, (weight as i32).into(), share);
        }
        Some(())
    }

    fn earn(&mut self, sum: &mut Total, mass: Interval, reward: Number) -> Option<()> {
        sum.add(product(self.number(reward), mass))
    }

    #[inline(always)]
    fn scale(&self, mass: Interval, factor: Interval) -> Option<Interval> {
        Some(floored(widen(Interval { low: mass.low * factor.low, high: mass.high * factor.high }, 1)))
    }

    fn merge(&self, sum: &mut Total, part: Total, factor: Interval) -> Option<()> {
        sum.add(product(part.value(), factor))
    }

    fn quotient(&self, earned: Total, passed: Option<Total>) -> Option<Found> {
        let Some(passed) = passed.map(Total::value) else { return self.checked(earned.value()) };
        let reciprocal = widen(Interval { low: 1.0 / passed.high, high: 1.0 / passed.low }, 1);
        self.checked(product(earned.value(), reciprocal)).filter(|_| passed.low > UNDERFLOW)
    }
}
