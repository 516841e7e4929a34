//! The time and memory that a computation may use.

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
