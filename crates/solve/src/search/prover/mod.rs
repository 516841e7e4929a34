//! One thread's depth-first test of whether a value reaches a target.
//!
//! Threads all start at the root. Each marks the heavy states that it is in, and puts off a move that leads to a marked
//! state unless that move is the first; so they share the line that is likely to settle a test, and spread out elsewhere.

mod candidates;
mod expand;
mod frame;
mod near;
mod order;
mod plies;

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use expand::FAULT;
use foregone_exact::Claim;
use frame::{Candidate, Choosing, Frame};
use near::Near;
use order::{History, Name};
use plies::{HEAVY, Memory, Plan, Plies, SMALL};

use super::scale::{Bounds, Scale};
use super::table::{Layout, Packed, Table, hash, place};
use super::{Stop, first_repeat};
use crate::store::SAMPLE;
use crate::{Budget, Edges, Game, Move, Number, Step};

/// The words of an edge.
const REWARD: usize = 2;
const KEY: usize = 3;

/// What the provers of one test share.
pub(super) struct Context<'c, S: Scale> {
    pub scale: &'c S,
    pub table: &'c Table,
    /// The hashes of the states that threads are in. Empty while one works alone.
    pub busy: &'c [AtomicU64],
    /// What a fault scores. Without it, a fault that has to be looked at stops the search.
    pub fault: Option<&'c S::Score>,
    /// The number of the test.
    pub test: u64,
}

impl<S: Scale> Context<'_, S> {
    #[inline(always)]
    fn recall(&self, memory: Memory, near: &Near, layout: Layout, hash: u64, key: &[u64]) -> Packed {
        match memory {
            Memory::Nowhere => Packed::BLANK,
            Memory::Near => near.get(layout, hash, key),
            Memory::Shared => self.table.buckets_of(layout).at(hash).get(key),
        }
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Effort {
    /// Expansions.
    pub states: u64,
    /// Edges that end a play, among those of the expanded states.
    pub leaves: u64,
    /// Expansions of states that the table held with too wide bounds.
    pub repeated: u64,
    /// States that were new to the table.
    pub stored: u64,
    /// Those of them that are a reason for the shared table to outgrow the processor's cache.
    pub valuable: u64,
}

impl Effort {
    pub(super) fn plus(self, other: Self) -> Self {
        Self {
            states: self.states + other.states,
            leaves: self.leaves + other.leaves,
            repeated: self.repeated + other.repeated,
            stored: self.stored + other.stored,
            valuable: self.valuable + other.valuable,
        }
    }
}

/// `WIDTH` is that of the keys, or 0 for any. Two provers share no cache line.
#[repr(align(128))]
pub(super) struct Prover<'a, G: Game, S: Scale, const WIDTH: usize> {
    game: &'a G,
    scratch: G::Scratch,
    /// Room for one key.
    key: Vec<u64>,
    /// The edge to the root, then those of every state on the line.
    edges: Edges,
    candidates: Vec<Candidate>,
    line: Vec<Frame<S>>,
    /// The depth at which the line is next checked for a repeat.
    checked_depth: usize,
    /// The count of expansions when it last looked at what other threads have settled.
    caught_up: u64,
    /// Whether this thread has stored nothing since it looked up the last frame's candidates.
    is_table_as_seen: bool,
    history: History,
    pub plies: Plies,
    near: Near,
    /// A bit for each depth, modulo 64: whether the last state that a plunge met there had only edges that end the play.
    last_plies: u64,
    /// The edges of all expansions so far.
    work: u64,
    pub effort: Effort,
    memory: Claim<'a>,
    claimed: usize,
}

type Settled<S> = Result<Option<Bounds<<S as Scale>::Score>>, Stop>;

impl<'a, G: Game, S: Scale, const WIDTH: usize> Prover<'a, G, S, WIDTH> {
    pub(super) fn new(game: &'a G, budget: &'a Budget) -> Self {
        Self {
            game,
            scratch: game.scratch(),
            key: vec![0; game.shape().width],
            edges: Edges::new(game.shape()),
            candidates: Vec::new(),
            line: Vec::new(),
            checked_depth: 16,
            caught_up: 0,
            is_table_as_seen: false,
            history: History::new(),
            plies: Plies::default(),
            near: Near::default(),
            last_plies: 0,
            work: 0,
            effort: Effort::default(),
            memory: Claim::empty(budget),
            claimed: 0,
        }
    }

    #[inline(always)]
    fn width(&self) -> usize {
        if WIDTH == 0 { self.key.len() } else { WIDTH }
    }

    #[inline(always)]
    fn layout(&self) -> Layout {
        Layout { key: self.width(), bounds: S::WORDS }
    }

    pub(super) fn depth(&self) -> usize {
        self.line.len()
    }

    /// From now on, small results go in a table of the thread's own.
    pub(super) fn add_near_table(&mut self) {
        if !std::mem::replace(&mut self.plies.has_near, true) {
            self.near = Near::new(self.layout());
        }
    }

    /// Begins a test, and may settle it at once.
    pub(super) fn begin(&mut self, context: &Context<S>, state: &[u64], target: &S::Score) -> Settled<S> {
        self.line.clear();
        self.candidates.clear();
        self.edges.clear();
        self.edges.push(Step::Goto, Number::ONE, &[], state);
        self.enter(context, Candidate { hash: hash(state), ..Candidate::default() }, target.clone())
    }

    /// Goes on with the test for about `quota` expansions. Returns the root's bounds once they settle it.
    pub(super) fn advance(&mut self, context: &Context<S>, quota: u64) -> Settled<S> {
        let end = self.effort.states + quota;
        self.plies.review(self.effort.states);
        // Catching up looks at the whole line, so a long line does it less often.
        if !context.busy.is_empty() && self.effort.states >= self.caught_up + self.line.len() as u64 {
            self.caught_up = self.effort.states;
            if let Some(bounds) = self.catch_up(context)? {
                return Ok(Some(bounds));
            }
        }
        while self.effort.states < end {
            if let Some(candidate) = self.next_move(context) {
                let reward = S::read(self.game, self.edges.buffer()[candidate.edge() + REWARD])?;
                let target = S::without_reward(&self.line[self.line.len() - 1].choosing.target, &reward)?;
                if let Some(bounds) = self.enter(context, candidate, target)? {
                    self.report(candidate.edge(), bounds)?;
                    self.forgive_last_move();
                }
            } else {
                let (edge, bounds) = self.leave(context)?;
                if let Some(bounds) = self.report(edge, bounds)? {
                    return Ok(Some(bounds));
                }
            }
        }
        self.check_line()?;
        Ok(None)
    }

    /// A move that fails without a frame of its own has cost next to nothing, and takes no blame.
    #[inline(always)]
    fn forgive_last_move(&mut self) {
        let frame = &self.line[self.line.len() - 1];
        if !frame.choosing.is_cut() {
            self.candidates[frame.next - 1].name = Name::NONE;
        }
    }

    /// Gives the bounds of the state at the end of `edge` to the last frame, or returns them if there is none.
    #[inline(always)]
    fn report(&mut self, edge: usize, bounds: Bounds<S::Score>) -> Settled<S> {
        let Some(frame) = self.line.last_mut() else { return Ok(Some(bounds)) };
        frame.choosing.include(S::with_reward(bounds, &S::read(self.game, self.edges.buffer()[edge + REWARD])?)?);
        Ok(None)
    }

    /// Settles the test of the state that `candidate` leads to, or opens a frame for it.
    #[inline(always)]
    fn enter(&mut self, context: &Context<S>, candidate: Candidate, target: S::Score) -> Settled<S> {
        let (edge, hash) = (candidate.edge(), candidate.hash);
        let (width, layout, depth) = (self.width(), self.layout(), self.line.len());
        let (edges, began) = (self.edges.buffer().len(), self.work);
        let Plan { memory, learns, is_heavy } = self.plies.plan(depth);
        let before = if candidate.was_missing && self.is_table_as_seen {
            S::range()
        } else {
            let key = &self.edges.buffer()[edge + KEY..][..width];
            context.scale.unpack(context.recall(memory, &self.near, layout, hash, key))
        };
        if before.settles(&target) {
            return Ok(Some(before));
        }
        self.effort.repeated += u64::from(before != S::range());
        let (choosing, unseen) = self.expand(edge, target)?;
        if !unseen || choosing.is_cut() {
            self.edges.buffer().truncate(edges);
            self.plies.record(depth, self.work - began);
            return Ok(Some(choosing.bounds(unseen)));
        }
        if memory == Memory::Nowhere && !self.plies.is_on_trial() {
            let attempt = Choosing { target: choosing.target.clone(), found: choosing.found.clone(), ..choosing };
            if let Some(bounds) = self.plunge(edges, attempt, 0, began + 8 * HEAVY)? {
                self.edges.buffer().truncate(edges);
                self.plies.record(depth, self.work - began);
                return Ok(Some(bounds));
            }
            self.plies.forget(depth);
        }

        let marked = !context.busy.is_empty() && is_heavy;
        if marked {
            mark(context.busy, hash).store(hash, Relaxed);
        }
        let first = self.candidates.len();
        let below = self.plies.plan(depth + 1).memory;
        let faulty = self.list_candidates(context, below, edges)?;
        let next = first;
        let mut frame =
            Frame { choosing, edge, edges, first, next, before, hash, memory, learns, marked, faulty, began };
        // Sorting comes first, since it fills the wait for the table.
        self.sort_candidates(&frame);
        self.look_ahead(context, below, &mut frame)?;
        self.is_table_as_seen = true;
        self.line.push(frame);
        Ok(None)
    }

    /// Closes the last frame, whose test is settled. Returns the edge that led to it, and its bounds.
    #[inline(always)]
    fn leave(&mut self, context: &Context<S>) -> Result<(usize, Bounds<S::Score>), Stop> {
        let frame = self.line.last_mut().expect("the root's bounds end the test");
        let mut unseen = frame.next < self.candidates.len();
        if frame.learns && frame.choosing.is_cut() {
            self.history.learn(&self.candidates[frame.first..frame.next]);
        }
        if frame.faulty {
            match context.fault {
                Some(score) => frame.choosing.include(Bounds::exactly(score.clone())),
                None if frame.choosing.is_cut() => unseen = true,
                None => return Err(Stop::Fault(self.play_to_fault())),
            }
        }
        let frame = self.line.pop().expect("it was just seen");
        let work = self.work - frame.began;
        self.plies.record(self.line.len(), work);
        self.close(context, &frame);
        let (width, layout) = (self.width(), self.layout());
        let key = &self.edges.buffer()[frame.edge + KEY..][..width];
        let mut bounds = frame.choosing.bounds(unseen);
        if frame.memory != Memory::Nowhere {
            let is_new = frame.before == S::range();
            self.effort.stored += u64::from(is_new);
            self.effort.valuable += u64::from(is_new & (work >= SMALL) & (frame.memory == Memory::Shared));
            bounds = bounds.intersect(frame.before);
            let packed = context.scale.pack(&bounds)?;
            match frame.memory {
                Memory::Near => self.near.put(layout, frame.hash, key, packed),
                _ => context.table.buckets_of(layout).at(frame.hash).put(key, packed, work),
            }
        }
        Ok((frame.edge, bounds))
    }

    #[inline(always)]
    fn close(&mut self, context: &Context<S>, frame: &Frame<S>) {
        self.is_table_as_seen = false;
        if frame.marked {
            mark(context.busy, frame.hash).store(0, Relaxed);
        }
        self.candidates.truncate(frame.first);
        self.edges.buffer().truncate(frame.edges);
    }

    /// Leaves the highest state on the line whose test another thread has settled.
    fn catch_up(&mut self, context: &Context<S>) -> Settled<S> {
        let (width, buckets) = (self.width(), context.table.buckets_of(self.layout()));
        let words = &self.edges.buffer()[..];
        let settled = self.line.iter().enumerate().filter(|(_, frame)| frame.marked).find_map(|(depth, frame)| {
            let bounds = context.scale.unpack(buckets.at(frame.hash).get(&words[frame.edge + KEY..][..width]));
            bounds.settles(&frame.choosing.target).then_some((depth, frame.edge, bounds))
        });
        let Some((depth, edge, bounds)) = settled else { return Ok(None) };
        self.unwind(context, depth);
        self.report(edge, bounds)
    }

    /// Gives up the frames from `depth` on.
    fn unwind(&mut self, context: &Context<S>, depth: usize) {
        while self.line.len() > depth {
            let frame = self.line.pop().expect("the line is not empty");
            self.close(context, &frame);
        }
    }

    /// A repeat makes the line grow for ever, so it is enough to look for one now and then.
    fn check_line(&mut self) -> Result<(), Stop> {
        if self.line.len() > self.checked_depth {
            self.checked_depth = 2 * self.line.len();
            if first_repeat(self.keys()).is_some() {
                return Err(Stop::Repeats);
            }
        }
        let bytes = self.edges.buffer().capacity() * size_of::<u64>()
            + self.candidates.capacity() * size_of::<Candidate>()
            + self.line.capacity() * size_of::<Frame<S>>();
        // The budget is shared, so it is left alone unless something has grown.
        if std::mem::replace(&mut self.claimed, bytes) != bytes {
            self.memory.resize(bytes)?;
        }
        Ok(())
    }

    fn keys(&mut self) -> impl DoubleEndedIterator<Item = &[u64]> {
        let width = self.width();
        let words = &self.edges.buffer()[..];
        self.line.iter().map(move |frame| &words[frame.edge + KEY..][..width])
    }

    /// The current line, and then the first fault of its last state.
    fn play_to_fault(&mut self) -> Vec<Move> {
        let (stride, edges) = (KEY + self.width(), self.line.last().map_or(0, |frame| frame.edges));
        let last = self.edges.buffer()[edges..].chunks_exact(stride).position(|edge| edge[0] == FAULT);
        let taken =
            Vec::from_iter(self.line.windows(2).map(|pair| (pair[1].edge - pair[0].edges) / stride).chain(last));
        self.keys().zip(taken).map(|(key, edge)| Move { state: key.to_vec(), edge }).collect()
    }

    /// Some keys, for the message at a limit.
    pub(super) fn sample(&mut self) -> Vec<Vec<u64>> {
        let options = self.edges.iter().filter(|edge| edge.step() == Step::Goto);
        options.step_by(self.edges.iter().len() / SAMPLE + 1).map(|edge| edge.key().to_vec()).collect()
    }
}

#[inline(always)]
fn mark(busy: &[AtomicU64], hash: u64) -> &AtomicU64 {
    &busy[place(hash, busy.len())]
}
