//! The options of a heap under an octal code.

use pulp::Arch;

use super::pairs::{Pairs, TILE, mark_tile, see};
use super::{Code, Nimber};

pub(super) struct Rules {
    /// The counters that a move takes, by the number of heaps that it leaves.
    pub takes: [Vec<usize>; 3],
    pub arch: Arch,
}

/// The least part of `counters` that leaves a rest below `start`.
pub(super) fn first_far(counters: usize, start: usize) -> usize {
    (counters + 1).saturating_sub(start)
}

impl Rules {
    pub(super) fn new(code: &Code, arch: Arch) -> Self {
        Self { takes: [0, 1, 2].map(|heaps| code.takes_leaving(heaps)), arch }
    }

    /// The numbers of counters that a move from `heap` can leave in two heaps.
    pub(super) fn splittable(&self, heap: usize) -> impl Iterator<Item = usize> {
        self.takes[2].iter().filter_map(move |&taken| heap.checked_sub(taken))
    }

    /// The options of `heap` that leave two heaps, both below `start`.
    pub(super) fn far_pairs<'a>(&self, values: &'a [Nimber], heap: usize, start: usize, pairs: &mut Vec<Pairs<'a>>) {
        pairs.clear();
        let far = |counters| Pairs::new(values, counters, first_far(counters, start)..usize::MAX);
        pairs.extend(self.splittable(heap).map(far));
    }

    /// Marks the options of `heap` that leave one heap or none.
    pub(super) fn mark_unsplit(&self, values: &[Nimber], heap: usize, row: &mut [u8]) {
        if self.takes[0].contains(&heap) {
            see(row, 0);
        }
        for &taken in self.takes[1].iter().filter(|&&taken| taken < heap) {
            see(row, values[heap - taken]);
        }
    }

    /// Like [`Self::mark_rare`], for up to a tile of heaps from `first` on.
    pub(super) fn mark_rare_rows(
        &self,
        values: &[Nimber],
        first: usize,
        rare: &[(usize, Nimber)],
        rows: &mut [u8],
        width: usize,
    ) {
        // The other rare heaps are too large to be a part of every heap in the tile.
        let fits = |&(part, _): &(usize, Nimber)| self.takes[2].last().is_some_and(|taken| part + taken < first);
        let (shared, rest) = rare.split_at(if rows.len() == TILE * width { rare.partition_point(fits) } else { 0 });
        if !shared.is_empty() {
            self.splittable(first).for_each(|counters| mark_tile(values, counters, shared, rows));
        }
        if !rest.is_empty() {
            (first..).zip(rows.chunks_mut(width)).for_each(|(heap, row)| self.mark_rare(values, heap, rest, row));
        }
    }

    /// Marks the options of `heap` that leave two heaps, one of them among `rare`.
    pub(super) fn mark_rare(&self, values: &[Nimber], heap: usize, rare: &[(usize, Nimber)], row: &mut [u8]) {
        for counters in self.splittable(heap) {
            let fitting = rare.iter().rposition(|&(part, _)| part < counters).map_or(0, |last| last + 1);
            for &(part, nimber) in &rare[..fitting] {
                see(row, nimber ^ values[counters - part]);
            }
        }
    }
}
