//! The Game trait, the state store and the solvers.

mod answer;
mod budget;
mod error;
mod estimate;
mod game;
mod graph;
mod impartial;
mod options;
mod search;
mod store;
mod strand;
mod stream;
#[cfg(test)]
mod tests;

pub use answer::{Answer, Distribution, Value, Winner};
pub use budget::Budget;
pub use error::{Error, Move};
pub use game::{Edge, Edges, Ending, Game, Halt, Kind, Nimbers, Node, Number, Quantity, Shape, Step};
pub use graph::solution::{Choice, Position, Solution};
pub use impartial::{Impartial, Part, SumMove, Verdict};
pub use options::{Method, Numbers, Options};
pub use search::Search;
pub use strand::{Along, Line, Strand};

/// Solves the cases `0..cases` of `game`, which share their states. Threads come from rayon's current pool.
///
/// # Errors
/// The first case that has no answer stops the run.
pub fn solve<G: Game>(game: &G, cases: usize, options: &Options, budget: &Budget) -> Result<Vec<Answer>, Error> {
    if game.shape().kind == Kind::Impartial {
        return impartial::solve(game, cases, options, budget);
    }
    if let Some(answers) = search::solve(game, cases, options, budget)? {
        return Ok(answers);
    }
    let mut answers = match graph::solve_truncated(game, cases, options, budget)? {
        Some(answers) => answers,
        None => stream::solve(game, cases, options, budget)?
            .map_or_else(|| graph::solve(game, cases, options, budget), Ok)?,
    };
    if game.shape().has_probability() {
        answers.iter_mut().for_each(Answer::clamp_probability);
    }
    Ok(answers)
}
