//! Generated games of turns with a stake: the backward pass and its ladders against the recorded graph.

use std::sync::atomic::Ordering::Relaxed;

use fastrand::Rng;

use super::rules::{CHANCE, FLOAT, Move, Rules};
use crate::{Budget, Kind, Node, Options, Shape, Value, graph, stream};

/// Something like Pig, for one player or two.
fn game(random: &mut Rng) -> Rules {
    let kind = [Kind::Duel, Kind::Score, Kind::Chance][random.usize(..3)];
    let (goal, flip) = (random.u64(25..40), if random.bool() { 0 } else { 0xff });
    let faces: Vec<_> =
        (0..random.u8(2..5)).map(|_| (random.u64(1..3) << (17 * random.u8(..8) / 7), random.u64(1..6))).collect();
    let [may_pass, stays, pays_stake, is_capped, moves_on] = [(); 5].map(|()| random.u8(..3) == 0);
    let (opponents, cost) =
        (kind == Kind::Duel || kind == Kind::Score && random.u8(..3) == 0, i32::from(kind != Kind::Duel));
    // The second player is near the goal from the start, which keeps the game small.
    let goals = [goal, if random.u8(..6) == 0 { 16 } else { 4 }];
    let key = move |parts: [u64; 5]| parts.iter().fold(0, |key, part| key << 8 | part) ^ flip;
    let moves = move |state: u64| {
        let [must_roll, player, mine, theirs, stake] = [32, 24, 16, 8, 0].map(|shift| (state ^ flip) >> shift & 0xff);
        let pass = |reward: i32, mine: u64| -> Move {
            let next = if opponents { [1 - player, theirs, mine] } else { [0, mine, 0] };
            (1, reward, Some(key([u64::from(!may_pass), next[0], next[1], next[2], 0])))
        };
        let wins = |stake: u64| mine + stake >= goals[player as usize];
        if must_roll == 0 && !wins(stake) && !(is_capped && stake >= 20 && stake % 2 == 0) {
            let chooser = [Node::Min, Node::Max][usize::from(opponents && player == 0)];
            let hold = pass(cost + cost * i32::from(pays_stake) * stake as i32 * 3000, mine + stake);
            let roll = (1, 0, Some(key([1, player, mine, theirs, stake])));
            return (if kind == Kind::Chance { Node::Chance } else { chooser }, vec![roll, hold]);
        }
        let roll = |&(weight, pips): &(u64, u64)| match wins(stake + pips) {
            true => (weight, 2 - 2 * player as i32 + cost * stake as i32, None),
            false => (weight, cost * i32::from(stays), Some(key([0, player, mine, theirs, stake + pips]))),
        };
        let bust =
            if moves_on && wins(1) { (1, 2 - 2 * player as i32, None) } else { pass(cost, mine + u64::from(moves_on)) };
        (Node::Chance, faces.iter().map(roll).chain([bust]).collect())
    };
    let start = key([u64::from(!may_pass), 0, 0, 0, 0]);
    Rules { has_strands: true, ..Rules::new(Shape { kind, ..CHANCE }, &[start], moves) }
}

#[test]
fn ladders_change_no_value() {
    let (mut random, budget) = (Rng::with_seed(1), Budget::default());
    let (mut solved, mut shortened) = (0, 0);
    for round in 0..120 {
        let game = game(&mut random);
        let Some(found) = stream::solve(&game, 1, &FLOAT, &budget).unwrap() else { continue };
        let expansions = game.expansions.load(Relaxed) as u64;
        let expected =
            graph::solve(&game, 1, &Options { endless: Some(7.into()), ..FLOAT }, &budget).unwrap().remove(0);
        match (&found[0].values[0], &expected.values[0]) {
            (Value::Bounds { low, high }, Value::Bounds { low: least, high: most }) => {
                assert!(low <= most && least <= high, "round {round}");
            }
            values => panic!("{values:?} are not both bounds"),
        }
        assert_eq!((&found[0].draw, &found[0].endless), (&expected.draw, &expected.endless), "round {round}");
        solved += 1;
        shortened += usize::from(5 * expansions < 4 * expected.states);
    }
    assert!(solved > 80 && shortened > 20, "{solved} games were solved, and {shortened} with many ladders");
}
