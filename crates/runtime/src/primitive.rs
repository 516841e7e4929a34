//! The pure operations on scalars that are too long to do inline. The compiler folds constants with the same code.

use crate::{Pool, Tags, Value, number, text};

/// What a [`Primitive`] takes and gives.
#[derive(Clone, Copy, Debug)]
pub struct Signature {
    pub parameters: &'static [Tags],
    /// With [`Tags::UNBOUND`] if it can fail.
    pub result: Tags,
}

macro_rules! primitives {
    ($($(#[$doc:meta])* $variant:ident $name:literal ($($parameter:ident),*) -> $($result:ident)|+;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(u32)]
        pub enum Primitive {
            $($(#[$doc])* $variant),*
        }

        impl Primitive {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// By its name in the library's `_engine`.
            pub fn named(name: &str) -> Option<Self> {
                match name {
                    $($name => Some(Self::$variant),)*
                    _ => None,
                }
            }

            pub fn signature(self) -> Signature {
                match self {
                    $(Self::$variant => Signature {
                        parameters: &[$(Tags::$parameter),*],
                        result: $(Tags::$result)|+,
                    }),*
                }
            }
        }
    };
}

primitives! {
    Add "_add" (NUMBER, NUMBER) -> NUMBER | UNBOUND;
    Subtract "_subtract" (NUMBER, NUMBER) -> NUMBER | UNBOUND;
    Multiply "_multiply" (NUMBER, NUMBER) -> NUMBER | UNBOUND;
    Divide "_divide" (NUMBER, NUMBER) -> NUMBER | UNBOUND;
    FloorDivide "_floor_divide" (NUMBER, NUMBER) -> NUMBER | UNBOUND;
    Modulo "_modulo" (NUMBER, NUMBER) -> NUMBER | UNBOUND;
    Power "_power" (NUMBER, NUMBER) -> NUMBER | UNBOUND;
    ShiftLeft "_shift_left" (INTEGER, INTEGER) -> INT | BIG | UNBOUND;
    ShiftRight "_shift_right" (INTEGER, INTEGER) -> INT | BIG;
    And "_and" (INTEGER, INTEGER) -> INTEGER;
    Or "_or" (INTEGER, INTEGER) -> INTEGER;
    Xor "_xor" (INTEGER, INTEGER) -> INTEGER;
    Equal "_equal" (SCALAR, SCALAR) -> BOOL;
    /// Of two numbers or two strings; likewise the next.
    Less "_less" (SCALAR, SCALAR) -> BOOL;
    LessOrEqual "_less_or_equal" (SCALAR, SCALAR) -> BOOL;
    /// `(a * b + c) % m`, where `m` is not zero.
    ProductModulo "_product_modulo" (WORD, WORD, WORD, WORD) -> INT;
    PowerModulo "_power_modulo" (INTEGER, INTEGER, INTEGER) -> INT | BIG | UNBOUND;
    Numerator "_numerator" (FINITE) -> INT | BIG;
    Denominator "_denominator" (FINITE) -> INT | BIG;
    Floor "_floor" (FINITE) -> INT | BIG;
    Gcd "_gcd" (INTEGER, INTEGER) -> INT | BIG;
    /// Of the absolute value, rounded down.
    SquareRoot "_isqrt" (INTEGER) -> INT | BIG;
    BitLength "_bit_length" (INTEGER) -> INT;
    BitCount "_bit_count" (INTEGER) -> INT;
    /// A function of `math` by its name, in doubles.
    Approximate "_approximate" (STR, NUMBER) -> RATIO | UNBOUND;
    Concatenate "_concatenate" (STR, STR) -> STR;
    Repeat "_repeat" (STR, WORD) -> STR | UNBOUND;
    Length "_length" (STR) -> INT;
    /// From one character up to another, both clamped to the string.
    Substring "_substring" (STR, WORD, WORD) -> STR;
    /// The first place from the given one on, or -1.
    Find "_find_text" (STR, STR, WORD) -> INT;
    /// At most that many characters from the end.
    Suffix "_suffix" (STR, WORD) -> STR;
    Contains "_contains_text" (STR, STR) -> BOOL;
    /// The same, where the string has just grown and any earlier match has been noted.
    ContainsAfterGrowing "_contains_after_growing" (STR, STR) -> BOOL;
    /// Of those that don't overlap.
    Occurrences "_count_text" (STR, STR) -> INT;
    StartsWith "_starts_with" (STR, STR) -> BOOL;
    EndsWith "_ends_with" (STR, STR) -> BOOL;
    Upper "_upper" (STR) -> STR;
    Lower "_lower" (STR) -> STR;
    /// Of the first character, or -1.
    CodePoint "_code_point" (STR) -> INT;
    Character "_character" (WORD) -> STR | UNBOUND;
    Repr "_repr" (SCALAR) -> STR;
    /// An integer, a decimal or a fraction; `None` for other text.
    Parse "_parse_number" (STR) -> NUMBER | NONE;
}

impl Primitive {
    /// Unbound if there is no result, or none that is exact and of a sensible size.
    pub fn apply(self, arguments: &[Value], pool: &Pool) -> Value {
        let result = if (self as u32) < Self::Concatenate as u32 {
            number::apply(self, arguments, pool)
        } else {
            text::apply(self, arguments, pool)
        };
        result.unwrap_or(Value::UNBOUND)
    }
}
