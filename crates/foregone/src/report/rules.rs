//! Compresses a strategy's table into ranges and thresholds, such as "banked 0..7: roll; hold from stake 20".
//!
//! The rules give the table's option for each of its rows. What they say of any other state means nothing.

use rustc_hash::FxHashMap;

use super::bare;
use crate::Datum;

/// Trying a variable as the threshold takes a sort of the table, so only those with the most values are tried.
const MAX_CANDIDATES: usize = 4;

/// A state's variables, and the best option there.
pub type Row<'a> = (Vec<&'a Datum>, &'a Datum);

/// A row with each datum replaced by its rank among those of its column.
type Ranks = (Vec<u32>, u32);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Rule {
    /// The lowest and highest rank of each variable that is not the threshold's.
    ranges: Vec<[u32; 2]>,
    /// Each option in turn as the threshold's variable rises, with the lowest and highest rank at which it is best.
    steps: Vec<(u32, [u32; 2])>,
}

pub struct Rules<'a> {
    names: &'a [&'a str],
    /// The distinct values of each variable, and lastly of the options, in order.
    values: Vec<Vec<&'a Datum>>,
    /// The variables that the rules' ranges are of.
    conditions: Vec<usize>,
    threshold: Option<usize>,
    rules: Vec<Rule>,
}

impl<'a> Rules<'a> {
    pub fn new(names: &'a [&'a str], rows: &[Row<'a>]) -> Self {
        let column = |column: usize| {
            let distinct: rustc_hash::FxHashSet<_> =
                rows.iter().map(|row| *row.0.get(column).unwrap_or(&row.1)).collect();
            let mut values: Vec<_> = distinct.into_iter().collect();
            values.sort_unstable();
            values
        };
        let values: Vec<_> = (0..=names.len()).map(column).collect();
        let rank = |column: usize, datum| values[column].partition_point(|&other| other < datum) as u32;
        let ranked = |row: &Row<'a>| {
            (row.0.iter().enumerate().map(|(at, datum)| rank(at, *datum)).collect(), rank(names.len(), row.1))
        };
        let table: Vec<Ranks> = rows.iter().map(ranked).collect();

        let ordered =
            |variable: usize| values[variable].iter().all(|value| matches!(value, Datum::Int(_) | Datum::Ratio(_)));
        let (mut needed, mut by_size): (Vec<_>, Vec<_>) = ((0..names.len()).collect(), (0..names.len()).collect());
        by_size.sort_by_key(|&variable| (ordered(variable), std::cmp::Reverse(values[variable].len())));
        for &variable in &by_size {
            let others: Vec<_> = needed.iter().copied().filter(|&other| other != variable).collect();
            if values[variable].len() == 1 || decides(&table, &others) {
                needed = others;
            }
        }
        let sound = decides(&table, &needed);
        let candidates =
            by_size.into_iter().filter(|variable| sound && needed.contains(variable) && ordered(*variable));
        let attempt = |threshold: Option<usize>| {
            let conditions: Vec<_> = needed.iter().copied().filter(|&variable| Some(variable) != threshold).collect();
            let mut rules = point_rules(&table, &conditions, threshold);
            for along in (0..conditions.len()).rev().filter(|&along| ordered(conditions[along])) {
                rules = joined(rules, along);
            }
            rules.sort_by(|a, b| a.ranges.cmp(&b.ranges));
            (conditions, threshold, rules)
        };
        // A long chain of thresholds reads no better than as many lines.
        let cost = |rules: &[Rule]| rules.iter().map(|rule| 4 + (rule.steps.len() - 1).pow(2)).sum::<usize>();
        let attempts = candidates.take(MAX_CANDIDATES).map(Some).chain([None]).map(attempt);
        let (conditions, threshold, rules) =
            attempts.min_by_key(|attempt| cost(&attempt.2)).expect("one is always made");
        Self { names, values, conditions, threshold, rules }
    }

    pub fn lines(&self) -> impl ExactSizeIterator<Item = String> {
        self.rules.iter().map(|rule| {
            let conditions = self.conditions.iter().zip(&rule.ranges).filter_map(|(&variable, &[low, high])| {
                let (name, values) = (self.names[variable], &self.values[variable]);
                let [first, last] = [low, high].map(|rank| values[rank as usize]);
                let all = (high - low) as usize + 1 == values.len();
                (!all).then(|| if low == high { format!("{name} {first}") } else { format!("{name} {first}..{last}") })
            });
            let steps = rule.steps.iter().enumerate().map(|(index, &(option, [from, _]))| {
                let option = bare(self.values[self.names.len()][option as usize]);
                match self.threshold.filter(|_| index > 0) {
                    Some(variable) => {
                        format!("{option} from {} {}", self.names[variable], self.values[variable][from as usize])
                    }
                    None => option,
                }
            });
            let (conditions, steps) = (conditions.collect::<Vec<_>>().join(", "), steps.collect::<Vec<_>>().join("; "));
            match (conditions.is_empty(), rule.steps.len()) {
                (true, 1) => format!("always {steps}"),
                (true, _) => steps,
                (false, _) => format!("{conditions}: {steps}"),
            }
        })
    }
}

/// Whether rows that agree on `variables` have the same option.
fn decides(table: &[Ranks], variables: &[usize]) -> bool {
    let mut options = FxHashMap::default();
    table.iter().all(|(row, option)| {
        options.entry(variables.iter().map(|&variable| row[variable]).collect::<Vec<_>>()).or_insert(option) == &option
    })
}

/// One rule for each combination of the `conditions`.
fn point_rules(table: &[Ranks], conditions: &[usize], threshold: Option<usize>) -> Vec<Rule> {
    let point = |(row, option): &Ranks| {
        let ranges: Vec<_> = conditions.iter().map(|&variable| [row[variable]; 2]).collect();
        (ranges, threshold.map_or(0, |variable| row[variable]), *option)
    };
    let mut points: Vec<_> = table.iter().map(point).collect();
    points.sort_unstable();
    let rule = |points: &[(Vec<[u32; 2]>, u32, u32)]| Rule {
        ranges: points[0].0.clone(),
        steps: points.chunk_by(|a, b| a.2 == b.2).map(|run| (run[0].2, [run[0].1, run[run.len() - 1].1])).collect(),
    };
    points.chunk_by(|a, b| a.0 == b.0 && (threshold.is_some() || a.2 == b.2)).map(rule).collect()
}

/// Joins rules that are neighbours in the range `along`, wherever one set of thresholds serves both.
fn joined(mut rules: Vec<Rule>, along: usize) -> Vec<Rule> {
    let others = |rule: &Rule| [rule.ranges[..along].to_vec(), rule.ranges[along + 1..].to_vec()];
    rules.sort_by_cached_key(|rule| (others(rule), rule.ranges[along]));
    rules.dedup_by(|next, kept| {
        let options = |rule: &Rule| rule.steps.iter().map(|step| step.0).collect::<Vec<_>>();
        if kept.ranges[along][1] + 1 != next.ranges[along][0]
            || others(kept) != others(next)
            || options(kept) != options(next)
        {
            return false;
        }
        let widened =
            kept.steps.iter().zip(&next.steps).map(|(&(option, a), (_, b))| (option, [a[0].min(b[0]), a[1].max(b[1])]));
        let steps: Vec<_> = widened.collect();
        let apart = steps.windows(2).all(|pair| pair[0].1[1] < pair[1].1[0]);
        if apart {
            (kept.steps, kept.ranges[along][1]) = (steps, next.ranges[along][1]);
        }
        apart
    });
    rules
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines(table: &[([i64; 3], &str)]) -> Vec<String> {
        let data: Vec<_> = table
            .iter()
            .map(|(row, option)| (row.map(|n| Datum::Int(n.into())), Datum::Str((*option).into())))
            .collect();
        let rows: Vec<Row> = data.iter().map(|(row, option)| (row.iter().collect(), option)).collect();
        Rules::new(&["a", "b", "c"], &rows).lines().collect()
    }

    /// What a reader would take `line` to say of `row`.
    fn read(line: &str, row: [i64; 3]) -> Option<&str> {
        let value = |name: &str| row[usize::from(name.as_bytes()[0] - b'a')];
        let (conditions, steps) = line.split_once(": ").unwrap_or(("", line.trim_start_matches("always ")));
        let holds = conditions.split(", ").filter_map(|condition| condition.split_once(' ')).all(|(name, range)| {
            let (low, high) = range.split_once("..").unwrap_or((range, range));
            (low.parse().unwrap()..=high.parse().unwrap()).contains(&value(name))
        });
        let steps = steps.split("; ").map(|step| step.split(' ').collect::<Vec<_>>());
        let reached = steps.filter(|step| step.len() == 1 || value(step[2]) >= step[3].parse().unwrap());
        reached.last().map(|step| step[0]).filter(|_| holds)
    }

    fn cube() -> impl Iterator<Item = [i64; 3]> {
        (0..1000).map(|n| [n / 100, n / 10 % 10, n % 10])
    }

    #[test]
    fn thresholds_are_found_and_idle_variables_dropped() {
        let table: Vec<_> = cube().map(|[a, b, c]| ([a, b, c], if b >= 5 - a / 8 { "hold" } else { "roll" })).collect();
        assert_eq!(lines(&table), ["a 0..7: roll; hold from b 5", "a 8..9: roll; hold from b 4"]);
    }

    #[test]
    fn exactly_one_line_speaks_of_each_row_and_it_is_right() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let ([x, y, z], noise, gaps) = ([(); 3].map(|()| random.i64(0..3)), random.u8(..20), random.u8(..250));
            let option =
                |[a, b, c]: [i64; 3], shift| ["p", "q", "r"][((a * x + b * y + c * z) / 9 + shift) as usize % 3];
            let row = |row| (random.u8(..) >= gaps).then(|| (row, option(row, i64::from(random.u8(..) < noise / 4))));
            let table: Vec<_> = cube().filter_map(row).collect();
            let lines = lines(&table);
            for (row, option) in table {
                assert_eq!(
                    lines.iter().filter_map(|line| read(line, row)).collect::<Vec<_>>(),
                    [option],
                    "{row:?} in {lines:?}"
                );
            }
        }
    }
}
