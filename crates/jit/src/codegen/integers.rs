//! Operations on words, with Python's rounding.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{InstBuilder, Value};
use foregone_runtime::IntOp;
use foregone_specialise::Lesson;
use foregone_specialise::ir::Operand;

use super::Emitter;

impl Emitter<'_> {
    pub(super) fn integer(&mut self, op: IntOp, check: Option<Lesson>, left: Operand, right: Operand) -> Value {
        let (a, b, known) = (self.bits(left), self.bits(right), right.constant().map(|value| value.bits as i64));
        let (own, other) = (self.bounds(left), self.bounds(right));
        let is_natural = own.is_some_and(|(low, _)| low >= 0) && other.is_some_and(|(low, _)| low > 0);
        let is_short = other.is_some_and(|(low, high)| low >= 0 && high < 64);
        let ins = self.builder.ins();
        let (result, overflow) = match op {
            IntOp::Add if check.is_some() => ins.sadd_overflow(a, b),
            IntOp::Subtract if check.is_some() => ins.ssub_overflow(a, b),
            IntOp::Multiply if check.is_some() => ins.smul_overflow(a, b),
            IntOp::Modulo if is_natural => return ins.urem(a, b),
            IntOp::FloorDivide if is_natural => return ins.udiv(a, b),
            IntOp::ShiftRight if is_short => return ins.sshr(a, b),
            IntOp::ShiftLeft => return self.shift_left(a, b, is_short, check),
            IntOp::FloorDivide => return self.floor_divide(a, b, known, check),
            _ => return self.unchecked(op, a, b, known),
        };
        check.into_iter().for_each(|lesson| self.exit_if(overflow, true, self.status(lesson)));
        result
    }

    fn unchecked(&mut self, op: IntOp, a: Value, b: Value, known: Option<i64>) -> Value {
        let ins = self.builder.ins();
        let condition = match op {
            IntOp::Add => return ins.iadd(a, b),
            IntOp::Subtract => return ins.isub(a, b),
            IntOp::Multiply => return ins.imul(a, b),
            IntOp::And => return ins.band(a, b),
            IntOp::Or => return ins.bor(a, b),
            IntOp::Xor => return ins.bxor(a, b),
            IntOp::Min => return ins.smin(a, b),
            IntOp::Max => return ins.smax(a, b),
            IntOp::CountOnes => return ins.popcnt(a),
            IntOp::TrailingZeros => return ins.ctz(a),
            IntOp::LeadingZeros => return ins.clz(a),
            IntOp::ShiftRight => {
                let most = ins.iconst(I64, 63);
                let count = self.builder.ins().umin(b, most);
                return self.builder.ins().sshr(a, count);
            }
            IntOp::Modulo => {
                let rest = ins.srem(a, b);
                let wrong = self.has_wrong_sign(rest, b, known);
                let correction = self.builder.ins().band(wrong, b);
                return self.builder.ins().iadd(rest, correction);
            }
            IntOp::Equal => IntCC::Equal,
            IntOp::NotEqual => IntCC::NotEqual,
            IntOp::Less => IntCC::SignedLessThan,
            IntOp::LessOrEqual => IntCC::SignedLessThanOrEqual,
            IntOp::Below => IntCC::UnsignedLessThan,
            IntOp::ShiftLeft | IntOp::FloorDivide => unreachable!("these can overflow"),
        };
        let flag = ins.icmp(condition, a, b);
        self.builder.ins().uextend(I64, flag)
    }

    /// -1 if a remainder is not zero and has another sign than the divisor, else 0.
    fn has_wrong_sign(&mut self, rest: Value, divisor: Value, known: Option<i64>) -> Value {
        if known.is_some_and(|divisor| divisor > 0) {
            return self.builder.ins().sshr_imm_u(rest, 63);
        }
        let signs = self.builder.ins().bxor(rest, divisor);
        let differ = self.builder.ins().sshr_imm_u(signs, 63);
        self.builder.ins().select(rest, differ, rest)
    }

    fn floor_divide(&mut self, a: Value, b: Value, known: Option<i64>, check: Option<Lesson>) -> Value {
        if let Some(divisor @ 1..) = known.filter(|divisor| divisor.count_ones() == 1) {
            return self.builder.ins().sshr_imm_u(a, i64::from(divisor.trailing_zeros()));
        }
        if let Some(lesson) = check {
            let (lowest, minus_one) = (self.builder.ins().bxor_imm_s(a, i64::MIN), self.builder.ins().bnot(b));
            let fits = self.builder.ins().bor(lowest, minus_one);
            self.exit_if(fits, false, self.status(lesson));
        }
        let quotient = self.builder.ins().sdiv(a, b);
        let product = self.builder.ins().imul(quotient, b);
        let rest = self.builder.ins().isub(a, product);
        let correction = self.has_wrong_sign(rest, b, known);
        self.builder.ins().iadd(quotient, correction)
    }

    fn shift_left(&mut self, a: Value, b: Value, is_short: bool, check: Option<Lesson>) -> Value {
        let mut result = self.builder.ins().ishl(a, b);
        if !is_short {
            let (short, zero) = (self.builder.ins().icmp_imm_u(IntCC::UnsignedLessThan, b, 64), self.constant(0));
            result = self.builder.ins().select(short, result, zero);
        }
        if let Some(lesson) = check {
            let back = self.builder.ins().sshr(result, b);
            let lost = self.builder.ins().icmp(IntCC::NotEqual, back, a);
            self.exit_if(lost, true, self.status(lesson));
        }
        result
    }
}
