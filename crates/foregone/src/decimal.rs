//! Fractions rounded to a number of significant digits.

use std::fmt;

use dashu_base::{BitTest, DivRem, Sign, UnsignedAbs};
use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounding {
    Down,
    Nearest,
    Up,
}

/// `mantissa * 10^exponent`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Decimal {
    mantissa: IBig,
    exponent: isize,
    /// Nothing was rounded away.
    pub exact: bool,
}

impl Decimal {
    /// `digits` is at least 1.
    pub fn new(value: &RBig, digits: usize, rounding: Rounding) -> Self {
        if value.is_zero() {
            return Self { mantissa: IBig::ZERO, exponent: 0, exact: true };
        }
        let (sign, numerator) = (value.sign(), value.numerator().unsigned_abs());
        let bits = numerator.bit_len() as f64 - value.denominator().bit_len() as f64;
        // The value is above 2^(bits - 1), so this gives enough digits, and at most two too many.
        let mut exponent = ((bits - 1.0) * std::f64::consts::LOG10_2).floor() as isize - digits as isize;
        let (numerator, mut divisor) = match ten_to(exponent.unsigned_abs()) {
            scale if exponent < 0 => (numerator * scale, value.denominator().clone()),
            scale => (numerator, value.denominator() * scale),
        };
        let (mut whole, mut rest) = numerator.div_rem(&divisor);
        let too_long = ten_to(digits);
        while whole >= too_long {
            let (shorter, digit) = whole.div_rem(10u8);
            (whole, rest, exponent) = (shorter, rest + &divisor * digit, exponent + 1);
            divisor *= 10u8;
        }
        let exact = rest.is_zero();
        let away_from_zero = match rounding {
            Rounding::Nearest => rest << 1 >= divisor,
            Rounding::Up => !exact && sign == Sign::Positive,
            Rounding::Down => !exact && sign == Sign::Negative,
        };
        Self { mantissa: IBig::from_parts(sign, whole + u8::from(away_from_zero)), exponent, exact }
    }

    pub fn to_fraction(&self) -> RBig {
        match ten_to(self.exponent.unsigned_abs()) {
            scale if self.exponent < 0 => RBig::from_parts(self.mantissa.clone(), scale),
            scale => (&self.mantissa * scale).into(),
        }
    }
}

pub fn ten_to(power: usize) -> UBig {
    UBig::from(10u8).pow(power)
}

/// Without trailing zeros, and with an exponent if the number is very small or has more places than digits.
impl fmt::Display for Decimal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.mantissa.is_zero() {
            return f.write_str("0");
        }
        let all = (&self.mantissa).unsigned_abs().to_string();
        let (digits, point) = (all.trim_end_matches('0'), all.len() as isize + self.exponent);
        let sign = if self.mantissa.sign() == Sign::Negative { "-" } else { "" };
        if point < -5 || self.exponent > 0 {
            let (first, others) = digits.split_at(1);
            write!(f, "{sign}{first}{}{others}e{}", if others.is_empty() { "" } else { "." }, point - 1)
        } else if point <= 0 {
            write!(f, "{sign}0.{}{digits}", "0".repeat(point.unsigned_abs()))
        } else if point as usize >= digits.len() {
            write!(f, "{sign}{}", &all[..point as usize])
        } else {
            let (whole, fraction) = digits.split_at(point as usize);
            write!(f, "{sign}{whole}.{fraction}")
        }
    }
}

#[cfg(test)]
mod tests {
    use dashu_base::Abs;

    use super::*;

    #[test]
    fn spelling() {
        let cases = [
            ("147/10", "14.7"),
            ("-2/3", "-0.6667"),
            ("99999/100", "1000"),
            ("1200", "1200"),
            ("123456", "1.235e5"),
            ("1/8000", "0.000125"),
            ("1/10000000000", "1e-10"),
        ];
        for (fraction, text) in cases {
            assert_eq!(Decimal::new(&fraction.parse().unwrap(), 4, Rounding::Nearest).to_string(), text);
        }
    }

    #[test]
    fn directed_roundings_enclose_the_value_tightly() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let numerator = IBig::from(random.i64(..) >> random.u32(..64)) << random.usize(..90);
            let value = RBig::from_parts(numerator, (UBig::from(random.u64(..) >> random.u32(..64)) + 1u8) << 45);
            let digits = random.usize(1..25);
            let [low, high] = [Rounding::Down, Rounding::Up].map(|rounding| Decimal::new(&value, digits, rounding));
            assert_eq!(low.exact, low == high);
            let [low, high] = [low, high].map(|bound| RBig::from_str_decimal(&bound.to_string()).unwrap());
            assert!(low <= value && value <= high);
            assert!((high - low) * ten_to(digits - 1) <= value.abs());
        }
    }
}
