//! Games large enough to reach pages, batches, stretches and limits, with values known in closed form or by hand.

use dashu_int::UBig;
use dashu_ratio::RBig;

use super::rules::{CHANCE, FLOAT, Rules};
use super::{assert_holds, exact, fraction, solve, solve_every_way};
use crate::Quantity::Finite;
use crate::{Budget, Error, Game, Kind, Node, Numbers, Options, Shape, Value, Winner};

fn value<G: Game>(game: &G) -> RBig {
    match exact(&solve_every_way(game, 1, &Options::default()).unwrap()[0].values[0]) {
        Finite(value) => value,
        other => panic!("{other:?} is not finite"),
    }
}

fn battle(players: u64, descending: bool) -> Rules {
    let moves = |key: u64| {
        let [players, waiting, done] = [40, 20, 0].map(|shift| key >> shift & 0xf_ffff);
        let after = |weight: u64, waiting: u64, done: u64| match (waiting, done) {
            (0, 1) => (weight, 1, None),
            (0, _) => (weight, 1, Some(done << 40 | done << 20)),
            _ => (weight, 0, Some(players << 40 | waiting << 20 | done)),
        };
        let hits_waiting = after(waiting - 1, waiting.saturating_sub(2), done + 1);
        (
            Node::Chance,
            vec![after(done, waiting - 1, done), hits_waiting, after(players - done - waiting, waiting - 1, done + 1)],
        )
    };
    Rules::new(Shape { descending, ..CHANCE }, &[players << 40 | players << 20], moves)
}

#[test]
fn the_forward_and_backward_passes_agree_with_fractions() {
    assert_eq!(value(&battle(5, true)), fraction(1291, 576));
    assert_eq!(value(&battle(40, true)), value(&battle(40, false)));
}

#[test]
fn threads_change_no_answer() {
    for options in [FLOAT, Options::default()] {
        let answers = [1, 3].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| (solve(&battle(50, true), 1, &options), solve(&pig(20), 1, &options)))
        });
        assert_eq!(answers[0], answers[1]);
    }
}

#[test]
fn mass_that_arrives_within_a_stretch_is_not_lost() {
    // Every state is alone on its page, and odd ones are reached only from far above.
    let moves = |key: u64| {
        let lower = |by: u64| key.checked_sub(by << 8);
        let spread = (1..8).map(|by| (by, 1, lower(2 * by)));
        (Node::Chance, spread.chain([(u64::from(key.is_multiple_of(7)), 2, lower(9))]).collect())
    };
    let game = |descending| Rules::new(Shape { descending, ..CHANCE }, &[420 << 8], moves);
    assert_eq!(value(&game(true)), value(&game(false)));
}

fn pig(goal: u64) -> Rules {
    let moves = move |key: u64| {
        let [must_roll, player, mine, theirs, stake] = [32, 24, 16, 8, 0].map(|shift| key >> shift & 0xff);
        let pass = |mine: u64| (1, 0, Some(1 << 32 | (1 - player) << 24 | theirs << 16 | mine << 8));
        if must_roll == 0 {
            return ([Node::Max, Node::Min][player as usize], vec![(1, 0, Some(key | 1 << 32)), pass(mine + stake)]);
        }
        let roll = |pips| {
            if mine + stake + pips < goal {
                (1, 0, Some((key ^ 1 << 32) + pips))
            } else {
                (1, 2 - 2 * player as i32, None)
            }
        };
        (Node::Chance, (2..=6).map(roll).chain([pass(mine)]).collect())
    };
    Rules::new(Shape { kind: Kind::Duel, ..CHANCE }, &[1 << 32], moves)
}

#[test]
fn pig_agrees_with_value_iteration() {
    const GOAL: usize = 30;
    let mut wins = [[[0.5_f64; GOAL]; GOAL]; GOAL];
    for _ in 0..200 {
        for (mine, theirs) in (0..GOAL * GOAL).rev().map(|pair| (pair / GOAL, pair % GOAL)) {
            for stake in (0..GOAL - mine).rev() {
                let after =
                    |pips: usize| if mine + stake + pips < GOAL { wins[mine][theirs][stake + pips] } else { 1.0 };
                let roll = (1.0 - wins[theirs][mine][0] + (2..=6).map(after).sum::<f64>()) / 6.0;
                wins[mine][theirs][stake] =
                    if stake == 0 { roll } else { roll.max(1.0 - wins[theirs][mine + stake][0]) };
            }
        }
    }
    assert!((value(&pig(GOAL as u64)).to_f64().value() - wins[0][0][0]).abs() < 1e-12);
}

#[test]
fn long_and_badly_conditioned_walks() {
    let fair = |x: u64| (Node::Chance, [x - 1, x + 1].map(|x| (1, 1, (x % 4000 != 0).then_some(x))).to_vec());
    assert_eq!(value(&Rules::new(CHANCE, &[1000], fair)), RBig::from(3_000_000));
    // Haddad and Monmege's chain: an arm is left with the probability 2^-99.
    let arms = |x: u64| {
        let to = |weight, x: u64| (weight, i32::from(x == 0), (!x.is_multiple_of(200)).then_some(x));
        let outward = if x < 100 { x - 1 } else { x + 1 };
        (Node::Chance, if x == 100 { vec![to(7, 99), to(3, 101)] } else { vec![to(1, outward), to(1, 100)] })
    };
    assert_eq!(value(&Rules::new(CHANCE, &[100], arms)), fraction(7, 10));
}

#[test]
fn a_deep_chain_with_a_tiny_value() {
    let moves = |left: u64| (Node::Chance, vec![(1, 0, None), (1, i32::from(left == 0), left.checked_sub(1))]);
    let game = Rules::new(Shape { boolean: true, ..CHANCE }, &[29_999], moves);
    assert_eq!(value(&game), RBig::ONE / (UBig::ONE << 30_000));
}

#[test]
fn a_long_duel_is_decided_against_the_order_of_its_states() {
    // The start meets the ladder's rungs from the bottom up, while a win spreads from the bottom, one rung a sweep.
    const RUNGS: u64 = 300;
    let moves = |rung: u64| match rung {
        RUNGS => (Node::Min, (0..RUNGS).map(|rung| (1, 0, Some(rung))).collect()),
        0 => (Node::Max, vec![(1, 0, Some(RUNGS)), (1, 2, None)]),
        _ if rung.is_multiple_of(2) => (Node::Max, vec![(1, 0, Some(rung)), (1, 0, Some(rung - 1))]),
        _ => (Node::Min, vec![(1, 0, Some(rung - 1)), (1, 0, Some(rung / 2))]),
    };
    let game = Rules::new(Shape { kind: Kind::Duel, chance: false, ..CHANCE }, &[RUNGS], moves);
    assert_eq!(solve(&game, 1, &Options::default()).unwrap()[0].winner, Some(Winner::First));
}

#[test]
fn plays_without_a_score_are_the_rest_of_a_law() {
    // After a geometric wait, half the plays end, and half leave the maximiser with nothing but passing for ever.
    let moves = |state: u64| match state {
        0 => (Node::Chance, vec![(2, 1, Some(0)), (1, 0, None), (1, 0, Some(1))]),
        _ => (Node::Max, vec![(1, 0, Some(1))]),
    };
    let game = Rules::new(Shape { kind: Kind::Score, ..CHANCE }, &[0], moves);
    let answer = solve(&game, 1, &Options { distribution: true, ..Options::default() }).unwrap().remove(0);
    let law = answer.distribution.unwrap();
    assert_eq!(exact(&answer.values[0]), crate::Quantity::NegativeInfinity);
    assert_eq!(exact(&law.outcomes[2].1), Finite(fraction(1, 16)));
    assert_eq!(exact(&law.rest), Finite(fraction(1, 2) + fraction(1, 2).pow(law.outcomes.len() as isize + 1)));
}

#[test]
fn a_halt_ends_every_method() {
    for descending in [false, true] {
        assert_eq!(
            solve_every_way(
                &Rules { outgrown: Some(10 << 40 | 10 << 20), ..battle(20, descending) },
                1,
                &Options::default()
            ),
            Err(Error::Rebuild)
        );
    }
}

/// The number of rolls until a six, which wins if it is a square.
fn square_wait() -> Rules {
    let moves =
        |rolls: u64| (Node::Chance, vec![(1, i32::from(rolls.isqrt().pow(2) == rolls), None), (5, 0, Some(rolls + 1))]);
    Rules::new(Shape { boolean: true, ..CHANCE }, &[1, 2], moves)
}

#[test]
fn an_infinite_game_of_known_range_gets_bounds() {
    let answers = solve(&square_wait(), 2, &FLOAT).unwrap();
    for (answer, first) in answers.iter().zip([1, 2]) {
        let terms = (first..40_isize).map(|root| fraction(5, 6).pow(root * root - first) / RBig::from(6));
        // The terms left out are below 1e-120, far within the rounding of the bounds.
        assert_holds(&answer.values[0], &Finite(terms.fold(RBig::ZERO, |sum, term| sum + term)), 9);
    }
}

#[test]
fn an_infinite_duel_gets_bounds_on_its_draws() {
    // A six ends the play, with the first player's pick of a loss and what the number of rolls gives.
    for results in [[2, 0, 0], [2, 1, 0]] {
        let moves = move |key: u64| match (key / 2, key % 2) {
            (rolls, 0) => (Node::Chance, vec![(1, 0, Some(key + 1)), (5, 0, Some(2 * rolls + 2))]),
            (rolls, _) => (Node::Max, vec![(1, 0, None), (1, results[rolls as usize % 3], None)]),
        };
        let answer =
            solve(&Rules::new(Shape { kind: Kind::Duel, ..CHANCE }, &[0], moves), 1, &FLOAT).unwrap().remove(0);
        let draws = fraction(30 * i64::from(results[1]), 91);
        assert_holds(&answer.values[0], &Finite(fraction(36, 91) + &draws / RBig::from(2)), 9);
        match answer.draw.unwrap() {
            Value::Bounds { low, high } if draws.is_zero() => {
                assert!(low.is_zero() && high < fraction(1, 1_000_000_000))
            }
            draw => assert_holds(&draw, &Finite(draws), 9),
        }
    }
}

#[test]
fn a_law_that_is_unbounded_both_ways_gets_bounds() {
    // Steps of one either way, each with the probability 2/5, end at `k` with the probability 2^-|k| / 3.
    let game = Rules::new(CHANCE, &[0], |_| (Node::Chance, vec![(2, 1, Some(0)), (2, -1, Some(0)), (1, 0, None)]));
    let law = solve(&game, 1, &Options { distribution: true, ..FLOAT }).unwrap().remove(0).distribution.unwrap();
    let mut rest = RBig::ONE;
    for (result, chance) in &law.outcomes {
        let [Finite(result)] = &result[..] else { panic!("{result:?} is not one number") };
        let truth = fraction(1, 3 << i64::try_from(result.numerator()).unwrap().abs());
        rest -= &truth;
        assert_holds(chance, &Finite(truth), 9);
    }
    assert!(rest < fraction(1, 1_000_000_000));
    assert_holds(&law.rest, &Finite(rest), 9);
    assert!(matches!(
        solve(&game, 1, &Options { distribution: true, ..Options::default() }),
        Err(Error::Unsupported(_))
    ));
}

#[test]
fn a_bounded_law_is_listed_in_full_despite_cycles() {
    // Each of 200 coins is tossed again if it lands on its edge.
    let moves = |left: u64| {
        let next = left.checked_sub(1);
        (Node::Chance, vec![(1, 0, Some(left)), (5, 0, next), (5, 1, next)])
    };
    let answers = solve(&Rules::new(CHANCE, &[199], moves), 1, &Options { distribution: true, ..Options::default() });
    let law = answers.unwrap().remove(0).distribution.unwrap();
    assert_eq!((law.outcomes.len(), exact(&law.outcomes[200].1)), (201, Finite(fraction(1, 2).pow(200))));
}

#[test]
fn a_limit_stops_every_method_with_a_sample_of_keys() {
    for numbers in [Numbers::Exact, Numbers::Modulo(101_u8.into()), Numbers::Float { digits: 9 }] {
        let moves = |count: u64| (Node::Chance, vec![(1, 1, None), (1, 0, Some(count + 1))]);
        let (game, budget) = (Rules::new(CHANCE, &[1], moves), Budget::new(4 << 20));
        let Err(Error::Budget { sample }) = crate::solve(&game, 1, &Options { numbers, ..Options::default() }, &budget)
        else {
            panic!("the game is infinite");
        };
        assert!(budget.is_out_of_memory() && sample.len() > 1000);
    }
}
