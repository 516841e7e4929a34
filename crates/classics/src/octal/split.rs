//! The sparse space: a split of the heaps into a few rare ones and many common ones.
//!
//! A heap is common if its nimber has an odd number of bits under a mask. Two common heaps then add up to a rare nimber,
//! so every common option of a heap has a rare part, and there are few such options to look at.

use super::Nimber;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Split {
    mask: usize,
    /// Heaps of this parity have rare and common swapped. That is sound only if every splitting move takes a number of
    /// counters of the other parity.
    swapped: Option<usize>,
}

impl Split {
    /// The split with the fewest rare heaps, and their number. Every value is below `width`, a power of two.
    pub(super) fn best(values: &[Nimber], width: usize, splitting_takes: &[usize]) -> (Self, usize) {
        let mut by_parity = [vec![0i64; width], vec![0i64; width]];
        for (heap, &value) in values.iter().enumerate().skip(1) {
            by_parity[heap % 2][usize::from(value)] += 1;
        }
        // Now `by_parity[p][mask]` is the rare heaps of parity p less the common ones.
        by_parity.iter_mut().for_each(|counts| walsh_hadamard(counts));
        let swappable = (0..2).find(|parity| splitting_takes.iter().all(|taken| taken % 2 != *parity));
        let surplus = |split: &Self| -> i64 {
            (0..2)
                .map(|p| if split.swapped == Some(p) { -by_parity[p][split.mask] } else { by_parity[p][split.mask] })
                .sum()
        };
        let splits = (0..width).flat_map(|mask| [None, swappable].map(|swapped| Self { mask, swapped }));
        let best = splits.min_by_key(surplus).expect("the width is at least 1");
        (best, (values.len().saturating_sub(1) as i64 + surplus(&best)) as usize / 2)
    }

    pub(super) fn is_rare(self, heap: usize, nimber: usize) -> bool {
        (nimber & self.mask).count_ones().is_multiple_of(2) != (self.swapped == Some(heap % 2))
    }
}

fn walsh_hadamard(counts: &mut [i64]) {
    for level in 0..counts.len().ilog2() {
        for block in counts.chunks_exact_mut(2 << level) {
            let (low, high) = block.split_at_mut(1 << level);
            for (low, high) in low.iter_mut().zip(high) {
                (*low, *high) = (*low + *high, *low - *high);
            }
        }
    }
}
