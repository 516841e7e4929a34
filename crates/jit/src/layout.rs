//! Where the fields of a state lie in its key.
//!
//! Fields of the same name share a slot in all sites, and slot 0 holds the site's number.

use foregone_reduce::Site;

/// Bits to spare in a field, for values that the pilot did not meet.
const SLACK: u32 = 3;
/// The low bits of a key that should be dense, as they index a page of the store.
const DENSE_BITS: u32 = 8;
/// The fewest bits of a snapshot's number.
const OPAQUE_BITS: u32 = 24;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Placement {
    pub(crate) word: usize,
    pub(crate) shift: u32,
    pub(crate) width: u32,
    /// The least value that fits.
    pub(crate) low: i64,
    /// Higher values get lower keys.
    pub(crate) flipped: bool,
}

impl Placement {
    pub(crate) fn mask(self) -> u64 {
        u64::MAX.checked_shr(64 - self.width).unwrap_or(0)
    }

    #[inline]
    fn read(self, key: &[u64]) -> u64 {
        let bits = key[self.word].wrapping_shr(self.shift) ^ if self.flipped { u64::MAX } else { 0 };
        (bits & self.mask()).wrapping_add(self.low as u64)
    }

    /// The bits of its word for a value that fits.
    pub(crate) fn write(self, value: i64) -> u64 {
        (value.wrapping_sub(self.low) as u64 ^ if self.flipped { self.mask() } else { 0 }).wrapping_shl(self.shift)
    }
}

/// What has been seen of one slot.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Range {
    pub(crate) min: i64,
    pub(crate) max: i64,
    /// Bits to spare even among the dense ones, as it has outgrown its place before.
    pub(crate) growth: u32,
}

impl Range {
    pub(crate) const EMPTY: Self = Self { min: i64::MAX, max: i64::MIN, growth: 0 };

    pub(crate) fn include(&mut self, value: i64) {
        (self.min, self.max) = (self.min.min(value), self.max.max(value));
    }

    /// Where counting starts: at zero, if that costs little.
    fn base(self) -> i64 {
        if self.min > self.max || self.min >= 0 && self.min <= self.max - self.max / 4 { 0 } else { self.min }
    }

    fn bits(self) -> u32 {
        if self.min > self.max { 0 } else { 64 - self.max.abs_diff(self.base()).leading_zeros() }
    }
}

/// What is known of the keys.
#[derive(Clone, Debug)]
pub(crate) struct Survey {
    pub(crate) ranges: Vec<Range>,
    /// The slots from the highest bits to the lowest, each with whether it is flipped.
    pub(crate) order: Vec<(usize, bool)>,
    /// In that order, every edge seen lowers the key.
    pub(crate) descending: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Layout {
    /// For each site, the slot of each field.
    pub(crate) slots: Vec<Vec<usize>>,
    pub(crate) opaque: Vec<bool>,
    pub(crate) placements: Vec<Placement>,
    pub(crate) words: usize,
}

impl Layout {
    /// A word for each slot, which needs no knowledge of the values.
    pub(crate) fn wide(sites: &[Site]) -> Self {
        let most = 3 + sites.iter().map(|site| site.fields.len()).max().unwrap_or(0);
        let mut names = vec![vec![]];
        let mut opaque = vec![false];
        let mut slots = Vec::new();
        for site in sites {
            let mut taken: Vec<Option<usize>> = Vec::new();
            for field in &site.fields {
                taken.push(
                    names
                        .iter()
                        .position(|names| names.contains(&&field.name))
                        .filter(|&slot| !taken.contains(&Some(slot))),
                );
            }
            for (index, field) in site.fields.iter().enumerate() {
                if taken[index].is_some() {
                    continue;
                }
                // Past a point, a slot of its own for every name would make the keys too long.
                let free = |&slot: &usize| !opaque[slot] && !field.opaque && !taken.contains(&Some(slot));
                let slot = (1..names.len()).find(free).filter(|_| names.len() >= most).unwrap_or(names.len());
                if slot == names.len() {
                    names.push(Vec::new());
                    opaque.push(field.opaque);
                }
                names[slot].push(&field.name);
                taken[index] = Some(slot);
            }
            slots.push(taken.into_iter().flatten().collect());
        }
        let first = usize::from(sites.len() <= 1);
        let placement = |slot: usize| match slot.checked_sub(first) {
            Some(word) => Placement { word, width: 64, ..Placement::default() },
            None => Placement::default(),
        };
        Self {
            slots,
            opaque,
            placements: (0..names.len()).map(placement).collect(),
            words: (names.len() - first).max(1),
        }
    }

    /// As few words as the survey allows. With `dense`, the keys are also kept small.
    pub(crate) fn packed(&self, survey: &Survey, dense: bool) -> Self {
        let needed = |slot: usize| {
            let range = survey.ranges[slot];
            (range.bits().max(if self.opaque[slot] { OPAQUE_BITS } else { 0 }) + range.growth).min(64)
        };
        let total: u32 = survey.order.iter().map(|&(slot, _)| needed(slot)).sum();
        let margin = if total <= 64 { 0 } else { 1 };
        let mut words: Vec<Vec<(usize, bool)>> = vec![Vec::new()];
        for &(slot, flipped) in survey.order.iter().rev() {
            let used = |word: &Vec<(usize, bool)>| word.iter().map(|&(slot, _)| needed(slot) + margin).sum::<u32>();
            match words.iter().position(|word| word.is_empty() || used(word) + needed(slot) + margin <= 64) {
                Some(word) => words[word].push((slot, flipped)),
                None => words.push(vec![(slot, flipped)]),
            }
        }
        let mut placements = vec![Placement::default(); self.placements.len()];
        for (word, members) in words.iter().enumerate() {
            let mut widths: Vec<u32> = members.iter().map(|&(slot, _)| needed(slot)).collect();
            let is_dense = |index: usize| words.len() == 1 && widths[..=index].iter().sum::<u32>() < DENSE_BITS;
            let loose: Vec<_> = (0..members.len()).filter(|&index| members[index].0 != 0 && !is_dense(index)).collect();
            let mut spare = 64 - widths.iter().sum::<u32>();
            let rounds = if dense {
                1
            } else if words.len() == 1 {
                SLACK
            } else {
                64
            };
            for round in 0..rounds.max(8) {
                for &index in loose.iter().filter(|&&index| round < rounds || self.opaque[members[index].0]) {
                    widths[index] += spare.min(1);
                    spare -= spare.min(1);
                }
            }
            if let Some(top) = members.iter().rposition(|&(slot, _)| slot != 0) {
                widths[top] += if dense && widths[top + 1..].iter().any(|&width| width > 0) { 0 } else { spare };
            }
            let mut shift = 0;
            for (&(slot, flipped), width) in members.iter().zip(widths) {
                let range = survey.ranges[slot];
                let room = (1_i128 << width) - (1_i128 << range.bits());
                let low =
                    if range.base() == 0 || width == 64 { 0 } else { (i128::from(range.base()) - room / 2) as i64 };
                placements[slot] = Placement { word, shift, width, low, flipped: flipped && !dense };
                shift += width;
            }
        }
        Self { placements, words: words.len(), ..self.clone() }
    }

    #[inline]
    pub(crate) fn site(&self, key: &[u64]) -> usize {
        if self.slots.len() <= 1 { 0 } else { self.placements[0].read(key) as usize }
    }

    pub(crate) fn fields(&self, site: usize, key: &[u64]) -> Vec<u64> {
        self.slots[site].iter().map(|&slot| self.placements[slot].read(key)).collect()
    }

    pub(crate) fn fits(&self, slot: usize, value: i64) -> bool {
        let placement = self.placements[slot];
        value.wrapping_sub(placement.low) as u64 <= placement.mask()
    }
}
