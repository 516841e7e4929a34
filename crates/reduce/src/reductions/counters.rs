//! An integer that is only compared with bounded values stops past them, and one that is only read modulo a constant
//! is its residue. The items of a list stop in the same way.

use foregone_runtime::{Rearrangement, Tags};
use foregone_specialise::Specialised;
use foregone_specialise::ir::{Instruction, Op, Operand};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Rule, demand};
use crate::Site;
use crate::flow::Flow;
use crate::ranges::{Range, Ranges, UNBOUNDED};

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

/// Stops the items of each list on the sides where one may be put past the rest of the play's thresholds.
pub(super) fn saturate_items(flow: &Flow, ranges: &Ranges, sites: &mut [Site], play: &Specialised) {
    if sites.iter().all(|site| site.contents.objects.is_empty()) {
        return;
    }
    let own_class = |op| {
        let place = if let Op::New(_, place) = op { Some(place) } else { op.place() };
        place.map(|place| play.class(place))
    };
    let (mut read_whole, mut stored) = (FxHashSet::default(), FxHashMap::<u32, Vec<Range>>::default());
    for (block, Instruction { op, operands, .. }) in flow.instructions() {
        let objects = operands.iter().filter(|&&operand| flow.graph.tags_of(operand).meets(Tags::OBJECT));
        let reached = objects.flat_map(|&object| play.reach(object));
        match (op, own_class(*op)) {
            (Op::Store(_) | Op::Push(_), Some(class)) => {
                stored.entry(class).or_default().push(ranges.at(operands[operands.len() - 1], block))
            }
            (Op::Rearrange(_, Rearrangement::RemoveAt), _) => {}
            (Op::Rearrange(_, Rearrangement::Sort), own) => {
                read_whole.extend(reached.filter(|&class| Some(class) != own))
            }
            (Op::Rearrange(..) | Op::Seal(_) | Op::Snapshot, _) => read_whole.extend(reached),
            _ => {}
        }
    }
    let group = |op| own_class(op).filter(|class| !read_whole.contains(class));
    let demands = demand::on_items(flow, ranges, play.aliases.len(), &group);
    for site in sites {
        for (list, place) in site.contents.objects.iter().filter_map(|&(var, _)| Some((var, play.list_place(var)?))) {
            let Some(class) = group(Op::Load(place)) else { continue };
            let (demand, stored) = (demands[class as usize], stored.get(&class).map_or(&[][..], Vec::as_slice));
            let sides = [
                (Rearrangement::AtMost, demand.above, stored.iter().any(|range| range.high > demand.above)),
                (Rearrangement::AtLeast, demand.below, stored.iter().any(|range| range.low < demand.below)),
            ];
            for (side, bound, is_passed) in sides {
                let stops = is_passed && demand.modulus == 1 && bound.abs() < UNBOUNDED / 2;
                site.rules.extend(stops.then_some(Rule::Clamp { list, place, side, bound: bound as i64 }));
            }
        }
    }
}
