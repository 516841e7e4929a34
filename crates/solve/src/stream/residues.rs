//! Chance games and counts modulo a word.

use dashu_int::UBig;
use foregone_exact::{Modulus, residue};

use super::backward::{Target, Term, Valuer};
use super::forward::{Flow, light_weights, pour_each};
use super::{Found, Handles};
use crate::{Budget, Game, Kind, Line, Node, Number, Quantity, Value};

/// The fewest and the most inverses that are cached.
const CACHED: (usize, usize) = (1 << 8, 1 << 18);

pub(super) struct Residues<'g, G> {
    game: &'g G,
    modulus: Modulus,
    is_count: bool,
    /// A weight below this, times a residue, is at most 2^62.
    light: u64,
    /// A multiple of the modulus above 2^62 and at most 2^63. Masses stay below it, and are not reduced further.
    ceiling: u64,
    /// Totals with their inverses, by the total's low bits. It doubles whenever it has had a miss for each entry.
    inverses: Vec<(u64, u64)>,
    misses: usize,
    handles: Handles<Option<u64>>,
    /// The value of the last node that came straight back to itself.
    looping: Option<u32>,
}

impl<G> Clone for Residues<'_, G> {
    fn clone(&self) -> Self {
        Self { inverses: self.inverses.clone(), handles: self.handles.clone(), ..*self }
    }
}

impl<'g, G: Game> Residues<'g, G> {
    pub fn new(game: &'g G, modulus: Modulus) -> Self {
        let (light, ceiling) = ((1 << 62) / modulus.get(), (1 << 63) / modulus.get() * modulus.get());
        let inverses = vec![(1, 1 % modulus.get()); CACHED.0];
        Self {
            game,
            modulus,
            is_count: game.shape().kind == Kind::Count,
            light,
            ceiling,
            inverses,
            misses: 0,
            handles: Handles::new(),
            looping: None,
        }
    }

    /// Whether a residue fits a value of the backward pass.
    pub fn fits(modulus: Modulus) -> bool {
        modulus.get() <= u64::from(u32::MAX)
    }

    #[inline(always)]
    fn residue(&mut self, number: Number) -> Option<u64> {
        if number.word() < self.modulus.get() { Some(number.word()) } else { self.reduced(number) }
    }

    fn reduced(&mut self, number: Number) -> Option<u64> {
        let modulus = UBig::from(self.modulus.get());
        let convert = |quantity| match quantity {
            Quantity::Finite(value) => u64::try_from(residue(&value, &modulus)?).ok(),
            _ => None,
        };
        number.get().map_or_else(
            |handle| self.handles.get(self.game, handle, convert),
            |small| Some(self.modulus.signed(small.into())),
        )
    }

    /// `weight` times a residue, not reduced, but at most 2^62.
    #[inline(always)]
    fn product(&mut self, weight: Number, residue: u64) -> Option<u64> {
        if weight.word() < self.light { Some(weight.word() * residue) } else { self.heavy_product(weight, residue) }
    }

    #[inline(never)]
    fn heavy_product(&mut self, weight: Number, residue: u64) -> Option<u64> {
        Some(self.modulus.mul(self.residue(weight)?, residue))
    }

    #[inline(always)]
    fn add(&self, mass: u64, product: u64) -> u64 {
        (mass + product).min((mass + product).wrapping_sub(self.ceiling))
    }

    /// `total` is below the ceiling.
    #[inline(always)]
    fn divide(&mut self, mass: u64, kind: Node, total: u64) -> Option<u64> {
        let total = if kind == Node::Chance { total } else { 1 };
        let cached = self.inverses[total as usize & (self.inverses.len() - 1)];
        let inverse = if cached.0 == total { cached.1 } else { self.invert(total)? };
        Some(self.modulus.mul(mass, inverse))
    }

    /// The value of a node. An option without one comes straight back, and so adds only its reward.
    #[inline(always)]
    fn mean(&mut self, kind: Node, options: impl Iterator<Item = (Term, Option<u32>)>) -> Option<u32> {
        let (mut sum, mut total) = (0, 0);
        for (term, later) in options {
            let mut value = u64::from(later.unwrap_or(0));
            if term.reward != Number::ZERO {
                let is_plain = !self.is_count || term.ends;
                value = self.modulus.add(value, self.residue(term.reward).filter(|_| is_plain)?);
            }
            let (product, weight) =
                (self.product(term.weight, value)?, self.product(term.weight, later.is_some().into())?);
            (sum, total) = (self.add(sum, product), self.add(total, weight));
        }
        Some(self.divide(sum, kind, total)? as u32)
    }

    #[inline(never)]
    fn invert(&mut self, total: u64) -> Option<u64> {
        self.misses += 1;
        if self.misses > self.inverses.len() && self.inverses.len() < CACHED.1 {
            self.inverses.extend_from_within(..);
            self.misses = 0;
        }
        let (index, inverse) = (total as usize & (self.inverses.len() - 1), self.modulus.inverse(total)?);
        self.inverses[index] = (total, inverse);
        Some(inverse)
    }
}

impl<G: Game> Valuer for Residues<'_, G> {
    type Value = u32;

    const END: u32 = 0;

    #[inline(always)]
    fn value(&mut self, kind: Node, options: impl Iterator<Item = (Term, u32)>) -> Option<u32> {
        self.mean(kind, options.map(|(term, later)| (term, Some(later))))
    }

    fn defer(&mut self, kind: Node, options: impl Iterator<Item = (Term, Target<u32>)>) {
        let mut leaves = false;
        let options =
            options.map(|(term, target)| (term, if let Target::Valued(later) = target { Some(later) } else { None }));
        let mean = self.mean(kind, options.inspect(|option| leaves |= option.1.is_some()));
        self.looping = mean.filter(|_| leaves && kind == Node::Chance);
    }

    fn close(&mut self, _: usize, _: &[u32], values: &mut Vec<u32>, _: &Budget) -> Option<()> {
        self.looping.map(|value| values.push(value))
    }

    fn found(&self, value: u32) -> Option<Found> {
        Some(Found::Value(Value::Residue(value.into())))
    }
}

impl<G: Game> Flow for Residues<'_, G> {
    type Mass = u64;
    type Sum = u64;

    const ZERO: u64 = 0;
    const ONE: u64 = 1;

    #[inline(always)]
    fn share(&mut self, mass: u64, kind: Node, mut weights: impl Iterator<Item = Number> + Clone) -> Option<u64> {
        let add = |(sum, bits): (u64, u64), weight: Number| (sum.wrapping_add(weight.word()), bits | weight.word());
        let total = match weights.clone().fold((0, 0), add) {
            (sum, ..=0x3fff_ffff) => sum,
            _ => weights.try_fold(0, |total, weight| self.product(weight, 1).map(|weight| self.add(total, weight)))?,
        };
        self.divide(mass, kind, total)
    }

    #[inline(always)]
    fn pour(&mut self, mass: &mut u64, weight: Number, share: u64) -> Option<()> {
        let product = self.product(weight, share)?;
        *mass = self.add(*mass, product);
        Some(())
    }

    #[inline(always)]
    fn pour_all(&mut self, masses: &mut [u64], weights: Line, shares: &[u64]) -> Option<()> {
        let limit = if Self::fits(self.modulus) { self.light } else { 0 };
        let Some(light) = light_weights(weights, shares.len(), limit) else {
            return pour_each(self, masses, weights, shares);
        };
        for ((mass, &share), weight) in masses.iter_mut().zip(shares).zip(light) {
            *mass = self.add(*mass, u64::from(weight) * u64::from(share as u32));
        }
        Some(())
    }

    #[inline(always)]
    fn scale_all(&self, masses: &mut [u64], factor: u64) -> Option<()> {
        self.modulus.scale_all(masses, factor);
        Some(())
    }

    fn earn(&mut self, sum: &mut u64, mass: u64, reward: Number) -> Option<()> {
        let reward = self.residue(reward)?;
        self.merge(sum, reward, mass)
    }

    fn scale(&self, mass: u64, factor: u64) -> Option<u64> {
        Some(self.modulus.mul(mass % self.modulus.get(), factor))
    }

    fn merge(&self, sum: &mut u64, part: u64, factor: u64) -> Option<()> {
        *sum = self.modulus.add(*sum, self.modulus.mul(part, factor));
        Some(())
    }

    fn quotient(&self, earned: u64, passed: Option<u64>) -> Option<Found> {
        let passed = passed.map_or(Some(1), |passed| self.modulus.inverse(passed).filter(|_| passed != 0))?;
        Some(Found::Value(Value::Residue(self.modulus.mul(earned, passed).into())))
    }
}
