//! A string that grows at its end, and is read only through its last characters, its length, its counts of a character
//! and whether it holds a given part, is replaced by those.

use foregone_runtime::{IntOp, Pool, Primitive, Tags, Value};
use foregone_specialise::ir::{BlockId, Exit, Graph, Instruction, Op, Operand, Var};
use rustc_hash::FxHashMap;

use super::Rule;
use crate::Site;
use crate::flow::{Definition, Flow};

const WHOLE: usize = usize::MAX;

/// A primitive on a string and perhaps a constant part, that can be kept up to date as the string grows.
type Fold = (Primitive, Option<Value>);

#[derive(Clone, Copy, Default, PartialEq)]
struct Need {
    /// How many characters from the end.
    last: usize,
    /// Whatever comes before those must be truly part of the string too.
    unbroken: bool,
}

fn as_fold(instruction: &Instruction, pool: &Pool) -> Option<(Fold, usize)> {
    let part = instruction.operands.get(1).and_then(|operand| operand.constant());
    let length = part.and_then(|part| pool.text(part)).map(|text| text.chars().count());
    match (instruction.op, length) {
        (Op::Call(fold @ Primitive::Length), _) | (Op::Call(fold @ Primitive::Occurrences), Some(1)) => {
            Some(((fold, part), 0))
        }
        (Op::Call(fold @ Primitive::Contains), Some(length @ 1..)) => Some(((fold, part), length - 1)),
        _ => None,
    }
}

/// What is read of each variable. With `folding`, folds are taken to have variables of their own.
fn needs(flow: &Flow, folding: bool, pool: &Pool) -> Vec<Need> {
    let last = |last: usize| Need { last, unbroken: false };
    let mut needs: Vec<_> =
        flow.graph.tags.iter().map(|&tags| last(if tags == Tags::STR { 0 } else { WHOLE })).collect();
    let add = |needs: &mut [Need], operand: Operand, need: Need| {
        if let Some(old) = operand.var().map(|var| &mut needs[var.index()]) {
            *old = Need { last: old.last.max(need.last), unbroken: old.unbroken || need.unbroken };
        }
    };
    loop {
        let before = needs.clone();
        for end in flow.order.iter().map(|&block| &flow.graph.blocks[block].end) {
            end.operands
                .iter()
                .for_each(|&operand| add(&mut needs, operand, last(if end.exit == Exit::Branch { 1 } else { WHOLE })));
        }
        for (_, instruction @ Instruction { to, op, operands }) in flow.instructions().rev() {
            let result = to.map_or(last(WHOLE), |to| needs[to.index()]);
            for (index, &operand) in operands.iter().enumerate() {
                let other = operands.get(index ^ 1).and_then(|other| other.constant());
                let length = other.and_then(|other| pool.text(other)).map(|text| text.chars().count());
                let fold = as_fold(instruction, pool).filter(|_| folding);
                let need = match (op, index, length, fold) {
                    (.., Some(((fold, _), last))) => Need { last, unbroken: fold == Primitive::Contains },
                    (Op::Call(Primitive::Concatenate), 1, ..) if result.unbroken => last(WHOLE),
                    (Op::Call(Primitive::Concatenate), ..) | (Op::Select, 1.., ..) => result,
                    (Op::Call(Primitive::EndsWith), 0, Some(length), _) => last(length),
                    (Op::Call(Primitive::Suffix), 0, ..) => {
                        last(other.and_then(Value::as_int).map_or(WHOLE, |count| count.max(0) as usize))
                    }
                    (Op::Call(Primitive::ContainsAfterGrowing), 0, Some(length), _) => {
                        Need { last: length - 1, unbroken: true }
                    }
                    (Op::Same, _, Some(length), _) => last(length + 1),
                    _ => last(WHOLE),
                };
                add(&mut needs, operand, need);
            }
        }
        for (_, argument, parameter) in flow.arguments() {
            let need = needs[parameter.index()];
            add(&mut needs, argument, need);
        }
        if needs == before {
            return needs;
        }
    }
}

fn grows(flow: &Flow) -> bool {
    flow.instructions().any(|(_, instruction)| instruction.op == Op::Call(Primitive::Concatenate))
}

pub(super) fn shorten(flow: &Flow, sites: &mut [Site], pool: &Pool) {
    if !grows(flow) {
        return;
    }
    let needs = needs(flow, false, pool);
    let mut grown = vec![false; needs.len()];
    flow.instructions()
        .filter(|(_, each)| each.op == Op::Call(Primitive::Concatenate))
        .filter_map(|(_, each)| each.to)
        .for_each(|to| grown[to.index()] = true);
    while flow.arguments().fold(false, |changed, (_, argument, parameter)| {
        changed
            | (argument.var().is_some_and(|var| grown[var.index()])
                && !std::mem::replace(&mut grown[parameter.index()], true))
    }) {}
    for site in sites {
        let short =
            site.contents.scalars.iter().filter(|(var, _)| grown[var.index()] && needs[var.index()].last != WHOLE);
        site.rules.extend(short.map(|&(var, _)| Rule::Suffix(var, needs[var.index()].last)));
    }
}

/// Gives each fold of a string that need not be kept whole a variable that follows the string. Returns whether any.
pub(crate) fn add_shadows(graph: &mut Graph, pool: &Pool) -> bool {
    if !graph.blocks.iter().flat_map(|block| &block.code).any(|each| each.op == Op::Call(Primitive::Concatenate)) {
        return false;
    }
    let original = graph.clone();
    let flow = Flow::new(&original);
    let needs = needs(&flow, true, pool);
    let mut shadows = Shadows { flow: &flow, graph, pool, made: FxHashMap::default(), after: FxHashMap::default() };
    for &block in &flow.order {
        for (index, instruction) in original.blocks[block].code.iter().enumerate() {
            let Some((fold, _)) = as_fold(instruction, pool) else { continue };
            let string = instruction.operands[0];
            if string.var().is_some_and(|var| needs[var.index()].last != WHOLE) {
                let shadow = shadows.of(string, fold);
                let copy = &mut shadows.graph.blocks[block].code[index];
                (copy.op, copy.operands) = (Op::Select, [shadow; 3].into_iter().collect());
            }
        }
    }
    let Shadows { made, after, .. } = shadows;
    let mut after: Vec<_> = after.into_iter().collect();
    after.sort_by_key(|&(place, _)| std::cmp::Reverse(place));
    for ((block, index), code) in after {
        graph.blocks[block].code.splice(index..index, code);
    }
    !made.is_empty()
}

struct Shadows<'a> {
    flow: &'a Flow<'a>,
    graph: &'a mut Graph,
    pool: &'a Pool,
    made: FxHashMap<(Var, Fold), Var>,
    /// New instructions, by the block and the index at which they go in.
    after: FxHashMap<(BlockId, usize), Vec<Instruction>>,
}

impl Shadows<'_> {
    fn of(&mut self, string: Operand, fold: Fold) -> Operand {
        let (primitive, part) = fold;
        let var = match string {
            Operand::Var(var) => var,
            Operand::Const(value) => {
                return Operand::Const(primitive.apply(&[value, part.unwrap_or(value)], self.pool));
            }
        };
        if let Some(&shadow) = self.made.get(&(var, fold)) {
            return Operand::Var(shadow);
        }
        let tags = primitive.signature().result;
        let shadow = self.graph.var(tags);
        self.made.insert((var, fold), shadow);
        let directly =
            |primitive| (Op::Call(primitive), [string].into_iter().chain(part.map(Operand::Const)).collect::<Vec<_>>());
        let (place, steps) = match self.flow.definitions[var.index()] {
            Definition::Parameter(block @ 1.., index) if self.graph.tags[var.index()] == Tags::STR => {
                self.graph.blocks[block].parameters.push(shadow);
                let slot = self.graph.blocks[block].parameters.len() - 1;
                for (from, argument) in self.flow.incoming(block, index).collect::<Vec<_>>() {
                    let value = self.of(argument, fold);
                    let arguments = &mut self.graph.blocks[from].end.targets[0].arguments;
                    arguments.resize(arguments.len().max(slot + 1), value);
                    arguments[slot] = value;
                }
                return Operand::Var(shadow);
            }
            Definition::Instruction(block, index) => {
                let Instruction { op, operands, .. } = &self.flow.graph.blocks[block].code[index];
                let steps = match op {
                    Op::Select if self.graph.tags[var.index()] == Tags::STR => {
                        vec![(
                            shadow,
                            (Op::Select, vec![operands[0], self.of(operands[1], fold), self.of(operands[2], fold)]),
                        )]
                    }
                    Op::Call(Primitive::Concatenate) if primitive == Primitive::Contains => {
                        let (before, now) = (self.of(operands[0], fold), self.graph.var(tags));
                        let either = (Op::Int(IntOp::Or, None), vec![before, Operand::Var(now)]);
                        vec![(now, directly(Primitive::ContainsAfterGrowing)), (shadow, either)]
                    }
                    Op::Call(Primitive::Concatenate) => {
                        // No count of characters overflows, but only a checked sum can be a tally.
                        let add = Op::Int(IntOp::Add, Some(foregone_specialise::Lesson::BigAdditions));
                        vec![(shadow, (add, vec![self.of(operands[0], fold), self.of(operands[1], fold)]))]
                    }
                    _ => vec![(shadow, directly(primitive))],
                };
                ((block, index + 1), steps)
            }
            definition => ((definition.block().unwrap_or(0), 0), vec![(shadow, directly(primitive))]),
        };
        let code =
            steps.into_iter().map(|(to, (op, operands))| Instruction { to: Some(to), op, operands: operands.into() });
        self.after.entry(place).or_default().extend(code);
        Operand::Var(shadow)
    }
}
