//! A counter that is both returned and compared becomes two: a tally, and one that stops past the comparisons.

use foregone_runtime::{IntOp, Pool, Tags};
use foregone_specialise::ir::{Exit, Graph, Instruction, Op, Operand, Var};
use rustc_hash::FxHashMap;

use super::demand;
use crate::flow::{Definition, Flow};
use crate::ranges::{Ranges, UNBOUNDED};

/// Returns whether anything changed.
pub(crate) fn split_counters(graph: &mut Graph, pool: &Pool) -> bool {
    let mut without_results = graph.clone();
    let returns: Vec<_> =
        graph.order().into_iter().filter(|&block| graph.blocks[block].end.exit == Exit::Return).collect();
    let results: Vec<_> =
        returns.iter().map(|&block| std::mem::take(&mut without_results.blocks[block].end.operands)).collect();
    let flow = Flow::new(&without_results);

    // Everything that is added into a result.
    let (mut sums, mut work) = (FxHashMap::<Var, Var>::default(), results.concat());
    while let Some(operand) = work.pop() {
        let Some(var) = operand.var().filter(|var| !sums.contains_key(var)) else { continue };
        match flow.definitions[var.index()] {
            Definition::Parameter(block @ 1.., index) => {
                work.extend(flow.incoming(block, index).map(|(_, argument)| argument))
            }
            _ => match flow.instruction(operand) {
                Some(Instruction { op: Op::Int(IntOp::Add | IntOp::Subtract, Some(_)), operands, .. }) => {
                    work.extend(operands)
                }
                _ => continue,
            },
        }
        sums.insert(var, var);
    }
    let is_carried = |var: &&Var| {
        matches!(flow.definitions[var.index()], Definition::Parameter(..)) && graph.tags[var.index()] == Tags::INT
    };
    let carried: Vec<Var> = sums.keys().filter(is_carried).copied().collect();
    if carried.is_empty() {
        return false;
    }
    let ranges = Ranges::new(&flow, &[], pool);
    let demands = demand::find(&flow, &ranges, &|_| false);
    let would_stop = |var: &Var| {
        let (demand, block) = (demands[var.index()], flow.definitions[var.index()].block().unwrap_or(0));
        (demand.has_thresholds() || demand.modulus > 1)
            && demand.above < UNBOUNDED
            && ranges.at(Operand::Var(*var), block).high == UNBOUNDED
    };
    if !carried.iter().any(would_stop) {
        return false;
    }

    let mut vars: Vec<Var> = sums.keys().copied().collect();
    vars.sort_unstable();
    vars.into_iter().for_each(|var| _ = sums.insert(var, graph.var(graph.tags[var.index()])));
    let twin =
        |operand: &Operand| operand.var().and_then(|var| sums.get(&var)).map_or(*operand, |&twin| Operand::Var(twin));
    for &id in &flow.order {
        let block = &mut graph.blocks[id];
        block
            .parameters
            .extend(without_results.blocks[id].parameters.iter().filter_map(|parameter| sums.get(parameter)));
        block.code = std::mem::take(&mut block.code)
            .into_iter()
            .flat_map(|made| {
                let to = made.to.and_then(|to| sums.get(&to).copied());
                let copy =
                    to.map(|_| Instruction { to, op: made.op, operands: made.operands.iter().map(twin).collect() });
                [made].into_iter().chain(copy)
            })
            .collect();
        for target in &mut block.end.targets {
            let pairs = without_results.blocks[target.block].parameters.iter().zip(target.arguments.clone());
            target.arguments.extend(
                pairs.filter(|(parameter, _)| sums.contains_key(parameter)).map(|(_, argument)| twin(&argument)),
            );
        }
        if block.end.exit == Exit::Return {
            block.end.operands = block.end.operands.iter().map(twin).collect();
        }
    }
    true
}
