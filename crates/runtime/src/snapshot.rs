//! The live part of the heap as one number, equal for heaps that no play can tell apart.

use crate::pool::{Bytes, Frozen};
use crate::{Age, Arena, Object, Pool, TUPLE, Tag, Value};

// A value begins with a byte: a tag, one of these, or a small integer.
const FROZEN: u8 = 9;
const SEEN: u8 = 10;
const FIRST_INTEGER: u8 = 11;

/// A longer constant tuple is kept by its address, so it differs from an equal one that a play built.
const LONGEST_COPIED_TUPLE: u64 = 16;
/// Fewer items than this cost less in every state than as a constant.
const SMALLEST_TABLE: usize = 128;

/// Working memory for taking and restoring snapshots.
#[derive(Default)]
pub struct Snapshots {
    bytes: Vec<u8>,
    /// Objects in the order of their first visit. Their items follow in that order, so that nothing recurses.
    objects: Vec<*mut Object>,
}

// SAFETY: the pointers are used only within one call.
unsafe impl Send for Snapshots {}

impl Snapshots {
    /// Numbers everything that `roots` reach. Which objects are shared is part of it.
    ///
    /// # Safety
    /// Every object reached is frozen, or live and used by this thread alone.
    pub unsafe fn take(&mut self, roots: &[Value], pool: &Pool) -> u64 {
        self.bytes.clear();
        self.objects.clear();
        let mut next = 0;
        let mut items = roots;
        // SAFETY: by the caller's promise. Only the notes of objects that are not frozen are written.
        unsafe {
            loop {
                items.iter().for_each(|&item| self.write(item));
                let Some(&object) = self.objects.get(next) else { break };
                items = std::slice::from_raw_parts((*object).items, (*object).len as usize);
                next += 1;
            }
            for &object in self.objects.iter().filter(|&&object| (*object).kind != TUPLE) {
                (*object).note = 0;
            }
        }
        pool.snapshots.intern(&self.bytes[..], |bytes| Bytes(bytes.into()))
    }

    #[inline]
    unsafe fn write(&mut self, value: Value) {
        if value.tag == Tag::Int as u64 && value.bits <= u64::from(u8::MAX - FIRST_INTEGER) {
            return self.bytes.push(FIRST_INTEGER + value.bits as u8);
        }
        if value.tag() != Tag::Object {
            self.bytes.push(value.tag as u8);
            if value.tag() == Tag::Ratio {
                self.write_number(value.tag >> 8);
            }
            return self.write_number(value.bits << 1 ^ (value.bits as i64 >> 63) as u64);
        }
        let pointer = value.pointer();
        // SAFETY: as for `take`.
        let object = unsafe { pointer.read() };
        if object.age == Age::Frozen && (object.kind != TUPLE || object.len > LONGEST_COPIED_TUPLE) {
            self.bytes.push(FROZEN);
            self.write_number(value.bits);
        } else if object.kind != TUPLE && object.note != 0 {
            self.bytes.push(SEEN);
            self.write_number(u64::from(object.note - 1));
        } else {
            self.objects.push(pointer);
            if object.kind != TUPLE {
                // SAFETY: the object is not frozen.
                unsafe { (*pointer).note = self.objects.len() as u32 };
            }
            self.bytes.push(Tag::Object as u8);
            self.write_number(object.kind.into());
            self.write_number(object.len);
        }
    }

    #[inline]
    fn write_number(&mut self, mut number: u64) {
        while number >= 0x80 {
            self.bytes.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.bytes.push(number as u8);
    }

    /// Builds the objects of `snapshot` in `arena`, and sets `roots`, which are as many as were given to `take`.
    pub fn restore(&mut self, snapshot: u64, roots: &mut [Value], pool: &Pool, arena: &mut Arena) {
        self.rebuild(snapshot, roots, pool, arena, Age::Old);
    }

    /// `value`, or if it is a large object, a frozen copy of all that it leads to. Equal objects get the same copy.
    ///
    /// # Safety
    /// As for [`Snapshots::take`].
    pub unsafe fn freeze(&mut self, value: Value, pool: &Pool) -> Value {
        // SAFETY: by the caller's promise.
        if unsafe { weigh(value, pool, SMALLEST_TABLE) } < SMALLEST_TABLE {
            return value;
        }
        // SAFETY: likewise.
        let snapshot = unsafe { self.take(&[value], pool) };
        let Frozen { arena, copies } = &mut *pool.frozen();
        *copies.entry(snapshot).or_insert_with(|| {
            let mut root = [Value::UNBOUND];
            self.rebuild(snapshot, &mut root, pool, arena, Age::Frozen);
            root[0]
        })
    }

    #[inline]
    fn rebuild(&mut self, snapshot: u64, roots: &mut [Value], pool: &Pool, arena: &mut Arena, age: Age) {
        let mut bytes = &pool.snapshots.get(snapshot).0[..];
        self.objects.clear();
        for root in roots {
            *root = self.read(&mut bytes, arena, age);
        }
        let mut next = 0;
        while let Some(&object) = self.objects.get(next) {
            // SAFETY: `read` made the object, with room for its `len` items.
            unsafe {
                for index in 0..(*object).len as usize {
                    (*object).items.add(index).write(self.read(&mut bytes, arena, age));
                }
            }
            next += 1;
        }
    }

    #[inline]
    fn read(&mut self, bytes: &mut &[u8], arena: &mut Arena, age: Age) -> Value {
        match read_byte(bytes) {
            byte @ FIRST_INTEGER.. => Value::int((byte - FIRST_INTEGER).into()),
            FROZEN => Value::new(Tag::Object, read_number(bytes)),
            SEEN => Value::object(self.objects[read_number(bytes) as usize]),
            tag if tag == Tag::Object as u8 => {
                let (kind, len) = (read_number(bytes) as u32, read_number(bytes) as usize);
                let object = arena.object(kind, len, 0, age);
                self.objects.push(object);
                Value::object(object)
            }
            tag => {
                let denominator = if tag == Tag::Ratio as u8 { read_number(bytes) } else { 0 };
                let folded = read_number(bytes);
                Value { tag: u64::from(tag) | denominator << 8, bits: folded >> 1 ^ (folded & 1).wrapping_neg() }
            }
        }
    }
}

/// The number of items in the objects that `value` leads to, other than frozen ones, or any number from `most` on.
unsafe fn weigh(value: Value, pool: &Pool, most: usize) -> usize {
    // SAFETY: promised to `freeze`.
    let Some(object) = unsafe { pool.object(value) }.filter(|object| object.age != Age::Frozen) else { return 0 };
    let mut total = object.items().len();
    for &item in object.items() {
        if total >= most {
            break;
        }
        // SAFETY: as above.
        total += unsafe { weigh(item, pool, most - total) };
    }
    total
}

#[inline]
fn read_byte(bytes: &mut &[u8]) -> u8 {
    let byte = bytes[0];
    *bytes = &bytes[1..];
    byte
}

#[inline]
fn read_number(bytes: &mut &[u8]) -> u64 {
    let (mut number, mut shift) = (0, 0);
    loop {
        let byte = read_byte(bytes);
        number |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return number;
        }
        shift += 7;
    }
}
