//! The graph method on generated games, against brute force.

mod large;
mod oracle;
mod plays;
mod rules;
mod strategies;
mod table;
mod turns;

use dashu_int::UBig;
use dashu_ratio::RBig;

use crate::{Answer, Budget, Error, Game, Method, Numbers, Options, Quantity, Value};

fn fraction(numerator: i64, denominator: u64) -> RBig {
    RBig::from_parts(numerator.into(), denominator.into())
}

fn exact(value: &Value) -> Quantity {
    match value {
        Value::Exact(value) => value.clone(),
        other => panic!("{other:?} is not exact"),
    }
}

fn solve<G: Game>(game: &G, cases: usize, options: &Options) -> Result<Vec<Answer>, Error> {
    crate::solve(game, cases, &Options { method: Method::Graph, ..options.clone() }, &Budget::default())
}

/// Every number of an answer that does not depend on which best strategies were found.
fn numbers(answer: &Answer, has_choices: bool) -> Vec<&Value> {
    let law =
        answer.distribution.iter().flat_map(|law| law.outcomes.iter().map(|outcome| &outcome.1).chain([&law.rest]));
    let extras = answer.draw.iter().chain(&answer.endless).chain(answer.variance.iter().flatten()).chain(law);
    answer.values.iter().chain(extras.filter(|_| !has_choices)).collect()
}

fn assert_holds(value: &Value, truth: &Quantity, digits: u32) {
    match (value, truth) {
        (Value::Bounds { low, high }, Quantity::Finite(truth)) => {
            assert!(low <= truth && truth <= high, "{truth} is not within {low} and {high}");
            let width = (high - low) * UBig::from(10_u8).pow(digits as usize) * UBig::from(4_u8);
            assert!(width <= dashu_base::Abs::abs(truth.clone()), "{low} and {high} are too far apart");
        }
        _ => assert_eq!(value, &Value::Exact(truth.clone())),
    }
}

/// Solves exactly, and checks that residues and bounds agree with that.
fn solve_every_way<G: Game>(game: &G, cases: usize, options: &Options) -> Result<Vec<Answer>, Error> {
    let truths = solve(game, cases, options);
    let has_choices = matches!(game.shape().kind, crate::Kind::Duel | crate::Kind::Score);
    let moduli = [6, 7, 1_000_000_007, (1_u64 << 61) - 1].map(|modulus| Numbers::Modulo(modulus.into()));
    for mode in moduli.into_iter().chain([9, 30].map(|digits| Numbers::Float { digits })) {
        let answers = solve(game, cases, &Options { numbers: mode.clone(), ..options.clone() });
        let (truths, answers) = match (&truths, answers) {
            (Ok(truths), Ok(answers)) => (truths, answers),
            (Ok(truths), Err(Error::NoResidue { case, value })) => {
                assert!(numbers(&truths[case], false).contains(&&Value::Exact(value.clone())));
                assert!(Value::new(value, &mode, case).is_err());
                continue;
            }
            (Err(_), Err(Error::NoResidue { .. })) => continue,
            (truths, answers) => {
                assert_eq!(truths.as_ref().err(), answers.as_ref().err());
                continue;
            }
        };
        for (truth, answer) in truths.iter().zip(&answers) {
            assert_eq!(
                (truth.winner, numbers(truth, has_choices).len()),
                (answer.winner, numbers(answer, has_choices).len())
            );
            for (truth, value) in numbers(truth, has_choices).into_iter().map(exact).zip(numbers(answer, has_choices)) {
                match mode {
                    Numbers::Float { digits } => assert_holds(value, &truth, digits),
                    _ => assert_eq!(Ok(value), Value::new(truth, &mode, 0).as_ref()),
                }
            }
        }
    }
    truths
}
