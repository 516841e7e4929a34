//! Exact and bounded arithmetic at word speed.

use dashu_int::{UBig, fast_div::ConstDivisor};
use dashu_ratio::RBig;

/// The numerator times the inverse of the denominator, if it has one. `modulus` is positive.
pub fn residue(value: &RBig, modulus: &UBig) -> Option<UBig> {
    if modulus.is_one() {
        return Some(UBig::ZERO);
    }
    let ring = ConstDivisor::new(modulus.clone());
    Some((ring.reduce(value.denominator().clone()).inv()? * ring.reduce(value.numerator().clone())).residue())
}
