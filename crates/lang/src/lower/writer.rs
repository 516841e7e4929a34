//! The code of one function as it is written: its registers, variables and labels.

use rustc_hash::{FxHashMap, FxHashSet};

use super::control::Enclosing;
use super::{Mentions, Output};
use crate::bytecode::{self, Instruction, Name, Op, Operand, Pc, Register};
use crate::tree::{Collection, Function, Home, Kind, Node, Var};
use crate::{Datum, Span};

pub const NONE: Operand = Operand::Constant(Datum::None);

pub(super) struct Writer<'a> {
    pub output: &'a mut Output,
    pub library: bool,
    pub enclosing: Vec<Enclosing>,
    pub handler: Option<(Label, Register)>,
    /// What the enclosing inline comprehensions build.
    pub collecting: Vec<(Var, Collection, Register)>,
    /// Where `return` puts its value, and where it goes.
    pub exit: (Register, Label),
    /// The variables that the function reads anywhere.
    pub read: FxHashSet<Var>,
    code: Vec<Instruction>,
    registers: Vec<Option<Name>>,
    variables: FxHashMap<Var, Register>,
    cells: FxHashSet<Var>,
    labels: Vec<Pc>,
    /// Temporaries are used again once their statement is over, which keeps frames small.
    temporaries: Vec<Register>,
    pub temporaries_in_use: usize,
}

/// Stands for a [`Pc`] in the code until the function is finished.
pub type Label = Pc;

impl<'a> Writer<'a> {
    pub fn function(output: &'a mut Output, function: &Function, captures: &[Var]) -> bytecode::Function {
        let (body, span) = (&*function.body, function.span);
        let mut mentions = Mentions::default();
        output.mentions(body, &mut mentions);
        let mut writer = Self {
            output,
            library: function.library,
            enclosing: Vec::new(),
            handler: None,
            collecting: Vec::new(),
            exit: (Register(0), 0),
            read: mentions.captured.iter().copied().collect(),
            code: Vec::new(),
            registers: Vec::new(),
            variables: FxHashMap::default(),
            cells: mentions.captured.iter().chain(captures).copied().collect(),
            labels: Vec::new(),
            temporaries: Vec::new(),
            temporaries_in_use: 0,
        };
        writer.note_reads(body);
        let parameters: Vec<_> = function.parameters.iter().map(|(_, var)| *var).collect();
        for &var in parameters.iter().chain(captures) {
            writer.register(var);
        }
        for &var in mentions.captured.iter().filter(|var| !captures.contains(var)) {
            let value = parameters.contains(&var).then(|| Operand::Register(writer.register(var)));
            writer.variables.remove(&var);
            let to = writer.register(var);
            writer.emit(Op::MakeCell { to, value }, span);
        }
        writer.exit = (writer.temporary(), writer.label());
        writer.body(body, span);
        bytecode::Function {
            name: function.name.clone(),
            span,
            library: function.library,
            generator: function.generator,
            parameters: function.parameters.iter().map(|(parameter, _)| parameter.clone()).collect(),
            captures: captures.len() as u32,
            code: resolved(writer.code, &writer.labels),
            registers: writer.registers,
        }
    }

    fn note_reads(&mut self, node: &Node) {
        self.read.extend(node.variable());
        let skipped = usize::from(matches!(node.kind, Kind::For | Kind::Assign) && node.parts[0].variable().is_some());
        node.parts[skipped..].iter().for_each(|part| self.note_reads(part));
    }

    fn body(&mut self, body: &Node, span: Span) {
        let (result, exit) = self.exit;
        let (statements, last) = match body.parts.split_last() {
            Some((last, statements)) if last.kind == Kind::Return => (statements, Some(last)),
            _ => (&body.parts[..], None),
        };
        statements.iter().for_each(|statement| self.statement(statement));
        let (value, span) = last.map_or((NONE, span), |last| (self.value(&last.parts[0]), last.span));
        if !self.code.iter().any(|instruction| instruction.op == Op::Jump(exit)) {
            return self.emit(Op::Return(value), span);
        }
        self.emit(Op::Copy { to: result, from: value }, span);
        self.place(exit);
        self.emit(Op::Return(Operand::Register(result)), span);
    }

    pub fn emit(&mut self, op: Op, span: Span) {
        self.code.push(Instruction { op, span, handler: self.handler });
    }

    pub fn label(&mut self) -> Label {
        self.labels.push(Pc::MAX);
        self.labels.len() as Label - 1
    }

    pub fn place(&mut self, label: Label) {
        self.labels[label as usize] = self.code.len() as Pc;
    }

    fn new_register(&mut self, name: Option<Name>) -> Register {
        self.registers.push(name);
        Register(self.registers.len() as u32 - 1)
    }

    pub fn temporary(&mut self) -> Register {
        if self.temporaries_in_use == self.temporaries.len() {
            let register = self.new_register(None);
            self.temporaries.push(register);
        }
        self.temporaries_in_use += 1;
        self.temporaries[self.temporaries_in_use - 1]
    }

    /// The register of a local variable, or of its cell.
    pub fn register(&mut self, var: Var) -> Register {
        if let Some(&register) = self.variables.get(&var) {
            return register;
        }
        let register = self.new_register(self.output.tree[var].name.clone());
        self.variables.insert(var, register);
        register
    }

    pub fn is_cell(&self, var: Var) -> bool {
        self.cells.contains(&var)
    }

    /// The register that holds the variable's value itself, if one does.
    pub fn plain(&mut self, var: Var) -> Option<Register> {
        (matches!(self.output.tree[var].home, Home::Local(_)) && !self.is_cell(var)).then(|| self.register(var))
    }

    pub fn load(&mut self, var: Var, span: Span) -> Operand {
        let plain = self.plain(var);
        if let Some(register) = plain.filter(|_| !self.output.tree[var].volatile) {
            return Operand::Register(register);
        }
        let to = self.temporary();
        let op = match plain {
            Some(register) => Op::Copy { to, from: Operand::Register(register) },
            None if self.is_cell(var) => Op::LoadCell { to, cell: self.register(var) },
            None => Op::LoadGlobal { to, global: self.output.global(var) },
        };
        self.emit(op, span);
        Operand::Register(to)
    }

    pub fn store(&mut self, var: Var, value: Operand, span: Span) {
        let op = match self.plain(var) {
            Some(to) => Op::Copy { to, from: value },
            None if self.is_cell(var) => Op::StoreCell { cell: self.register(var), value },
            None => Op::StoreGlobal { global: self.output.global(var), value },
        };
        self.emit(op, span);
    }
}

fn resolved(mut code: Vec<Instruction>, labels: &[Pc]) -> Vec<Instruction> {
    let resolve = |label: &mut Label| *label = labels[*label as usize];
    for instruction in &mut code {
        instruction.handler.iter_mut().for_each(|(label, _)| resolve(label));
        match &mut instruction.op {
            Op::Loop { latch: label, .. } | Op::Next { done: label, .. } | Op::Jump(label) => resolve(label),
            Op::Branch { then, otherwise, .. } => [then, otherwise].into_iter().for_each(resolve),
            _ => {}
        }
    }
    code
}
