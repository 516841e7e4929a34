//! Unary and binary operators.

use foregone_lang::Fault;
use foregone_lang::bytecode::{Binary, Unary};
use foregone_runtime::{IntOp, Primitive, TUPLE, Tags, Value};

use super::emit::Case;
use super::heap::LONGEST_VIRTUAL;
use super::{Flow, Machine};
use crate::Lesson;
use crate::ir::{Op, Operand};
use crate::state::{Val, Wait};

/// How far back a mask looks for sums and products that it lets wrap.
const DEEPEST_WRAP: usize = 6;

/// The operator's symbol, and how it is done on words and on other numbers.
fn describe(op: Binary) -> (&'static str, Option<IntOp>, Option<Primitive>) {
    use {IntOp as I, Primitive as P};
    match op {
        Binary::Add => ("+", Some(I::Add), Some(P::Add)),
        Binary::Subtract => ("-", Some(I::Subtract), Some(P::Subtract)),
        Binary::Multiply => ("*", Some(I::Multiply), Some(P::Multiply)),
        Binary::Divide => ("/", None, Some(P::Divide)),
        Binary::FloorDivide => ("//", Some(I::FloorDivide), Some(P::FloorDivide)),
        Binary::Modulo => ("%", Some(I::Modulo), Some(P::Modulo)),
        Binary::Power => ("**", None, Some(P::Power)),
        Binary::ShiftLeft => ("<<", Some(I::ShiftLeft), Some(P::ShiftLeft)),
        Binary::ShiftRight => (">>", Some(I::ShiftRight), Some(P::ShiftRight)),
        Binary::And => ("&", Some(I::And), Some(P::And)),
        Binary::Or => ("|", Some(I::Or), Some(P::Or)),
        Binary::Xor => ("^", Some(I::Xor), Some(P::Xor)),
        Binary::MatrixMultiply => ("@", None, None),
    }
}

impl Machine<'_> {
    pub(super) fn unary(&mut self, op: Unary, val: &Val, wait: Wait) -> Flow {
        let (symbol, name, from) = match op {
            Unary::Negate => ("-", "__neg__", 0),
            Unary::Invert => ("~", "__invert__", -1),
            Unary::Plus | Unary::Not => ("+", "__pos__", 0),
        };
        if op == Unary::Invert {
            self.check_not_numpy_bools(&[val], "write `not x`")?;
        }
        if !self.is(val, if op == Unary::Invert { Tags::INTEGER } else { Tags::NUMBER })? {
            return self.call_runtime("_rt_unary", vec![val.clone(), self.string(name), self.string(symbol)], wait);
        }
        let result =
            self.arithmetic(if op == Unary::Plus { Binary::Add } else { Binary::Subtract }, &Val::int(from), val)?;
        self.state.deliver(wait, result);
        Ok(())
    }

    pub(super) fn binary(&mut self, op: Binary, in_place: bool, a: Val, b: Val, wait: Wait) -> Flow {
        let ((symbol, _, primitive), name) = (describe(op), op.method());
        if op == Binary::Add && !in_place {
            self.check_not_numpy_bools(&[&a, &b], "write `int(x) + int(y)`, or `x or y`")?;
        }
        let wanted = primitive.map_or(Tags::EMPTY, |primitive| primitive.signature().parameters[0]);
        let result = if self.is(&a, wanted)? && self.is(&b, wanted)? {
            if matches!(op, Binary::Add | Binary::Subtract) {
                [&a, &b].into_iter().try_for_each(|term| self.assume_finite(term))?;
            }
            Some(self.arithmetic(op, &a, &b)?)
        } else if op == Binary::Add {
            self.concatenate(&a, &b)?
        } else {
            None
        };
        if let Some(result) = result {
            self.state.deliver(wait, result);
            return Ok(());
        }
        let method = |prefix: &str| self.string(&format!("__{prefix}{name}__"));
        let mut arguments = vec![a, b, method(""), method("r"), self.string(symbol)];
        arguments.extend(in_place.then(|| method("i")));
        self.call_runtime(if in_place { "_rt_in_place" } else { "_rt_binary" }, arguments, wait)
    }

    /// A minimum that began as `inf` seldom still is. A sum that had to be checked for `inf - inf` would be no tally.
    fn assume_finite(&mut self, term: &Val) -> Flow {
        let finite = self.tags(term) - Tags::INFINITY;
        let (&Val::Dyn(var, _), true) = (term, finite != self.tags(term) && !finite.is_empty()) else { return Ok(()) };
        let is_finite = self.compute(Op::Is(finite), &[term], Tags::BOOL)?;
        if self.may_fail(&is_finite, Lesson::Likely(self.line()))? {
            return Ok(());
        }
        self.narrow(var, finite.into())?;
        self.requeue()
    }

    /// Bools from an array are not told from Python's own, but `~` and `+` mean something else for them.
    fn check_not_numpy_bools(&mut self, vals: &[&Val], help: &str) -> Flow {
        let applies =
            vals.iter().all(|val| self.tags(val) == Tags::BOOL) && !self.function(self.state.top().function).library;
        if applies && self.kinds.classes.iter().any(|class| class.library && &*class.name == "ndarray") {
            return Err(self.refuse("this operator differs between numpy's bools and Python's", help));
        }
        Ok(())
    }

    fn concatenate(&mut self, a: &Val, b: &Val) -> Flow<Option<Val>> {
        match (self.family(a)?, self.family(b)?) {
            (Case::Scalar(Tags::STR), Case::Scalar(Tags::STR)) => {
                self.primitive(Primitive::Concatenate, &[a, b]).map(Some)
            }
            (Case::Object(TUPLE), Case::Object(TUPLE)) => {
                let len = self.fixed_len(a).zip(self.fixed_len(b)).map(|(a, b)| a + b);
                if !len.is_some_and(|len| self.setting_up || len <= LONGEST_VIRTUAL) {
                    return Ok(None);
                }
                let items = [self.items(a)?, self.items(b)?].into_iter().flatten().flatten().collect();
                self.tuple(items).map(Some)
            }
            _ => Ok(None),
        }
    }

    /// `a` and `b` are numbers that `op` takes.
    pub(super) fn arithmetic(&mut self, op: Binary, a: &Val, b: &Val) -> Flow<Val> {
        let (_, on_words, Some(primitive)) = describe(op) else { return Ok(Val::NONE) };
        let zero = Val::int(0);
        match op {
            Binary::Divide | Binary::FloorDivide | Binary::Modulo => {
                self.require(b, "ZeroDivisionError", "division by zero")?;
            }
            Binary::ShiftLeft | Binary::ShiftRight => {
                let forward = self.order(IntOp::LessOrEqual, &zero, b)?;
                self.require(&forward, "ValueError", "negative shift count")?;
            }
            Binary::Power if b.as_int() == Some(2) => return self.arithmetic(Binary::Multiply, a, a),
            _ => {}
        }
        let words = (self.tags(a) | self.tags(b)).within(Tags::WORD);
        if let (Some(op), Some(x), Some(y)) = (on_words, a.as_int(), b.as_int())
            && let Some((result, false)) = op.apply(x, y)
        {
            return Ok(if self.stays_bool(op, a, b) { Val::bool(result != 0) } else { Val::int(result) });
        }
        match on_words {
            Some(op) if words && (a.constant().is_none() || b.constant().is_none()) => {
                self.on_words(op, primitive, a, b)
            }
            Some(IntOp::Modulo) if self.tags(b).within(Tags::WORD) => self.wide_modulo(a, b),
            _ => self.primitive(primitive, &[a, b]),
        }
    }

    fn stays_bool(&self, op: IntOp, a: &Val, b: &Val) -> bool {
        matches!(op, IntOp::And | IntOp::Or | IntOp::Xor) && self.tags(a) | self.tags(b) == Tags::BOOL
    }

    fn on_words(&mut self, op: IntOp, primitive: Primitive, a: &Val, b: &Val) -> Flow<Val> {
        let lesson = Lesson::BigIntegers(self.line());
        match (op, b.as_int()) {
            _ if self.stays_bool(op, a, b) => self.compute(Op::Int(op, None), &[a, b], Tags::BOOL),
            (IntOp::And | IntOp::Or | IntOp::Xor, _) if (self.tags(a) & self.tags(b)).meets(Tags::BOOL) => {
                self.primitive(primitive, &[a, b])
            }
            (IntOp::Modulo, Some(modulus @ 1..)) if modulus.count_ones() == 1 => {
                self.on_words(IntOp::And, primitive, a, &Val::int(modulus - 1))
            }
            (IntOp::And, Some(0..)) => {
                let a = self.wrapping(a, DEEPEST_WRAP)?;
                self.word(op, &a, b)
            }
            (IntOp::And, None) if a.as_int().is_some() => self.on_words(op, primitive, b, a),
            (IntOp::FloorDivide, Some(1..)) => self.word(op, a, b),
            _ if !op.can_overflow() => self.word(op, a, b),
            _ if self.lessons.has(lesson) => self.primitive(primitive, &[a, b]),
            _ => self.compute(Op::Int(op, Some(lesson)), &[a, b], Tags::INT),
        }
    }

    /// The instruction that made `val`, if it is a recent one.
    fn definition(&self, val: &Val) -> Option<(Op, Vec<Val>)> {
        let &Val::Dyn(var, _) = val else { return None };
        let made = self.graph.blocks[..=self.block]
            .iter()
            .rev()
            .take(32)
            .flat_map(|block| block.code.iter().rev())
            .take(160)
            .find(|made| made.to == Some(var))?;
        let as_val = |&operand: &Operand| match operand {
            Operand::Var(var) => Val::Dyn(var, self.graph.tags_of(operand).into()),
            Operand::Const(value) => Val::Const(value),
        };
        Some((made.op, made.operands.iter().map(as_val).collect()))
    }

    /// Two integers, if `val` has just been made as their quotient, or as 1 minus such a quotient.
    pub(super) fn quotient(&mut self, val: &Val) -> Flow<Option<[Val; 2]>> {
        let Some((Op::Call(primitive), operands)) = self.definition(val) else { return Ok(None) };
        Ok(match (primitive, &operands[..]) {
            (Primitive::Divide, [a, b]) if (self.tags(a) | self.tags(b)) == Tags::INT => Some([a.clone(), b.clone()]),
            (Primitive::Subtract, [one, rest]) if one.as_int() == Some(1) => match self.quotient(rest)? {
                Some([a, b]) => Some([self.arithmetic(Binary::Subtract, &b, &a)?, b]),
                None => None,
            },
            _ => None,
        })
    }

    /// The low word of `val`, computed without the checks for overflow that made it.
    fn wrapping(&mut self, val: &Val, depth: usize) -> Flow<Val> {
        use IntOp::{Add, Multiply, ShiftLeft, Subtract};
        let (1.., Some((Op::Int(op @ (Add | Subtract | Multiply | ShiftLeft), Some(_)), operands))) =
            (depth, self.definition(val))
        else {
            return Ok(val.clone());
        };
        let left = self.wrapping(&operands[0], depth - 1)?;
        let right = self.wrapping(&operands[1], if op == ShiftLeft { 0 } else { depth - 1 })?;
        self.word(op, &left, &right)
    }

    /// `a % modulus`, without a big integer on the way if `a` is a product of words, or that plus a word.
    fn wide_modulo(&mut self, a: &Val, modulus: &Val) -> Flow<Val> {
        let is_word = |val: &Val| self.tags(val).within(Tags::WORD);
        let product = |val: &Val| match self.definition(val)? {
            (Op::Call(Primitive::Multiply), factors) if factors.iter().all(is_word) => Some(factors),
            _ => None,
        };
        let parts = match self.definition(a) {
            Some((Op::Call(Primitive::Add), terms)) => [(0, 1), (1, 0)]
                .into_iter()
                .find_map(|(x, y)| product(&terms[x]).zip(Some(terms[y].clone()).filter(is_word))),
            _ => product(a).zip(Some(Val::int(0))),
        };
        match parts {
            Some((factors, term)) => {
                self.primitive(Primitive::ProductModulo, &[&factors[0], &factors[1], &term, modulus])
            }
            None => self.primitive(Primitive::Modulo, &[a, modulus]),
        }
    }

    /// `arguments` have the types that `primitive` takes.
    pub(super) fn primitive(&mut self, primitive: Primitive, arguments: &[&Val]) -> Flow<Val> {
        if let Some(values) = arguments.iter().map(|val| val.constant()).collect::<Option<Vec<_>>>() {
            let result = primitive.apply(&values, self.pool);
            return if result == Value::UNBOUND { Err(self.no_result(primitive)) } else { Ok(Val::Const(result)) };
        }
        let mut tags = self.result_tags(primitive, arguments)?;
        let mut result = self.compute(Op::Call(primitive), arguments, tags)?;
        if let (true, &Val::Dyn(var, _)) = (tags.meets(Tags::UNBOUND), &result) {
            tags = tags - Tags::UNBOUND;
            let exists = self.compute(Op::Is(tags), &[&result], Tags::BOOL)?;
            if self.may_fail(&exists, Lesson::Exceptions)? {
                self.unless(&exists, |machine| Err(machine.no_result(primitive)))?;
            }
            result = Val::Dyn(var, tags.into());
        }
        let lesson = Lesson::BigIntegers(self.line());
        let expected = self.lessons.has(lesson) || arguments.iter().any(|val| self.tags(val).meets(Tags::BIG));
        if tags.meets(Tags::BIG) && !expected {
            return self.compute(Op::Small(lesson), &[&result], tags - Tags::BIG);
        }
        Ok(result)
    }

    fn result_tags(&mut self, primitive: Primitive, arguments: &[&Val]) -> Flow<Tags> {
        use Primitive as P;
        let &[a, b] = arguments else { return Ok(primitive.signature().result) };
        let (x, y) = (self.tags(a), self.tags(b));
        let when = |condition: bool, tags: Tags| if condition { tags } else { Tags::EMPTY };
        let infinite = (x | y).meets(Tags::INFINITY);
        let ratio = when((x | y).meets(Tags::RATIO) || infinite, Tags::RATIO);
        let whole = when(x.meets(Tags::INTEGER) && y.meets(Tags::INTEGER), Tags::INT | Tags::BIG);
        let long = |val: &Val, tags: Tags| val.constant().is_none() && !tags.within(Tags::WORD);
        let fails = when(infinite || long(a, x) && long(b, y), Tags::UNBOUND);
        Ok(match primitive {
            P::Add | P::Subtract => {
                whole | ratio | (x | y) & Tags::INFINITY | when((x & y).meets(Tags::INFINITY), Tags::UNBOUND)
            }
            P::Multiply => whole | ratio | (x | y) & Tags::INFINITY | fails,
            P::Divide => Tags::RATIO | x & Tags::INFINITY | fails,
            P::Modulo if y.within(Tags::WORD) => (whole - Tags::BIG) | ratio | when(infinite, Tags::UNBOUND),
            P::FloorDivide | P::Modulo => whole | ratio | when(infinite, Tags::UNBOUND),
            P::Power if ratio.is_empty() => {
                let natural = self.order(IntOp::LessOrEqual, &Val::int(0), b)?;
                whole | Tags::UNBOUND | when(self.may_fail(&natural, Lesson::Likely(self.line()))?, Tags::RATIO)
            }
            P::Power => whole | Tags::RATIO | Tags::UNBOUND,
            P::And | P::Or | P::Xor => {
                let masked = primitive == P::And && [a, b].iter().any(|val| val.as_int().is_some_and(|mask| mask >= 0));
                Tags::INT | x & y & Tags::BOOL | when(!masked, (x | y) & Tags::BIG)
            }
            _ => primitive.signature().result,
        })
    }

    fn no_result(&mut self, primitive: Primitive) -> super::Stop {
        let (message, help) = match primitive {
            Primitive::Power => (
                "this power is irrational, undefined or too large",
                Some("answers are exact: compare squares instead of taking a root, or write the value as a decimal"),
            ),
            Primitive::PowerModulo => ("ValueError: the base has no inverse, or the modulus is zero", None),
            Primitive::Approximate => ("ValueError: math domain error", None),
            Primitive::Character => ("ValueError: no character has this number", None),
            _ => ("the result is undefined or too large", None),
        };
        self.fault(Fault { help: help.map(Into::into), ..Fault::new(message, self.span()) })
    }
}
