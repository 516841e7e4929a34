//! An object that the rest of the play never changes is shared by all states, instead of being copied into each.

use foregone_runtime::Tags;
use foregone_specialise::Specialised;
use foregone_specialise::ir::{BlockId, Instruction, Op, Operand};
use rustc_hash::FxHashSet;

use super::Rule;
use crate::Site;
use crate::flow::Flow;

pub(super) fn share(flow: &Flow, sites: &mut [Site], play: &Specialised) {
    let class = |place| play.class(place);
    let rearranged: Vec<u32> = sites.iter().flat_map(|site| &site.rules).filter_map(Rule::place).map(class).collect();
    for site in sites.iter_mut().filter(|site| !site.contents.objects.is_empty()) {
        let mut changing: FxHashSet<u32> = rearranged.iter().copied().collect();
        let is_object = |&operand: &Operand| flow.graph.tags_of(operand).meets(Tags::OBJECT);
        for Instruction { op, operands, .. } in later(flow, site.block).flat_map(|block| &flow.graph.blocks[block].code)
        {
            match *op {
                Op::New(_, place) => changing.extend([class(place)]),
                // Equal objects become one, and one that is reached in two ways becomes two.
                Op::Same if operands.iter().all(is_object) => {
                    changing.extend(operands.iter().flat_map(|&it| play.reach(it)))
                }
                _ => changing.extend(op.place().filter(|_| op.writes()).map(class)),
            }
        }
        let fixed =
            site.contents.objects.iter().filter(|&&(var, _)| play.reach(Operand::Var(var)).is_disjoint(&changing));
        site.rules.extend(fixed.map(|&(var, _)| Rule::Share(var)));
    }
}

/// The blocks that a play can reach from `start`.
fn later(flow: &Flow, start: BlockId) -> impl Iterator<Item = BlockId> {
    let (mut seen, mut work) = (FxHashSet::default(), vec![start]);
    while let Some(block) = work.pop() {
        if seen.insert(block) {
            work.extend(flow.graph.blocks[block].end.successors());
        }
    }
    seen.into_iter()
}
