use dashu_ratio::RBig;

use super::*;

fn grid(ranges: &[(&str, i64, i64)]) -> (Vec<String>, Vec<Vec<i64>>) {
    let extend = |cases: Vec<Vec<i64>>, &(_, first, last): &(&str, i64, i64)| {
        cases.iter().flat_map(|case| (first..=last).map(|argument| [&case[..], &[argument]].concat())).collect()
    };
    (ranges.iter().map(|range| range.0.to_string()).collect(), ranges.iter().fold(vec![vec![]], extend))
}

fn explained(ranges: &[(&str, i64, i64)], mut row: impl FnMut(&[i64]) -> (Option<RBig>, Option<bool>)) -> Vec<Pattern> {
    let (arguments, cases) = grid(ranges);
    let rows = cases.into_iter().map(|arguments| {
        let (value, first_wins) = row(&arguments);
        Row { arguments, value, first_wins }
    });
    let table = Table { arguments, rows: rows.collect(), first_player: None };
    explain(&table, &AtomicBool::new(false))
}

/// The text of the best pattern in some values, or nothing.
fn of_values<T: Into<RBig>>(ranges: &[(&str, i64, i64)], mut value: impl FnMut(&[i64]) -> T) -> String {
    explained(ranges, |at| (Some(value(at).into()), None)).first().map(|best| best.text.clone()).unwrap_or_default()
}

fn of_a_duel(ranges: &[(&str, i64, i64)], mut wins: impl FnMut(&[i64]) -> bool) -> String {
    let row = |wins: bool| (Some(u8::from(wins).into()), Some(wins));
    notation::joined(explained(ranges, |at| row(wins(at))).iter().map(|pattern| &pattern.text), "\n")
}

fn ratio(over: i64, under: i64) -> RBig {
    RBig::from_parts_signed(over.into(), under.into())
}

fn power(base: RBig, exponent: i64) -> RBig {
    base.pow(exponent as isize)
}

fn mex(options: impl Iterator<Item = usize>) -> usize {
    let options = Vec::from_iter(options);
    (0..).find(|nimber| !options.contains(nimber)).unwrap()
}

/// Whether the mover wins, where whoever cannot move loses.
fn mover_wins(moves: impl Fn(&[i64]) -> Vec<Vec<i64>>) -> impl FnMut(&[i64]) -> bool {
    fn wins(
        at: &[i64],
        moves: &dyn Fn(&[i64]) -> Vec<Vec<i64>>,
        memo: &mut std::collections::HashMap<Vec<i64>, bool>,
    ) -> bool {
        memo.get(at).copied().unwrap_or_else(|| {
            let found = moves(at).iter().any(|after| !wins(after, moves, memo));
            *memo.entry(at.to_vec()).or_insert(found)
        })
    }
    let mut memo = Default::default();
    move |at| wins(at, &moves, &mut memo)
}

fn nim_moves(heaps: &[i64], most: i64) -> Vec<Vec<i64>> {
    let take = |index: usize| {
        (1..=heaps[index].min(most))
            .map(move |taken| [&heaps[..index], &[heaps[index] - taken], &heaps[index + 1..]].concat())
    };
    (0..heaps.len()).flat_map(take).collect()
}

/// Whether Paul wins, by the count of numbers and of odd ones among them, if he moves first with `n` numbers.
fn paul_wins(n: usize) -> Vec<bool> {
    (2..=n).fold(vec![false, true], |after, count| {
        let paul = (n - count).is_multiple_of(2);
        let outcome = |odd: usize| {
            let pairs =
                [(2, odd >= 2), (1, odd >= 1 && odd < count), (0, count - odd >= 2)].into_iter().filter(|pair| pair.1);
            let mut results =
                pairs.map(|(taken, _)| after[odd - taken + usize::from(taken == if paul { 2 } else { 1 })]);
            if paul { results.any(|wins| wins) } else { results.all(|wins| wins) }
        };
        (0..=count).map(outcome).collect()
    })
}

#[test]
fn dawsons_kayles_has_period_34() {
    let mut nimbers = vec![0, 0];
    (2..=300).for_each(|n| nimbers.push(mex((0..n - 1).map(|left| nimbers[left] ^ nimbers[n - 2 - left]))));
    let row = |at: &[i64]| (Some(nimbers[at[0] as usize].into()), Some(nimbers[at[0] as usize] != 0));
    let [period, rule] = &explained(&[("n", 0, 300)], row)[..] else { panic!() };
    assert!(period.kind == Kind::Period && period.text.starts_with("period 34 from n = 53: "));
    assert_eq!(period.status, "fitted on 87 cases and confirmed on 214 more; not proved");
    assert_eq!(rule.text, "the first player wins unless n mod 34 is 5, 9, 21, 25 or 29, or n is 0, 1, 15 or 35");
    // Too few rows must not give a period that the next ones break.
    for last in (1..=300).step_by(7) {
        let periods = explained(&[("n", 0, last)], row).into_iter().filter(|pattern| pattern.kind != Kind::Rule);
        periods.for_each(|found| assert_eq!(found.text, period.text, "{last}"));
    }
}

#[test]
fn paul_wins_with_one_or_two_odd_numbers() {
    let wins = paul_wins(2021);
    assert_eq!(
        of_a_duel(&[("odd", 0, 41)], |at| wins[at[0] as usize]),
        "the first player wins exactly when odd is 1 or 2"
    );

    let chance = |at: &[i64]| {
        let (n, mut ways) = (at[0], RBig::ONE);
        let term = |(odd, wins): (i64, bool)| {
            let next = &ways * ratio(n - odd, odd + 1);
            std::mem::replace(&mut ways, next) * RBig::from(u8::from(wins))
        };
        (
            Some(
                (0..).zip(paul_wins(n as usize)).map(term).fold(RBig::ZERO, |sum, term| sum + term)
                    * power(ratio(1, 2), n),
            ),
            None,
        )
    };
    let formula = explained(&[("n", 1, 60)], chance).remove(0);
    assert_eq!(formula.text, "n(n+1)/2^(n+1) for odd n from 7; 0 for even n from 4");
    assert!(formula.python.unwrap().ends_with("else Fraction(n*(n + 1))/Fraction(2)**(n + 1) if n % 2 == 1 else 0"));
}

#[test]
fn formulas_in_one_argument() {
    let line = [("n", 1, 30)];
    assert_eq!(of_values(&[("n", 1, 9)], |at| at[0] - 1), "n-1");
    assert_eq!(of_values(&[("n", -5, 9)], |_| ratio(-2, 3)), "-2/3");
    assert_eq!(of_values(&line, |at| (1..=at[0]).map(|k| k * k).sum::<i64>()), "n(n+1)(2n+1)/6");
    assert_eq!(of_values(&line, |at| 7 - at[0].pow(3)), "7-n^3");
    assert_eq!(of_values(&line, |at| ratio(at[0], 2 * (at[0] + 1).pow(2))), "n/(2(n+1)^2)");
    assert_eq!(of_values(&line, |at| (2i64 << at[0]) - 2), "2^(n+1) - 2");
    assert_eq!(of_values(&line, |at| RBig::ONE - power(ratio(5, 6), at[0])), "1 - (5/6)^n");
    assert_eq!(of_values(&line, |at| ratio(1, (1 << at[0]) - 1)), "1/(2^n - 1)");
    assert_eq!(of_values(&line, |at| (RBig::ONE - power(ratio(-1, 2), at[0])) * ratio(2, 3)), "2/3 - 2 * (-1/2)^n/3");
    assert_eq!(of_values(&line, |at| at[0] * at[0] / 4), "(n+1)(n-1)/4 for odd n; n^2/4 for even n");
    assert_eq!(of_values(&line, |at| 1i64 << (at[0] / 2)), "2^floor(n/2) for odd n; 2^floor(n/2) for even n");
    assert_eq!(of_values(&[("size", 0, 30)], |at| (3 * at[0]).max(10)), "3 * size from size = 4");
    let with_poles = explained(&line, |at| ((at[0] != 3).then(|| ratio(1, at[0] - 3)), None));
    assert_eq!(with_poles[0].text, "1/(n-3), where the value is finite");
}

#[test]
fn formulas_in_several_arguments() {
    assert_eq!(of_values(&[("a", 1, 6), ("b", 1, 6)], |at| at[0] * at[1]), "ab");
    let duration = |at: &[i64]| (at[0] * (at[1] - at[0])).max(0);
    assert_eq!(of_values(&[("money", 1, 9), ("target", 10, 20)], duration), "money * (target - money)");
    assert_eq!(
        of_values(&[("money", 0, 12), ("target", 1, 12)], duration),
        "money * (target - money) if money <= target; 0 if money > target"
    );
    assert_eq!(of_values(&[("a", 1, 8), ("b", 1, 8)], |at| ratio(at[0], at[0] + at[1])), "a/(a+b)");
    let ruin = |at: &[i64]| (power(ratio(10, 9), at[0]) - RBig::ONE) / (power(ratio(10, 9), at[1]) - RBig::ONE);
    assert_eq!(of_values(&[("m", 1, 9), ("t", 10, 20)], ruin), "((10/9)^m - 1)/((10/9)^t - 1)");
    assert_eq!(of_values(&[("a", 0, 9), ("b", 0, 9)], |at| at[0] << at[1]), "a * 2^b");
    assert_eq!(of_values(&[("a", 0, 7), ("b", 0, 7), ("c", 0, 7)], |at| at[0] ^ at[1] ^ at[2]), "a xor b xor c");
    // A line through two levels of b would say nothing.
    assert_eq!(of_values(&[("a", 1, 30), ("b", 1, 2)], |at| at[0] + at[1].pow(5)), "");
}

#[test]
fn periods_with_and_without_a_step() {
    assert_eq!(of_values(&[("n", 0, 14)], |at| at[0] % 3), "period 3 from n = 0: 0, 1, 2");
    let lasker = |at: &[i64]| at[0] + [-1, 0, 0, 1][at[0] as usize % 4] * at[0].min(1);
    assert_eq!(of_values(&[("n", 0, 40)], lasker), "period 4 from n = 1, adding 4 each time: 1, 2, 4, 3");
    assert_eq!(of_values(&[("n", -3, 40)], |at| at[0].min(2)), "2 from n = 2 on");
}

#[test]
fn recurrences() {
    let line = [("n", 1, 30)];
    let fibonacci = |at: &[i64]| (0..at[0]).fold((0, 1), |(a, b): (i64, i64), _| (b, a + b)).0;
    assert_eq!(of_values(&line, fibonacci), "f(n) = f(n-1) + f(n-2) from n = 3, with f(1) = 1, f(2) = 1");
    let catalan = |at: &[i64]| (2..=at[0]).fold(RBig::ONE, |product, k| product * ratio(at[0] + k, k));
    assert_eq!(of_values(&line, catalan), "(n+1)f(n) = 2(2n-1)f(n-1) from n = 2, with f(1) = 1");
    let coupons = |at: &[i64]| (1..=at[0]).fold(RBig::ZERO, |sum, k| sum + ratio(at[0], k));
    assert_eq!(of_values(&line, coupons), "(n-1)f(n) = nf(n-1) + (n-1) from n = 2, with f(1) = 1");
}

#[test]
fn winning_rules() {
    let rule = |ranges: &[_], wins: &mut dyn FnMut(&[i64]) -> bool| {
        of_a_duel(ranges, wins).replace("the first player wins ", "")
    };
    let (line, square, cube) = ([("n", 1, 60)], [("a", 0, 15), ("b", 0, 15)], [("a", 0, 7), ("b", 0, 7), ("c", 0, 7)]);
    assert_eq!(rule(&cube, &mut mover_wins(|at| nim_moves(at, 99))), "unless a xor b xor c is 0");
    assert_eq!(rule(&square, &mut mover_wins(|at| nim_moves(at, 99))), "unless a - b is 0");
    assert_eq!(rule(&square, &mut mover_wins(|at| nim_moves(at, 3))), "unless (a - b) mod 4 is 0");
    assert_eq!(rule(&cube, &mut mover_wins(|at| nim_moves(at, 3))), "unless (a xor b xor c) mod 4 is 0");
    assert_eq!(
        rule(&cube, &mut mover_wins(|at| nim_moves(at, 2))),
        "unless (a mod 3) xor (b mod 3) xor (c mod 3) is 0"
    );
    assert_eq!(rule(&line, &mut mover_wins(|at| nim_moves(at, 3))), "unless n mod 4 is 0");
    assert_eq!(rule(&line, &mut |at| at[0] >= 23), "exactly when n >= 23");
    assert_eq!(rule(&square, &mut |at| at[0] > 2 * at[1]), "exactly when a - 2*b >= 1");
    assert_eq!(rule(&square, &mut |at| (at[0] | at[1]) % 2 == 1), "exactly when gcd(a, b) is odd");

    let misere =
        |at: &[i64]| Vec::from_iter(nim_moves(at, 99).into_iter().filter(|after| after.iter().any(|&heap| heap > 0)));
    let mut wins = mover_wins(misere);
    assert_eq!(
        rule(&cube, &mut |at| at == [0, 0, 0] || wins(at)),
        "unless a xor b xor c is 1 if none is above 1, and 0 otherwise"
    );
    let wythoff = |at: &[i64]| {
        [nim_moves(at, 99), (1..=at[0].min(at[1])).map(|both| vec![at[0] - both, at[1] - both]).collect()].concat()
    };
    assert_eq!(
        rule(&square, &mut mover_wins(wythoff)),
        "unless min(a, b) = floor(phi * |a - b|), with phi the golden ratio"
    );
    let euclid = |at: &[i64]| {
        let (low, high) = (at[0].min(at[1]), at[0].max(at[1]));
        Vec::from_iter((1..=high.checked_div(low).unwrap_or(0)).map(|times| vec![low, high - times * low]))
    };
    assert_eq!(
        rule(&[("a", 1, 20), ("b", 1, 20)], &mut mover_wins(euclid)),
        "exactly when they are equal or max(a, b) > phi * min(a, b), with phi the golden ratio"
    );
    // Each player takes at most twice what the last one did, and the first may not take all.
    let mut doubling = mover_wins(|at| (1..=at[0].min(at[1])).map(|taken| vec![at[0] - taken, 2 * taken]).collect());
    assert_eq!(rule(&line, &mut |at| doubling(&[at[0], at[0] - 1])), "unless n is a Fibonacci number");
}

#[test]
fn battle_royale_has_no_pattern() {
    let mut rounds = vec![RBig::ZERO; 2];
    for n in 2..=25usize {
        // The rounds still to come, by the players who are waiting and who have had their turn.
        let mut table = vec![rounds.iter().cloned().chain([RBig::ZERO]).collect::<Vec<_>>()];
        for waiting in 1..=n {
            let value = |done: usize| {
                let mut sum = &table[waiting - 1][done] * RBig::from(done)
                    + &table[waiting - 1][done + 1] * RBig::from(n - done - waiting);
                if waiting > 1 {
                    sum += &table[waiting - 2][done + 1] * RBig::from(waiting - 1);
                }
                sum / RBig::from(n - 1)
            };
            table.push((0..=n - waiting).map(value).collect());
        }
        rounds.push(&table[n][0] + RBig::ONE);
    }
    for last in 2..=25 {
        assert_eq!(of_values(&[("n", 1, last)], |at| rounds[at[0] as usize].clone()), "");
    }
}

#[test]
fn noise_has_no_pattern() {
    for seed in 0..150 {
        let mut random = fastrand::Rng::with_seed(seed);
        let ranges = match seed % 3 {
            0 => vec![("a", 0, random.i64(4..9)), ("b", 1, random.i64(5..9))],
            _ => vec![("n", random.i64(0..2), random.i64(20..90))],
        };
        let mut walk = 0;
        let values = of_values(&ranges, |_| match seed / 3 % 5 {
            0 => ratio(random.i64(0..2), 1),
            1 => ratio(random.i64(0..4), 1),
            2 => ratio(random.i64(-99..99), random.i64(1..99)),
            3 => ratio((random.u8(..3) == 0).into(), 1),
            _ => {
                walk += random.i64(0..3);
                ratio(walk, 1)
            }
        });
        assert_eq!(values, "", "seed {seed}");
        assert_eq!(of_a_duel(&ranges, |_| random.bool()), "", "seed {seed}");
    }
}

#[test]
fn a_pattern_that_breaks_in_the_last_row_is_not_reported() {
    let broken = |value: i64, last: bool| value + i64::from(last);
    assert_eq!(of_values(&[("n", 1, 40)], |at| broken(at[0] * at[0], at[0] == 40)), "");
    assert_eq!(of_values(&[("n", 1, 40)], |at| broken(at[0] % 3, at[0] == 40)), "");
    assert_eq!(of_values(&[("a", 1, 8), ("b", 1, 8)], |at| broken(at[0] * at[1], at == [8, 8])), "");
}

#[test]
fn odd_tables_give_nothing() {
    let row = |n, value: i32| Row { arguments: vec![n], value: Some(value.into()), first_wins: None };
    let tables = [
        vec![],
        vec![row(1, 1)],
        (0..40).map(|n| row(n / 2, n as i32 % 2)).collect(),
        vec![row(i64::MIN, 1), row(i64::MAX, 1)],
    ];
    for rows in tables {
        assert_eq!(
            explain(&Table { arguments: vec!["n".into()], rows, first_player: None }, &AtomicBool::new(false)),
            []
        );
    }
    assert_eq!(explained(&[("n", 1, 30)], |_| (None, None)), []);
    assert_eq!(explained(&[("a", 1, 5), ("b", 1, 5)], |_| (None, None)), []);
}
