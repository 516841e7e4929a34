//! Counters that are compared with each other, and otherwise only with bounded values, are lowered together.

use foregone_runtime::{IntOp, Tags};
use foregone_specialise::ir::{Op, Operand, Var};

use super::{Rule, demand};
use crate::Site;
use crate::flow::Flow;
use crate::ranges::{Ranges, UNBOUNDED};

/// With more growing counters than this, no pairs of them are tried.
const MOST_COUNTERS: usize = 6;
/// The most groups of counters that are tried in one model.
const MOST_TRIES: usize = 48;

pub(super) fn align(flow: &Flow, ranges: &Ranges, sites: &mut [Site]) {
    let mut tries = 0..MOST_TRIES;
    for site in sites {
        let has_rule = |var: Var| {
            site.rules.iter().any(|rule| matches!(rule, Rule::Lower { floors, step: 1.., .. } if floors[0].0 == var))
        };
        let grows = |&&(var, tags): &&(Var, Tags)| {
            tags == Tags::INT && !has_rule(var) && ranges.at(Operand::Var(var), site.block).high == UNBOUNDED
        };
        let counters: Vec<Var> = site.contents.scalars.iter().filter(grows).map(|&(var, _)| var).collect();
        let few = if (3..=MOST_COUNTERS).contains(&counters.len()) { &counters[..] } else { &[] };
        let pairs = few.iter().enumerate().flat_map(|(index, &a)| few[..index].iter().map(move |&b| vec![b, a]));
        let groups = [counters.clone()].into_iter().filter(|all| all.len() > 1).chain(pairs);
        let mut taken = Vec::new();
        for group in groups {
            if group.iter().all(|var| !taken.contains(var))
                && tries.next().is_some()
                && let Some(rule) = lower(flow, ranges, site, &group)
            {
                site.rules.push(rule);
                taken.extend(group);
            }
        }
    }
}

fn lower(flow: &Flow, ranges: &Ranges, site: &Site, group: &[Var]) -> Option<Rule> {
    let shifted = closure(flow, group)?;
    let is_shifted = |operand: Operand| operand.var().is_some_and(|var| shifted[var.index()]);
    let mut kept =
        site.contents.scalars.iter().map(|&(var, _)| var).chain(site.contents.tallies.iter().map(|&(var, _)| var));
    if !kept.all(|var| shifted[var.index()] == group.contains(&var)) {
        return None;
    }
    let demands = demand::find(flow, ranges, &is_shifted);
    let floors: Vec<_> =
        group.iter().map(|&var| demands[var.index()].above.max(ranges.at(Operand::Var(var), site.block).low)).collect();
    let step = group.iter().map(|var| demands[var.index()].modulus).max()?;
    let both_ways = floors.iter().all(|&floor| floor == -UNBOUNDED);
    let fits = |(var, floor): (&Var, &i128)| {
        step % demands[var.index()].modulus == 0 && (both_ways || floor.abs() < UNBOUNDED / 2)
    };
    let lowered = group.iter().zip(&floors).map(|(&var, &floor)| (var, if both_ways { 0 } else { floor as i64 }));
    group.iter().zip(&floors).all(fits).then(|| Rule::Lower { floors: lowered.collect(), step: step as i64, both_ways })
}

/// The variables that move when `group` is moved by some amount, if each moves by just that amount.
fn closure(flow: &Flow, group: &[Var]) -> Option<Vec<bool>> {
    let mut shifted = vec![false; flow.graph.tags.len()];
    group.iter().for_each(|var| shifted[var.index()] = true);
    let arguments: Vec<_> = flow.arguments().collect();
    for _ in 0..flow.order.len().min(16) {
        let before = shifted.clone();
        for (_, instruction) in flow.instructions() {
            let moves = |index: usize| instruction.operands[index].var().is_some_and(|var| shifted[var.index()]);
            let result = match instruction.op {
                Op::Int(IntOp::Add, _) => moves(0) != moves(1),
                Op::Int(IntOp::Subtract, _) => moves(0) && !moves(1),
                Op::Int(IntOp::Min | IntOp::Max, _) => moves(0) && moves(1),
                Op::Select => moves(1) && moves(2),
                _ => false,
            };
            instruction.to.into_iter().for_each(|to| shifted[to.index()] = result || group.contains(&to));
        }
        for &(_, argument, parameter) in &arguments {
            shifted[parameter.index()] |= argument.var().is_some_and(|var| shifted[var.index()]);
        }
        if shifted == before {
            return is_consistent(flow, group, &shifted).then_some(shifted);
        }
    }
    None
}

/// Whether on every edge either all that moves is carried over, or none of it is.
fn is_consistent(flow: &Flow, group: &[Var], shifted: &[bool]) -> bool {
    let moves = |operand: Operand| operand.var().is_some_and(|var| shifted[var.index()]);
    let follows = |&var: &Var| {
        flow.instruction(Operand::Var(var)).is_none_or(|made| {
            matches!(made.op, Op::Int(IntOp::Add, _)) && moves(made.operands[0]) != moves(made.operands[1])
        })
    };
    let targets = flow.order.iter().flat_map(|&block| &flow.graph.blocks[block].end.targets);
    group.iter().all(follows)
        && targets.into_iter().all(|target| {
            let parameters = flow.graph.blocks[target.block].parameters.iter().zip(&target.arguments);
            let mut carried =
                parameters.filter(|(parameter, _)| shifted[parameter.index()]).map(|(_, &argument)| moves(argument));
            let passes_by = flow.liveness.entering(target.block).iter().any(|var| shifted[var.index()]);
            carried.clone().all(|carried| carried) || !passes_by && !carried.any(|carried| carried)
        })
}
