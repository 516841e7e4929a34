//! Compiles some cases, and compiles them again until a solver can use the game.

use std::time::{Duration, Instant};

use foregone_jit::{self as jit, Native, Purpose, Request};
use foregone_lang::bytecode::FunctionId;
use foregone_solve as solve;

use crate::{Datum, Error, Kind, Model, Question, Run, words};

/// One of a model's mains, to be solved within a run.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub model: &'a Model,
    pub question: &'a Question,
    pub run: &'a Run,
    pub main: FunctionId,
    pub purpose: Purpose,
}

/// Why work on a compiled game ended early. The first two are not yet in the user's terms, and may only call for
/// another try.
pub enum Setback {
    Solver(solve::Error),
    Compiler(jit::Error),
    Final(Error),
}

impl From<solve::Error> for Setback {
    fn from(error: solve::Error) -> Self {
        Self::Solver(error)
    }
}

impl From<jit::Error> for Setback {
    fn from(error: jit::Error) -> Self {
        Self::Compiler(error)
    }
}

impl From<Error> for Setback {
    fn from(error: Error) -> Self {
        Self::Final(error)
    }
}

impl<'a> Job<'a> {
    pub fn new(model: &'a Model, question: &'a Question, run: &'a Run) -> Self {
        Self { model, question, run, main: model.rules.main, purpose: Purpose::Mean }
    }

    pub fn request(&self, purpose: Purpose) -> Request {
        // A reduction may let one position stand for another of the same worth, but a move must name the real one.
        let verbatim = purpose == Purpose::Strategy && self.model.kind() == Kind::Impartial;
        let mut without = if verbatim { jit::REDUCTIONS.to_vec() } else { self.question.without.clone() };
        // An endless play scores its tallies, and a counter that the model also compares is not one of those.
        without.extend(self.question.options.endless.is_some().then_some("twins"));
        let model = self.model.rules.clone();
        Request { model, main: self.main, purpose, without, budget: self.run.budget().clone() }
    }

    /// Calls `work` on the compiled `cases`, anew each time that the game has to be rebuilt. `None` if each of
    /// several cases must be compiled alone.
    pub fn with_game<T>(
        &self,
        purpose: Purpose,
        cases: &[&[Datum]],
        mut work: impl FnMut(&Native) -> Result<T, Setback>,
    ) -> Result<Option<T>, Error> {
        self.run.check()?;
        let mut started = Instant::now();
        // SAFETY: the game never leaves this crate, and no key outlives the call of `work` that it was made in.
        let mut compiled = unsafe { Native::compile(&self.request(purpose), cases) };
        loop {
            let mut game = match compiled {
                Ok(game) => game,
                // A fault may belong to one case only, or come from sharing.
                Err(jit::Error::Unshared | jit::Error::Fault(_)) if cases.len() > 1 => return Ok(None),
                Err(error) => return Err(self.compiler_error(error, cases[0])),
            };
            self.run.log(|| self.report(&game, cases.len(), started.elapsed()));
            let outcome = work(&game);
            started = Instant::now();
            compiled = match outcome {
                Ok(result) => return Ok(Some(result)),
                Err(Setback::Solver(solve::Error::Rebuild)) => game.rebuild().map(|()| game),
                Err(Setback::Solver(solve::Error::InseparableSum)) if purpose == Purpose::Mean => {
                    drop(game);
                    return self.with_game(Purpose::Law, cases, work);
                }
                Err(Setback::Solver(error)) => return Err(self.solver_error(error, &game, cases)),
                Err(Setback::Compiler(error)) => Err(error),
                Err(Setback::Final(error)) => return Err(error),
            };
        }
    }

    /// What the states hold, and what the compiler did to keep them few.
    fn report(&self, game: &Native, cases: usize, time: Duration) -> Vec<String> {
        let report = game.report();
        let mut lines = vec![format!("compiled {} in {time:.1?}", words::counted(cases as u64, "case"))];
        lines.extend(report.sites.iter().map(|(span, names)| {
            let held = if names.is_empty() { "no variables".into() } else { words::listed(names) };
            format!("a state at {} holds {held}", self.model.place(*span))
        }));
        lines.extend(report.tallies.iter().map(|name| format!("{name} is a tally, so no state holds it")));
        lines.extend(report.reductions);
        let obstacles = report.obstacles.iter();
        lines.extend(
            obstacles.map(|(name, span)| format!("{name} is kept in full because of {}", self.model.place(*span))),
        );
        lines
    }
}
