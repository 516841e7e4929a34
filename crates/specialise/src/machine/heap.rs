//! Objects, wherever they are: frozen in the pool, virtual, or in memory at run time.

use std::ops::Range;
use std::rc::Rc;

use foregone_runtime::{IntOp, Object, Rearrangement, TUPLE, Tags, Value};

use super::{Flow, Machine, Stop};
use crate::Lesson;
use crate::ir::{Op, Operand, Place};
use crate::kinds::{KindId, LIST};
use crate::lessons::Origin;
use crate::regions::{RegionId, Type};
use crate::state::{Val, Virtual};

/// The longest list or tuple that is kept in scalars.
pub(super) const LONGEST_VIRTUAL: usize = 64;
/// The longest tuple that has a type for each item, and is taken apart as soon as it is loaded.
pub(super) const LONGEST_RECORD: usize = 16;
/// The most leaves of a constant tuple that is not frozen.
const MOST_LEAVES: usize = 40;
/// How deep tuples in tuples are taken apart.
const DEEPEST_RECORD: usize = 3;
/// The longest list that set-up may make.
const LONGEST_LIST: usize = 1 << 21;

impl<'a> Machine<'a> {
    pub(super) fn frozen(&self, value: Value) -> Option<&'a Object> {
        // SAFETY: the only objects among the compiler's constants are those that it froze in this pool.
        unsafe { self.pool.object(value) }
    }

    pub(super) fn constant_type(&self, value: Value) -> Type {
        self.frozen(value).map_or(Tags::of(value.tag()).into(), |object| self.regions.get(object.note).alone)
    }

    pub(super) fn region(&mut self, origin: Origin, kind: KindId, len: usize) -> RegionId {
        let varies = kind == LIST || kind == TUPLE && len > LONGEST_RECORD;
        self.regions.id(origin, kind, (!varies).then_some(len))
    }

    /// The frozen object of a kind that never changes.
    pub(super) fn intern(&mut self, kind: KindId, items: Vec<Value>) -> Value {
        let key = (kind, items);
        if let Some(&value) = self.interned.get(&key) {
            return value;
        }
        // Objects whose items have the same types share a region, so that its types never change.
        let mut types: Vec<_> = key.1.iter().map(|&item| self.constant_type(item)).collect();
        if kind == TUPLE && types.len() > LONGEST_RECORD {
            types = vec![types.iter().fold(Type::default(), |all, &item| self.regions.join(all, item))];
        }
        let hash = |origin: Origin, of: &Type| origin.then(u64::from(of.objects) << 16 | u64::from(of.tags.0));
        let region = self.region(types.iter().fold(Origin::default(), hash), kind, key.1.len());
        self.regions.get_mut(region).slots = types;
        let value = self.pool.freeze(kind, key.1.len(), region);
        // SAFETY: the object has just been made, with this length.
        unsafe { self.pool.fill(value, &key.1) };
        self.interned.insert(key, value);
        value
    }

    /// `val` as one constant, if all of it is known and immutable.
    pub(super) fn as_constant(&mut self, val: &Val) -> Option<Value> {
        let Val::Tuple(items) = val else { return val.constant() };
        let items = items.iter().map(|item| self.as_constant(item)).collect::<Option<_>>()?;
        Some(self.intern(TUPLE, items))
    }

    /// `val` as generated code holds it.
    pub(super) fn in_memory(&mut self, val: &Val) -> Flow<(Operand, Type)> {
        self.in_memory_from(val, None)
    }

    fn in_memory_from(&mut self, val: &Val, origin: Option<Origin>) -> Flow<(Operand, Type)> {
        if let Some(value) = self.as_constant(val) {
            return Ok((Operand::Const(value), self.constant_type(value)));
        }
        match val {
            Val::Dyn(var, of) => Ok((Operand::Var(*var), *of)),
            Val::Virtual(id) => Err(self.learn_of(Lesson::Heap, self.state.objects[*id].origin)),
            Val::Tuple(items) => {
                let boxed = self.allocate(origin.unwrap_or_else(|| self.origin()), TUPLE, items)?;
                self.in_memory(&boxed)
            }
            Val::Const(_) | Val::Pinned(_) => Err(Stop::Ended),
        }
    }

    fn in_memory_val(&mut self, val: &Val, origin: Origin) -> Flow<(Val, Type)> {
        Ok(match self.in_memory_from(val, Some(origin))? {
            (Operand::Var(var), of) => (Val::Dyn(var, of), of),
            (Operand::Const(value), of) => (Val::Const(value), of),
        })
    }

    /// `val` as a single leaf.
    pub(super) fn boxed(&mut self, val: &Val) -> Flow<Val> {
        Ok(self.in_memory_val(val, self.origin())?.0)
    }

    /// Makes an object in memory.
    pub(super) fn allocate(&mut self, origin: Origin, kind: KindId, items: &[Val]) -> Flow<Val> {
        if self.setting_up {
            return Err(Stop::Dynamic);
        }
        let region = self.region(origin, kind, items.len());
        let of = self.regions.get(region).alone;
        let mut stored = Vec::new();
        for (index, item) in items.iter().enumerate() {
            let (item, item_type) =
                self.in_memory_val(item, origin.then(if kind == LIST { 0 } else { index as u64 }))?;
            self.record(of, Some(index), item_type)?;
            stored.push(item);
        }
        self.compute(Op::New(kind, self.place(of, None)), &stored.iter().collect::<Vec<_>>(), of)
    }

    /// Notes that objects of a type can hold `item`.
    pub(super) fn record(&mut self, of: Type, index: Option<usize>, item: Type) -> Flow {
        self.regions.write(of, index, item).map_or(Ok(()), |time| Err(Stop::Back(time.min(self.merges.time()))))
    }

    /// Makes an object, virtual if it can be.
    pub(super) fn make(&mut self, kind: KindId, items: Vec<Val>) -> Flow<Val> {
        self.make_at(self.origin().then(kind.into()), kind, items)
    }

    pub(super) fn make_at(&mut self, origin: Origin, kind: KindId, items: Vec<Val>) -> Flow<Val> {
        if !self.setting_up {
            if self.lessons.has(Lesson::Heap(origin)) || kind == LIST && items.len() > LONGEST_VIRTUAL {
                return self.allocate(origin, kind, &items);
            }
            let time = self.merges.time();
            self.births.entry(origin).and_modify(|born| *born = time.min(*born)).or_insert(time);
        }
        self.state.objects.push(Rc::new(Virtual { kind, origin, items, unrolling: None }));
        Ok(Val::Virtual(self.state.objects.len() - 1))
    }

    /// Makes an object that never changes, and whose identity doesn't matter.
    pub(super) fn make_immutable(&mut self, kind: KindId, items: Vec<Val>) -> Flow<Val> {
        match items.iter().map(|item| self.as_constant(item)).collect() {
            Some(items) => Ok(Val::Const(self.intern(kind, items))),
            None => self.make(kind, items),
        }
    }

    pub(super) fn tuple(&mut self, items: Vec<Val>) -> Flow<Val> {
        let (len, tuple) = (items.len(), Val::Tuple(items.into()));
        let size = weight(&tuple, 4 * LONGEST_VIRTUAL);
        if (len > LONGEST_RECORD || size > MOST_LEAVES)
            && let Some(value) = self.as_constant(&tuple)
        {
            return Ok(Val::Const(value));
        }
        if !self.setting_up && (len > LONGEST_VIRTUAL || size > 4 * LONGEST_VIRTUAL) {
            return self.boxed(&tuple);
        }
        Ok(tuple)
    }

    /// Takes a short tuple apart.
    pub(super) fn unbox(&mut self, val: Val) -> Flow<Val> {
        self.unbox_to(val, DEEPEST_RECORD)
    }

    fn unbox_to(&mut self, val: Val, depth: usize) -> Flow<Val> {
        let is_boxed = depth > 0 && !matches!(val, Val::Tuple(_)) && self.kind(&val) == Some(TUPLE);
        let Some(len) = is_boxed.then(|| self.fixed_len(&val)).flatten().filter(|&len| len <= LONGEST_RECORD) else {
            return Ok(val);
        };
        let item = |index| self.load_boxed(&val, index).and_then(|item| self.unbox_to(item, depth - 1));
        Ok(Val::Tuple((0..len).map(item).collect::<Flow<_>>()?))
    }

    pub(super) fn place(&self, of: Type, index: Option<usize>) -> Place {
        let fixed = self.regions.members(of).all(|region| region.len.is_some());
        Place { objects: of.objects, slot: index.filter(|_| fixed).map(|index| index as u32) }
    }

    pub(super) fn fixed_len(&self, object: &Val) -> Option<usize> {
        match object {
            Val::Tuple(items) => Some(items.len()),
            Val::Virtual(id) => Some(self.state.objects[*id].items.len()),
            Val::Const(value) => self.frozen(*value).map(|object| object.len as usize),
            Val::Dyn(_, of) => {
                let mut lens = self.regions.members(*of).map(|region| region.len);
                lens.next()?.filter(|&first| lens.all(|len| len == Some(first)))
            }
            Val::Pinned(_) => None,
        }
    }

    pub(super) fn len(&mut self, object: &Val) -> Flow<Val> {
        if let Some(len) = self.fixed_len(object) {
            return Ok(Val::int(len as i64));
        }
        let of = self.in_memory(object)?.1;
        self.compute(Op::Len(self.place(of, None)), &[object], Tags::INT)
    }

    /// All the items, if their number is known.
    pub(super) fn items(&mut self, object: &Val) -> Flow<Option<Vec<Val>>> {
        self.fixed_len(object).map(|len| (0..len).map(|index| self.load(object, index)).collect()).transpose()
    }

    pub(super) fn load(&mut self, object: &Val, index: usize) -> Flow<Val> {
        let item = self.load_boxed(object, index)?;
        self.unbox(item)
    }

    fn load_boxed(&mut self, object: &Val, index: usize) -> Flow<Val> {
        let item = match object {
            Val::Tuple(items) => items.get(index).cloned(),
            Val::Virtual(id) => self.state.objects[*id].items.get(index).cloned(),
            Val::Const(value) => {
                self.frozen(*value).and_then(|object| object.items().get(index)).copied().map(Val::Const)
            }
            _ => return self.load_from_memory(object, &Val::int(index as i64)),
        };
        Ok(item.map_or(Val::UNBOUND, |item| item.constant().map_or(item, Val::Const)))
    }

    /// `index` is in range.
    pub(super) fn load_from_memory(&mut self, object: &Val, index: &Val) -> Flow<Val> {
        let (of, slot) = (self.in_memory(object)?.1, index.as_int().map(|index| index as usize));
        let item = self.regions.read(of, slot, self.merges.time());
        self.compute(Op::Load(self.place(of, slot)), &[object, index], item)
    }

    /// The type of `object`, which is about to change, if only by `growing`.
    fn changing(&mut self, object: &Val, growing: bool) -> Flow<Type> {
        let (of, origins) = (self.in_memory(object)?.1, self.origins(object));
        if growing { &mut self.observations.grown } else { &mut self.observations.altered }.extend(origins);
        let constants: Vec<_> =
            self.regions.members(of).filter(|region| region.frozen).map(|region| region.origin).collect();
        constants.into_iter().map(|origin| self.learn(Lesson::Mutable(origin), 0)).last().map_or(Ok(of), Err)
    }

    pub(super) fn store(&mut self, object: &Val, index: usize, item: Val) -> Flow {
        let &Val::Virtual(id) = object else { return self.store_in_memory(object, &Val::int(index as i64), &item) };
        let items = &mut self.state.object_mut(id).items;
        if index >= items.len() {
            items.resize(index + 1, Val::UNBOUND);
        }
        items[index] = item;
        Ok(())
    }

    /// `index` is in range.
    pub(super) fn store_in_memory(&mut self, object: &Val, index: &Val, item: &Val) -> Flow {
        let (of, slot) = (self.changing(object, false)?, index.as_int().map(|index| index as usize));
        let (item, item_type) = self.in_memory_val(item, self.origin())?;
        self.record(of, slot, item_type)?;
        self.perform(Op::Store(self.place(of, slot)), &[object, index, &item])
    }

    pub(super) fn push(&mut self, list: &Val, item: Val) -> Flow {
        if let &Val::Virtual(id) = list
            && self.state.objects[id].items.len() < if self.setting_up { LONGEST_LIST } else { LONGEST_VIRTUAL }
        {
            self.state.object_mut(id).items.push(item);
            return Ok(());
        }
        let of = self.changing(list, true)?;
        let (item, item_type) = self.in_memory_val(&item, self.origin())?;
        self.record(of, None, item_type)?;
        self.perform(Op::Push(self.place(of, None)), &[list, &item])
    }

    /// In set-up, puts `times` copies of the items of `more` in `range` of `list`. Returns whether it could.
    pub(super) fn splice(&mut self, list: &Val, range: Range<usize>, more: &Val, times: usize) -> Flow<bool> {
        let (&Val::Virtual(id), Some(LIST), Some(LIST | TUPLE)) = (list, self.kind(list), self.kind(more)) else {
            return Ok(false);
        };
        let (Some(more), len) = (self.items(more)?, self.state.objects[id].items.len()) else { return Ok(false) };
        let added = more.len().saturating_mul(times);
        if added.saturating_add(len) > LONGEST_LIST || range.start > range.end || range.end > len {
            return Ok(false);
        }
        self.steps += (added + (len - range.end) / 8) / 8;
        self.state.object_mut(id).items.splice(range, (0..added).map(|index| more[index % more.len()].clone()));
        Ok(true)
    }

    /// Shortens `list` to `len` items, if it has more.
    pub(super) fn truncate(&mut self, list: &Val, len: &Val) -> Flow {
        if let (&Val::Virtual(id), Some(len)) = (list, len.as_int()) {
            self.state.object_mut(id).items.truncate(len.max(0) as usize);
            return Ok(());
        }
        let of = self.changing(list, false)?;
        let (old, len) = (self.len(list)?, self.word(IntOp::Max, len, &Val::int(0))?);
        let len = self.word(IntOp::Min, &old, &len)?;
        self.perform(Op::Truncate(self.place(of, None)), &[list, &len])
    }

    pub(super) fn rearrange(&mut self, how: Rearrangement, list: &Val, operand: Option<&Val>) -> Flow {
        let of = self.changing(list, false)?;
        self.perform(Op::Rearrange(self.place(of, None), how), &[list].into_iter().chain(operand).collect::<Vec<_>>())
    }

    /// Whether a type has only numbers, only strings, or only tuples with such items, which always have an order.
    pub(super) fn is_plain(&mut self, of: Type, depth: usize) -> bool {
        if of.tags != Tags::OBJECT || depth == 0 {
            return of.tags.within(Tags::NUMBER) || of.tags == Tags::STR;
        }
        let tuples = self.regions.members(of).all(|region| region.kind == TUPLE);
        let slots = self.regions.members(of).map(|region| region.slots.len()).max().unwrap_or(0);
        tuples
            && (0..slots).all(|slot| {
                let item = self.regions.read(of, Some(slot), self.merges.time());
                self.is_plain(item, depth - 1)
            })
    }

    /// The tuple of the items of `list`, which is not used again.
    pub(super) fn seal(&mut self, list: &Val) -> Flow<Val> {
        if let Some(items) = self.items(list)? {
            return self.tuple(items);
        }
        let of = self.changing(list, false)?;
        let item = self.regions.read(of, None, self.merges.time());
        let region = self.regions.id(self.origin(), TUPLE, None);
        let tuple = self.regions.get(region).alone;
        self.record(tuple, None, item)?;
        self.compute(Op::Seal(self.place(of, None)), &[list], tuple)
    }

    /// For each set of regions, a number that it shares with every set that the graph may confuse it with.
    pub(super) fn aliases(&self) -> Vec<u32> {
        let sets = &self.regions.sets;
        let mut parents: Vec<u32> = (0..=sets.iter().flatten().copied().max().unwrap_or(0)).collect();
        let find = |parents: &mut Vec<u32>, mut region: u32| {
            while parents[region as usize] != region {
                parents[region as usize] = parents[parents[region as usize] as usize];
                region = parents[region as usize];
            }
            region
        };
        for pair in sets.iter().flat_map(|set| set.windows(2)) {
            let root = find(&mut parents, pair[0]);
            parents[root as usize] = find(&mut parents, pair[1]);
        }
        sets.iter().map(|set| set.first().map_or(0, |&region| find(&mut parents, region))).collect()
    }
}

/// The number of tuples and leaves in `val`, or any number above `most`.
fn weight(val: &Val, most: usize) -> usize {
    let Val::Tuple(items) = val else { return 1 };
    let mut total = 1;
    for item in items.iter() {
        if total > most {
            break;
        }
        total += weight(item, most - total);
    }
    total
}
