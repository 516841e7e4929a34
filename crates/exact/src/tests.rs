//! Every method against Gaussian elimination in fractions, on generated systems.

use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;
use fastrand::Rng;

use crate::modular::RandomPrimes;
use crate::{Coefficient, Interval, Modulus, System, Var, residue, use_vector_instructions};

/// A system, with the value of each of its unknowns.
struct Sample {
    system: System,
    vars: Vec<Var>,
    values: Vec<RBig>,
}

fn weight(random: &mut Rng, large: bool) -> IBig {
    if large && random.u8(..6) == 0 {
        IBig::from(random.u64(1..)).pow(random.usize(1..3))
    } else {
        random.u8(1..9).into()
    }
}

fn gauss(mut rows: Vec<Vec<RBig>>) -> Vec<RBig> {
    for pivot in 0..rows.len() {
        let source: Vec<RBig> = rows[pivot].iter().map(|entry| entry / &rows[pivot][pivot]).collect();
        for row in &mut rows {
            let factor = row[pivot].clone();
            row.iter_mut().zip(&source).for_each(|(entry, source)| *entry -= &factor * source);
        }
        rows[pivot] = source;
    }
    rows.into_iter().filter_map(|mut row| row.pop()).collect()
}

impl Sample {
    fn new(random: &mut Rng, parts: usize, largest: usize, degree: usize) -> Self {
        let mut sample = Self { system: System::default(), vars: vec![Var::ONE], values: vec![RBig::ONE] };
        let large = largest < 10 && random.bool();
        for _ in 0..parts {
            let size = random.usize(largest / 2..=largest);
            sample.add_part(random, size.max(1), if size == 0 { 0 } else { degree }, large);
        }
        sample
    }

    fn add_part(&mut self, random: &mut Rng, size: usize, degree: usize, large: bool) {
        let vars: Vec<Var> = (0..size).map(|row| self.system.upcoming(row)).collect();
        let mut dense = vec![vec![RBig::ZERO; size + 1]; size];
        for (row, dense) in dense.iter_mut().enumerate() {
            let mut total = weight(random, large);
            for _ in 0..degree {
                let (column, weight) = (random.usize(..size), weight(random, large));
                let coefficient = self.system.integer(weight.clone());
                self.system.add(coefficient, vars[column]);
                total += &weight;
                dense[column] -= RBig::from(weight);
            }
            for _ in 0..random.usize(..4) {
                let earlier = random.usize(self.vars.len().saturating_sub(5)..self.vars.len());
                let weight: IBig = weight(random, large) * if random.u8(..4) == 0 { -1 } else { 1 };
                let coefficient = self.system.integer(weight.clone());
                self.system.add(coefficient, self.vars[earlier]);
                dense[size] += &self.values[earlier] * weight;
            }
            dense[row] += RBig::from(total.clone());
            let total = self.system.integer(total);
            self.system.end_row(total);
        }
        if degree > 0 {
            self.system.end_block(vars[0]);
        }
        self.vars.extend(vars);
        self.values.extend(gauss(dense));
    }

    fn check(&self, random: &mut Rng) {
        let (vars, values): (Vec<Var>, Vec<RBig>) =
            self.vars.iter().copied().zip(self.values.iter().cloned()).filter(|_| random.bool()).unzip();
        assert_eq!(self.system.fractions(&vars, &()).unwrap(), values);
        for modulus in [UBig::ONE, 10_u8.into(), 1_000_000_007_u32.into(), (UBig::ONE << 127) - 1_u8] {
            if let Some(residues) = self.system.residues(&vars, &modulus, &()).unwrap() {
                assert!(residues.into_iter().map(Some).eq(values.iter().map(|value| residue(value, &modulus))));
            }
        }
        let bits = [10, 32, 200][random.usize(..3)];
        for (bounds, value) in self.system.bounds(&vars, bits, &()).unwrap().iter().zip(&values) {
            assert!(bounds.low <= *value && *value <= bounds.high && bounds.is_within(bits));
        }
        for (interval, value) in self.system.intervals(&vars, &()).unwrap().iter().zip(&values) {
            assert!(interval.bounds().is_none_or(|bounds| bounds.low <= *value && *value <= bounds.high));
        }
    }
}

#[test]
fn all_methods_agree_with_gaussian_elimination() {
    let mut random = Rng::with_seed(1);
    for round in 0..120 {
        use_vector_instructions(round % 2 == 0);
        let (parts, largest, degree) = [(150, 0, 0), (20, 1, 2), (5, 8, 2), (2, 24, 3)][round / 2 % 4];
        Sample::new(&mut random, parts, largest, degree).check(&mut random);
    }
}

/// A block whose solution is known, since its right-hand side is made from it.
fn planted(
    random: &mut Rng,
    size: usize,
    neighbours: impl Fn(&mut Rng, usize) -> Vec<usize>,
) -> (System, Vec<Var>, Vec<RBig>) {
    let mut system = System::default();
    let factor = RBig::from_parts(IBig::from(7).pow(90), UBig::from(3_u8).pow(200));
    let unit = system.scaled(&factor, Var::ONE);
    let values: Vec<i64> = (0..size).map(|_| random.i64(1..1000)).collect();
    let vars: Vec<Var> = (0..size).map(|row| system.upcoming(row)).collect();
    for row in 0..size {
        let columns = neighbours(random, row);
        let total = columns.len() as i64 + i64::from(row % 10 == 0);
        columns.iter().for_each(|&column| system.add(Coefficient::ONE, vars[column]));
        let share =
            system.integer((total * values[row] - columns.iter().map(|&column| values[column]).sum::<i64>()).into());
        system.add(share, unit);
        let total = system.natural(total as u64);
        system.end_row(total);
    }
    system.end_block(vars[0]);
    (system, vars, values.into_iter().map(|value| &factor * IBig::from(value)).collect())
}

#[test]
fn a_well_connected_block_is_lifted() {
    let size = 400;
    let (mut system, vars, values) = planted(&mut Rng::with_seed(2), size, |random, row| {
        vec![(row + 1) % size, random.usize(..size), random.usize(..size), random.usize(..size)]
    });
    assert_eq!(system.fractions(&vars, &()).unwrap(), values);
    // Without the large constant, whose coefficients rule lifting out.
    let first = system.upcoming(0);
    let copies: Vec<Var> = (0..size).map(|row| system.upcoming(row)).collect();
    let mut random = Rng::with_seed(3);
    for row in 0..size {
        (0..4).for_each(|_| system.add(Coefficient::ONE, copies[random.usize(..size)]));
        system.add([Coefficient::ONE, Coefficient::MINUS_ONE][row % 2], Var::ONE);
        let total = system.natural(5);
        system.end_row(total);
    }
    system.end_block(first);
    let lifted = system.fractions(&copies, &()).unwrap();
    let mut random = Rng::with_seed(3);
    for (row, value) in lifted.iter().enumerate() {
        let sum = (0..4).fold(RBig::from([1, -1][row % 2]), |sum, _| sum + &lifted[random.usize(..size)]);
        assert_eq!(value * IBig::from(5), sum);
    }
}

#[test]
fn a_block_too_dense_to_factor_is_bounded_by_iteration() {
    let size = 8000;
    let (system, vars, values) = planted(&mut Rng::with_seed(4), size, |random, row| {
        vec![(row + 1) % size, random.usize(..size), random.usize(..size), random.usize(..size)]
    });
    for (interval, value) in system.intervals(&vars, &()).unwrap().iter().zip(&values) {
        let bounds = interval.bounds().unwrap();
        assert!(bounds.low <= *value && *value <= bounds.high && bounds.is_within(20));
    }
}

#[test]
fn exact_cancellation_is_zero_and_a_near_miss_is_not() {
    let mut system = System::default();
    let third = RBig::from_parts(1.into(), 3_u8.into());
    let tiny = RBig::from_parts(1.into(), UBig::from(10_u8).pow(400));
    let [a, b, c] = [third.clone(), third.clone(), third + tiny].map(|value| system.scaled(&value, Var::ONE));
    let differences = [b, c].map(|other| {
        system.add(Coefficient::ONE, a);
        system.add(Coefficient::MINUS_ONE, other);
        system.end_row(Coefficient::ONE)
    });
    assert_eq!(system.signs(&differences, &()).unwrap(), [std::cmp::Ordering::Equal, std::cmp::Ordering::Less]);
}

#[test]
fn numbers_beyond_doubles_are_bounded() {
    // Each pair of unknowns reads the last, through a cycle, and is about 10^-40 or 10^40 times as large.
    for grows in [false, true] {
        let (mut system, mut vars) = (System::default(), vec![Var::ONE]);
        let huge = system.integer(IBig::from(10).pow(40) + 1);
        let (factor, total) = if grows { (huge, system.natural(3)) } else { (system.natural(3), huge) };
        for _ in 0..30 {
            let (first, second, two) = (system.upcoming(0), system.upcoming(1), system.natural(2));
            system.add(factor, vars[vars.len() - 1]);
            system.add(two, second);
            system.end_row(total);
            system.add(Coefficient::ONE, first);
            vars.push(system.end_row(two));
            system.end_block(first);
        }
        for (bounds, truth) in system.bounds(&vars, 35, &()).unwrap().iter().zip(system.fractions(&vars, &()).unwrap())
        {
            assert!(bounds.low <= truth && truth <= bounds.high && bounds.is_within(35));
        }
    }
}

#[test]
fn word_arithmetic_agrees_with_division() {
    let mut random = Rng::with_seed(5);
    for _ in 0..20_000 {
        let value = (random.u64(..=1 << 62) >> random.u32(..63)).max(1);
        let (modulus, number) = (Modulus::new(value).unwrap(), random.u128(..) >> random.u32(..128));
        assert_eq!(u128::from(modulus.reduce_wide(number)), number % u128::from(value));
        let inverse = residue(&RBig::from_parts(1.into(), UBig::from(number as u64 | 1)), &value.into());
        assert_eq!(modulus.inverse(number as u64 | 1).map(UBig::from), inverse);
    }
}

#[test]
fn random_primes_have_no_divisors() {
    let mut primes = RandomPrimes::default();
    for prime in (0..200).map(|_| primes.lane()) {
        assert!(prime >> 30 == 1 && (2..=prime.isqrt()).all(|divisor| prime % divisor != 0));
    }
}

#[test]
fn sums_of_intervals_are_outward_and_exact_when_they_can_be() {
    assert_eq!(Interval::point(3.0) + Interval::point(0.5), Interval::point(3.5));
    assert_eq!(Interval::point(1.0) + Interval::point(1e-30), Interval { low: 1.0, high: 1.0_f64.next_up() });
    assert_eq!(Interval::point(f64::MAX) + Interval::point(f64::MAX), Interval { low: f64::MAX, high: f64::INFINITY });
    assert_eq!(Interval::EVERYTHING + Interval::point(1.0), Interval::EVERYTHING);
}

#[test]
fn a_grid_is_factored_in_panels() {
    const SIDE: usize = 180;
    let (system, vars, values) = planted(&mut Rng::with_seed(6), SIDE * SIDE, |_, row| {
        let (x, y) = (row % SIDE, row / SIDE);
        let around = [(x + 1, y), (x.wrapping_sub(1), y), (x, y + 1), (x, y.wrapping_sub(1))];
        around.into_iter().filter(|&(x, y)| x < SIDE && y < SIDE).map(|(x, y)| y * SIDE + x).collect()
    });
    let bounds = system.intervals(&vars[..1], &()).unwrap()[0].bounds().unwrap();
    assert!(bounds.low <= values[0] && values[0] <= bounds.high && bounds.is_within(30));

    let modulus = UBig::from(1_000_000_007_u32);
    assert_eq!(
        system.residues(&vars[..1], &modulus, &()).unwrap(),
        residue(&values[0], &modulus).map(|value| vec![value])
    );
}
