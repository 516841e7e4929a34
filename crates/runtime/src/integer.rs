//! The operations on machine words that generated code does inline.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IntOp {
    Add,
    Subtract,
    Multiply,
    /// The count is not negative, here and in `ShiftRight`.
    ShiftLeft,
    ShiftRight,
    /// The divisor is not zero, here and in `Modulo`.
    FloorDivide,
    Modulo,
    And,
    Or,
    Xor,
    Min,
    Max,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    /// Less, as unsigned words: with a right side that is not negative, `0 <= left < right`.
    Below,
    /// Of the left side alone, as an unsigned word; likewise the next two.
    CountOnes,
    TrailingZeros,
    LeadingZeros,
}

impl IntOp {
    pub fn can_overflow(self) -> bool {
        matches!(self, Self::Add | Self::Subtract | Self::Multiply | Self::ShiftLeft | Self::FloorDivide)
    }

    pub fn is_comparison(self) -> bool {
        matches!(self, Self::Equal | Self::NotEqual | Self::Less | Self::LessOrEqual | Self::Below)
    }

    /// The low word of the result, and whether more was lost. `None` if the operation is undefined.
    pub fn apply(self, a: i64, b: i64) -> Option<(i64, bool)> {
        let exact = match self {
            Self::Add => return Some(a.overflowing_add(b)),
            Self::Subtract => return Some(a.overflowing_sub(b)),
            Self::Multiply => return Some(a.overflowing_mul(b)),
            Self::ShiftLeft | Self::ShiftRight if b < 0 => return None,
            Self::ShiftLeft if b > 63 => return Some((0, a != 0)),
            Self::ShiftLeft => return Some((a << b, a << b >> b != a)),
            Self::ShiftRight => a >> b.min(63),
            Self::FloorDivide | Self::Modulo if b == 0 => return None,
            Self::FloorDivide if b == -1 => return Some(a.overflowing_neg()),
            Self::FloorDivide => a / b - i64::from(a % b != 0 && (a ^ b) < 0),
            Self::Modulo => match a.wrapping_rem(b) {
                rest if rest != 0 && (rest ^ b) < 0 => rest + b,
                rest => rest,
            },
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::Min => a.min(b),
            Self::Max => a.max(b),
            Self::Equal => (a == b).into(),
            Self::NotEqual => (a != b).into(),
            Self::Less => (a < b).into(),
            Self::LessOrEqual => (a <= b).into(),
            Self::Below => ((a as u64) < b as u64).into(),
            Self::CountOnes => a.count_ones().into(),
            Self::TrailingZeros => a.trailing_zeros().into(),
            Self::LeadingZeros => a.leading_zeros().into(),
        };
        Some((exact, false))
    }
}
