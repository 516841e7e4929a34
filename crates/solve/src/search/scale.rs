//! The numbers that a search works in: half points, integers of one word, or any exact numbers.

use std::sync::RwLock;

use dashu_base::Abs;
use dashu_ratio::RBig;
use foregone_exact::Claim;
use rustc_hash::FxHashMap;

use super::Stop;
use super::table::Packed;
use crate::{Budget, Game, Number, Quantity};

/// What is known of a value: it lies from `low` to `high`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Bounds<T> {
    pub low: T,
    pub high: T,
}

impl<T: Ord + Clone> Bounds<T> {
    #[inline]
    pub(super) fn exactly(value: T) -> Self {
        Self { low: value.clone(), high: value }
    }

    /// Whether it is known if the value reaches `target`.
    #[inline]
    pub(super) fn settles(&self, target: &T) -> bool {
        (self.low >= *target) | (self.high < *target)
    }

    #[inline]
    pub(super) fn intersect(self, other: Self) -> Self {
        Self { low: self.low.max(other.low), high: self.high.min(other.high) }
    }
}

pub(super) trait Scale: Sync + Send {
    type Score: Ord + Clone + Send + Sync;
    /// The words of [`Packed`] that bounds take up.
    const WORDS: usize;
    /// Whether an edge that leads to a state can have a reward.
    const REWARDS: bool = true;

    /// The least score, which a maximiser without options gets, and the greatest.
    fn range() -> Bounds<Self::Score>;

    /// A reward of [`Number::SMALL`].
    fn small(reward: i64) -> Self::Score;

    /// The reward that an edge holds as `word`.
    fn read<G: Game>(game: &G, word: u64) -> Result<Self::Score, Stop>;

    /// The bounds of an option, from those of the state that it leads to.
    fn with_reward(bounds: Bounds<Self::Score>, reward: &Self::Score) -> Result<Bounds<Self::Score>, Stop>;

    /// The target of the state that an option leads to.
    fn without_reward(target: &Self::Score, reward: &Self::Score) -> Result<Self::Score, Stop>;

    /// The next target to test: finite, above `bounds.low` and at most `bounds.high`, which differ. `last` is the one
    /// before. Where one bound is infinite, the step from the other grows with every test.
    fn target(bounds: &Bounds<Self::Score>, last: Option<&Self::Score>, tests: u32) -> Self::Score;

    fn pack(&self, bounds: &Bounds<Self::Score>) -> Result<Packed, Stop>;

    /// All zeros stand for [`Self::range`].
    fn unpack(&self, packed: Packed) -> Bounds<Self::Score>;

    fn quantity(score: Self::Score) -> Quantity;

    fn score(quantity: &Quantity) -> Result<Self::Score, Stop>;
}

/// The results of a duel: 0, 1 or 2, on the last edge only.
pub(super) struct HalfPoints;

impl Scale for HalfPoints {
    type Score = u8;
    const WORDS: usize = 0;
    const REWARDS: bool = false;

    #[inline]
    fn range() -> Bounds<u8> {
        Bounds { low: 0, high: 2 }
    }

    #[inline]
    fn small(reward: i64) -> u8 {
        reward as u8
    }

    #[inline]
    fn read<G: Game>(_: &G, word: u64) -> Result<u8, Stop> {
        Ok(word as u8)
    }

    #[inline]
    fn with_reward(bounds: Bounds<u8>, _: &u8) -> Result<Bounds<u8>, Stop> {
        Ok(bounds)
    }

    #[inline]
    fn without_reward(target: &u8, _: &u8) -> Result<u8, Stop> {
        Ok(*target)
    }

    fn target(bounds: &Bounds<u8>, _: Option<&u8>, _: u32) -> u8 {
        bounds.high
    }

    #[inline]
    fn pack(&self, bounds: &Bounds<u8>) -> Result<Packed, Stop> {
        Ok(Packed { nibble: bounds.low | (2 - bounds.high) << 2, words: [0; 2] })
    }

    #[inline]
    fn unpack(&self, packed: Packed) -> Bounds<u8> {
        Bounds { low: packed.nibble & 3, high: 2 - (packed.nibble >> 2) }
    }

    fn quantity(score: u8) -> Quantity {
        Quantity::Finite(score.into())
    }

    fn score(quantity: &Quantity) -> Result<u8, Stop> {
        (0..=2).find(|&score| Self::quantity(score) == *quantity).ok_or(Stop::Outgrown)
    }
}

/// The integers of [`Number::SMALL`], with the least and the greatest word for the infinities.
pub(super) struct Integers;

impl Integers {
    #[inline]
    fn checked(sum: i64) -> Result<i64, Stop> {
        if Number::SMALL.contains(&sum) { Ok(sum) } else { Err(Stop::Outgrown) }
    }

    /// Opposed infinities on one play are for the graph to judge.
    #[inline]
    fn finite(reward: i64) -> Result<i64, Stop> {
        Self::checked(reward).map_err(|_| Stop::HandOver)
    }
}

impl Scale for Integers {
    type Score = i64;
    const WORDS: usize = 2;

    #[inline]
    fn range() -> Bounds<i64> {
        Bounds { low: i64::MIN, high: i64::MAX }
    }

    #[inline]
    fn small(reward: i64) -> i64 {
        reward
    }

    #[inline]
    fn read<G: Game>(game: &G, word: u64) -> Result<i64, Stop> {
        #[cold]
        fn resolve<G: Game>(game: &G, word: u64) -> Result<i64, Stop> {
            Integers::score(&exact(game, word))
        }
        if (word as i64) < Number::SMALL.end { Ok(word as i64) } else { resolve(game, word) }
    }

    #[inline]
    fn with_reward(bounds: Bounds<i64>, &reward: &i64) -> Result<Bounds<i64>, Stop> {
        if reward == 0 {
            return Ok(bounds);
        }
        let reward = Self::finite(reward)?;
        let add = |bound: i64| if Number::SMALL.contains(&bound) { Self::checked(bound + reward) } else { Ok(bound) };
        Ok(Bounds { low: add(bounds.low)?, high: add(bounds.high)? })
    }

    #[inline]
    fn without_reward(&target: &i64, &reward: &i64) -> Result<i64, Stop> {
        if reward == 0 { Ok(target) } else { Self::checked(target - Self::finite(reward)?) }
    }

    fn target(&Bounds { low, high }: &Bounds<i64>, last: Option<&i64>, tests: u32) -> i64 {
        let step = |bound: i64| last.map_or(0, |last| last.abs_diff(bound)).max(1 << tests.saturating_sub(1).min(61));
        let target = match (low, high) {
            (i64::MIN, i64::MAX) => 0,
            (low, i64::MAX) => low.saturating_add_unsigned(step(low)),
            (i64::MIN, high) => (high + 1).saturating_sub_unsigned(step(high + 1)),
            (low, high) => high - (high - low) / 2,
        };
        // At the very end of the range only the next integer is left to try.
        target.clamp(Number::SMALL.start, Number::SMALL.end - 1).max(low + 1)
    }

    #[inline]
    fn pack(&self, bounds: &Bounds<i64>) -> Result<Packed, Stop> {
        Ok(Packed { nibble: 0, words: [(bounds.low ^ i64::MIN) as u64, (bounds.high ^ i64::MAX) as u64] })
    }

    #[inline]
    fn unpack(&self, packed: Packed) -> Bounds<i64> {
        Bounds { low: packed.words[0] as i64 ^ i64::MIN, high: packed.words[1] as i64 ^ i64::MAX }
    }

    fn quantity(score: i64) -> Quantity {
        match score {
            i64::MIN => Quantity::NegativeInfinity,
            i64::MAX => Quantity::Infinity,
            score => Quantity::Finite(score.into()),
        }
    }

    fn score(quantity: &Quantity) -> Result<i64, Stop> {
        match quantity {
            Quantity::NegativeInfinity => Ok(i64::MIN),
            Quantity::Infinity => Ok(i64::MAX),
            Quantity::Finite(value) if value.denominator().is_one() => {
                Self::checked(value.numerator().try_into().map_err(|_| Stop::Outgrown)?)
            }
            Quantity::Finite(_) => Err(Stop::Outgrown),
        }
    }
}

/// The number that an edge holds as `word`.
pub(super) fn exact<G: Game>(game: &G, word: u64) -> Quantity {
    match Number::small(word as i64) {
        Some(_) => Quantity::Finite((word as i64).into()),
        None => game.resolve(word - Number::SMALL.end as u64),
    }
}

/// Any exact numbers. The table holds their places in a list.
pub(super) struct Fractions<'a>(RwLock<Listed<'a>>);

struct Listed<'a> {
    places: FxHashMap<Quantity, u64>,
    values: Vec<Quantity>,
    memory: Claim<'a>,
}

impl<'a> Fractions<'a> {
    pub(super) fn new(budget: &'a Budget) -> Self {
        let values = vec![Quantity::NegativeInfinity, Quantity::Infinity];
        Self(RwLock::new(Listed {
            places: values.iter().cloned().zip(0..).collect(),
            values,
            memory: Claim::empty(budget),
        }))
    }

    fn place(&self, value: &Quantity) -> Result<u64, Stop> {
        if let Some(&place) = self.0.read().expect(UNPOISONED).places.get(value) {
            return Ok(place);
        }
        let listed = &mut *self.0.write().expect(UNPOISONED);
        listed.memory.grow(4 * size_of::<Quantity>())?;
        listed.values.push(value.clone());
        Ok(*listed.places.entry(value.clone()).or_insert(listed.values.len() as u64 - 1))
    }
}

pub(super) const UNPOISONED: &str = "no thread panics while it holds the lock";

fn finite(reward: &Quantity) -> Result<&RBig, Stop> {
    if let Quantity::Finite(reward) = reward { Ok(reward) } else { Err(Stop::HandOver) }
}

/// `value` plus a finite `reward`.
pub(super) fn plus(value: Quantity, reward: &Quantity) -> Result<Quantity, Stop> {
    let reward = finite(reward)?;
    Ok(if let Quantity::Finite(value) = value { Quantity::Finite(value + reward) } else { value })
}

/// `value` less a finite `reward`.
pub(super) fn minus(value: Quantity, reward: &Quantity) -> Result<Quantity, Stop> {
    plus(value, &Quantity::Finite(-finite(reward)?.clone()))
}

impl Scale for Fractions<'_> {
    type Score = Quantity;
    const WORDS: usize = 2;

    fn range() -> Bounds<Quantity> {
        Bounds { low: Quantity::NegativeInfinity, high: Quantity::Infinity }
    }

    fn small(reward: i64) -> Quantity {
        Quantity::Finite(reward.into())
    }

    fn read<G: Game>(game: &G, word: u64) -> Result<Quantity, Stop> {
        Ok(exact(game, word))
    }

    fn with_reward(bounds: Bounds<Quantity>, reward: &Quantity) -> Result<Bounds<Quantity>, Stop> {
        Ok(Bounds { low: plus(bounds.low, reward)?, high: plus(bounds.high, reward)? })
    }

    fn without_reward(target: &Quantity, reward: &Quantity) -> Result<Quantity, Stop> {
        minus(target.clone(), reward)
    }

    /// Halving ends although fractions are dense: a bound is always the score of some play, and there are finitely many.
    fn target(bounds: &Bounds<Quantity>, last: Option<&Quantity>, tests: u32) -> Quantity {
        let step = |bound: &RBig| {
            let jump = last.and_then(|last| finite(last).ok()).map_or(RBig::ZERO, |last| (last - bound).abs());
            jump.max(RBig::from(2u8).pow(tests as _))
        };
        Quantity::Finite(match (&bounds.low, &bounds.high) {
            (Quantity::Finite(low), Quantity::Finite(high)) => (low + high) / RBig::from(2u8),
            (Quantity::Finite(low), _) => low + step(low),
            (_, Quantity::Finite(high)) => high - step(high),
            _ => RBig::ZERO,
        })
    }

    fn pack(&self, bounds: &Bounds<Quantity>) -> Result<Packed, Stop> {
        Ok(Packed { nibble: 0, words: [self.place(&bounds.low)?, self.place(&bounds.high)? ^ 1] })
    }

    fn unpack(&self, packed: Packed) -> Bounds<Quantity> {
        if packed.is_blank() {
            return Self::range();
        }
        let listed = self.0.read().expect(UNPOISONED);
        let [low, high] = [packed.words[0], packed.words[1] ^ 1].map(|place| listed.values[place as usize].clone());
        Bounds { low, high }
    }

    fn quantity(score: Quantity) -> Quantity {
        score
    }

    fn score(quantity: &Quantity) -> Result<Quantity, Stop> {
        Ok(quantity.clone())
    }
}
