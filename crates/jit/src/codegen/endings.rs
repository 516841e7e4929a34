//! Values a choice whose options all end the play, without writing its edges.
//!
//! It looks at every option: stopping at the first that is good enough costs more, in wrongly predicted branches.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{InstBuilder, Value};
use cranelift_frontend::Variable;
use foregone_runtime::Tags;
use foregone_solve::Node;
use foregone_specialise::ir::Operand;

use super::Emitter;
use crate::context::{Context, Status};

/// A minimiser's scores have all their bits flipped, which reverses their order. So more is always better.
#[derive(Clone, Copy)]
pub(super) struct Endings {
    flip: Variable,
    best: Variable,
    options: Variable,
}

impl Emitter<'_> {
    pub(super) fn declare_endings(&mut self) {
        let [flip, best, options] = [0, i64::MIN, 0].map(|first| {
            let (variable, first) = (self.builder.declare_var(I64), self.constant(first as u64));
            self.builder.def_var(variable, first);
            variable
        });
        self.endings = Some(Endings { flip, best, options });
    }

    pub(super) fn begin_endings(&mut self, endings: Endings, node: Operand) {
        let flip = match node.constant() {
            Some(node) => self.constant(if node.bits == Node::Min as u64 { u64::MAX } else { 0 }),
            None => {
                let node = self.bits(node);
                let minimises = self.builder.ins().icmp_imm_u(IntCC::Equal, node, Node::Min as i64);
                self.builder.ins().bmask(I64, minimises)
            }
        };
        self.builder.def_var(endings.flip, flip);
    }

    /// Takes in an option that ends the play with `score`.
    pub(super) fn ending(&mut self, endings: Endings, score: Operand) {
        if !self.graph.tags_of(score).within(Tags::WORD) {
            let is_word = self.has_tag(score, Tags::WORD);
            self.exit_if(is_word, false, Status::DECLINED);
        }
        let (score, [flip, best, options]) = (self.bits(score), self.read_endings(endings));
        let score = self.builder.ins().bxor(score, flip);
        let (best, options) = (self.builder.ins().smax(best, score), self.builder.ins().iadd_imm_u(options, 1));
        self.builder.def_var(endings.best, best);
        self.builder.def_var(endings.options, options);
    }

    /// Leaves the best score and the number of options in the context, and gives the status to return.
    pub(super) fn report_endings(&mut self, endings: Endings) -> Value {
        let [flip, best, options] = self.read_endings(endings);
        let best = self.builder.ins().bxor(best, flip);
        self.store(best, self.context, offset_of!(Context, detail));
        self.store(options, self.context, offset_of!(Context, endings));
        self.builder.use_var(self.node)
    }

    fn read_endings(&mut self, Endings { flip, best, options }: Endings) -> [Value; 3] {
        [flip, best, options].map(|variable| self.builder.use_var(variable))
    }
}
