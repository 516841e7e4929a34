//! Proving a period by the Guy-Smith theorem.

use memchr::memmem::FinderRev;

use super::Nimber;

/// G(n + `length`) = G(n) for every n from `preperiod` on. Both are the least possible.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Period {
    pub length: usize,
    pub preperiod: usize,
}

/// The period that `values` prove for a game whose moves take at most `most_taken` counters. Linear time.
///
/// With m = max(preperiod, 1), a period p holds for ever once G(n + p) = G(n) for all m <= n < 2m + p + `most_taken`.
pub(super) fn prove(values: &[Nimber], most_taken: usize) -> Option<Period> {
    // Such a period repeats the whole second half, which is longer than it. So by Fine and Wilf's theorem, the nearest
    // repeat of that half gives the least period.
    let half = values.len() / 2;
    let length = half - last_occurrence(&values[half..], values.split_last()?.1)?;
    let preperiod = (0..half - length).rfind(|&n| values[n] != values[n + length]).map_or(0, |n| n + 1);
    (values.len() >= 2 * (preperiod.max(1) + length) + most_taken).then_some(Period { length, preperiod })
}

fn last_occurrence(needle: &[Nimber], haystack: &[Nimber]) -> Option<usize> {
    const SIZE: usize = size_of::<Nimber>();
    let find = |needle: &[Nimber]| {
        let finder = FinderRev::new(bytemuck::cast_slice::<_, u8>(needle));
        let mut bytes: &[u8] = bytemuck::cast_slice(haystack);
        loop {
            let start = finder.rfind(bytes)?;
            if start % SIZE == 0 {
                return Some(start / SIZE);
            }
            bytes = &bytes[..start + finder.needle().len() - 1];
        }
    };
    // Preparing a long needle costs more than ruling it out by its end.
    find(&needle[needle.len().saturating_sub(4096)..])?;
    find(needle)
}
