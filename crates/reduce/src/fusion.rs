//! Draws that follow one another become one node, so that no state is kept between them.

use dashu_base::Gcd;
use foregone_runtime::IntOp;
use foregone_specialise::ir::{BlockId, Destination, End, Exit, Graph, Instruction, Op, Operand};

use crate::copy::Copied;
use crate::flow::{EACH, Flow, WEIGHTED};
use crate::linear::Linear;
use crate::site_code::{Code, combine};
use crate::{Machine, Settings};

/// The most edges of a fused node, and the most instructions that one fusion may copy.
const MOST_EDGES: usize = 64;
const MOST_COPIED: usize = 1200;
const LARGEST_TOTAL: i64 = 1 << 24;

/// A site's code that uses no memory, and whose edges are all of one draw or `each`.
struct Listing {
    /// Without its labels.
    graph: Graph,
    kind: Operand,
    edges: Vec<Listed>,
    /// Of the weights of a draw, if it is the same on every path.
    total: Option<Linear>,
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
        let (mut graph, flow) = (code.graph.clone(), Flow::new(&code.graph));
        let (mut kind, mut edges, mut totals, mut is_steady) = (None, Vec::new(), Vec::new(), true);
        // What holds at the start of each block: the labels of the option, and the weights so far once it lists any.
        let mut arrivals: Vec<Option<(Vec<Instruction>, Option<Linear>)>> = vec![None; graph.blocks.len()];
        for block in graph.order() {
            let (mut labels, mut sum) = arrivals[block].clone().unwrap_or_default();
            for instruction in std::mem::take(&mut graph.blocks[block].code) {
                let (first, index) = (instruction.operands.first().copied(), graph.blocks[block].code.len());
                match instruction.op {
                    Op::Label(_) => {
                        labels.push(instruction);
                        continue;
                    }
                    Op::Begin if sum.is_none() && (kind.is_none() || kind == first) => {
                        (kind, sum) = (first, Some(Linear::default()))
                    }
                    Op::Edge(_) => {
                        edges.push(Listed {
                            block,
                            index,
                            labels: std::mem::take(&mut labels),
                            is_forced: sum.is_none(),
                        });
                        if let Some(sum) = &mut sum {
                            let more = Linear::of(first?, &flow).and_then(|weight| weight.plus(sum, 1));
                            is_steady &= more.is_some();
                            *sum = more.unwrap_or_default();
                        }
                    }
                    Op::Guard(_) | Op::Poll(_) | Op::Load(_) | Op::Len(_) | Op::TagOf | Op::Compose => {}
                    op if op.is_pure() => {}
                    _ => return None,
                }
                graph.blocks[block].code.push(instruction);
            }
            let end = &graph.blocks[block].end;
            for next in end.successors() {
                let before = &arrivals[next].get_or_insert_with(|| (labels.clone(), sum.clone())).1;
                (before.is_some() == sum.is_some()).then_some(())?;
                is_steady &= *before == sum;
            }
            totals.extend(sum.filter(|_| end.exit == Exit::Done));
        }
        totals.dedup();
        let total = totals.pop().filter(|_| is_steady && totals.is_empty());
        Some(Self { graph, kind: kind.filter(|kind| WEIGHTED.contains(kind))?, edges, total })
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
    let numbers = 1 + machine.columns;
    let ways = Vec::from_iter(outer.edges.iter().filter(|edge| target(outer.instruction(edge)) == Some(site)));
    // Where many states lead to one, its edges are better listed once.
    let fields = |site: usize| machine.sites[site].fields.len();
    let forgets = |edge: &&Listed| {
        let mut vars =
            Vec::from_iter(outer.instruction(edge).operands[numbers..].iter().filter_map(|field| field.var()));
        vars.sort_unstable();
        vars.dedup();
        vars.len() < fields(parent)
    };
    let drawn = Vec::from_iter(ways.iter().copied().filter(|edge| !edge.is_forced));
    let edges = drawn.len() * inner.edges.len();
    let is_lean = edges <= drawn.len() + inner.edges.len() || fields(site) > fields(parent);
    let is_small = edges + outer.edges.len() - drawn.len() <= MOST_EDGES
        && ways.len() * instructions(&machine.code[site]).count() <= MOST_COPIED;
    if outer.kind != inner.kind || !is_lean || !is_small || drawn.iter().any(forgets) {
        return None;
    }

    let scaling = Scaling::new(&outer, &inner, &drawn, numbers)?;
    let mut writer = Writer { graph: outer.graph.clone(), settings };
    for edge in outer.edges.iter().rev() {
        let (mut instruction, block) = (outer.instruction(edge).clone(), edge.block);
        let (rest, weight) = (writer.split(edge), instruction.operands[0]);
        if !edge.is_forced {
            instruction.operands[0] = writer.times(block, weight, Operand::int(scaling.scale));
        }
        if target(&instruction) == Some(site) {
            let share = if edge.is_forced { Operand::int(1) } else { scaling.share(weight) };
            writer.inline(&inner, share, edge, instruction.operands.split_at(numbers), rest);
        } else {
            writer.graph.blocks[block].code.extend(edge.labels.iter().cloned().chain([instruction]));
            writer.graph.blocks[block].end = End::jump(rest, Vec::new());
        }
    }
    Some(Code { in_option: vec![false; writer.graph.blocks.len()], graph: writer.graph })
}

/// How the weights of two draws are brought to one total.
struct Scaling {
    /// Multiplies the first draw's.
    scale: i64,
    /// Divides the weight of a way into the second draw, to give the factor of the weights there. `None` if each way
    /// weighs just their total, as when one number is compared twice.
    divisor: Option<i64>,
}

impl Scaling {
    fn new(outer: &Listing, inner: &Listing, ways: &[&Listed], numbers: usize) -> Option<Self> {
        if inner.kind == EACH {
            return Some(Self { scale: 1, divisor: Some(1) });
        }
        let (total, flow) = (inner.total.as_ref()?, Flow::new(&outer.graph));
        let mut ways = ways.iter().map(|way| &outer.instruction(way).operands);
        if let Some(total @ 1..=LARGEST_TOTAL) = total.constant() {
            let weights = ways.map(|way| way[0].constant().and_then(|weight| weight.as_int()).unwrap_or(1));
            let common = weights.fold(total, |common, weight| common.unsigned_abs().gcd(weight.unsigned_abs()) as i64);
            return Some(Self { scale: total / common, divisor: Some(common) });
        }
        let parameters = &inner.graph.blocks[0].parameters;
        let is_total = ways.all(|way| {
            let field = |var| Linear::of(way[numbers + parameters.iter().position(|&own| own == var)?], &flow);
            total.substituted(field).is_some_and(|total| Some(total) == Linear::of(way[0], &flow))
        });
        is_total.then_some(Self { scale: 1, divisor: None })
    }

    fn share(&self, weight: Operand) -> Operand {
        match (self.divisor, weight.constant().and_then(|weight| weight.as_int())) {
            (None, _) => Operand::int(1),
            (Some(divisor), Some(weight)) => Operand::int(weight / divisor),
            (Some(_), None) => weight,
        }
    }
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

    /// Puts a copy of `inner` between the block of `way` and `rest`. `share` multiplies the weights of its draw.
    fn inline(
        &mut self,
        inner: &Listing,
        share: Operand,
        way: &Listed,
        (numbers, fields): (&[Operand], &[Operand]),
        rest: BlockId,
    ) {
        let first_block = self.graph.blocks.len();
        let copy = Copied::new(&mut self.graph, &inner.graph, &inner.graph.order());
        self.graph.blocks[way.block].end = End::jump(first_block, fields.to_vec());

        for edge in inner.edges.iter().rev() {
            let (mut instruction, block) = (inner.instruction(edge).clone(), copy.blocks[&edge.block]);
            let (mut labels, next) = (edge.labels.clone(), self.split(&Listed { block, labels: Vec::new(), ..*edge }));
            labels
                .iter_mut()
                .chain([&mut instruction])
                .flat_map(|each| &mut each.operands)
                .for_each(|operand| copy.rename(operand));
            instruction.operands[0] =
                if edge.is_forced { numbers[0] } else { self.times(block, share, instruction.operands[0]) };
            for (reward, &earlier) in instruction.operands[1..].iter_mut().zip(&numbers[1..]) {
                *reward = combine(&mut self.graph, block, IntOp::Add, [earlier, *reward], self.settings);
            }
            self.graph.blocks[block].code.extend(way.labels.iter().cloned().chain(labels).chain([instruction]));
            self.graph.blocks[block].end = End::jump(next, Vec::new());
        }
        // After a forced step the copy is the whole node.
        for block in self.graph.blocks[first_block..].iter_mut().filter(|_| !way.is_forced) {
            block.code.retain(|each| each.op != Op::Begin);
            if block.end.exit == Exit::Done {
                block.end = End::jump(rest, Vec::new());
            }
        }
    }
}
