//! A Python value in two words.

use std::ops::{BitAnd, BitOr, Sub};

use crate::Object;

/// The low byte of `tag` is the [`Tag`]. A ratio keeps its denominator in the bytes above.
///
/// Every value has one form, so two values of one type are equal exactly if their words are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(C)]
pub struct Value {
    pub tag: u64,
    pub bits: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Tag {
    /// An unset variable, and the result of an operation that failed.
    Unbound,
    None,
    Bool,
    Int,
    /// An integer beyond 64 bits, by its index in the pool.
    Big,
    /// A float or a `Fraction`.
    Ratio,
    /// The bits hold the sign, 1 or -1.
    Infinity,
    /// By its index in the pool.
    Str,
    Object,
}

impl Tag {
    pub const ALL: [Self; 9] = [
        Self::Unbound,
        Self::None,
        Self::Bool,
        Self::Int,
        Self::Big,
        Self::Ratio,
        Self::Infinity,
        Self::Str,
        Self::Object,
    ];
}

impl Value {
    pub const UNBOUND: Self = Self::new(Tag::Unbound, 0);
    pub const NONE: Self = Self::new(Tag::None, 0);
    /// In place of a denominator: the bits are the ratio's index in the pool.
    pub(crate) const POOLED: u64 = 0;
    /// In place of a denominator: the bits are a double. Only simulations have those.
    pub(crate) const INEXACT: u64 = (1 << 56) - 1;

    pub const fn new(tag: Tag, bits: u64) -> Self {
        Self { tag: tag as u64, bits }
    }

    pub const fn int(value: i64) -> Self {
        Self::new(Tag::Int, value as u64)
    }

    pub const fn bool(value: bool) -> Self {
        Self::new(Tag::Bool, value as u64)
    }

    pub const fn infinity(negative: bool) -> Self {
        Self::new(Tag::Infinity, if negative { u64::MAX } else { 1 })
    }

    pub(crate) const fn ratio(bits: u64, denominator: u64) -> Self {
        Self { tag: Tag::Ratio as u64 | denominator << 8, bits }
    }

    /// Unbound unless `value` is finite.
    pub fn inexact(value: f64) -> Self {
        // Adding zero clears the sign of a negative zero.
        if value.is_finite() { Self::ratio((value + 0.0).to_bits(), Self::INEXACT) } else { Self::UNBOUND }
    }

    pub fn object(object: *const Object) -> Self {
        Self::new(Tag::Object, object.expose_provenance() as u64)
    }

    #[inline]
    pub fn tag(self) -> Tag {
        Tag::ALL[usize::from(self.tag as u8)]
    }

    /// An integer of one word, or a bool as one.
    #[inline]
    pub fn as_int(self) -> Option<i64> {
        (self.tag == Tag::Int as u64 || self.tag == Tag::Bool as u64).then_some(self.bits as i64)
    }

    pub(crate) fn is_inexact(self) -> bool {
        self.tag >> 8 == Self::INEXACT
    }

    /// The numerator and denominator, if both are at hand.
    #[inline]
    pub(crate) fn as_small(self) -> Option<(i64, u64)> {
        match self.tag >> 8 {
            Self::POOLED => self.as_int().map(|value| (value, 1)),
            Self::INEXACT => None,
            denominator => Some((self.bits as i64, denominator)),
        }
    }

    pub(crate) fn pointer(self) -> *mut Object {
        std::ptr::with_exposed_provenance_mut(self.bits as usize)
    }
}

/// A set of [`Tag`]s.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Tags(pub u16);

impl Tags {
    pub const EMPTY: Self = Self(0);
    pub const UNBOUND: Self = Self::of(Tag::Unbound);
    pub const NONE: Self = Self::of(Tag::None);
    pub const BOOL: Self = Self::of(Tag::Bool);
    pub const INT: Self = Self::of(Tag::Int);
    pub const BIG: Self = Self::of(Tag::Big);
    pub const RATIO: Self = Self::of(Tag::Ratio);
    pub const INFINITY: Self = Self::of(Tag::Infinity);
    pub const STR: Self = Self::of(Tag::Str);
    pub const OBJECT: Self = Self::of(Tag::Object);
    /// What a machine word holds as a number.
    pub const WORD: Self = Self::BOOL.or(Self::INT);
    pub const INTEGER: Self = Self::WORD.or(Self::BIG);
    pub const FINITE: Self = Self::INTEGER.or(Self::RATIO);
    pub const NUMBER: Self = Self::FINITE.or(Self::INFINITY);
    pub const SCALAR: Self = Self::NUMBER.or(Self::NONE).or(Self::STR);

    pub const fn of(tag: Tag) -> Self {
        Self(1 << tag as u16)
    }

    pub const fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn has(self, tag: Tag) -> bool {
        self.meets(Self::of(tag))
    }

    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn within(self, other: Self) -> bool {
        self.0 & !other.0 == 0
    }

    /// The tag, if it is the only one and fills [`Value::tag`] by itself.
    pub fn fixed(self) -> Option<Tag> {
        (self.0.is_power_of_two() && self != Self::RATIO).then(|| Tag::ALL[self.0.trailing_zeros() as usize])
    }
}

impl BitOr for Tags {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.or(other)
    }
}

impl BitAnd for Tags {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Sub for Tags {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}
