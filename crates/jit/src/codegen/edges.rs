//! Keys and edges.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F64, I8, I64};
use cranelift_codegen::ir::{InstBuilder, MemFlagsData, Value};
use cranelift_frontend::Variable;
use foregone_runtime::Tags;
use foregone_solve::{Number, Step};
use foregone_specialise::ir::{Destination, Operand};

use super::{Emitter, MEMORY, Variant, Words};
use crate::context::{self, Context, Status};
use crate::layout::Placement;

/// What marking nimbers needs at hand.
#[derive(Clone, Copy)]
pub(super) struct Nimbers {
    known: Value,
    known_len: Value,
    seen: Value,
    seen_len: Value,
    /// Of the parts of the current option so far.
    sum: Variable,
}

impl Emitter<'_> {
    pub(super) fn unpack_key(&mut self, site: usize, key: Value) {
        let layout = self.plan.layout;
        self.key = (0..layout.words).map(|word| self.load(key, word * size_of::<u64>())).collect();
        for (&parameter, placement) in self.graph.blocks[0].parameters.iter().zip(&layout.placements[site]) {
            let mut bits = self.key[placement.word];
            if placement.flipped {
                bits = self.builder.ins().bnot(bits);
            }
            bits = self.builder.ins().ushr_imm_u(bits, i64::from(placement.shift));
            if placement.shift + placement.width != 64 || placement.width == 0 {
                bits = self.builder.ins().band_imm_u(bits, placement.mask() as i64);
            }
            bits = self.builder.ins().iadd_imm_s(bits, placement.low);
            self.words[parameter.index()] = Some(Words { tag: None, bits });
        }
    }

    /// Whether `field` is what the current state has in the same place.
    fn is_unchanged(&self, placement: Placement, field: Operand) -> bool {
        let Some(site) = self.site else { return false };
        let mut own = self.graph.blocks[0].parameters.iter().zip(&self.plan.layout.placements[site]);
        own.any(|(&parameter, &own)| own == placement && field == Operand::Var(parameter))
    }

    fn pack_key(&mut self, site: usize, fields: &[Operand]) -> Vec<Value> {
        let layout = self.plan.layout;
        let (mut fixed, mut kept) = (vec![0; layout.words], vec![0; layout.words]);
        let (mut parts, mut misfits) = (vec![Vec::new(); layout.words], Vec::new());
        fixed[layout.tag.word] = layout.tag.write(site as i64);
        for (&placement, &field) in layout.placements[site].iter().zip(fields) {
            match field.constant().map(|value| value.bits as i64) {
                Some(value) if placement.fits(value) => fixed[placement.word] |= placement.write(value),
                _ if self.is_unchanged(placement, field) => {
                    kept[placement.word] |= placement.mask().wrapping_shl(placement.shift)
                }
                _ => {
                    let bits = self.bits(field);
                    let offset = self.builder.ins().iadd_imm_s(bits, placement.low.wrapping_neg());
                    let fits = self
                        .bounds(field)
                        .zip(placement.bounds())
                        .is_some_and(|(own, room)| room.0 <= own.0 && own.1 <= room.1);
                    // A lone field that doesn't fit is a key past the known nimbers, which is checked anyway.
                    let is_checked = self.nimbers.is_some() && layout.is_plain();
                    if placement.width < 64 && !fits && !is_checked {
                        misfits.push(self.builder.ins().ushr_imm_u(offset, i64::from(placement.width)));
                    }
                    // The parts are joined by exclusive or, so flipping one is a change to the constant.
                    fixed[placement.word] |= placement.write(placement.low);
                    parts[placement.word].push(self.builder.ins().ishl_imm_u(offset, i64::from(placement.shift)));
                }
            }
        }
        if let Some(misfit) = misfits.into_iter().reduce(|a, b| self.builder.ins().bor(a, b)) {
            self.leave_if_outgrown(misfit, site, fields);
        }
        let words = (0..layout.words).map(|word| {
            let mut key = self.constant(fixed[word]);
            if kept[word] != 0 {
                let unchanged = self.builder.ins().band_imm_u(self.key[word], kept[word] as i64);
                key = self.builder.ins().bxor(unchanged, key);
            }
            parts[word].iter().fold(key, |key, &part| self.builder.ins().bxor(key, part))
        });
        words.collect()
    }

    fn leave_if_outgrown(&mut self, misfit: Value, site: usize, fields: &[Operand]) {
        if self.plan.variant == Variant::Marking {
            return self.exit_if(misfit, true, Status::DECLINED);
        }
        let (outgrown, next) = (self.cold_block(), self.builder.create_block());
        self.builder.ins().brif(misfit, outgrown, &[], next, &[]);
        self.builder.switch_to_block(outgrown);
        let values = self.pass(&[]);
        for (index, &field) in fields.iter().enumerate() {
            let bits = self.bits(field);
            self.store(
                bits,
                values,
                index * size_of::<foregone_runtime::Value>() + offset_of!(foregone_runtime::Value, bits),
            );
        }
        let (site, status) = (self.constant(site as u64), self.constant(Status::OUTGROWN.0));
        self.store(site, self.context, offset_of!(Context, detail));
        self.builder.ins().return_(&[status]);
        self.builder.switch_to_block(next);
        self.builder.seal_block(next);
    }

    /// A weight or a reward, as the word of a [`Number`].
    fn number(&mut self, operand: Operand) -> Value {
        let (tags, tag, bits) = (self.graph.tags_of(operand), self.tag(operand), self.bits(operand));
        match operand.constant() {
            _ if self.plan.variant == Variant::Simulating && tags.within(Tags::WORD) => {
                let double = self.builder.ins().fcvt_from_sint(F64, bits);
                return self.builder.ins().bitcast(I64, MemFlagsData::new(), double);
            }
            _ if self.plan.variant == Variant::Simulating => return self.call(context::to_double, tag, bits),
            Some(value) => return self.constant(context::number(value, &self.plan.build.pool).word()),
            // Known bounds are within those of a small number.
            None if self.bounds(operand).is_some() => return bits,
            None if !tags.meets(Tags::WORD) => return self.call(context::to_number, tag, bits),
            None => {}
        }
        let moved = self.builder.ins().iadd_imm_s(bits, Number::SMALL.end);
        let mut other = self.builder.ins().icmp_imm_s(IntCC::SignedLessThan, moved, 0);
        if !tags.within(Tags::WORD) {
            let is_other = self.has_tag(operand, tags - Tags::WORD);
            let is_other = self.builder.ins().ireduce(I8, is_other);
            other = self.builder.ins().bor(other, is_other);
        }
        let number = self.builder.declare_var(I64);
        self.builder.def_var(number, bits);
        self.rarely(other, |emitter| {
            let handle = emitter.call(context::to_number, tag, bits);
            emitter.builder.def_var(number, handle);
        });
        self.builder.use_var(number)
    }

    pub(super) fn edge(&mut self, destination: Destination, operands: &[Operand]) {
        let (numbers, fields) = operands.split_at(1 + self.plan.build.machine.columns);
        if let Some(endings) = self.endings {
            if let Destination::Return = destination {
                return self.ending(endings, numbers[1]);
            }
            let zero = self.constant(0);
            return self.exit_if(zero, false, Status::DECLINED);
        }
        let (step, key) = match destination {
            Destination::Site { site, part } => {
                (if part { Step::Part } else { Step::Goto }, self.pack_key(site as usize, fields))
            }
            Destination::Return => (Step::Return, Vec::new()),
            Destination::Reject => (Step::Reject, Vec::new()),
            Destination::Fault(fault) => (Step::Fault, vec![self.constant(fault.into())]),
        };
        if let Some(nimbers) = self.nimbers {
            return self.mark(nimbers, step, numbers[0], key.first().copied());
        }
        let stride = 1 + numbers.len() + self.plan.layout.words;
        let bytes = (stride * size_of::<u64>()) as i64;
        let mut words = vec![self.constant(step as u64)];
        words.extend(numbers.iter().map(|&number| self.number(number)).collect::<Vec<_>>());
        words.extend(key);
        words.resize(stride, self.constant(0));

        let (out, end) = (self.builder.use_var(self.out), self.field(offset_of!(Context, out_end)));
        let after = self.builder.ins().iadd_imm_u(out, bytes);
        let full = self.builder.ins().icmp(IntCC::UnsignedGreaterThan, after, end);
        self.rarely(full, |emitter| {
            emitter.store(out, emitter.context, offset_of!(Context, out));
            let grown = emitter.call_with(context::grow_edges, stride as u64, 0);
            emitter.exit_if(grown, false, Status::BUDGET);
            let out = emitter.field(offset_of!(Context, out));
            emitter.builder.def_var(emitter.out, out);
        });
        let out = self.builder.use_var(self.out);
        words.into_iter().enumerate().for_each(|(index, word)| self.store(word, out, index * size_of::<u64>()));
        let after = self.builder.ins().iadd_imm_u(out, bytes);
        self.builder.def_var(self.out, after);
        if self.plan.variant == Variant::Describing {
            self.call_with(context::note_edge, 0, 0);
        }
    }

    pub(super) fn begin_marking(&mut self) {
        let offsets = [
            offset_of!(Context, known),
            offset_of!(Context, known_len),
            offset_of!(Context, seen),
            offset_of!(Context, detail),
        ];
        let [known, known_len, seen, seen_len] = offsets.map(|offset| self.field(offset));
        let (sum, zero) = (self.builder.declare_var(I64), self.constant(0));
        self.builder.def_var(sum, zero);
        self.nimbers = Some(Nimbers { known, known_len, seen, seen_len, sum });
    }

    fn mark(&mut self, nimbers: Nimbers, step: Step, copies: Operand, key: Option<Value>) {
        let (sum, zero) = (self.builder.use_var(nimbers.sum), self.constant(0));
        let sum = match (step, key) {
            (Step::Part, Some(key)) => {
                let listed = self.builder.ins().icmp(IntCC::UnsignedLessThan, key, nimbers.known_len);
                self.exit_if(listed, false, Status::DECLINED);
                let offset = self.builder.ins().ishl_imm_u(key, 2);
                let address = self.builder.ins().iadd(nimbers.known, offset);
                let mut nimber = self.builder.ins().uload32(MEMORY, address, 0);
                let known = self.builder.ins().icmp(IntCC::UnsignedLessThan, nimber, nimbers.seen_len);
                self.exit_if(known, false, Status::DECLINED);
                if copies != Operand::int(1) {
                    let copies = self.bits(copies);
                    let odd = self.builder.ins().band_imm_u(copies, 1);
                    nimber = self.builder.ins().imul(nimber, odd);
                }
                self.builder.ins().bxor(sum, nimber)
            }
            // The sum is below the length of `seen`, a power of two, because each of its parts is.
            (Step::Return, _) => {
                let (address, one) = (self.builder.ins().iadd(nimbers.seen, sum), self.builder.ins().iconst(I8, 1));
                self.store(one, address, 0);
                zero
            }
            _ => {
                self.exit_if(zero, false, Status::DECLINED);
                zero
            }
        };
        self.builder.def_var(nimbers.sum, sum);
    }
}
