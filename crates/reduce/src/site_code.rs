//! The code from one site to the next ones. Each option gets its own copy, so that its constants fold.

use dashu_ratio::RBig;
use foregone_runtime::{IntOp, Primitive, Tags, Value};
use foregone_specialise::Lesson;
use foregone_specialise::ir::{BlockId, Destination, End, Exit, Graph, Instruction, Op, Operand, Target, Var};
use rustc_hash::FxHashMap;

use crate::Settings;
use crate::flow::{self, Liveness};
use crate::sites::Site;
use crate::tallies::Factor;

/// A function that appends edges. Its exits are only `Jump`, `Branch`, `Done`, `Learn` and `Unreachable`.
#[derive(Clone, Default)]
pub struct Code {
    pub graph: Graph,
    /// For each block, whether it is part of an option, so that its changes to the heap will be undone.
    pub in_option: Vec<bool>,
}

impl Code {
    /// A measure of the time that it takes to compile.
    pub fn size(&self) -> usize {
        self.graph.order().iter().map(|&block| 1 + self.graph.blocks[block].code.len()).sum()
    }
}

pub(crate) struct Builder<'a> {
    play: &'a Graph,
    liveness: Liveness,
    is_merge: Vec<bool>,
    sites: &'a [Site],
    site_at: FxHashMap<BlockId, usize>,
    columns: usize,
    settings: Settings<'a>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Phase {
    /// On the way to the node.
    Before,
    Listing,
    /// By its index in [`Writer::options`].
    Option(usize),
}

#[derive(Clone, Copy)]
struct Choice {
    weight: Operand,
    part: bool,
    /// The block that begins it, and the one that goes on listing after it.
    first: BlockId,
    next: BlockId,
    uses_heap: bool,
}

pub(crate) type Values = FxHashMap<Var, Operand>;

/// A block of the play that is still to be copied.
struct Pending {
    from: BlockId,
    to: BlockId,
    phase: Phase,
    values: Values,
}

struct Writer<'a> {
    builder: &'a Builder<'a>,
    code: Code,
    options: Vec<Choice>,
    merges: FxHashMap<(Phase, BlockId), BlockId>,
    pending: Vec<Pending>,
}

impl<'a> Builder<'a> {
    pub(crate) fn new(
        play: &'a Graph,
        order: &[BlockId],
        sites: &'a [Site],
        columns: usize,
        settings: Settings<'a>,
    ) -> Self {
        let is_merge = flow::predecessors(play, order).iter().map(|predecessors| predecessors.len() > 1).collect();
        let site_at = sites.iter().enumerate().map(|(index, site)| (site.block, index)).collect();
        Self { play, liveness: Liveness::new(play, order, true), is_merge, sites, site_at, columns, settings }
    }

    fn writer(&self) -> Writer<'_> {
        let (code, options, merges, pending) = Default::default();
        let mut writer = Writer { builder: self, code, options, merges, pending };
        writer.block(Phase::Before);
        writer
    }

    pub(crate) fn start(&self) -> Code {
        let mut writer = self.writer();
        let inputs = self.play.blocks[0].parameters.iter();
        let values = inputs.map(|&var| (var, writer.parameter(0, self.play.tags[var.index()]))).collect();
        writer.finish(0, values)
    }

    pub(crate) fn site(&self, site: &Site) -> Code {
        let (mut writer, mut values, contents) = (self.writer(), Values::default(), &site.contents);
        for &(var, tags) in &contents.scalars {
            let value = if tags.fixed().is_some() {
                writer.parameter(0, tags)
            } else {
                let words = [(); 2].map(|()| writer.parameter(0, Tags::INT));
                writer.compute(0, Op::Compose, &words, tags)
            };
            values.insert(var, value);
        }
        if !contents.objects.is_empty() {
            let snapshot = writer.parameter(0, Tags::INT);
            writer.code.graph.perform(0, Op::Restore(contents.objects.len() as u32), &[snapshot]);
        }
        for (index, &(var, tags)) in contents.objects.iter().enumerate() {
            values.insert(var, writer.compute(0, Op::Restored(index as u32), &[], tags));
        }
        contents.derivations.iter().for_each(|(instruction, _)| writer.copy(0, instruction, &mut values));
        values.extend(contents.tallies.iter().map(|&(var, _)| (var, Operand::int(0))));
        writer.finish(site.block, values)
    }
}

pub(crate) fn value(operand: Operand, values: &Values) -> Operand {
    // Only a label can ask for a variable that the state has dropped.
    operand.var().map_or(operand, |var| values.get(&var).copied().unwrap_or(Operand::Const(Value::UNBOUND)))
}

/// The sum or the product of two weights or rewards.
pub(crate) fn combine(
    graph: &mut Graph,
    block: BlockId,
    op: IntOp,
    operands: [Operand; 2],
    settings: Settings,
) -> Operand {
    let (neutral, primitive) = if op == IntOp::Add { (0, Primitive::Add) } else { (1, Primitive::Multiply) };
    if let Some(side) = operands.iter().position(|&operand| operand == Operand::int(neutral)) {
        return operands[1 - side];
    }
    let tags = graph.tags_of(operands[0]) | graph.tags_of(operands[1]);
    Operand::Var(if tags.within(Tags::WORD) && !settings.lessons.has(Lesson::BigAdditions) {
        graph.compute(block, Op::Int(op, Some(Lesson::BigAdditions)), &operands, Tags::INT)
    } else {
        graph.compute(block, Op::Call(primitive), &operands, Tags::FINITE | tags & Tags::INFINITY)
    })
}

impl Writer<'_> {
    fn block(&mut self, phase: Phase) -> BlockId {
        self.code.in_option.push(matches!(phase, Phase::Option(_)));
        self.code.graph.block()
    }

    fn parameter(&mut self, block: BlockId, tags: Tags) -> Operand {
        let var = self.code.graph.var(tags);
        self.code.graph.blocks[block].parameters.push(var);
        Operand::Var(var)
    }

    fn compute(&mut self, block: BlockId, op: Op, operands: &[Operand], tags: Tags) -> Operand {
        Operand::Var(self.code.graph.compute(block, op, operands, tags))
    }

    fn copy(&mut self, block: BlockId, instruction: &Instruction, values: &mut Values) {
        let operands: Vec<_> = instruction.operands.iter().map(|&operand| value(operand, values)).collect();
        match instruction.to {
            Some(to) => {
                _ = values
                    .insert(to, self.compute(block, instruction.op, &operands, self.builder.play.tags[to.index()]))
            }
            None => self.code.graph.perform(block, instruction.op, &operands),
        }
    }

    fn finish(mut self, from: BlockId, values: Values) -> Code {
        self.pending.push(Pending { from, to: 0, phase: Phase::Before, values });
        while let Some(pending) = self.pending.pop() {
            self.copy_block(pending);
        }
        for option in self.options.iter().filter(|option| option.uses_heap) {
            for (block, op) in [(option.first, Op::Mark), (option.next, Op::Undo)] {
                self.code.graph.blocks[block]
                    .code
                    .insert(0, Instruction { to: None, op, operands: Default::default() });
            }
        }
        self.code
    }

    fn copy_block(&mut self, Pending { from, to, phase, mut values }: Pending) {
        let block = &self.builder.play.blocks[from];
        for instruction in &block.code {
            self.copy(to, instruction, &mut values);
            if let Phase::Option(option) = phase {
                self.options[option].uses_heap |= instruction.op.writes() || matches!(instruction.op, Op::New(..));
            }
        }
        let operands: Vec<_> = block.end.operands.iter().map(|&operand| value(operand, &values)).collect();
        let (targets, zeros) = (&block.end.targets, vec![Operand::int(0); self.builder.columns]);
        self.code.graph.blocks[to].end = match (block.end.exit, phase) {
            (Exit::Jump | Exit::Branch, _) => {
                let targets = targets.iter().map(|target| self.target(target, phase, &values)).collect();
                End { exit: block.end.exit, operands: operands.into(), targets }
            }
            (Exit::Node, Phase::Before) => {
                self.code.graph.perform(to, Op::Begin, &operands);
                let Target { block, arguments } = self.target(&targets[0], Phase::Listing, &values);
                End::jump(block, arguments)
            }
            (Exit::Fork { part }, Phase::Before | Phase::Listing) => {
                let option = Phase::Option(self.options.len());
                let (first, next) = (self.block(option), self.block(Phase::Listing));
                self.options.push(Choice { weight: operands[0], part, first, next, uses_heap: false });
                for (from, target, phase) in [(first, &targets[0], option), (next, &targets[1], Phase::Listing)] {
                    let Target { block, arguments } = self.target(target, phase, &values);
                    self.code.graph.blocks[from].end = End::jump(block, arguments);
                }
                End::jump(first, Vec::new())
            }
            (Exit::Return, _) => self.edge(to, phase, Destination::Return, operands),
            (Exit::Reject, _) => self.edge(to, phase, Destination::Reject, zeros),
            (Exit::Fault(fault), _) => self.edge(to, phase, Destination::Fault(fault), zeros),
            (Exit::Done, Phase::Before | Phase::Listing) | (Exit::Learn(_), _) => {
                End::new(block.end.exit, &operands, &[])
            }
            // Only a handler for an exception that cannot happen while listing leads to these.
            (Exit::Node | Exit::Fork { .. } | Exit::Done | Exit::Unreachable, _) => End::default(),
        };
    }

    fn target(&mut self, target: &Target, phase: Phase, values: &Values) -> Target {
        let (builder, from) = (self.builder, target.block);
        let entering = builder.liveness.entering(from);
        let vars = builder.play.blocks[from].parameters.iter().chain(entering).copied();
        let operands = target.arguments.iter().copied().chain(entering.iter().map(|&var| Operand::Var(var)));
        let mut arguments: Vec<_> = operands.map(|operand| value(operand, values)).collect();
        if let Some(&block) = self.merges.get(&(phase, from)) {
            return Target { block, arguments };
        }
        let (to, site) = (self.block(phase), builder.site_at.get(&from));
        let values: Values = if builder.is_merge[from] && site.is_none() {
            self.merges.insert((phase, from), to);
            vars.map(|var| (var, self.parameter(to, builder.play.tags[var.index()]))).collect()
        } else {
            vars.zip(std::mem::take(&mut arguments)).collect()
        };
        match site {
            Some(&site) => self.code.graph.blocks[to].end = self.enter_site(to, phase, site, values),
            None => self.pending.push(Pending { from, to, phase, values }),
        }
        Target { block: to, arguments }
    }

    fn enter_site(&mut self, block: BlockId, phase: Phase, site: usize, mut values: Values) -> End {
        let Site { contents, rules, .. } = &self.builder.sites[site];
        for rule in rules {
            rule.write(&mut self.code.graph, block, &mut values);
            if let Phase::Option(option) = phase {
                self.options[option].uses_heap |= rule.changes_heap();
            }
        }
        let of = |var: Var| value(Operand::Var(var), &values);
        let tallies: Vec<_> = contents.tallies.iter().map(|(var, factor)| (of(*var), factor)).collect();
        let mut operands: Vec<_> =
            (0..self.builder.columns).map(|column| self.reward(block, &tallies, column)).collect();
        for &(var, tags) in &contents.scalars {
            if tags.fixed().is_none() {
                operands.push(self.compute(block, Op::TagOf, &[of(var)], Tags::INT));
            }
            operands.push(of(var));
        }
        if !contents.objects.is_empty() {
            let roots: Vec<_> = contents.objects.iter().map(|&(var, _)| of(var)).collect();
            operands.push(self.compute(block, Op::Snapshot, &roots, Tags::INT));
        }
        let is_game = self.builder.settings.kind == foregone_lang::Kind::Impartial;
        let part = is_game && matches!(phase, Phase::Option(option) if self.options[option].part);
        self.edge(block, phase, Destination::Site { site: site as u32, part }, operands)
    }

    fn reward(&mut self, block: BlockId, tallies: &[(Operand, &Factor)], column: usize) -> Operand {
        let (graph, settings) = (&mut self.code.graph, self.builder.settings);
        let pool = settings.pool;
        let mut sum = None;
        for &(mut term, factor) in tallies.iter().filter(|(_, factor)| !factor[column].is_zero()) {
            let factor = &factor[column];
            if *factor != RBig::ONE {
                let factor =
                    if factor.is_int() { pool.integer(factor.numerator().clone()) } else { pool.ratio(factor) };
                term = combine(graph, block, IntOp::Multiply, [term, Operand::Const(factor)], settings);
            }
            sum = Some(sum.map_or(term, |sum| combine(graph, block, IntOp::Add, [sum, term], settings)));
        }
        sum.unwrap_or(Operand::int(0))
    }

    fn edge(&mut self, block: BlockId, phase: Phase, destination: Destination, mut operands: Vec<Operand>) -> End {
        let option = if let Phase::Option(option) = phase { Some(self.options[option]) } else { None };
        operands.insert(0, option.map_or(Operand::int(1), |option| option.weight));
        self.code.graph.perform(block, Op::Edge(destination), &operands);
        option.map_or(End::new(Exit::Done, &[], &[]), |option| End::jump(option.next, Vec::new()))
    }
}
