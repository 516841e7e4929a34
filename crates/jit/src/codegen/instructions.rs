//! One instruction at a time.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self as clif, InstBuilder};
use foregone_runtime::{IntOp, Tag, Tags, Value};
use foregone_specialise::Lesson;
use foregone_specialise::ir::{Instruction, Op, Operand};

use super::{Emitter, Variant, Words};
use crate::context::{self, ROUNDS_PER_POLL, Status};

impl Emitter<'_> {
    pub(super) fn has_tag(&mut self, operand: Operand, wanted: Tags) -> clif::Value {
        let (tag, possible) = (self.tag(operand), self.graph.tags_of(operand));
        let (one, condition) = match ((possible & wanted).fixed(), (possible - wanted).fixed()) {
            (Some(one), _) => (one, IntCC::Equal),
            (_, Some(other)) => (other, IntCC::NotEqual),
            _ => {
                // A shift looks only at the low bits of the tag, and not at a denominator above them.
                let set = self.constant(wanted.0.into());
                let shifted = self.builder.ins().ushr(set, tag);
                return self.builder.ins().band_imm_u(shifted, 1);
            }
        };
        let flag = self.builder.ins().icmp_imm_u(condition, tag, one as i64);
        self.builder.ins().uextend(I64, flag)
    }

    pub(super) fn instruction(&mut self, Instruction { to, op, operands }: &Instruction) {
        let Some(to) = *to else { return self.effect(*op, operands) };
        let bits = match *op {
            Op::Int(op, check) => {
                let fits = op != IntOp::FloorDivide && self.bounds(Operand::Var(to)).is_some();
                self.integer(op, check.filter(|_| !fits), operands[0], operands[1])
            }
            Op::Is(tags) => self.has_tag(operands[0], tags),
            Op::IsKind(kind) => self.is_kind(operands[0], kind),
            Op::Same => {
                let words =
                    [self.tag(operands[0]), self.tag(operands[1]), self.bits(operands[0]), self.bits(operands[1])];
                let mut same = self.builder.ins().icmp(IntCC::Equal, words[2], words[3]);
                if (self.graph.tags_of(operands[0]) | self.graph.tags_of(operands[1])).fixed().is_none() {
                    let tags = self.builder.ins().icmp(IntCC::Equal, words[0], words[1]);
                    same = self.builder.ins().band(same, tags);
                }
                self.builder.ins().uextend(I64, same)
            }
            Op::Select => {
                let [condition, a, b] = [0, 1, 2].map(|index| self.bits(operands[index]));
                let bits = self.builder.ins().select(condition, a, b);
                return self.define(to, bits, |emitter| {
                    let (a, b) = (emitter.tag(operands[1]), emitter.tag(operands[2]));
                    emitter.builder.ins().select(condition, a, b)
                });
            }
            Op::Small(lesson) => {
                let (tag, bits) = (self.tag(operands[0]), self.bits(operands[0]));
                let big = self.builder.ins().icmp_imm_u(IntCC::Equal, tag, Tag::Big as i64);
                self.exit_if(big, true, self.status(lesson));
                return self.define(to, bits, |_| tag);
            }
            Op::Compose => {
                let (tag, bits) = (self.bits(operands[0]), self.bits(operands[1]));
                return self.define(to, bits, |_| tag);
            }
            Op::Veil => self.bits(operands[0]),
            Op::TagOf => self.tag(operands[0]),
            Op::Call(primitive) => {
                let values = self.pass(operands);
                self.call_with(context::primitive, primitive as u64, operands.len() as u64);
                return self.load_value(to, values, 0);
            }
            Op::Recall => {
                let (values, call) = (self.pass(&[]), self.bits(operands[0]));
                self.call(context::recall, call, call);
                return self.load_value(to, values, 0);
            }
            Op::Freeze => {
                let values = self.pass(operands);
                self.call_with(context::freeze, 0, 0);
                return self.load_value(to, values, 0);
            }
            Op::Restored(index) => {
                let values = self.pass(&[]);
                return self.load_value(to, values, index as usize);
            }
            Op::Snapshot => {
                self.pass(operands);
                self.call_with(context::snapshot, operands.len() as u64, 0)
            }
            Op::Random => {
                let bits = self.random(operands[0]);
                return self.define(to, bits, |emitter| emitter.constant(Value::inexact(0.0).tag));
            }
            Op::Tired => {
                let strength = self.builder.use_var(self.strength);
                let strength = self.builder.ins().iadd_imm_s(strength, -1);
                self.builder.def_var(self.strength, strength);
                let tired = self.builder.ins().icmp_imm_s(IntCC::SignedLessThanOrEqual, strength, 0);
                self.builder.ins().uextend(I64, tired)
            }
            Op::Load(_) => return self.load_item(to, operands[0], operands[1]),
            Op::Len(_) => self.len(operands[0]),
            Op::New(kind, _) => self.new_object(kind, operands),
            Op::Seal(_) => self.seal(operands[0]),
            _ => unreachable!("{op:?} has no result"),
        };
        self.words[to.index()] = Some(Words { tag: None, bits });
    }

    fn effect(&mut self, op: Op, operands: &[Operand]) {
        match op {
            Op::Guard(_) if self.bounds(operands[0]).is_some_and(|(low, _)| low > 0) => {}
            Op::Guard(lesson) => {
                let holds = self.bits(operands[0]);
                self.exit_if(holds, false, self.status(lesson));
            }
            Op::Poll(lesson) => self.poll(lesson),
            Op::Store(_) => self.store_item(operands[0], operands[1], operands[2]),
            Op::Push(_) => self.push(operands[0], operands[1]),
            Op::Truncate(_) => self.truncate(operands[0], operands[1]),
            Op::Rearrange(_, how) => {
                self.changing(operands[0], false);
                self.pass(operands);
                self.call_with(context::rearrange, how as u64, operands.len() as u64);
            }
            Op::Label(label) if self.plan.variant == Variant::Describing => {
                self.pass(operands);
                self.call_with(context::label, label.into(), 0);
            }
            Op::Remember => {
                self.pass(operands);
                self.call_with(context::remember, 0, 0);
            }
            Op::Label(_) => {}
            Op::Begin => {
                let node = self.bits(operands[0]);
                self.builder.def_var(self.node, node);
                if let Some(endings) = self.endings {
                    self.begin_endings(endings, operands[0]);
                }
            }
            Op::Mark => _ = self.call_with(context::mark, 0, 0),
            Op::Undo => _ = self.call_with(context::undo, 0, 0),
            Op::Restore(roots) => {
                let (snapshot, roots) = (self.bits(operands[0]), self.constant(roots.into()));
                self.call(context::restore, snapshot, roots);
            }
            Op::Edge(destination) => self.edge(destination, operands),
            _ => unreachable!("{op:?} has a result"),
        }
    }

    fn poll(&mut self, long_loop: Option<Lesson>) {
        let fuel = self.builder.use_var(self.fuel);
        let fuel = self.builder.ins().iadd_imm_s(fuel, -1);
        self.builder.def_var(self.fuel, fuel);
        let empty = self.builder.ins().icmp_imm_u(IntCC::Equal, fuel, 0);
        if self.plan.variant.declines() {
            // Even a cold call would cost the loop its registers.
            return self.exit_if(empty, true, Status::DECLINED);
        }
        self.rarely(empty, |emitter| {
            let status = emitter.call_with(context::poll, long_loop.map_or(0, |lesson| emitter.status(lesson).0), 0);
            let (stop, next) = (emitter.cold_block(), emitter.cold_block());
            emitter.builder.ins().brif(status, stop, &[], next, &[]);
            emitter.builder.switch_to_block(stop);
            emitter.builder.ins().return_(&[status]);
            emitter.builder.switch_to_block(next);
            let fuel = emitter.constant(ROUNDS_PER_POLL as u64);
            emitter.builder.def_var(emitter.fuel, fuel);
        });
    }
}
