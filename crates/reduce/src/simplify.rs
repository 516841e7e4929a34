//! Constants, branches on them, and parameters that always get the same value.

use foregone_runtime::{Pool, Tags};
use foregone_specialise::ir::{BlockId, End, Exit, Graph, Op, Operand, Var};
use rustc_hash::FxHashMap;

use crate::dead;
use crate::fold::fold;

/// The variables that have been replaced by something else.
#[derive(Default)]
pub(crate) struct Aliases(Vec<Option<Operand>>);

impl Aliases {
    pub(crate) fn resolve(&self, mut operand: Operand) -> Operand {
        while let Some(&Some(other)) = operand.var().and_then(|var| self.0.get(var.index())) {
            operand = other;
        }
        operand
    }

    pub(crate) fn set(&mut self, var: Var, operand: Operand) {
        if var.index() >= self.0.len() {
            self.0.resize(var.index() + 1, None);
        }
        self.0[var.index()] = Some(operand);
    }
}

/// Simplifies, and removes what is dead. `places` tells which objects may be the same.
pub(crate) fn tidy(graph: &mut Graph, aliases: &mut Aliases, places: &[u32], labelled: bool, pool: &Pool) {
    simplify(graph, aliases, pool);
    if dead::remove(graph, places, labelled) {
        simplify(graph, aliases, pool);
    }
}

pub(crate) fn simplify(graph: &mut Graph, aliases: &mut Aliases, pool: &Pool) {
    loop {
        let mut changed = false;
        for block in graph.order() {
            changed |= fold_block(graph, block, aliases, pool);
        }
        if !(drop_parameters(graph, aliases) | changed) {
            return;
        }
    }
}

fn fold_block(graph: &mut Graph, id: BlockId, aliases: &mut Aliases, pool: &Pool) -> bool {
    let mut block = std::mem::take(&mut graph.blocks[id]);
    let before = block.code.len();
    block.code.retain_mut(|instruction| {
        instruction.operands.iter_mut().for_each(|operand| *operand = aliases.resolve(*operand));
        let Some(to) = instruction.to else {
            let holds = |operand: Operand| operand.constant().is_some_and(|value| value.bits != 0);
            return !(matches!(instruction.op, Op::Guard(_)) && holds(instruction.operands[0]));
        };
        let result =
            fold(instruction.op, &instruction.operands, graph.tags[to.index()], |operand| graph.tags_of(operand), pool);
        result.inspect(|&result| aliases.set(to, result)).is_none()
    });
    block.operands_mut().for_each(|operand| *operand = aliases.resolve(*operand));
    let known =
        block.end.operands.first().and_then(|operand| operand.constant()).filter(|_| block.end.exit == Exit::Branch);
    if let Some(known) = known {
        let target = block.end.targets.swap_remove(usize::from(known.bits == 0));
        block.end = End::jump(target.block, target.arguments);
    }
    let changed = known.is_some() || block.code.len() < before;
    graph.blocks[id] = block;
    changed
}

/// Replaces each parameter that always gets one value, or always the same as another. Narrows the tags of the rest.
fn drop_parameters(graph: &mut Graph, aliases: &mut Aliases) -> bool {
    let order = graph.order();
    let predecessors = crate::flow::predecessors(graph, &order);
    let mut changed = false;
    for &id in &order[1..] {
        let parameters = graph.blocks[id].parameters.clone();
        let mut known: FxHashMap<Vec<Option<Operand>>, Var> = FxHashMap::default();
        let mut kept = vec![true; parameters.len()];
        for (index, &parameter) in parameters.iter().enumerate() {
            let targets = predecessors[id].iter().flat_map(|&from| &graph.blocks[from].end.targets);
            let arguments =
                targets.filter(|target| target.block == id).map(|target| aliases.resolve(target.arguments[index]));
            // `None` is the parameter itself.
            let arguments: Vec<_> =
                arguments.map(|value| Some(value).filter(|&value| value != Operand::Var(parameter))).collect();
            let mut values = arguments.iter().flatten().copied();
            let tags = values.clone().fold(Tags::EMPTY, |tags, value| tags | graph.tags_of(value))
                & graph.tags[parameter.index()];
            if !tags.is_empty() {
                graph.tags[parameter.index()] = tags;
            }
            let only = values.next().filter(|&first| values.all(|value| value == first));
            if let Some(same) = only.or_else(|| known.get(&arguments).copied().map(Operand::Var)) {
                aliases.set(parameter, same);
                (kept[index], changed) = (false, true);
            } else {
                known.insert(arguments, parameter);
            }
        }
        keep_parameters(graph, id, &predecessors[id], &kept);
    }
    changed
}

pub(crate) fn keep_parameters(graph: &mut Graph, block: BlockId, predecessors: &[BlockId], kept: &[bool]) {
    fn keep<T>(items: &mut Vec<T>, kept: &[bool]) {
        if items.len() == kept.len() {
            let mut kept = kept.iter();
            items.retain(|_| kept.next() == Some(&true));
        }
    }
    if kept.contains(&false) {
        keep(&mut graph.blocks[block].parameters, kept);
        for &from in predecessors {
            let targets = graph.blocks[from].end.targets.iter_mut();
            targets.filter(|target| target.block == block).for_each(|target| keep(&mut target.arguments, kept));
        }
    }
}
