//! What generated code works on, and the functions that it calls.

use std::sync::Arc;

use foregone_runtime::{Age, Arena, Mark, Object, Pool, Primitive, Rearrangement, Snapshots, Tag, Value};
use foregone_solve::{Node, Number, Quantity};
use foregone_specialise::ir::Op;
use rustc_hash::FxHashMap;

use crate::Pick;
use crate::build::Build;
use crate::strands::Registers;

/// Rounds of a loop between two polls.
pub(crate) const ROUNDS_PER_POLL: i64 = 1024;
/// The polls within one state after which a loop may be endless.
const MOST_POLLS: u32 = 2048;
/// The handles of the infinities; the others are indices in the pool.
const INFINITY: u64 = 1 << 61;
const NEGATIVE_INFINITY: u64 = INFINITY + 1;
/// The most fractions whose handles a thread remembers.
const MOST_HANDLES: usize = 1 << 14;

/// What generated code returns: a [`Node`], or one of these.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub(crate) struct Status(pub(crate) u64);

impl Status {
    pub(crate) const BUDGET: Self = Self(8);
    /// The fields in [`Context::values`] do not fit the key of the site in [`Context::detail`].
    pub(crate) const OUTGROWN: Self = Self(9);
    /// A short cut does not apply, as when some nimber is not known yet.
    pub(crate) const DECLINED: Self = Self(10);
    /// The compiler had proved that no play gets here.
    pub(crate) const UNREACHABLE: Self = Self(11);
    /// Those from here on ask for the lessons of the [`Executable`](crate::executable::Executable).
    pub(crate) const FIRST_LESSON: Self = Self(16);

    #[inline]
    pub(crate) fn node(self) -> Option<Node> {
        [Node::Chance, Node::Max, Node::Min, Node::Each, Node::Mex, Node::Sum].get(self.0 as usize).copied()
    }
}

/// One thread's working memory. Generated code uses the fields up to the arena's first two.
#[repr(C)]
pub struct Context {
    /// Where the next edge goes, and the end of the room for edges.
    pub(crate) out: *mut u64,
    pub(crate) out_end: *mut u64,
    /// The start of `buffer`, for the operands and results of calls.
    pub(crate) values: *mut Value,
    pub(crate) detail: u64,
    pub(crate) known: *const u32,
    pub(crate) known_len: usize,
    pub(crate) seen: *mut u8,
    /// The options that [`Variant::Ending`](crate::codegen::Variant::Ending) has looked at.
    pub(crate) endings: u64,
    pub(crate) random: u64,
    pub(crate) arena: Arena,

    pub(crate) edges: *mut Vec<u64>,
    pub(crate) polls: u32,
    pub(crate) buffer: Vec<Value>,
    pub(crate) inputs: Vec<u64>,
    pub(crate) build: Arc<Build>,
    pub(crate) registers: Registers,
    mark: Mark,
    snapshots: Snapshots,
    handles: FxHashMap<Value, u64>,
    memo: FxHashMap<u64, Value>,
    /// Those of the next edge.
    picked: Vec<Pick>,
    pub(crate) picks: Vec<Vec<Pick>>,
}

// SAFETY: the pointers lead into the context's own buffers, or are set anew for each call.
unsafe impl Send for Context {}

impl Context {
    pub(crate) fn new(build: &Arc<Build>) -> Self {
        let instructions = build.code().flat_map(|code| &code.graph.blocks).flat_map(|block| &block.code);
        let needs = instructions
            .map(|each| if let Op::Restore(count) = each.op { count as usize } else { each.operands.len() });
        let (mut buffer, arena) = (vec![Value::UNBOUND; needs.max().unwrap_or(0).max(1)], Arena::default());
        Self {
            out: std::ptr::null_mut(),
            out_end: std::ptr::null_mut(),
            values: buffer.as_mut_ptr(),
            detail: 0,
            known: std::ptr::null(),
            known_len: 0,
            seen: std::ptr::null_mut(),
            mark: arena.mark(),
            arena,
            edges: std::ptr::null_mut(),
            polls: 0,
            buffer,
            inputs: Vec::new(),
            build: build.clone(),
            registers: Registers::default(),
            snapshots: Snapshots::default(),
            handles: FxHashMap::default(),
            memo: FxHashMap::default(),
            endings: 0,
            random: 0,
            picked: Vec::new(),
            picks: Vec::new(),
        }
    }

    /// Points `out` at the spare room of `edges`.
    #[inline]
    pub(crate) fn open(&mut self, edges: &mut Vec<u64>) {
        let room = edges.spare_capacity_mut().as_mut_ptr_range();
        (self.out, self.out_end) = (room.start.cast(), room.end.cast());
    }

    /// # Safety
    /// `edges` was opened last, and generated code has written the words up to `out`.
    #[inline]
    pub(crate) unsafe fn close(&self, edges: &mut Vec<u64>) {
        // SAFETY: by the caller's promise.
        unsafe { edges.set_len(self.out.offset_from_unsigned(edges.as_ptr())) };
    }

    /// Whether `bytes` is more than one state may take, which stops the run.
    fn exceeds_memory(&self, bytes: usize) -> bool {
        let exceeds = bytes > self.build.budget.memory() / 2;
        if exceeds {
            self.build.budget.exhaust_memory();
        }
        exceeds
    }
}

/// `value` as a weight or a reward.
pub(crate) fn number(value: Value, pool: &Pool) -> Number {
    let small = value.as_int().and_then(Number::small);
    small.unwrap_or_else(|| match pool.exact(value) {
        Some(exact) => {
            let whole = i64::try_from(exact.numerator()).ok().filter(|_| exact.is_int()).and_then(Number::small);
            whole.unwrap_or_else(|| Number::handle(pool.number_index(&exact)))
        }
        None => Number::handle(if value == Value::infinity(true) { NEGATIVE_INFINITY } else { INFINITY }),
    })
}

pub(crate) fn resolve(handle: u64, pool: &Pool) -> Quantity {
    match handle {
        INFINITY => Quantity::Infinity,
        NEGATIVE_INFINITY => Quantity::NegativeInfinity,
        _ => Quantity::Finite(pool.number_at(handle).clone()),
    }
}

/// A function for generated code. The objects that it is given are live in the context's arena, or frozen.
pub(crate) type Helper = unsafe extern "C" fn(&mut Context, u64, u64) -> u64;

/// The result replaces the first of the values.
pub(crate) extern "C" fn primitive(context: &mut Context, primitive: u64, count: u64) -> u64 {
    context.buffer[0] =
        Primitive::ALL[primitive as usize].apply(&context.buffer[..count as usize], &context.build.pool);
    0
}

pub(crate) extern "C" fn to_number(context: &mut Context, tag: u64, bits: u64) -> u64 {
    if context.handles.len() > MOST_HANDLES {
        context.handles.clear();
    }
    *context.handles.entry(Value { tag, bits }).or_insert_with_key(|&value| number(value, &context.build.pool).word())
}

pub(crate) extern "C" fn to_double(context: &mut Context, tag: u64, bits: u64) -> u64 {
    context.build.pool.double(Value { tag, bits }).unwrap_or(f64::NAN).to_bits()
}

/// Makes room for an edge of `words`. Returns 0 if the budget forbids it.
pub(crate) unsafe extern "C" fn grow_edges(context: &mut Context, words: u64, _: u64) -> u64 {
    // SAFETY: `Executable::run` has opened these edges, and generated code has stored `out` before the call.
    let edges = unsafe {
        let edges = &mut *context.edges;
        context.close(edges);
        edges
    };
    let fits = context.build.budget.admits_options(size_of_val(&edges[..]));
    if fits {
        edges.reserve(words as usize);
    }
    context.open(edges);
    fits.into()
}

/// Returns 0 to go on, or the status to stop with. `long_loop` is the status for a loop that may be endless, or 0.
pub(crate) extern "C" fn poll(context: &mut Context, long_loop: u64, _: u64) -> u64 {
    context.polls = context.polls.saturating_add(1);
    if context.exceeds_memory(context.arena.size()) || context.build.budget.is_stopped() {
        return Status::BUDGET.0;
    }
    if context.polls > MOST_POLLS { long_loop } else { 0 }
}

pub(crate) extern "C" fn refill(context: &mut Context, values: u64, _: u64) -> u64 {
    context.arena.refill(values as usize);
    0
}

/// A new object with the kind and the items of a frozen one.
pub(crate) unsafe extern "C" fn duplicate(context: &mut Context, frozen: u64, young: u64) -> u64 {
    // SAFETY: the original is frozen, and the copy has room for its items.
    unsafe {
        let original = &*std::ptr::with_exposed_provenance::<Object>(frozen as usize);
        let items = original.items();
        let copy = context.arena.object(original.kind, items.len(), 0, if young == 0 { Age::Old } else { Age::Young });
        (*copy).items.copy_from_nonoverlapping(items.as_ptr(), items.len());
        Value::object(copy).bits
    }
}

/// Lets an object be changed. Bit 0 of `how` asks for room for an item, and bit 1 for a way to undo it.
pub(crate) unsafe extern "C" fn prepare(context: &mut Context, object: u64, how: u64) -> u64 {
    let object = std::ptr::with_exposed_provenance_mut(object as usize);
    // SAFETY: the compiler lets only objects of the arena be changed.
    unsafe { context.arena.prepare(object, (how & 1) as usize, how & 2 != 0) };
    0
}

/// The values are a list that is ready to be changed, and perhaps an operand.
pub(crate) unsafe extern "C" fn rearrange(context: &mut Context, how: u64, count: u64) -> u64 {
    let (list, operand) = (context.buffer[0], context.buffer[count as usize - 1]);
    // SAFETY: as for every helper.
    unsafe { Rearrangement::ALL[how as usize].apply(list, operand, &context.build.pool) };
    0
}

pub(crate) extern "C" fn mark(context: &mut Context, _: u64, _: u64) -> u64 {
    context.mark = context.arena.mark();
    0
}

pub(crate) unsafe extern "C" fn undo(context: &mut Context, _: u64, _: u64) -> u64 {
    // SAFETY: every `Undo` follows the `Mark` of its option.
    unsafe { context.arena.undo(context.mark) };
    0
}

pub(crate) unsafe extern "C" fn snapshot(context: &mut Context, roots: u64, _: u64) -> u64 {
    // SAFETY: as for every helper.
    unsafe { context.snapshots.take(&context.buffer[..roots as usize], &context.build.pool) }
}

/// Replaces the first of the values.
pub(crate) unsafe extern "C" fn freeze(context: &mut Context, _: u64, _: u64) -> u64 {
    // SAFETY: as for every helper.
    context.buffer[0] = unsafe { context.snapshots.freeze(context.buffer[0], &context.build.pool) };
    0
}

pub(crate) extern "C" fn restore(context: &mut Context, snapshot: u64, roots: u64) -> u64 {
    context.snapshots.restore(snapshot, &mut context.buffer[..roots as usize], &context.build.pool, &mut context.arena);
    0
}

/// The result is the first of the values.
pub(crate) extern "C" fn recall(context: &mut Context, call: u64, _: u64) -> u64 {
    context.buffer[0] = context.memo.get(&call).copied().unwrap_or(Value::UNBOUND);
    0
}

/// The values are a call and its result.
pub(crate) extern "C" fn remember(context: &mut Context, _: u64, _: u64) -> u64 {
    context.memo.insert(context.buffer[0].bits, context.buffer[1]);
    0
}

/// Notes the label of the option that begins. Its leaves are the values.
pub(crate) unsafe extern "C" fn label(context: &mut Context, label: u64, _: u64) -> u64 {
    let (span, view) = &context.build.labels[label as usize];
    // A leaf that the state has dropped can arrive as a null object.
    let leaf = |var: foregone_specialise::ir::Var| {
        Some(context.buffer[var.index()])
            .filter(|value| value.tag() != Tag::Object || value.bits != 0)
            .unwrap_or(Value::UNBOUND)
    };
    // SAFETY: as for every helper.
    let option = unsafe { context.build.datum(view, &leaf) };
    context.picked.push(Pick { span: *span, option });
    0
}

pub(crate) extern "C" fn note_edge(context: &mut Context, _: u64, _: u64) -> u64 {
    context.picks.push(std::mem::take(&mut context.picked));
    0
}
