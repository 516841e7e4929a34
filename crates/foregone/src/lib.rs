//! Exact answers for games and random processes written as ordinary Python.
//!
//! ```
//! use foregone::{Cases, Entry, Limits, Model, Question, Run, Source};
//!
//! let text = "
//! from random import randint
//!
//! def play(sides):
//!     return max(randint(1, sides), randint(1, sides))
//! ";
//! let source = Source::Text { name: "dice.py".into(), text: text.into(), folder: None };
//! let run = Run::new(Limits::default())?;
//! let model = Model::compile(&source, &Entry::Automatic, Cases::parse(&["sides=2..6"], None)?, &run)?;
//! let answers = model.solve(&Question::default(), &run)?;
//! assert_eq!(answers[4].value.as_ref().unwrap().to_string(), "161/36");
//! # Ok::<(), foregone::Error>(())
//! ```
//!
//! Rules written in Rust need no compiler: see the `Game` trait of the crate `foregone-solve`.

mod answer;
mod cases;
pub mod classics;
pub mod cli;
mod decimal;
mod error;
pub mod examples;
mod explain;
mod memory;
mod model;
mod number;
mod page;
mod phrases;
pub mod report;
mod run;
mod simulate;
mod solving;
mod strategy;
mod words;

pub use answer::{Answer, Distribution, Mean, Printed, Recorded};
pub use cases::{Cases, MAX_CASES, Table};
pub use error::{Error, ErrorKind};
pub use foregone_lang::{Datum, Entry, Kind, Source};
pub use foregone_patterns::Pattern;
pub use foregone_solve::{Method, Numbers, Options};
pub use model::{Model, Question, ROUGH};
pub use number::{Bounds, Number, Value};
pub use run::{Limits, Run, Stop};
pub use simulate::{Estimate, Estimated, Sampling};
pub use strategy::{Actor, Move, Seat, Show, Shown};

#[cfg(doctest)]
#[doc = include_str!("../../../docs/library.md")]
struct Guide;
