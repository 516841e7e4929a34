//! The one interface between rules and solvers.

use std::ops::Range;

use dashu_ratio::RBig;

use crate::{Along, Strand};

/// The rules of a game or a random process, as a graph that is unfolded on demand.
///
/// A state is a key of [`Shape::width`] words. Equal keys are one state. The store keeps one-word keys that share their
/// high bits together, so the parts that change most from a state to its successors belong in the low bits.
pub trait Game: Sync {
    /// Working memory, one per thread.
    type Scratch: Send;

    fn shape(&self) -> Shape;

    fn scratch(&self) -> Self::Scratch;

    /// Appends the one option, of weight 1, that begins `case`. All cases share their states.
    fn start(&self, scratch: &mut Self::Scratch, case: usize, out: &mut Edges) -> Result<(), Halt>;

    /// Appends every option of `state`, always in the same order.
    fn expand(&self, scratch: &mut Self::Scratch, state: &[u64], out: &mut Edges) -> Result<Node, Halt>;

    /// The value behind a [`Number::handle`].
    fn resolve(&self, handle: u64) -> Quantity {
        unreachable!("this game made the handle {handle}, so it must implement `resolve`")
    }

    /// Replaces `out` with the edges that [`Game::expand`] would give, many at a time, or returns `None`.
    fn strands(
        &self,
        _scratch: &mut Self::Scratch,
        _state: u64,
        _along: Along,
        _out: &mut Vec<Strand>,
    ) -> Option<Node> {
        None
    }

    /// A faster way to the value of a `Max` or `Min` whose options are all a [`Step::Return`], in a game of one column.
    /// `None` for any other state, and whenever [`Game::expand`] is to do the work.
    fn best_ending(&self, _scratch: &mut Self::Scratch, _state: &[u64]) -> Option<Ending> {
        None
    }

    /// A faster way to the options' nimbers, for an impartial game with one-word keys.
    ///
    /// Sets `seen[x] = 1` for the nimber `x` of each option of `state`. Every entry of `known` other than
    /// [`Nimbers::UNKNOWN`] is below `seen.len()`, which is a power of two. Returns `false` if that could not be done,
    /// as when a part is not in `known`; the solver then clears `seen` and calls [`Game::expand`].
    fn mark_nimbers(
        &self,
        _scratch: &mut Self::Scratch,
        _state: u64,
        _known: Nimbers<'_>,
        _seen: &mut [u8],
    ) -> Result<bool, Halt> {
        Ok(false)
    }
}

/// What [`Game::best_ending`] finds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ending {
    /// The chooser's best, which is in [`Number::SMALL`].
    pub score: i64,
    pub options: u64,
}

/// The nimbers found so far, indexed by key.
#[derive(Clone, Copy)]
pub struct Nimbers<'a>(pub &'a [u32]);

impl Nimbers<'_> {
    pub const UNKNOWN: u32 = u32::MAX;
}

/// What is the same for every state of a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub kind: Kind,
    /// Words in a key; at least 1.
    pub width: usize,
    /// Rewards on an edge: the length of a tuple result, 0 for an impartial game, else 1.
    pub columns: usize,
    /// Every result is 0 or 1, given on the last edge, and endless play scores 0.
    pub boolean: bool,
    /// Whether an edge can be a [`Step::Reject`].
    pub rejects: bool,
    /// Whether a node can be a [`Node::Chance`] with several options.
    pub chance: bool,
    /// A hint, to be checked on each edge: keys are one word, and every edge leads to a lower key or back to its own.
    pub descending: bool,
}

impl Shape {
    /// Whether a finite value lies from 0 to 1.
    pub(crate) fn has_probability(self) -> bool {
        self.boolean && self.kind != Kind::Count || self.kind == Kind::Duel
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// The expected sum of the rewards.
    Chance,
    /// The last edge's reward is the first player's result in half points: 2, 1 or 0. Other edges have none.
    /// The first player maximises. A player with no options loses.
    Duel,
    /// The expected sum of the rewards under best play. No options is the worst infinity for the chooser.
    Score,
    /// The sum, over all plays, of the sum of their rewards.
    Count,
    Impartial,
}

/// How the options of a state combine. A forced step is a `Chance` node with one edge of weight 1, in every kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u32)]
pub enum Node {
    /// One option happens, in proportion to its weight. There is at least one.
    Chance,
    Max,
    Min,
    /// Every option is a play of its own, counted as many times as its weight.
    Each,
    /// The player to move picks a sum of games.
    Mex,
    /// Every option happens, and the results add. It occurs only in a chance game without rejections.
    Sum,
}

/// Where an edge leads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u64)]
pub enum Step {
    /// To the state with the edge's key.
    Goto,
    /// To the end of the play. Under `Mex` it ends an option and adds no part.
    Return,
    /// The play is discarded.
    Reject,
    /// The play breaks the rules. It stops a solver only if the solver has to look at it.
    Fault,
    /// Under `Mex`, and at an impartial start: like `Goto`, with more parts of the same option to follow.
    /// The weight of a part is its number of copies.
    Part,
}

/// An integer of up to 63 bits, or a handle that [`Game::resolve`] turns into any other number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Number(i64);

impl Number {
    pub const ZERO: Self = Self(0);
    pub const ONE: Self = Self(1);
    /// The integers that need no handle. Each is stored as itself.
    pub const SMALL: Range<i64> = -(1 << 62)..1 << 62;

    #[inline]
    pub fn small(value: i64) -> Option<Self> {
        Self::SMALL.contains(&value).then_some(Self(value))
    }

    /// `index` is below 2^62.
    pub fn handle(index: u64) -> Self {
        Self((index | 1 << 62) as i64)
    }

    /// The integer itself, or the handle.
    #[inline]
    pub fn get(self) -> Result<i64, u64> {
        if self.0 < Self::SMALL.end { Ok(self.0) } else { Err((self.0 - Self::SMALL.end) as u64) }
    }

    #[inline]
    pub fn word(self) -> u64 {
        self.0 as u64
    }

    #[inline]
    pub(crate) fn from_word(word: u64) -> Self {
        Self(word as i64)
    }
}

impl From<i32> for Number {
    #[inline]
    fn from(value: i32) -> Self {
        Self(value.into())
    }
}

/// An exact number or an infinity. A weight is always a positive integer.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Quantity {
    NegativeInfinity,
    Finite(RBig),
    Infinity,
}

/// Why a game gave no edges. The solver stops and passes it on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Halt {
    /// The game has outgrown what it was built for: its owner builds it anew and starts again.
    Rebuild,
    /// The [`Budget`](crate::Budget) has run out.
    Budget,
}

/// A stack of edges, owned by a solver and appended to by a game.
///
/// An edge is `2 + columns + width` words: its [`Step`], its weight, its rewards and its key. Generated code writes
/// them in place, through [`Edges::buffer`].
#[derive(Clone, Debug)]
pub struct Edges {
    words: Vec<u64>,
    columns: usize,
    stride: usize,
}

impl Edges {
    #[inline]
    pub fn new(shape: Shape) -> Self {
        Self { words: Vec::new(), columns: shape.columns, stride: 2 + shape.columns + shape.width }
    }

    /// Missing rewards and key words are zero.
    #[inline]
    pub fn push(&mut self, step: Step, weight: Number, rewards: &[Number], key: &[u64]) {
        let start = self.words.len();
        self.words.extend([step as u64, weight.word()]);
        self.words.extend(rewards.iter().map(|reward| reward.word()));
        self.words.resize(start + 2 + self.columns, 0);
        self.words.extend_from_slice(key);
        self.words.resize(start + self.stride, 0);
    }

    /// The words themselves. A caller appends whole edges only. The key of an edge that leads to no state is unspecified.
    #[inline]
    pub fn buffer(&mut self) -> &mut Vec<u64> {
        &mut self.words
    }

    #[inline]
    pub fn clear(&mut self) {
        self.words.clear();
    }

    /// The words of one edge.
    #[inline]
    pub fn stride(&self) -> usize {
        self.stride
    }

    #[inline]
    pub fn get(&self, index: usize) -> Edge<'_> {
        Edge { words: &self.words[index * self.stride..][..self.stride], columns: self.columns }
    }

    #[inline]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Edge<'_>> {
        self.words.chunks_exact(self.stride).map(|words| Edge { words, columns: self.columns })
    }
}

/// One edge of [`Edges`].
#[derive(Clone, Copy, Debug)]
pub struct Edge<'a> {
    words: &'a [u64],
    columns: usize,
}

impl<'a> Edge<'a> {
    /// The edge in `words`, of a game with one column.
    #[inline(always)]
    pub(crate) fn single(words: &'a [u64]) -> Self {
        Self { words, columns: 1 }
    }

    #[inline]
    pub fn step(self) -> Step {
        match self.words[0] {
            0 => Step::Goto,
            1 => Step::Return,
            2 => Step::Reject,
            4 => Step::Part,
            _ => Step::Fault,
        }
    }

    #[inline]
    pub fn weight(self) -> Number {
        Number(self.words[1] as i64)
    }

    #[inline]
    pub fn reward(self, column: usize) -> Number {
        Number(self.words[2 + column] as i64)
    }

    #[inline]
    pub fn key(self) -> &'a [u64] {
        &self.words[2 + self.columns..]
    }
}
