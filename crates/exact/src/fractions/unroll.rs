//! Rewrites blocks whose every cycle passes through their last row, the hub, as plain rows.
//!
//! With the hub set to zero the rows give some `a` for it, and its true value is `a / (1 - b)`, where `b` is the weight of
//! coming back. That is a small fraction, found once. Plain rows replay faster, and their denominators can be proved.

use std::ops::Range;

use dashu_base::BitTest;
use dashu_ratio::RBig;

use crate::{Allowance, Claim, Stopped, System, Var};

/// Past this many bits in a weight of coming back, elimination is cheaper.
const MOST_BITS: usize = 1 << 11;

/// An equivalent system for `vars`, and what they are called in it.
pub(super) fn unroll(system: &System, vars: &[Var], allowance: &dyn Allowance) -> Result<(System, Vec<Var>), Stopped> {
    let _claim = Claim::new(allowance, 2 * system.bytes())?;
    let is_needed = needed(system, vars);
    let mut copier = Copier { old: system, new: system.without_rows(), names: vec![Var::ZERO; system.len()] };
    copier.names[1] = Var::ONE;
    let (mut blocks, mut start) = (system.blocks.iter().peekable(), 2);
    while start < system.len() {
        let block = blocks.next_if(|block| block.start == start);
        let rows = block.cloned().unwrap_or(start..start + 1);
        start = rows.end;
        if is_needed[rows.clone()].contains(&true) {
            allowance.check()?;
            match block {
                Some(_) => copier.block(rows, allowance),
                None => copier.plain(rows),
            }
        }
    }
    let vars = vars.iter().map(|var| copier.names[var.0 as usize]).collect();
    Ok((copier.new, vars))
}

/// For each row, whether `vars` read it. That is certain only for a block as a whole.
fn needed(system: &System, vars: &[Var]) -> Vec<bool> {
    let mut is_needed = vec![false; system.len()];
    vars.iter().for_each(|var| is_needed[var.0 as usize] = true);
    for (rows, _) in system.parts_backwards() {
        if is_needed[rows.clone()].contains(&true) {
            rows.flat_map(|row| system.row(row).1).for_each(|term| is_needed[term.var.0 as usize] = true);
        }
    }
    is_needed
}

struct Copier<'a> {
    old: &'a System,
    new: System,
    /// The new unknown for each old one.
    names: Vec<Var>,
}

impl Copier<'_> {
    fn add_terms(&mut self, row: usize) -> crate::Coefficient {
        let (total, terms) = self.old.row(row);
        terms.iter().for_each(|term| self.new.add(term.coefficient, self.names[term.var.0 as usize]));
        total
    }

    fn plain(&mut self, rows: Range<usize>) {
        for row in rows {
            let total = self.add_terms(row);
            self.names[row] = self.new.end_plain_row(total);
        }
    }

    fn block(&mut self, rows: Range<usize>, allowance: &dyn Allowance) {
        let hub = rows.end - 1;
        if let Some(back) = self.weight_of_return(rows.clone(), allowance).filter(|_| rows.len() > 1) {
            self.plain(rows.clone());
            self.names[hub] = self.new.scaled(&(RBig::ONE / (RBig::ONE - back)), self.names[hub]);
            return self.plain(rows.start..hub);
        }
        rows.clone().enumerate().for_each(|(ahead, row)| self.names[row] = self.new.upcoming(ahead));
        for row in rows.clone() {
            let total = self.add_terms(row);
            self.new.end_row(total);
        }
        self.new.end_block(self.names[rows.start]);
    }

    /// `None` if the block has another hub, the weight is too long, or the allowance has run out.
    fn weight_of_return(&self, rows: Range<usize>, allowance: &dyn Allowance) -> Option<RBig> {
        let mut weights: Vec<RBig> = Vec::new();
        for row in rows.clone() {
            allowance.check().ok()?;
            let (total, terms) = self.old.row(row);
            let mut sum = dashu_ratio::Relaxed::ZERO;
            for term in terms.iter().filter(|term| term.var.0 as usize >= rows.start) {
                let index = term.var.0 as usize;
                let weight = if index == rows.end - 1 { &RBig::ONE } else { weights.get(index - rows.start)? };
                sum += weight.as_relaxed() * self.old.value(term.coefficient);
                if sum.denominator().bit_len() > MOST_BITS / 4 {
                    sum = sum.canonicalize().relax();
                }
            }
            let weight = (sum / self.old.value(total)).canonicalize();
            weights.push(Some(weight).filter(|weight| weight.denominator().bit_len() <= MOST_BITS)?);
        }
        weights.pop()
    }
}
