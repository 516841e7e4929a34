//! Changes to a whole list. They are single operations, so that the compiler knows what they make of its order.

use std::cmp::Ordering;

use crate::{Age, Pool, Value, number};

/// How deep objects are compared. Deeper ones are taken as equal.
const DEEPEST: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u32)]
pub enum Rearrangement {
    /// In Python's order, for numbers, strings and tuples of those. Anything else goes in some fixed order.
    Sort,
    /// Sorts the items before the operand.
    SortBefore,
    /// Takes out the first item that is equal to the operand, as `Sort` compares.
    RemoveEqual,
    RemoveAt,
    /// Unbinds the items before the operand.
    Forget,
    /// Lowers the integers above the operand to it.
    AtMost,
    AtLeast,
}

impl Rearrangement {
    pub const ALL: [Self; 7] =
        [Self::Sort, Self::SortBefore, Self::RemoveEqual, Self::RemoveAt, Self::Forget, Self::AtMost, Self::AtLeast];

    /// A frozen list is left as it is: a state may hold one where it could also hold a list that is kept sorted.
    ///
    /// # Safety
    /// `list` is frozen or this thread may change it, and every object that it or `operand` leads to is live.
    pub unsafe fn apply(self, list: Value, operand: Value, pool: &Pool) {
        let list = list.pointer();
        // SAFETY: by the caller's promise.
        if unsafe { (*list).age } == Age::Frozen {
            return;
        }
        // SAFETY: by the caller's promise. A comparison never looks into the list itself.
        let items = unsafe { std::slice::from_raw_parts_mut((*list).items, (*list).len as usize) };
        // SAFETY: by the caller's promise.
        let order = |a: &Value, b: &Value| unsafe { compare(*a, *b, Value::object(list), pool, DEEPEST) };
        let before = usize::try_from(operand.bits as i64).map_or(0, |end| end.min(items.len()));
        let place = match self {
            Self::Sort => return sort(items, order),
            Self::SortBefore => return sort(&mut items[..before], order),
            Self::Forget => return items[..before].fill(Value::UNBOUND),
            Self::AtMost => return clamp(items, i64::MIN, operand.bits as i64),
            Self::AtLeast => return clamp(items, operand.bits as i64, i64::MAX),
            Self::RemoveEqual => items.iter().position(|item| order(item, &operand).is_eq()),
            Self::RemoveAt => Some(operand.bits as usize).filter(|&place| place < items.len()),
        };
        if let Some(place) = place {
            items.copy_within(place + 1.., place);
            // SAFETY: as above.
            unsafe { (*list).len -= 1 };
        }
    }
}

fn clamp(items: &mut [Value], low: i64, high: i64) {
    for item in items.iter_mut().filter(|item| item.tag == Value::int(0).tag) {
        *item = Value::int((item.bits as i64).clamp(low, high));
    }
}

fn sort(items: &mut [Value], order: impl Fn(&Value, &Value) -> Ordering) {
    if items.iter().all(|item| item.tag == Value::int(0).tag) {
        items.sort_by_key(|item| item.bits as i64);
    } else {
        items.sort_by(order);
    }
}

/// A total order that does not depend on how values are numbered. It takes `outer` for a scalar.
unsafe fn compare(a: Value, b: Value, outer: Value, pool: &Pool, depth: usize) -> Ordering {
    // SAFETY: promised to `apply`.
    let objects = [a, b].map(|value| if value == outer { None } else { unsafe { pool.object(value) } });
    let family =
        |value: Value| if crate::Tags::NUMBER.has(value.tag()) { crate::Tag::Int as u8 } else { value.tag() as u8 };
    match objects {
        _ if a == b => Ordering::Equal,
        [Some(a), Some(b)] if depth > 0 => a.kind.cmp(&b.kind).then_with(|| {
            // SAFETY: as above.
            let mut orders =
                a.items().iter().zip(b.items()).map(|(&a, &b)| unsafe { compare(a, b, outer, pool, depth - 1) });
            orders.find(|order| order.is_ne()).unwrap_or(a.len.cmp(&b.len))
        }),
        _ => family(a)
            .cmp(&family(b))
            .then((a == outer).cmp(&(b == outer)))
            .then_with(|| number::compare(a, b, pool).unwrap_or(Ordering::Equal)),
    }
}
