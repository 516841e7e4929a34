//! Impartial games: nimbers under normal play, and the winner under misère play.
//!
//! One depth-first [`walk`] gives every position a value, by one of three rules: its [`nimbers`], its [`genus`], or, where
//! that leaves a misère sum open, its [`forms`].

mod forms;
mod genus;
mod known;
mod marks;
mod nimbers;
mod parts;
#[cfg(test)]
mod tests;
mod walk;

use forms::Forms;
use genus::{Genera, Genus};
use nimbers::Mex;
pub use parts::{Part, SumMove};
use walk::{Rule, Walk};

use crate::{Answer, Budget, Error, Game, Method, Options, Quantity, Value, Winner};

/// An impartial game, solved as far as it is asked about. A position is a sum of [`Part`]s.
pub struct Impartial<'a, G: Game> {
    walk: Walk<'a, G>,
    play: Play<'a>,
}

enum Play<'a> {
    Normal(Box<Mex<'a>>),
    Misere(Box<(Genera<'a>, Forms<'a>)>),
}

/// What best play makes of a sum.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Verdict {
    /// `None` under misère play, where nimbers decide nothing.
    pub nimber: Option<u32>,
    pub mover_wins: bool,
}

impl<'a, G: Game> Impartial<'a, G> {
    /// Under `misere` the last move loses.
    pub fn new(game: &'a G, misere: bool, budget: &'a Budget) -> Self {
        let width = game.shape().width;
        let play = if misere {
            Play::Misere(Box::new((Genera::new(width, budget), Forms::new(width, budget))))
        } else {
            Play::Normal(Box::new(Mex::new(width, budget)))
        };
        Self { walk: Walk::new(game, budget), play }
    }

    /// The sum that `case` starts from. Errors from here on belong to that case.
    pub fn start(&mut self, case: usize) -> Result<Vec<Part>, Error> {
        self.walk.start(case)
    }

    pub fn verdict(&mut self, sum: &[Part]) -> Result<Verdict, Error> {
        match &mut self.play {
            Play::Normal(mex) => {
                let nimber = nimbers::of_sum(&self.walk.terms(&mut **mex, sum)?);
                Ok(Verdict { nimber: Some(nimber), mover_wins: nimber != 0 })
            }
            Play::Misere(misere) => {
                let (genera, forms) = &mut **misere;
                let mover_wins = match Genus::of_sum(&self.walk.terms(genera, sum)?).mover_wins() {
                    Some(wins) => wins,
                    None => {
                        let terms = self.walk.terms(forms, sum)?;
                        forms.mover_wins(&terms).map_err(|error| self.walk.with_sample(error, forms.known()))?
                    }
                };
                Ok(Verdict { nimber: None, mover_wins })
            }
        }
    }

    /// Every move in `sum`, part by part. The parts come from [`Self::start`] or from an earlier move.
    pub fn moves(&mut self, sum: &[Part]) -> Result<Vec<SumMove>, Error> {
        self.moves_until(sum, |_| false)
    }

    /// The first of [`Self::moves`] that leaves the opponent lost.
    pub fn winning_move(&mut self, sum: &[Part]) -> Result<Option<SumMove>, Error> {
        let wins = |found: &SumMove| !found.verdict.mover_wins;
        Ok(self.moves_until(sum, wins)?.pop().filter(wins))
    }

    fn moves_until(&mut self, sum: &[Part], is_last: impl Fn(&SumMove) -> bool) -> Result<Vec<SumMove>, Error> {
        // This finds any fault or cycle below the sum.
        self.verdict(sum)?;
        let mut moves = Vec::new();
        for part in 0..sum.len() {
            for (edge, leaves) in self.walk.options(&sum[part].state)? {
                let verdict = self.verdict(&parts::replace(sum, part, &leaves))?;
                moves.push(SumMove { part, edge, leaves, verdict });
                if moves.last().is_some_and(&is_last) {
                    return Ok(moves);
                }
            }
        }
        Ok(moves)
    }

    /// The positions solved so far, and the sums searched.
    fn states(&self) -> u64 {
        match &self.play {
            Play::Normal(mex) => mex.positions(),
            Play::Misere(misere) => misere.0.positions() + misere.1.sums_searched(),
        }
    }
}

pub(crate) fn solve<G: Game>(game: &G, cases: usize, options: &Options, budget: &Budget) -> Result<Vec<Answer>, Error> {
    if options.distribution || options.variance {
        return Err(Error::Unsupported("an impartial game has a nimber, but no distribution or variance"));
    }
    let mut solver = Impartial::new(game, options.misere, budget);
    let answer = |case| {
        let before = solver.states();
        let sum = solver.start(case)?;
        let Verdict { nimber, mover_wins } = solver.verdict(&sum)?;
        let value = nimber.map(|nimber| Value::new(Quantity::Finite(nimber.into()), &options.numbers, case));
        let mut answer = Answer::new(Vec::from_iter(value.transpose()?), Method::Graph, solver.states() - before);
        answer.winner = Some(if mover_wins { Winner::First } else { Winner::Second });
        Ok(answer)
    };
    (0..cases).map(answer).collect()
}
