//! From text to the [tree](crate::tree). Ruff's syntax tree goes no further than this folder.

mod bindings;
mod convert;
mod definition;
mod expression;
pub mod file;
mod modules;
pub mod parse;
mod pattern;
pub mod prelude;
mod sharing;
mod statement;
mod target;

pub use modules::{Module, Tree, is_main_guard};
