//! Learns where the table is worth its cost.

/// The expansions below a state that make it worth remembering, and sharing out, even if nothing transposes.
const HEAVY: u64 = 400;
/// The expansions in a trial, during which every state is looked for among the others of the trial.
const TRIAL: u64 = 2048;
/// The expansions from one trial to the next.
const INTERVAL: u64 = 1 << 19;
/// A game transposes if one in this many states of a trial is a repeat.
const RARE: u64 = 200;

/// The mean work below the states at each depth, and whether different plays meet.
#[derive(Default)]
pub(super) struct Plies {
    /// The work seen at each depth, less [`HEAVY`] for each state there.
    surplus: Vec<i64>,
    /// If so, every state is stored. If not, only those at heavy depths, which serve later tests and other threads.
    scattered: bool,
    /// The hashes of the states met in the current trial, if there is one.
    trial: Vec<u64>,
    repeats: u64,
    /// The count of expansions at which the trial ends, or the next begins.
    due: u64,
}

impl Plies {
    pub(super) fn transposes(&self) -> bool {
        !self.scattered
    }

    #[inline]
    pub(super) fn is_heavy(&self, depth: usize) -> bool {
        self.surplus.get(depth).is_none_or(|&surplus| surplus >= 0)
    }

    #[inline]
    pub(super) fn uses_table(&self, depth: usize) -> bool {
        !self.scattered || self.is_heavy(depth)
    }

    #[inline]
    pub(super) fn record(&mut self, depth: usize, work: u64) {
        if depth >= self.surplus.len() {
            self.surplus.resize(depth + 1, 0);
        }
        self.surplus[depth] += work as i64 - HEAVY as i64;
    }

    #[inline]
    pub(super) fn is_on_trial(&self) -> bool {
        !self.trial.is_empty()
    }

    /// Notes a state during a trial. `hash` differs from test to test, since a state that comes up again in a later
    /// test is no transposition.
    pub(super) fn meet(&mut self, hash: u64) {
        let place = (hash >> 32) as usize % self.trial.len();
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
            self.due = expansions + if self.scattered { INTERVAL.min(4 * expansions) } else { expansions };
        } else {
            (self.trial, self.repeats, self.due) = (vec![0; 2 * TRIAL as usize], 0, expansions + TRIAL);
        }
    }
}
