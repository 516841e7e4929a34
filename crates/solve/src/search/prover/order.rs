//! The order in which options are tried: by their reward, then by their record, then as the game lists them.
//!
//! A game gives its moves no names. The key bits that a move changes, among those in which the moves of its state differ,
//! serve as one: for a board they are the cell that is played.

use std::cmp::Reverse;

use super::frame::{Candidate, Frame};
use super::{KEY, Prover, REWARD};
use crate::search::scale::Scale;
use crate::store::GOLDEN;
use crate::{Game, Number};

const NAMES: usize = 1 << 11;
/// Up to this many candidates are sorted by counting.
const FEW: usize = 8;
/// The bound on a record, which leaves room for a place among [`FEW`].
const LONGEST_RECORD: i32 = 1 << 27;
/// The words of edges on a line beyond which its length matters more than the order of moves.
const LONG_LINE: usize = 1 << 20;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Name(u16);

impl Name {
    /// That of a move which is to take no blame.
    pub(super) const NONE: Self = Self(0);

    #[inline(always)]
    fn new(key: &[u64], parent: &[u64], varying: &[u64], maximising: bool) -> Self {
        let mut hash = 1_u64;
        for word in 0..varying.len() {
            hash = (hash.rotate_left(29) ^ (key[word] ^ parent[word]) & varying[word]).wrapping_mul(GOLDEN);
        }
        Self((hash >> (64 - NAMES.ilog2())) as u16 ^ u16::from(maximising))
    }
}

/// For each name, the times that another succeeded after it, less the moves that it succeeded after.
pub(super) struct History(Box<[i32; NAMES]>);

impl History {
    pub(super) fn new() -> Self {
        Self(Box::new([0; NAMES]))
    }

    #[inline(always)]
    fn record(&self, name: Name) -> i32 {
        self.0[usize::from(name.0) % NAMES]
    }

    /// The last of the candidates `tried` has settled a test.
    #[inline(always)]
    pub(super) fn learn(&mut self, tried: &[Candidate]) {
        let [losers @ .., winner] = tried else { return };
        for loser in losers.iter().filter(|loser| loser.name != Name::NONE) {
            for (name, blame) in [(winner.name, -1), (loser.name, 1)] {
                let record = &mut self.0[usize::from(name.0) % NAMES];
                *record = (*record + blame).clamp(-LONGEST_RECORD, LONGEST_RECORD);
            }
        }
    }

    /// A stable sort. For a few it counts those that go before each, in vector lanes: no comparison can be predicted.
    #[inline(always)]
    fn sort(&self, candidates: &mut [Candidate]) {
        if candidates.len() > FEW {
            return candidates.sort_by_key(|candidate| self.record(candidate.name));
        }
        let (mut ranks, mut places, mut unsorted) = ([0; FEW], [0_u32; FEW], [Candidate::default(); FEW]);
        for (index, &candidate) in candidates.iter().enumerate() {
            (ranks[index], unsorted[index]) = (self.record(candidate.name) * FEW as i32 + index as i32, candidate);
        }
        for &rank in &ranks[..candidates.len()] {
            for lane in 0..FEW {
                places[lane] += u32::from(rank < ranks[lane]);
            }
        }
        for index in 0..candidates.len() {
            candidates[places[index] as usize] = unsorted[index];
        }
    }
}

impl<G: Game, S: Scale, const WIDTH: usize> Prover<'_, G, S, WIDTH> {
    /// Sorts the candidates of a new frame.
    #[inline(always)]
    pub(super) fn sort_candidates(&mut self, frame: &Frame<S>) {
        if frame.edges > LONG_LINE {
            return self.sort_furthest_first(frame);
        }
        if frame.learns && self.candidates.len() > frame.first + 1 {
            self.name_candidates(frame);
            self.history.sort(&mut self.candidates[frame.first..]);
        }
        if S::REWARDS {
            let (words, flip) = (&self.edges.buffer()[..], if frame.choosing.maximising { -1 } else { 0 });
            let reward = |edge: usize| Number::small(words[edge + REWARD] as i64).unwrap_or(Number::ZERO).word() as i64;
            self.candidates[frame.first..].sort_by_key(|candidate| reward(candidate.edge()) ^ flip);
        }
    }

    #[inline(always)]
    fn name_candidates(&mut self, frame: &Frame<S>) {
        let (width, words) = (self.width(), &self.edges.buffer()[..]);
        let candidates = &mut self.candidates[frame.first..];
        let mut fixed = [0; WIDTH];
        let varying = if WIDTH == 0 { &mut self.key[..] } else { &mut fixed[..] };
        varying.fill(0);
        let eldest = key_at(words, candidates[0].edge(), width);
        for candidate in &candidates[1..] {
            let key = key_at(words, candidate.edge(), width);
            for word in 0..width {
                varying[word] |= key[word] ^ eldest[word];
            }
        }
        let parent = key_at(words, frame.edge, width);
        for candidate in candidates {
            let key = key_at(words, candidate.edge(), width);
            candidate.name = Name::new(key, parent, varying, frame.choosing.maximising);
        }
    }

    /// Keeps the line short. Keys tend to move one way as a game goes on, so the furthest is likely to be the nearest to
    /// the end.
    #[cold]
    fn sort_furthest_first(&mut self, frame: &Frame<S>) {
        let (width, words) = (self.width(), &self.edges.buffer()[..]);
        let parent = key_at(words, frame.edge, width);
        let distance = |edge| key_at(words, edge, width).iter().zip(parent).map(|(a, b)| a.abs_diff(*b)).max();
        self.candidates[frame.first..].sort_by_key(|candidate| Reverse(distance(candidate.edge())));
    }
}

#[inline(always)]
fn key_at(words: &[u64], edge: usize, width: usize) -> &[u64] {
    &words[edge..][KEY..KEY + width]
}
