use dashu_int::IBig;
use dashu_ratio::RBig;

use crate::{Age, Arena, IntOp, LIST, Pool, Primitive, Rearrangement, Snapshots, TUPLE, Tag, Value};

fn word(random: &mut fastrand::Rng) -> i64 {
    match random.u8(..4) {
        0 => random.i64(-9..10),
        1 => random.i64(..) >> random.u32(..64),
        2 => i64::MAX - random.i64(0..3),
        _ => i64::MIN + random.i64(0..3),
    }
}

fn floor_divide(a: &RBig, b: &RBig) -> RBig {
    (a / b).floor().into()
}

#[test]
fn words_agree_with_big_integers() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..20_000 {
        let (a, b, count) = (word(&mut random), word(&mut random), random.usize(..70));
        let (x, y) = (RBig::from(a), RBig::from(b));
        let mut checks = vec![
            (IntOp::Add, b, &x + &y),
            (IntOp::Subtract, b, &x - &y),
            (IntOp::Multiply, b, &x * &y),
            (IntOp::ShiftLeft, count as i64, (IBig::from(a) << count).into()),
            (IntOp::ShiftRight, count as i64, (IBig::from(a) >> count).into()),
        ];
        if b != 0 {
            checks.extend([
                (IntOp::FloorDivide, b, floor_divide(&x, &y)),
                (IntOp::Modulo, b, &x - floor_divide(&x, &y) * &y),
            ]);
        }
        for (op, b, truth) in checks {
            let result = op.apply(a, b).and_then(|(result, lost)| (!lost).then_some(result));
            assert_eq!(result, i64::try_from(truth.numerator()).ok(), "{op:?} {a} {b}");
        }
    }
}

#[test]
fn fractions_agree_with_big_ones_and_have_one_form() {
    let (mut random, pool) = (fastrand::Rng::with_seed(2), Pool::default());
    for _ in 0..20_000 {
        let [x, y] = [(); 2]
            .map(|()| RBig::from_parts(word(&mut random).into(), word(&mut random).unsigned_abs().max(1).into()));
        let apply = |op: Primitive| op.apply(&[pool.ratio(&x), pool.ratio(&y)], &pool);
        assert_eq!(apply(Primitive::Add), pool.ratio(&(&x + &y)));
        assert_eq!(apply(Primitive::Subtract), pool.ratio(&(&x - &y)));
        assert_eq!(apply(Primitive::Multiply), pool.ratio(&(&x * &y)));
        assert_eq!(apply(Primitive::Less), Value::bool(x < y));
        if !y.is_zero() {
            assert_eq!(apply(Primitive::Divide), pool.ratio(&(&x / &y)));
            assert_eq!(apply(Primitive::FloorDivide), pool.ratio(&floor_divide(&x, &y)));
            assert_eq!(apply(Primitive::Modulo), pool.ratio(&(&x - floor_divide(&x, &y) * &y)));
        }
    }
}

#[test]
fn only_rational_powers_have_a_value() {
    let pool = Pool::default();
    let ratio = |top: i32, bottom: u32| pool.ratio(&RBig::from_parts(top.into(), bottom.into()));
    let power = |base, exponent| Primitive::Power.apply(&[base, exponent], &pool);
    assert_eq!(power(ratio(8, 27), ratio(-2, 3)), ratio(9, 4));
    assert_eq!(power(Value::int(2), Value::int(-3)), ratio(1, 8));
    assert_eq!(power(Value::int(-1), Value::int(i64::MAX)), Value::int(-1));
    assert_eq!(power(Value::int(2), Value::int(64)).tag(), Tag::Big);
    assert_eq!(power(Value::int(2), ratio(1, 2)), Value::UNBOUND);
    assert_eq!(power(Value::int(2), Value::int(1 << 40)), Value::UNBOUND);
}

fn object(arena: &mut Arena, kind: u32, items: &[Value]) -> Value {
    let object = arena.object(kind, items.len(), 0, Age::Old);
    // SAFETY: the object has room for the items.
    unsafe { (*object).items.copy_from_nonoverlapping(items.as_ptr(), items.len()) };
    Value::object(object)
}

fn snapshot(roots: &[Value], pool: &Pool) -> u64 {
    // SAFETY: the tests keep their arenas alive.
    unsafe { Snapshots::default().take(roots, pool) }
}

#[test]
fn a_snapshot_tells_shared_lists_from_equal_ones_but_not_tuples() {
    let (mut arena, pool) = (Arena::default(), Pool::default());
    let [a, b] = [(); 2].map(|()| object(&mut arena, LIST, &[Value::int(1)]));
    let [c, d] = [(); 2].map(|()| object(&mut arena, TUPLE, &[Value::int(1)]));
    assert_ne!(snapshot(&[a, a], &pool), snapshot(&[a, b], &pool));
    assert_eq!(snapshot(&[a, b], &pool), snapshot(&[b, a], &pool));
    assert_eq!(snapshot(&[c, c], &pool), snapshot(&[c, d], &pool));
}

#[test]
fn a_restored_heap_has_the_same_snapshot() {
    let (mut random, pool) = (fastrand::Rng::with_seed(3), Pool::default());
    for _ in 0..500 {
        let mut arena = Arena::default();
        let fraction = pool.ratio(&RBig::from_parts(word(&mut random).into(), 7_u8.into()));
        let mut values =
            vec![Value::NONE, Value::bool(true), Value::int(word(&mut random)), fraction, pool.string("x")];
        for _ in 0..8 {
            let items: Vec<_> = (0..random.usize(..4)).map(|_| values[random.usize(..values.len())]).collect();
            values.push(object(&mut arena, random.u32(..3), &items));
        }
        let (number, mut roots) = (snapshot(&values, &pool), vec![Value::UNBOUND; values.len()]);
        Snapshots::default().restore(number, &mut roots, &pool, &mut arena);
        assert_eq!(snapshot(&roots, &pool), number);
        assert_eq!(roots[..5], values[..5]);
    }
}

#[test]
fn an_option_leaves_no_trace() {
    let (mut arena, pool) = (Arena::default(), Pool::default());
    let list = object(&mut arena, LIST, &[3, 1, 2].map(Value::int));
    let sorted = object(&mut arena, LIST, &[1, 2, 3].map(Value::int));
    let (before, mark) = (snapshot(&[list], &pool), arena.mark());
    // SAFETY: the list is in the arena, and so is the mark.
    unsafe {
        arena.prepare(list.pointer(), 5000, true);
        Rearrangement::Sort.apply(list, list, &pool);
        assert_eq!(snapshot(&[list], &pool), snapshot(&[sorted], &pool));
        arena.undo(mark);
    }
    assert_eq!(snapshot(&[list], &pool), before);
}
