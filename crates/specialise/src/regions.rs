//! Types. A region is the set of objects made at one place, with the types of all that is ever stored in them.

use foregone_runtime::Tags;
use rustc_hash::FxHashMap;

use crate::kinds::KindId;
use crate::lessons::Origin;

pub(crate) type RegionId = u32;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Type {
    pub(crate) tags: Tags,
    /// The number of a set of regions; 0 is the empty set.
    pub(crate) objects: u32,
}

impl From<Tags> for Type {
    fn from(tags: Tags) -> Self {
        Self { tags, objects: 0 }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Region {
    pub(crate) origin: Origin,
    pub(crate) kind: KindId,
    /// The number of items, if it is fixed. Each then has its own type in `slots`; otherwise they share one.
    pub(crate) len: Option<usize>,
    pub(crate) slots: Vec<Type>,
    /// Some of its objects are constants.
    pub(crate) frozen: bool,
    /// The earliest time at which the compiler relied on `slots`.
    pub(crate) read: usize,
    /// The type of its own objects.
    pub(crate) alone: Type,
}

pub(crate) struct Regions {
    regions: Vec<Region>,
    ids: FxHashMap<(Origin, KindId, Option<usize>), RegionId>,
    pub(crate) sets: Vec<Vec<RegionId>>,
    set_ids: FxHashMap<Vec<RegionId>, u32>,
}

impl Default for Regions {
    fn default() -> Self {
        let set_ids = [(Vec::new(), 0)].into_iter().collect();
        Self { regions: Vec::new(), ids: FxHashMap::default(), sets: vec![Vec::new()], set_ids }
    }
}

impl Regions {
    pub(crate) fn id(&mut self, origin: Origin, kind: KindId, len: Option<usize>) -> RegionId {
        if let Some(&id) = self.ids.get(&(origin, kind, len)) {
            return id;
        }
        let id = self.regions.len() as RegionId;
        let (alone, slots) = (self.of(Tags::EMPTY, vec![id]), vec![Type::default(); len.unwrap_or(1)]);
        self.regions.push(Region { origin, kind, len, slots, frozen: false, read: usize::MAX, alone });
        self.ids.insert((origin, kind, len), id);
        id
    }

    pub(crate) fn get(&self, id: RegionId) -> &Region {
        &self.regions[id as usize]
    }

    pub(crate) fn get_mut(&mut self, id: RegionId) -> &mut Region {
        &mut self.regions[id as usize]
    }

    pub(crate) fn members(&self, of: Type) -> impl Iterator<Item = &Region> + Clone {
        self.sets[of.objects as usize].iter().map(|&id| self.get(id))
    }

    pub(crate) fn ids(&self, of: Type) -> Vec<RegionId> {
        self.sets[of.objects as usize].clone()
    }

    /// Forgets what held for one attempt alone.
    pub(crate) fn restart(&mut self) {
        for region in &mut self.regions {
            (region.frozen, region.read) = (false, usize::MAX);
        }
    }

    /// `regions` is sorted.
    fn of(&mut self, scalars: Tags, regions: Vec<RegionId>) -> Type {
        let tags = if regions.is_empty() { scalars - Tags::OBJECT } else { scalars | Tags::OBJECT };
        let objects = *self.set_ids.entry(regions).or_insert_with_key(|regions| {
            self.sets.push(regions.clone());
            self.sets.len() as u32 - 1
        });
        Type { tags, objects }
    }

    pub(crate) fn join(&mut self, a: Type, b: Type) -> Type {
        if a.objects == b.objects || a.objects == 0 || b.objects == 0 {
            return Type { tags: a.tags | b.tags, objects: a.objects.max(b.objects) };
        }
        let mut regions = [self.ids(a), self.ids(b)].concat();
        regions.sort_unstable();
        regions.dedup();
        self.of(a.tags | b.tags, regions)
    }

    /// The part of a type with the given tags.
    pub(crate) fn with_tags(of: Type, tags: Tags) -> Type {
        Type { tags: of.tags & tags, objects: if tags.meets(Tags::OBJECT) { of.objects } else { 0 } }
    }

    /// The objects of one kind, and the rest of the type.
    pub(crate) fn divide(&mut self, of: Type, kind: KindId) -> (Type, Type) {
        let (inside, outside) = self.ids(of).into_iter().partition(|&id| self.get(id).kind == kind);
        (self.of(Tags::EMPTY, inside), self.of(of.tags, outside))
    }

    /// The type of the item at `index`, or of any item.
    pub(crate) fn read(&mut self, of: Type, index: Option<usize>, time: usize) -> Type {
        let mut result = Type::default();
        for id in self.ids(of) {
            let region = self.get_mut(id);
            region.read = region.read.min(time);
            for slot in Self::slots(region, index) {
                result = self.join(result, self.get(id).slots[slot]);
            }
        }
        result
    }

    /// Adds `item` to what can be read. Returns the time of the earliest reading that this makes wrong.
    pub(crate) fn write(&mut self, of: Type, index: Option<usize>, item: Type) -> Option<usize> {
        let mut outdated = usize::MAX;
        for id in self.ids(of) {
            for slot in Self::slots(self.get(id), index) {
                let joined = self.join(self.get(id).slots[slot], item);
                let region = self.get_mut(id);
                if std::mem::replace(&mut region.slots[slot], joined) != joined {
                    outdated = outdated.min(std::mem::replace(&mut region.read, usize::MAX));
                }
            }
        }
        (outdated != usize::MAX).then_some(outdated)
    }

    fn slots(region: &Region, index: Option<usize>) -> std::ops::Range<usize> {
        match (region.len, index) {
            (Some(len), Some(index)) => index..len.min(index + 1),
            _ => 0..region.slots.len(),
        }
    }
}
