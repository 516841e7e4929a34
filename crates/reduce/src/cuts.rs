//! Where states are kept.
//!
//! Every path from one branch of the play to the next must pass a site. The later a site is on such a path, the fewer
//! states it has, but the more derived values its keys may hold. The sites are the cheapest set of blocks that cuts all
//! those paths, and of equally cheap sets the latest.

use std::collections::VecDeque;

use foregone_specialise::ir::{BlockId, Exit, Graph};

const UNLIMITED: u64 = u64::MAX / 4;

/// `cost` is that of a state at the start of a block. The model's own loop heads are a little cheaper, since that is
/// where it has usually sorted, summed or dropped what it no longer needs.
pub(crate) fn choose(
    graph: &Graph,
    order: &[BlockId],
    cost: impl Fn(BlockId) -> u64,
    is_loop_head: impl Fn(BlockId) -> bool,
) -> Vec<BlockId> {
    let count = graph.blocks.len();
    let (entry, exit) = (|block: BlockId| 2 * block, |block: BlockId| 2 * block + 1);
    let (source, sink) = (2 * count, 2 * count + 1);
    let mut network = Network { edges: Vec::new(), leaving: vec![Vec::new(); 2 * count + 2] };
    network.add(source, exit(0), UNLIMITED);
    // For each block, the most that it may cost to inherit a discount.
    let mut discounted = vec![0; count];
    for &block in order {
        let (end, cost) = (&graph.blocks[block].end, cost(block));
        let cheap = is_loop_head(block) || cost <= discounted[block];
        network.add(entry(block), exit(block), if cheap { 3 * cost } else { 4 * cost });
        match end.exit {
            Exit::Node => network.add(exit(block), sink, UNLIMITED),
            Exit::Fork { .. } => network.add(source, entry(end.targets[0].block), UNLIMITED),
            _ => {
                for next in end.successors() {
                    network.add(exit(block), entry(next), UNLIMITED);
                    discounted[next] = discounted[next].max(if cheap { cost } else { 0 });
                }
            }
        }
    }
    while network.augment(source, sink) {}
    let late = network.search(sink, true);
    let sites = order.iter().copied().filter(|&block| late[exit(block)].is_some() && late[entry(block)].is_none());
    let predecessors = crate::flow::predecessors(graph, order);
    let ends_badly = |block: BlockId| matches!(graph.blocks[block].end.exit, Exit::Fault(_) | Exit::Learn(_));
    // Code without a branch is better run once for each state than once for each edge into it.
    let earlier = |&block: &BlockId| match predecessors[block][..] {
        [before] if before != 0 && cost(before) <= cost(block) => {
            let end = &graph.blocks[before].end;
            let straight = matches!(end.exit, Exit::Jump | Exit::Branch)
                && end.successors().all(|next| next == block || ends_badly(next));
            straight.then_some(before)
        }
        _ => None,
    };
    sites.filter(|&block| block != 0).filter_map(|block| std::iter::successors(Some(block), earlier).last()).collect()
}

struct Network {
    /// Each edge's head and spare capacity. Edge `e ^ 1` is the reverse of `e`.
    edges: Vec<(usize, u64)>,
    leaving: Vec<Vec<usize>>,
}

impl Network {
    fn add(&mut self, from: usize, to: usize, capacity: u64) {
        for (from, to, capacity) in [(from, to, capacity), (to, from, 0)] {
            self.leaving[from].push(self.edges.len());
            self.edges.push((to, capacity));
        }
    }

    /// For each vertex that spare capacity leads to from `start`, or `backwards` from it to `start`, the last edge.
    fn search(&self, start: usize, backwards: bool) -> Vec<Option<usize>> {
        let mut reached = vec![None; self.leaving.len()];
        reached[start] = Some(usize::MAX);
        let mut queue = VecDeque::from([start]);
        while let Some(vertex) = queue.pop_front() {
            for &edge in &self.leaving[vertex] {
                let next = self.edges[edge].0;
                if self.edges[edge ^ usize::from(backwards)].1 > 0 && reached[next].is_none() {
                    reached[next] = Some(edge);
                    queue.push_back(next);
                }
            }
        }
        reached
    }

    /// Sends more flow along short paths, one for each edge into `sink`. Returns whether there was any.
    fn augment(&mut self, source: usize, sink: usize) -> bool {
        let reached = self.search(source, false);
        for back in self.leaving[sink].clone() {
            let before = |&edge: &usize| reached[self.edges[edge ^ 1].0].filter(|&edge| edge != usize::MAX);
            let path: Vec<_> = std::iter::successors(Some(back ^ 1), before).collect();
            if reached[self.edges[back].0].is_some() {
                let flow = path.iter().map(|&edge| self.edges[edge].1).min().unwrap_or(0);
                for edge in path {
                    self.edges[edge].1 -= flow;
                    self.edges[edge ^ 1].1 += flow;
                }
            }
        }
        reached[sink].is_some()
    }
}
