//! A scan that leaves early checks the items that it has not reached all the same.
//!
//! In the list's real order, one of those might have come first and raised an exception. A failed check only has the
//! model built again, with the exception as a second way out, and then the order of the list is kept.

use foregone_specialise::ir::{BlockId, End, Graph, Operand, Target};

use crate::copy::Copied;

#[derive(Clone, PartialEq)]
pub(crate) struct EarlyExit {
    /// The loop, which changes nothing. The first block is its head, and ends it by its second target.
    pub(super) body: Vec<BlockId>,
    /// The block that leaves, and by which of its targets.
    pub(super) from: (BlockId, usize),
    /// The head's arguments for the next round.
    pub(super) next_round: Vec<Operand>,
}

impl EarlyExit {
    /// Leads the exit through a copy of the loop that runs to the end.
    pub(crate) fn check_the_rest(&self, graph: &mut Graph) {
        let (head, (from, side), bridge) = (self.body[0], self.from, graph.block());
        graph.blocks[bridge].end = End::jump(head, self.next_round.clone());
        let onward = Target { block: bridge, arguments: Vec::new() };
        let exit = std::mem::replace(&mut graph.blocks[from].end.targets[side], onward);
        let original = graph.clone();
        let head = Copied::new(graph, &original, &[&self.body[..], &[bridge]].concat()).blocks[&head];
        graph.blocks[bridge].end.targets[0].block = head;
        graph.blocks[head].end.targets[1] = exit;
    }
}
