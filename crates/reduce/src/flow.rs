//! Facts about the shape of a graph.

use std::cell::OnceCell;

use foregone_specialise::ir::{BlockId, Exit, Graph, Instruction, Op, Operand, Var};

// The solver's kinds of node whose options are weighed and added up.
pub(crate) const CHANCE: Operand = Operand::int(0);
pub(crate) const EACH: Operand = Operand::int(3);
pub(crate) const WEIGHTED: [Operand; 2] = [CHANCE, EACH];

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

/// For each block, the nearest one that every path to it passes, by Cooper, Harvey and Kennedy's iteration.
///
/// `ranked` is in postorder, and `before` gives a block's predecessors. Above the `roots` is the block `count`.
fn nearest_passed<I: Iterator<Item = BlockId>>(
    count: usize,
    ranked: &[BlockId],
    roots: &[BlockId],
    before: impl Fn(BlockId) -> I,
) -> Vec<BlockId> {
    let (mut rank, mut parents) = (vec![usize::MAX; count + 1], vec![usize::MAX; count + 1]);
    ranked.iter().enumerate().for_each(|(index, &block)| rank[block] = index);
    roots.iter().for_each(|&block| parents[block] = count);
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &block in ranked.iter().rev() {
            let known = before(block).filter(|&other| parents[other] != usize::MAX);
            let common = known.chain((parents[block] == count).then_some(count)).reduce(|mut a, mut b| {
                while a != b {
                    if rank[a] < rank[b] { a = parents[a] } else { b = parents[b] }
                }
                a
            });
            changed |= common.is_some_and(|common| std::mem::replace(&mut parents[block], common) != common);
        }
    }
    parents
}

/// For each block, the nearest one that every path from it passes. `graph.blocks.len()` stands for the end of the
/// play. Also gives the blocks that lead straight there: those that end it, and one of each loop that has no way out.
pub(crate) fn postdominators(
    graph: &Graph,
    order: &[BlockId],
    predecessors: &[Vec<BlockId>],
) -> (Vec<BlockId>, Vec<BlockId>) {
    let (mut ranked, mut last, mut seen) = (Vec::new(), Vec::new(), vec![false; graph.blocks.len()]);
    let exits = order.iter().filter(|&&block| graph.blocks[block].end.targets.is_empty());
    for &root in exits.chain(order.iter().rev()) {
        if std::mem::replace(&mut seen[root], true) {
            continue;
        }
        last.push(root);
        let mut stack = vec![(root, 0)];
        while let Some((block, taken)) = stack.pop() {
            let Some(&before) = predecessors[block].get(taken) else {
                ranked.push(block);
                continue;
            };
            stack.push((block, taken + 1));
            if !std::mem::replace(&mut seen[before], true) {
                stack.push((before, 0));
            }
        }
    }
    (nearest_passed(graph.blocks.len(), &ranked, &last, |block| graph.blocks[block].end.successors()), last)
}

/// Which blocks every path to another must pass.
pub(crate) struct Dominators(Vec<std::ops::Range<usize>>);

impl Dominators {
    fn new(order: &[BlockId], predecessors: &[Vec<BlockId>]) -> Self {
        let (count, ranked): (_, Vec<_>) = (predecessors.len(), order.iter().rev().copied().collect());
        let parents = nearest_passed(count, &ranked, &[0], |block| predecessors[block].iter().copied());
        // Each block gets a range that holds those of the blocks that it dominates.
        let (mut sizes, mut free, mut ranges) = (vec![1; count + 1], vec![0; count + 1], vec![0..0; count]);
        ranked.iter().for_each(|&block| sizes[parents[block]] += sizes[block]);
        for &block in order {
            let start = free[parents[block]];
            (ranges[block], free[block]) = (start..start + sizes[block], start + 1);
            free[parents[block]] += sizes[block];
        }
        Self(ranges)
    }

    pub(crate) fn dominates(&self, above: BlockId, block: BlockId) -> bool {
        self.0[above].contains(&self.0[block].start)
    }
}

/// A graph with what most passes need to know of it.
pub(crate) struct Flow<'a> {
    pub(crate) graph: &'a Graph,
    pub(crate) order: Vec<BlockId>,
    /// Each block's place in `order`.
    pub(crate) ranks: Vec<usize>,
    pub(crate) predecessors: Vec<Vec<BlockId>>,
    pub(crate) definitions: Vec<Definition>,
    pub(crate) liveness: Liveness,
    dominators: OnceCell<Dominators>,
}

impl<'a> Flow<'a> {
    pub(crate) fn new(graph: &'a Graph) -> Self {
        let order = graph.order();
        let (predecessors, definitions) = (predecessors(graph, &order), definitions(graph, &order));
        let mut ranks = vec![0; graph.blocks.len()];
        order.iter().enumerate().for_each(|(rank, &block)| ranks[block] = rank);
        let liveness = Liveness::new(graph, &order, false);
        Self { graph, liveness, order, ranks, predecessors, definitions, dominators: OnceCell::new() }
    }

    pub(crate) fn dominators(&self) -> &Dominators {
        self.dominators.get_or_init(|| Dominators::new(&self.order, &self.predecessors))
    }

    /// The block in which `operand` gets its value, unless it is a constant.
    pub(crate) fn home(&self, operand: Operand) -> Option<BlockId> {
        self.definitions[operand.var()?.index()].block()
    }

    /// The first block from `block` on that is a merge, or that ends in more than a jump.
    pub(crate) fn past_jumps(&self, mut block: BlockId) -> BlockId {
        while self.graph.blocks[block].end.exit == Exit::Jump && self.predecessors[block].len() == 1 {
            block = self.graph.blocks[block].end.targets[0].block;
        }
        block
    }

    /// Whether `object` is made after `other` has got its value, so that wherever both are known they differ.
    pub(crate) fn is_newer(&self, object: Var, other: Operand) -> bool {
        let Definition::Instruction(block, place) = self.definitions[object.index()] else { return false };
        matches!(self.graph.blocks[block].code[place].op, Op::New(..))
            && other.var().is_none_or(|other| match self.definitions[other.index()] {
                Definition::Instruction(home, earlier) if home == block => earlier < place,
                definition => definition.block().is_some_and(|home| self.dominators().dominates(home, block)),
            })
    }

    /// Every instruction but the labels, with its block.
    pub(crate) fn instructions(&self) -> impl DoubleEndedIterator<Item = (BlockId, &'a Instruction)> + '_ {
        let code = self.order.iter().flat_map(|&id| self.graph.blocks[id].code.iter().map(move |each| (id, each)));
        code.filter(|(_, each)| !matches!(each.op, Op::Label(_)))
    }

    /// Every argument of a block, with the block that passes it and the parameter that takes it.
    pub(crate) fn arguments(&self) -> impl Iterator<Item = (BlockId, Operand, Var)> + '_ {
        self.order.iter().flat_map(move |&id| {
            self.graph.blocks[id].end.targets.iter().flat_map(move |target| {
                let parameters = &self.graph.blocks[target.block].parameters;
                target.arguments.iter().zip(parameters).map(move |(&argument, &parameter)| (id, argument, parameter))
            })
        })
    }

    /// What each predecessor of `block` passes to its parameter `index`.
    pub(crate) fn incoming(&self, block: BlockId, index: usize) -> impl Iterator<Item = (BlockId, Operand)> + '_ {
        self.predecessors[block].iter().flat_map(move |&from| {
            let targets = self.graph.blocks[from].end.targets.iter().filter(move |target| target.block == block);
            targets.map(move |target| (from, target.arguments[index]))
        })
    }

    pub(crate) fn instruction(&self, operand: Operand) -> Option<&'a Instruction> {
        let Definition::Instruction(block, index) = self.definitions[operand.var()?.index()] else { return None };
        Some(&self.graph.blocks[block].code[index])
    }

    /// Whether `var` is needed at the start of `block`, where its parameters have their values.
    pub(crate) fn is_live(&self, block: BlockId, var: Var) -> bool {
        self.liveness.entering(block).binary_search(&var).is_ok() || self.graph.blocks[block].parameters.contains(&var)
    }
}
