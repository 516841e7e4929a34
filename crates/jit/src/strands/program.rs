//! The code of the sites as one list of steps on registers. It keeps only arithmetic on words.

use foregone_runtime::{IntOp, Pool, Tags};
use foregone_solve::{Line, Step};
use foregone_specialise::ir::{BlockId, Destination, Exit, Graph, Instruction, Op, Operand, Target, Var};
use rustc_hash::FxHashMap;

use super::extent::is_modest;
use crate::build::Build;
use crate::context;
use crate::layout::Layout;

pub(super) type Register = u32;

#[derive(Clone, Copy)]
pub(super) enum Action {
    Int {
        op: IntOp,
        to: Register,
        a: Register,
        b: Register,
    },
    Copy {
        to: Register,
        from: Register,
    },
    /// Copies unless `condition` is zero.
    CopyIf {
        to: Register,
        from: Register,
        condition: Register,
    },
    /// An item of one of [`Program::tables`].
    Load {
        to: Register,
        table: u32,
        index: Register,
    },
    Guard(Register),
    Begin(Register),
    /// By its index in [`Program::edges`].
    Edge(u32),
    Jump(u32),
    JumpUnless {
        condition: Register,
        target: u32,
    },
    /// A round of a loop begins, with its variables in the registers from `first` to `end`.
    Round {
        first: Register,
        end: Register,
    },
    Done,
    /// What follows needs generated code.
    Refuse,
}

pub(super) struct Edge {
    pub step: Step,
    pub weight: Register,
    pub reward: Register,
    /// The target's site and fields.
    pub target: Option<(usize, Vec<Register>)>,
}

#[derive(Default)]
pub(crate) struct Program {
    pub(super) actions: Vec<Action>,
    /// For each site, its first action and the first register of its fields.
    pub(super) entries: Vec<(usize, usize)>,
    pub(super) edges: Vec<Edge>,
    pub(super) tables: Vec<Vec<i64>>,
    /// What the registers hold at first. Those of constants are never written.
    pub(super) registers: Vec<Line>,
}

impl Program {
    pub(crate) fn new(build: &Build, layout: &Layout) -> Self {
        let (mut program, mut tables) = (Self::default(), FxHashMap::default());
        for code in &build.code_for(layout)[1..] {
            let (graph, pool, columns) = (&code.graph, &build.pool, build.machine.columns);
            let (vars, starts) = (vec![None; graph.tags.len()], vec![0; graph.blocks.len()]);
            Writer { program: &mut program, tables: &mut tables, graph, pool, columns, vars, starts }.site();
        }
        program
    }
}

struct Writer<'a> {
    program: &'a mut Program,
    /// The index in [`Program::tables`] of each frozen object.
    tables: &'a mut FxHashMap<Operand, u32>,
    graph: &'a Graph,
    pool: &'a Pool,
    columns: usize,
    vars: Vec<Option<Register>>,
    /// The first action of each block.
    starts: Vec<u32>,
}

impl Writer<'_> {
    fn site(mut self) {
        let (graph, order) = (self.graph, self.graph.order());
        let (mut ranks, mut entries) = (vec![0; graph.blocks.len()], vec![0; graph.blocks.len()]);
        let mut is_loop = vec![false; graph.blocks.len()];
        let begin = self.program.actions.len();
        self.program.entries.push((begin, self.program.registers.len()));
        for (rank, &block) in (1..).zip(&order) {
            ranks[block] = rank;
            graph.blocks[block].parameters.iter().for_each(|&parameter| _ = self.var(parameter));
            for next in graph.blocks[block].end.successors() {
                entries[next] += 1;
                is_loop[next] |= ranks[next] != 0;
            }
        }
        let mut is_written = vec![false; graph.blocks.len()];
        for &first in &order {
            let mut next = Some(first);
            while let Some(block) = next.filter(|&block| !std::mem::replace(&mut is_written[block], true)) {
                self.starts[block] = self.program.actions.len() as u32;
                next = self.block(block, is_loop[block], &entries);
            }
        }
        for action in &mut self.program.actions[begin..] {
            if let Action::Jump(block) = action {
                *block = self.starts[*block as usize];
            }
        }
    }

    /// Returns the block that must come next, as the last action runs on into it.
    fn block(&mut self, id: BlockId, is_loop: bool, entries: &[u32]) -> Option<BlockId> {
        let block = &self.graph.blocks[id];
        if is_loop {
            let first = block.parameters.first().map_or(0, |&parameter| self.var(parameter));
            self.push(Action::Round { first, end: first + block.parameters.len() as u32 });
        }
        for instruction in &block.code {
            if self.instruction(instruction).is_none() {
                self.push(Action::Refuse);
                return None;
            }
        }
        let targets = &block.end.targets;
        match block.end.exit {
            Exit::Jump => self.jump(&targets[0], entries[targets[0].block] == 1),
            Exit::Branch if let Some(condition) = self.operand(block.end.operands[0]) => {
                let at = self.program.actions.len();
                self.push(Action::Refuse);
                self.jump(&targets[0], false);
                self.program.actions[at] = Action::JumpUnless { condition, target: self.program.actions.len() as u32 };
                self.jump(&targets[1], entries[targets[1].block] == 1)
            }
            exit => {
                self.push(if exit == Exit::Done { Action::Done } else { Action::Refuse });
                None
            }
        }
    }

    /// Until all blocks are written, a jump holds a block's number.
    fn jump(&mut self, target: &Target, runs_on: bool) -> Option<BlockId> {
        let parameters = &self.graph.blocks[target.block].parameters;
        let mut copies = Vec::new();
        for (&parameter, &argument) in parameters.iter().zip(&target.arguments) {
            let Some(mut from) = self.operand(argument) else {
                self.push(Action::Refuse);
                return None;
            };
            if argument.var().is_some_and(|var| var != parameter && parameters.contains(&var)) {
                let aside = self.register(Line::default());
                self.push(Action::Copy { to: aside, from: std::mem::replace(&mut from, aside) });
            }
            copies.push(Action::Copy { to: self.var(parameter), from });
        }
        self.program.actions.extend(copies);
        if !runs_on {
            self.push(Action::Jump(target.block as u32));
        }
        runs_on.then_some(target.block)
    }

    fn instruction(&mut self, Instruction { to, op, operands }: &Instruction) -> Option<()> {
        let to = to.map(|to| self.var(to));
        let action = match (*op, &operands[..]) {
            (Op::Label(_) | Op::Poll(_), _) => return Some(()),
            (Op::Int(op, _), &[a, b]) => Action::Int { op, to: to?, a: self.operand(a)?, b: self.operand(b)? },
            (Op::Same, &[a, b]) if (self.graph.tags_of(a) | self.graph.tags_of(b)).fixed().is_some() => {
                Action::Int { op: IntOp::Equal, to: to?, a: self.operand(a)?, b: self.operand(b)? }
            }
            (Op::Select, &[condition, a, b]) => {
                let (condition, from, otherwise) = (self.operand(condition)?, self.operand(a)?, self.operand(b)?);
                self.push(Action::Copy { to: to?, from: otherwise });
                Action::CopyIf { to: to?, from, condition }
            }
            (Op::Load(_), &[list, index]) => {
                Action::Load { to: to?, table: self.table(list)?, index: self.operand(index)? }
            }
            (Op::Guard(_), &[condition]) => Action::Guard(self.operand(condition)?),
            (Op::Begin, &[node]) => Action::Begin(self.operand(node)?),
            (Op::Edge(destination), _) => self.edge(destination, operands)?,
            _ => return None,
        };
        self.push(action);
        Some(())
    }

    fn edge(&mut self, destination: Destination, operands: &[Operand]) -> Option<Action> {
        let (numbers, fields) = operands.split_at(1 + self.columns);
        let (step, site) = match destination {
            Destination::Site { site, part } => (if part { Step::Part } else { Step::Goto }, Some(site as usize)),
            Destination::Return => (Step::Return, None),
            Destination::Reject => (Step::Reject, None),
            Destination::Fault(_) => return None,
        };
        let fields = fields.iter().map(|&field| self.operand(field)).collect::<Option<_>>()?;
        let (weight, reward) = (self.number(numbers[0])?, self.number(*numbers.get(1).unwrap_or(&Operand::int(0)))?);
        self.program.edges.push(Edge { step, weight, reward, target: site.map(|site| (site, fields)) });
        Some(Action::Edge(self.program.edges.len() as u32 - 1))
    }

    fn table(&mut self, list: Operand) -> Option<u32> {
        let tables = &mut self.program.tables;
        let items = foregone_reduce::frozen(list, self.pool)?.items();
        Some(*self.tables.entry(list).or_insert_with(|| {
            tables.push(items.iter().map(|item| item.bits as i64).collect());
            tables.len() as u32 - 1
        }))
    }

    /// A weight or a reward. Nothing computes with its register, which may hold a handle.
    fn number(&mut self, operand: Operand) -> Option<Register> {
        match operand {
            Operand::Const(value) => Some(self.register(Line::level(context::number(value, self.pool).word() as i64))),
            Operand::Var(var) => self.graph.tags_of(operand).within(Tags::WORD).then(|| self.var(var)),
        }
    }

    /// A register with the operand's bits. Its tag is left out, so nothing that reads a tag is kept.
    fn operand(&mut self, operand: Operand) -> Option<Register> {
        match operand {
            Operand::Var(var) => Some(self.var(var)),
            Operand::Const(value) => {
                Some(Line::level(value.bits as i64)).filter(|&line| is_modest(line)).map(|line| self.register(line))
            }
        }
    }

    fn var(&mut self, var: Var) -> Register {
        let register = self.vars[var.index()].unwrap_or_else(|| self.register(Line::default()));
        *self.vars[var.index()].insert(register)
    }

    fn register(&mut self, value: Line) -> Register {
        self.program.registers.push(value);
        self.program.registers.len() as Register - 1
    }

    fn push(&mut self, action: Action) {
        self.program.actions.push(action);
    }
}
