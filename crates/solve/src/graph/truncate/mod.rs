//! Bounds for a game with too many states, or infinitely many, whose result has a known range.
//!
//! The states are explored by their probability. Those left out are given the least result, and then the most, and both
//! games are solved: once little probability is left out, the two values agree to the digits asked for.

mod part;
mod queue;

use dashu_base::EstimatedLog2;
use foregone_exact::Claim;
use part::Part;
use queue::{Queue, exponent};
use rustc_hash::FxHashMap;

use super::quantity;
use crate::store::SAMPLE;
use crate::{Answer, Budget, Edge, Edges, Error, Game, Numbers, Options, Quantity, Step};

/// A game with fewer states than this is never truncated, however unlikely some of them are.
const SMALL: usize = 1 << 13;
/// The steps of the first round. Each later round has twice as many.
const FIRST_ROUND: usize = 1 << 15;
/// For so many steps, one more state is expanded breadth first, to find out whether the game is finite after all.
const STEPS_PER_PROBE: usize = 32;
/// The method goes on while each round raises the probability left out to this power. Tails of any lesser kind are out of
/// its reach, and a finite game is better solved whole.
const PROGRESS: f64 = 1.2;

/// `None` if the game does not suit this method, or is small enough to be solved whole.
pub(crate) fn solve<G: Game>(
    game: &G,
    cases: usize,
    options: &Options,
    budget: &Budget,
) -> Result<Option<Vec<Answer>>, Error> {
    let (shape, &Numbers::Float { digits }) = (game.shape(), &options.numbers) else { return Ok(None) };

    if !shape.has_probability() || !shape.chance || options.distribution || options.variance || cases == 0 {
        return Ok(None);
    }
    let answer = |case, even_if_small| {
        let mut explorer = Explorer::new(game, case, budget);
        let sample = |states: &[State]| states.iter().rev().take(SAMPLE).map(|state| state.key.to_vec()).collect();
        explorer.answer(digits, even_if_small).map_err(|error| error.with_sample(|| sample(&explorer.states)))
    };
    // Cases are explored apart, so the last decides whether giving up their shared states is needed.
    let Some(last) = answer(cases - 1, false)? else { return Ok(None) };
    (0..cases - 1).map(|case| answer(case, true)).chain([Ok(Some(last))]).collect()
}

struct State {
    key: Box<[u64]>,
    /// The probability that has reached it and not been passed on. A chooser counts as picking at random.
    mass: f64,
    /// Once it is expanded, where its mass goes and in what shares.
    successors: Option<Box<[(u32, f64)]>>,
    /// Whether it belongs to the part that is solved.
    is_kept: bool,
}

struct Explorer<'a, G: Game> {
    game: &'a G,
    case: usize,
    budget: &'a Budget,
    scratch: G::Scratch,
    edges: Edges,
    states: Vec<State>,
    by_key: FxHashMap<Box<[u64]>, u32>,
    /// A state is queued again whenever its exponent changes.
    queue: Queue,
    expanded: usize,
    /// All states before this one are expanded.
    probed: usize,
    claim: Claim<'a>,
}

impl<'a, G: Game> Explorer<'a, G> {
    fn new(game: &'a G, case: usize, budget: &'a Budget) -> Self {
        let (states, by_key, queue) = Default::default();
        let (scratch, edges, claim) = (game.scratch(), Edges::new(game.shape()), Claim::empty(budget));
        Self { game, case, budget, scratch, edges, states, by_key, queue, expanded: 0, probed: 0, claim }
    }

    fn answer(&mut self, digits: u32, even_if_small: bool) -> Result<Option<Answer>, Error> {
        self.game.start(&mut self.scratch, self.case, &mut self.edges)?;
        let first = self.successors()?;
        first.iter().for_each(|&(state, _)| self.pour(state, 1.0));
        self.probe(|explorer| explorer.states.len() < SMALL)?;
        self.states[..self.probed].iter_mut().for_each(|state| state.is_kept = true);
        let (mut steps, mut before, mut goal) = (FIRST_ROUND, 0.9_f64, 0.1_f64.powi(digits.min(250) as i32 + 2));
        loop {
            if self.expanded != self.states.len() {
                self.explore(steps)?;
                let most = self.expanded + steps / STEPS_PER_PROBE;
                self.probe(|explorer| explorer.expanded < most)?;
            }
            let left: f64 = self.states.iter().map(|state| state.mass).sum();
            let is_whole = self.expanded == self.states.len();
            if is_whole && !even_if_small {
                return Ok(None);
            }
            if left <= goal || is_whole {
                match self.bounded(digits)? {
                    Some(answer) => return Ok(Some(answer)),
                    None if left < 1e-280 || is_whole => return Ok(None),
                    None => goal = (left * left).max(1e-290),
                }
            } else if left > before.powf(PROGRESS) {
                return Ok(None);
            }
            (steps, before) = (2 * steps, left);
        }
    }

    /// Expands states breadth first, while `go_on` holds.
    fn probe(&mut self, go_on: impl Fn(&Self) -> bool) -> Result<(), Error> {
        while self.probed < self.states.len() && go_on(self) {
            let next = self.probed;
            if self.states[next].successors.is_none() {
                self.states[next].successors = Some(self.expand(next)?);
            }
            self.probed += 1;
        }
        Ok(())
    }

    /// Passes on the largest masses, `steps` times.
    fn explore(&mut self, steps: usize) -> Result<(), Error> {
        let mut done = 0;
        while let Some((queued, index)) = self.queue.pop() {
            let state = &mut self.states[index as usize];
            if exponent(state.mass) != queued {
                continue;
            }
            state.is_kept = true;
            let mass = std::mem::take(&mut state.mass);
            let successors = state.successors.take().map_or_else(|| self.expand(index as usize), Ok)?;
            successors.iter().for_each(|&(next, share)| self.pour(next, mass * share));
            done += 1 + successors.len() / 8;
            self.states[index as usize].successors = Some(successors);
            if done >= steps {
                break;
            }
        }
        Ok(self.claim.grow(0)?)
    }

    fn expand(&mut self, state: usize) -> Result<Box<[(u32, f64)]>, Error> {
        self.edges.clear();
        self.game.expand(&mut self.scratch, &self.states[state].key, &mut self.edges)?;
        self.expanded += 1;
        self.successors()
    }

    /// The successors among the edges at hand.
    fn successors(&mut self) -> Result<Box<[(u32, f64)]>, Error> {
        // Logarithms, since weights have no limit. Only the order of exploration depends on them.
        let log = |edge: Edge| match quantity(self.game, edge.weight()) {
            Quantity::Finite(weight) => f64::from(weight.numerator().log2_est()),
            _ => unreachable!("a weight is an integer"),
        };
        let largest = self.edges.iter().map(log).fold(0.0, f64::max);
        let weight = |edge: Edge| (log(edge) - largest).exp2();
        let total: f64 = self.edges.iter().map(weight).sum();
        self.claim.grow(self.edges.iter().len() * (128 + 16 * self.edges.stride()))?;
        let successor = |edge: Edge| {
            let index = self.by_key.get(edge.key()).copied().unwrap_or_else(|| {
                self.by_key.insert(edge.key().into(), self.states.len() as u32);
                self.states.push(State { key: edge.key().into(), mass: 0.0, successors: None, is_kept: false });
                self.states.len() as u32 - 1
            });
            (index, weight(edge) / total)
        };
        Ok(self.edges.iter().filter(|edge| edge.step() == Step::Goto).map(successor).collect())
    }

    fn pour(&mut self, index: u32, mass: f64) {
        let state = &mut self.states[index as usize];
        let before = exponent(state.mass);
        state.mass += mass;
        if exponent(state.mass) != before {
            self.queue.push(exponent(state.mass), index);
        }
    }

    /// The answer, if the states expanded so far decide it.
    fn bounded(&self, digits: u32) -> Result<Option<Answer>, Error> {
        let Self { states, by_key, .. } = self;
        let is_whole = self.expanded == states.len();
        let is_expanded =
            |key: &[u64]| by_key.get(key).is_some_and(|&index| is_whole || states[index as usize].is_kept);
        let part = Part { game: self.game, case: self.case, is_expanded: &is_expanded };
        match part.answer(is_whole, digits, self.budget) {
            Err(Error::Fault { play, .. }) => Err(Error::Fault { case: self.case, play }),
            Err(error @ (Error::Budget { .. } | Error::Rebuild)) => Err(error),
            answer => Ok(answer.ok().flatten()),
        }
    }
}
