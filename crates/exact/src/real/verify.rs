//! Solves a block approximately, and then proves how good the solution is.
//!
//! Let `A = I - P`, whose inverse has no negative entry. If `x` leaves the residual `r`, and `Av > |r|` for some `v`, then
//! the true solution is within `v` of `x`. Only that inequality is checked with bounds, so the solver may be any.

use super::ball::{Ball, Balls, middles};
use super::float::Real;
use crate::allowance::POLL;
use crate::arithmetic::{Constants, Ring};
use crate::sparse::{Block, Factors, Matrix};
use crate::{Allowance, Claim, Stopped};

pub(super) fn solve<R: Real>(
    balls: &Balls<R>,
    block: &Block,
    constants: &Constants<Ball<R::Value>>,
    rounded: &Constants<R::Value>,
    values: &mut [Ball<R::Value>],
    allowance: &dyn Allowance,
) -> Result<(), Stopped> {
    let real = &balls.0;
    let digits = (block.fill as usize + 12 * values.len()).saturating_mul(real.extra_bytes());
    let _claim = Claim::new(allowance, digits.saturating_add(12 * values.len() * size_of::<R::Value>()))?;
    let check = Check { balls, matrix: &block.matrix, constants, allowance };
    let mut solution = match real.shortcut(block, rounded, allowance)? {
        Some(solver) => check.solution(values, solver)?,
        None => None,
    };
    if solution.is_none() {
        let factors = Factors::new(real, block, rounded, allowance)?;
        solution = check.solution(values, |values| factors.solve(real, values).map(|()| true))?;
    }
    match solution {
        Some(solution) => values.clone_from_slice(&solution),
        None => values.fill(balls.point(real.unknown())),
    }
    Ok(())
}

struct Check<'a, R: Real> {
    balls: &'a Balls<R>,
    matrix: &'a Matrix,
    constants: &'a Constants<Ball<R::Value>>,
    allowance: &'a dyn Allowance,
}

type Solved<T> = Result<Option<Vec<T>>, Stopped>;

impl<R: Real> Check<'_, R> {
    fn solution(
        &self,
        shares: &[Ball<R::Value>],
        solver: impl Fn(&mut [R::Value]) -> Result<bool, Stopped>,
    ) -> Solved<Ball<R::Value>> {
        let (balls, real) = (self.balls, &self.balls.0);
        let solve = |mut values: Vec<R::Value>| -> Solved<R::Value> { Ok(solver(&mut values)?.then_some(values)) };

        // The sum of two vectors leaves a smaller residual than any one rounded vector can.
        let Some(coarse) = solve(middles(shares))? else { return Ok(None) };
        let residual = self.residual(shares, &coarse)?;
        let Some(fine) = solve(middles(&residual))? else { return Ok(None) };
        let needed: Vec<R::Value> = self.residual(&residual, &fine)?.iter().map(|ball| balls.reach(ball)).collect();
        let shortfall: Vec<_> = needed.iter().map(|needed| balls.point(needed.clone())).collect();

        // The radii are rounded too, so each attempt aims higher, by a multiple of what the last one missed.
        let mut aim = needed.clone();
        for attempt in 0..4 {
            let Some(radii) = solve(aim.clone())? else { break };
            let excess = self.residual(&shortfall, &radii)?;
            if excess.iter().all(|ball| balls.is_positive(&Ball { middle: real.negate(&ball.middle), ..ball.clone() }))
            {
                let sum = |((coarse, middle), radius)| balls.add(&balls.point(coarse), &Ball { middle, radius });
                return Ok(Some(coarse.into_iter().zip(fine).zip(radii).map(sum).collect()));
            }
            let missed = |(excess, radius): (&Ball<R::Value>, &R::Value)| {
                real.add(&balls.reach(excess), &balls.error(radius, 4))
            };
            let missed: Vec<R::Value> = excess.iter().zip(&radii).map(missed).collect();
            // An iterative solver spreads its errors evenly, so later attempts give every row the margin of them all.
            let shared = missed.iter().filter(|_| attempt >= 2).fold(real.zero(), |sum, missed| real.add(&sum, missed));
            for (aim, missed) in aim.iter_mut().zip(&missed) {
                *aim = real.mul_add(&real.natural(4), &real.add(missed, &shared), aim);
            }
        }
        Ok(None)
    }

    /// `shares - A values`. It is summed as differences between neighbours, which are small where values are smooth.
    fn residual(&self, shares: &[Ball<R::Value>], values: &[R::Value]) -> Result<Vec<Ball<R::Value>>, Stopped> {
        let (balls, Constants { integers, reciprocals }) = (self.balls, self.constants);
        let row = |(row, share)| {
            if row % POLL == 0 {
                self.allowance.check()?;
            }
            let own = balls.point(balls.0.negate(&values[row]));
            let mut sum = balls.mul(&integers[self.matrix.exit(row) as usize], &own);
            for entry in self.matrix.row(row) {
                let difference = balls.add(&balls.point(values[entry.column as usize].clone()), &own);
                sum = balls.mul_add(&integers[entry.coefficient as usize], &difference, &sum);
            }
            Ok(balls.mul_add(&sum, &reciprocals[self.matrix.total(row) as usize], share))
        };
        shares.iter().enumerate().map(row).collect()
    }
}
