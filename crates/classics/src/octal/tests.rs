use pulp::Arch;

use super::*;

/// The definition, read straight from the code's text.
fn naive(code: &str, heaps: usize) -> Vec<Nimber> {
    let digits: Vec<u32> = code.chars().filter_map(|digit| digit.to_digit(8)).collect();
    let mut values: Vec<Nimber> = Vec::new();
    for heap in 0..heaps {
        let mut seen = vec![false; 2 * heaps + 2];
        for (rest, digit) in (0..=heap).rev().zip(&digits) {
            seen[0] |= digit & 1 != 0 && rest == 0;
            if digit & 2 != 0 && rest > 0 {
                seen[usize::from(values[rest])] = true;
            }
            if digit & 4 != 0 {
                (1..=rest / 2).for_each(|part| seen[usize::from(values[part] ^ values[rest - part])] = true);
            }
        }
        values.push(seen.iter().position(|seen| !seen).unwrap() as Nimber);
    }
    values
}

fn upto(code: &str, upto: usize) -> Solution {
    solve(&code.parse().unwrap(), Limits { upto, ..Limits::default() }, &AtomicBool::new(false), |_| {})
}

#[test]
fn nimbers_and_proved_periods_agree_with_the_definition() {
    let mut random = fastrand::Rng::with_seed(1);
    let short = (0..128).map(|code| format!("{}.{:02o}", code / 64 * 4, code % 64));
    let long = (0..150).map(|_| format!("{}.{:o}", 4 * random.u8(..2), random.u32(..1 << 15)));
    for code in short.chain(long) {
        let solution = upto(&code, 1199);
        let values: Option<Vec<_>> = (0..1200).map(|heap| solution.nimber(heap)).collect();
        let expected = naive(&code, 1200);
        assert_eq!(values.as_ref(), Some(&expected), "{code}");
        if let Some(Period { length, preperiod }) = solution.period() {
            let holds = |length, from| (from..1200 - length).all(|n| expected[n] == expected[n + length]);
            assert!(preperiod == 0 || !holds(length, preperiod - 1), "{code}");
            assert!((1..length).all(|shorter| !holds(shorter, preperiod)), "{code}");
        }
    }
}

#[test]
fn long_runs_agree_with_the_definition_in_any_lanes_and_threads() {
    for code in ["0.007", "0.127", "0.16", "0.376", "0.106", "0.454", "4.045", "0.6"] {
        let expected = naive(code, 6000);
        for (arch, threads) in [(Arch::Scalar, 1), (Arch::new(), 3)] {
            let mut sequence = Sequence::with_arch(&code.parse().unwrap(), arch);
            rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
                while sequence.values().len() < expected.len() {
                    assert!(sequence.extend(expected.len()).is_ok());
                }
            });
            assert_eq!(sequence.values(), expected, "{code}");
        }
    }
}

#[test]
fn blocks_grow_long_enough_to_share_between_threads() {
    let (limits, mut blocks) = (Limits { upto: 60_000, ..Limits::default() }, 0);
    solve(&"0.6".parse().unwrap(), limits, &AtomicBool::new(false), |heaps| blocks += usize::from(heaps > 30_000));
    assert!(blocks < 30_000 / 128, "{blocks}");
}

#[test]
fn published_periods_are_proved() {
    for (code, length, preperiod) in
        [("0.33", 3, 0), ("0.07", 34, 53), ("0.156", 349, 3479), ("0.127", 4, 46578), ("0.16", 149459, 105351)]
    {
        assert_eq!(upto(code, usize::MAX).period(), Some(Period { length, preperiod }), "{code}");
    }
}

#[test]
fn a_period_is_proved_from_exactly_the_heaps_that_the_theorem_needs() {
    assert_eq!(upto("0.4", 2).end(), End::Reached);
    assert_eq!(upto("0.77", 166).end(), End::Reached);
    assert_eq!(upto("0.77", 167).period(), Some(Period { length: 12, preperiod: 71 }));
    assert_eq!(upto("0.77", 0).values(), [0]);
}

#[test]
fn limits_end_an_unsolved_game() {
    let officers = "0.6".parse().unwrap();
    let stop = AtomicBool::new(false);
    assert_eq!(solve(&officers, Limits { memory: 6000, ..Limits::default() }, &stop, |_| {}).end(), End::OutOfMemory);
    let stopped = solve(&officers, Limits::default(), &stop, |heaps| stop.store(heaps > 500, Relaxed));
    assert_eq!(stopped.end(), End::Stopped);
    assert_eq!(stopped.values(), naive("0.6", stopped.values().len()));
}

#[test]
fn codes_are_checked() {
    for (text, shown) in [(".770", "0.77"), ("4.", "4.0"), ("0.0", "0.0")] {
        assert_eq!(text.parse::<Code>().unwrap().to_string(), shown);
    }
    for text in ["0.8", "abc", "", ".", "0.", "77", "1.7", "0.7.7", "0.-1"] {
        assert_eq!(text.parse::<Code>(), Err(CodeError::Malformed), "{text}");
    }
    assert_eq!(format!("0.{}", "7".repeat(257)).parse::<Code>(), Err(CodeError::TooLong));
}
