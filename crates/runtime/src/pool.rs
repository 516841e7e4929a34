//! What outlives a state: strings, large numbers, constant objects and snapshots of the heap.

use std::sync::{Mutex, MutexGuard, PoisonError};

use dashu_int::IBig;
use dashu_ratio::RBig;
use foregone_lang::Datum;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::interner::Interner;
use crate::{Age, Arena, Object, Tag, Value};

/// Bytes of a snapshot, inline if they are few.
#[derive(PartialEq, Eq)]
pub(crate) struct Bytes(pub(crate) SmallVec<[u8; 16]>);

impl std::borrow::Borrow<[u8]> for Bytes {
    fn borrow(&self) -> &[u8] {
        &self.0
    }
}

pub struct Pool {
    strings: Interner<Box<str>>,
    numbers: Interner<RBig>,
    pub(crate) snapshots: Interner<Bytes>,
    frozen: Mutex<Frozen>,
}

#[derive(Default)]
pub(crate) struct Frozen {
    pub(crate) arena: Arena,
    /// The frozen copy of the one root of a snapshot.
    pub(crate) copies: FxHashMap<u64, Value>,
}

impl Default for Pool {
    fn default() -> Self {
        let pool = Self {
            strings: Interner::default(),
            numbers: Interner::default(),
            snapshots: Interner::default(),
            frozen: Mutex::default(),
        };
        // With these at index 0, the truth of every scalar is that of its bits.
        pool.string("");
        pool.number_index(&RBig::ZERO);
        pool
    }
}

impl Pool {
    pub fn string(&self, text: &str) -> Value {
        Value::new(Tag::Str, self.strings.intern(text, |text| text.into()))
    }

    #[inline]
    pub fn text(&self, value: Value) -> Option<&str> {
        (value.tag() == Tag::Str).then(|| &**self.strings.get(value.bits))
    }

    pub fn integer(&self, value: IBig) -> Value {
        i64::try_from(&value).map_or_else(|_| Value::new(Tag::Big, self.number_index(&value.into())), Value::int)
    }

    pub fn ratio(&self, value: &RBig) -> Value {
        match (i64::try_from(value.numerator()), u64::try_from(value.denominator())) {
            (Ok(numerator), Ok(denominator)) if denominator < Value::INEXACT => {
                Value::ratio(numerator as u64, denominator)
            }
            _ => Value::ratio(self.number_index(value), Value::POOLED),
        }
    }

    pub fn number_index(&self, value: &RBig) -> u64 {
        self.numbers.intern(value, RBig::clone)
    }

    pub fn number_at(&self, index: u64) -> &RBig {
        self.numbers.get(index)
    }

    /// The value of a finite number.
    pub fn exact(&self, value: Value) -> Option<RBig> {
        match (value.as_small(), value.tag()) {
            (Some((numerator, 1)), _) => Some(numerator.into()),
            (Some((numerator, denominator)), _) => Some(RBig::from_parts(numerator.into(), denominator.into())),
            _ if value.is_inexact() => RBig::try_from(f64::from_bits(value.bits)).ok(),
            (None, Tag::Big | Tag::Ratio) => Some(self.number_at(value.bits).clone()),
            _ => None,
        }
    }

    /// The nearest double to a number.
    pub fn double(&self, value: Value) -> Option<f64> {
        match (value.as_small(), value.tag()) {
            (Some((numerator, denominator)), _) => Some(numerator as f64 / denominator as f64),
            _ if value.is_inexact() => Some(f64::from_bits(value.bits)),
            (None, Tag::Infinity) => Some(value.bits as i64 as f64 * f64::INFINITY),
            _ => self.exact(value).map(|value| value.to_f64().value()),
        }
    }

    /// `None` if `datum` is no scalar.
    pub fn scalar(&self, datum: &Datum) -> Option<Value> {
        Some(match datum {
            Datum::None => Value::NONE,
            Datum::Bool(value) => Value::bool(*value),
            Datum::Int(value) => i64::try_from(value).map_or_else(|_| self.integer(value.clone()), Value::int),
            Datum::Ratio(value) => self.ratio(value),
            Datum::Infinity { negative } => Value::infinity(*negative),
            Datum::Str(text) => self.string(text),
            _ => return None,
        })
    }

    /// `None` if `value` is no scalar.
    pub fn datum(&self, value: Value) -> Option<Datum> {
        Some(match value.tag() {
            Tag::Unbound | Tag::Object => return None,
            Tag::None => Datum::None,
            Tag::Bool => Datum::Bool(value.bits != 0),
            Tag::Int | Tag::Big => Datum::Int(self.exact(value)?.into_parts().0),
            Tag::Ratio => Datum::Ratio(self.exact(value)?),
            Tag::Infinity => Datum::Infinity { negative: value.bits != 1 },
            Tag::Str => Datum::Str(self.text(value)?.to_owned()),
        })
    }

    pub(crate) fn frozen(&self) -> MutexGuard<'_, Frozen> {
        self.frozen.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A constant object of `len` unbound items, to be completed by [`Pool::fill`].
    pub fn freeze(&self, kind: u32, len: usize, note: u32) -> Value {
        let object = self.frozen().arena.object(kind, len, 0, Age::Frozen);
        // SAFETY: the object is new, so nothing else refers to it.
        unsafe { (*object).note = note };
        Value::object(object)
    }

    /// # Safety
    /// `object` came from [`Pool::freeze`] with the length of `items`, and nothing has read its items yet.
    pub unsafe fn fill(&self, object: Value, items: &[Value]) {
        // SAFETY: by the caller's promise.
        unsafe { (*object.pointer()).items.copy_from_nonoverlapping(items.as_ptr(), items.len()) };
    }

    /// The object behind `value`, if it is one.
    ///
    /// # Safety
    /// An object is frozen in this pool, or stays live and unchanged while the result is in use.
    pub unsafe fn object(&self, value: Value) -> Option<&Object> {
        // SAFETY: by the caller's promise.
        (value.tag() == Tag::Object).then(|| unsafe { &*value.pointer() })
    }
}
