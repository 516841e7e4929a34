//! An integer that is only compared with bounded values stops past them, and one that is only read modulo a constant
//! is its residue.

use foregone_runtime::Tags;
use foregone_specialise::ir::Operand;

use super::{Rule, demand};
use crate::Site;
use crate::flow::Flow;
use crate::ranges::{Ranges, UNBOUNDED};

pub(super) fn saturate(flow: &Flow, ranges: &Ranges, sites: &mut [Site]) {
    let demands = demand::find(flow, ranges, &|_| false);
    for site in sites {
        for &(var, _) in site.contents.scalars.iter().filter(|&&(_, tags)| tags == Tags::INT) {
            let (demand, range) = (demands[var.index()], ranges.at(Operand::Var(var), site.block));
            let mut add = |floor: i128, step: i128, both_ways| {
                site.rules.push(Rule::Lower { floors: vec![(var, floor as i64)], step: step as i64, both_ways });
            };
            if !demand.has_thresholds() && (range.low, range.high) == (-UNBOUNDED, UNBOUNDED) {
                add(0, demand.modulus, true);
                continue;
            }
            for (sign, demand, range) in [(1, demand, range), (-1, demand.negated(), range.negated())] {
                // The new value stays within the bounds that the analysis has relied on.
                let floor = demand.above.max(range.low);
                if range.high == UNBOUNDED && floor.abs() < UNBOUNDED / 2 {
                    add(sign * floor, sign * demand.modulus, false);
                }
            }
        }
    }
}
