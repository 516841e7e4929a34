//! Learns how much work lies below each depth, and so where tables, threads and learning are worth their cost.
//!
//! Work is counted in edges.

use crate::search::table::place;

/// Less work than this is not worth a wait for main memory.
pub(super) const SMALL: u64 = 100;
/// This much is worth remembering, and sharing out, even if nothing transposes.
pub(super) const HEAVY: u64 = 3000;
/// Above this, moves are tried in the game's own order. What suits the end of a game can be ruinous at its start, and one
/// fixed order there makes lines meet: learning at every depth makes Connect Four four times slower.
const LEARNT: u64 = 4000;
/// After so many states at one depth, its plan is revised only once in so many more.
const STEADY: u64 = 256;
/// The expansions in a trial, during which every state is looked for among the others of the trial.
const TRIAL: u64 = 2048;
/// The most expansions from one trial to the next.
const INTERVAL: u64 = 1 << 20;
/// A game transposes if a trial finds one repeat in this many expansions.
const RARE: u64 = 200;

/// Where the results of one depth are kept.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Memory {
    Nowhere,
    /// In the thread's own table, which stays in its cache.
    Near,
    Shared,
}

/// How the states of one depth are treated.
#[derive(Clone, Copy)]
pub(super) struct Plan {
    pub memory: Memory,
    /// Whether the order of moves is learnt.
    pub learns: bool,
    /// Whether threads keep out of each other's way.
    pub is_heavy: bool,
}

#[derive(Clone, Copy)]
struct Ply {
    work: u64,
    states: u64,
    plan: Plan,
}

impl Ply {
    /// Until its work is known, a depth counts as heavy.
    const UNKNOWN: Self =
        Self { work: 0, states: 0, plan: Plan { memory: Memory::Shared, learns: false, is_heavy: true } };
}

#[derive(Default)]
pub(in crate::search) struct Plies {
    plies: Vec<Ply>,
    /// Whether the thread has a table of its own.
    pub(super) has_near: bool,
    /// Plays do not meet, so only states at heavy depths are stored: they serve later tests and other threads.
    scattered: bool,
    /// The hashes of the states met in the current trial, if there is one.
    trial: Vec<u64>,
    repeats: u64,
    /// The count of expansions at which the trial ends, or the next begins.
    due: u64,
}

impl Plies {
    pub(in crate::search) fn transposes(&self) -> bool {
        !self.scattered
    }

    #[inline(always)]
    pub(super) fn plan(&self, depth: usize) -> Plan {
        self.plies.get(depth).unwrap_or(&Ply::UNKNOWN).plan
    }

    #[inline(always)]
    pub(super) fn record(&mut self, depth: usize, work: u64) {
        if depth >= self.plies.len() {
            self.plies.resize(depth + 1, Ply::UNKNOWN);
        }
        let ply = &mut self.plies[depth];
        (ply.work, ply.states) = (ply.work + work, ply.states + 1);
        if ply.states < STEADY || ply.states.is_multiple_of(STEADY) || work >= HEAVY {
            self.revise(depth);
        }
    }

    #[cold]
    fn revise(&mut self, depth: usize) {
        let ply = &mut self.plies[depth];
        let mean = ply.work / ply.states;
        let memory = match self.scattered {
            true if mean < HEAVY => Memory::Nowhere,
            false if self.has_near && mean < SMALL => Memory::Near,
            _ => Memory::Shared,
        };
        ply.plan = Plan { memory, learns: !self.scattered && mean < LEARNT, is_heavy: mean >= HEAVY };
    }

    /// Forgets the work at `depth`, which has turned out to mislead.
    pub(super) fn forget(&mut self, depth: usize) {
        self.plies[depth] = Ply::UNKNOWN;
    }

    #[inline(always)]
    pub(super) fn is_on_trial(&self) -> bool {
        !self.trial.is_empty()
    }

    /// Notes a state during a trial. `hash` differs from test to test, since a state that comes up again in a later
    /// test is no transposition.
    pub(super) fn meet(&mut self, hash: u64) {
        let place = place(hash, self.trial.len());
        self.repeats += u64::from(std::mem::replace(&mut self.trial[place], hash) == hash);
    }

    /// Begins or ends a trial if one is due.
    pub(super) fn review(&mut self, expansions: u64) {
        if expansions < self.due.max(TRIAL) {
            return;
        }
        if self.is_on_trial() {
            self.scattered = self.repeats * RARE < TRIAL;
            self.trial = Vec::new();
            self.due = expansions + INTERVAL.min(4 * expansions);
        } else {
            (self.trial, self.repeats, self.due) = (vec![0; 4 * TRIAL as usize], 0, expansions + TRIAL);
        }
    }
}
