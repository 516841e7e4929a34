//! Writes out the short loops over options, so that each option's constants fold. It pays in a large model only.

use foregone_runtime::Pool;
use foregone_specialise::ir::{BlockId, Op, Operand};

use crate::copy::Copied;
use crate::flow::Flow;
use crate::loops::Count;
use crate::simplify::{Aliases, simplify};
use crate::{Code, polls};

const MOST_ROUNDS: i64 = 16;

/// A loop with a fixed number of rounds.
struct Counted {
    head: BlockId,
    /// The block that enters it.
    before: BlockId,
    rounds: usize,
    /// All that only the head leads to. Nothing else can use their variables.
    blocks: Vec<BlockId>,
}

impl Code {
    /// Adds at most `room` to [`Code::size`].
    pub fn unroll(&mut self, mut room: usize, pool: &Pool) {
        while let Some((Counted { head, before, rounds, blocks }, cost)) = self.counted_loop(room) {
            let (original, mut sources, mut entered) = (self.graph.clone(), vec![before], head);
            for _ in 0..=rounds {
                let copy = Copied::new(&mut self.graph, &original, &blocks);
                self.in_option.extend(Vec::from_iter(blocks.iter().map(|&block| self.in_option[block])));
                for source in std::mem::replace(&mut sources, copy.blocks.values().copied().collect()) {
                    let targets = self.graph.blocks[source].end.targets.iter_mut();
                    targets
                        .filter(|target| target.block == entered)
                        .for_each(|target| target.block = copy.blocks[&head]);
                }
                entered = copy.blocks[&head];
            }
            // The last copy only leaves the loop.
            self.graph.blocks[entered].end.operands[0] = Operand::int(0);
            simplify(&mut self.graph, &mut Aliases::default(), pool);
            polls::thin(&mut self.graph);
            room -= cost;
        }
    }

    fn counted_loop(&self, room: usize) -> Option<(Counted, usize)> {
        let flow = Flow::new(&self.graph);
        let costed = |found: Counted| {
            let code = || found.blocks.iter().flat_map(|&block| &self.graph.blocks[block].code);
            let cost = found.rounds * code().count();
            (cost <= room && code().any(|each| matches!(each.op, Op::Edge(_)))).then_some((found, cost))
        };
        flow.order.iter().rev().find_map(|&head| costed(Counted::at(head, &flow)?))
    }
}

impl Counted {
    fn at(head: BlockId, flow: &Flow) -> Option<Self> {
        let Count { place, next, end } = Count::at(flow, head)?;
        let firsts = Vec::from_iter(flow.incoming(head, place).filter(|&(_, argument)| argument != next));
        let &[(before, Operand::Const(first))] = &firsts[..] else { return None };
        let rounds = end.constant()?.as_int()?.checked_sub(first.as_int()?)?.checked_sub(1)?;
        let blocks =
            Vec::from_iter(flow.order.iter().copied().filter(|&block| flow.dominators().dominates(head, block)));
        let is_short = (1..=MOST_ROUNDS).contains(&rounds) && !blocks.contains(&before);
        is_short.then_some(Self { head, before, rounds: rounds as usize, blocks })
    }
}
