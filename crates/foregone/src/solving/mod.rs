//! From a model's cases to their answers: group, compile, solve, and put the result in the model's terms.

mod compiled;
mod failure;
mod trial;

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

pub(crate) use compiled::{Job, Setback};
use foregone_jit::{Native, Purpose, Results};
use foregone_solve::{self as solve, Quantity, Winner};
pub(crate) use trial::bins;

use crate::{
    Answer, Datum, Distribution, Error, Kind, Model, Number, Numbers, Options, Question, Run, Show, Value, number,
};

/// Where results are labels, endless play is given this one, which no result has.
const ENDLESS_LABEL: i64 = -(1 << 62);

const MAX_DIGITS: u32 = 100_000;

impl Model {
    /// The answer for each case, in order. Cases share their solved states wherever they can.
    pub fn solve(&self, question: &Question, run: &Run) -> Result<Vec<Answer>, Error> {
        self.check(&question.options)?;
        if question.show == Some(Show::Strategy) {
            self.needs_players("a strategy")?;
        }
        run.perform(|| {
            let job = Job::new(self, question, run);
            let mut answers = match &self.rules.trial {
                Some(trial) => trial::solve(&job, trial)?,
                None => job.solve(&question.options)?,
            };
            if let Some(show) = question.show {
                let solved: Vec<_> = self.cases().distinct().iter().zip(&answers).collect();
                let shown = in_parallel(&solved, |(case, answer)| job.show(case, answer.method, show))?;
                answers.iter_mut().zip(shown).for_each(|(answer, shown)| answer.shown = Some(Box::new(shown)));
            }
            Ok(self.cases().spread(answers))
        })
    }

    pub(crate) fn check(&self, options: &Options) -> Result<(), Error> {
        let kind = self.kind();
        let refusal = if options.numbers == Numbers::Modulo(0u8.into()) {
            return Err(Error::usage("the modulus must be positive"));
        } else if matches!(options.numbers, Numbers::Float { digits } if !(1..=MAX_DIGITS).contains(&digits)) {
            return Err(Error::usage(format!("the number of digits must be from 1 to {MAX_DIGITS}")));
        } else if options.misere && kind != Kind::Impartial {
            "`--misere` is for models made of `@impartial` games"
        } else if (options.distribution || options.variance) && kind == Kind::Impartial {
            "`--distribution` and `--variance` are for models whose result has a probability"
        } else if options.endless.is_some() && !matches!(kind, Kind::Chance | Kind::Score) {
            "`--endless` is for models whose result is a score"
        } else {
            return Ok(());
        };
        Err(Error::usage(refusal).note(format!("this model's kind is `{}`", kind.name())))
    }
}

impl Job<'_> {
    /// The answer for each distinct case.
    fn solve(&self, options: &Options) -> Result<Vec<Answer>, Error> {
        let cases = self.model.cases().distinct();
        let mut groups = foregone_jit::groups(cases);
        let mut answers = vec![Answer::default(); cases.len()];
        while !groups.is_empty() {
            let solved = in_parallel(&groups, |group| {
                let cases: Vec<_> = group.iter().map(|&case| cases[case].as_slice()).collect();
                self.solve_together(&cases, options)
            })?;
            let mut alone = Vec::new();
            for (group, solved) in groups.iter().zip(solved) {
                match solved {
                    Some(solved) => group.iter().zip(solved).for_each(|(&case, answer)| answers[case] = answer),
                    None => alone.extend(group.iter().map(|&case| vec![case])),
                }
            }
            groups = alone;
        }
        Ok(answers)
    }

    /// `None` if each case must be compiled alone.
    fn solve_together(&self, cases: &[&[Datum]], options: &Options) -> Result<Option<Vec<Answer>>, Error> {
        let started = Instant::now();
        let lawful = options.distribution || options.variance;
        let purpose = if lawful && self.purpose == Purpose::Mean { Purpose::Law } else { self.purpose };
        self.with_game(purpose, cases, |game| {
            let options = self.options_for(game, options)?;
            let answers = solve::solve(game, cases.len(), &options, self.run.budget())?;
            let seconds = started.elapsed().as_secs_f64() / cases.len() as f64;
            Ok(answers.into_iter().map(|answer| self.answer(game, answer, &options.numbers, seconds)).collect())
        })
    }

    /// Results that are not numbers have only a distribution.
    pub(crate) fn options_for(&self, game: &Native, options: &Options) -> Result<Options, Setback> {
        if game.results() != Results::Labels {
            return Ok(options.clone());
        }
        if options.variance {
            return Err(Error::usage("the results are not all numbers, so they have no variance").into());
        }
        Ok(Options { distribution: true, endless: Some(ENDLESS_LABEL.into()), ..options.clone() })
    }

    fn answer(&self, game: &Native, found: solve::Answer, numbers: &Numbers, seconds: f64) -> Answer {
        let results = game.results();
        let value = |columns| Value::new(columns, results == Results::Tuple, numbers);
        Answer {
            value: value(found.values).filter(|_| results != Results::Labels),
            boolean: results == Results::Bool,
            winner: found.winner.map(|winner| self.winner(winner)),
            draw: found.draw.map(|draw| Number::new(draw, numbers)),
            endless: found.endless.map(|endless| Box::new(Number::new(endless, numbers))),
            distribution: found.distribution.map(|law| Box::new(self.distribution(game, law, numbers))),
            variance: found.variance.and_then(value).map(Box::new),
            recorded: None,
            shown: None,
            leaves: found.leaves,
            method: found.method,
            states: found.states,
            seconds,
        }
    }

    pub(crate) fn winner(&self, winner: Winner) -> Datum {
        match (winner, self.model.kind()) {
            (Winner::Nobody, _) => Datum::None,
            (Winner::First, Kind::Impartial) => Datum::Str("first".into()),
            (Winner::Second, Kind::Impartial) => Datum::Str("second".into()),
            (Winner::First, _) => self.model.rules.players[0].clone(),
            (Winner::Second, _) => self.model.rules.players[1].clone(),
        }
    }

    fn distribution(&self, game: &Native, law: solve::Distribution, numbers: &Numbers) -> Distribution {
        let mut rest = Number::new(law.rest, numbers);
        let mut outcomes = Vec::with_capacity(law.outcomes.len());
        for (rewards, probability) in law.outcomes {
            let probability = Number::new(probability, numbers);
            match self.result(game, rewards) {
                Some(result) => outcomes.push((result, probability)),
                None => rest = rest.plus(&probability, numbers),
            }
        }
        Distribution { outcomes: merged(outcomes, numbers), rest }
    }

    /// What the model returns on a play with these total rewards. `None` for [`ENDLESS_LABEL`].
    pub(crate) fn result(&self, game: &Native, rewards: Vec<Quantity>) -> Option<Datum> {
        let mut rewards = rewards.into_iter().map(number::datum);
        if game.results() == Results::Tuple {
            return Some(Datum::Tuple(rewards.collect()));
        }
        Some(match (rewards.next()?, game.results()) {
            (Datum::Int(score), _) if self.model.kind() == Kind::Duel => {
                self.winner(if score.is_zero() { Winner::Second } else { Winner::First })
            }
            _ if self.model.kind() == Kind::Duel => self.winner(Winner::Nobody),
            (Datum::Int(truth), Results::Bool) => Datum::Bool(!truth.is_zero()),
            (Datum::Int(label), Results::Labels) => game.label(label.try_into().ok().filter(|&l| l != ENDLESS_LABEL)?),
            (number, _) => number,
        })
    }
}

/// Sorts by key, and adds up the numbers of equal keys.
fn merged(mut pairs: Vec<(Datum, Number)>, numbers: &Numbers) -> Vec<(Datum, Number)> {
    pairs.sort_by(|a, b| a.0.cmp(&b.0));
    pairs.dedup_by(|later, kept| {
        let equal = later.0 == kept.0;
        if equal {
            kept.1 = kept.1.plus(&later.1, numbers);
        }
        equal
    });
    pairs
}

/// Maps `items` on all threads, and fails with the first item that fails.
///
/// Unlike a parallel iterator it never has more items open than threads, since each may fill much of the memory.
pub(crate) fn in_parallel<T: Sync, R: Send>(
    items: &[T],
    work: impl Fn(&T) -> Result<R, Error> + Sync,
) -> Result<Vec<R>, Error> {
    let (next, done) = (AtomicUsize::new(0), Mutex::new(Vec::with_capacity(items.len())));
    let worker = || {
        loop {
            let index = next.fetch_add(1, Relaxed);
            let Some(item) = items.get(index) else { return };
            let result = work(item);
            if result.is_err() {
                next.fetch_max(items.len(), Relaxed);
            }
            done.lock().expect("no panic holds the lock").push((index, result));
        }
    };
    rayon::scope(|scope| {
        (1..rayon::current_num_threads().min(items.len())).for_each(|_| scope.spawn(|_| worker()));
        worker();
    });
    let mut done = done.into_inner().expect("no panic holds the lock");
    done.sort_unstable_by_key(|(index, _)| *index);
    done.into_iter().map(|(_, result)| result).collect()
}
