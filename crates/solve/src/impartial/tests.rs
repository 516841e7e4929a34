use std::collections::HashMap;

use super::*;
use crate::{Edges, Halt, Kind, Move, Nimbers, Node, Number, Shape, Step};

/// Positions and their copies.
type Sum = Vec<(u64, u64)>;

/// A game given by each position's options. Case `n` starts from `starts[n]`.
struct Rules<F> {
    options: F,
    starts: Vec<Sum>,
    /// Keys are positions times this, in `width` words.
    spread: u64,
    width: usize,
    fast: bool,
}

/// A position from here on is a forced step to its first option.
const FORCED: u64 = 1 << 30;
const FAULT: u64 = u64::MAX;

fn rules<F: Fn(u64) -> Vec<Sum> + Sync>(starts: &[Sum], options: F) -> Rules<F> {
    Rules { options, starts: starts.to_vec(), spread: 1, width: 1, fast: false }
}

impl<F: Fn(u64) -> Vec<Sum> + Sync> Rules<F> {
    fn push(&self, sum: &Sum, out: &mut Edges) {
        if sum.is_empty() {
            out.push(Step::Return, Number::ONE, &[], &[]);
        }
        for (index, &(position, copies)) in sum.iter().enumerate() {
            let step = if index + 1 == sum.len() { Step::Goto } else { Step::Part };
            let step = if position == FAULT { Step::Fault } else { step };
            let weight = Number::small(copies as i64).unwrap_or(Number::handle(copies & 1));
            out.push(step, weight, &[], &vec![position.wrapping_mul(self.spread); self.width]);
        }
    }

    fn sum(&self, parts: &[Part]) -> Sum {
        parts.iter().map(|part| (part.state[0] / self.spread, part.copies)).collect()
    }

    /// Plays the whole sum out, with no theory at all.
    fn mover_wins(&self, sum: &Sum, misere: bool, memo: &mut HashMap<Vec<u64>, bool>) -> bool {
        let mut parts = Vec::from_iter(sum.iter().flat_map(|&(position, copies)| vec![position; copies as usize]));
        parts.sort_unstable();
        if let Some(&wins) = memo.get(&parts) {
            return wins;
        }
        let after = |index: usize, option: Sum| {
            let others = parts.iter().enumerate().filter(|&(other, _)| other != index);
            Sum::from_iter(others.map(|(_, &position)| (position, 1)).chain(option))
        };
        let wins = if let Some(index) = parts.iter().position(|&position| position >= FORCED) {
            self.mover_wins(&after(index, (self.options)(parts[index]).remove(0)), misere, memo)
        } else {
            let options = |index: usize| (self.options)(parts[index]).into_iter().map(move |option| (index, option));
            let moves = Vec::from_iter((0..parts.len()).flat_map(options).map(|(index, option)| after(index, option)));
            misere && moves.is_empty() || moves.iter().any(|sum| !self.mover_wins(sum, misere, memo))
        };
        memo.insert(parts, wins);
        wins
    }
}

impl<F: Fn(u64) -> Vec<Sum> + Sync> Game for Rules<F> {
    type Scratch = ();

    fn shape(&self) -> Shape {
        let (kind, width) = (Kind::Impartial, self.width);
        Shape { kind, width, columns: 0, boolean: false, rejects: false, chance: false, descending: false }
    }

    fn scratch(&self) {}

    fn start(&self, _: &mut (), case: usize, out: &mut Edges) -> Result<(), Halt> {
        self.push(&self.starts[case], out);
        Ok(())
    }

    fn expand(&self, _: &mut (), state: &[u64], out: &mut Edges) -> Result<Node, Halt> {
        let position = state[0] / self.spread;
        (self.options)(position).iter().for_each(|sum| self.push(sum, out));
        Ok(if position >= FORCED { Node::Chance } else { Node::Mex })
    }

    fn resolve(&self, handle: u64) -> Quantity {
        Quantity::Finite((dashu_int::UBig::from(10u8).pow(30) + handle).into())
    }

    fn mark_nimbers(&self, _: &mut (), state: u64, known: Nimbers<'_>, seen: &mut [u8]) -> Result<bool, Halt> {
        if !self.fast || state >= FORCED {
            return Ok(false);
        }
        for sum in (self.options)(state) {
            let mut total = 0;
            for (position, copies) in sum {
                match known.0.get(position as usize) {
                    None | Some(&Nimbers::UNKNOWN) => return Ok(false),
                    Some(nimber) => total ^= nimber * (copies & 1) as u32,
                }
            }
            seen[total as usize] = 1;
        }
        Ok(true)
    }
}

fn heap(size: u64) -> Vec<Sum> {
    (0..size).map(|smaller| vec![(smaller, 1)]).collect()
}

/// Taking neighbouring pins from a row.
fn pins(row: u64, takes: &[u64]) -> Vec<Sum> {
    let splits = |&taken: &u64| (taken..=row).map(move |end| vec![(end - taken, 1), (row - end, 1)]);
    takes.iter().flat_map(splits).collect()
}

fn verdicts(game: &impl Game, cases: usize, misere: bool, memory: usize) -> Result<Vec<Verdict>, Error> {
    let budget = Budget::new(memory);
    let mut solver = Impartial::new(game, misere, &budget);
    (0..cases).map(|case| solver.start(case).and_then(|sum| solver.verdict(&sum))).collect()
}

fn nimber(game: &impl Game, memory: usize) -> Result<u32, Error> {
    Ok(verdicts(game, 1, false, memory)?[0].nimber.unwrap())
}

#[test]
fn verdicts_and_moves_agree_with_playing_generated_sums_out() {
    for seed in 0..1500 {
        let mut random = fastrand::Rng::with_seed(seed);
        let splits = random.bool();
        // A sum is no larger than `size` in all, which keeps the plain search small.
        let sum = |random: &mut fastrand::Rng, mut size: u64, parts: usize| -> Sum {
            let part = |_| {
                let position = random.u64(..=size);
                let copies = if 2 * position <= size && parts > 1 { random.u64(1..=2) } else { 1 };
                size -= copies * position;
                (position + FORCED * u64::from(position > 0 && random.u8(..12) == 0), copies)
            };
            (0..parts).map(part).collect()
        };
        let mut table = HashMap::from([(0, Vec::new())]);
        for position in 1..=11 {
            let parts = |random: &mut fastrand::Rng| if splits { random.usize(..3) } else { 1 };
            let option = |random: &mut fastrand::Rng| {
                let parts = parts(random);
                sum(random, position - 1, parts)
            };
            table.insert(position + FORCED, vec![option(&mut random)]);
            table.insert(position, (0..random.usize(..6)).map(|_| option(&mut random)).collect());
        }
        let starts = Vec::from_iter((0..6).map(|parts| sum(&mut random, 11, parts)));
        let mut game = rules(&starts, |position| table[&position].clone());
        (game.spread, game.width, game.fast) = [(1, 1, true), (1 << 32, 1, false), (3, 2, false)][seed as usize % 3];
        for misere in [false, true] {
            let (budget, mut memo) = (Budget::default(), HashMap::new());
            let mut solver = Impartial::new(&game, misere, &budget);
            for (case, start) in starts.iter().enumerate() {
                let sum = solver.start(case).unwrap();
                let wins = solver.verdict(&sum).unwrap().mover_wins;
                assert_eq!(wins, game.mover_wins(start, misere, &mut memo), "seed {seed}, case {case}, {misere}");
                let moves = solver.moves(&sum).unwrap();
                for found in &moves {
                    let after = game.sum(&found.apply(&sum));
                    assert_eq!(found.verdict.mover_wins, game.mover_wins(&after, misere, &mut memo), "seed {seed}");
                }
                assert_eq!(solver.winning_move(&sum).unwrap().is_some(), wins && !moves.is_empty(), "seed {seed}");
            }
        }
    }
}

#[test]
fn nimbers_and_multiples_have_any_size() {
    for fast in [false, true] {
        let start = vec![(300, 1), (70, 3), (9, 2), (5, 1 << 62), (1, (1 << 62) + 1)];
        assert_eq!(nimber(&Rules { fast, ..rules(&[start], heap) }, usize::MAX), Ok(300 ^ 70 ^ 1));
    }
}

#[test]
fn misere_kayles_is_lost_where_sibert_and_conway_say() {
    let starts = Vec::from_iter((0..=30).map(|row| vec![(row, 1)]));
    let found = verdicts(&rules(&starts, |row| pins(row, &[1, 2])), starts.len(), true, usize::MAX).unwrap();
    assert_eq!(Vec::from_iter((0..=30).filter(|&row| !found[row].mover_wins)), [1, 4, 9, 12, 20]);
}

#[test]
fn misere_nim_needs_no_search() {
    let starts = [vec![(500, 1), (300, 1), (500 ^ 300, 1), (77, 1 << 40)], vec![(1, 1 << 40)], vec![(1, 12345)]];
    let found = verdicts(&rules(&starts, heap), 3, true, 1 << 20).unwrap();
    assert_eq!(Vec::from_iter(found.iter().map(|verdict| verdict.mover_wins)), [false, true, false]);
}

#[test]
fn memory_is_linear_in_the_positions_even_in_the_worst_order() {
    // All options of all open positions would take 8 MB.
    let game = Rules { width: 2, ..rules(&[vec![(1000, 1)]], |size| heap(size).into_iter().rev().collect()) };
    assert_eq!(nimber(&game, 1 << 20), Ok(1000));
    assert!(matches!(nimber(&game, 1 << 10), Err(Error::Budget { .. })));
}

#[test]
fn a_long_game_needs_no_deep_stack() {
    let game =
        rules(&[vec![(200_000, 1)]], |size| (size.saturating_sub(2)..size).map(|left| vec![(left, 1)]).collect());
    assert_eq!(nimber(&game, usize::MAX), Ok(200_000 % 3));
}

#[test]
fn threads_agree_on_games_that_let_them_work_and_on_those_that_do_not() {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    for takes in [&[2][..], &[1, 2], &[3]] {
        let starts = Vec::from_iter((0..=1200).rev().map(|row| vec![(row, 1)]));
        let [slow, fast] = [false, true].map(|fast| {
            let game = Rules { fast, ..rules(&starts, |row| pins(row, takes)) };
            pool.install(|| verdicts(&game, starts.len(), false, usize::MAX)).unwrap()
        });
        assert_eq!(slow, fast);
    }
}

#[test]
fn cycles_and_faults_are_errors() {
    let ring = rules(&[vec![(9, 1)]], |n| vec![vec![], vec![(n % 3 + 1, 1)]]);
    let broken = rules(&[vec![(2, 1)], vec![(4, 1)]], |n| match n {
        3 => vec![vec![(0, 1), (1, 1)], vec![(FAULT, 1)]],
        _ => heap(n),
    });
    for misere in [false, true] {
        let cycle = verdicts(&ring, 1, misere, usize::MAX);
        assert!(matches!(cycle, Err(Error::Cycle { case: 0, state }) if state[0] <= 3));
        let play = vec![Move { state: vec![4], edge: 3 }, Move { state: vec![3], edge: 2 }];
        assert_eq!(verdicts(&broken, 2, misere, usize::MAX), Err(Error::Fault { case: 1, play }));
    }
}
