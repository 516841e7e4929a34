//! Random numbers for simulations, by Wang Yi's wyrand.

use std::mem::offset_of;

use cranelift_codegen::ir::types::{F64, I64};
use cranelift_codegen::ir::{InstBuilder, MemFlagsData, Value};
use foregone_specialise::ir::Operand;

use super::Emitter;
use crate::context::Context;

const STEP: u64 = 0x2d35_8dcc_aa6c_78a5;
const MIX: u64 = 0x8bb8_4b93_962e_acc9;

impl Emitter<'_> {
    /// A whole number below `bound`, with a bias of at most `bound / 2^64`. For 0, the bits of a double from 0 to 1.
    pub(super) fn random(&mut self, bound: Operand) -> Value {
        let state = self.field(offset_of!(Context, random));
        let state = self.builder.ins().iadd_imm_s(state, STEP as i64);
        self.store(state, self.context, offset_of!(Context, random));
        let mixed = self.builder.ins().bxor_imm_s(state, MIX as i64);
        let (low, high) = (self.builder.ins().imul(state, mixed), self.builder.ins().umulhi(state, mixed));
        let word = self.builder.ins().bxor(low, high);
        if bound != Operand::int(0) {
            let bound = self.bits(bound);
            return self.builder.ins().umulhi(word, bound);
        }
        let whole = self.builder.ins().ushr_imm_u(word, i64::from(64 - f64::MANTISSA_DIGITS));
        let (whole, unit) =
            (self.builder.ins().fcvt_from_sint(F64, whole), self.builder.ins().f64const(f64::EPSILON / 2.0));
        let double = self.builder.ins().fmul(whole, unit);
        self.builder.ins().bitcast(I64, MemFlagsData::new(), double)
    }
}
