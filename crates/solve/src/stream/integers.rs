//! Games without chance, and counts, while their values are small integers.

use super::Found;
use super::backward::{Term, Valuer};
use super::forward::Flow;
use crate::{Game, Kind, Node, Number};

#[derive(Clone)]
pub(super) struct Integers {
    kind: Kind,
}

impl Integers {
    pub fn new<G: Game>(game: &G) -> Self {
        Self { kind: game.shape().kind }
    }
}

impl Valuer for Integers {
    type Value = i64;

    const END: i64 = 0;

    #[inline(always)]
    fn value(&mut self, kind: Node, options: impl Iterator<Item = (Term, i64)>) -> Option<i64> {
        let mut value: Option<i64> = None;
        for (term, later) in options {
            let reward = term.reward.get().ok()?;
            if self.kind == Kind::Count && reward != 0 && !term.ends {
                return None;
            }
            let option = reward.checked_add(later)?;
            value = Some(match (kind, value) {
                (Node::Each | Node::Sum, _) => {
                    option.checked_mul(term.weight.get().ok()?)?.checked_add(value.unwrap_or(0))?
                }
                (_, None) => option,
                (Node::Max, Some(best)) => best.max(option),
                (Node::Min, Some(best)) => best.min(option),
                _ => return None,
            });
        }
        let without_options = match (self.kind, kind) {
            (Kind::Score, _) => None,
            (_, Node::Min) => Some(2),
            _ => Some(0),
        };
        value.or(without_options)
    }

    fn found(&self, value: i64) -> Option<Found> {
        Some(Found::Whole(value.into()))
    }
}

impl Flow for Integers {
    type Mass = i128;
    type Sum = i128;

    const ZERO: i128 = 0;
    const ONE: i128 = 1;

    #[inline(always)]
    fn share(&mut self, mass: i128, kind: Node, weights: impl Iterator<Item = Number> + Clone) -> Option<i128> {
        (kind != Node::Chance || weights.eq([Number::ONE])).then_some(mass)
    }

    #[inline(always)]
    fn pour(&mut self, mass: &mut i128, weight: Number, share: i128) -> Option<()> {
        *mass = mass.checked_add(if weight == Number::ONE {
            share
        } else {
            self.scale(share, weight.get().ok()?.into())?
        })?;
        Some(())
    }

    fn earn(&mut self, sum: &mut i128, mass: i128, reward: Number) -> Option<()> {
        self.pour(sum, reward, mass)
    }

    fn scale(&self, mass: i128, factor: i128) -> Option<i128> {
        mass.checked_mul(factor)
    }

    fn merge(&self, sum: &mut i128, part: i128, factor: i128) -> Option<()> {
        *sum = sum.checked_add(self.scale(part, factor)?)?;
        Some(())
    }

    fn quotient(&self, earned: i128, passed: Option<i128>) -> Option<Found> {
        passed.is_none_or(|passed| passed == 1).then_some(Found::Whole(earned))
    }
}
