//! Looks for a ladder that begins at a state.

use super::{Ladder, Lead, Rail};
use crate::strand::Backoff;
use crate::{Along, Game, Line, Step, Strand};

const MOST_RAILS: usize = 6;
/// The most rungs that an option may climb, so that those in reach are the bits of a word.
const MOST_REACH: u64 = 63;
/// Fewer rungs than this, beyond those that touch the rim, are walked one by one.
const FEWEST_RUNGS: usize = 8;
const MOST_OPTIONS: usize = 1 << 24;
/// Ladders tend to begin at the same values of the lowest field, so failures are counted by a key's low bits.
const FOOTHOLDS: usize = 256;

/// What the walk knows of a key.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::stream::backward) enum Known {
    Not,
    Met,
    Valued,
}

pub(in crate::stream::backward) struct Finder {
    /// For falling keys and for rising ones.
    backoffs: Vec<[Backoff; 2]>,
    /// The rails in the order in which they were met: each first key, and its index in the ladder once it has one.
    met: Vec<(u64, Option<usize>)>,
    strands: [Vec<Strand>; MOST_RAILS],
}

struct Search<'a, G: Game, K> {
    game: &'a G,
    scratch: &'a mut G::Scratch,
    known: &'a K,
    /// From the key of one rung to that of the next.
    step: i64,
    met: &'a mut Vec<(u64, Option<usize>)>,
    ladder: &'a mut Ladder,
}

impl Finder {
    pub fn new() -> Self {
        Self { backoffs: vec![Default::default(); FOOTHOLDS], met: Vec::new(), strands: Default::default() }
    }

    /// In which directions it is time to look from `key`.
    #[inline(always)]
    pub fn due(&mut self, key: u64) -> [bool; 2] {
        self.backoffs[key as usize % FOOTHOLDS].each_mut().map(Backoff::is_due)
    }

    /// Says whether it has filled in `ladder`.
    pub fn find<G: Game>(
        &mut self,
        (game, scratch): (&G, &mut G::Scratch),
        (key, due): (u64, [bool; 2]),
        known: impl Fn(u64) -> Known,
        ladder: &mut Ladder,
    ) -> bool {
        [(1, 1), (0, -1)].into_iter().filter(|&(way, _)| due[way]).any(|(way, step)| {
            self.met.clear();
            ladder.rails.clear();
            ladder.options.clear();
            (ladder.rungs, ladder.reach) = (usize::MAX, 0);
            let mut search = Search { game, scratch, known: &known, step, met: &mut self.met, ladder };
            let is_found = search.rail(key, &mut self.strands).is_some() && search.finish().is_some();
            self.backoffs[key as usize % FOOTHOLDS][way].record(is_found);
            is_found
        })
    }
}

impl<G: Game, K: Fn(u64) -> Known> Search<'_, G, K> {
    /// Adds the rail that begins at `key`, after those that it leads to. Until [`Self::finish`], a lead names a rail by
    /// its index in `met`.
    fn rail(&mut self, key: u64, buffers: &mut [Vec<Strand>]) -> Option<()> {
        let (strands, deeper) = buffers.split_first_mut().filter(|_| self.met.len() < MOST_RAILS)?;
        let along = if self.step > 0 { Along::RisingStates } else { Along::States };
        let kind = self.game.strands(self.scratch, key, along, strands)?;
        let is_regular = |strand: &Strand| matches!(strand.step, Step::Goto | Step::Return) && strand.weight.slope == 0;
        self.ladder.rungs = self.ladder.rungs.min(strands.first()?.len);
        (self.ladder.rungs > FEWEST_RUNGS && strands.iter().all(is_regular)).then_some(())?;
        let (own, step) = (self.met.len(), self.step);
        self.met.push((key, None));

        // A rail begins at the lowest rung that an option leads to.
        let climbs = |strand: &&Strand| strand.step == Step::Goto && strand.key.slope == step;
        while let Some(lowest) = (strands.iter().filter(climbs).map(|strand| strand.key.first))
            .filter(|&first| self.place(first as u64).is_none() && (self.known)(first as u64) == Known::Not)
            .min_by_key(|first| first.wrapping_mul(step))
        {
            self.rail(lowest as u64, deeper)?;
        }
        let first = self.ladder.options.len();
        for strand in strands.iter() {
            let lead = match self.place(strand.key.first as u64).filter(|_| climbs(&strand)) {
                Some((rail, up)) if strand.reward.slope == 0 && (up > 0 || self.met[rail].1.is_some()) => {
                    self.ladder.reach = self.ladder.reach.max(up);
                    Lead::Up(rail, up)
                }
                Some(_) => return None,
                None if strand.reward.slope == 0 && (strand.step == Step::Return || strand.key.slope == 0) => {
                    Lead::Fixed(0)
                }
                None => Lead::Side(0),
            };
            self.ladder.options.push((*strand, lead));
        }
        self.met[own].1 = Some(self.ladder.rails.len());
        let (keys, options) = (Line { first: key as i64, slope: step }, first..self.ladder.options.len());
        self.ladder.rails.push(Rail { keys, kind, options, holes: 0, rim: 0 });
        Some(())
    }

    /// The rail and the rung of `key`, if it is within reach.
    fn place(&self, key: u64) -> Option<(usize, usize)> {
        let rungs = self.met.iter().map(|&(first, _)| key.wrapping_sub(first).wrapping_mul(self.step as u64));
        rungs.enumerate().find(|&(_, rung)| rung <= MOST_REACH).map(|(rail, rung)| (rail, rung as usize))
    }

    /// Numbers the leads, and decides whether the ladder is worth having.
    fn finish(&mut self) -> Option<()> {
        let (ladder, mut fixed, mut sides) = (&mut *self.ladder, 0.., 0..);
        for (_, lead) in &mut ladder.options {
            *lead = match *lead {
                Lead::Up(rail, up) => Lead::Up(self.met[rail].1?, up),
                Lead::Fixed(_) => Lead::Fixed(fixed.next()?),
                Lead::Side(_) => Lead::Side(sides.next()?),
            };
        }
        let is_sized = ladder.rungs > ladder.reach + FEWEST_RUNGS && ladder.rungs < MOST_OPTIONS / ladder.options.len();
        (is_sized && ladder.climb()).then_some(())?;
        // Where the walk has been before, it may come many more times, and had better keep each state.
        let is_new = ladder.fixed_keys().any(|key| (self.known)(key) != Known::Valued)
            && ladder.rim_keys().all(|(_, key)| (self.known)(key) == Known::Not);
        is_new.then_some(())
    }
}

impl Ladder {
    /// Finds the states that a play can reach. Says whether those are all, apart from holes in the first rungs.
    fn climb(&mut self) -> bool {
        // For each rail, a bit for each rung from the current one up.
        let mut reached = [0_u64; MOST_RAILS];
        reached[self.rails.len() - 1] = 1;
        for rung in 0..self.rungs.min(64) {
            let (before, mut is_full) = (reached, true);
            for (index, rail) in self.rails.iter_mut().enumerate().rev() {
                if reached[index] & 1 == 0 {
                    (rail.holes, is_full) = (rail.holes | 1 << rung, false);
                    continue;
                }
                for option in &self.options[rail.options.clone()] {
                    if let Lead::Up(rail, up) = option.1 {
                        reached[rail] |= 1 << up;
                    }
                }
            }
            reached = reached.map(|rungs| rungs >> 1);
            if is_full && reached == before {
                self.rails.iter_mut().zip(reached).for_each(|(rail, rim)| rail.rim = rim);
                return true;
            }
        }
        false
    }
}
