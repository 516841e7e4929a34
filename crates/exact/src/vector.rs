//! Picks the processor's vector instructions at run time.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

static ALLOWED: AtomicBool = AtomicBool::new(true);

/// With `false`, [`vectorised`] takes the portable path in the whole process. Results are the same either way.
pub fn use_vector_instructions(allowed: bool) {
    ALLOWED.store(allowed, Relaxed);
}

#[cfg(target_arch = "x86_64")]
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Level {
    Portable,
    Avx2,
    Avx512,
}

#[cfg(target_arch = "x86_64")]
#[inline]
pub(crate) fn level() -> Level {
    if !ALLOWED.load(Relaxed) || !is_x86_feature_detected!("avx2") || !is_x86_feature_detected!("bmi2") {
        Level::Portable
    } else if is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("avx512vl") {
        Level::Avx512
    } else {
        Level::Avx2
    }
}

/// Runs `work`, compiled for the widest vectors that this processor has. Only code inlined into `work` benefits, so
/// the closure and what it calls should be `#[inline(always)]`.
#[inline(always)]
pub fn vectorised<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    {
        #[target_feature(enable = "avx2,bmi2,avx512f,avx512vl")]
        fn avx512<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        #[target_feature(enable = "avx2,bmi2")]
        fn avx2<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        match level() {
            // SAFETY: the features that the function enables were just detected.
            Level::Avx512 => return unsafe { avx512(work) },
            // SAFETY: likewise.
            Level::Avx2 => return unsafe { avx2(work) },
            Level::Portable => {}
        }
    }
    work()
}
