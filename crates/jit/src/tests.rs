//! Generated models with packed keys, against their plainest builds.

use std::sync::Arc;

use fastrand::Rng;
use foregone_lang::{Entry, Source};
use foregone_solve::{self as solve, Along, Budget, Edges, Game, Halt, Numbers, Options, Step, Strand, Value};

use crate::{Native, Purpose, Request};

fn pick<'a>(random: &mut Rng, options: &[&'a str]) -> &'a str {
    options[random.usize(..options.len())]
}

/// A chance model or a count in which `t` runs down, and `x` spreads out.
fn process(random: &mut Rng) -> String {
    let weights = ["1", "2", "x + 1", "t", "400 - x", "max(x - t, 0)", "x // 8 + 1", "x % 16", "x * t", "TABLE[t % 3]"];
    let moves = ["x", "x + 1", "x + 2", "max(x - 1, 0)", "min(x + 3, t)", "x // 2", "0", "(x + 1) % 32", "x ^ 1"];
    let rewards = ["0", "0", "1", "x", "t - 2 * x", "x > t"];
    let is_count = random.u8(..5) == 0;
    let draw = match is_count {
        true => "each(range(3))".to_owned(),
        false => format!("choices(range(3), [1, {}, {}])[0]", pick(random, &weights), pick(random, &weights)),
    };
    let mut text = format!(
        "from random import choices\nfrom foregone import each, require\nTABLE = [3, 1, 4]\n\
         def play():\n    t, x, total = {}, {}, 0\n    while t > 0:\n        way = {draw}\n",
        random.u32(30..70),
        random.u32(..250),
    );
    for way in 0..3 {
        let (next, reward) = (if way == 0 { "x + 1" } else { pick(random, &moves) }, pick(random, &rewards));
        let (reward, steps) = (if is_count { "0" } else { reward }, random.u32(1..3));
        // Now and then an option changes nothing.
        let (next, steps) = if way == 2 && !is_count && random.u8(..3) == 0 { ("x", 0) } else { (next, steps) };
        text +=
            &format!("        if way == {way}:\n            t, x, total = t - {steps}, {next}, total + ({reward})\n");
    }
    let last = pick(random, &["pass", "pass", "if x == 20: break", "require(x != t + 30)"]);
    text + &format!("        {last}\n    return total + {}\n", pick(random, &["1", "x", "(x > 9)"]))
}

/// Balls that move between urns, with several draws in a round. Few leave.
fn urns(random: &mut Rng) -> String {
    let draws = [
        "randint(0, 2)",
        "choices(range(3), urns)[0]",
        "choice([0, 2, 2])",
        "(1 if random() < 0.3 else 2 * (random() < 0.5))",
    ];
    let (from, to) = (pick(random, &draws), pick(random, &draws));
    format!(
        "from random import *\ndef play():\n    urns, moves = [{}, {}, 2], 0\n    while urns[0]:\n        a = {from}\n        \
         b = {to}\n        moves += {}\n        if urns[a]:\n            urns[a] -= 1\n            urns[b] += {}\n    return moves\n",
        random.u8(3..8),
        random.u8(..5),
        pick(random, &["1", "a", "a * b - 1", "urns[b] / 2"]),
        pick(random, &["1", "urns[1] != 7"]),
    )
}

/// A game on heaps.
fn heaps(random: &mut Rng) -> String {
    let mut text = "from foregone import impartial\n@impartial\ndef heap(n=300):\n".to_owned();
    for _ in 0..random.u8(1..3) {
        let loops = ["range(n)", "range(1, n // 2)", "range(n - 1, 0, -1)", "range(0, n, 3)", "range(min(n, 40))"];
        let tests = ["True", "True", "2 * k != n", "k > 7", "k % 32 < 20", "k & k - 1"];
        let options = ["heap(k)", "heap(k) + heap(n - 1 - k)", "2 * heap(k) + heap(k // 4)", "heap(k) + heap(n - 1)"];
        let (range, test, option) = (pick(random, &loops), pick(random, &tests), pick(random, &options));
        text += &format!("    for k in {range}:\n        if {test}:\n            yield {option}\n");
    }
    text + pick(random, &["", "    if n: yield 0\n", "    if n > 2: yield heap(n - 2)\n"])
}

fn compile(text: &str) -> Native {
    compile_without(text, Vec::new())
}

fn compile_without(text: &str, without: Vec<&'static str>) -> Native {
    let source = Source::Text { name: "model.py".into(), text: text.into(), folder: None };
    let model = Arc::new(foregone_lang::load(&source, &Entry::Automatic, &[]).unwrap());
    let (main, budget) = (model.main, Budget::new(1 << 30));
    let request = Request { model, main, purpose: Purpose::Law, without, budget };
    // SAFETY: the tests give a game only its own keys.
    unsafe { Native::compile(&request, &[&[]]) }.unwrap()
}

fn value(game: &mut Native, options: &Options) -> Result<Value, solve::Error> {
    loop {
        match solve::solve(game, 1, options, &Budget::new(1 << 30)) {
            Err(solve::Error::Rebuild) => game.rebuild().unwrap(),
            answers => return Ok(answers?.remove(0).values.remove(0)),
        }
    }
}

/// The step, weight, reward and key.
type Words = (Step, i64, i64, Option<u64>);

fn edges(game: &Native, state: u64) -> Result<Vec<Words>, Halt> {
    let (mut edges, columns) = (Edges::new(game.shape()), game.shape().columns);
    game.expand(&mut game.scratch(), &[state], &mut edges)?;
    let words = edges.iter().map(|edge| {
        let reward = if columns == 0 { 0 } else { edge.reward(0).word() as i64 };
        let key = matches!(edge.step(), Step::Goto | Step::Part).then(|| edge.key()[0]);
        (edge.step(), edge.weight().word() as i64, reward, key)
    });
    Ok(words.collect())
}

fn at(strand: &Strand, index: usize) -> Words {
    let key = matches!(strand.step, Step::Goto | Step::Part).then(|| strand.key.at(index) as u64);
    (strand.step, strand.weight.at(index), strand.reward.at(index), key)
}

/// The states of some random plays.
fn some_states(game: &Native, random: &mut Rng) -> Vec<u64> {
    let mut start = Edges::new(game.shape());
    game.start(&mut game.scratch(), 0, &mut start).unwrap();
    let mut states = Vec::new();
    for _ in 0..3 {
        let mut next = Some(start.get(0).key()[0]);
        while let Some(state) = next {
            states.push(state);
            let targets = edges(game, state).unwrap().into_iter().filter_map(|edge| edge.3);
            next = random.choice(Vec::from_iter(targets.filter(|&target| target != state)));
        }
    }
    states
}

#[test]
fn strands_of_states_are_their_edges_and_change_no_answer() {
    let (mut random, mut long) = (Rng::with_seed(1), 0);
    for _ in 0..60 {
        let text = process(&mut random);
        let (mut wide, mut game) = (compile(&text), compile(&text));
        game.pack().unwrap();
        // Only the recorded graph gives a variance.
        let (variance, modulus) = (game.shape().chance, [1_000_000_007_u64, 4_294_967_291, (1 << 61) - 1]);
        let residues = Options { numbers: Numbers::Modulo(modulus[random.usize(..3)].into()), ..Options::default() };
        let expected = value(&mut wide, &Options { variance, ..residues.clone() }).ok();
        assert_eq!(value(&mut game, &residues).ok(), expected, "{text}");
        let floats = Options { numbers: Numbers::Float { digits: 9 }, ..Options::default() };
        match (value(&mut game, &floats), value(&mut wide, &Options { variance, ..floats })) {
            (Ok(Value::Bounds { low, high }), Ok(Value::Bounds { low: least, high: most })) => {
                assert!(low <= most && least <= high, "{text}");
            }
            (found, expected) => assert_eq!(found.ok(), expected.ok(), "{text}"),
        }
        let mut strands = Vec::new();
        for state in some_states(&game, &mut random) {
            let (along, step) = [(Along::States, -1), (Along::RisingStates, 1)][random.usize(..2)];
            if game.strands(&mut game.scratch(), state, along, &mut strands).is_some() {
                let len = strands[0].len;
                for index in [0, random.usize(..len), len - 1] {
                    let found = Vec::from_iter(strands.iter().map(|strand| at(strand, index)));
                    assert_eq!(Ok(found), edges(&game, state.wrapping_add_signed(step * index as i64)), "{text}");
                }
                long += usize::from(len > 8);
            }
        }
    }
    assert!(long > 1000, "only {long} strands were long");
}

#[test]
fn strands_of_options_are_the_edges_and_change_no_nimber() {
    let (mut random, mut long) = (Rng::with_seed(2), 0);
    for _ in 0..60 {
        let (text, mut strands) = (heaps(&mut random), Vec::new());
        let mut game = compile(&text);
        game.pack().unwrap();
        let found = value(&mut game, &Options::default()).unwrap();
        let mut nimbers: Vec<u32> = Vec::new();
        for heap in 0..=300 {
            let state = game.layout.key(0, &[heap])[0];
            let mut expected = Vec::from_iter(
                edges(&game, state).unwrap().split_inclusive(|edge| edge.0 != Step::Part).map(<[Words]>::to_vec),
            );
            let part = |edge: &Words| edge.3.map_or(0, |key| nimbers[key as usize] * (edge.1 as u32 & 1));
            let sums =
                Vec::from_iter(expected.iter().map(|option| option.iter().fold(0, |sum, edge| sum ^ part(edge))));
            nimbers.extend((0..).find(|nimber| !sums.contains(nimber)));
            if game.strands(&mut game.scratch(), state, Along::Options, &mut strands).is_some() {
                let mut options: Vec<Vec<Words>> = Vec::new();
                for parts in strands.split_inclusive(|strand| strand.step != Step::Part) {
                    options.extend((0..parts[0].len).map(|index| parts.iter().map(|part| at(part, index)).collect()));
                    long += usize::from(parts[0].len > 32);
                }
                for options in [&mut options, &mut expected] {
                    options.sort_by_cached_key(|option| Vec::from_iter(option.iter().map(|edge| (edge.1, edge.3))));
                }
                assert_eq!(options, expected, "{text}");
            }
        }
        assert_eq!(found, Value::Exact(solve::Quantity::Finite(nimbers[300].into())), "{text}");
    }
    assert!(long > 1000, "only {long} strands were long");
}

#[test]
fn sums_of_fields_and_fused_draws_change_no_answer() {
    let (mut random, mut summed, mut fused) = (Rng::with_seed(3), 0, 0);
    for _ in 0..40 {
        let text = urns(&mut random);
        let (mut plain, mut game) = (compile_without(&text, vec!["draws"]), compile(&text));
        game.pack().unwrap();
        assert_eq!(value(&mut game, &Options::default()).ok(), value(&mut plain, &Options::default()).ok(), "{text}");
        summed += usize::from(game.layout.sums.iter().any(|sums| !sums.is_empty()));
        fused += usize::from(game.layout.slots.len() < plain.layout.slots.len());
    }
    assert!(summed > 15 && fused > 15, "{summed} had sums, and {fused} fewer sites");
}
