//! Objects in the arena.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{self as clif, InstBuilder};
use foregone_runtime::{Age, Arena, LIST, Object, TUPLE, Tags, Value};
use foregone_specialise::ir::{Operand, Var};

use super::{Emitter, MEMORY};
use crate::context::{self, Context};

/// Room in a new list for items to come.
const SPARE_ITEMS: usize = 16;
/// With more constant items than this, an object is copied from a frozen one.
const MOST_WRITTEN: usize = 16;
const NEXT: usize = offset_of!(Context, arena) + offset_of!(Arena, next);
const END: usize = offset_of!(Context, arena) + offset_of!(Arena, end);

impl Emitter<'_> {
    fn half(&mut self, object: clif::Value, offset: usize) -> clif::Value {
        self.builder.ins().uload32(MEMORY, object, offset as i32)
    }

    fn store_half(&mut self, half: u32, object: clif::Value, offset: usize) {
        let half = self.builder.ins().iconst(I32, i64::from(half));
        self.store(half, object, offset);
    }

    pub(super) fn is_kind(&mut self, operand: Operand, kind: u32) -> clif::Value {
        let (is_object, bits) = (self.has_tag(operand, Tags::OBJECT), self.bits(operand));
        // In place of a scalar, the context is something that can be read.
        let readable = self.builder.ins().select(is_object, bits, self.context);
        let own = self.half(readable, offset_of!(Object, kind));
        let same = self.builder.ins().icmp_imm_u(IntCC::Equal, own, i64::from(kind));
        let same = self.builder.ins().uextend(I64, same);
        self.builder.ins().band(same, is_object)
    }

    pub(super) fn new_object(&mut self, kind: u32, items: &[Operand]) -> clif::Value {
        if items.iter().filter(|item| item.constant().is_some()).count() > MOST_WRITTEN {
            return self.copy_object(kind, items);
        }
        let capacity = items.len() + if kind == LIST { SPARE_ITEMS } else { 0 };
        let size = Object::HEADER + capacity;
        let bytes = (size * size_of::<Value>()) as i64;
        let (next, end) = (self.field(NEXT), self.field(END));
        let after = self.builder.ins().iadd_imm_u(next, bytes);
        let full = self.builder.ins().icmp(IntCC::UnsignedGreaterThan, after, end);
        self.rarely(full, |emitter| _ = emitter.call_with(context::refill, size as u64, 0));

        let object = self.field(NEXT);
        let after = self.builder.ins().iadd_imm_u(object, bytes);
        self.store(after, self.context, NEXT);
        let (first, len) =
            (self.builder.ins().iadd_imm_u(object, size_of::<Object>() as i64), self.constant(items.len() as u64));
        self.store(first, object, offset_of!(Object, items));
        self.store(len, object, offset_of!(Object, len));
        self.store_half(capacity as u32, object, offset_of!(Object, capacity));
        self.store_half(kind, object, offset_of!(Object, kind));
        self.store_half(if self.in_option { Age::Young } else { Age::Old } as u32, object, offset_of!(Object, age));
        self.store_half(0, object, offset_of!(Object, note));
        self.store_values(items, first);
        object
    }

    fn copy_object(&mut self, kind: u32, items: &[Operand]) -> clif::Value {
        let pool = &self.plan.build.pool;
        let constants: Vec<_> = items.iter().map(|item| item.constant().unwrap_or(Value::UNBOUND)).collect();
        let original = pool.freeze(kind, items.len(), 0);
        // SAFETY: it has just been made, with this length.
        unsafe { pool.fill(original, &constants) };
        let object = self.call_with(context::duplicate, original.bits, self.in_option.into());
        for (index, &item) in items.iter().enumerate().filter(|(_, item)| item.constant().is_none()) {
            let index = self.constant(index as u64);
            let address = self.address(object, index);
            self.store_values(&[item], address);
        }
        object
    }

    pub(super) fn len(&mut self, object: Operand) -> clif::Value {
        let object = self.bits(object);
        self.load(object, offset_of!(Object, len))
    }

    fn address(&mut self, object: clif::Value, index: clif::Value) -> clif::Value {
        let items = self.load(object, offset_of!(Object, items));
        let offset = self.builder.ins().ishl_imm_u(index, i64::from(size_of::<Value>().ilog2()));
        self.builder.ins().iadd(items, offset)
    }

    pub(super) fn load_item(&mut self, to: Var, object: Operand, index: Operand) {
        let (object, index) = (self.bits(object), self.bits(index));
        let address = self.address(object, index);
        self.load_value(to, address, 0);
    }

    /// The object, made ready for a change that may `grow` it.
    pub(super) fn changing(&mut self, object: Operand, grow: bool) -> clif::Value {
        let object = self.bits(object);
        let old = self.in_option.then(|| {
            let age = self.half(object, offset_of!(Object, age));
            self.builder.ins().icmp_imm_u(IntCC::Equal, age, Age::Old as i64)
        });
        let full = grow.then(|| {
            let (len, capacity) =
                (self.load(object, offset_of!(Object, len)), self.half(object, offset_of!(Object, capacity)));
            self.builder.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, len, capacity)
        });
        if let Some(unready) = old.into_iter().chain(full).reduce(|old, full| self.builder.ins().bor(old, full)) {
            self.rarely(unready, |emitter| {
                let how = emitter.constant(u64::from(grow) | u64::from(emitter.in_option) << 1);
                emitter.call(context::prepare, object, how);
            });
        }
        object
    }

    pub(super) fn store_item(&mut self, object: Operand, index: Operand, item: Operand) {
        let (object, index) = (self.changing(object, false), self.bits(index));
        let address = self.address(object, index);
        self.store_values(&[item], address);
    }

    pub(super) fn push(&mut self, list: Operand, item: Operand) {
        let list = self.changing(list, true);
        let len = self.load(list, offset_of!(Object, len));
        let (address, longer) = (self.address(list, len), self.builder.ins().iadd_imm_u(len, 1));
        self.store_values(&[item], address);
        self.store(longer, list, offset_of!(Object, len));
    }

    pub(super) fn truncate(&mut self, list: Operand, len: Operand) {
        let (list, len) = (self.changing(list, false), self.bits(len));
        self.store(len, list, offset_of!(Object, len));
    }

    pub(super) fn seal(&mut self, list: Operand) -> clif::Value {
        let list = self.changing(list, false);
        self.store_half(TUPLE, list, offset_of!(Object, kind));
        list
    }
}
