//! Large arrays that start as zeros, on huge pages where the system has them.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use bytemuck::Pod;
use foregone_exact::{Claim, Stopped};
use memmap2::MmapMut;

use crate::Budget;

pub(super) struct Zeroed<'a, S> {
    memory: MmapMut,
    _claim: Claim<'a>,
    _items: PhantomData<S>,
}

impl<'a, S: Pod> Zeroed<'a, S> {
    pub fn new(len: usize, budget: &'a Budget) -> Result<Self, Stopped> {
        let claim = Claim::new(budget, len * size_of::<S>())?;
        let memory = MmapMut::map_anon(len * size_of::<S>()).map_err(|_| {
            budget.exhaust_memory();
            Stopped
        })?;
        // Only advice: without huge pages the store is slower, no more.
        #[cfg(target_os = "linux")]
        let _ = memory.advise(memmap2::Advice::HugePage);
        Ok(Self { memory, _claim: claim, _items: PhantomData })
    }
}

impl<S: Pod> Deref for Zeroed<'_, S> {
    type Target = [S];

    #[inline(always)]
    fn deref(&self) -> &[S] {
        bytemuck::cast_slice(&self.memory)
    }
}

impl<S: Pod> DerefMut for Zeroed<'_, S> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [S] {
        bytemuck::cast_slice_mut(&mut self.memory)
    }
}
