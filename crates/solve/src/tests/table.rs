//! Games given as a table of states, and a generator of them.

use dashu_ratio::RBig;
use fastrand::Rng;

use super::fraction;
use crate::{Edges, Game, Halt, Kind, Node, Number, Quantity, Shape, Step};

#[derive(Clone, Debug)]
pub struct Row {
    pub step: Step,
    pub to: usize,
    pub weight: i32,
    /// The same in every column.
    pub reward: Number,
}

/// Case `n` starts in state `n`, counted from the last.
#[derive(Clone, Debug)]
pub struct Table {
    pub shape: Shape,
    pub states: Vec<(Node, Vec<Row>)>,
}

impl Table {
    pub fn root(&self, case: usize) -> usize {
        self.states.len() - 1 - case
    }

    /// On the scale of the game's value.
    pub fn reward(&self, row: &Row) -> Quantity {
        match crate::graph::quantity(self, row.reward) {
            Quantity::Finite(value) if self.shape.kind == Kind::Duel => Quantity::Finite(value / RBig::from(2)),
            other => other,
        }
    }

    fn key(&self, state: usize) -> Vec<u64> {
        vec![state as u64 * 77; self.shape.width]
    }

    pub fn state(&self, key: &[u64]) -> usize {
        key[0] as usize / 77
    }
}

impl Game for Table {
    type Scratch = ();

    fn shape(&self) -> Shape {
        self.shape
    }

    fn scratch(&self) {}

    fn start(&self, (): &mut (), case: usize, out: &mut Edges) -> Result<(), Halt> {
        out.push(Step::Goto, Number::ONE, &[], &self.key(self.root(case)));
        Ok(())
    }

    fn expand(&self, (): &mut (), state: &[u64], out: &mut Edges) -> Result<Node, Halt> {
        let (kind, rows) = &self.states[self.state(state)];
        for row in rows {
            out.push(row.step, row.weight.into(), &vec![row.reward; self.shape.columns], &self.key(row.to));
        }
        Ok(*kind)
    }

    fn resolve(&self, handle: u64) -> Quantity {
        match handle {
            0 => Quantity::Infinity,
            1 => Quantity::NegativeInfinity,
            2 => Quantity::Finite(fraction(1, 3)),
            _ => Quantity::Finite(RBig::ONE + fraction(1, 10).pow(30)),
        }
    }
}

/// What a generated game may have.
#[derive(Clone, Copy)]
pub struct Recipe {
    pub kind: Kind,
    pub nodes: &'static [Node],
    pub size: usize,
    pub cycles: bool,
    pub boolean: bool,
    pub rejects: bool,
    /// The rewards on the way. A result is one of these, or a small integer.
    pub rewards: &'static [i32],
    /// The handles that may be rewards too.
    pub handles: &'static [u64],
}

impl Recipe {
    pub const PLAIN: Self = Self {
        kind: Kind::Chance,
        nodes: &[Node::Chance],
        size: 6,
        cycles: true,
        boolean: false,
        rejects: false,
        rewards: &[0],
        handles: &[],
    };

    pub fn generate(self, random: &mut Rng) -> Table {
        let size = random.usize(2..=self.size);
        let state = |own: usize| {
            let kind = self.nodes[random.usize(..self.nodes.len())];
            let is_choice = matches!(kind, Node::Max | Node::Min);
            let count = if kind != Node::Chance && random.u8(..24) == 0 { 0 } else { random.usize(1..=3) };
            (kind, (0..count).map(|_| self.row(random, if self.cycles { size } else { own }, is_choice)).collect())
        };
        let states = (0..size).map(state).collect();
        let width = random.usize(1..=2);
        let columns = if self.kind == Kind::Chance && !self.boolean && random.u8(..4) == 0 { 2 } else { 1 };
        let (kind, boolean, rejects, chance) =
            (self.kind, self.boolean, self.rejects, self.nodes.contains(&Node::Chance));
        Table { shape: Shape { kind, width, columns, boolean, rejects, chance, descending: width == 1 }, states }
    }

    fn row(self, random: &mut Rng, targets: usize, is_choice: bool) -> Row {
        let step = match random.u8(..8) {
            0 if self.rejects => Step::Reject,
            ..2 => Step::Return,
            _ if targets == 0 => Step::Return,
            _ => Step::Goto,
        };
        let reward = match step {
            Step::Return if self.kind == Kind::Duel || self.boolean => {
                random.i32(0..3 - i32::from(self.boolean)).into()
            }
            _ if !self.handles.is_empty() && random.u8(..8) == 0 => {
                Number::handle(self.handles[random.usize(..self.handles.len())])
            }
            Step::Return if random.bool() => random.i32(-3..6).into(),
            _ => self.rewards[random.usize(..self.rewards.len())].into(),
        };
        Row { step, to: random.usize(..targets.max(1)), weight: if is_choice { 1 } else { random.i32(1..4) }, reward }
    }
}
