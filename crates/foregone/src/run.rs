//! The threads that work runs on, and the watch over its time and memory.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};

use foregone_solve::Budget;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::memory::{self, Marks};
use crate::{Error, words};

/// The compiler recurses over the model. Only the pages that are touched cost memory.
const STACK_BYTES: usize = 256 << 20;
const MAX_THREADS: usize = 1024;
/// How long stopped work may take to wind up and explain itself.
const GRACE: Duration = Duration::from_millis(600);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Limits {
    /// By default, one for each core.
    pub threads: Option<usize>,
    /// The most bytes by which the process may grow. By default, three quarters of what the machine or container has free.
    pub memory: Option<usize>,
    /// Counted from [`Run::new`].
    pub time: Option<Duration>,
}

impl Limits {
    /// Reads `500M`, `2G` or a number of bytes.
    pub fn parse_memory(text: &str) -> Result<usize, String> {
        let bytes = parse_size::Config::new().with_binary().parse_size(text).ok().filter(|&bytes| bytes >= 1 << 20);
        bytes.and_then(|bytes| bytes.try_into().ok()).ok_or("write a size of at least 1M, such as 500M or 2G".into())
    }

    /// Reads `30s`, `2h` or a number of seconds.
    pub fn parse_time(text: &str) -> Result<Duration, String> {
        let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        seconds.or(humantime::parse_duration(text).ok()).ok_or("write a time such as 30s, 5m or 2h".into())
    }
}

/// Why a [`Run`] was stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    Time,
    Memory,
    Cancelled,
}

type Watcher = Box<dyn FnMut(&Run) + Send>;
type Log = Box<dyn Fn(String) + Send + Sync>;

/// Threads and limits, shared by all the work that is given this run. Once it is stopped it stays so.
pub struct Run {
    pool: ThreadPool,
    budget: Budget,
    started: Instant,
    time: Option<Duration>,
    timed: AtomicBool,
    memory: usize,
    marks: Marks,
    resident_before: usize,
    peak: AtomicUsize,
    stop: OnceLock<(Stop, Instant)>,
    watcher: Mutex<Watcher>,
    log: Option<Log>,
}

impl Run {
    pub fn new(limits: Limits) -> Result<Self, Error> {
        if limits.threads.is_some_and(|threads| !(1..=MAX_THREADS).contains(&threads)) {
            return Err(Error::usage(format!("the number of threads must be from 1 to {MAX_THREADS}")));
        }
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        // Far more threads than cores would only starve the watch.
        let threads = limits.threads.map_or(cores, |threads| threads.min(8 * cores));
        let stack = STACK_BYTES.min(memory::address_space() / 8 / threads);
        let pool = ThreadPoolBuilder::new().num_threads(threads).stack_size(stack).build();
        let pool = pool.map_err(|error| {
            Error::limit(format!("cannot start the threads: {error}")).help("ask for fewer with `--threads`")
        })?;
        let (memory, resident_before) = (limits.memory.unwrap_or_else(memory::affordable), memory::resident());
        Ok(Self {
            pool,
            // Solvers charge only their large allocations; the rest is left for the compiler and the answers.
            budget: Budget::new(memory / 10 * 9),
            started: Instant::now(),
            time: limits.time,
            timed: AtomicBool::new(true),
            memory,
            marks: Marks::new(memory, resident_before),
            resident_before,
            peak: AtomicUsize::new(0),
            stop: OnceLock::new(),
            watcher: Mutex::new(Box::new(|_| {})),
            log: None,
        })
    }

    /// Has `watcher` called every few milliseconds while work goes on, on the thread that waits for the work.
    pub fn watched_by(self, watcher: impl FnMut(&Self) + Send + 'static) -> Self {
        Self { watcher: Mutex::new(Box::new(watcher)), ..self }
    }

    /// Has `log` told, a line at a time, what the compiler makes of each model.
    pub fn logging_to(self, log: impl Fn(String) + Send + Sync + 'static) -> Self {
        Self { log: Some(Box::new(log)), ..self }
    }

    pub(crate) fn log(&self, lines: impl FnOnce() -> Vec<String>) {
        if let Some(log) = &self.log {
            lines().into_iter().for_each(log);
        }
    }

    /// Does `job` on this run's threads, and holds it to the limits.
    pub fn perform<T: Send>(&self, job: impl FnOnce() -> T + Send) -> T {
        if self.pool.current_thread_index().is_some() {
            return job();
        }
        let (sender, receiver) = mpsc::channel();
        let result = self.pool.in_place_scope(|scope| {
            scope.spawn(move |_| sender.send(job()).expect("the receiver outlives the scope"));
            let mut used = 0;
            loop {
                match receiver.recv_timeout(self.marks.pause(used, self.pool.current_num_threads())) {
                    Err(RecvTimeoutError::Timeout) => {
                        used = self.memory_used();
                        self.watch(used);
                    }
                    result => return result,
                }
            }
        });
        result.expect("the scope passes on a job's panic")
    }

    fn watch(&self, memory_used: usize) {
        // Whatever stops the budget from within does so for want of memory.
        if memory_used > self.marks.stop || (self.budget.is_stopped() && self.stop.get().is_none()) {
            self.halt(Stop::Memory);
            self.budget.exhaust_memory();
        }
        if self.timed.load(Relaxed) && self.time.is_some_and(|time| self.elapsed() > time) {
            self.halt(Stop::Time);
        }
        if let Ok(mut watcher) = self.watcher.try_lock() {
            watcher(self);
        }
    }

    fn halt(&self, why: Stop) {
        self.stop.get_or_init(|| (why, Instant::now()));
        self.budget.stop();
    }

    /// Makes the work end soon, with an error. Any thread may call it.
    pub fn cancel(&self) {
        self.halt(Stop::Cancelled);
    }

    /// Lifts the time limit, for work that goes on to wait for a person.
    pub(crate) fn stop_the_clock(&self) {
        self.timed.store(false, Relaxed);
    }

    pub fn stopped(&self) -> Option<Stop> {
        self.stop.get().map(|stop| stop.0).or(self.budget.is_stopped().then_some(Stop::Memory))
    }

    /// The error to give up with, once work has gone on for too long or grown too far since it was stopped.
    ///
    /// A few steps cannot be interrupted, such as one operation on numbers of millions of digits.
    pub fn overrun(&self) -> Option<Error> {
        let (_, stopped_at) = self.stop.get()?;
        let overrun = stopped_at.elapsed() > GRACE || self.memory_used() > self.marks.give_up;
        overrun.then(|| self.limit_error().help("try a smaller case: with `--verbose` it tells what its states hold"))
    }

    pub fn elapsed(&self) -> Duration {
        self.started.elapsed()
    }

    /// The states met so far.
    pub fn states(&self) -> u64 {
        self.budget.states()
    }

    /// The bytes by which the process has grown since [`Run::new`].
    pub fn memory_used(&self) -> usize {
        let used = memory::resident().saturating_sub(self.resident_before);
        self.peak.fetch_max(used, Relaxed);
        used
    }

    /// The most that [`Run::memory_used`] was seen to be.
    pub fn peak_memory(&self) -> usize {
        self.memory_used().max(self.peak.load(Relaxed))
    }

    pub fn memory_limit(&self) -> usize {
        self.memory
    }

    pub(crate) fn budget(&self) -> &Budget {
        &self.budget
    }

    /// Says which limit was reached.
    pub(crate) fn limit_error(&self) -> Error {
        match (self.stopped(), self.time) {
            (Some(Stop::Cancelled), _) => Error::limit("the run was cancelled"),
            (Some(Stop::Time), Some(time)) => {
                Error::limit(format!("the time limit of {} was reached", humantime::format_duration(time)))
                    .help("`--max-time` sets the limit")
            }
            _ if self.budget.met_too_many_options() => {
                let room = words::bytes(self.budget.room_for_options());
                Error::limit(format!("one draw or choice has too many options: they fill more than {room}"))
                    .note(format!("the memory limit is {}", words::bytes(self.memory)))
                    .help("draw only what the play depends on, such as a remainder; or use `foregone simulate`")
            }
            _ => Error::limit(format!("the memory limit of {} was reached", words::bytes(self.memory)))
                .help("`--max-memory` sets the limit"),
        }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        if self.budget.is_stopped() { Err(self.limit_error()) } else { Ok(()) }
    }
}
