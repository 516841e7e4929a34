//! Neighbouring states that go alike, drained together in vector lanes.

use foregone_exact::vectorised;

use super::{PAGE, PAGE_BITS, Tide};
use crate::strand::Backoff;
use crate::stream::Exit;
use crate::stream::forward::Flow;
use crate::{Along, Edge, Game, Line, Node, Number, Step, Strand};

/// Fewer states than this are drained one by one.
const SHORTEST: usize = 6;

/// The states whose edges were last found as strands.
pub(super) struct Row<M> {
    top: u64,
    /// How many, from `top` down. None of them leads to another.
    len: usize,
    kind: Node,
    strands: Vec<Strand>,
    backoff: Backoff,
    /// What a unit of weight gets from each state that is being drained, from the lowest key up.
    shares: [M; PAGE],
}

impl<M: Copy> Row<M> {
    pub fn new(zero: M) -> Self {
        let (strands, backoff) = Default::default();
        Self { top: 0, len: 0, kind: Node::Chance, strands, backoff, shares: [zero; PAGE] }
    }

    /// How many of its states there are from `key` down.
    fn left(&self, key: u64) -> usize {
        (self.len as u64).saturating_sub(self.top.wrapping_sub(key)) as usize
    }

    fn find<G: Game>(&mut self, game: &G, scratch: &mut G::Scratch, key: u64) {
        let kind = game.strands(scratch, key, Along::States, &mut self.strands);
        let stays = |strand: &Strand| stays(strand, Line { first: key as i64, slope: -1 });
        let kind = kind.filter(|_| !self.strands.iter().all(stays));
        let lens = self.strands.iter().map(|strand| match strand.step {
            Step::Goto if kind == Some(Node::Chance) && stays(strand) => strand.len,
            Step::Goto => below_row(strand, key),
            _ => strand.len,
        });
        (self.top, self.len, self.kind) = (key, kind.and(lens.min()).unwrap_or(0), kind.unwrap_or(Node::Chance));
        self.backoff.record(self.len >= SHORTEST);
    }
}

/// Whether each of the `states` leads back to itself.
#[inline(always)]
fn stays(strand: &Strand, states: Line) -> bool {
    strand.step == Step::Goto && strand.key == states
}

/// How many states from `top` down can be taken so that the strand leads below them all.
fn below_row(strand: &Strand, top: u64) -> usize {
    let gap = i128::from(top) - i128::from(strand.key.first as u64);
    let closing = 1 + i128::from(strand.key.slope.max(0));
    let last = i128::from(strand.key.first as u64) + i128::from(strand.key.slope) * (strand.len as i128 - 1);
    match (u64::try_from(last), gap - closing * (strand.len as i128 - 1)) {
        (Err(_), _) => 0,
        (_, 1..) => strand.len,
        _ => ((gap + closing - 1) / closing).max(0) as usize,
    }
}

impl<G: Game, F: Flow> Tide<'_, G, F> {
    /// Drains some states from `key`, the highest, down. Returns whether it did.
    #[inline(always)]
    pub(super) fn drain_row(&mut self, row: &mut Row<F::Mass>, page: usize, key: u64) -> Result<bool, Exit> {
        if row.left(key) < SHORTEST && !row.backoff.is_due() {
            return Ok(false);
        }
        let reached = self.pages[page].reached_below(key as usize % PAGE);
        if row.left(key) == 0 && reached >= SHORTEST {
            row.find(self.game, &mut self.scratch, key);
        }
        let len = reached.min(row.left(key));
        if len >= SHORTEST {
            self.drain_lanes(row, page, key + 1 - len as u64, len)?;
        }
        Ok(len >= SHORTEST)
    }

    #[inline(never)]
    fn drain_lanes(&mut self, row: &mut Row<F::Mass>, page: usize, bottom: u64, len: usize) -> Result<(), Exit> {
        let (low, back) = (bottom as usize % PAGE, (row.top - bottom) as usize);
        let (shares, kind) = (&mut row.shares[..len], row.kind);
        let strands = row.strands.iter().map(|strand| strand.back_from(back));
        let states = Line { first: bottom as i64, slope: 1 };
        let weights = strands.clone().filter(|strand| !stays(strand, states)).map(|strand| strand.weight);
        self.collected.states += len as u64;
        vectorised(
            #[inline(always)]
            || {
                let masses = self.pages[page].mark(low..low + len, false);
                shares.copy_from_slice(masses);
                masses.fill(F::ZERO);
                self.share_lanes(shares, kind, weights).ok_or(Exit::Unusual)?;
                for strand in strands {
                    self.follow_lanes(strand, shares, stays(&strand, states))?;
                }
                Ok(())
            },
        )
    }

    #[inline(always)]
    fn share_lanes(
        &mut self,
        masses: &mut [F::Mass],
        kind: Node,
        weights: impl Iterator<Item = Line> + Clone,
    ) -> Option<()> {
        let at = |index| weights.clone().map(move |weight| weight.number(index));
        if kind != Node::Chance || weights.clone().map(|weight| i128::from(weight.slope)).sum::<i128>() == 0 {
            let factor = self.flow.share(F::ONE, kind, at(0))?;
            return self.flow.scale_all(masses, factor);
        }
        for (index, mass) in masses.iter_mut().enumerate() {
            *mass = self.flow.share(*mass, kind, at(index))?;
        }
        Some(())
    }

    #[inline(always)]
    fn follow_lanes(&mut self, mut strand: Strand, shares: &[F::Mass], stays: bool) -> Result<(), Exit> {
        if strand.step == Step::Goto && strand.key.slope == 1 {
            let low = strand.key.first as usize % PAGE;
            for part in [0..shares.len().min(PAGE - low), PAGE - low..shares.len()] {
                if !stays && !part.is_empty() {
                    let key = strand.key.at(part.start) as u64;
                    let (page, low) = (self.page(key >> PAGE_BITS)?, key as usize % PAGE);
                    let masses = self.pages[page].mark(low..low + part.len(), true);
                    self.flow.pour_all(masses, strand.weight.from(part.start), &shares[part]).ok_or(Exit::Unusual)?;
                }
            }
            if strand.reward == Line::default() {
                return Ok(());
            }
            if self.is_weighted {
                return Err(Exit::Unusual);
            }
            // Only the reward is left, which is collected like a result.
            strand.step = Step::Return;
        }
        self.follow_rest(strand, shares)
    }

    #[inline(never)]
    fn follow_rest(&mut self, strand: Strand, shares: &[F::Mass]) -> Result<(), Exit> {
        let words = |index: usize, weight: Number| {
            [strand.step as u64, weight.word(), strand.reward.at(index) as u64, strand.key.at(index) as u64]
        };
        let mut shares = shares.iter().enumerate().map(|(index, &share)| (index, strand.weight.number(index), share));
        if strand.reward.slope != 0 || strand.step == Step::Goto && strand.key.slope != 0 {
            return shares
                .try_for_each(|(index, weight, share)| self.follow(Edge::single(&words(index, weight)), share, None));
        }
        let mut mass = F::ZERO;
        let poured = shares.try_for_each(|(_, weight, share)| self.flow.pour(&mut mass, weight, share));
        let share = poured.and_then(|()| self.flow.scale(mass, F::ONE)).ok_or(Exit::Unusual)?;
        self.follow(Edge::single(&words(0, Number::ONE)), share, None)
    }
}
