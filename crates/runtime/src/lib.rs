//! The values of a model and the operations on them, shared by the compiler and the code that it generates.

mod arena;
mod integer;
mod interner;
mod number;
mod object;
mod pool;
mod primitive;
mod rearrange;
mod snapshot;
#[cfg(test)]
mod tests;
mod text;
mod value;

pub use arena::{Arena, Mark};
pub use integer::IntOp;
pub use object::{Age, LIST, Object, TUPLE};
pub use pool::Pool;
pub use primitive::{Primitive, Signature};
pub use rearrange::Rearrangement;
pub use snapshot::Snapshots;
pub use value::{Tag, Tags, Value};
