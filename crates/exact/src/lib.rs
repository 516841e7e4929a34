//! Exact and bounded arithmetic at word speed.
//!
//! A [`System`] is a sparse, block-triangular system of linear equations with integer coefficients. It is solved in
//! fractions, in residues or within proven bounds, by replaying one tape in a different arithmetic each time.

mod allowance;
mod arithmetic;
mod fractions;
mod modular;
mod real;
mod sparse;
mod system;
mod tape;
#[cfg(test)]
mod tests;
mod vector;

pub use allowance::{Allowance, Claim, Stopped};
pub use modular::{Modulus, residue};
pub use real::{Bounds, Interval};
pub use system::{Coefficient, System, Var};
pub use vector::{use_vector_instructions, vectorised};
