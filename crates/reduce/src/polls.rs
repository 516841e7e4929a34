//! Drops the polls that no loop needs. Unrolling and cutting leave many behind.

use foregone_specialise::ir::{Graph, Op};

/// The search is quadratic, so larger graphs keep their polls.
const MOST_STEPS: usize = 1 << 20;

/// Afterwards every cycle that had a poll still has one. Polls that watch for an endless loop all stay.
pub(crate) fn thin(graph: &mut Graph) {
    let mut polled =
        Vec::from_iter(graph.blocks.iter().map(|block| block.code.iter().any(|each| matches!(each.op, Op::Poll(_)))));
    let candidates = Vec::from_iter(graph.order().into_iter().rev().filter(|&block| polled[block]));
    if candidates.len() * graph.blocks.len() > MOST_STEPS {
        return;
    }
    for block in candidates {
        // What can be reached from the block without passing another poll.
        let (mut reached, mut stack) = (vec![false; graph.blocks.len()], vec![block]);
        while let Some(from) = stack.pop() {
            for next in graph.blocks[from].end.successors() {
                if !std::mem::replace(&mut reached[next], true) && !polled[next] {
                    stack.push(next);
                }
            }
        }
        if !reached[block] {
            let code = &mut graph.blocks[block].code;
            code.retain(|each| each.op != Op::Poll(None));
            polled[block] = code.iter().any(|each| matches!(each.op, Op::Poll(_)));
        }
    }
}
