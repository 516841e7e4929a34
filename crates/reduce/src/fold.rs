//! The result of an instruction, where its operands settle it.

use foregone_runtime::{Age, IntOp, Object, Pool, Tag, Tags, Value};
use foregone_specialise::ir::{Op, Operand};

pub fn frozen(operand: Operand, pool: &Pool) -> Option<&Object> {
    // SAFETY: the constants of a graph, and of a state that is being described, are live objects.
    unsafe { pool.object(operand.constant()?) }.filter(|object| object.age == Age::Frozen)
}

/// `tags` gives what an operand can be, and `result` what the instruction can give.
pub(crate) fn fold(
    op: Op,
    operands: &[Operand],
    result: Tags,
    tags: impl Fn(Operand) -> Tags,
    pool: &Pool,
) -> Option<Operand> {
    let word = |index: usize| operands[index].constant().and_then(Value::as_int);
    let number = |value: i64| if result == Tags::BOOL { Value::bool(value != 0) } else { Value::int(value) };
    Some(Operand::Const(match op {
        Op::Int(op, check) => match (word(0), word(1)) {
            (Some(a), Some(b)) => {
                op.apply(a, b).filter(|&(_, lost)| !(lost && check.is_some())).map(|(value, _)| number(value))?
            }
            (Some(0), _) | (_, Some(0)) if matches!(op, IntOp::Multiply | IntOp::And) => number(0),
            (a, b) => {
                let kept = match (op, a, b) {
                    (IntOp::Add | IntOp::Or | IntOp::Xor, Some(0), _) | (IntOp::Multiply, Some(1), _) => 1,
                    (IntOp::Add | IntOp::Subtract | IntOp::Or | IntOp::Xor, _, Some(0))
                    | (IntOp::ShiftLeft | IntOp::ShiftRight, _, Some(0))
                    | (IntOp::Multiply | IntOp::FloorDivide, _, Some(1)) => 0,
                    (IntOp::NotEqual, _, Some(0)) => 0,
                    _ => return None,
                };
                return Some(operands[kept]).filter(|&kept| tags(kept) == result);
            }
        },
        Op::Call(primitive) => {
            let values: Vec<_> = operands.iter().map(|operand| operand.constant()).collect::<Option<_>>()?;
            primitive.apply(&values, pool)
        }
        Op::Is(wanted) if tags(operands[0]).within(wanted) => Value::bool(true),
        Op::Is(wanted) if !tags(operands[0]).meets(wanted) => Value::bool(false),
        Op::IsKind(_) if !tags(operands[0]).meets(Tags::OBJECT) => Value::bool(false),
        Op::IsKind(kind) => Value::bool(frozen(operands[0], pool)?.kind == kind),
        Op::Same if operands[0] == operands[1] => Value::bool(true),
        Op::Same => Value::bool(operands[0].constant()? == operands[1].constant()?),
        Op::Select if operands[1] == operands[2] => return Some(operands[1]),
        Op::Select => return Some(operands[if operands[0].constant()?.bits != 0 { 1 } else { 2 }]),
        Op::Small(_) => operands[0].constant().filter(|value| value.tag() != Tag::Big)?,
        Op::Len(_) => Value::int(frozen(operands[0], pool)?.len as i64),
        Op::Load(_) => *frozen(operands[0], pool)?.items().get(usize::try_from(word(1)?).ok()?)?,
        Op::TagOf => Value::int(match operands[0] {
            Operand::Const(value) => value.tag as i64,
            var => tags(var).fixed()? as i64,
        }),
        Op::Compose => Value { tag: operands[0].constant()?.bits, bits: operands[1].constant()?.bits },
        _ => return None,
    }))
}
