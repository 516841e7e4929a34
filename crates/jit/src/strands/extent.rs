//! Arithmetic on many values at once: those that a [`Line`] has at the indices below a length.
//!
//! Each operation is right at index 0, and cuts the length to where its result stays on one line.

use foregone_runtime::IntOp;
use foregone_solve::Line;

const LENGTH_BITS: u32 = 20;
const SLOPE_BITS: u32 = 40;
const FIRST_BITS: u32 = SLOPE_BITS + LENGTH_BITS;

/// Whether every value of `line` is within 2^61 of zero, so that it is a small number and no difference overflows.
#[inline(always)]
pub(super) fn is_modest(line: Line) -> bool {
    let excess = |value: i64, bits: u32| value.wrapping_add(1 << bits) as u64 >> (bits + 1);
    excess(line.first, FIRST_BITS) | excess(line.slope, SLOPE_BITS) == 0
}

#[inline(always)]
fn modest(first: i64, slope: i64) -> Option<Line> {
    Some(Line { first, slope }).filter(|&line| is_modest(line))
}

const ZERO: Line = Line::level(0);

/// The length, at least 1. All operands are [modest](is_modest).
pub(super) struct Extent(pub usize);

impl Extent {
    pub const LONGEST: usize = 1 << LENGTH_BITS;

    #[inline(always)]
    pub fn less(&mut self, a: Line, b: Line) -> bool {
        let gap = Line { first: b.first - a.first, slope: b.slope - a.slope };
        let holds = gap.first > 0;
        if (gap.at(self.0 - 1) > 0) != holds {
            self.0 = 1 + (if holds { (gap.first - 1) / -gap.slope } else { -gap.first / gap.slope }) as usize;
        }
        holds
    }

    #[inline(always)]
    fn differ(&mut self, a: Line, b: Line) -> bool {
        if a.first > b.first { self.less(b, a) } else { self.less(a, b) || self.less(b, a) }
    }

    #[inline(always)]
    pub fn is_true(&mut self, line: Line) -> bool {
        if line.slope == 0 { line.first != 0 } else { self.differ(line, ZERO) }
    }

    /// The first value, which is then the only one.
    #[inline(always)]
    pub fn pin(&mut self, line: Line) -> i64 {
        if line.slope != 0 {
            self.0 = 1;
        }
        line.first
    }

    /// `None` where the result is undefined or not modest.
    #[inline(always)]
    pub fn apply(&mut self, op: IntOp, a: Line, b: Line) -> Option<Line> {
        let truth = match op {
            IntOp::Add => return modest(a.first + b.first, a.slope + b.slope),
            IntOp::Subtract => return modest(a.first - b.first, a.slope - b.slope),
            IntOp::Min => return Some(if self.less(a, b) { a } else { b }),
            IntOp::Max => return Some(if self.less(a, b) { b } else { a }),
            IntOp::Less => self.less(a, b),
            IntOp::LessOrEqual => !self.less(b, a),
            IntOp::Equal => !self.differ(a, b),
            IntOp::NotEqual => self.differ(a, b),
            _ => return self.apply_rare(op, a, b),
        };
        Some(Line::level(truth.into()))
    }

    #[inline(never)]
    fn apply_rare(&mut self, op: IntOp, a: Line, b: Line) -> Option<Line> {
        let is_mask = |mask: i64| mask >= 0 && mask & (mask + 1) == 0;
        match (op, (b.slope == 0).then_some(b.first)) {
            (IntOp::Multiply, Some(factor)) => scaled(a, factor),
            (IntOp::Multiply, None) if a.slope == 0 => scaled(b, a.first),
            (IntOp::ShiftLeft, Some(count @ 0..60)) => scaled(a, 1 << count),
            (IntOp::ShiftRight, Some(count @ 0..60)) => self.divide(a, 1 << count).map(|(quotient, _)| quotient),
            (IntOp::FloorDivide, Some(divisor @ 1..)) => self.divide(a, divisor).map(|(quotient, _)| quotient),
            (IntOp::Modulo, Some(divisor @ 1..)) => self.divide(a, divisor).map(|(_, rest)| rest),
            (IntOp::And, Some(mask)) if is_mask(mask) => self.divide(a, mask + 1).map(|(_, rest)| rest),
            (IntOp::Below, _) => {
                let signs = (self.less(a, ZERO), self.less(b, ZERO));
                Some(Line::level(if signs.0 == signs.1 { self.less(a, b) } else { signs.1 }.into()))
            }
            _ => match op.apply(self.pin(a), self.pin(b))? {
                (result, false) => modest(result, 0),
                (_, true) => None,
            },
        }
    }

    /// The quotient and the remainder, for as long as the remainder does not wrap round.
    fn divide(&mut self, a: Line, divisor: i64) -> Option<(Line, Line)> {
        let quotient = Line { first: a.first.div_euclid(divisor), slope: a.slope / divisor };
        let rest = Line { first: a.first.rem_euclid(divisor), slope: a.slope % divisor };
        self.less(rest, ZERO);
        self.less(rest, Line::level(divisor));
        is_modest(rest).then_some((quotient, rest))
    }
}

fn scaled(line: Line, factor: i64) -> Option<Line> {
    modest(line.first.checked_mul(factor)?, line.slope.checked_mul(factor)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_operation_agrees_with_its_scalar_form_along_its_extent() {
        use IntOp::*;
        let ops = [
            Add,
            Subtract,
            Multiply,
            ShiftLeft,
            ShiftRight,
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
            Below,
            CountOnes,
            TrailingZeros,
            LeadingZeros,
        ];
        let (mut random, mut long) = (fastrand::Rng::with_seed(1), 0);
        for _ in 0..200_000 {
            let [a, b] = [(); 2].map(|()| {
                let first = random.i64(..) >> [3, 30, 57, 60][random.usize(..4)];
                Line { first, slope: [0, random.i64(-3..4), random.i64(..) >> 23][random.usize(..3)] }
            });
            let (op, mut extent) = (ops[random.usize(..ops.len())], Extent(1 << random.u32(..=LENGTH_BITS)));
            let Some(result) = extent.apply(op, a, b) else { continue };
            for index in [0, random.usize(..extent.0), extent.0 - 1] {
                assert_eq!(op.apply(a.at(index), b.at(index)), Some((result.at(index), false)), "{op:?} {a:?} {b:?}");
            }
            assert!(is_modest(result));
            long += usize::from(extent.0 > 8);
        }
        assert!(long > 50_000);
    }
}
