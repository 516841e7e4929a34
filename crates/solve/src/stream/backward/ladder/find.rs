//! Looks for a ladder that begins at a state.

use super::{Ladder, Lead, RIM, Rail, Sides};
use crate::store::Store;
use crate::strand::Backoff;
use crate::{Along, Edges, Game, Line, Step, Strand};

const MOST_RAILS: usize = 6;
/// The most rungs that an option may climb, so that those in reach are the bits of a word.
const MOST_REACH: u64 = 63;
/// Fewer rungs than this, beyond those that touch the rim, are walked one by one.
const FEWEST_RUNGS: usize = 8;
const MOST_OPTIONS: usize = 1 << 20;
const ARRIVALS: usize = 256;

/// By what sort of edge the walk has come to a state. Ladders begin after just a few, such as the one that ends a turn.
#[derive(Clone, Copy)]
pub(in crate::stream::backward) enum Arrival {
    Option {
        index: usize,
        among: usize,
    },
    /// With the edge's weight.
    FromLadder(u64),
}

impl Arrival {
    #[inline(always)]
    fn index(self) -> usize {
        match self {
            Self::Option { index, among } => (2 + among * (among - 1) / 2 + index) % ARRIVALS,
            Self::FromLadder(weight) => usize::from(weight == RIM),
        }
    }
}

/// What the walk knows of a key.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::stream::backward) enum Known {
    Not,
    Met,
    Valued,
}

/// The ladders that the walk is on.
pub(in crate::stream::backward) struct Ladders {
    /// Each with the index in the trail of its first state. Those past `open` are spare.
    stack: Vec<(u32, Ladder)>,
    open: usize,
    sides: Sides,
    /// For each sort of arrival, one for rising keys and one for falling ones.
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

impl Ladders {
    pub fn new() -> Self {
        let (stack, open, sides, met, strands) = Default::default();
        Self { stack, open, sides, backoffs: vec![Default::default(); ARRIVALS], met, strands }
    }

    pub fn bytes(&self) -> usize {
        self.stack.iter().map(|(_, ladder)| ladder.bytes()).sum::<usize>() + self.sides.bytes()
    }

    /// Pushes the ladder that begins at the state `key` of `visit`, if it is time to look. Says whether it did.
    #[inline(always)]
    pub fn find<G: Game>(
        &mut self,
        (game, scratch): (&G, &mut G::Scratch),
        (key, visit, arrival): (u64, u32, Arrival),
        known: impl Fn(u64) -> Known,
    ) -> bool {
        for (backoff, step) in self.backoffs[arrival.index()].iter_mut().zip([1, -1]) {
            if !backoff.is_due() {
                continue;
            }
            self.stack.resize_with(self.stack.len().max(self.open + 1), Default::default);
            let (met, ladder) = (&mut self.met, &mut self.stack[self.open].1);
            let is_found =
                Search { game, scratch, known: &known, step, met, ladder }.run(key, &mut self.strands).is_some();
            backoff.record(is_found);
            if is_found {
                (self.stack[self.open].0, self.open) = (visit, self.open + 1);
                return true;
            }
        }
        false
    }

    /// Appends the edges that the walk has to follow from the ladder just found, and returns how many states that has.
    pub fn open(&mut self, store: &Store<u32>, edges: &mut Edges) -> usize {
        let ladder = &mut self.stack[self.open - 1].1;
        ladder.open(store, &mut self.sides, edges);
        ladder.states()
    }

    /// Whether the last ladder begins at `visit`.
    #[inline(always)]
    pub fn is_at(&self, visit: u32) -> bool {
        self.stack[..self.open].last().is_some_and(|last| last.0 == visit)
    }

    /// Pops the last ladder, if it begins at `visit`.
    #[inline(always)]
    pub fn pop(&mut self, visit: u32) -> Option<&mut Ladder> {
        self.is_at(visit).then(|| {
            self.open -= 1;
            &mut self.stack[self.open].1
        })
    }
}

impl<G: Game, K: Fn(u64) -> Known> Search<'_, G, K> {
    #[inline(never)]
    fn run(&mut self, key: u64, buffers: &mut [Vec<Strand>]) -> Option<()> {
        self.met.clear();
        self.ladder.rails.clear();
        self.ladder.options.clear();
        (self.ladder.rungs, self.ladder.reach) = (usize::MAX, 0);
        self.rail(key, buffers)?;
        self.finish()
    }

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
