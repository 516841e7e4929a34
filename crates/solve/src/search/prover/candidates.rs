//! The options of a state that are still to be tried, and their order.

use std::cmp::Reverse;
use std::sync::atomic::Ordering::Relaxed;

use super::expand::{FAULT, GOTO, RETURN, Split};
use super::frame::{Candidate, Frame};
use super::order::Name;
use super::plies::Memory;
use super::{Context, KEY, Prover, REWARD, mark};
use crate::search::Stop;
use crate::search::scale::Scale;
use crate::search::table::hash;
use crate::{Game, Number};

/// Up to this many candidates are sorted by insertion.
const FEW: usize = 24;

impl<G: Game, S: Scale, const WIDTH: usize> Prover<'_, G, S, WIDTH> {
    /// Makes a candidate of each edge from `start` on that leads to a state. Returns whether another is a fault.
    #[inline(always)]
    pub(super) fn list_candidates(&mut self, context: &Context<S>, memory: Memory, start: usize) -> Result<bool, Stop> {
        let table = context.table(memory, &self.near).unwrap_or(context.table);
        let (stride, layout, first) = (KEY + self.width(), self.layout(), self.candidates.len());
        let mut faulty = false;
        for (index, words) in Split(&self.edges.buffer()[start..], stride).enumerate() {
            match words[0] {
                GOTO => {
                    let (edge, hash) = (start + index * stride, hash(&words[KEY..]));
                    table.bucket(layout, hash).prefetch();
                    self.candidates.push(Candidate { edge, hash, rank: 0, name: Name::NONE, put_off: false });
                }
                RETURN => {}
                FAULT => faulty = true,
                _ => return Err(Stop::HandOver),
            }
        }
        if self.plies.is_on_trial() {
            self.candidates[first..].iter().for_each(|met| self.plies.meet(hash([met.hash, context.test])));
        }
        Ok(faulty)
    }

    /// Deals with those of a new frame's candidates that the table settles.
    #[inline(always)]
    pub(super) fn look_ahead(
        &mut self,
        context: &Context<S>,
        memory: Memory,
        frame: &mut Frame<S>,
    ) -> Result<(), Stop> {
        let Some(table) = context.table(memory, &self.near) else { return Ok(()) };
        let (width, layout) = (self.width(), self.layout());
        let words = &self.edges.buffer()[..];
        let candidates = &mut self.candidates[frame.first..];
        let mut kept = 0;
        for index in 0..candidates.len() {
            let candidate = candidates[index];
            let edge = &words[candidate.edge..][..KEY + width];
            if let Some(packed) = table.bucket(layout, candidate.hash).get(&edge[KEY..]) {
                let bounds = S::with_reward(context.scale.unpack(packed), &S::read(self.game, edge[REWARD])?)?;
                if bounds.settles(&frame.choosing.target) {
                    frame.choosing.include(bounds);
                    continue;
                }
            }
            candidates[kept] = candidate;
            kept += 1;
        }
        self.candidates.truncate(frame.first + kept);
        Ok(())
    }

    /// Sorts a new frame's candidates by their reward, then by their record, then as the game lists them.
    #[inline(always)]
    pub(super) fn sort_candidates(&mut self, frame: &Frame<S>) {
        let (width, maximising) = (self.width(), frame.choosing.maximising);
        let words = &self.edges.buffer()[..];
        let key_at = |edge: usize| &words[edge + KEY..][..width];
        let candidates = &mut self.candidates[frame.first..];
        let mut fixed = [0; WIDTH];
        let varying = if WIDTH == 0 { &mut self.key[..] } else { &mut fixed[..] };
        varying.fill(0);
        let (eldest, parent) = (key_at(candidates[0].edge), key_at(frame.edge));
        for key in candidates[1..].iter().map(|candidate| key_at(candidate.edge)) {
            (0..width).for_each(|word| varying[word] |= key[word] ^ eldest[word]);
        }
        let few = candidates.len() <= FEW;
        for index in 0..candidates.len() {
            let mut candidate = candidates[index];
            if frame.learns {
                let key = key_at(candidate.edge);
                let changed = (0..width).map(|word| (key[word] ^ parent[word]) & varying[word]);
                candidate.name = Name::new(hash(changed), maximising);
                candidate.rank = -i64::from(self.history.record(candidate.name));
            }
            if S::REWARDS && Number::SMALL.contains(&(words[candidate.edge + REWARD] as i64)) {
                let reward = (words[candidate.edge + REWARD] as i64).clamp(-1 << 30, 1 << 30);
                candidate.rank += if maximising { -reward } else { reward } << 32;
            }
            let mut place = index;
            while few && place > 0 && candidates[place - 1].rank > candidate.rank {
                candidates[place] = candidates[place - 1];
                place -= 1;
            }
            candidates[place] = candidate;
        }
        if !few {
            candidates.sort_by_key(|candidate| candidate.rank);
        }
    }

    /// Sorts a new frame's candidates so that the line stays short. Keys tend to move one way as a game goes on, so
    /// the furthest is likely to be the nearest to the end.
    #[cold]
    pub(super) fn sort_furthest_first(&mut self, frame: &Frame<S>) {
        let width = self.width();
        let words = &self.edges.buffer()[..];
        let distance =
            |edge: usize| (KEY..KEY + width).map(|word| words[edge + word].abs_diff(words[frame.edge + word])).max();
        self.candidates[frame.first..].sort_by_key(|candidate| Reverse(distance(candidate.edge)));
    }

    /// The option to try in the last frame, unless its test is settled.
    #[inline(always)]
    pub(super) fn next_move(&mut self, context: &Context<S>) -> Option<Candidate> {
        let frame = self.line.last_mut()?;
        if frame.choosing.is_cut() {
            return None;
        }
        let rest = &mut self.candidates[frame.next..];
        if frame.marked && frame.next > frame.first {
            let is_busy = |hash| mark(context.busy, hash).load(Relaxed) == hash;
            while rest.len() > 1 && !rest[0].put_off && is_busy(rest[0].hash) {
                rest[0].put_off = true;
                rest.rotate_left(1);
            }
        }
        let candidate = *rest.first()?;
        frame.next += 1;
        Some(candidate)
    }
}
