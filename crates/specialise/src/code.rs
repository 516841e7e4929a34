//! What is known of a function from its bytecode alone.

use foregone_lang::bytecode::{Argument, Function, Op, Operand, Pc, Register};
use smallvec::{SmallVec, smallvec};

pub(crate) struct Code {
    words: usize,
    /// For each instruction, a bit for each register that may be read before it is written.
    live: Vec<u64>,
    /// Whether paths meet at each instruction.
    pub(crate) merges: Vec<bool>,
}

impl Code {
    pub(crate) fn new(function: &Function) -> Self {
        let (count, words) = (function.code.len(), function.registers.len().div_ceil(64));
        let mut entries = vec![0_u32; count + 1];
        for (pc, instruction) in function.code.iter().enumerate() {
            successors(&instruction.op, pc as Pc).iter().for_each(|&next| entries[next as usize] += 1);
            if let Some((handler, _)) = instruction.handler {
                entries[handler as usize] += 2;
            }
            if matches!(instruction.op, Op::Loop { .. }) {
                entries[pc] += 2;
            }
        }
        let mut code =
            Self { words, live: vec![0; (count + 1) * words], merges: entries.iter().map(|&n| n > 1).collect() };
        while code.propagate(function) {}
        code
    }

    /// One backward pass. Returns whether anything changed.
    fn propagate(&mut self, function: &Function) -> bool {
        let (mut changed, words) = (false, self.words);
        let (mut live, mut path) = (vec![0; words], vec![0; words]);
        for (pc, instruction) in function.code.iter().enumerate().rev() {
            live.fill(0);
            let mut add = |next: Pc, killed: &[Register]| {
                path.copy_from_slice(&self.live[next as usize * words..][..words]);
                killed.iter().for_each(|register| path[register.0 as usize / 64] &= !(1 << (register.0 % 64)));
                live.iter_mut().zip(&path).for_each(|(live, path)| *live |= path);
            };
            for (index, &next) in successors(&instruction.op, pc as Pc).iter().enumerate() {
                add(next, if index == 0 { written(&instruction.op) } else { &[] });
            }
            if let Some((handler, register)) = instruction.handler {
                add(handler, &[register]);
            }
            read(&instruction.op, |register| live[register.0 as usize / 64] |= 1 << (register.0 % 64));
            let old = &mut self.live[pc * words..][..words];
            changed |= *old != *live;
            old.copy_from_slice(&live);
        }
        changed
    }

    pub(crate) fn is_live(&self, pc: Pc, register: usize) -> bool {
        self.live[pc as usize * self.words + register / 64] >> (register % 64) & 1 != 0
    }
}

/// The one on which the instruction has written its result comes first.
pub(crate) fn successors(op: &Op, pc: Pc) -> SmallVec<[Pc; 2]> {
    match *op {
        Op::Jump(target) => smallvec![target],
        Op::Branch { then, otherwise, .. } => smallvec![then, otherwise],
        Op::Next { done, .. } => smallvec![pc + 1, done],
        Op::Return(_) | Op::Raise(_) | Op::Refuse { .. } => smallvec![],
        _ => smallvec![pc + 1],
    }
}

pub(crate) fn written(op: &Op) -> &[Register] {
    match op {
        Op::Copy { to, .. }
        | Op::Unbind(to)
        | Op::LoadGlobal { to, .. }
        | Op::MakeCell { to, .. }
        | Op::LoadCell { to, .. }
        | Op::Unary { to, .. }
        | Op::Binary { to, .. }
        | Op::Compare { to, .. }
        | Op::MakeTuple { to, .. }
        | Op::MakeList { to, .. }
        | Op::MakeFunction { to, .. }
        | Op::MakeClass { to, .. }
        | Op::GetAttribute { to, .. }
        | Op::GetItem { to, .. }
        | Op::Call { to, .. }
        | Op::CallMethod { to, .. }
        | Op::Iterate { to, .. }
        | Op::Next { to, .. } => std::slice::from_ref(to),
        Op::Unpack { to, .. } => to,
        _ => &[],
    }
}

pub(crate) fn read(op: &Op, mut visit: impl FnMut(Register)) {
    match op {
        Op::LoadCell { cell, .. } | Op::StoreCell { cell, .. } | Op::Next { iterator: cell, .. } => visit(*cell),
        Op::MakeFunction { captures, .. } => captures.iter().for_each(|&cell| visit(cell)),
        _ => {}
    }
    let mut operand = |operand: &Operand| {
        if let Operand::Register(register) = operand {
            visit(*register);
        }
    };
    match op {
        Op::Copy { from: value, .. }
        | Op::StoreGlobal { value, .. }
        | Op::MakeCell { value: Some(value), .. }
        | Op::StoreCell { value, .. }
        | Op::Unary { value, .. }
        | Op::Unpack { value, .. }
        | Op::GetAttribute { object: value, .. }
        | Op::Iterate { value, .. }
        | Op::Branch { condition: value, .. }
        | Op::Yield(value)
        | Op::Return(value)
        | Op::Raise(value) => operand(value),
        Op::Binary { left, right, .. }
        | Op::Compare { left, right, .. }
        | Op::SetAttribute { object: left, value: right, .. }
        | Op::GetItem { object: left, index: right, .. } => [left, right].into_iter().for_each(operand),
        Op::SetItem { object, index, value } => [object, index, value].into_iter().for_each(operand),
        Op::MakeTuple { items, .. } | Op::MakeList { items, .. } | Op::MakeFunction { defaults: items, .. } => {
            items.iter().for_each(operand);
        }
        Op::MakeClass { bases, attributes, .. } => {
            bases.iter().chain(attributes.iter().map(|(_, value)| value)).for_each(operand);
        }
        Op::Call { callee, arguments, .. } | Op::CallMethod { object: callee, arguments, .. } => {
            operand(callee);
            for argument in arguments {
                let (Argument::Positional(value)
                | Argument::Spread(value)
                | Argument::Keyword(_, value)
                | Argument::SpreadKeywords(value)) = argument;
                operand(value);
            }
        }
        _ => {}
    }
}
