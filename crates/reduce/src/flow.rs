//! Facts about the shape of a graph.

use foregone_specialise::ir::{BlockId, Graph, Op, Var};

/// For each block, the reachable blocks that lead to it, once per edge.
pub(crate) fn predecessors(graph: &Graph, order: &[BlockId]) -> Vec<Vec<BlockId>> {
    let mut predecessors = vec![Vec::new(); graph.blocks.len()];
    for &block in order {
        graph.blocks[block].end.successors().for_each(|next| predecessors[next].push(block));
    }
    predecessors
}

/// Where a variable gets its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Definition {
    Nowhere,
    Parameter(BlockId, usize),
    Instruction(BlockId, usize),
}

impl Definition {
    pub(crate) fn block(self) -> Option<BlockId> {
        match self {
            Self::Nowhere => None,
            Self::Parameter(block, _) | Self::Instruction(block, _) => Some(block),
        }
    }
}

pub(crate) fn definitions(graph: &Graph, order: &[BlockId]) -> Vec<Definition> {
    let mut definitions = vec![Definition::Nowhere; graph.tags.len()];
    for &id in order {
        let block = &graph.blocks[id];
        for (index, parameter) in block.parameters.iter().enumerate() {
            definitions[parameter.index()] = Definition::Parameter(id, index);
        }
        for (index, to) in block.code.iter().enumerate().filter_map(|(index, each)| Some((index, each.to?))) {
            definitions[to.index()] = Definition::Instruction(id, index);
        }
    }
    definitions
}

/// The variables from other blocks that each block may still need, in order.
pub(crate) struct Liveness(Vec<Vec<Var>>);

impl Liveness {
    pub(crate) fn new(graph: &Graph, order: &[BlockId], with_labels: bool) -> Self {
        let (predecessors, definitions) = (predecessors(graph, order), definitions(graph, order));
        let mut uses = Vec::new();
        for &id in order {
            let block = &graph.blocks[id];
            let code = block.code.iter().filter(|each| with_labels || !matches!(each.op, Op::Label(_)));
            let arguments = block.end.targets.iter().flat_map(|target| &target.arguments);
            let operands = code.flat_map(|each| &each.operands).chain(&block.end.operands).chain(arguments);
            uses.extend(operands.filter_map(|operand| Some((operand.var()?, id))));
        }
        uses.sort_unstable();
        let (mut live, mut stack) = (vec![Vec::new(); graph.blocks.len()], Vec::new());
        for (var, block) in uses {
            stack.push(block);
            while let Some(block) = stack.pop() {
                if definitions[var.index()].block() != Some(block) && live[block].last() != Some(&var) {
                    live[block].push(var);
                    stack.extend(&predecessors[block]);
                }
            }
        }
        Self(live)
    }

    pub(crate) fn entering(&self, block: BlockId) -> &[Var] {
        &self.0[block]
    }
}

/// For each block, the nearest one that every path from it passes. `graph.blocks.len()` stands for the end of the
/// play. Also gives the blocks that lead straight there: those that end it, and one of each loop that has no way out.
pub(crate) fn postdominators(
    graph: &Graph,
    order: &[BlockId],
    predecessors: &[Vec<BlockId>],
) -> (Vec<BlockId>, Vec<BlockId>) {
    let end = graph.blocks.len();
    let (mut rank, mut ranked, mut last) = (vec![usize::MAX; end + 1], Vec::new(), Vec::new());
    let mut seen = vec![false; end];
    let exits = order.iter().filter(|&&block| graph.blocks[block].end.targets.is_empty());
    for &root in exits.chain(order.iter().rev()) {
        if std::mem::replace(&mut seen[root], true) {
            continue;
        }
        last.push(root);
        let mut stack = vec![(root, 0)];
        while let Some((block, taken)) = stack.pop() {
            let Some(&before) = predecessors[block].get(taken) else {
                rank[block] = ranked.len();
                ranked.push(block);
                continue;
            };
            stack.push((block, taken + 1));
            if !std::mem::replace(&mut seen[before], true) {
                stack.push((before, 0));
            }
        }
    }
    // Cooper, Harvey and Kennedy's iteration, on the reversed graph.
    let mut parents = vec![usize::MAX; end + 1];
    last.iter().for_each(|&block| parents[block] = end);
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &block in ranked.iter().rev() {
            let known = graph.blocks[block].end.successors().filter(|&next| parents[next] != usize::MAX);
            let common = known.chain((parents[block] == end).then_some(end)).reduce(|mut a, mut b| {
                while a != b {
                    if rank[a] < rank[b] { a = parents[a] } else { b = parents[b] }
                }
                a
            });
            changed |= common.is_some_and(|common| std::mem::replace(&mut parents[block], common) != common);
        }
    }
    (parents, last)
}
