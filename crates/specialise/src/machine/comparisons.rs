//! Equality, order, identity and membership.

use foregone_lang::bytecode::Compare;
use foregone_runtime::{IntOp, Primitive, TUPLE, Tags};

use super::emit::Case;
use super::{Flow, Machine};
use crate::ir::Op;
use crate::state::{Val, Wait};

impl Machine<'_> {
    pub(super) fn compare(&mut self, op: Compare, a: Val, b: Val, wait: Wait) -> Flow {
        let (name, reflected, symbol) = match op {
            Compare::Less => ("__lt__", "__gt__", "<"),
            Compare::LessOrEqual => ("__le__", "__ge__", "<="),
            Compare::Greater => ("__gt__", "__lt__", ">"),
            Compare::GreaterOrEqual => ("__ge__", "__le__", ">="),
            _ => ("", "", ""),
        };
        let result = match op {
            Compare::In => return self.call_runtime("_rt_contains", vec![b, a], wait),
            Compare::Is => self.check_identity(&a, &b).and_then(|()| self.identical(&a, &b))?,
            Compare::Equal | Compare::NotEqual => {
                let plain = self.is_plain_pair(&a, &b) || !self.is(&a, Tags::OBJECT)? && !self.is(&b, Tags::OBJECT)?;
                match op {
                    Compare::Equal if plain => self.equal(&a, &b)?,
                    Compare::Equal => return self.call_runtime("_rt_equal", vec![a, b], wait),
                    _ if !plain => return self.call_runtime("_rt_not_equal", vec![a, b], wait),
                    _ if (self.tags(&a) | self.tags(&b)).within(Tags::WORD) => self.word(IntOp::NotEqual, &a, &b)?,
                    _ => self.equal(&a, &b).and_then(|equal| self.word(IntOp::Equal, &equal, &Val::int(0)))?,
                }
            }
            _ if self.are(&a, &b, Tags::NUMBER)? || self.are(&a, &b, Tags::STR)? => match op {
                Compare::Less => self.order(IntOp::Less, &a, &b)?,
                Compare::LessOrEqual => self.order(IntOp::LessOrEqual, &a, &b)?,
                Compare::Greater => self.order(IntOp::Less, &b, &a)?,
                _ => self.order(IntOp::LessOrEqual, &b, &a)?,
            },
            _ => {
                let arguments = vec![a, b, self.string(name), self.string(reflected), self.string(symbol)];
                return self.call_runtime("_rt_binary", arguments, wait);
            }
        };
        self.state.deliver(wait, result);
        Ok(())
    }

    fn are(&mut self, a: &Val, b: &Val, tags: Tags) -> Flow<bool> {
        Ok(self.is(a, tags)? && self.is(b, tags)?)
    }

    /// `Less` or `LessOrEqual`, of two numbers or two strings.
    pub(super) fn order(&mut self, op: IntOp, a: &Val, b: &Val) -> Flow<Val> {
        if (self.tags(a) | self.tags(b)).within(Tags::WORD) {
            return self.word(op, a, b);
        }
        self.primitive(if op == IntOp::Less { Primitive::Less } else { Primitive::LessOrEqual }, &[a, b])
    }

    /// Whether both are made of scalars and tuples that are taken apart.
    fn is_plain_pair(&self, a: &Val, b: &Val) -> bool {
        let mut plain = true;
        for val in [a, b] {
            val.leaves(&mut |leaf| plain &= self.tags(leaf).within(Tags::SCALAR));
        }
        plain
    }

    fn equal(&mut self, a: &Val, b: &Val) -> Flow<Val> {
        if let (Val::Tuple(a), Val::Tuple(b)) = (a, b) {
            let mut all = Val::bool(a.len() == b.len());
            for (a, b) in a.iter().zip(b.iter()) {
                let equal = if all == Val::bool(false) { break } else { self.equal(a, b)? };
                all = match (all.as_int(), equal.as_int()) {
                    (Some(_), _) | (_, Some(0)) => equal,
                    (_, Some(_)) => all,
                    _ => self.compute(Op::Int(IntOp::And, None), &[&all, &equal], Tags::BOOL)?,
                };
            }
            return Ok(all);
        }
        let (x, y) = (self.tags(a), self.tags(b));
        let numbers = x.meets(Tags::NUMBER) && y.meets(Tags::NUMBER);
        let mixed = (x | y) & Tags::FINITE;
        if !numbers && !x.meets(y) {
            Ok(Val::bool(false))
        } else if (x | y).within(Tags::WORD) {
            self.word(IntOp::Equal, a, b)
        } else if numbers && !mixed.within(Tags::INT | Tags::BIG) && mixed != Tags::BOOL {
            self.primitive(Primitive::Equal, &[a, b])
        } else {
            self.same(a, b)
        }
    }

    fn same(&mut self, a: &Val, b: &Val) -> Flow<Val> {
        match a.constant().zip(b.constant()) {
            Some((a, b)) => Ok(Val::bool(a == b)),
            None => self.compute(Op::Same, &[a, b], Tags::BOOL),
        }
    }

    /// Neither a tuple nor a label that stands in for a value keeps the identity that the model's own `is` asks for.
    fn check_identity(&mut self, a: &Val, b: &Val) -> Flow {
        if self.function(self.state.top().function).library {
            return Ok(());
        }
        for val in [a, b] {
            if self.may_be(val, "_Label") {
                self.must_be_real(val)?;
            }
        }
        let tuple = Case::Object(TUPLE);
        if (self.tags(a) & self.tags(b)).meets(Tags::OBJECT) && self.family(a)? == tuple && self.family(b)? == tuple {
            return Err(
                self.refuse("`is` cannot tell two tuples apart", "compare them with `==`, or compare their places")
            );
        }
        Ok(())
    }

    fn identical(&mut self, a: &Val, b: &Val) -> Flow<Val> {
        Ok(Val::bool(match (a, b) {
            (&Val::NONE, other) | (other, &Val::NONE) => self.is(other, Tags::NONE)?,
            (Val::Tuple(a), Val::Tuple(b)) => a == b,
            (Val::Tuple(_) | Val::Virtual(_), _) | (_, Val::Tuple(_) | Val::Virtual(_)) => a == b,
            _ if self.tags(b) == Tags::OBJECT && !self.is(a, Tags::OBJECT)? => false,
            _ if !self.tags(a).meets(self.tags(b)) => false,
            _ if self.kind(a).zip(self.kind(b)).is_some_and(|(a, b)| a != b) => false,
            // A class is the only object of its kind.
            _ if self.as_class(a).is_some() && self.as_class(b).is_some() => true,
            _ => return self.same(a, b),
        }))
    }
}
