//! Misère play by search over sums.
//!
//! Positions with the same options share one *form*, and a sum is a sorted list of forms. Only equalities that hold in
//! every misère sum are used to shorten it:
//! - a game without options adds nothing;
//! - a game whose options are heaps of Nim, one of them 0 or 1, is the heap of the least size that is missing;
//! - a heap of n plus a heap of 1 is a heap of n xor 1.

use std::rc::Rc;

use foregone_exact::Claim;
use rustc_hash::FxHashMap;

use super::known::Known;
use super::nimbers::mex;
use super::parts::COUNTLESS;
use super::walk::{Rule, Term, times};
use crate::{Budget, Error, Halt};

/// Roughly what a list costs on top of its items, with its place in a map.
const OVERHEAD: usize = 96;

/// Heaps sort last, so that the search tries the other parts first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Form {
    /// An index into [`Forms::options`].
    Other(u32),
    /// At least 1.
    Heap(u32),
}

/// Forms in rising order, each with its copies.
type Sum = [(Form, u64)];

/// Numbers each distinct list.
struct Lists<T> {
    numbers: FxHashMap<Rc<[T]>, u32>,
    lists: Vec<Rc<[T]>>,
}

impl<T: Copy + Eq + std::hash::Hash> Lists<T> {
    fn new() -> Self {
        Self { numbers: FxHashMap::default(), lists: Vec::new() }
    }

    fn number(&mut self, list: &[T], memory: &mut Claim<'_>) -> Result<u32, Error> {
        if let Some(&number) = self.numbers.get(list) {
            return Ok(number);
        }
        memory.grow(OVERHEAD + size_of_val(list))?;
        let too_many = Error::Unsupported("misère search is limited to four billion sums");
        let number = u32::try_from(self.lists.len() + 1).map_err(|_| too_many)? - 1;
        self.lists.push(list.into());
        self.numbers.insert(self.lists[number as usize].clone(), number);
        Ok(number)
    }
}

pub(super) struct Forms<'a> {
    budget: &'a Budget,
    /// The number of each position's sum.
    known: Known<'a>,
    sums: Lists<(Form, u64)>,
    /// For each [`Form::Other`], the numbers of its options' sums.
    options: Lists<u32>,
    /// Whether the mover wins, by the number of the sum.
    outcomes: Vec<Option<bool>>,
    searched: u64,
    memory: Claim<'a>,
}

/// A sum whose moves are being tried.
struct Frame {
    sum: u32,
    /// The next move: a part, and one of its options.
    next: (usize, usize),
}

impl<'a> Forms<'a> {
    pub(super) fn new(width: usize, budget: &'a Budget) -> Self {
        Self {
            budget,
            known: Known::new(width, budget),
            sums: Lists::new(),
            options: Lists::new(),
            outcomes: Vec::new(),
            searched: 0,
            memory: Claim::empty(budget),
        }
    }

    pub(super) fn sums_searched(&self) -> u64 {
        self.searched
    }

    pub(super) fn mover_wins(&mut self, sum: &[Term]) -> Result<bool, Error> {
        let root = self.same_as(sum)?;
        let mut after = Vec::new();
        let mut line = vec![Frame { sum: root, next: (0, 0) }];
        while let Some(frame) = line.last_mut() {
            if self.budget.is_stopped() {
                return Err(Halt::Budget.into());
            }
            let sum = self.sums.lists[frame.sum as usize].clone();
            let mut wins = self.outcome(&sum);
            if wins.is_none() && frame.next == (0, 0) && self.has_known_win(&sum, &mut after) {
                wins = Some(true);
            }
            while wins.is_none() {
                if !self.play(&sum, &mut frame.next, &mut after) {
                    wins = Some(false);
                    continue;
                }
                match self.outcome(&after) {
                    Some(true) => frame.next.1 += 1,
                    Some(false) => wins = Some(true),
                    None => break,
                }
            }
            if wins.is_some() {
                self.outcomes.resize(self.sums.lists.len(), None);
                self.outcomes[frame.sum as usize] = wins;
                self.searched += 1;
                self.budget.add_states(1);
                line.pop();
            } else {
                line.push(Frame { sum: self.sums.number(&after, &mut self.memory)?, next: (0, 0) });
            }
        }
        Ok(self.outcomes[root as usize] == Some(true))
    }

    /// Whether the mover wins, if that needs no more search.
    fn outcome(&self, sum: &Sum) -> Option<bool> {
        match sum {
            [] => Some(true),
            [(Form::Heap(1), _)] => Some(false),
            // Nim with a heap above 1 has the same winner under both conventions (Bouton).
            [(Form::Heap(_), _), ..] => {
                Some(sum.iter().fold(0, |nimber, &(form, copies)| nimber ^ (heap(form) * (copies & 1) as u32)) != 0)
            }
            _ => *self.outcomes.get(*self.sums.numbers.get(sum)? as usize)?,
        }
    }

    fn has_known_win(&self, sum: &Sum, after: &mut Vec<(Form, u64)>) -> bool {
        let mut next = (0, 0);
        while self.play(sum, &mut next, after) {
            if self.outcome(after) == Some(false) {
                return true;
            }
            next.1 += 1;
        }
        false
    }

    /// Moves `next` on to the first move that exists, and writes its result to `after`. Returns `false` if there is none.
    fn play(&self, sum: &Sum, next: &mut (usize, usize), after: &mut Vec<(Form, u64)>) -> bool {
        let count = |form| match form {
            Form::Other(number) => self.options.lists[number as usize].len(),
            Form::Heap(size) => size as usize,
        };
        if sum.get(next.0).is_some_and(|&(form, _)| next.1 == count(form)) {
            *next = (next.0 + 1, 0);
        }
        let (part, option) = *next;
        let Some(&(form, _)) = sum.get(part) else { return false };
        after.clear();
        after.extend_from_slice(sum);
        after[part].1 -= 1;
        match form {
            Form::Other(number) => {
                after.extend_from_slice(&self.sums.lists[self.options.lists[number as usize][option] as usize]);
            }
            Form::Heap(_) => after.push((Form::Heap(option as u32), 1)),
        }
        simplify(after);
        true
    }
}

/// The size of a heap, and 0 for any other form.
fn heap(form: Form) -> u32 {
    if let Form::Heap(size) = form { size } else { 0 }
}

/// Sorts a sum, and leaves at most one odd heap in it: the largest.
fn simplify(sum: &mut Vec<(Form, u64)>) {
    let mut odd = 0;
    sum.retain_mut(|(form, copies)| {
        if let Form::Heap(size) = form {
            odd ^= *size & *copies as u32 & 1;
            *size &= !1;
        }
        *copies > 0 && *form != Form::Heap(0)
    });
    sum.sort_unstable();
    sum.dedup_by(|later, kept| {
        let same = later.0 == kept.0;
        if same {
            let copies = kept.1 + later.1;
            kept.1 = copies.min(COUNTLESS + (copies & 1));
        }
        same
    });
    if odd == 1 {
        let size = sum.last().map_or(0, |&(form, _)| heap(form));
        if let Some((Form::Heap(_), copies)) = sum.last_mut() {
            *copies -= 1;
        }
        sum.pop_if(|(_, copies)| *copies == 0);
        sum.push((Form::Heap(size + 1), 1));
    }
}

impl<'a> Rule<'a> for Forms<'a> {
    fn known(&mut self) -> &mut Known<'a> {
        &mut self.known
    }

    fn same_as(&mut self, terms: &[Term]) -> Result<u32, Error> {
        let mut sum = Vec::new();
        for term in terms.iter().filter(|term| term.copies > 0) {
            let parts = self.sums.lists[term.value as usize].iter();
            sum.extend(parts.map(|&(form, copies)| (form, times(copies, term.copies))));
        }
        simplify(&mut sum);
        self.sums.number(&sum, &mut self.memory)
    }

    fn with_options<'t>(&mut self, options: impl Iterator<Item = &'t [Term]>) -> Result<u32, Error> {
        let mut options = options.map(|sum| self.same_as(sum)).collect::<Result<Vec<_>, _>>()?;
        options.sort_unstable();
        options.dedup();
        let size = |&option: &u32| match *self.sums.lists[option as usize] {
            [] => Some(0),
            [(Form::Heap(size), 1)] => Some(size),
            _ => None,
        };
        let form = match options.iter().map(size).collect::<Option<Vec<u32>>>() {
            Some(sizes) if sizes.iter().min().is_none_or(|&least| least < 2) => {
                Form::Heap(mex(&sizes, &mut Vec::new()))
            }
            _ => Form::Other(self.options.number(&options, &mut self.memory)?),
        };
        let mut sum = vec![(form, 1)];
        simplify(&mut sum);
        self.sums.number(&sum, &mut self.memory)
    }
}
