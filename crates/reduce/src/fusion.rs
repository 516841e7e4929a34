//! Draws that follow one another become one node, so that no state is kept between them.

use dashu_base::Gcd;
use foregone_runtime::IntOp;
use foregone_specialise::ir::{BlockId, Destination, End, Exit, Graph, Instruction, Op, Operand};

use crate::copy::Copied;
use crate::site_code::{Code, combine};
use crate::{Machine, Settings};

/// The most edges of a fused node, and the most instructions that one fusion may copy.
const MOST_EDGES: usize = 64;
const MOST_COPIED: usize = 1200;
const LARGEST_TOTAL: u64 = 1 << 24;

const CHANCE: Operand = Operand::int(0);
const EACH: Operand = Operand::int(3);

/// A site's code that uses no memory, and whose edges are all of one draw or `each`.
struct Listing {
    /// Without its labels.
    graph: Graph,
    kind: Operand,
    edges: Vec<Listed>,
    /// Of the weights of a draw, if it is the same in every state. An `each` divides by 1.
    total: Option<u64>,
}

struct Listed {
    block: BlockId,
    index: usize,
    labels: Vec<Instruction>,
    /// It comes before the draw, as the only edge.
    is_forced: bool,
}

impl Listing {
    fn new(code: &Code) -> Option<Self> {
        let mut graph = code.graph.clone();
        let (mut kind, mut edges, mut totals, mut is_steady) = (None, Vec::new(), Vec::new(), true);
        // What holds at the start of each block: the labels of the option, and the weights so far once it lists any.
        let mut arrivals: Vec<Option<(Vec<Instruction>, Option<u64>)>> = vec![None; graph.blocks.len()];
        for block in graph.order() {
            let (mut labels, mut sum) = arrivals[block].clone().unwrap_or_default();
            for instruction in std::mem::take(&mut graph.blocks[block].code) {
                let (first, index) = (instruction.operands.first().copied(), graph.blocks[block].code.len());
                match instruction.op {
                    Op::Label(_) => {
                        labels.push(instruction);
                        continue;
                    }
                    Op::Begin if sum.is_none() && (kind.is_none() || kind == first) => (kind, sum) = (first, Some(0)),
                    Op::Edge(_) => {
                        edges.push(Listed {
                            block,
                            index,
                            labels: std::mem::take(&mut labels),
                            is_forced: sum.is_none(),
                        });
                        let weight = first?.constant().and_then(|weight| u32::try_from(weight.as_int()?).ok());
                        is_steady &= weight.is_some();
                        sum = sum.map(|sum| sum + u64::from(weight.unwrap_or(0)));
                    }
                    Op::Guard(_) | Op::Poll(_) | Op::Load(_) | Op::Len(_) | Op::TagOf | Op::Compose => {}
                    op if op.is_pure() => {}
                    _ => return None,
                }
                graph.blocks[block].code.push(instruction);
            }
            let end = &graph.blocks[block].end;
            totals.extend(sum.filter(|_| end.exit == Exit::Done));
            for next in end.successors() {
                let before = arrivals[next].get_or_insert_with(|| (labels.clone(), sum)).1;
                (before.is_some() == sum.is_some()).then_some(())?;
                is_steady &= before == sum;
            }
        }
        totals.dedup();
        let total = match (kind?, &totals[..]) {
            (EACH, _) => Some(1),
            (CHANCE, &[total @ 1..=LARGEST_TOTAL]) if is_steady => Some(total),
            (CHANCE, _) => None,
            _ => return None,
        };
        Some(Self { graph, kind: kind?, edges, total })
    }

    fn instruction(&self, edge: &Listed) -> &Instruction {
        &self.graph.blocks[edge.block].code[edge.index]
    }
}

fn target(instruction: &Instruction) -> Option<usize> {
    if let Op::Edge(Destination::Site { site, .. }) = instruction.op { Some(site as usize) } else { None }
}

fn instructions(code: &Code) -> impl Iterator<Item = &Instruction> {
    code.graph.order().into_iter().flat_map(|block| &code.graph.blocks[block].code)
}

/// `finish` tidies the code of a site.
pub(crate) fn fuse_draws(machine: &mut Machine, settings: Settings, finish: impl Fn(Code) -> Code) {
    // For each site, the sites that lead to it. The start is `None`.
    let mut parents = vec![Vec::new(); machine.sites.len()];
    for (parent, code) in [(None, &machine.start)].into_iter().chain((0..).map(Some).zip(&machine.code)) {
        instructions(code).filter_map(target).for_each(|site| parents[site].push(parent));
    }
    let mut kept = vec![true; machine.sites.len()];
    // Sites are in the order of the play, and the last draw is fused first.
    for site in (0..machine.sites.len()).rev() {
        parents[site].dedup();
        let &[Some(parent)] = &parents[site][..] else { continue };
        if let Some(code) = fused(machine, parent, site, settings).filter(|_| parent != site) {
            (machine.code[parent], kept[site]) = (finish(code), false);
            for next in instructions(&machine.code[site]).filter_map(target) {
                parents[next].iter_mut().filter(|from| **from == Some(site)).for_each(|from| *from = Some(parent));
            }
        }
    }
    let numbers =
        Vec::from_iter(kept.iter().scan(0, |next, &kept| Some(std::mem::replace(next, *next + u32::from(kept)))));
    let mut stays = kept.iter().cycle();
    machine.sites.retain(|_| stays.next() == Some(&true));
    machine.code.retain(|_| stays.next() == Some(&true));
    let blocks = [&mut machine.start].into_iter().chain(&mut machine.code).flat_map(|code| &mut code.graph.blocks);
    for instruction in blocks.flat_map(|block| &mut block.code) {
        if let Op::Edge(Destination::Site { site, .. }) = &mut instruction.op {
            *site = numbers[*site as usize];
        }
    }
}

/// The code of `parent` with that of `site` in place of each edge to it, if that pays.
fn fused(machine: &Machine, parent: usize, site: usize, settings: Settings) -> Option<Code> {
    let (outer, inner) = (Listing::new(&machine.code[parent])?, Listing::new(&machine.code[site])?);
    let (total, numbers) = (inner.total.filter(|_| outer.kind == inner.kind)?, 1 + machine.columns);
    let ways = Vec::from_iter(outer.edges.iter().filter(|edge| target(outer.instruction(edge)) == Some(site)));
    // Where many states lead to one, its edges are better listed once.
    let fields = |site: usize| machine.sites[site].fields.len();
    let forgets = |edge: &&Listed| {
        let mut vars =
            Vec::from_iter(outer.instruction(edge).operands[numbers..].iter().filter_map(|field| field.var()));
        vars.sort_unstable();
        vars.dedup();
        edge.is_forced || vars.len() < fields(parent)
    };
    let edges = ways.len() * inner.edges.len();
    let is_lean = edges <= ways.len() + inner.edges.len() || fields(site) > fields(parent);
    let is_small = edges + outer.edges.len() - ways.len() <= MOST_EDGES
        && ways.len() * instructions(&machine.code[site]).count() <= MOST_COPIED;
    if !is_lean || !is_small || ways.iter().any(forgets) {
        return None;
    }

    // The weights stay as small as they can.
    let weight = |edge: &&Listed| outer.instruction(edge).operands[0].constant()?.as_int();
    let common = ways.iter().fold(total, |common, edge| common.gcd(weight(edge).map_or(1, i64::unsigned_abs)));
    let mut writer = Writer { graph: outer.graph.clone(), settings };
    for edge in outer.edges.iter().rev() {
        let (mut instruction, block) = (outer.instruction(edge).clone(), edge.block);
        let rest = writer.split(edge);
        if target(&instruction) == Some(site) {
            let share = weight(&edge).map_or(instruction.operands[0], |weight| Operand::int(weight / common as i64));
            instruction.operands[0] = share;
            writer.inline(&inner, total, edge, instruction.operands.split_at(numbers), rest);
        } else {
            let scale = if edge.is_forced { 1 } else { total / common };
            instruction.operands[0] = writer.times(block, instruction.operands[0], Operand::int(scale as i64));
            writer.graph.blocks[block].code.extend(edge.labels.iter().cloned().chain([instruction]));
            writer.graph.blocks[block].end = End::jump(rest, Vec::new());
        }
    }
    Some(Code { in_option: vec![false; writer.graph.blocks.len()], graph: writer.graph })
}

struct Writer<'a> {
    graph: Graph,
    settings: Settings<'a>,
}

impl Writer<'_> {
    /// Takes out an edge, and returns a new block with what came after it.
    fn split(&mut self, edge: &Listed) -> BlockId {
        let (rest, block) = (self.graph.block(), &mut self.graph.blocks[edge.block]);
        let (code, end) = (block.code.drain(edge.index..).skip(1).collect(), std::mem::take(&mut block.end));
        (self.graph.blocks[rest].code, self.graph.blocks[rest].end) = (code, end);
        rest
    }

    fn times(&mut self, block: BlockId, a: Operand, b: Operand) -> Operand {
        combine(&mut self.graph, block, IntOp::Multiply, [a, b], self.settings)
    }

    /// Puts a copy of `inner` between the block of `way` and `rest`.
    fn inline(
        &mut self,
        inner: &Listing,
        total: u64,
        way: &Listed,
        (numbers, fields): (&[Operand], &[Operand]),
        rest: BlockId,
    ) {
        let first_block = self.graph.blocks.len();
        let copy = Copied::new(&mut self.graph, &inner.graph, &inner.graph.order());
        for block in self.graph.blocks[first_block..].iter_mut().filter(|block| block.end.exit == Exit::Done) {
            block.end = End::jump(rest, Vec::new());
        }
        self.graph.blocks[way.block].end = End::jump(first_block, fields.to_vec());

        for edge in inner.edges.iter().rev() {
            let (mut instruction, block) = (inner.instruction(edge).clone(), copy.blocks[&edge.block]);
            let (mut labels, next) = (edge.labels.clone(), self.split(&Listed { block, labels: Vec::new(), ..*edge }));
            labels
                .iter_mut()
                .chain([&mut instruction])
                .flat_map(|each| &mut each.operands)
                .for_each(|operand| copy.rename(operand));
            let weight = if edge.is_forced { Operand::int(total as i64) } else { instruction.operands[0] };
            instruction.operands[0] = self.times(block, numbers[0], weight);
            for (reward, &earlier) in instruction.operands[1..].iter_mut().zip(&numbers[1..]) {
                *reward = combine(&mut self.graph, block, IntOp::Add, [earlier, *reward], self.settings);
            }
            self.graph.blocks[block].code.extend(way.labels.iter().cloned().chain(labels).chain([instruction]));
            self.graph.blocks[block].end = End::jump(next, Vec::new());
        }
        self.graph.blocks[first_block..].iter_mut().for_each(|block| block.code.retain(|each| each.op != Op::Begin));
    }
}
