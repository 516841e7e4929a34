//! Counts, laws, sums and faults, against following every play.

use std::collections::BTreeMap;

use dashu_ratio::RBig;
use fastrand::Rng;

use super::table::{Recipe, Table};
use super::{exact, fraction, solve, solve_every_way};
use crate::Quantity::{self, Finite};
use crate::{Error, Kind, Node, Numbers, Options, Step};

fn finite(quantity: Quantity) -> RBig {
    if let Finite(value) = quantity { value } else { panic!("{quantity:?} is not finite") }
}

/// The weight of each result among the plays of at most `steps` steps, and that of the longer plays.
fn results(table: &Table, case: usize, steps: usize) -> (BTreeMap<RBig, RBig>, RBig) {
    let mut ended = BTreeMap::new();
    let mut going = BTreeMap::from([((table.root(case), RBig::ZERO), RBig::ONE)]);
    for _ in 0..steps {
        for ((state, sum), weight) in std::mem::take(&mut going) {
            let (kind, rows) = &table.states[state];
            let total = if *kind == Node::Chance { rows.iter().map(|row| row.weight).sum() } else { 1 };
            for row in rows {
                let (sum, weight) =
                    (&sum + finite(table.reward(row)), &weight * fraction(row.weight.into(), total as u64));
                match row.step {
                    Step::Goto => *going.entry((row.to, sum)).or_default() += weight,
                    Step::Return => *ended.entry(sum).or_default() += weight,
                    _ => {}
                }
            }
        }
    }
    (ended, total(going.into_values()))
}

fn total(terms: impl Iterator<Item = RBig>) -> RBig {
    terms.fold(RBig::ZERO, |sum, term| sum + term)
}

#[test]
fn counts_add_up_every_play() {
    let mut random = Rng::with_seed(1);
    for round in 0..400 {
        let rewards: &[i32] = if round % 4 < 2 { &[0] } else { &[0, 0, 2] };
        let recipe = Recipe { kind: Kind::Count, nodes: &[Node::Each], rejects: true, rewards, ..Recipe::PLAIN };
        let table = Recipe { cycles: round % 2 == 0, ..recipe }.generate(&mut random);
        let count = |steps| total(results(&table, 0, steps).0.into_iter().map(|(result, weight)| result * weight));
        match solve_every_way(&table, 1, &Options::default()) {
            Ok(answers) => assert!([8, 16].iter().all(|&steps| exact(&answers[0].values[0]) == Finite(count(steps)))),
            Err(error) => {
                assert!(matches!(error, Error::Cycle { .. }));
                assert_ne!(results(&table, 0, 8).0, results(&table, 0, 16).0);
            }
        }
    }
}

#[test]
fn the_law_of_a_count_gives_each_play_the_same_weight() {
    let (mut random, mut laws) = (Rng::with_seed(6), 0);
    for round in 0..200 {
        let recipe =
            Recipe { kind: Kind::Count, nodes: &[Node::Each], rejects: true, rewards: &[0, 2], ..Recipe::PLAIN };
        let table = Recipe { cycles: round % 2 == 0, ..recipe }.generate(&mut random);
        let plays = results(&table, 0, 8).0;
        let answer =
            match solve_every_way(&table, 1, &Options { distribution: true, variance: true, ..Options::default() }) {
                Ok(mut answers) => answers.remove(0),
                Err(error) => {
                    assert!(
                        plays.is_empty() || matches!(error, Error::Cycle { .. }) && plays != results(&table, 0, 16).0
                    );
                    continue;
                }
            };
        let mass = total(plays.values().cloned());
        let moment = |power| total(plays.iter().map(|(result, weight)| result.pow(power) * weight));
        assert_eq!(exact(&answer.values[0]), Finite(moment(1)));
        assert_eq!(exact(&answer.variance.unwrap()[0]), Finite(moment(2) / &mass - (moment(1) / &mass).sqr()));
        let listed = answer.distribution.unwrap().outcomes.into_iter();
        assert!(listed.map(|(result, chance)| (finite(result[0].clone()), finite(exact(&chance)) * &mass)).eq(plays));
        laws += 1;
    }
    assert!(laws > 80);
}

#[test]
fn finite_laws_and_variances_are_those_of_the_plays() {
    let mut random = Rng::with_seed(2);
    let options = Options { distribution: true, variance: true, ..Options::default() };
    for round in 0..200 {
        let recipe = Recipe {
            cycles: false,
            rejects: round % 2 == 0,
            rewards: &[0, 1, -2],
            handles: &[2],
            size: 8,
            ..Recipe::PLAIN
        };
        let table = recipe.generate(&mut random);
        let Ok(answers) = solve_every_way(&table, 2, &options) else {
            assert!((0..2).any(|case| results(&table, case, 9).0.is_empty()));
            continue;
        };
        for (case, answer) in answers.iter().enumerate() {
            let (results, law) = (results(&table, case, 9).0, answer.distribution.as_ref().unwrap());
            let mass = total(results.values().cloned());
            let moment = |power| total(results.iter().map(|(result, weight)| result.pow(power) * weight)) / &mass;
            assert_eq!(exact(&answer.variance.as_ref().unwrap()[0]), Finite(moment(2) - moment(1).sqr()));
            let listed =
                law.outcomes.iter().map(|(result, chance)| (finite(result[0].clone()), finite(exact(chance)) * &mass));
            assert_eq!(listed.collect::<Vec<_>>(), results.clone().into_iter().collect::<Vec<_>>());
            assert_eq!(exact(&law.rest), Finite(RBig::ZERO));
        }
    }
}

#[test]
fn unbounded_laws_list_exact_probabilities_until_little_is_left() {
    let mut random = Rng::with_seed(3);
    let options = Options { distribution: true, variance: true, ..Options::default() };
    let mut unbounded = 0;
    for round in 0..40 {
        let rewards: &[i32] = [&[0, 1], &[-1, 0]][round % 2];
        let table = Recipe { rewards, rejects: round % 3 == 0, size: 4, ..Recipe::PLAIN }.generate(&mut random);
        let Ok(answers) = solve_every_way(&table, 1, &options) else { continue };
        let law = answers[0].distribution.as_ref().unwrap();
        let rest = finite(exact(&law.rest));
        if answers[0].endless.is_some() {
            continue;
        }
        assert!(rest < fraction(1, 1_000_000_000));
        assert_eq!(total(law.outcomes.iter().map(|outcome| finite(exact(&outcome.1)))) + &rest, RBig::ONE);
        unbounded += usize::from(!rest.is_zero());
        let (results, left) = results(&table, 0, 40);
        let mass = total(results.values().cloned());
        for (result, chance) in &law.outcomes {
            let (seen, chance) =
                (results.get(&finite(result[0].clone())).cloned().unwrap_or_default(), finite(exact(chance)));
            assert!(&seen / (&mass + &left) <= chance && chance <= (seen + &left) / &mass);
        }
    }
    assert!(unbounded > 10);
}

#[test]
fn the_parts_of_a_sum_add() {
    fn mean(table: &Table, state: usize) -> RBig {
        let (kind, rows) = &table.states[state];
        let after = |row: &super::table::Row| if row.step == Step::Goto { mean(table, row.to) } else { RBig::ZERO };
        let sum = total(rows.iter().map(|row| (finite(table.reward(row)) + after(row)) * RBig::from(row.weight)));
        if *kind == Node::Sum { sum } else { sum / RBig::from(rows.iter().map(|row| row.weight).sum::<i32>()) }
    }
    let mut random = Rng::with_seed(4);
    let recipe = Recipe { nodes: &[Node::Chance, Node::Sum], cycles: false, rewards: &[0, 1], ..Recipe::PLAIN };
    for _ in 0..100 {
        let mut table = recipe.generate(&mut random);
        table.states.iter_mut().filter(|state| state.1.is_empty()).for_each(|state| {
            state.1.push(super::table::Row { step: Step::Return, to: 0, weight: 1, reward: 1.into() })
        });
        let answers = solve_every_way(&table, 1, &Options::default()).unwrap();
        assert_eq!(exact(&answers[0].values[0]), Finite(mean(&table, table.root(0))));
    }
}

#[test]
fn a_fault_comes_with_a_shortest_play() {
    let mut random = Rng::with_seed(5);
    let mut faults = 0;
    for round in 0..200 {
        let mut table =
            Recipe { size: 12, boolean: true, cycles: round % 2 == 0, ..Recipe::PLAIN }.generate(&mut random);
        table.states[0].1[0].step = Step::Fault;
        let numbers = [Numbers::Exact, Numbers::Modulo(11_u8.into()), Numbers::Float { digits: 9 }][round % 3].clone();
        let mut reached = vec![table.root(0)];
        let distance = (0..12).find(|_| {
            let is_there = reached.contains(&0);
            let rows = reached.iter().flat_map(|&state| &table.states[state].1);
            reached = rows.filter(|row| row.step == Step::Goto).map(|row| row.to).collect();
            reached.sort_unstable();
            reached.dedup();
            is_there
        });
        let Err(Error::Fault { play, .. }) = solve(&table, 1, &Options { numbers, ..Options::default() }) else {
            assert_eq!(distance, None);
            continue;
        };
        let end = play.iter().fold(table.root(0), |state, step| {
            assert_eq!(table.state(&step.state), state);
            table.states[state].1[step.edge].to
        });
        assert_eq!((Some(play.len() - 1), end), (distance, table.states[0].1[0].to));
        faults += 1;
    }
    assert!(faults > 20);
}
