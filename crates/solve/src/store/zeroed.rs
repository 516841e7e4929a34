//! Large arrays that start as zeros, on huge pages where the system has them.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use bytemuck::Pod;
use foregone_exact::{Claim, Stopped};
use memmap2::MmapMut;

use crate::Budget;

/// `None` if the system has no memory for them.
pub(crate) fn huge_pages(bytes: usize) -> Option<MmapMut> {
    let memory = MmapMut::map_anon(bytes).ok()?;
    // Only advice: without huge pages a table is slower, no more.
    #[cfg(target_os = "linux")]
    let _ = memory.advise(memmap2::Advice::HugePage);
    Some(memory)
}

pub(super) struct Zeroed<'a, S> {
    memory: MmapMut,
    len: usize,
    _claim: Claim<'a>,
    _items: PhantomData<S>,
}

impl<'a, S: Pod> Zeroed<'a, S> {
    pub fn new(len: usize, budget: &'a Budget) -> Result<Self, Stopped> {
        let claim = Claim::new(budget, len * size_of::<S>())?;
        let memory = huge_pages(len * size_of::<S>()).ok_or_else(|| budget.exhausted())?;
        Ok(Self { memory, len, _claim: claim, _items: PhantomData })
    }
}

impl<S: Pod> Deref for Zeroed<'_, S> {
    type Target = [S];

    #[inline(always)]
    fn deref(&self) -> &[S] {
        // SAFETY: the map begins on a page, which aligns any `S`; it holds `len` of them, and any bits are a valid `S`.
        unsafe { std::slice::from_raw_parts(self.memory.as_ptr().cast(), self.len) }
    }
}

impl<S: Pod> DerefMut for Zeroed<'_, S> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [S] {
        // SAFETY: as in `deref`, and the map is borrowed exclusively.
        unsafe { std::slice::from_raw_parts_mut(self.memory.as_mut_ptr().cast(), self.len) }
    }
}

/// Starts to fetch `item` into the cache.
#[inline(always)]
pub(crate) fn prefetch<T>(item: &T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has SSE, and a prefetch reads nothing.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(std::ptr::from_ref(item).cast());
    }
    let _ = item;
}
