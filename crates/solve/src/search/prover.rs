//! One thread's depth-first test of whether a value reaches a target.
//!
//! Threads all start at the root. Each marks the heavy states that it is in, and puts off a move that leads to a marked
//! state unless that move is the first; so they share the line that is likely to settle a test, and spread out elsewhere.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::order::History;
use super::plies::Plies;
use super::scale::{Bounds, Scale};
use super::table::{Layout, Table, hash};
use super::{Claim, SAMPLE, Stop, first_repeat};
use crate::{Budget, Edges, Game, Move, Node, Number, Step};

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
    pub test: u64,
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
}

impl Effort {
    pub(super) fn plus(self, other: Self) -> Self {
        Self {
            states: self.states + other.states,
            leaves: self.leaves + other.leaves,
            repeated: self.repeated + other.repeated,
            stored: self.stored + other.stored,
        }
    }
}

/// A state on the current line.
struct Frame<T> {
    /// Where the edge that leads here is, and where this state's edges begin.
    edge: usize,
    edges: usize,
    /// Where its candidates begin, and the first that is still to be tried. They end where the next frame's begin.
    first: usize,
    next: usize,
    maximising: bool,
    target: T,
    /// The bounds of the best among the options dealt with.
    found: Bounds<T>,
    /// What the table said, if it held the state.
    before: Option<Bounds<T>>,
    /// The hash, if the state is to be stored.
    hash: Option<u64>,
    marked: bool,
    /// The first fault among the edges. It is looked at after all else.
    fault: Option<usize>,
    began: u64,
}

impl<T: Ord + Clone> Frame<T> {
    #[inline(always)]
    fn include(&mut self, option: Bounds<T>) {
        include(&mut self.found, self.maximising, option);
    }

    /// Whether the mover has an option that is good enough.
    #[inline(always)]
    fn is_cut(&self) -> bool {
        is_cut(&self.found, self.maximising, &self.target)
    }
}

#[inline(always)]
fn include<T: Ord + Clone>(found: &mut Bounds<T>, maximising: bool, option: Bounds<T>) {
    let Bounds { low, high } = found.clone();
    *found = if maximising {
        Bounds { low: low.max(option.low), high: high.max(option.high) }
    } else {
        Bounds { low: low.min(option.low), high: high.min(option.high) }
    };
}

#[inline(always)]
fn is_cut<T: Ord>(found: &Bounds<T>, maximising: bool, target: &T) -> bool {
    if maximising { found.low >= *target } else { found.high < *target }
}

/// An option that leads to an unsettled state.
#[derive(Clone, Copy)]
struct Candidate {
    edge: usize,
    hash: u64,
    promise: i64,
    name: u16,
    put_off: bool,
}

/// `WIDTH` is that of the keys, or 0 for any.
pub(super) struct Prover<'a, G: Game, S: Scale, const WIDTH: usize> {
    game: &'a G,
    scratch: G::Scratch,
    /// Room for one key.
    key: Vec<u64>,
    /// The edge to the root, then those of every state on the line.
    edges: Edges,
    candidates: Vec<Candidate>,
    line: Vec<Frame<S::Score>>,
    /// The depth at which the line is next checked for a repeat.
    checked_depth: usize,
    history: History,
    pub plies: Plies,
    pub effort: Effort,
    memory: Claim<'a>,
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
            history: History::new(),
            plies: Plies::default(),
            effort: Effort::default(),
            memory: Claim::new(budget),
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

    /// Begins a test, and may settle it at once.
    pub(super) fn begin(&mut self, context: &Context<S>, state: &[u64], target: &S::Score) -> Settled<S> {
        self.line.clear();
        self.candidates.clear();
        self.edges.clear();
        self.edges.push(Step::Goto, Number::ONE, &[], state);
        self.enter(context, 0, target.clone())
    }

    /// Goes on with the test for about `quota` expansions. Returns the root's bounds once they settle it.
    pub(super) fn advance(&mut self, context: &Context<S>, quota: u64) -> Settled<S> {
        let end = self.effort.states + quota;
        self.plies.review(self.effort.states);
        if let Some(bounds) = self.catch_up(context)? {
            return Ok(Some(bounds));
        }
        while self.effort.states < end {
            let (edge, bounds) = match self.next_move(context) {
                Some(edge) => {
                    let reward = S::read(self.game, self.edges.buffer()[edge + REWARD])?;
                    let target = S::without_reward(&self.line[self.line.len() - 1].target, &reward)?;
                    let Some(bounds) = self.enter(context, edge, target)? else { continue };
                    (edge, bounds)
                }
                None => self.leave(context)?,
            };
            if let Some(bounds) = self.report(edge, bounds)? {
                return Ok(Some(bounds));
            }
        }
        self.check_line()?;
        Ok(None)
    }

    /// Gives the bounds of the state at the end of `edge` to the last frame, or returns them if there is none.
    #[inline(always)]
    fn report(&mut self, edge: usize, bounds: Bounds<S::Score>) -> Settled<S> {
        let Some(frame) = self.line.last_mut() else { return Ok(Some(bounds)) };
        frame.include(S::with_reward(bounds, &S::read(self.game, self.edges.buffer()[edge + REWARD])?)?);
        Ok(None)
    }

    /// The edge to follow from the last frame, unless its test is settled.
    #[inline(always)]
    fn next_move(&mut self, context: &Context<S>) -> Option<usize> {
        let frame = self.line.last_mut()?;
        if frame.is_cut() {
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
        let edge = rest.first()?.edge;
        frame.next += 1;
        Some(edge)
    }

    /// Settles the test of the state at the end of `edge`, or opens a frame for it.
    #[inline(always)]
    fn enter(&mut self, context: &Context<S>, edge: usize, target: S::Score) -> Settled<S> {
        let (width, layout, depth) = (self.width(), self.layout(), self.line.len());
        let stride = KEY + width;
        let key = &mut self.key[..width];
        key.copy_from_slice(&self.edges.buffer()[edge + KEY..][..width]);
        let hash = self.plies.uses_table(depth).then(|| hash(key));
        let before = hash.and_then(|hash| context.table.bucket(layout, hash).get(key));
        let before = before.map(|packed| context.scale.unpack(packed));
        if let Some(before) = &before {
            if before.settles(&target) {
                return Ok(Some(before.clone()));
            }
            self.effort.repeated += 1;
        }

        let edges = self.edges.buffer().len();
        let node = self.game.expand(&mut self.scratch, key, &mut self.edges)?;
        self.effort.states += 1;
        let words = &self.edges.buffer()[edges..];
        let maximising = match node {
            Node::Max => true,
            Node::Min => false,
            Node::Chance if words.len() == stride => true,
            _ => return Err(Stop::HandOver),
        };

        let Bounds { low: mut highest, high: mut lowest } = S::range();
        let mut leaves = 0;
        for option in words.chunks_exact(stride).filter(|option| option[0] == Step::Return as u64) {
            let score = S::read(self.game, option[REWARD])?;
            (highest, lowest) = (highest.max(score.clone()), lowest.min(score));
            leaves += 1;
        }
        self.effort.leaves += leaves as u64;
        let found = Bounds::exactly(if maximising { highest } else { lowest });
        let complete = leaves * stride == words.len();
        if complete || is_cut(&found, maximising, &target) {
            self.edges.buffer().truncate(edges);
            self.plies.record(depth, 1);
            return Ok(Some(if complete { found } else { Self::cut_short(found, maximising) }));
        }

        let first = self.candidates.len();
        let mut fault = None;
        for (index, option) in words.chunks_exact(stride).enumerate() {
            if option[0] == Step::Goto as u64 {
                let edge = edges + index * stride;
                self.candidates.push(Candidate { edge, hash: 0, promise: 0, name: 0, put_off: false });
            } else if option[0] == Step::Fault as u64 {
                fault = fault.or(Some(index));
            } else if option[0] != Step::Return as u64 {
                return Err(Stop::HandOver);
            }
        }
        if self.plies.is_on_trial() {
            for candidate in &self.candidates[first..] {
                let key = &words[candidate.edge - edges + KEY..][..width];
                self.plies.meet(super::table::hash(&[super::table::hash(key), context.test]));
            }
        }
        let marked = !context.busy.is_empty() && self.plies.is_heavy(depth);
        if let Some(hash) = hash.filter(|_| marked) {
            mark(context.busy, hash).store(hash, Relaxed);
        }
        let (next, began) = (first, self.effort.states - 1);
        self.line.push(Frame {
            edge,
            edges,
            first,
            next,
            maximising,
            target,
            found,
            before,
            hash,
            marked,
            fault,
            began,
        });
        if self.plies.uses_table(depth + 1) {
            self.look_ahead(context)?;
        }
        Ok(None)
    }

    /// Deals with the last frame's candidates that the table settles, and sorts the others.
    #[inline(always)]
    fn look_ahead(&mut self, context: &Context<S>) -> Result<(), Stop> {
        let (width, layout) = (self.width(), self.layout());
        let frame = self.line.last_mut().expect("a frame was just opened");
        let words = &self.edges.buffer()[..];
        let key_at = |edge: usize| &words[edge + KEY..][..width];
        let candidates = &mut self.candidates[frame.first..];
        let Some(eldest) = candidates.first().map(|eldest| key_at(eldest.edge)) else { return Ok(()) };
        let varying = &mut self.key[..width];
        varying.fill(0);
        for candidate in candidates.iter_mut() {
            let key = key_at(candidate.edge);
            candidate.hash = hash(key);
            context.table.bucket(layout, candidate.hash).prefetch();
            (0..width).for_each(|word| varying[word] |= key[word] ^ eldest[word]);
        }
        let parent = key_at(frame.edge);
        for candidate in candidates.iter_mut() {
            let key = key_at(candidate.edge);
            let changed = (0..width).fold(0, |name, word| hash(&[name ^ (key[word] ^ parent[word]) & varying[word]]));
            candidate.name = History::name(changed, frame.maximising);
            let gain = (words[candidate.edge + REWARD] as i64).clamp(-1 << 30, 1 << 30);
            let gain = if frame.maximising { gain } else { -gain };
            candidate.promise = (gain << 32) + i64::from(self.history.promise(candidate.name));
        }
        let mut kept = 0;
        for index in 0..candidates.len() {
            let candidate = candidates[index];
            if let Some(packed) = context.table.bucket(layout, candidate.hash).get(key_at(candidate.edge)) {
                let reward = S::read(self.game, words[candidate.edge + REWARD])?;
                let bounds = S::with_reward(context.scale.unpack(packed), &reward)?;
                if bounds.settles(&frame.target) {
                    frame.include(bounds);
                    continue;
                }
            }
            candidates[kept] = candidate;
            kept += 1;
        }
        if !frame.is_cut() {
            candidates[..kept].sort_by_key(|candidate| -candidate.promise);
        }
        self.candidates.truncate(frame.first + kept);
        Ok(())
    }

    /// The bounds of a state whose other options were not looked at.
    #[inline(always)]
    fn cut_short(found: Bounds<S::Score>, maximising: bool) -> Bounds<S::Score> {
        if maximising { Bounds { high: S::range().high, ..found } } else { Bounds { low: S::range().low, ..found } }
    }

    /// Closes the last frame, whose test is settled. Returns the edge that led to it, and its bounds.
    #[inline(always)]
    fn leave(&mut self, context: &Context<S>) -> Result<(usize, Bounds<S::Score>), Stop> {
        let frame = self.line.last_mut().expect("the root's bounds end the test");
        let mut unseen = frame.next < self.candidates.len();
        if let Some(edge) = frame.fault {
            match context.fault {
                Some(score) => frame.include(Bounds::exactly(score.clone())),
                None if frame.is_cut() => unseen = true,
                None => return Err(Stop::Fault(self.play(edge))),
            }
        }
        let frame = self.line.pop().expect("it was just seen");
        let (depth, work) = (self.line.len(), self.effort.states - frame.began);
        self.plies.record(depth, work);
        if frame.next > frame.first + 1 && frame.is_cut() {
            let (cutter, tried) = self.candidates[frame.first..frame.next].split_last().expect("there are two");
            tried.iter().for_each(|candidate| self.history.add(candidate.name, -1));
            self.history.add(cutter.name, tried.len() as i32);
        }
        self.close(context, &frame);
        let mut bounds = if unseen { Self::cut_short(frame.found, frame.maximising) } else { frame.found };
        if let Some(hash) = frame.hash {
            match frame.before {
                Some(before) => bounds = bounds.intersect(before),
                None => self.effort.stored += 1,
            }
            let (width, layout) = (self.width(), self.layout());
            let key = &self.edges.buffer()[frame.edge + KEY..][..width];
            context.table.bucket(layout, hash).put(key, context.scale.pack(&bounds)?, work);
        }
        Ok((frame.edge, bounds))
    }

    #[inline(always)]
    fn close(&mut self, context: &Context<S>, frame: &Frame<S::Score>) {
        if let Some(hash) = frame.hash.filter(|_| frame.marked) {
            mark(context.busy, hash).store(0, Relaxed);
        }
        self.candidates.truncate(frame.first);
        self.edges.buffer().truncate(frame.edges);
    }

    /// Leaves the highest state on the line whose test another thread has settled.
    fn catch_up(&mut self, context: &Context<S>) -> Settled<S> {
        let (width, layout) = (self.width(), self.layout());
        let words = &self.edges.buffer()[..];
        let settled = self.line.iter().enumerate().filter(|(_, frame)| frame.marked).find_map(|(depth, frame)| {
            let packed = context.table.bucket(layout, frame.hash?).get(&words[frame.edge + KEY..][..width])?;
            let bounds = context.scale.unpack(packed);
            bounds.settles(&frame.target).then_some((depth, frame.edge, bounds))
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
                return Err(Stop::HandOver);
            }
        }
        let bytes = self.edges.buffer().capacity() * size_of::<u64>()
            + self.candidates.capacity() * size_of::<Candidate>()
            + self.line.capacity() * size_of::<Frame<S::Score>>();
        Ok(self.memory.grow_to(bytes)?)
    }

    fn keys(&mut self) -> impl DoubleEndedIterator<Item = &[u64]> {
        let width = self.width();
        let words = &self.edges.buffer()[..];
        self.line.iter().map(move |frame| &words[frame.edge + KEY..][..width])
    }

    /// The current line, ending with edge number `last` of its last state.
    fn play(&mut self, last: usize) -> Vec<Move> {
        let stride = KEY + self.width();
        let taken =
            Vec::from_iter(self.line.windows(2).map(|pair| (pair[1].edge - pair[0].edges) / stride).chain([last]));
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
    &busy[(hash >> 32) as usize & (busy.len() - 1)]
}
