use std::collections::HashMap;

use super::*;
use crate::{Edges, Node, Number, Shape, Step};

#[derive(Clone, Debug)]
enum To {
    State(u64, Quantity),
    End(Quantity),
    Fault,
}

/// A game given by each state's options. Case `n` starts at state `n`.
struct Rules<F> {
    kind: Kind,
    width: usize,
    rules: F,
}

/// Handles are the infinities, and thirds of any size around `OFFSET`.
const OFFSET: i64 = 1 << 40;

fn mix(words: &[u64]) -> u64 {
    words.iter().fold(0, |mixed, word| fastrand::Rng::with_seed(mixed ^ word).u64(..))
}

fn whole(value: i64) -> Quantity {
    Quantity::Finite(value.into())
}

fn number(value: &Quantity) -> Number {
    match value {
        Quantity::NegativeInfinity => Number::handle(0),
        Quantity::Infinity => Number::handle(1),
        Quantity::Finite(value) if value.denominator().is_one() => {
            Number::small(value.numerator().try_into().unwrap()).unwrap()
        }
        Quantity::Finite(value) => Number::handle((i64::try_from(value.numerator()).unwrap() + OFFSET) as u64),
    }
}

impl<F: Fn(u64) -> (Node, Vec<To>) + Sync> Game for Rules<F> {
    type Scratch = ();

    fn shape(&self) -> Shape {
        let Self { kind, width, .. } = *self;
        Shape { kind, width, columns: 1, boolean: false, rejects: false, chance: false, descending: false }
    }

    fn scratch(&self) {}

    fn start(&self, _: &mut (), case: usize, out: &mut Edges) -> Result<(), Halt> {
        out.push(Step::Goto, Number::ONE, &[], &self.key(case as u64));
        Ok(())
    }

    fn expand(&self, _: &mut (), state: &[u64], out: &mut Edges) -> Result<Node, Halt> {
        let (node, options) = (self.rules)(state[self.width - 1]);
        for option in options {
            match option {
                To::State(state, reward) => out.push(Step::Goto, Number::ONE, &[number(&reward)], &self.key(state)),
                To::End(reward) => out.push(Step::Return, Number::ONE, &[number(&reward)], &[]),
                To::Fault => out.push(Step::Fault, Number::ONE, &[], &[]),
            }
        }
        Ok(node)
    }

    fn resolve(&self, handle: u64) -> Quantity {
        match handle {
            0 => Quantity::NegativeInfinity,
            1 => Quantity::Infinity,
            _ => Quantity::Finite(RBig::from_parts((handle as i64 - OFFSET).into(), 3u8.into())),
        }
    }
}

impl<F: Fn(u64) -> (Node, Vec<To>) + Sync> Rules<F> {
    fn key(&self, state: u64) -> Vec<u64> {
        let mut key = vec![state % 2; self.width];
        key[self.width - 1] = state;
        key
    }

    fn extremes(&self) -> [Quantity; 2] {
        if self.kind == Kind::Duel { [whole(0), whole(2)] } else { [Quantity::NegativeInfinity, Quantity::Infinity] }
    }

    fn minimax(&self, state: u64, fault: &Quantity, memo: &mut HashMap<u64, Quantity>) -> Quantity {
        if let Some(value) = memo.get(&state) {
            return value.clone();
        }
        let (node, options) = (self.rules)(state);
        let values = options.into_iter().map(|option| match option {
            To::State(state, reward) => scale::plus(self.minimax(state, fault, memo), &reward).unwrap(),
            To::End(reward) => reward,
            To::Fault => fault.clone(),
        });
        let [worst, best] = self.extremes();
        let value = if node == Node::Min { values.fold(best, Ord::min) } else { values.fold(worst, Ord::max) };
        memo.insert(state, value.clone());
        value
    }
}

/// A game of `states` states whose edges lead at most `reach` states on, or back if it is `cyclic`.
fn generated(seed: u64, states: u64, reach: u64, faults: bool, cyclic: bool) -> Rules<impl Fn(u64) -> (Node, Vec<To>)> {
    let kind = if seed.is_multiple_of(3) { Kind::Duel } else { Kind::Score };
    let rules = move |state: u64| {
        let mut random = fastrand::Rng::with_seed(mix(&[seed, state]));
        let score = |random: &mut fastrand::Rng| match seed / 3 % 4 {
            0 => whole(random.i64(-3..4)),
            1 => whole(random.i64(-1_000_000..1_000_000)),
            2 => Quantity::Finite(RBig::from_parts(random.i64(-30..30).into(), 3u8.into())),
            _ => whole(random.i64(Number::SMALL)),
        };
        let (node, count) = match random.u8(..40) {
            0..3 => (Node::Chance, 1),
            3 => (Node::Max, 0),
            4 => (Node::Min, 0),
            _ => (if random.bool() { Node::Max } else { Node::Min }, random.usize(1..6)),
        };
        let option = |_| {
            let back = cyclic && random.u8(..30) == 0;
            let next = if back { random.u64(..=state) } else { state + random.u64(1..=reach) };
            match (next >= states || random.u8(..40) == 0, kind) {
                _ if faults && random.u8(..12) == 0 => To::Fault,
                (true, Kind::Duel) => To::End(whole(random.i64(0..3))),
                (true, _) if random.u8(..30) == 0 => To::End(Quantity::Infinity),
                (true, _) => To::End(score(&mut random)),
                (false, _) if kind == Kind::Duel || seed % 3 == 1 => To::State(next, whole(0)),
                (false, _) => To::State(next, score(&mut random)),
            }
        };
        (node, (0..count).map(option).collect())
    };
    Rules { kind, width: 1 + (seed / 12 % 3) as usize, rules }
}

fn pools() -> [rayon::ThreadPool; 3] {
    [1, 2, 5].map(|threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap())
}

/// The values of the first cases, with threads from the start and a table of `table` bytes.
fn searched(game: &impl Game, cases: usize, table: usize) -> Vec<Result<Quantity, Stop>> {
    let budget = Budget::default();
    let mut valuer = Valuer::new(game, &budget, None);
    (valuer.settings.alone, valuer.settings.table) = (0, table);
    (0..cases).map(|case| valuer.case(case)).collect()
}

fn solved(game: &impl Game, cases: usize, method: Method) -> Result<Option<Vec<Answer>>, Error> {
    solve(game, cases, &Options { method, ..Options::default() }, &Budget::default())
}

#[test]
fn search_agrees_with_minimax_on_any_threads_and_tables() {
    let pools = pools();
    for seed in 0..360 {
        // A game that soon ends can do without a table; a longer one gives the threads time to meet.
        let (states, reach, table) = [(200, 40, 0), (400, 50, 2000), (3000, 150, 1 << 30)][(seed / 36 % 3) as usize];
        let game = generated(seed, states, reach, false, false);
        let mut memo = HashMap::new();
        for pool in &pools {
            for (case, value) in pool.install(|| searched(&game, 3, table)).into_iter().enumerate() {
                assert_eq!(value.unwrap(), game.minimax(case as u64, &whole(0), &mut memo), "seed {seed}");
            }
        }
    }
}

#[test]
fn search_agrees_with_the_graph_or_hands_over() {
    let mut searches = 0;
    for seed in 0..360 {
        let game = generated(seed, 40, 12, false, true);
        if let Some(found) = solved(&game, 2, Method::Search).unwrap() {
            let options = Options { method: Method::Graph, ..Options::default() };
            for (found, expected) in found.iter().zip(crate::solve(&game, 2, &options, &Budget::default()).unwrap()) {
                assert_eq!((&found.values, found.winner), (&expected.values, expected.winner), "seed {seed}");
            }
            searches += 1;
        }
    }
    assert!((100..350).contains(&searches), "{searches}");
}

/// A duel in which nearly every state lies on a cycle.
fn tangled(seed: u64, states: u64, faults: bool) -> Rules<impl Fn(u64) -> (Node, Vec<To>)> {
    let rules = move |state: u64| {
        let mut random = fastrand::Rng::with_seed(mix(&[seed, state]));
        let (node, count) = match random.u8(..50) {
            0..3 => (Node::Chance, 1),
            3 => ([Node::Max, Node::Min][random.usize(..2)], 0),
            _ => ([Node::Max, Node::Min][random.usize(..2)], random.u64(1..3 + seed % 4)),
        };
        let option = |_| match random.u64(..8 + 10 * (seed % 5)) {
            0 if faults && random.bool() => To::Fault,
            0 => To::End(whole(random.i64(0..3))),
            _ => To::State(random.u64(..states), whole(0)),
        };
        (node, (0..count).map(option).collect())
    };
    Rules { kind: Kind::Duel, width: 1 + (seed % 3) as usize, rules }
}

/// Every state's half points, by raising bounds until none changes. What stays open is a draw.
fn iterated(game: &Rules<impl Fn(u64) -> (Node, Vec<To>)>, states: u64, fault: i64) -> Vec<Quantity> {
    let nodes = Vec::from_iter((0..states).map(&game.rules));
    let mut values = vec![whole(1); nodes.len()];
    loop {
        let before = values.clone();
        for (state, (node, options)) in nodes.iter().enumerate() {
            let scores = options.iter().map(|option| match option {
                To::State(next, _) => values[*next as usize].clone(),
                To::End(score) => score.clone(),
                To::Fault => whole(fault),
            });
            values[state] =
                if *node == Node::Min { scores.fold(whole(2), Ord::min) } else { scores.fold(whole(0), Ord::max) };
        }
        if values == before {
            return values;
        }
    }
}

#[test]
fn duels_that_repeat_agree_with_iteration_or_hand_over_a_fault_that_matters() {
    let (mut repeated, mut values_met) = (0, std::collections::HashSet::new());
    for seed in 0..240 {
        let states = if seed % 7 == 0 { 6000 } else { 5 + seed };
        let (game, budget) = (tangled(seed, states, seed >= 160), Budget::default());
        let [worst, best] = [0, 2].map(|fault| iterated(&game, states, fault));
        let mut valuer = Valuer::new(&game, &budget, None);
        (valuer.settings.alone, valuer.allows_repeats) = (0, true);
        for case in 0..5 {
            let expected = Some(&worst[case]).filter(|&value| *value == best[case]);
            assert_eq!(valuer.case(case).ok().as_ref(), expected, "seed {seed}, case {case}");
            values_met.extend(expected.filter(|_| valuer.has_met_repeat()).cloned());
        }
        repeated += u32::from(valuer.has_met_repeat());
    }
    assert!(repeated > 150 && values_met.len() == 3, "{repeated}");
}

#[test]
fn a_draw_is_proved_without_the_states_that_a_defender_avoids() {
    // Either player may leave the first two states, for a graph without end.
    let rules = |state: u64| {
        let next =
            if state < 2 { vec![state ^ 1, 2 + (state ^ 1)] } else { vec![1 - state % 2, 2 * state + 1 - state % 2] };
        ([Node::Max, Node::Min][state as usize % 2], next.into_iter().map(|next| To::State(next, whole(0))).collect())
    };
    let answer = solved(&Rules { kind: Kind::Duel, width: 1, rules }, 1, Method::Auto).unwrap().unwrap().remove(0);
    assert_eq!((answer.winner, answer.method), (Some(Winner::Nobody), Method::Graph));
}

#[test]
fn a_late_fault_is_reported_exactly_if_the_value_depends_on_it() {
    let (pools, mut reported) = (pools(), 0);
    for seed in 0..108 {
        let game = generated(seed, 2000, 150, true, false);
        let [worst, best] = game.extremes().map(|fault| game.minimax(0, &fault, &mut HashMap::new()));
        let outcomes = pools.each_ref().map(|pool| match pool.install(|| searched(&game, 1, 1 << 30)).remove(0) {
            Err(Stop::Fault(play)) => Err(play),
            outcome => Ok(outcome.unwrap()),
        });
        assert!(outcomes.iter().all(|outcome| *outcome == outcomes[0]), "seed {seed}");
        assert_eq!(outcomes[0].as_ref().ok(), Some(&worst).filter(|_| worst == best), "seed {seed}");
        if let Err(play) = &outcomes[0] {
            let end = play.iter().try_fold(0, |state, step| {
                assert_eq!(step.state, game.key(state));
                let option = (game.rules)(state).1.remove(step.edge);
                if let To::State(next, _) = option { Ok(next) } else { Err(option) }
            });
            assert!(matches!(end, Err(To::Fault)));
            reported += 1;
        }
    }
    assert!((10..100).contains(&reported), "{reported}");
}

#[test]
fn a_fault_beside_a_winning_move_is_not_looked_at() {
    let rules = |state| match state {
        0 => (Node::Max, vec![To::Fault, To::State(2, whole(0))]),
        1 => (Node::Min, vec![To::State(2, whole(0)), To::Fault]),
        _ => (Node::Min, vec![]),
    };
    let game = Rules { kind: Kind::Duel, width: 1, rules };
    assert_eq!(solved(&game, 1, Method::Auto).unwrap().unwrap()[0].winner, Some(Winner::First));
    let play = vec![Move { state: vec![1], edge: 1 }];
    assert_eq!(solved(&game, 2, Method::Auto), Err(Error::Fault { case: 1, play }));
}

#[test]
fn best_options_lead_to_the_value_and_all_options_have_theirs() {
    for seed in 0..144 {
        let game = generated(seed, 200, 30, false, false);
        let (budget, mut memo) = (Budget::default(), HashMap::new());
        let mut search = Search::new(&game, &Options::default(), &budget);
        let mut expected =
            |state: &[u64]| on_answer_scale(game.kind, game.minimax(state[game.width - 1], &whole(0), &mut memo));
        let mut state = search.start(0).unwrap().unwrap().options.remove(0).state;
        while !state.is_empty() {
            let mut best = search.best(&state).unwrap().unwrap();
            let all = search.position(&state).unwrap().unwrap();
            assert_eq!((&best.values, best.best), (&vec![Value::Exact(expected(&state))], all.best), "seed {seed}");
            for option in all.options.iter().filter(|option| option.step == Step::Goto) {
                let value = scale::plus(expected(&option.state), &option.rewards[0]).unwrap();
                assert_eq!(option.values, [Value::Exact(value)], "seed {seed}");
            }
            if best.options.is_empty() {
                break;
            }
            let option = best.options.swap_remove(best.best.unwrap_or(0));
            assert_eq!(option.values, best.values, "seed {seed}");
            state = option.state;
        }
    }
}

#[test]
fn best_options_that_go_round_in_circles_are_handed_over() {
    let rules = |state| match state {
        0 => (Node::Max, vec![To::State(1, whole(0)), To::End(whole(2))]),
        _ => (Node::Min, vec![To::State(0, whole(0))]),
    };
    let (game, budget) = (Rules { kind: Kind::Duel, width: 1, rules }, Budget::default());
    let mut search = Search::new(&game, &Options::default(), &budget);
    assert_eq!([0, 0, 1, 0].map(|state| search.best(&[state]).unwrap().is_some()), [true, true, true, false]);
}

#[test]
fn a_long_game_with_many_options_keeps_its_line_short() {
    // Taking a square number of stones. Taking one at a time would hold 100 MB of edges.
    let rules = |state: u64| {
        let left = 20_000 - state / 2;
        let takes = (1..=left.isqrt()).map(|root| To::State((state + 2 * root * root) ^ 1, whole(0)));
        ([Node::Max, Node::Min][state as usize % 2], takes.collect())
    };
    let game = Rules { kind: Kind::Duel, width: 1, rules };
    let mut wins = vec![false];
    (1..=20_000usize).for_each(|left| wins.push((1..=left.isqrt()).any(|root| !wins[left - root * root])));
    let options = Options { method: Method::Search, ..Options::default() };
    let answers = pools()[0].install(|| solve(&game, 1, &options, &Budget::new(64 << 20))).unwrap().unwrap();
    assert_eq!(answers[0].winner == Some(Winner::First), wins[20_000]);
}

/// Taking one or two of `stones`. A state is twice the stones taken, plus the player.
fn take_away(stones: u64) -> Rules<impl Fn(u64) -> (Node, Vec<To>)> {
    let rules = move |state: u64| {
        let takes = (1..=2).filter(|take| state / 2 + take <= stones);
        (
            [Node::Max, Node::Min][state as usize % 2],
            takes.map(|take| To::State((state + 2 * take) ^ 1, whole(0))).collect(),
        )
    };
    Rules { kind: Kind::Duel, width: 1, rules }
}

#[test]
fn a_long_game_needs_no_deep_stack() {
    for (stones, winner) in [(150_000, Winner::Second), (150_001, Winner::First)] {
        assert_eq!(solved(&take_away(stones), 1, Method::Search).unwrap().unwrap()[0].winner, Some(winner));
    }
    let limited =
        solve(&take_away(1 << 40), 1, &Options { method: Method::Search, ..Options::default() }, &Budget::new(1 << 20));
    assert!(matches!(limited, Err(Error::Budget { sample }) if !sample.is_empty()));
}

#[test]
fn chance_and_narrow_games_are_handed_over() {
    let coin = |_| (Node::Chance, vec![To::End(whole(0)), To::End(whole(2))]);
    assert_eq!(solved(&Rules { kind: Kind::Duel, width: 1, rules: coin }, 1, Method::Search), Ok(None));
    assert_eq!(solved(&take_away(1_000_000), 1, Method::Auto), Ok(None));

    // Taking numbers from either end of a row. A state is how many are gone on each side.
    let ends = |state: u64| {
        let (left, right) = (state >> 16, state & 0xffff);
        let sign = 1 - 2 * ((left + right) % 2) as i64;
        let take = |place: u64, step| To::State(state + step, whole(sign * (mix(&[place]) >> 34) as i64));
        let options = if left + right == 2000 {
            vec![To::End(whole(0))]
        } else {
            vec![take(left, 1 << 16), take(1999 - right, 1)]
        };
        (if sign > 0 { Node::Max } else { Node::Min }, options)
    };
    assert_eq!(solved(&Rules { kind: Kind::Score, width: 1, rules: ends }, 1, Method::Auto), Ok(None));
}

#[test]
fn a_tree_is_searched_in_little_memory_and_most_leaves_are_skipped() {
    // A state is its path in base 8, after a leading 1.
    let rules = |state: u64| {
        let path = state.max(1);
        let depth = path.ilog2() / 3;
        let leaf = |child| To::End(whole((mix(&[child]) >> 34) as i64));
        let options =
            (8 * path..8 * path + 6).map(|child| if depth == 7 { leaf(child) } else { To::State(child, whole(0)) });
        ([Node::Max, Node::Min][depth as usize % 2], options.collect())
    };
    let game = Rules { kind: Kind::Score, width: 1, rules };
    let options = Options::default();
    let answer = solve(&game, 1, &options, &Budget::new(1 << 18)).unwrap().unwrap().remove(0);
    assert_eq!(answer.values, [Value::Exact(game.minimax(0, &whole(0), &mut HashMap::new()))]);
    assert!((6u64.pow(4)..6u64.pow(8) / 2).contains(&answer.leaves.unwrap()), "{answer:?}");
}
