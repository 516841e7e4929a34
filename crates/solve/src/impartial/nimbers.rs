//! Normal play: a position's nimber is the least that none of its options has.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicUsize};
use std::time::{Duration, Instant};

use rayon::prelude::*;

use super::known::Known;
use super::marks::{Marks, first_unseen};
use super::walk::{Rule, Term};
use crate::{Budget, Error, Game, Halt, Nimbers};

/// The positions solved between two looks at the clock.
const STRETCH: usize = 64;
/// Cheaper positions are not worth handing from thread to thread.
const HEAVY_POSITION: Duration = Duration::from_micros(1);
/// Few games have more independent positions in a row.
const MOST_THREADS: usize = 4;
/// The longest array of nimbers that each thread may copy.
const MOST_COPIED: usize = 1 << 20;

pub(super) fn of_sum(sum: &[Term]) -> u32 {
    sum.iter().fold(0, |nimber, term| nimber ^ (term.value * (term.copies & 1) as u32))
}

/// The least number that is not among `values`. `seen` is working memory.
pub(super) fn mex(values: &[u32], seen: &mut Vec<u8>) -> u32 {
    seen.clear();
    seen.resize(values.len(), 0);
    for &value in values {
        if let Some(mark) = seen.get_mut(value as usize) {
            *mark = 1;
        }
    }
    first_unseen(seen)
}

pub(super) struct Mex<'a> {
    budget: &'a Budget,
    known: Known<'a>,
    marks: Marks,
    /// The nimbers of the last position's options, and room to mark them.
    options: (Vec<u32>, Vec<u8>),
    /// How long one thread works on a run of positions before the others join. It grows whenever they only waited.
    patience: Duration,
}

impl<'a> Mex<'a> {
    pub(super) fn new(width: usize, budget: &'a Budget) -> Self {
        Self {
            budget,
            known: Known::new(width, budget),
            marks: Marks::new(),
            options: Default::default(),
            patience: Duration::from_millis(1),
        }
    }

    pub(super) fn positions(&self) -> u64 {
        self.known.len()
    }

    fn record(&mut self, key: u64, nimber: u32) -> Result<(), Error> {
        self.marks.admit(nimber);
        self.known.insert(&[key], nimber)
    }

    /// Solves `keys` from the last backwards, up to the first that needs its edges. Returns how many.
    fn alone<G: Game>(&mut self, game: &G, scratch: &mut G::Scratch, keys: &[u64]) -> Result<usize, Error> {
        for (solved, &key) in keys.iter().rev().enumerate() {
            if self.known.get(&[key]).is_none() {
                match self.marks.nimber(game, scratch, key, self.known.dense())? {
                    Some(nimber) => self.record(key, nimber)?,
                    None => return Ok(solved),
                }
            }
        }
        Ok(keys.len())
    }

    /// Like [`Self::alone`], but it may give up sooner.
    fn together<G: Game>(&mut self, game: &G, keys: &[u64], threads: usize) -> Result<usize, Error> {
        let keys = Vec::from_iter(keys.iter().rev().copied().take_while(|&key| key < MOST_COPIED as u64));
        if !self.known.cover(keys.iter().copied().max().unwrap_or(0))? {
            return Ok(0);
        }
        let nimbers = keys.iter().map(|&key| AtomicU32::new(self.known.dense()[key as usize])).collect();
        let relay = Relay { keys: &keys, nimbers, next: AtomicUsize::new(0), end: AtomicUsize::new(keys.len()) };
        (0..threads).into_par_iter().try_for_each(|_| {
            let known = self.known.dense().to_vec();
            relay.run(game, known, self.marks.clone(), self.budget).inspect_err(|_| relay.end.store(0, Relaxed))
        })?;
        let solved = relay.end.into_inner();
        for (&key, nimber) in keys.iter().zip(relay.nimbers).take(solved) {
            if self.known.get(&[key]).is_none() {
                self.record(key, nimber.into_inner())?;
            }
        }
        Ok(solved)
    }
}

impl<'a> Rule<'a> for Mex<'a> {
    fn known(&mut self) -> &mut Known<'a> {
        &mut self.known
    }

    fn same_as(&mut self, sum: &[Term]) -> Result<u32, Error> {
        // The marks already have room for it, since their number is a power of two.
        Ok(of_sum(sum))
    }

    fn with_options<'t>(&mut self, options: impl Iterator<Item = &'t [Term]>) -> Result<u32, Error> {
        let (nimbers, seen) = &mut self.options;
        nimbers.clear();
        nimbers.extend(options.map(of_sum));
        let nimber = mex(nimbers, seen);
        self.marks.admit(nimber);
        Ok(nimber)
    }

    fn shortcut<G: Game>(&mut self, game: &G, scratch: &mut G::Scratch, keys: &[u64]) -> Result<usize, Error> {
        // One large nimber must not make every small position pay for clearing the marks.
        if self.marks.len() > 4096 + 64 * self.options.0.len().max(keys.len()) {
            return Ok(0);
        }
        let before = self.known.len();
        let (mut rest, mut began) = (keys, None::<(Instant, Instant)>);
        while !rest.is_empty() && !self.budget.is_stopped() {
            let stretch = &rest[rest.len().saturating_sub(STRETCH)..];
            let solved = self.alone(game, scratch, stretch)?;
            rest = &rest[..rest.len() - solved];
            if solved < STRETCH {
                break;
            }
            let now = Instant::now();
            let (run, last_stretch) = began.unwrap_or((now, now));
            began = Some((run, now));
            let heavy = now - run > self.patience && now - last_stretch > HEAVY_POSITION * STRETCH as u32;
            if heavy && rest.len() > 4 * STRETCH && self.known.dense().len() <= MOST_COPIED {
                let threads = rayon::current_num_threads().min(MOST_THREADS);
                if threads > 1 {
                    rest = &rest[..rest.len() - self.together(game, rest, threads)?];
                }
                self.patience *= 2;
                began = None;
            }
        }
        self.budget.add_states(self.known.len() - before);
        Ok(keys.len() - rest.len())
    }
}

/// A run of positions that threads take in turn. One that needs an earlier position waits for it.
struct Relay<'k> {
    keys: &'k [u64],
    nimbers: Vec<AtomicU32>,
    /// The first position that no thread has taken.
    next: AtomicUsize,
    /// The first position that will not be solved.
    end: AtomicUsize,
}

impl Relay<'_> {
    /// `known` is this thread's own copy, so that the game reads it with plain loads.
    fn run<G: Game>(&self, game: &G, mut known: Vec<u32>, mut marks: Marks, budget: &Budget) -> Result<(), Halt> {
        let mut scratch = game.scratch();
        let (began, mut waited) = (Instant::now(), Duration::ZERO);
        let nimber_at = |index: usize| Some(self.nimbers[index].load(Relaxed)).filter(|&n| n != Nimbers::UNKNOWN);
        let mut copied = 0;
        loop {
            let index = self.next.fetch_add(1, Relaxed);
            while index < self.end.load(Relaxed) && nimber_at(index).is_none() {
                if budget.is_stopped() {
                    return Err(Halt::Budget);
                }
                while let Some(nimber) = nimber_at(copied) {
                    known[self.keys[copied] as usize] = nimber;
                    marks.admit(nimber);
                    copied += 1;
                }
                if let Some(nimber) = marks.nimber(game, &mut scratch, self.keys[index], &known)? {
                    self.nimbers[index].store(nimber, Relaxed);
                } else if copied == index || waited > began.elapsed() * 2 / 5 + Duration::from_millis(2) {
                    self.end.fetch_min(index, Relaxed);
                } else {
                    let since = Instant::now();
                    while nimber_at(copied).is_none() && index < self.end.load(Relaxed) {
                        std::thread::yield_now();
                    }
                    waited += since.elapsed();
                }
            }
            if index >= self.end.load(Relaxed) {
                return Ok(());
            }
        }
    }
}
