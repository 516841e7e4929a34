//! Approximate solutions of a block that is too dear to factor. Nothing here is trusted: its user checks the result.

use super::Matrix;
use crate::arithmetic::Constants;
use crate::{Allowance, Claim, Stopped};

/// The share of the right-hand side that may be left as residual.
const TOLERANCE: f64 = 1e-9;

/// Solves `x = Px + b` by van der Vorst's stabilised biconjugate gradients, over Gauss-Seidel sweeps.
pub(crate) struct Iteration<'a> {
    matrix: &'a Matrix,
    probabilities: Vec<f64>,
    steps: usize,
    allowance: &'a dyn Allowance,
    _claim: Claim<'a>,
}

impl<'a> Iteration<'a> {
    /// A solution may take `steps` steps.
    pub fn new(
        matrix: &'a Matrix,
        constants: &Constants<f64>,
        steps: usize,
        allowance: &'a dyn Allowance,
    ) -> Result<Self, Stopped> {
        let claim = Claim::new(allowance, 8 * (matrix.entries() + 8 * matrix.len()))?;
        let probabilities = (0..matrix.len()).flat_map(|row| {
            let reciprocal = constants.reciprocals[matrix.total(row) as usize];
            matrix.row(row).iter().map(move |entry| constants.integers[entry.coefficient as usize] * reciprocal)
        });
        Ok(Self { matrix, probabilities: probabilities.collect(), steps, allowance, _claim: claim })
    }

    /// One sweep over `values`, with the right-hand side `constant(row)`.
    fn sweep(&self, values: &mut [f64], constant: impl Fn(usize) -> f64) {
        let mut probabilities = self.probabilities.iter();
        for row in 0..values.len() {
            let terms = self.matrix.row(row).iter().zip(&mut probabilities);
            values[row] = terms.fold(constant(row), |sum, (entry, p)| sum + p * values[entry.column as usize]);
        }
    }

    /// The preconditioned matrix times `vector`.
    fn apply(&self, vector: &[f64], product: &mut [f64]) {
        product.copy_from_slice(vector);
        self.sweep(product, |_| 0.0);
        product.iter_mut().zip(vector).for_each(|(swept, value)| *swept = value - *swept);
    }

    /// Replaces `b` by `x`, and says whether the iteration settled.
    pub fn solve(&self, values: &mut [f64]) -> Result<bool, Stopped> {
        let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
        let add =
            |sums: &mut [f64], factor: f64, b: &[f64]| sums.iter_mut().zip(b).for_each(|(sum, b)| *sum += factor * b);
        let zeros = || vec![0.0; self.matrix.len()];
        let mut residual = zeros();
        self.sweep(&mut residual, |row| values[row]);
        values.fill(0.0);
        let goal = TOLERANCE * TOLERANCE * dot(&residual, &residual);
        let mut random = fastrand::Rng::with_seed(1);
        let shadow: Vec<f64> = residual.iter().map(|_| random.f64()).collect();
        let (mut direction, mut image, mut turned) = (residual.clone(), zeros(), zeros());
        let mut overlap = dot(&shadow, &residual);
        for _ in 0..self.steps {
            self.allowance.check()?;
            if dot(&residual, &residual) <= goal {
                return Ok(true);
            }
            self.apply(&direction, &mut image);
            let step = overlap / dot(&shadow, &image);
            add(values, step, &direction);
            add(&mut residual, -step, &image);
            self.apply(&residual, &mut turned);
            let smoothing = dot(&turned, &residual) / dot(&turned, &turned).max(f64::MIN_POSITIVE);
            add(values, smoothing, &residual);
            add(&mut residual, -smoothing, &turned);
            let before = std::mem::replace(&mut overlap, dot(&shadow, &residual));
            let kept = overlap / before * step / smoothing;
            for ((direction, residual), image) in direction.iter_mut().zip(&residual).zip(&image) {
                *direction = residual + kept * (*direction - smoothing * image);
            }
        }
        Ok(false)
    }
}
