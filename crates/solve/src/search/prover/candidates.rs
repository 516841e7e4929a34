//! The options of a state that are still to be tried.

use std::hint::select_unpredictable;
use std::sync::atomic::Ordering::Relaxed;

use super::expand::{FAULT, GOTO, RETURN, Split};
use super::frame::{Candidate, Frame};
use super::plies::Memory;
use super::{Context, KEY, Prover, REWARD, mark};
use crate::Game;
use crate::search::Stop;
use crate::search::scale::Scale;
use crate::search::table::hash;

impl<G: Game, S: Scale, const WIDTH: usize> Prover<'_, G, S, WIDTH> {
    /// Makes a candidate of each edge from `start` on that leads to a state. Returns whether another is a fault.
    #[inline(always)]
    pub(super) fn list_candidates(&mut self, context: &Context<S>, memory: Memory, start: usize) -> Result<bool, Stop> {
        let layout = self.layout();
        let (stride, first) = (KEY + self.width(), self.candidates.len());
        let end = u32::try_from(self.edges.buffer().len()).map_err(|_| Stop::HandOver)?;
        let (mut faulty, mut edge) = (false, start as u32);
        for words in Split(&self.edges.buffer()[start..end as usize], stride) {
            match words[0] {
                GOTO => {
                    let hash = hash(&words[KEY..]);
                    match memory {
                        Memory::Near => self.near.prefetch(layout, hash),
                        _ => context.table.buckets_of(layout).at(hash).prefetch(),
                    }
                    self.candidates.push(Candidate { edge, hash, ..Candidate::default() });
                }
                RETURN => {}
                FAULT => faulty = true,
                _ => return Err(Stop::HandOver),
            }
            edge += stride as u32;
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
        if memory == Memory::Nowhere {
            return Ok(());
        }
        let (width, layout) = (self.width(), self.layout());
        let words = &self.edges.buffer()[..];
        let candidates = &mut self.candidates[frame.first..];
        let mut kept = 0;
        for index in 0..candidates.len() {
            let candidate = candidates[index];
            let edge = &words[candidate.edge()..][..KEY + width];
            let packed = context.recall(memory, &self.near, layout, candidate.hash, &edge[KEY..]);
            let bounds = S::with_reward(context.scale.unpack(packed), &S::read(self.game, edge[REWARD])?)?;
            let is_settled = bounds.settles(&frame.choosing.target);
            let found = frame.choosing.found.clone();
            frame.choosing.include(select_unpredictable(is_settled, bounds, found));
            candidates[kept] = Candidate { was_missing: packed.is_blank(), ..candidate };
            kept += usize::from(!is_settled);
        }
        self.candidates.truncate(frame.first + kept);
        Ok(())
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
