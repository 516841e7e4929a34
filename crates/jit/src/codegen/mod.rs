//! The code of a site as a Cranelift function.
//!
//! A value is two words, but a tag that its type fixes is never carried around.

mod edges;
mod endings;
mod heap;
mod instructions;
mod integers;
mod random;

use std::mem::offset_of;

use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self as clif, AbiParam, BlockArg, InstBuilder, MemFlagsData, SigRef, Signature};
use cranelift_codegen::isa::TargetIsa;
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext, Variable};
use foregone_reduce::{Bounds, Code};
use foregone_runtime::Value;
use foregone_specialise::Lesson;
use foregone_specialise::ir::{BlockId, End, Exit, Graph, Operand, Target, Var};

use crate::build::Build;
use crate::context::{Context, Helper, ROUNDS_PER_POLL, Status};
use crate::layout::Layout;

const MEMORY: MemFlagsData = MemFlagsData::trusted();
/// The rounds of all its loops after which a short cut gives up. It never polls.
const SHORT_CUT_ROUNDS: u64 = 1 << 20;

/// What a function does with its edges.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Variant {
    Solving,
    /// Also records their labels.
    Describing,
    /// Looks up their nimbers, and marks those of the options.
    Marking,
    /// Finds the best of those that end the play.
    Ending,
    /// Gives their rewards as doubles.
    Simulating,
}

impl Variant {
    /// Whether it is a short cut, which leaves all that is unusual to [`Self::Solving`].
    fn declines(self) -> bool {
        matches!(self, Self::Marking | Self::Ending)
    }
}

pub(crate) struct Plan<'a> {
    pub(crate) build: &'a Build,
    pub(crate) layout: &'a Layout,
    pub(crate) variant: Variant,
    pub(crate) lessons: &'a [Lesson],
    pub(crate) isa: &'a dyn TargetIsa,
}

/// Takes words, and gives one.
pub(crate) fn signature(isa: &dyn TargetIsa, words: usize) -> Signature {
    Signature {
        params: vec![AbiParam::new(I64); words],
        returns: vec![AbiParam::new(I64)],
        call_conv: isa.default_call_conv(),
    }
}

#[derive(Clone, Copy)]
struct Words {
    /// `None` where the variable's tags fix it.
    tag: Option<clif::Value>,
    bits: clif::Value,
}

struct Emitter<'a> {
    plan: &'a Plan<'a>,
    graph: &'a Graph,
    /// `None` for the start.
    site: Option<usize>,
    builder: FunctionBuilder<'a>,
    helper: SigRef,
    context: clif::Value,
    /// The words of the state's key.
    key: Vec<clif::Value>,
    words: Vec<Option<Words>>,
    blocks: Vec<Option<clif::Block>>,
    /// The blocks that only return a status.
    exits: Vec<(Status, clif::Block)>,
    bounds: Bounds,
    current: BlockId,
    in_option: bool,
    out: Variable,
    node: Variable,
    /// Rounds until the next poll, and until the next forced step.
    fuel: Variable,
    strength: Variable,
    nimbers: Option<edges::Nimbers>,
    endings: Option<endings::Endings>,
}

pub(crate) fn function(plan: &Plan, code: &Code, site: Option<usize>) -> clif::Function {
    let mut function = clif::Function::with_name_signature(clif::UserFuncName::default(), signature(plan.isa, 2));
    let mut scratch = FunctionBuilderContext::new();
    let mut builder = FunctionBuilder::new(&mut function, &mut scratch);
    let entry = builder.create_block();
    builder.append_block_params_for_function_params(entry);
    builder.switch_to_block(entry);
    builder.seal_block(entry);
    let (context, input) = (builder.block_params(entry)[0], builder.block_params(entry)[1]);
    let [out, node, fuel, strength] = [(); 4].map(|()| builder.declare_var(I64));
    let graph = &code.graph;
    let fields = site.map(|site| plan.layout.bounds(site)).unwrap_or_default();
    let mut emitter = Emitter {
        plan,
        graph,
        site,
        helper: builder.import_signature(signature(plan.isa, 3)),
        builder,
        context,
        key: Vec::new(),
        words: vec![None; graph.tags.len()],
        blocks: vec![None; graph.blocks.len()],
        exits: Vec::new(),
        bounds: Bounds::new(graph, &fields, &plan.build.pool),
        current: 0,
        in_option: false,
        out,
        node,
        fuel,
        strength,
        nimbers: None,
        endings: None,
    };
    emitter.begin(input);
    emitter.body(code);
    for (status, block) in std::mem::take(&mut emitter.exits) {
        // The edges of an abandoned state are of no use, so `out` is left as it was.
        emitter.builder.switch_to_block(block);
        let status = emitter.constant(status.0);
        emitter.builder.ins().return_(&[status]);
    }
    emitter.builder.seal_all_blocks();
    emitter.builder.finalize(plan.isa.frontend_config());
    function
}

impl Emitter<'_> {
    fn begin(&mut self, input: clif::Value) {
        let (out, zero, rounds) =
            (self.field(offset_of!(Context, out)), self.constant(0), self.constant(ROUNDS_PER_POLL as u64));
        for (variable, value) in [(self.out, out), (self.node, zero), (self.fuel, rounds), (self.strength, rounds)] {
            self.builder.def_var(variable, value);
        }
        if self.plan.variant.declines() {
            let fuel = self.constant(SHORT_CUT_ROUNDS);
            self.builder.def_var(self.fuel, fuel);
        }
        match self.plan.variant {
            Variant::Marking => self.begin_marking(),
            Variant::Ending => self.declare_endings(),
            _ => {}
        }
        match self.site {
            Some(site) => self.unpack_key(site, input),
            None => {
                for (index, &parameter) in self.graph.blocks[0].parameters.iter().enumerate() {
                    self.load_value(parameter, input, index);
                }
            }
        }
    }

    fn body(&mut self, code: &Code) {
        let order = self.graph.order();
        let mut entries = vec![0; self.graph.blocks.len()];
        order.iter().flat_map(|&block| self.graph.blocks[block].end.successors()).for_each(|next| entries[next] += 1);
        for first in order {
            match self.blocks[first] {
                Some(block) => self.builder.switch_to_block(block),
                None if first == 0 => {}
                None => continue,
            }
            // A block that only a jump leads to goes on in the same Cranelift block.
            let mut id = first;
            loop {
                let block = &self.graph.blocks[id];
                (self.current, self.in_option) = (id, code.in_option[id]);
                block.code.iter().for_each(|instruction| self.instruction(instruction));
                match &block.end.targets[..] {
                    [next] if entries[next.block] == 1 && next.arguments.is_empty() => id = next.block,
                    _ => break self.end(&block.end),
                }
            }
        }
    }

    fn constant(&mut self, word: u64) -> clif::Value {
        self.builder.ins().iconst(I64, word as i64)
    }

    fn load(&mut self, base: clif::Value, offset: usize) -> clif::Value {
        self.builder.ins().load(I64, MEMORY, base, offset as i32)
    }

    fn store(&mut self, value: clif::Value, base: clif::Value, offset: usize) {
        self.builder.ins().store(MEMORY, value, base, offset as i32);
    }

    fn field(&mut self, offset: usize) -> clif::Value {
        self.load(self.context, offset)
    }

    fn bits(&mut self, operand: Operand) -> clif::Value {
        match operand {
            Operand::Const(value) => self.constant(value.bits),
            Operand::Var(var) => self.words[var.index()].expect("a definition dominates its uses").bits,
        }
    }

    fn tag(&mut self, operand: Operand) -> clif::Value {
        match (operand, self.graph.tags_of(operand).fixed()) {
            (Operand::Const(value), _) => self.constant(value.tag),
            (_, Some(tag)) => self.constant(tag as u64),
            (Operand::Var(var), None) => self.words[var.index()].and_then(|words| words.tag).expect("its tag varies"),
        }
    }

    fn bounds(&self, operand: Operand) -> Option<(i64, i64)> {
        self.bounds.of(operand, self.current)
    }

    fn varies(&self, var: Var) -> bool {
        self.graph.tags[var.index()].fixed().is_none()
    }

    /// `tag` is asked for only if it varies.
    fn define(&mut self, var: Var, bits: clif::Value, tag: impl FnOnce(&mut Self) -> clif::Value) {
        let tag = self.varies(var).then(|| tag(self));
        self.words[var.index()] = Some(Words { tag, bits });
    }

    fn load_value(&mut self, var: Var, values: clif::Value, index: usize) {
        let bits = self.load(values, index * size_of::<Value>() + offset_of!(Value, bits));
        self.define(var, bits, |emitter| emitter.load(values, index * size_of::<Value>()));
    }

    fn store_values(&mut self, operands: &[Operand], values: clif::Value) {
        for (index, &operand) in operands.iter().enumerate() {
            let (tag, bits) = (self.tag(operand), self.bits(operand));
            self.store(tag, values, index * size_of::<Value>());
            self.store(bits, values, index * size_of::<Value>() + offset_of!(Value, bits));
        }
    }

    /// Puts `operands` where a helper finds them, and returns that place.
    fn pass(&mut self, operands: &[Operand]) -> clif::Value {
        let values = self.field(offset_of!(Context, values));
        self.store_values(operands, values);
        values
    }

    fn call(&mut self, helper: Helper, a: clif::Value, b: clif::Value) -> clif::Value {
        let address = self.constant(helper as usize as u64);
        let call = self.builder.ins().call_indirect(self.helper, address, &[self.context, a, b]);
        self.builder.inst_results(call)[0]
    }

    fn call_with(&mut self, helper: Helper, a: u64, b: u64) -> clif::Value {
        let (a, b) = (self.constant(a), self.constant(b));
        self.call(helper, a, b)
    }

    fn status(&self, lesson: Lesson) -> Status {
        Status(
            Status::FIRST_LESSON.0
                + self.plan.lessons.iter().position(|&known| known == lesson).unwrap_or_default() as u64,
        )
    }

    fn cold_block(&mut self) -> clif::Block {
        let block = self.builder.create_block();
        self.builder.set_cold_block(block);
        block
    }

    /// Goes to `block` if `condition` is `when`, and on in a new block otherwise.
    fn leave_if(&mut self, condition: clif::Value, when: bool, block: clif::Block) {
        let next = self.builder.create_block();
        let (then, otherwise) = if when { (block, next) } else { (next, block) };
        self.builder.ins().brif(condition, then, &[], otherwise, &[]);
        self.builder.switch_to_block(next);
        self.builder.seal_block(next);
    }

    fn exit_if(&mut self, condition: clif::Value, when: bool, status: Status) {
        let known = self.exits.iter().find(|(other, _)| *other == status).map(|&(_, block)| block);
        let block = known.unwrap_or_else(|| {
            let block = self.cold_block();
            self.exits.push((status, block));
            block
        });
        self.leave_if(condition, when, block);
    }

    /// Runs `action` out of line if `condition` holds.
    fn rarely(&mut self, condition: clif::Value, action: impl FnOnce(&mut Self)) {
        let (aside, next) = (self.cold_block(), self.builder.create_block());
        self.builder.ins().brif(condition, aside, &[], next, &[]);
        self.builder.switch_to_block(aside);
        self.builder.seal_block(aside);
        action(self);
        self.builder.ins().jump(next, &[]);
        self.builder.switch_to_block(next);
        self.builder.seal_block(next);
    }

    fn target(&mut self, target: &Target) -> (clif::Block, Vec<BlockArg>) {
        let block = self.block(target.block);
        let mut arguments = Vec::new();
        for (&parameter, &argument) in self.graph.blocks[target.block].parameters.iter().zip(&target.arguments) {
            if self.varies(parameter) {
                arguments.push(self.tag(argument).into());
            }
            arguments.push(self.bits(argument).into());
        }
        (block, arguments)
    }

    fn block(&mut self, id: BlockId) -> clif::Block {
        if let Some(block) = self.blocks[id] {
            return block;
        }
        let block = self.builder.create_block();
        if matches!(self.graph.blocks[id].end.exit, Exit::Learn(_) | Exit::Unreachable) {
            self.builder.set_cold_block(block);
        }
        for &parameter in &self.graph.blocks[id].parameters {
            let tag = self.varies(parameter).then(|| self.builder.append_block_param(block, I64));
            self.words[parameter.index()] = Some(Words { tag, bits: self.builder.append_block_param(block, I64) });
        }
        *self.blocks[id].insert(block)
    }

    fn end(&mut self, End { exit, operands, targets }: &End) {
        let status = match *exit {
            Exit::Jump => {
                let (block, arguments) = self.target(&targets[0]);
                self.builder.ins().jump(block, &arguments);
                return;
            }
            Exit::Branch => {
                let (condition, then, otherwise) =
                    (self.bits(operands[0]), self.target(&targets[0]), self.target(&targets[1]));
                self.builder.ins().brif(condition, then.0, &then.1, otherwise.0, &otherwise.1);
                return;
            }
            Exit::Done if let Some(endings) = self.endings => self.report_endings(endings),
            Exit::Done => {
                let out = self.builder.use_var(self.out);
                self.store(out, self.context, offset_of!(Context, out));
                self.builder.use_var(self.node)
            }
            Exit::Learn(lesson) => {
                let own = if let Lesson::Result(foregone_specialise::Form::Tuple(len)) = lesson { len } else { 0 };
                let detail = self.bits(operands.first().copied().unwrap_or(Operand::int(own.into())));
                self.store(detail, self.context, offset_of!(Context, detail));
                self.constant(self.status(lesson).0)
            }
            _ => self.constant(Status::UNREACHABLE.0),
        };
        self.builder.ins().return_(&[status]);
    }
}
