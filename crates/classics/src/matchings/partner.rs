//! The search for a partner of N on which Euclid's algorithm is quick.
//!
//! A quotient q costs 2q - 1 rows. The first quotients, until about half of N's digits are gone, can be chosen freely,
//! and the rest are then a matter of luck. So the search tries many *openings* of ones with a few twos, and for each a
//! run of neighbouring partners.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use dashu_base::{BitTest, DivRem, RemEuclid};
use dashu_int::{IBig, UBig};
use rayon::prelude::*;

/// An opening ends where about 2 to this power partners are left to share it.
const RUN_BITS: usize = 7;
/// The most twos in an opening.
const TWOS: usize = 4;
/// The most openings that are tried before the search asks whether it has a partner that is good enough.
const ROUND: usize = 1 << 8;
/// Roughly the word operations after which the search settles for the best so far.
const EFFORT: usize = 1 << 30;
/// A partner is followed while it costs at most so many rows for each bit, and [`SLACK`] more.
const ROWS_PER_BIT: u32 = 3;
const SLACK: u32 = 10;

/// A number coprime to `count` that gives a diagonal of at most `goal`, or else the shortest that a bounded search finds.
/// `count` is at least 2.
pub(super) fn best_partner(count: &UBig, goal: usize, stop: &AtomicBool) -> Option<UBig> {
    let bits = count.bit_len();
    let openings = EFFORT / (bits * (bits / 64 + 16));
    let (mut best, mut tried): (Option<(usize, UBig)>, _) = (None, 0);
    while best.as_ref().is_none_or(|&(side, _)| side > goal && tried < openings) {
        let (limit, round) = (best.as_ref().map_or(usize::MAX, |&(side, _)| side), tried.clamp(1, ROUND));
        let measure = |seed| {
            let partner = Opening::new(count, seed as u64, stop)?.most_promising(count)?;
            Some((side(count.clone(), partner.clone(), limit, stop)?, partner))
        };
        best = (tried..tried + round).into_par_iter().filter_map(measure).min().or(best);
        tried += round;
        if stop.load(Relaxed) {
            return None;
        }
    }
    best.map(|(_, partner)| partner)
}

/// Some first quotients. If they leave the pair (x, y), the count and the partner are these multiples of x and y.
struct Opening {
    count: [UBig; 2],
    partner: [UBig; 2],
    is_odd: bool,
}

impl Opening {
    /// The one of seed 0 has only ones, which leads near `count`/φ.
    fn new(count: &UBig, seed: u64, stop: &AtomicBool) -> Option<Self> {
        let (bits, mut random) = (count.bit_len().saturating_sub(RUN_BITS) / 2, fastrand::Rng::with_seed(seed));
        let twos = [(); TWOS].map(|()| random.usize(..=bits * 3 / 2));
        let mut opening = Self { count: [UBig::ONE, UBig::ZERO], partner: [UBig::ZERO, UBig::ONE], is_odd: false };
        for step in 0.. {
            if opening.count[0].bit_len() > bits || stop.load(Relaxed) {
                break;
            }
            for [latest, before] in [&mut opening.count, &mut opening.partner] {
                for _ in 0..1 + usize::from(seed > 0 && twos.contains(&step)) {
                    *before += &*latest;
                }
                std::mem::swap(latest, before);
            }
            opening.is_odd ^= true;
        }
        (!stop.load(Relaxed)).then_some(opening)
    }

    /// The partner with this opening whose next quotients look best.
    fn most_promising(&self, count: &UBig) -> Option<UBig> {
        // count = p x + q y. The two rows have a determinant of ±1, so `partner[0]` inverts q modulo p up to its sign.
        let [p, q] = &self.count;
        let product = IBig::from(count * &self.partner[0]);
        let y = if self.is_odd { product } else { -product }.rem_euclid(IBig::from(p.clone()));
        let x = UBig::try_from((IBig::from(count.clone()) - q * &y) / p).ok()?;

        // Only the leading bits decide the next quotients.
        let dropped = x.bit_len().max(p.bit_len()).saturating_sub(126);
        let [x0, y0, p0, q0] =
            [&x, &y, p, q].map(|number| u128::try_from(number >> dropped).expect("it was cut to fit"));
        let pairs = (0..).map_while(|step| Some((x0.checked_sub(step * q0)?, y0 + step * p0)));
        let (step, _) = pairs.take_while(|(x, y)| x >= y).enumerate().min_by_key(|&(_, (x, y))| outlook(x, y))?;
        let x = UBig::try_from(IBig::from(x) - q * step).ok()?;
        Some(&self.partner[0] * x + &self.partner[1] * (y + p * step))
    }
}

/// Follows Euclid's algorithm while it is cheap. Gives the number that it got down to, and the rows so far.
fn outlook(mut whole: u128, mut rest: u128) -> (u128, u32) {
    let (zeros, mut rows) = (whole.leading_zeros(), 0);
    while rest != 0 && whole >> 8 < rest && rows <= SLACK + ROWS_PER_BIT * (whole.leading_zeros() - zeros) {
        let quotient = whole / rest;
        rows += 2 * quotient as u32 - 1;
        (whole, rest) = (rest, whole - quotient * rest);
    }
    (whole, rows)
}

/// The length of the diagonal, if it is below `limit` and the two numbers are coprime.
fn side(mut whole: UBig, mut rest: UBig, limit: usize, stop: &AtomicBool) -> Option<usize> {
    let mut side = 0usize;
    while !rest.is_zero() {
        let (quotient, remainder) = whole.div_rem(&rest);
        // A quotient q stands for q ones with a zero between each two, but the last two ones of all are neighbours.
        let rows = usize::try_from(quotient).ok()?.saturating_mul(2) - 1 - usize::from(remainder.is_zero());
        side = side.saturating_add(rows);
        // No step shrinks a number by more than φ, which is less than a bit.
        if side.saturating_add(remainder.bit_len()) >= limit || stop.load(Relaxed) {
            return None;
        }
        (whole, rest) = (rest, remainder);
    }
    whole.is_one().then_some(side)
}
