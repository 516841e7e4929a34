//! The arguments of the cases of one group.

use foregone_lang::Datum;
use foregone_runtime::{Pool, Tags, Value};

/// The compiler needs only a few cases, and the code only the scalars that differ.
pub(crate) struct Cases {
    pub(crate) count: usize,
    /// Among them, each scalar that differs anywhere does, and has each of its types. The last case comes last.
    witnesses: Vec<Vec<Datum>>,
    /// The scalars that differ, one case after another.
    inputs: Vec<Value>,
    pool: Pool,
}

/// The scalars in tuples and lists, in the order in which the compiler meets them.
fn add_scalars(data: &[Datum], pool: &Pool, scalars: &mut Vec<Value>) {
    for datum in data {
        match datum {
            Datum::Tuple(items) | Datum::List(items) => add_scalars(items, pool, scalars),
            _ => scalars.extend(pool.scalar(datum)),
        }
    }
}

impl Cases {
    /// `cases` are one of the [`groups`](crate::groups).
    pub(crate) fn new(cases: &[&[Datum]]) -> Self {
        let (pool, mut inputs, mut witnesses) = (Pool::default(), Vec::new(), Vec::new());
        cases.iter().for_each(|case| add_scalars(case, &pool, &mut inputs));
        let width = inputs.len() / cases.len().max(1);
        let mut seen = vec![(false, Tags::EMPTY); width];
        for (index, case) in cases.iter().enumerate() {
            let mut is_witness = index == 0 || index + 1 == cases.len();
            for ((value, first), seen) in inputs[index * width..].iter().zip(&inputs).zip(&mut seen) {
                let now = (seen.0 || value != first, seen.1 | Tags::of(value.tag()));
                is_witness |= std::mem::replace(seen, now) != now;
            }
            witnesses.extend(is_witness.then(|| case.to_vec()));
        }
        let mut differs = seen.iter().map(|&(differs, _)| differs).cycle();
        inputs.retain(|_| differs.next() == Some(true));
        Self { count: cases.len(), witnesses, inputs, pool }
    }

    pub(crate) fn witnesses(&self) -> Vec<&[Datum]> {
        self.witnesses.iter().map(Vec::as_slice).collect()
    }

    /// Sets `words` to those of the inputs of `case`, as values of `pool`.
    pub(crate) fn write_inputs(&self, case: usize, pool: &Pool, words: &mut Vec<u64>) {
        let width = self.inputs.len() / self.count;
        let moved = |value: Value| match value.as_int() {
            Some(_) => value,
            None => self.pool.datum(value).and_then(|datum| pool.scalar(&datum)).unwrap_or(value),
        };
        words.clear();
        words.extend(
            self.inputs[case * width..][..width]
                .iter()
                .map(|&value| moved(value))
                .flat_map(|value| [value.tag, value.bits]),
        );
    }
}
