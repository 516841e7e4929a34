//! A depth-first search, on a stack of its own, that numbers the values and finds the components.

use foregone_exact::Claim;

use super::Exit;
use super::batch::{Batch, Fate, Link};
use super::ladder::{Arrival, Known, Ladders};
use super::trail::{NONE, Trail};
use crate::store::{SAMPLE, Store};
use crate::{Budget, Edge, Edges, Game, Node, Number, Step};

/// The nodes and options in a batch: about a millisecond of work.
const BATCH: usize = if cfg!(test) { 1 << 6 } else { 1 << 17 };
/// The words of an edge whose key is one word.
const NARROW_STRIDE: usize = 4;
/// All the states of a component are kept if it has no more than this.
const SMALL_COMPONENT: usize = 32;

/// A state that is being expanded.
#[derive(Clone, Copy)]
struct Frame {
    kind: Node,
    /// Its index in the trail. The start of a case has none.
    visit: u32,
    /// The visit that it leads back to, if any.
    hub: u32,
    /// How many nodes were waiting before.
    waiting: u32,
    /// Where its edges begin among the words, and where the next to follow does.
    first: usize,
    next: usize,
}

/// `NARROW` says that keys are one word, which makes every loop over words a single step.
pub(super) struct Walk<'a, G: Game, const NARROW: bool> {
    game: &'a G,
    scratch: G::Scratch,
    budget: &'a Budget,
    may_cycle: bool,
    /// The edges of the open states. Once one has been followed, its link takes the place of its step.
    edges: Edges,
    frames: Vec<Frame>,
    trail: Trail<NARROW>,
    ladders: Ladders,
    /// The index of each value that is kept.
    store: Store<'a, u32>,
    values: usize,
    waiting: u32,
    /// The most options of a waiting node, since the last component was closed.
    widest: usize,
    /// The cases that are done, each with the index of its value and the states that it added.
    done: Vec<(usize, u64)>,
    cases: usize,
    /// The states expanded: in all, before the current case, and at the last report.
    states: u64,
    before: u64,
    reported: u64,
    claim: Claim<'a>,
}

impl<'a, G: Game, const NARROW: bool> Walk<'a, G, NARROW> {
    pub fn new(game: &'a G, cases: usize, may_cycle: bool, budget: &'a Budget) -> Result<Self, Exit> {
        let shape = game.shape();
        Ok(Self {
            game,
            scratch: game.scratch(),
            budget,
            may_cycle,
            edges: Edges::new(shape),
            frames: Vec::new(),
            trail: Trail::new(shape.width),
            ladders: Ladders::new(),
            store: Store::new(shape.width, budget)?,
            values: 1,
            waiting: 0,
            widest: 0,
            done: Vec::new(),
            cases,
            states: 0,
            before: 0,
            reported: 0,
            claim: Claim::empty(budget),
        })
    }

    pub fn is_finished(&self) -> bool {
        self.done.len() == self.cases
    }

    pub fn cases(&self) -> &[(usize, u64)] {
        &self.done
    }

    pub fn reported(&self) -> u64 {
        self.reported
    }

    /// Some of the keys met. A walk that has only gone down has stored none.
    pub fn sample(&self) -> Vec<Vec<u64>> {
        let open = self.trail.visits.len();
        let open = (0..open).step_by(open.div_ceil(SAMPLE) | 1).map(|index| self.trail.key(index).to_vec());
        self.store.sample().into_iter().chain(open).collect()
    }

    /// Walks on until the batch is full or the cases are done.
    pub fn fill(&mut self, batch: &mut Batch) -> Result<(), Exit> {
        batch.clear();
        let mut fuel = BATCH as isize;
        while fuel > 0 && !self.is_finished() {
            if self.frames.is_empty() {
                self.game.start(&mut self.scratch, self.done.len(), &mut self.edges)?;
                self.frames.push(Frame { kind: Node::Chance, visit: NONE, hub: NONE, waiting: 0, first: 0, next: 0 });
            }
            // Where most states are forgotten, most edges stay on the trail.
            fuel = if self.states > 2 * self.values as u64 {
                self.advance::<true>(batch, fuel)
            } else {
                self.advance::<false>(batch, fuel)
            }?;
        }
        self.budget.add_states(self.states - self.reported);
        self.reported = self.states;
        if self.values.max(self.waiting as usize) + self.trail.visits.len() > Link::MOST {
            return Err(Exit::Unusual);
        }
        let stacks = size_of_val(&self.frames[..]) + size_of_val(&self.edges.buffer()[..]);
        Ok(self.claim.resize(stacks + self.ladders.bytes() + self.trail.bytes())?)
    }

    /// Walks until the fuel is used up or the case is done, and returns what fuel is left.
    #[inline(never)]
    fn advance<const TRAIL_FIRST: bool>(&mut self, batch: &mut Batch, mut fuel: isize) -> Result<isize, Exit> {
        let stride = if NARROW { NARROW_STRIDE } else { self.edges.stride() };
        let Some(mut frame) = self.frames.pop() else { return Ok(fuel) };
        while fuel > 0 {
            let words = &mut self.edges.buffer()[..];
            let mut rest = words[frame.next..].chunks_exact_mut(stride);
            let unknown = loop {
                let Some(words) = rest.next() else { break None };
                let edge = Edge::single(words);
                let link = if edge.step() == Step::Goto {
                    let stored = || self.store.get(edge.key()).map(Link);
                    if !TRAIL_FIRST && let Some(link) = stored() {
                        link
                    } else if let Some(index) = self.trail.find(edge.key()) {
                        let visit = &mut self.trail.visits[index];
                        visit.readers = visit.readers.wrapping_add(1);
                        frame.lead_to(visit.hub, self.may_cycle)?;
                        visit.link
                    } else if TRAIL_FIRST && let Some(link) = stored() {
                        link
                    } else {
                        break Some(edge.key());
                    }
                } else {
                    end(words)?
                };
                words[0] = link.0.into();
                frame.next += stride;
            };
            if let Some(key) = unknown {
                let (visit, first) = (self.trail.push(key), self.edges.buffer().len());
                self.frames.push(frame);
                frame = Frame { kind: Node::Chance, visit, hub: NONE, waiting: self.waiting, first, next: first };
                if NARROW
                    && self.may_cycle
                    && let Some(states) = self.open_ladder(visit, first)
                {
                    (self.states, fuel) = (self.states + states as u64, fuel - states as isize);
                    continue;
                }
                let key = self.trail.key(visit as usize);
                frame.kind = self.game.expand(&mut self.scratch, key, &mut self.edges)?;
                let edges = self.edges.buffer()[first..].chunks_exact(stride).map(Edge::single);
                (self.states, fuel) = (self.states + 1, fuel - 1 - edges.len() as isize);
                if !TRAIL_FIRST {
                    for edge in edges.skip(1) {
                        if edge.step() == Step::Goto && !self.store.is_near(edge.key(), key) {
                            self.store.prefetch(edge.key());
                        }
                    }
                }
                continue;
            }
            let (link, hub) = self.finish(frame, stride, batch)?;
            let Some(parent) = self.frames.pop() else {
                self.done.push((link.index(), self.states - self.before));
                self.before = self.states;
                return Ok(fuel - 2);
            };
            frame = parent;
            if hub != NONE {
                frame.lead_to(hub, self.may_cycle)?;
            }
            self.edges.buffer()[frame.next] = link.0.into();
            frame.next += stride;
            // A long way back up must not make one huge batch.
            if batch.size() > BATCH {
                fuel = 0;
            }
        }
        self.frames.push(frame);
        Ok(0)
    }

    /// If a ladder begins at the state of `visit`, appends its edges from `first` on, and returns how many states it has.
    #[inline(always)]
    fn open_ladder(&mut self, visit: u32, first: usize) -> Option<usize> {
        let key = self.trail.key(visit as usize)[0];
        let known = |key| match self.store.get(&[key]) {
            Some(_) => Known::Valued,
            None => self.trail.find(&[key]).map_or(Known::Not, |_| Known::Met),
        };
        let parent = *self.frames.last()?;
        let (index, among) = ((parent.next - parent.first) / NARROW_STRIDE, (first - parent.first) / NARROW_STRIDE);
        let arrival = match self.ladders.is_at(parent.visit) {
            true => Arrival::FromLadder(self.edges.get(parent.next / NARROW_STRIDE).weight().word()),
            false => Arrival::Option { index, among },
        };
        self.ladders.find((self.game, &mut self.scratch), (key, visit, arrival), known).then_some(())?;
        // Its state, or a forced step that leads there, is a way in that would be dear to forget.
        let way_in = if among == 1 && parent.visit != NONE { parent.visit } else { visit };
        self.trail.visits[way_in as usize].readers |= 1 << 31;
        Some(self.ladders.open(&self.store, &mut self.edges))
    }

    /// Writes down a node whose edges have all been followed. Returns its link, and the hub that it waits for, if any.
    #[inline(always)]
    fn finish(&mut self, frame: Frame, stride: usize, batch: &mut Batch) -> Result<(Link, u32), Exit> {
        let ladder = self.ladders.pop(frame.visit);
        let fate = match frame.hub {
            NONE if ladder.is_none() => Fate::Settles,
            hub if hub == frame.visit || hub == NONE => Fate::Closes,
            _ => Fate::Waits,
        };
        let (words, visit) = (self.edges.buffer(), frame.visit as usize);
        let edges = words[frame.first..].chunks_exact(stride).map(|words| (Edge::single(words), Link(words[0] as u32)));
        if let Some(ladder) = ladder {
            self.waiting += ladder.write(edges.map(|(_, link)| link), self.waiting, fate, batch);
        } else {
            if fate != Fate::Settles {
                (self.waiting, self.widest) = (self.waiting + 1, self.widest.max(edges.len()));
            }
            batch.push(frame.kind, fate, edges.map(|(edge, link)| (edge.weight(), edge.reward(0), link)));
        }
        words.truncate(frame.first);
        if fate == Fate::Settles {
            let link = Link(self.values as u32);
            if frame.visit == NONE {
                self.values += 1;
            } else {
                self.keep(visit)?;
                self.trail.truncate(visit);
            }
            return Ok((link, NONE));
        }
        let (link, own) = (Link::waiting(self.waiting - 1), &mut self.trail.visits[visit]);
        (own.hub, own.link) = (frame.hub, link);
        Ok(if fate == Fate::Waits { (link, frame.hub) } else { (self.close(visit, frame.waiting, batch)?, NONE) })
    }

    #[inline(always)]
    fn keep(&mut self, visit: usize) -> Result<(), Exit> {
        self.store.get_or_insert(self.trail.key(visit), self.values as u32)?;
        self.values += 1;
        Ok(())
    }

    /// Closes the component of `hub`, and returns its link. Most of its states are never met again, and are forgotten.
    /// One that is met lies on no cycle any more, so it is expanded only once more.
    #[inline(never)]
    fn close(&mut self, hub: usize, first: u32, batch: &mut Batch) -> Result<Link, Exit> {
        let (link, size) = (Link(self.values as u32), (self.waiting - first) as usize);
        // A state that more options lead to than any node has is likely to be a way in from elsewhere too.
        let popular = if size <= SMALL_COMPONENT { 0 } else { 1 + std::mem::take(&mut self.widest) as u32 };
        for index in hub..self.trail.visits.len() {
            let visit = self.trail.visits[index];
            if visit.readers >= popular || index == hub {
                batch.keep(visit.link.0 - Link::waiting(0).0);
                self.keep(index)?;
            }
        }
        self.waiting = first;
        batch.close(first);
        self.trail.truncate(hub);
        Ok(link)
    }
}

impl Frame {
    /// Notes that an option leads back to the open visit `hub`. Cycles through two of them are beyond this pass.
    /// Unless it `may_cycle`, so are all but an edge from a state to itself.
    #[inline(always)]
    fn lead_to(&mut self, hub: u32, may_cycle: bool) -> Result<(), Exit> {
        let before = std::mem::replace(&mut self.hub, hub);
        if (before == hub) | (before == NONE) & (may_cycle | (hub == self.visit)) { Ok(()) } else { Err(Exit::Unusual) }
    }
}

/// The link of an edge that leads to no state. A rejected play, which only a count has here, earns nothing.
#[inline(always)]
fn end(edge: &mut [u64]) -> Result<Link, Exit> {
    match Edge::single(edge).step() {
        Step::Return => {}
        Step::Reject => edge[2] = Number::ZERO.word(),
        _ => return Err(Exit::Unusual),
    }
    Ok(Link::END)
}
