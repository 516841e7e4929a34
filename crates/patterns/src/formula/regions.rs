//! The ways to split a table into regions that may each have a formula.

use crate::notation::Written;
use crate::sweep::{Point, Sweep, spacing};

/// On a narrower grid, a region may be a single row.
const LEAST_SIDE: usize = 5;
const MODULI: [i64; 7] = [2, 3, 4, 5, 6, 8, 12];

pub(super) struct Region<'s> {
    /// What singles it out, given that no earlier region applies. The text begins with "for" or "if".
    pub condition: Option<Written>,
    pub points: Vec<&'s Point<'s>>,
}

/// A condition, and the test of it.
type Test = (Written, Box<dyn Fn(&[i64]) -> bool>);

pub(super) fn whole<'s>(sweep: &'s Sweep) -> Region<'s> {
    let class = match sweep.names[..] {
        [name] => classes(sweep, name, 1).into_iter().next().map(|(condition, _)| condition),
        _ => None,
    };
    Region { condition: class.filter(|_| step(sweep) > 1), points: sweep.points.iter().collect() }
}

/// Simplest first.
pub(super) fn partitions<'s>(sweep: &'s Sweep) -> impl Iterator<Item = Vec<Region<'s>>> {
    let levels = |argument| crate::sweep::levels(&sweep.points, argument);
    let partitions = match sweep.names[..] {
        [name] => MODULI.iter().map(|&modulus| classes(sweep, name, modulus)).collect(),
        [x, y] if levels(0) >= LEAST_SIDE && levels(1) >= LEAST_SIDE => of_a_plane(sweep, x, y),
        _ => Vec::new(),
    };
    let split = |tests: Vec<Test>| {
        let mut points = vec![Vec::new(); tests.len()];
        for point in &sweep.points {
            points[tests.iter().position(|(_, test)| test(&point.arguments)).expect("the tests cover all points")]
                .push(point);
        }
        Vec::from_iter(
            tests.into_iter().zip(points).map(|((condition, _), points)| Region { condition: Some(condition), points }),
        )
    };
    (sweep.names.len() == 1).then(|| vec![whole(sweep)]).into_iter().chain(partitions.into_iter().map(split))
}

fn step(sweep: &Sweep) -> i64 {
    spacing(sweep.points.iter().map(|point| point.arguments[0]))
}

/// Every `count`th point of a line makes a class.
fn classes(sweep: &Sweep, name: &str, count: i64) -> Vec<Test> {
    let (step, first) = (step(sweep), sweep.points.first().map_or(0, |point| point.arguments[0]));
    let modulus = step * count;
    let class = |index: i64| -> Test {
        let residue = (first + index * step).rem_euclid(modulus);
        let text = match modulus {
            2 => format!("for {} {name}", ["even", "odd"][residue as usize]),
            _ => format!("for {name} = {residue} mod {modulus}"),
        };
        let condition = Written { text, ..Written::same(name).is_congruent(&[residue], modulus) };
        (condition, Box::new(move |arguments| arguments[0].rem_euclid(modulus) == residue))
    };
    (0..count).map(class).collect()
}

fn of_a_plane(sweep: &Sweep, x: &str, y: &str) -> Vec<Vec<Test>> {
    fn test(condition: Written, holds: impl Fn(i64, i64) -> bool + 'static) -> Test {
        (Written { text: format!("if {}", condition.text), ..condition }, Box::new(move |at| holds(at[0], at[1])))
    }
    let compare = |sign: &str, holds: fn(&i64, &i64) -> bool| {
        test(Written::same(format!("{x} {sign} {y}")), move |x, y| holds(&x, &y))
    };
    let parities = |expression: String, of: fn(i64, i64) -> i64| {
        let parity =
            |parity| test(Written::same(&expression).is_congruent(&[parity], 2), move |x, y| of(x, y) & 1 == parity);
        vec![parity(0), parity(1)]
    };
    let [least_x, least_y] =
        [0, 1].map(|index| sweep.points.iter().map(|point| point.arguments[index]).min().unwrap_or(0));
    let edge_x = || test(Written::same(x).is_among(&[least_x]), move |x, _| x == least_x);
    let edge_y = || test(Written::same(y).is_among(&[least_y]), move |_, y| y == least_y);
    let otherwise = || -> Test { (Written::new("otherwise", "True"), Box::new(|_| true)) };
    let both_parities = |index: i64| {
        let [first, second] =
            [(x, index / 2), (y, index % 2)].map(|(name, parity)| Written::same(name).is_congruent(&[parity], 2));
        let condition = Written::new(
            format!("{} and {}", first.text, second.text),
            format!("{} and {}", first.python, second.python),
        );
        test(condition, move |x, y| 2 * (x & 1) + (y & 1) == index)
    };
    vec![
        vec![compare("<=", i64::le), compare(">", i64::gt)],
        vec![compare("<", i64::lt), compare(">=", i64::ge)],
        vec![edge_x(), otherwise()],
        vec![edge_y(), otherwise()],
        vec![edge_x(), edge_y(), otherwise()],
        vec![compare("<", i64::lt), compare("==", i64::eq), compare(">", i64::gt)],
        parities(x.into(), |x, _| x),
        parities(y.into(), |_, y| y),
        parities(format!("{x} + {y}"), |x, y| x + y),
        (0..4).map(both_parities).collect(),
    ]
}
