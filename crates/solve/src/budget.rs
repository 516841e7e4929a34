//! What a run may spend, and the flag that stops it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};

/// About 100 million options. It keeps the refusal of `randint(1, 10**12)` quick on a large machine.
const MAX_OPTION_BYTES: usize = 2 << 30;

/// The limits of one run. Clones share their state, so one thread can watch and stop the others.
#[derive(Clone, Debug)]
pub struct Budget(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    stopped: Arc<AtomicBool>,
    out_of_memory: AtomicBool,
    too_many_options: AtomicBool,
    memory: usize,
    charged: AtomicUsize,
    states: AtomicU64,
}

impl Budget {
    /// A budget of `memory` bytes.
    pub fn new(memory: usize) -> Self {
        Self(Arc::new(Shared {
            stopped: Arc::default(),
            out_of_memory: AtomicBool::new(false),
            too_many_options: AtomicBool::new(false),
            memory,
            charged: AtomicUsize::new(0),
            states: AtomicU64::new(0),
        }))
    }

    /// Asks every phase to stop soon.
    pub fn stop(&self) {
        self.0.stopped.store(true, Relaxed);
    }

    #[inline]
    pub fn is_stopped(&self) -> bool {
        self.0.stopped.load(Relaxed)
    }

    /// The flag behind [`Budget::is_stopped`], for crates that know nothing of solvers.
    pub fn flag(&self) -> &Arc<AtomicBool> {
        &self.0.stopped
    }

    pub fn memory(&self) -> usize {
        self.0.memory
    }

    /// The bytes that nobody has claimed.
    pub(crate) fn spare(&self) -> usize {
        self.0.memory.saturating_sub(self.0.charged.load(Relaxed))
    }

    /// Claims `bytes` before a large allocation. Past the limit it stops the run and returns `false`.
    #[must_use]
    pub fn charge(&self, bytes: usize) -> bool {
        let fits = self.0.charged.fetch_add(bytes, Relaxed).saturating_add(bytes) <= self.0.memory;
        if !fits {
            self.0.charged.fetch_sub(bytes, Relaxed);
            self.exhaust_memory();
        }
        fits
    }

    pub fn refund(&self, bytes: usize) {
        self.0.charged.fetch_sub(bytes, Relaxed);
    }

    /// Stops the run for want of memory.
    pub fn exhaust_memory(&self) {
        self.0.out_of_memory.store(true, Relaxed);
        self.stop();
    }

    /// Like [`Self::exhaust_memory`], and gives the error to pass on.
    pub(crate) fn exhausted(&self) -> foregone_exact::Stopped {
        self.exhaust_memory();
        foregone_exact::Stopped
    }

    pub fn is_out_of_memory(&self) -> bool {
        self.0.out_of_memory.load(Relaxed)
    }

    /// The most bytes that the options of one state may take.
    pub fn room_for_options(&self) -> usize {
        (self.0.memory / 2).min(MAX_OPTION_BYTES)
    }

    /// Whether one state's options may take `bytes`. If not, it stops the run.
    #[must_use]
    pub fn admits_options(&self, bytes: usize) -> bool {
        let fits = bytes <= self.room_for_options();
        if !fits {
            self.0.too_many_options.store(true, Relaxed);
            self.exhaust_memory();
        }
        fits
    }

    pub fn met_too_many_options(&self) -> bool {
        self.0.too_many_options.load(Relaxed)
    }

    /// Reports progress.
    pub fn add_states(&self, states: u64) {
        self.0.states.fetch_add(states, Relaxed);
    }

    /// Takes back the progress of a method that hands over to another.
    pub(crate) fn remove_states(&self, states: u64) {
        self.0.states.fetch_sub(states, Relaxed);
    }

    pub fn states(&self) -> u64 {
        self.0.states.load(Relaxed)
    }
}

impl Default for Budget {
    fn default() -> Self {
        Self::new(usize::MAX)
    }
}

impl foregone_exact::Allowance for Budget {
    #[inline]
    fn is_stopped(&self) -> bool {
        self.is_stopped()
    }

    fn charge(&self, bytes: usize) -> bool {
        self.charge(bytes)
    }

    fn refund(&self, bytes: usize) {
        self.refund(bytes);
    }
}
