//! A model's state machine as native code that implements [`Game`](foregone_solve::Game).

mod build;
mod builder;
mod cases;
mod codegen;
mod context;
mod describe;
mod executable;
mod groups;
mod layout;
mod native;
mod pilot;
mod request;
mod simulator;
mod strands;
mod sums;
#[cfg(test)]
mod tests;

pub use describe::{Description, Pick, Report};
pub use groups::groups;
pub use native::Native;
pub use request::{Error, Purpose, REDUCTIONS, Request, Results, SHORT_CUTS};
pub use simulator::{Interruption, Simulator};
