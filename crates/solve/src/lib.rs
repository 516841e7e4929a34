//! The Game trait, the state store and the solvers.

mod budget;
mod game;

pub use budget::Budget;
pub use game::{Edge, Edges, Game, Halt, Kind, Nimbers, Node, Number, Quantity, Shape, Step};
