//! Mass that flows from higher keys to lower ones, in pages that are freed once it has left them.

mod lanes;

use std::collections::btree_map::{BTreeMap, Entry};
use std::ops::Range;

use foregone_exact::Claim;
use lanes::Row;

use super::Exit;
use super::forward::{Flow, Yield};
use crate::store::GOLDEN;
use crate::{Budget, Edge, Edges, Game, Kind, Node, Number, Step};

pub(super) const PAGE_BITS: u32 = 8;
const PAGE: usize = 1 << PAGE_BITS;
const CACHE_BITS: u32 = 10;
/// With more pages than this, nearly empty on average, the store of the backward pass is the better one.
const SPARSE: (usize, u64) = (1 << 13, 8);

struct Page<M> {
    /// A bit for each state that is reached and not yet expanded. Its mass may still be zero.
    reached: [u64; PAGE / 64],
    masses: [M; PAGE],
}

impl<M> Page<M> {
    /// How many states in a row are reached, from `low` down.
    #[inline(always)]
    fn reached_below(&self, low: usize) -> usize {
        let mut count = (self.reached[low / 64] << (63 - low % 64)).leading_ones() as usize;
        for word in (0..low / 64).rev() {
            if low - count != 64 * word + 63 {
                break;
            }
            count += self.reached[word].leading_ones() as usize;
        }
        count
    }

    /// Sets whether some states are reached, and returns their masses.
    #[inline(always)]
    fn mark(&mut self, lows: Range<usize>, is_reached: bool) -> &mut [M] {
        for (word, reached) in self.reached.iter_mut().enumerate() {
            let from = |low: usize| u64::MAX.unbounded_shl(low.saturating_sub(64 * word) as u32);
            let bits = from(lows.start) & !from(lows.end);
            *reached = if is_reached { *reached | bits } else { *reached & !bits };
        }
        &mut self.masses[lows]
    }
}

pub(super) struct Tide<'a, G: Game, F: Flow> {
    game: &'a G,
    budget: &'a Budget,
    scratch: G::Scratch,
    /// Working memory, which is taken out while a page is drained.
    work: Option<Box<(Edges, Row<F::Mass>)>>,
    pub flow: F,
    /// Whether some plays count more or less than once, so that a reward on the way cannot be added up at once.
    is_weighted: bool,
    pages: Vec<Page<F::Mass>>,
    free: Vec<u32>,
    /// The pages in use, by the high bits of their keys, and a cache of them.
    directory: BTreeMap<u64, u32>,
    cache: Box<[(u64, u32); 1 << CACHE_BITS]>,
    pub collected: Yield<F>,
    pages_done: u64,
    claim: Claim<'a>,
}

const VACANT: (u64, u32) = (u64::MAX, 0);

#[inline(always)]
fn cache_line(high: u64) -> usize {
    (high.wrapping_mul(GOLDEN) >> (64 - CACHE_BITS)) as usize
}

impl<'a, G: Game, F: Flow> Tide<'a, G, F> {
    pub fn new(game: &'a G, flow: F, budget: &'a Budget) -> Self {
        let shape = game.shape();
        Self {
            game,
            budget,
            scratch: game.scratch(),
            work: None,
            flow,
            is_weighted: shape.rejects || shape.kind == Kind::Count,
            pages: Vec::new(),
            free: Vec::new(),
            directory: BTreeMap::new(),
            cache: Box::new([VACANT; 1 << CACHE_BITS]),
            collected: Yield::default(),
            pages_done: 0,
            claim: Claim::empty(budget),
        }
    }

    /// Pours in the start of `case`.
    pub fn start(&mut self, case: usize) -> Result<(), Exit> {
        let mut edges = Edges::new(self.game.shape());
        self.game.start(&mut self.scratch, case, &mut edges)?;
        self.follow(edges.get(0), F::ONE, None)
    }

    /// The states that hold mass, from the highest key down, page by page.
    pub fn pending(&self) -> impl Iterator<Item = impl Iterator<Item = (u64, F::Mass)>> {
        self.directory.iter().rev().map(|(&high, &index)| {
            let page = &self.pages[index as usize];
            let lows = (0..PAGE / 64).rev().flat_map(|word| bits(page.reached[word]).map(move |bit| 64 * word + bit));
            lows.map(move |low| (high << PAGE_BITS | low as u64, page.masses[low]))
        })
    }

    /// The high bits of the highest page.
    pub fn top(&self) -> Option<u64> {
        self.directory.last_key_value().map(|(&high, _)| high)
    }

    /// The mass of `key`, which is now reached.
    #[inline(always)]
    pub fn mass(&mut self, key: u64) -> Result<(&mut F::Mass, &mut F), Exit> {
        let (index, low) = (self.page(key >> PAGE_BITS)?, key as usize % PAGE);
        let page = &mut self.pages[index];
        page.reached[low / 64] |= 1 << (low % 64);
        Ok((&mut page.masses[low], &mut self.flow))
    }

    #[inline(always)]
    fn page(&mut self, high: u64) -> Result<usize, Exit> {
        let cached = self.cache[cache_line(high)];
        Ok(if cached.0 == high { cached.1 } else { self.open(high)? } as usize)
    }

    #[inline(never)]
    fn open(&mut self, high: u64) -> Result<u32, Exit> {
        let index = match self.directory.entry(high) {
            Entry::Occupied(entry) => *entry.get(),
            Entry::Vacant(entry) if let Some(index) = self.free.pop() => *entry.insert(index),
            Entry::Vacant(entry) => {
                let pages = self.pages.len();
                if pages > SPARSE.0 && self.collected.states < SPARSE.1 * self.pages_done.max(pages as u64) {
                    return Err(Exit::Unordered);
                }
                self.claim.grow(size_of::<Page<F::Mass>>() + 32)?;
                self.pages.push(Page { reached: [0; PAGE / 64], masses: [F::ZERO; PAGE] });
                *entry.insert(pages as u32)
            }
        };
        self.cache[cache_line(high)] = (high, index);
        Ok(index)
    }

    /// Forgets the highest page.
    pub fn discard_top(&mut self) {
        let Some((high, index)) = self.directory.pop_last() else { return };
        let page = &mut self.pages[index as usize];
        for (word, reached) in page.reached.iter_mut().enumerate() {
            bits(std::mem::take(reached)).for_each(|bit| page.masses[64 * word + bit] = F::ZERO);
        }
        self.cache[cache_line(high)] = VACANT;
        self.free.push(index);
    }

    /// Expands the states of the highest page.
    pub fn drain_top(&mut self) -> Result<(), Exit> {
        let Some((&high, &index)) = self.directory.last_key_value() else { return Ok(()) };
        if self.budget.is_stopped() {
            return Err(crate::Halt::Budget.into());
        }
        let mut work = self.work.take().unwrap_or_else(|| Box::new((Edges::new(self.game.shape()), Row::new(F::ZERO))));
        let (edges, row) = &mut *work;
        for word in (0..PAGE / 64).rev() {
            while let Some(bit) = self.pages[index as usize].reached[word].checked_ilog2() {
                let low = 64 * word + bit as usize;
                let key = high << PAGE_BITS | low as u64;
                if self.drain_row(row, index as usize, key)? {
                    continue;
                }
                let page = &mut self.pages[index as usize];
                page.reached[word] ^= 1 << bit;
                let mass = std::mem::replace(&mut page.masses[low], F::ZERO);
                self.drain_state(key, mass, edges)?;
            }
        }
        self.work = Some(work);
        self.pages_done += 1;
        self.discard_top();
        Ok(())
    }

    #[inline(always)]
    fn drain_state(&mut self, key: u64, mass: F::Mass, edges: &mut Edges) -> Result<(), Exit> {
        edges.clear();
        let kind = self.game.expand(&mut self.scratch, &[key], edges)?;
        let words = edges.buffer().as_chunks_mut::<4>().0;
        // Mass that comes straight back leaves by the other options in the end, having earned its rewards.
        let leaves = |edge: &Edge| edge.key()[0] != key || edge.step() != Step::Goto;
        let weights = options(words).filter(leaves).map(Edge::weight);
        let share = self.flow.share(mass, kind, weights).ok_or(Exit::Unusual)?;
        let is_endless = match kind {
            Node::Chance => !options(words).any(|edge| leaves(&edge)),
            _ => !options(words).all(|edge| leaves(&edge)),
        };
        if is_endless {
            return Err(Exit::Unusual);
        }
        // A reward that every option has, as when steps are counted, is earned in one go.
        let reward = options(words).next().map_or(Number::ZERO, |edge| edge.reward(0));
        if reward != Number::ZERO && !self.is_weighted && options(words).all(|edge| edge.reward(0) == reward) {
            let mut moved = F::ZERO;
            let poured = options(words).try_for_each(|edge| self.flow.pour(&mut moved, edge.weight(), share));
            poured.and_then(|()| self.flow.earn(&mut self.collected.earned, moved, reward)).ok_or(Exit::Unusual)?;
            words.iter_mut().for_each(|[_, _, reward, _]| *reward = Number::ZERO.word());
        }
        self.collected.states += 1;
        options(words).try_for_each(|edge| self.follow(edge, share, Some(key)))
    }

    /// Sends `share` times its weight along an edge from the key `from`. Without one, it surely leads down.
    #[inline(always)]
    fn follow(&mut self, edge: Edge, share: F::Mass, from: Option<u64>) -> Result<(), Exit> {
        if edge.step() == Step::Goto && from.is_none_or(|from| edge.key()[0] < from) {
            let (mass, flow) = self.mass(edge.key()[0])?;
            flow.pour(mass, edge.weight(), share).ok_or(Exit::Unusual)?;
            if edge.reward(0) == Number::ZERO {
                return Ok(());
            }
        }
        self.collect(edge, share, from)
    }

    #[inline(never)]
    fn collect(&mut self, edge: Edge, share: F::Mass, from: Option<u64>) -> Result<(), Exit> {
        match edge.step() {
            Step::Goto if from.is_some_and(|from| edge.key()[0] > from) => return Err(Exit::Unordered),
            Step::Goto if edge.reward(0) == Number::ZERO => return Ok(()),
            Step::Goto if self.is_weighted => return Err(Exit::Unusual),
            Step::Fault | Step::Part => return Err(Exit::Unusual),
            Step::Reject => return Ok(()),
            Step::Goto | Step::Return => {}
        }
        let mut mass = F::ZERO;
        self.flow.pour(&mut mass, edge.weight(), share).ok_or(Exit::Unusual)?;
        if self.is_weighted {
            self.flow.earn(&mut self.collected.passed, mass, Number::ONE).ok_or(Exit::Unusual)?;
        }
        self.flow.earn(&mut self.collected.earned, mass, edge.reward(0)).ok_or(Exit::Unusual)
    }
}

#[inline(always)]
fn options(words: &[[u64; 4]]) -> impl Iterator<Item = Edge<'_>> + Clone {
    words.iter().map(|words| Edge::single(words))
}

/// The set bits, from the highest down.
fn bits(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = word.checked_ilog2()?;
        word ^= 1 << bit;
        Some(bit as usize)
    })
}
