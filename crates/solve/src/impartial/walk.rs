//! Values every position below a sum, options first, in memory linear in the positions.

use foregone_exact::Claim;

use super::known::Known;
use super::parts::{self, Part};
use crate::search::first_repeat;
use crate::store::SAMPLE;
use crate::{Budget, Edges, Error, Game, Halt, Move, Node, Step};

/// Copies of a part whose value is known.
#[derive(Clone, Copy)]
pub(super) struct Term {
    pub value: u32,
    /// 0 in the term that stands for an option without parts.
    pub copies: u64,
    pub ends_option: bool,
}

/// How the value of a position follows from those of its options' parts.
pub(super) trait Rule<'a> {
    fn known(&mut self) -> &mut Known<'a>;

    /// The value of a position that is the same game as `sum`.
    fn same_as(&mut self, sum: &[Term]) -> Result<u32, Error>;

    fn with_options<'t>(&mut self, options: impl Iterator<Item = &'t [Term]>) -> Result<u32, Error>;

    /// May solve some of the one-word `keys`, from the last backwards, without their edges. Returns how many.
    fn shortcut<G: Game>(&mut self, _game: &G, _scratch: &mut G::Scratch, _keys: &[u64]) -> Result<usize, Error> {
        Ok(0)
    }
}

pub(super) struct Walk<'a, G: Game> {
    game: &'a G,
    budget: &'a Budget,
    scratch: G::Scratch,
    width: usize,
    case: usize,
    /// Those of one position only: an open position is expanded again once its parts are solved.
    edges: Edges,
    terms: Vec<Term>,
    /// A stack of the keys still to solve. Above each open position lie some of its unsolved parts.
    pending: Vec<u64>,
    /// Where in `pending` the open positions are. Each is a part of an option of the one before.
    open: Vec<usize>,
    /// The most edges that a position had.
    widest: usize,
    memory: Claim<'a>,
}

impl<'a, G: Game> Walk<'a, G> {
    pub(super) fn new(game: &'a G, budget: &'a Budget) -> Self {
        Self {
            game,
            budget,
            scratch: game.scratch(),
            width: game.shape().width,
            case: 0,
            edges: Edges::new(game.shape()),
            terms: Vec::new(),
            pending: Vec::new(),
            open: Vec::new(),
            widest: 0,
            memory: Claim::empty(budget),
        }
    }

    /// The parts that `case` starts with.
    pub(super) fn start(&mut self, case: usize) -> Result<Vec<Part>, Error> {
        self.case = case;
        self.edges.clear();
        self.game.start(&mut self.scratch, case, &mut self.edges)?;
        let mut options =
            parts::options(self.game, &self.edges).map_err(|_| Error::Fault { case, play: Vec::new() })?;
        Ok(options.pop().map(|(_, sum)| sum).unwrap_or_default())
    }

    /// The options of a solved position, each with its first edge.
    pub(super) fn options(&mut self, state: &[u64]) -> Result<Vec<(usize, Vec<Part>)>, Error> {
        let fault = |case, edge| Error::Fault { case, play: vec![Move { state: state.to_vec(), edge }] };
        self.edges.clear();
        let node = self.game.expand(&mut self.scratch, state, &mut self.edges)?;
        let options = parts::options(self.game, &self.edges).map_err(|edge| fault(self.case, edge))?;
        if node == Node::Mex {
            return Ok(options);
        }
        // A forced step is no move: the moves are those in the sum that it leads to.
        let (mut moves, mut sum) = (Vec::new(), Vec::from_iter(options.into_iter().flat_map(|(_, sum)| sum)));
        let mut index = 0;
        while let Some(part) = sum.get(index) {
            self.edges.clear();
            let node = self.game.expand(&mut self.scratch, &part.state, &mut self.edges)?;
            let options = parts::options(self.game, &self.edges).map_err(|_| fault(self.case, 0))?;
            if node == Node::Mex {
                moves.extend(options.iter().map(|(_, leaves)| (0, parts::replace(&sum, index, leaves))));
                index += 1;
            } else {
                let copies = part.copies;
                let leaves = options.into_iter().flat_map(|(_, sum)| sum);
                sum.splice(index..=index, leaves.map(|leaf| Part { copies: times(leaf.copies, copies), ..leaf }));
            }
        }
        Ok(moves)
    }

    /// The values of the parts of `sum`.
    pub(super) fn terms(&mut self, rule: &mut impl Rule<'a>, sum: &[Part]) -> Result<Vec<Term>, Error> {
        let term = |part: &Part| {
            let value = self.value(rule, &part.state).map_err(|error| self.with_sample(error, rule.known()))?;
            Ok(Term { value, copies: part.copies, ends_option: false })
        };
        sum.iter().map(term).collect()
    }

    fn value(&mut self, rule: &mut impl Rule<'a>, root: &[u64]) -> Result<u32, Error> {
        self.open.clear();
        self.pending.clear();
        self.pending.extend_from_slice(root);
        let mut checked_depth = 8;
        loop {
            let Some(top) = self.pending.len().checked_sub(self.width) else {
                return Ok(rule.known().get(root).expect("a key leaves the stack only when it is solved"));
            };
            if rule.known().get(&self.pending[top..]).is_some() {
                self.pending.truncate(top);
                self.open.pop_if(|open| *open == top);
                continue;
            }
            if self.budget.is_stopped() {
                return Err(Halt::Budget.into());
            }
            let siblings = self.open.last().map_or(0, |&parent| top.min(parent + 1));
            if self.width == 1 && rule.shortcut(self.game, &mut self.scratch, &self.pending[siblings..])? > 0 {
                continue;
            }
            self.visit(rule, top)?;
            // A cycle makes the line grow for ever, so it is enough to look for one now and then.
            if self.open.len() > checked_depth {
                checked_depth *= 2;
                if let Some(state) = first_repeat(self.open.iter().map(|&open| self.key(open))) {
                    return Err(Error::Cycle { case: self.case, state: state.to_vec() });
                }
            }
        }
    }

    /// Solves the position at the `top` of the stack, or opens it and pushes its unsolved parts.
    fn visit(&mut self, rule: &mut impl Rule<'a>, top: usize) -> Result<(), Error> {
        self.edges.clear();
        self.terms.clear();
        let node = self.game.expand(&mut self.scratch, &self.pending[top..], &mut self.edges)?;
        let known = rule.known();
        let mut fault = None;
        for (index, edge) in self.edges.iter().enumerate() {
            match edge.step() {
                step @ (Step::Goto | Step::Part) => match known.get(edge.key()) {
                    Some(value) => {
                        let copies = parts::copies(self.game, edge);
                        self.terms.push(Term { value, copies, ends_option: step == Step::Goto });
                    }
                    None => self.pending.extend_from_slice(edge.key()),
                },
                Step::Return => self.terms.push(Term { value: 0, copies: 0, ends_option: true }),
                Step::Fault | Step::Reject => fault = fault.or(Some(index)),
            }
        }
        if let Some(edge) = fault {
            return Err(self.fault(top, edge));
        }
        if self.pending.len() > top + self.width {
            return self.open(top, known.len() as usize);
        }
        let value = match node {
            Node::Mex => rule.with_options(self.terms.split_inclusive(|term| term.ends_option))?,
            _ => rule.same_as(&self.terms)?,
        };
        self.budget.add_states(1);
        rule.known().insert(&self.pending[top..], value)
    }

    /// Puts the parts above `top` in a good order, and drops those that the stack has no room for.
    fn open(&mut self, top: usize, solved: usize) -> Result<(), Error> {
        if self.open.last() != Some(&top) {
            self.open.push(top);
        }
        let first = top + self.width;
        self.widest = self.widest.max(self.edges.iter().len());
        // Every part solved makes room for more, so a position is expanded only a logarithmic number of times.
        let room = (2 * (solved + self.widest) + 16 * self.open.len()).saturating_sub(first / self.width).max(8);
        if self.width == 1 {
            // Keys tend to move one way as a game goes on. Taking the furthest first, each finds its parts solved.
            let (parent, mut parts) = (self.pending[top], self.pending.split_off(first));
            parts.sort_unstable();
            parts.dedup();
            if parts[parts.len() / 2] < parent {
                parts.reverse();
            }
            self.pending.extend_from_slice(&parts[parts.len().saturating_sub(room)..]);
        } else {
            self.pending.truncate(first + room * self.width);
        }
        Ok(self.memory.resize((self.pending.capacity() + self.open.capacity()) * size_of::<u64>())?)
    }

    /// The error for the fault at `edge` of the position at `top`.
    fn fault(&mut self, top: usize, edge: usize) -> Error {
        self.open.pop_if(|open| *open == top);
        let line = Vec::from_iter(self.open.iter().chain([&top]).map(|&open| self.key(open).to_vec()));
        let mut play = Vec::new();
        for pair in line.windows(2) {
            self.edges.clear();
            if let Err(halt) = self.game.expand(&mut self.scratch, &pair[0], &mut self.edges) {
                return halt.into();
            }
            let taken = |edge: crate::Edge<'_>| matches!(edge.step(), Step::Goto | Step::Part) && edge.key() == pair[1];
            let edge = self.edges.iter().position(taken).expect("a game always gives the same edges");
            play.push(Move { state: pair[0].clone(), edge });
        }
        play.push(Move { state: self.key(top).to_vec(), edge });
        Error::Fault { case: self.case, play }
    }

    fn key(&self, at: usize) -> &[u64] {
        &self.pending[at..at + self.width]
    }

    /// Adds some keys to the error at a limit.
    pub(super) fn with_sample(&self, error: Error, known: &Known<'_>) -> Error {
        let open = self.open.iter().rev().take(SAMPLE / 2).map(|&open| self.key(open).to_vec());
        match error {
            Error::Budget { .. } => Error::Budget { sample: open.chain(known.sample(SAMPLE / 2)).collect() },
            error => error,
        }
    }
}

/// A product of numbers of copies.
pub(super) fn times(a: u64, b: u64) -> u64 {
    a.checked_mul(b).filter(|&product| product < parts::COUNTLESS).unwrap_or(parts::COUNTLESS + (a & b & 1))
}
