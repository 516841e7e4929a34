//! Picks the processor's vector instructions at run time.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

static ALLOWED: AtomicBool = AtomicBool::new(true);

/// With `false`, [`vectorised`] takes the portable path in the whole process. Results are the same either way.
pub fn use_vector_instructions(allowed: bool) {
    ALLOWED.store(allowed, Relaxed);
}

/// Runs `work`, compiled for the widest vectors that this processor has. Only code inlined into `work` benefits, so
/// the closure and what it calls should be `#[inline(always)]`.
#[inline(always)]
pub fn vectorised<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    if ALLOWED.load(Relaxed) && is_x86_feature_detected!("avx2") && is_x86_feature_detected!("bmi2") {
        #[target_feature(enable = "avx2,bmi2,avx512f,avx512dq,avx512vl")]
        fn avx512<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        #[target_feature(enable = "avx2,bmi2")]
        fn avx2<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        let wide = is_x86_feature_detected!("avx512f")
            && is_x86_feature_detected!("avx512dq")
            && is_x86_feature_detected!("avx512vl");
        // SAFETY: the features that each function enables, and so those they imply, were just detected.
        return unsafe { if wide { avx512(work) } else { avx2(work) } };
    }
    work()
}
