//! The rules of an octal game.

use std::fmt;
use std::str::FromStr;

/// The code of an octal game, such as `0.77`, `.137` or `4.3`.
///
/// Digit `k` after the point says what may be left of a heap when `k` counters are taken from it: nothing (1), one heap
/// (2) or two heaps (4). A 4 before the point lets a heap be split in two without taking any.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Code {
    /// From the digit before the point, without trailing zeros after it.
    digits: Vec<u8>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum CodeError {
    #[error("an octal code is `0.` or `4.` followed by digits from 0 to 7, such as 0.77")]
    Malformed,
    #[error("an octal code has at most {} digits after the point", Code::MAX_DIGITS)]
    TooLong,
}

impl Code {
    pub const MAX_DIGITS: usize = 256;

    /// The most counters that one move takes.
    pub(super) fn most_taken(&self) -> usize {
        self.digits.len() - 1
    }

    /// The numbers of counters that a move may take if it leaves `heaps` heaps, in rising order.
    pub(super) fn takes_leaving(&self, heaps: u8) -> Vec<usize> {
        (0..self.digits.len()).filter(|&taken| self.digits[taken] >> heaps & 1 == 1).collect()
    }
}

impl FromStr for Code {
    type Err = CodeError;

    fn from_str(text: &str) -> Result<Self, CodeError> {
        let (first, rest) = match text.split_once('.') {
            Some(("" | "0", rest)) if !rest.is_empty() => (0, rest),
            Some(("4", rest)) => (4, rest),
            _ => return Err(CodeError::Malformed),
        };
        let mut digits = vec![first];
        for digit in rest.trim_end_matches('0').chars() {
            digits.push(digit.to_digit(8).ok_or(CodeError::Malformed)? as u8);
        }
        if digits.len() > Self::MAX_DIGITS + 1 { Err(CodeError::TooLong) } else { Ok(Self { digits }) }
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.", self.digits[0])?;
        let rest = if self.digits.len() == 1 { &[0] } else { &self.digits[1..] };
        rest.iter().try_for_each(|digit| write!(f, "{digit}"))
    }
}
