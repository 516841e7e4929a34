//! The time and memory that a computation may use.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

/// Rows between two looks at the allowance.
pub(crate) const POLL: usize = 1 << 12;

/// Tells a long computation when to stop, and keeps count of its memory.
pub trait Allowance: Sync {
    fn is_stopped(&self) -> bool;

    /// Claims `bytes` before a large allocation, or returns `false`.
    fn charge(&self, bytes: usize) -> bool;

    fn refund(&self, bytes: usize);

    #[inline]
    fn check(&self) -> Result<(), Stopped> {
        if self.is_stopped() { Err(Stopped) } else { Ok(()) }
    }
}

/// No limits.
impl Allowance for () {
    fn is_stopped(&self) -> bool {
        false
    }

    fn charge(&self, _: usize) -> bool {
        true
    }

    fn refund(&self, _: usize) {}
}

/// The [`Allowance`] ran out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stopped;

/// Runs `work`, which cannot be interrupted. If it `is_long` it gets a thread of its own, which is left to finish unheard
/// if the allowance runs out first.
pub(crate) fn abandonable<T: Send + 'static>(
    is_long: bool,
    work: impl FnOnce() -> T + Send + 'static,
    allowance: &dyn Allowance,
) -> Result<T, Stopped> {
    if !is_long {
        return Ok(work());
    }
    let (sender, receiver) = mpsc::channel();
    // A thread that the system has no room for drops the sender, which ends the run like any other limit.
    let _detached = std::thread::Builder::new().spawn(move || drop(sender.send(work())));
    loop {
        match receiver.recv_timeout(Duration::from_millis(20)) {
            Err(RecvTimeoutError::Timeout) => allowance.check()?,
            result => return result.map_err(|_| Stopped),
        }
    }
}

/// Memory charged to an [`Allowance`], and refunded on drop.
pub struct Claim<'a> {
    allowance: &'a dyn Allowance,
    bytes: usize,
}

impl<'a> Claim<'a> {
    pub fn empty(allowance: &'a dyn Allowance) -> Self {
        Self { allowance, bytes: 0 }
    }

    pub fn new(allowance: &'a dyn Allowance, bytes: usize) -> Result<Self, Stopped> {
        let mut claim = Self::empty(allowance);
        claim.resize(bytes)?;
        Ok(claim)
    }

    /// Changes the claim to `bytes` in all. It also fails if the run was stopped.
    pub fn resize(&mut self, bytes: usize) -> Result<(), Stopped> {
        if bytes < self.bytes {
            self.allowance.refund(self.bytes - bytes);
        } else if !self.allowance.charge(bytes - self.bytes) {
            return Err(Stopped);
        }
        self.bytes = bytes;
        self.allowance.check()
    }

    pub fn grow(&mut self, bytes: usize) -> Result<(), Stopped> {
        self.resize(self.bytes.saturating_add(bytes))
    }
}

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        self.allowance.refund(self.bytes);
    }
}
