//! Values each state after its successors, depth first, on a stack of its own.

use foregone_exact::Claim;

use super::{Exit, Found, Run};
use crate::store::{Slot, Store};
use crate::{Answer, Edge, Edges, Game, Node, Step};

/// What the store knows of a state.
#[derive(Clone, Copy)]
pub(super) enum Mark {
    Valued,
    /// It is being expanded, at this depth.
    Open(u32),
    /// It leads back to an open state, and waits for it as the valuer's node of this index.
    Waiting(u32),
}

/// The values of one algebra, packed with their marks.
pub(super) trait Valuer: Clone {
    type Slot: Slot;

    /// Whether it can close a component whose cycles all pass through its first state.
    const CYCLES: bool = false;

    /// The value zero.
    fn end(&self) -> Self::Slot;

    /// `mark` is not [`Mark::Valued`].
    fn pack(mark: Mark) -> Self::Slot;

    fn mark(slot: Self::Slot) -> Mark;

    /// The value of a node whose options are all valued.
    fn value<'e>(&mut self, kind: Node, options: impl Iterator<Item = (Edge<'e>, Self::Slot)>) -> Option<Self::Slot>;

    /// Adds a waiting node.
    fn defer<'e>(&mut self, _kind: Node, _options: impl Iterator<Item = (Edge<'e>, Self::Slot)>) {}

    /// Values the waiting nodes from `first` on, and returns the value of the last, which they all wait for. Each of the
    /// others is passed to `done`, with its value if that seems worth keeping.
    fn close(&mut self, _first: usize, _done: impl FnMut(usize, Option<Self::Slot>)) -> Option<Self::Slot> {
        None
    }

    fn bytes(&self) -> usize {
        0
    }

    fn found(&self, slot: Self::Slot) -> Option<Found>;
}

pub(super) fn solve<G: Game, V: Valuer>(run: &Run<G>, valuer: V) -> Result<Vec<Answer>, Exit> {
    let shape = run.game.shape();
    let mut walk = Walk {
        run,
        valuer,
        scratch: run.game.scratch(),
        store: Store::new(shape.width, run.budget)?,
        edges: Edges::new(shape),
        values: Vec::new(),
        frames: Vec::new(),
        waiting: Vec::new(),
        hubs: Vec::new(),
        reported: 0,
        claim: Claim::empty(run.budget),
    };
    let answer = |case| {
        let before = walk.store.met();
        let value = if shape.width == 1 { walk.case::<true>(case) } else { walk.case::<false>(case) }?;
        run.answer(walk.valuer.found(value).ok_or(Exit::Unusual)?, (walk.store.met() - before) as u64)
    };
    let answers =
        (0..run.cases).map(answer).collect::<Result<_, _>>().and_then(|answers| walk.report().map(|()| answers));
    answers.map_err(|exit| exit.ending(run.budget, walk.reported as u64, || walk.store.sample()))
}

const NO_HUB: u32 = u32::MAX;
/// The edges between two reports.
const REPORT: usize = 1 << 13;

#[derive(Clone, Copy)]
struct Frame {
    kind: Node,
    /// The index of its first edge.
    first: usize,
    /// The index of the edge that led here.
    entry: usize,
    /// The depth of the open state that it leads back to.
    hub: u32,
    /// How many states were waiting before.
    waiting: u32,
}

struct Walk<'a, G: Game, V: Valuer> {
    run: &'a Run<'a, G>,
    valuer: V,
    scratch: G::Scratch,
    store: Store<'a, V::Slot>,
    /// The edges of the open states, and for each what it leads to, once that is known.
    edges: Edges,
    values: Vec<V::Slot>,
    frames: Vec<Frame>,
    /// The keys of the waiting states, and the depths that they wait for.
    waiting: Vec<u64>,
    hubs: Vec<u32>,
    reported: usize,
    claim: Claim<'a>,
}

impl<G: Game, V: Valuer> Walk<'_, G, V> {
    /// `NARROW` says that keys are one word, which makes every loop over words a single step.
    fn case<const NARROW: bool>(&mut self, case: usize) -> Result<V::Slot, Exit> {
        let (game, end) = (self.run.game, self.valuer.end());
        let stride = if NARROW { 4 } else { self.edges.stride() };
        let mut key = if NARROW { Vec::new() } else { vec![0; stride - 3] };
        self.edges.clear();
        game.start(&mut self.scratch, case, &mut self.edges)?;
        let mut frame = Frame { kind: Node::Chance, first: 0, entry: 0, hub: NO_HUB, waiting: 0 };
        let (mut next, mut fuel) = (0, REPORT);
        self.values.resize(self.values.len().max(1), end);
        loop {
            let words = &self.edges.buffer()[..];
            let value = if let Some(edge) = words.get(next * stride..(next + 1) * stride).map(Edge::single) {
                let known = match edge.step() {
                    Step::Goto => {
                        self.store.get_or_insert(edge.key(), V::pack(Mark::Open(self.frames.len() as u32 + 1)))?
                    }
                    Step::Return | Step::Reject => Some(end),
                    Step::Fault | Step::Part => return Err(Exit::Unusual),
                };
                if let Some(value) = known {
                    value
                } else {
                    let (first, word) = (words.len() / stride, [edge.key()[0]]);
                    if !NARROW {
                        key.copy_from_slice(edge.key());
                    }
                    let kind = game.expand(&mut self.scratch, if NARROW { &word } else { &key }, &mut self.edges)?;
                    self.frames.push(frame);
                    frame = Frame { kind, first, entry: next, hub: NO_HUB, waiting: self.hubs.len() as u32 };
                    next = first;
                    let count = self.edges.buffer().len() / stride;
                    for edge in self.edges.buffer()[first * stride..].chunks_exact(stride).skip(1).map(Edge::single) {
                        if edge.step() == Step::Goto && !self.store.is_near(edge.key(), &word) {
                            self.store.prefetch(edge.key());
                        }
                    }
                    if self.values.len() < count {
                        self.values.resize(count + 64, end);
                    }
                    fuel = match fuel.checked_sub(1 + count - first) {
                        Some(left) => left,
                        None => self.report().map(|()| REPORT)?,
                    };
                    continue;
                }
            } else {
                let edges = words[frame.first * stride..].chunks_exact(stride).map(Edge::single);
                let options = edges.zip(self.values[frame.first..].iter().copied());
                let own = &words[frame.entry * stride + 3..(frame.entry + 1) * stride];
                let value = if !V::CYCLES || frame.hub == NO_HUB {
                    self.valuer.value(frame.kind, options).ok_or(Exit::Unusual)?
                } else {
                    self.valuer.defer(frame.kind, options);
                    self.waiting.extend(own.iter().copied());
                    self.hubs.push(frame.hub);
                    V::pack(Mark::Waiting(self.hubs.len() as u32 - 1))
                };
                let Some(parent) = self.frames.pop() else { return Ok(value) };
                self.store.replace(own, value);
                let is_hub = V::CYCLES && frame.hub as usize == self.frames.len() + 1;
                let value = if is_hub { self.close(frame.waiting as usize, stride - 3)? } else { value };
                self.edges.buffer().truncate(frame.first * stride);
                (next, frame) = (frame.entry, parent);
                value
            };
            let hub = match V::mark(value) {
                Mark::Valued => frame.hub,
                _ if !V::CYCLES => return Err(Exit::Unusual),
                Mark::Open(depth) => depth,
                Mark::Waiting(index) => self.hubs[index as usize],
            };
            if V::CYCLES && frame.hub != hub && std::mem::replace(&mut frame.hub, hub) != NO_HUB {
                return Err(Exit::Unusual);
            }
            self.values[next] = value;
            next += 1;
        }
    }

    /// Values the states that have waited since there were `first`. Most are never met again, and are forgotten. One that
    /// is met lies on no cycle any more, so it is expanded only once more.
    #[inline(always)]
    fn close(&mut self, first: usize, width: usize) -> Result<V::Slot, Exit> {
        let key = |index: usize| &self.waiting[index * width..][..width];
        let done = |index, value| match value {
            Some(value) => self.store.replace(key(index), value),
            None => self.store.remove(key(index)),
        };
        let last = self.valuer.close(first, done).ok_or(Exit::Unusual)?;
        self.store.replace(key(self.hubs.len() - 1), last);
        self.waiting.truncate(first * width);
        self.hubs.truncate(first);
        Ok(last)
    }

    #[inline(never)]
    fn report(&mut self) -> Result<(), Exit> {
        self.run.budget.add_states((self.store.met() - self.reported) as u64);
        self.reported = self.store.met();
        let stacks = size_of_val(&self.frames[..]) + size_of_val(&self.waiting[..]) + size_of_val(&self.hubs[..]);
        let edges = self.values.len() * (8 * self.edges.stride() + size_of::<V::Slot>());
        Ok(self.claim.resize(stacks + edges + self.valuer.bytes())?)
    }
}
