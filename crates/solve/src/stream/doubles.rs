//! Proven bounds in doubles.

use foregone_exact::Interval;

use super::backward::{Target, Term, Valuer};
use super::forward::{Flow, light_weights, pour_each};
use super::{Found, Handles};
use crate::estimate::{self, Blend, Circuit, Link, Pattern, UNDERFLOW, UNKNOWN, is_known};
use crate::graph::bits_for;
use crate::{Budget, Game, Kind, Line, Node, Number, Quantity, Value};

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
    fn reward(&mut self, term: Term) -> Interval {
        match (term.reward, self.kind, term.ends) {
            (Number::ZERO, ..) => Interval::ZERO,
            (Number::ONE, Kind::Duel, _) | (_, Kind::Count, false) => UNKNOWN,
            (reward, ..) => self.number(reward),
        }
    }

    fn checked(&self, value: Interval) -> Option<Found> {
        let bounds = value.bounds().filter(|bounds| bounds.is_within(bits_for(self.digits)))?;
        Some(Found::Value(Value::Bounds { low: bounds.low, high: bounds.high }))
    }
}

impl<G: Game> Valuer for Doubles<'_, G> {
    type Value = Interval;

    const END: Interval = Interval::ZERO;
    const CYCLES: bool = true;

    #[inline(always)]
    fn value(&mut self, kind: Node, options: impl Iterator<Item = (Term, Interval)>) -> Option<Interval> {
        let mut blend = Blend::EMPTY;
        for (term, later) in options {
            blend.add(self.weight(term.weight), estimate::plus(self.reward(term), later));
        }
        let value = blend.finish(kind);
        // In a duel, the infinities of a player without options become a loss.
        let clamp = |end: f64| if self.kind == Kind::Duel { end.clamp(0.0, 2.0) } else { end };
        is_known(value).then(|| Interval { low: clamp(value.low), high: clamp(value.high) })
    }

    #[inline(always)]
    fn defer(&mut self, kind: Node, options: impl Iterator<Item = (Term, Target<Interval>)>) {
        let mut node = self.circuit.begin(kind);
        for (term, target) in options {
            let (weight, reward) = (self.weight(term.weight), self.reward(term));
            let link = match target {
                Target::Valued(later) => Link::Exit(estimate::plus(reward, later)),
                Target::Hub => Link::Hub(reward),
                Target::Waiting(index) => Link::Inner(index, reward),
            };
            self.circuit.add(&mut node, weight, link);
        }
        self.circuit.end(node);
    }

    fn repeat(&mut self, pattern: Pattern, leaves: impl Iterator<Item = (Term, Interval)>) {
        let mut circuit = std::mem::take(&mut self.circuit);
        circuit.repeat(pattern, leaves.map(|(term, later)| estimate::plus(self.reward(term), later)));
        self.circuit = circuit;
    }

    fn close(&mut self, first: usize, kept: &[u32], values: &mut Vec<Interval>, budget: &Budget) -> Option<()> {
        self.circuit.solve(first, budget).then_some(())?;
        // The bounds prove that best play ends, unless two opponents would both be content to stall.
        let hub = self.circuit.value(kept[0] as usize);
        if (self.kind != Kind::Duel || (hub.low..=hub.high).contains(&1.0)) && self.circuit.can_be_stalled(first) {
            return None;
        }
        values.extend(kept.iter().map(|&node| self.circuit.value(node as usize)));
        self.circuit.truncate(first);
        Some(())
    }

    fn bytes(&self) -> usize {
        self.circuit.bytes()
    }

    fn found(&self, Interval { low, high }: Interval) -> Option<Found> {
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
