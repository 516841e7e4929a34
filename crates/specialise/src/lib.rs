//! Bytecode to a typed flow graph, by running it on values that are only partly known.
//!
//! Calls are inlined, constants folded, short loops unrolled, and objects that need no memory are dissolved into
//! scalars. The graph is optimistic: where a rare case would cost speed, it asks for a [`Lesson`] instead, and is then
//! built anew.

mod code;
pub mod ir;
mod kinds;
mod lessons;
mod machine;
mod regions;
mod state;
mod view;

pub use kinds::Kinds;
pub use lessons::{Form, Lesson, Lessons, Origin};
pub use machine::{Error, Settings, Specialised, specialise};
pub use view::{Scene, View};
