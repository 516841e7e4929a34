//! Where the fields of a state lie in its key.
//!
//! Fields of the same name share a slot in all sites, and slot 0 holds the site's number.

use foregone_reduce::Site;

use crate::sums::Sum;

/// The low bits of a key that should be dense, as they index a page of the store.
const DENSE_BITS: u32 = 8;
/// A field gets bits to spare up to this width, which leaves its sums and products no way to overflow.
pub(crate) const ROOMY_BITS: u32 = 30;
/// The bits to spare for a field that needs nearly as many.
const MOST_SLACK: u32 = 10;
/// The fewest bits of a snapshot's number.
const OPAQUE_BITS: u32 = 24;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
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
    #[inline]
    pub(crate) fn mask(self) -> u64 {
        u64::MAX.checked_shr(64 - self.width).unwrap_or(0)
    }

    #[inline]
    pub(crate) fn read(self, key: &[u64]) -> u64 {
        let bits = key[self.word].wrapping_shr(self.shift) ^ if self.flipped { u64::MAX } else { 0 };
        (bits & self.mask()).wrapping_add(self.low as u64)
    }

    /// The least and the greatest value that fit, unless they wrap round.
    pub(crate) fn bounds(self) -> Option<(i64, i64)> {
        Some((self.low, self.low.checked_add(self.mask().try_into().ok()?)?))
    }

    pub(crate) fn fits(self, value: i64) -> bool {
        value.wrapping_sub(self.low) as u64 <= self.mask()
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

    fn is_known(self) -> bool {
        self.min <= self.max
    }

    /// Where counting starts: at zero, if that costs little.
    fn base(self) -> i64 {
        if self.min >= 0 && self.max < 1 << 16
            || !self.is_known()
            || self.min >= 0 && self.min <= self.max - self.max / 4
        {
            0
        } else {
            self.min
        }
    }

    fn bits(self) -> u32 {
        if self.is_known() { 64 - self.max.abs_diff(self.base()).leading_zeros() } else { 0 }
    }
}

/// What is known of the keys.
#[derive(Clone, Debug, Default)]
pub(crate) struct Survey {
    /// Of slots. The rest of the survey is of keys that hold them.
    pub(crate) sums: Vec<Sum>,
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
    /// For each slot, whether it holds the number of a snapshot.
    pub(crate) opaque: Vec<bool>,
    /// Of the site's number.
    pub(crate) tag: Placement,
    /// For each site, of each field.
    pub(crate) placements: Vec<Vec<Placement>>,
    /// For each site, of its fields.
    pub(crate) sums: Vec<Vec<Sum>>,
    pub(crate) words: usize,
    pub(crate) is_packed: bool,
    /// Every edge that the survey saw lowers the key.
    pub(crate) descending: bool,
}

impl Layout {
    /// A word for each field, which needs no knowledge of the values.
    pub(crate) fn wide(sites: &[Site]) -> Self {
        let longest = sites.iter().map(|site| site.fields.len()).max().unwrap_or(0);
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
                let slot = (1..names.len()).find(free).filter(|_| names.len() > longest + 2).unwrap_or(names.len());
                if slot == names.len() {
                    names.push(Vec::new());
                    opaque.push(field.opaque);
                }
                names[slot].push(&field.name);
                taken[index] = Some(slot);
            }
            slots.push(taken.into_iter().flatten().collect());
        }
        let first = usize::from(sites.len() > 1);
        let whole = |word: usize| Placement { word, width: 64, ..Placement::default() };
        let placements = sites.iter().map(|site| (first..first + site.fields.len()).map(whole).collect()).collect();
        let tag = if first == 0 { Placement::default() } else { whole(0) };
        let sums = vec![Vec::new(); sites.len()];
        Self {
            slots,
            opaque,
            tag,
            placements,
            sums,
            is_packed: false,
            words: (first + longest).max(1),
            descending: false,
        }
    }

    /// As few words as the survey allows. With `small`, the keys are also kept small.
    ///
    /// The slots that order the sites lie in the same place in all of them. Below its number, each site packs its own.
    pub(crate) fn packed(&self, survey: &Survey, small: bool) -> Self {
        let packer = Packer { survey, opaque: &self.opaque, small };
        let order: Vec<usize> = survey.order.iter().rev().map(|&(slot, _)| slot).collect();
        let own = |common: &[usize]| -> Vec<Vec<usize>> {
            let of_site = |slots: &Vec<usize>| {
                order.iter().copied().filter(|slot| slots.contains(slot) && !common.contains(slot)).collect()
            };
            self.slots.iter().map(of_site).collect()
        };
        let longest = |common: &[usize]| {
            [own(common).into_iter().max_by_key(|slots| packer.total(slots)).unwrap_or_default(), common.to_vec()]
                .concat()
        };
        let ordering = &order[order.iter().position(|&slot| slot == 0).unwrap_or(0)..];
        let descending = survey.descending && !small && packer.total(&longest(ordering)) <= 64;
        let common = if descending { ordering } else { &[0] };
        let one_word = packer.total(&longest(common)) <= 64;

        let mut places = vec![Placement::default(); self.opaque.len()];
        if one_word {
            packer.fill(&longest(common), 0, 64, &mut places);
        } else {
            let width = packer.needed(0);
            places[0] = Placement { shift: 64 - width, width, ..Placement::default() };
        }
        let (tag, mut words, mut placements) = (places[0], 1, Vec::new());
        for (own, slots) in own(common).iter().zip(&self.slots) {
            let (mut bins, margin) = (vec![(tag.shift, Vec::new())], u32::from(!one_word));
            for &slot in own {
                let fits = |(room, members): &(u32, Vec<usize>)| {
                    packer.total(members) + packer.needed(slot) + margin * (members.len() as u32 + 1) <= *room
                };
                match bins.iter().position(fits) {
                    Some(bin) => bins[bin].1.push(slot),
                    None => bins.push((64, vec![slot])),
                }
            }
            bins.iter().enumerate().for_each(|(word, (room, members))| packer.fill(members, word, *room, &mut places));
            words = words.max(bins.len());
            placements.push(slots.iter().map(|&slot| places[slot]).collect());
        }
        let sums = self.slots.iter().map(|slots| survey.sums.iter().filter_map(|sum| sum.in_site(slots)).collect());
        Self { tag, placements, sums: sums.collect(), words, is_packed: true, descending, ..self.clone() }
    }

    /// Whether a key is simply the one field of the one site, with room for any index of a table.
    pub(crate) fn is_plain(&self) -> bool {
        matches!(&self.placements[..], [site] if matches!(site[..], [Placement { shift: 0, low: 0, flipped: false, width: ROOMY_BITS.., .. }]))
    }

    #[inline]
    pub(crate) fn site(&self, key: &[u64]) -> usize {
        if self.slots.len() <= 1 { 0 } else { self.tag.read(key) as usize }
    }

    /// The least and the greatest value of each field, as the key holds it. A sum of large ones may have wrapped round.
    pub(crate) fn bounds(&self, site: usize) -> Vec<Option<(i64, i64)>> {
        let is_safe = |&(low, high): &(i64, i64)| self.sums[site].is_empty() || -(1 << 56) < low && high < 1 << 56;
        self.placements[site].iter().map(|place| place.bounds().filter(is_safe)).collect()
    }

    pub(crate) fn fields(&self, site: usize, key: &[u64]) -> Vec<u64> {
        let mut fields = Vec::from_iter(self.placements[site].iter().map(|placement| placement.read(key)));
        self.sums[site].iter().for_each(|sum| sum.undo(&mut fields));
        fields
    }

    /// The key of a state whose fields fit, and already hold their sums.
    pub(crate) fn key(&self, site: usize, fields: &[u64]) -> Vec<u64> {
        let mut key = vec![0; self.words];
        key[self.tag.word] = self.tag.write(site as i64);
        self.placements[site]
            .iter()
            .zip(fields)
            .for_each(|(place, &field)| key[place.word] |= place.write(field as i64));
        key
    }
}

struct Packer<'a> {
    survey: &'a Survey,
    opaque: &'a [bool],
    small: bool,
}

impl Packer<'_> {
    fn needed(&self, slot: usize) -> u32 {
        let range = self.survey.ranges[slot];
        (range.bits().max(if self.opaque[slot] { OPAQUE_BITS } else { 0 }) + range.growth).min(64)
    }

    fn total(&self, slots: &[usize]) -> u32 {
        slots.iter().map(|&slot| self.needed(slot)).sum()
    }

    /// Places `slots`, lowest first, in the low `room` bits of a word, and shares out the bits to spare.
    fn fill(&self, slots: &[usize], word: usize, room: u32, places: &mut [Placement]) {
        let mut widths: Vec<u32> = slots.iter().map(|&slot| self.needed(slot)).collect();
        let is_top = |index: usize| slots[index + 1..].iter().all(|&slot| slot == 0 && self.needed(0) == 0);
        let is_dense = |index: usize| word == 0 && self.total(&slots[..=index]) < DENSE_BITS;
        // A site that the pilot has not met gets no room, so that its first state sends the pilot there.
        let is_known = |index: usize| self.survey.ranges[slots[index]].is_known();
        let loose: Vec<_> = (0..slots.len())
            .filter(|&index| slots[index] != 0 && is_known(index) && (is_top(index) || !is_dense(index)))
            .collect();
        let spare = (room - self.total(slots)) as usize;
        for (turn, &index) in loose.iter().cycle().take(spare).enumerate() {
            let takes = !self.small || turn < loose.len() || is_top(index);
            let most = (self.needed(slots[index]) + MOST_SLACK).max(ROOMY_BITS);
            widths[index] += u32::from(takes && widths[index] < most);
        }
        let mut shift = 0;
        for (&slot, width) in slots.iter().zip(widths) {
            let range = self.survey.ranges[slot];
            let margin = ((1_i128 << width) - (1_i128 << range.bits())) / 2;
            let low = if range.base() == 0 || width == 64 { 0 } else { (i128::from(range.base()) - margin) as i64 };
            let flipped = !self.small && self.survey.order.contains(&(slot, true));
            places[slot] = Placement { word, shift, width, low, flipped };
            shift += width;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_surveyed_state_comes_back_from_its_key() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..3000 {
            let (sites, count) = (random.usize(1..5), random.usize(1..9));
            let mut ranges = vec![Range { min: 0, max: sites as i64 - 1, growth: 0 }];
            for _ in 0..count {
                let most = random.u32(..64);
                let ends = [(); 2].map(|()| random.i64(..) >> random.u32(most..64));
                ranges.push(Range { min: ends[0].min(ends[1]), max: ends[0].max(ends[1]), growth: random.u32(..2) });
            }
            let mut order: Vec<_> = (0..=count).map(|slot| (slot, random.bool())).collect();
            random.shuffle(&mut order);
            let slots: Vec<Vec<_>> = (0..sites).map(|_| (1..=count).filter(|_| random.bool()).collect()).collect();
            let (opaque, tag) = (vec![false; count + 1], Placement::default());
            let wide = Layout {
                slots,
                opaque,
                tag,
                placements: Vec::new(),
                sums: Vec::new(),
                is_packed: false,
                words: 1,
                descending: false,
            };
            let survey = Survey { sums: Vec::new(), ranges, order, descending: random.bool() };
            let layout = wide.packed(&survey, random.bool());
            for (site, slots) in layout.slots.iter().enumerate() {
                let end = |&slot: &usize| if random.bool() { survey.ranges[slot].min } else { survey.ranges[slot].max };
                let fields: Vec<_> = slots.iter().map(end).map(|value| value as u64).collect();
                let key = layout.key(site, &fields);
                assert_eq!((layout.site(&key), layout.fields(site, &key)), (site, fields), "{survey:?} {layout:?}");
            }
        }
    }
}
