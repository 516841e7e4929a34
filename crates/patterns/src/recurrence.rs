//! Linear recurrences in one argument, with constant or polynomial coefficients.

use dashu_int::IBig;

use crate::notation::{Notation, Product, Written};
use crate::polynomial::Polynomial;
use crate::relation::{Ansatz, Relation, Variable};
use crate::sweep::{Point, Sweep, spacing};
use crate::{Kind, Pattern, evidence};

const LONGEST_CONSTANT: usize = 32;
const LONGEST_POLYNOMIAL: usize = 4;
const HIGHEST_DEGREE: u32 = 4;

/// The size of a recurrence.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Shape {
    pub order: usize,
    /// That of the coefficients.
    pub degree: u32,
    /// That of the polynomial that is added, if there is one.
    pub added: Option<u32>,
}

impl Shape {
    fn freedom(self) -> usize {
        (self.order + 1) * (self.degree as usize + 1) + self.added.map_or(0, |degree| degree as usize + 1) - 1
    }

    /// The variables are the argument, and the values from the latest backwards.
    fn ansatz(self, argument: usize) -> Ansatz {
        let term = |back, exponent| {
            [exponent].into_iter().chain((0..=self.order).map(|other| u32::from(other == back))).collect()
        };
        let values = (0..=self.order).flat_map(|back| (0..=self.degree).map(move |exponent| term(back, exponent)));
        let added = self.added.into_iter().flat_map(|degree| 0..=degree).map(|exponent| term(usize::MAX, exponent));
        let variables = [Variable::Argument(argument)].into_iter().chain((0..=self.order).map(Variable::Value));
        Ansatz { variables: variables.collect(), terms: values.chain(added).collect() }
    }

    /// The recurrence along `argument` that the last of `points` obey, if it holds `spare` times beyond its fit and fails
    /// at no more than a third of them. The points are evenly spaced.
    pub(crate) fn fit(self, points: &[&Point], argument: usize, spare: usize) -> Option<Relation> {
        let places = Vec::from_iter((self.order..points.len()).rev());
        let needed = (self.freedom() + spare).max(places.len() - places.len() / 3);
        (needed <= places.len()).then(|| self.ansatz(argument).fit(points, &places, needed))?
    }
}

/// The distance from each of the `points` to the next along `argument`, if it is always the same.
pub(crate) fn even_step(points: &[&Point], argument: usize) -> Option<i64> {
    let step = spacing(points.iter().map(|point| point.arguments[argument]));
    points.windows(2).all(|pair| pair[0].arguments[argument] + step == pair[1].arguments[argument]).then_some(step)
}

pub(crate) fn find(sweep: &Sweep) -> Option<Pattern> {
    let points = Vec::from_iter(&sweep.points);
    let step = even_step(&points, 0).filter(|_| sweep.names.len() == 1)?;
    let of_a_value = evidence::of_a_value(&sweep.points);
    let constant = (1..=LONGEST_CONSTANT).map(|order| (order, 0));
    let polynomial = (1..=LONGEST_POLYNOMIAL).flat_map(|order| (1..=HIGHEST_DEGREE).map(move |degree| (order, degree)));
    let with_added =
        |(order, degree)| [None, Some(0), Some(degree), Some(degree + 1)].map(|added| Shape { order, degree, added });
    let mut shapes = Vec::from_iter(constant.chain(polynomial).flat_map(with_added));
    shapes.sort_by_key(|shape| (shape.freedom(), shape.added, shape.degree, shape.order));
    shapes.dedup();
    shapes.into_iter().take_while(|_| !sweep.is_stopped()).find_map(|shape| {
        let freedom = shape.freedom();
        let relation = shape.fit(&points, 0, (freedom / 2).max(3))?;
        let first = points.len() - relation.holds;
        // A value that only repeats the last one is too easy to predict.
        let changes = points[first - 1..].windows(2).filter(|pair| pair[0].value != pair[1].value).count();
        let bits = changes.saturating_sub(freedom) as f64 * of_a_value - evidence::exceptions(first - shape.order);
        (bits >= evidence::CONVINCING).then(|| Pattern {
            kind: Kind::Recurrence,
            text: describe(sweep, shape, &relation.coefficients, step, &points[first - shape.order..=first]),
            python: None,
            status: evidence::status(freedom + shape.order, relation.holds - freedom),
        })
    })
}

/// `beginning` is the points that the recurrence starts from, and the first that it gives.
fn describe(sweep: &Sweep, shape: Shape, coefficients: &[IBig], step: i64, beginning: &[&Point]) -> String {
    let (name, notation) = (sweep.names[0], Notation::new(&sweep.names));
    let (values, added) = coefficients.split_at((shape.order + 1) * (shape.degree as usize + 1));
    let polynomial = |coefficients: &[IBig]| -> Polynomial {
        (0..).map(|exponent| vec![exponent]).zip(coefficients.to_vec()).collect()
    };
    let mut terms = Vec::from_iter(values.chunks(shape.degree as usize + 1).chain([added]).map(polynomial));
    // The latest value goes on the left with a plus sign, and all else on the right.
    let negative = terms[0].terms().first().is_some_and(|(_, lead)| **lead < IBig::ZERO);
    let turned = if negative { &mut terms[..1] } else { &mut terms[1..] };
    turned.iter_mut().flat_map(|term| term.0.values_mut()).for_each(|coefficient| *coefficient = -&*coefficient);
    let mut terms = Vec::from_iter(terms.iter().map(|term| notation.factored(term)));
    for (back, term) in (0..).zip(&mut terms[..=shape.order]) {
        term.over.push(Written::same(if back == 0 {
            format!("f({name})")
        } else {
            format!("f({name}-{})", back * step)
        }));
    }
    let left = vec![terms.remove(0)];
    let [left, right] = [left, terms].map(|terms: Vec<Product>| notation.sum(terms).text);
    let (first, earlier) = beginning.split_last().expect("there are at least two");
    let earlier = earlier.iter().map(|point| format!("f({}) = {}", point.arguments[0], point.value));
    format!("{left} = {right} from {name} = {}, with {}", first.arguments[0], crate::notation::joined(earlier, ", "))
}
