//! Alpha-beta search, for two opponents without chance.
//!
//! Every search has a null window: a [`prover`] only asks whether a value reaches a target. The [`engine`] closes in on
//! the value with a series of such tests, on all threads, and a shared [`table`] of bounds keeps each test from repeating
//! the last. A bound always rests on finite plays alone, so it holds even in a game whose positions can repeat. A duel in
//! which one does repeat goes on with an [`attractor`].

mod attractor;
mod engine;
mod guess;
mod line;
mod positions;
mod prover;
mod scale;
mod survey;
mod table;
#[cfg(test)]
mod tests;
mod valuer;

use dashu_ratio::RBig;
use foregone_exact::Stopped;
pub(crate) use line::first_repeat;
pub use positions::Search;
use valuer::Valuer;

use crate::{Answer, Budget, Distribution, Error, Game, Halt, Kind, Method, Move, Options, Quantity, Value, Winner};

/// Why a search ended without a value.
#[derive(Debug)]
enum Stop {
    /// It met chance, or the graph is plainly cheaper.
    HandOver,
    /// A position came up twice in one play.
    Repeats,
    /// A score does not fit the [`scale::Scale`].
    Outgrown,
    /// It had to look at the last edge of this play, which begins at the state that was asked about.
    Fault(Vec<Move>),
    Failed(Error),
}

impl From<Halt> for Stop {
    fn from(halt: Halt) -> Self {
        Self::Failed(halt.into())
    }
}

impl From<Stopped> for Stop {
    fn from(_: Stopped) -> Self {
        Halt::Budget.into()
    }
}

impl Stop {
    /// `Ok(None)` hands over to the graph.
    fn outcome<T>(self, case: usize) -> Result<Option<T>, Error> {
        match self {
            Self::HandOver | Self::Repeats | Self::Outgrown => Ok(None),
            Self::Fault(play) => Err(Error::Fault { case, play }),
            Self::Failed(error) => Err(error),
        }
    }
}

/// Solves the cases by search, or returns `None` if they are for the graph.
pub(crate) fn solve<G: Game>(
    game: &G,
    cases: usize,
    options: &Options,
    budget: &Budget,
) -> Result<Option<Vec<Answer>>, Error> {
    let shape = game.shape();
    let wanted = match options.method {
        Method::Auto => !shape.chance,
        Method::Graph => false,
        Method::Search => true,
    };
    if !(wanted && matches!(shape.kind, Kind::Duel | Kind::Score) && shape.columns == 1) || options.misere {
        return Ok(None);
    }
    let mut valuer = Valuer::new(game, budget, (options.method == Method::Auto).then_some(cases));
    valuer.allows_repeats = shape.kind == Kind::Duel && !shape.chance && cases <= survey::MANY;
    let mut answers = Vec::new();
    for case in 0..cases {
        let before = valuer.effort();
        let value = match valuer.case(case) {
            Ok(value) => on_answer_scale(shape.kind, value),
            Err(stop) => {
                if matches!(stop, Stop::HandOver | Stop::Repeats) {
                    budget.remove_states(valuer.effort().states);
                }
                return stop.outcome(case);
            }
        };
        if options.variance && !matches!(value, Quantity::Finite(_)) {
            return Ok(None);
        }
        let mut answer = answer(shape.kind, value, options, case)?;
        answer.states = valuer.effort().states - before.states;
        if valuer.has_met_repeat() {
            answer.method = Method::Graph;
        } else {
            answer.leaves = Some(valuer.effort().leaves - before.leaves);
        }
        answers.push(answer);
    }
    Ok(Some(answers))
}

/// A duel's rewards are half points.
fn on_answer_scale(kind: Kind, value: Quantity) -> Quantity {
    match value {
        Quantity::Finite(halves) if kind == Kind::Duel => Quantity::Finite(halves / RBig::from(2u8)),
        value => value,
    }
}

/// Without chance, best play has one result.
fn answer(kind: Kind, value: Quantity, options: &Options, case: usize) -> Result<Answer, Error> {
    let number = |value| Value::new(value, &options.numbers, case);
    let whole = |value: u8| Quantity::Finite(value.into());
    let mut answer = Answer::new(vec![number(value.clone())?], Method::Search, 0);
    if kind == Kind::Duel {
        let winners = [(whole(1), Winner::First), (whole(0), Winner::Second)];
        let winner =
            winners.into_iter().find(|(score, _)| *score == value).map_or(Winner::Nobody, |(_, winner)| winner);
        answer.winner = Some(winner);
        answer.draw = Some(number(whole((winner == Winner::Nobody).into()))?);
    }
    if options.variance {
        answer.variance = Some(vec![number(whole(0))?]);
    }
    if options.distribution {
        let outcomes = vec![(vec![value], number(whole(1))?)];
        answer.distribution = Some(Distribution { outcomes, rest: number(whole(0))? });
    }
    Ok(answer)
}
