//! Copies of some blocks of a graph.

use foregone_specialise::ir::{BlockId, Graph, Operand, Var};
use rustc_hash::FxHashMap;

/// What the blocks, and the variables that they define, are called in the copy. All others keep their names.
pub(crate) struct Copied {
    pub(crate) blocks: FxHashMap<BlockId, BlockId>,
    vars: FxHashMap<Var, Var>,
}

impl Copied {
    /// Appends copies of `blocks`, in their order, to `graph`.
    pub(crate) fn new(graph: &mut Graph, original: &Graph, blocks: &[BlockId]) -> Self {
        let (first, mut vars) = (graph.blocks.len(), FxHashMap::default());
        for &block in blocks {
            let mut block = original.blocks[block].clone();
            for var in block.parameters.iter_mut().chain(block.code.iter_mut().flat_map(|each| &mut each.to)) {
                let new = graph.var(original.tags[var.index()]);
                vars.insert(std::mem::replace(var, new), new);
            }
            graph.blocks.push(block);
        }
        let copied = Self { blocks: blocks.iter().copied().zip(first..).collect(), vars };
        for block in &mut graph.blocks[first..] {
            block.operands_mut().for_each(|operand| copied.rename(operand));
            for target in &mut block.end.targets {
                target.block = copied.blocks.get(&target.block).copied().unwrap_or(target.block);
            }
        }
        copied
    }

    pub(crate) fn rename(&self, operand: &mut Operand) {
        if let Some(&var) = operand.var().and_then(|var| self.vars.get(&var)) {
            *operand = Operand::Var(var);
        }
    }
}
