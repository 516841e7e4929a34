//! Which cases can share their code.

use foregone_lang::Datum;
use rustc_hash::FxHashMap;

/// The most scalars of one argument that may differ between the cases of a group.
const MOST_SCALARS: usize = 64;

#[derive(PartialEq, Eq, Hash)]
enum Part<'a> {
    Scalar,
    Tuple(usize),
    List(usize),
    Fixed(&'a Datum),
}

/// Sorts cases, each a value for every argument, into groups that may be compiled together.
pub fn groups(cases: &[Vec<Datum>]) -> Vec<Vec<usize>> {
    let mut numbers: FxHashMap<Vec<Part>, usize> = FxHashMap::default();
    let (mut groups, mut shape) = (Vec::new(), Vec::new());
    for (index, case) in cases.iter().enumerate() {
        shape.clear();
        for argument in case {
            let start = shape.len();
            add_shape(argument, &mut shape);
            if shape[start..].iter().filter(|&part| *part == Part::Scalar).count() > MOST_SCALARS {
                shape.truncate(start);
                shape.push(Part::Fixed(argument));
            }
        }
        let number = numbers.get(&shape).copied().unwrap_or_else(|| {
            numbers.insert(std::mem::take(&mut shape), groups.len());
            groups.push(Vec::new());
            groups.len() - 1
        });
        groups[number].push(index);
    }
    groups
}

fn add_shape<'a>(datum: &'a Datum, shape: &mut Vec<Part<'a>>) {
    shape.push(match datum {
        Datum::Tuple(items) => Part::Tuple(items.len()),
        Datum::List(items) => Part::List(items.len()),
        Datum::Set(_) | Datum::Dict(_) => Part::Fixed(datum),
        _ => Part::Scalar,
    });
    if let Datum::Tuple(items) | Datum::List(items) = datum {
        items.iter().for_each(|item| add_shape(item, shape));
    }
}
