//! The few vector operations that the lanes need, for each instruction set.
//!
//! They are written out because compilers do not find the widening multiplication by themselves.

use bytemuck::Pod;

/// A vector of 64-bit words, each of which is also two 32-bit halves.
pub(crate) trait Simd: Copy {
    type Vector: Pod;

    fn splat(self, word: u64) -> Self::Vector;

    /// The whole products of the low halves.
    fn mul_low(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;

    fn add_words(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;

    /// The high halves, moved down.
    fn high(self, a: Self::Vector) -> Self::Vector;

    /// Words whose low half is the high half of `even`, and whose high half is that of `odd`.
    fn join_high(self, even: Self::Vector, odd: Self::Vector) -> Self::Vector;

    /// In each half, `a - b` if that is not negative, and else `a`. Each half of `b` is below 2^31, and `a < 2b`.
    fn fold(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
}

#[derive(Clone, Copy)]
pub(crate) struct Portable;

impl Simd for Portable {
    type Vector = u64;

    #[inline(always)]
    fn splat(self, word: u64) -> u64 {
        word
    }

    #[inline(always)]
    fn mul_low(self, a: u64, b: u64) -> u64 {
        u64::from(a as u32) * u64::from(b as u32)
    }

    #[inline(always)]
    fn add_words(self, a: u64, b: u64) -> u64 {
        a.wrapping_add(b)
    }

    #[inline(always)]
    fn high(self, a: u64) -> u64 {
        a >> 32
    }

    #[inline(always)]
    fn join_high(self, even: u64, odd: u64) -> u64 {
        even >> 32 | odd >> 32 << 32
    }

    #[inline(always)]
    fn fold(self, a: u64, b: u64) -> u64 {
        let half = |a: u32, b: u32| u64::from(a.min(a.wrapping_sub(b)));
        half(a as u32, b as u32) | half((a >> 32) as u32, (b >> 32) as u32) << 32
    }
}

#[cfg(target_arch = "x86_64")]
pub(crate) mod x86 {
    use std::arch::x86_64::*;

    use super::Simd;
    use crate::vector::{Level, level};

    macro_rules! instruction_set {
        ($name:ident, $vector:ty, $(fn $method:ident($($argument:ident: $type:ty),*) $body:block)*) => {
            /// Proof that the processor has these instructions.
            #[derive(Clone, Copy)]
            pub(crate) struct $name(());

            impl $name {
                pub fn detect() -> Option<Self> {
                    (level() == Level::$name).then_some(Self(()))
                }
            }

            impl Simd for $name {
                type Vector = $vector;

                $(#[inline(always)]
                fn $method(self, $($argument: $type),*) -> $vector {
                    // SAFETY: `self` exists only if the instructions were detected, and none of them touches memory.
                    unsafe { $body }
                })*
            }
        };
    }

    instruction_set! { Avx2, __m256i,
        fn splat(word: u64) { _mm256_set1_epi64x(word as i64) }
        fn mul_low(a: __m256i, b: __m256i) { _mm256_mul_epu32(a, b) }
        fn add_words(a: __m256i, b: __m256i) { _mm256_add_epi64(a, b) }
        fn high(a: __m256i) { _mm256_srli_epi64::<32>(a) }
        fn join_high(even: __m256i, odd: __m256i) { _mm256_blend_epi32::<0xaa>(_mm256_srli_epi64::<32>(even), odd) }
        fn fold(a: __m256i, b: __m256i) { _mm256_min_epu32(a, _mm256_sub_epi32(a, b)) }
    }

    instruction_set! { Avx512, __m512i,
        fn splat(word: u64) { _mm512_set1_epi64(word as i64) }
        fn mul_low(a: __m512i, b: __m512i) { _mm512_mul_epu32(a, b) }
        fn add_words(a: __m512i, b: __m512i) { _mm512_add_epi64(a, b) }
        fn high(a: __m512i) { _mm512_srli_epi64::<32>(a) }
        fn join_high(even: __m512i, odd: __m512i) { _mm512_mask_blend_epi32(0xaaaa, _mm512_srli_epi64::<32>(even), odd) }
        fn fold(a: __m512i, b: __m512i) { _mm512_min_epu32(a, _mm512_sub_epi32(a, b)) }
    }
}
