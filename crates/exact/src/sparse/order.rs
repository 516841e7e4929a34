//! An order of elimination that keeps the factors sparse.

use super::Matrix;
use crate::allowance::abandonable;
use crate::{Allowance, Claim, Stopped};

/// With so few hubs, no other order is worth looking for.
const FEW_HUBS: usize = 12;

/// A matrix with fewer entries than this is ordered within a moment.
const QUICK: usize = 1 << 16;

pub(super) struct Order {
    pub rows: Vec<u32>,
    pub cost: f64,
    pub fill: f64,
}

pub(super) fn choose(matrix: &Matrix, allowance: &dyn Allowance) -> Result<Order, Stopped> {
    let (hubs, order) = hubs_last(matrix);
    if hubs <= FEW_HUBS {
        return Ok(order);
    }
    Ok(minimum_degree(matrix, allowance)?.filter(|other| other.cost < order.cost).unwrap_or(order))
}

/// A hub is a row that an earlier row reads, so every cycle has one. Each other row becomes a combination of the hubs.
fn hubs_last(matrix: &Matrix) -> (usize, Order) {
    let mut is_hub = vec![false; matrix.len()];
    for row in 0..matrix.len() {
        for entry in matrix.row(row).iter().filter(|entry| entry.column as usize > row) {
            is_hub[entry.column as usize] = true;
        }
    }
    let (hubs, mut rows): (Vec<u32>, Vec<u32>) = (0..matrix.len() as u32).partition(|&row| is_hub[row as usize]);
    rows.extend(&hubs);
    let width = hubs.len() as f64;
    let cost = width * matrix.entries() as f64 + width.powi(3) / 3.0;
    (hubs.len(), Order { rows, cost, fill: matrix.entries() as f64 + width * matrix.len() as f64 })
}

fn minimum_degree(matrix: &Matrix, allowance: &dyn Allowance) -> Result<Option<Order>, Stopped> {
    // The matrix, its transpose, their sum with room to spare, and the library's tables of rows.
    let _claim = Claim::new(allowance, 8 * (4 * matrix.entries() + 14 * matrix.len()))?;
    let mut starts = vec![0];
    let mut columns: Vec<i64> = Vec::with_capacity(matrix.entries());
    let mut sorted = Vec::new();
    for row in 0..matrix.len() {
        sorted.extend(matrix.row(row).iter().map(|entry| i64::from(entry.column)));
        sorted.sort_unstable();
        sorted.dedup();
        columns.append(&mut sorted);
        starts.push(columns.len() as i64);
    }
    let order = move || {
        let (rows, _, info) = amd::order(starts.len() as i64 - 1, &starts, &columns, &amd::Control::default()).ok()?;
        let rows = rows.into_iter().map(|row| row as u32).collect();
        Some(Order { rows, cost: info.n_mult_subs_lu as f64, fill: 2.0 * info.lnz as f64 })
    };
    abandonable(matrix.entries() >= QUICK, order, allowance)
}
