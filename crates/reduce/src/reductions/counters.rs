//! An integer that is only compared with bounded values stops past them, and one that is only read modulo a constant
//! is its residue. The items of a list stop in the same way.

use foregone_runtime::{Rearrangement, Tags};
use foregone_specialise::Specialised;
use foregone_specialise::ir::{Instruction, Op, Operand, Place};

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

/// Where the items of the lists of `place` may stop, on each side to which they might grow for ever.
pub(super) fn item_bounds(flow: &Flow, ranges: &Ranges, play: &Specialised, place: Place) -> Vec<(Rearrangement, i64)> {
    let is_own = |other: Place| play.aliases[other.objects as usize] == play.aliases[place.objects as usize];
    let follows = |each: &Instruction| match each.op {
        Op::New(_, other) => is_own(other),
        op => op.place().is_some_and(is_own),
    };
    let reaches =
        |&operand: &Operand| flow.graph.tags_of(operand).meets(Tags::OBJECT) && play.may_reach(operand, place);
    // Sorting the list itself does no harm: the items past a bound end up together, whatever they are.
    let reads_whole = |each: &Instruction| match each.op {
        Op::Rearrange(_, Rearrangement::Sort | Rearrangement::RemoveAt) if follows(each) => false,
        Op::Rearrange(..) | Op::Seal(_) | Op::Snapshot => each.operands.iter().any(reaches),
        _ => false,
    };
    let stores = flow.instructions().filter(|(_, each)| matches!(each.op, Op::Store(_)) && follows(each));
    let stored = Vec::from_iter(stores.map(|(block, each)| ranges.at(each.operands[2], block)));
    if stored.is_empty() || flow.instructions().any(|(_, each)| reads_whole(each)) {
        return Vec::new();
    }
    let demand = demand::on_items(flow, ranges, &follows);
    let sides = [
        (Rearrangement::AtMost, demand.above, stored.iter().any(|range| range.high == UNBOUNDED)),
        (Rearrangement::AtLeast, demand.below, stored.iter().any(|range| range.low == -UNBOUNDED)),
    ];
    let stops =
        sides.into_iter().filter(|&(_, bound, grows)| grows && demand.modulus == 1 && bound.abs() < UNBOUNDED / 2);
    stops.map(|(side, bound, _)| (side, bound as i64)).collect()
}
