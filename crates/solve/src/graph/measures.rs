//! The numbers of an answer, from the unknowns of a system to the form that was asked for.

use dashu_int::UBig;
use dashu_int::fast_div::ConstDivisor;
use dashu_ratio::RBig;
use foregone_exact::{Bounds, System, Var};

use crate::{Budget, Error, Numbers, Quantity, Value};

#[derive(Clone, Debug)]
pub(super) enum Measure {
    Known(Quantity),
    /// The mass is positive.
    Ratio {
        sum: Var,
        mass: Var,
    },
    Variance {
        sum: Var,
        squares: Var,
        mass: Var,
    },
}

impl Measure {
    /// An unknown that is plainly 0 or 1 needs no solving.
    fn simplified(self) -> Self {
        match self {
            Self::Ratio { sum: Var::ZERO, .. } => Self::Known(Quantity::Finite(RBig::ZERO)),
            Self::Ratio { sum, mass } if sum == mass => Self::Known(Quantity::Finite(RBig::ONE)),
            other => other,
        }
    }

    fn vars(&self) -> impl Iterator<Item = Var> {
        let vars = match *self {
            Self::Known(_) => [None; 3],
            Self::Ratio { sum, mass } => [Some(mass), Some(sum), None],
            Self::Variance { sum, squares, mass } => [Some(mass), Some(sum), Some(squares)],
        };
        vars.into_iter().flatten()
    }
}

/// Bounds are this many bits apart at most, which is within a quarter of `10^-digits`.
pub(crate) fn bits_for(digits: u32) -> usize {
    (u64::from(digits) * 33_220).div_ceil(10_000) as usize + 2
}

/// The values of `measures`, each of which comes with its case.
pub(super) fn evaluate(
    system: &System,
    measures: Vec<(usize, Measure)>,
    numbers: &Numbers,
    budget: &Budget,
) -> Result<Vec<Value>, Error> {
    let (cases, measures): (Vec<usize>, Vec<Measure>) = measures.into_iter().unzip();
    let check = |(value, case)| match (value, numbers) {
        (Value::Exact(value), Numbers::Modulo(_)) => Err(Error::NoResidue { case, value }),
        (value, _) => Ok(value),
    };
    evaluate_leniently(system, measures, numbers, budget)?.into_iter().zip(cases).map(check).collect()
}

/// The values of `measures`. One that has no residue stays exact.
pub(super) fn evaluate_leniently(
    system: &System,
    measures: Vec<Measure>,
    numbers: &Numbers,
    budget: &Budget,
) -> Result<Vec<Value>, Error> {
    let measures: Vec<_> = measures.into_iter().map(Measure::simplified).collect();
    let mut work = Work { system, values: vec![None; measures.len()], measures, budget };
    match numbers {
        Numbers::Exact => {}
        Numbers::Modulo(modulus) => work.residues(modulus)?,
        Numbers::Float { digits } => {
            // A quotient loses a bit or two, and a variance as many as cancel in it. If all do, only fractions tell.
            for extra in [0, 4, 64] {
                work.bounds(bits_for(*digits), extra)?;
            }
        }
    }
    work.fractions(numbers)
}

struct Work<'a> {
    system: &'a System,
    measures: Vec<Measure>,
    values: Vec<Option<Value>>,
    budget: &'a Budget,
}

/// Values for a sorted list of unknowns.
struct Solved<T>(Vec<Var>, Vec<T>);

impl<T> Solved<T> {
    fn get(&self, var: Var) -> &T {
        &self.1[self.0.binary_search(&var).expect("it was asked for")]
    }
}

impl Work<'_> {
    /// The unknowns of the measures that have no value yet.
    fn open_vars(&self) -> Vec<Var> {
        let open = self.measures.iter().zip(&self.values).filter(|(_, value)| value.is_none());
        let mut vars: Vec<Var> = open.flat_map(|(measure, _)| measure.vars()).collect();
        vars.sort_unstable();
        vars.dedup();
        vars
    }

    fn fill(&mut self, value_of: impl Fn(&Measure) -> Option<Value>) {
        for (measure, value) in self.measures.iter().zip(&mut self.values).filter(|(_, value)| value.is_none()) {
            *value = value_of(measure);
        }
    }

    fn residues(&mut self, modulus: &UBig) -> Result<(), Error> {
        let vars = self.open_vars();
        let Some(residues) = self.system.residues(&vars, modulus, self.budget)?.filter(|_| !modulus.is_one()) else {
            return Ok(());
        };
        let (solved, ring) = (Solved(vars, residues), ConstDivisor::new(modulus.clone()));
        let get = |var| ring.reduce(solved.get(var).clone());
        self.fill(|measure| {
            Some(Value::Residue(match *measure {
                Measure::Known(_) => return None,
                Measure::Ratio { sum, mass: Var::ONE } => solved.get(sum).clone(),
                Measure::Ratio { sum, mass } => (get(sum) * get(mass).inv()?).residue(),
                Measure::Variance { sum, squares, mass } => {
                    ((get(squares) * get(mass) - get(sum).sqr()) * get(mass).inv()?.sqr()).residue()
                }
            }))
        });
        Ok(())
    }

    fn bounds(&mut self, bits: usize, extra: usize) -> Result<(), Error> {
        let vars = self.open_vars();
        let solved = Solved(vars.clone(), self.system.bounds(&vars, bits + extra, self.budget)?);
        let ratio = |sum: Var, mass: Var| {
            let (Bounds { low, high }, divisor) = (solved.get(sum), solved.get(mass));
            match mass {
                Var::ONE => solved.get(sum).clone(),
                _ if *low >= RBig::ZERO => Bounds { low: low / &divisor.high, high: high / &divisor.low },
                _ => Bounds { low: low / &divisor.low, high: high / &divisor.high },
            }
        };
        self.fill(|measure| {
            let bounds = match *measure {
                Measure::Known(_) => return None,
                Measure::Ratio { sum, mass } => ratio(sum, mass),
                Measure::Variance { sum, squares, mass } => {
                    let (mean, second) = (ratio(sum, mass), ratio(squares, mass));
                    let (a, b) = (mean.low.sqr(), mean.high.sqr());
                    Bounds { low: second.low - (&a).max(&b), high: second.high - (&a).min(&b) }
                }
            };
            bounds.is_within(bits).then_some(Value::Bounds { low: bounds.low, high: bounds.high })
        });
        Ok(())
    }

    fn fractions(self, numbers: &Numbers) -> Result<Vec<Value>, Error> {
        let vars = self.open_vars();
        let solved = Solved(vars.clone(), self.system.fractions(&vars, self.budget)?);
        let ratio =
            |sum, mass| if mass == Var::ONE { solved.get(sum).clone() } else { solved.get(sum) / solved.get(mass) };
        let exact = |measure| match measure {
            Measure::Known(exact) => exact,
            Measure::Ratio { sum, mass } => Quantity::Finite(ratio(sum, mass)),
            Measure::Variance { sum, squares, mass } => Quantity::Finite(ratio(squares, mass) - ratio(sum, mass).sqr()),
        };
        let convert = |measure| match Value::new(exact(measure), numbers, 0) {
            Err(Error::NoResidue { value, .. }) => Ok(Value::Exact(value)),
            other => other,
        };
        self.measures
            .into_iter()
            .zip(self.values)
            .map(|(measure, value)| value.map_or_else(|| convert(measure), Ok))
            .collect()
    }
}
