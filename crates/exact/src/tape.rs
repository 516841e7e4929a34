//! The part of a system that some unknowns need, compiled for replay in any arithmetic.

use std::ops::Range;

use dashu_int::IBig;
use rustc_hash::FxHashMap;

use crate::allowance::POLL;
use crate::arithmetic::{Constants, Replay};
use crate::sparse::{Block, Entry, Matrix};
use crate::system::Term;
use crate::{Allowance, Claim, Coefficient, Stopped, System, Var, vectorised};

const UNUSED: u32 = u32::MAX;

/// One row. In a block, it computes only the share of the terms from outside.
#[derive(Clone, Copy)]
pub(crate) struct Row {
    pub slot: u32,
    /// An index into [`Tape::totals`].
    pub total: u32,
    operands: u32,
    /// Whether the coefficients are indices into [`Tape::integers`], and not small weights.
    pub heavy: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Operand {
    pub slot: u32,
    pub coefficient: u32,
}

/// Rows that are computed one by one, or solved as a block.
pub(crate) struct Stretch {
    rows: Range<usize>,
    operands: Range<usize>,
    pub block: Option<Block>,
}

/// Values live in slots that are used again after their last reader, so a replay stays in the cache. Slot 0 holds zero
/// and slot 1 one. A stretch that is a block, and any single row, never writes a slot that it reads.
pub(crate) struct Tape<'a> {
    pub stretches: Vec<Stretch>,
    rows: Vec<Row>,
    operands: Vec<Operand>,
    pub integers: Vec<IBig>,
    pub totals: Vec<IBig>,
    pub slots: usize,
    pub outputs: Vec<u32>,
    pub allowance: &'a dyn Allowance,
    claim: Claim<'a>,
}

impl<'a> Tape<'a> {
    pub fn new(system: &System, outputs: &[Var], allowance: &'a dyn Allowance) -> Result<Self, Stopped> {
        let mut compiler = Compiler {
            system,
            slot_of: vec![UNUSED; system.len()],
            free: Vec::new(),
            integers: Table::default(),
            totals: Table::default(),
            tape: Tape {
                stretches: Vec::new(),
                rows: Vec::new(),
                operands: Vec::new(),
                integers: Vec::new(),
                totals: Vec::new(),
                slots: 2,
                outputs: Vec::new(),
                allowance,
                claim: Claim::new(allowance, system.len() * 4)?,
            },
        };
        compiler.slot_of[..2].copy_from_slice(&[0, 1]);
        compiler.tape.outputs = outputs.iter().map(|&var| compiler.slot(var)).collect();
        compiler.finish()
    }

    pub fn blocks(&self) -> impl Iterator<Item = &Block> {
        self.stretches.iter().filter_map(|stretch| stretch.block.as_ref())
    }

    /// The multiplications of one replay outside the blocks.
    pub fn work(&self) -> usize {
        self.rows.len() + self.operands.len()
    }

    #[inline(always)]
    pub fn rows(&self, stretch: &Stretch) -> impl Iterator<Item = (&Row, &[Operand])> {
        let mut rest = &self.operands[stretch.operands.clone()];
        self.rows[stretch.rows.clone()].iter().map(
            #[inline(always)]
            move |row| {
                let operands;
                (operands, rest) = rest.split_at(row.operands as usize);
                (row, operands)
            },
        )
    }

    /// The outputs' values.
    pub fn replay<A: Replay>(&self, arithmetic: &A) -> Result<Vec<A::Value>, Stopped> {
        let count = self.slots + self.outputs.len() + self.integers.len() + 2 * self.totals.len();
        let _claim = Claim::new(self.allowance, count * (size_of::<A::Value>() + arithmetic.extra_bytes()))?;
        let mut machine = Machine::new(self, arithmetic);
        let derived = arithmetic.derive(&machine.constants);
        let mut shares = Vec::new();
        for stretch in &self.stretches {
            machine.run(self, stretch);
            self.allowance.check()?;
            if let Some(block) = &stretch.block {
                shares.clear();
                shares.extend(self.rows(stretch).map(|(row, _)| machine.slots[row.slot as usize].clone()));
                arithmetic.solve(block, &machine.constants, &derived, &mut shares, self.allowance)?;
                for ((row, _), value) in self.rows(stretch).zip(shares.drain(..)) {
                    machine.slots[row.slot as usize] = value;
                }
            }
        }
        Ok(self.outputs.iter().map(|&slot| machine.slots[slot as usize].clone()).collect())
    }
}

/// The values of one replay.
struct Machine<'a, A: Replay> {
    arithmetic: &'a A,
    constants: Constants<A::Value>,
    scales: Vec<A::Value>,
    slots: Vec<A::Value>,
}

impl<'a, A: Replay> Machine<'a, A> {
    fn new(tape: &Tape, arithmetic: &'a A) -> Self {
        let constants = arithmetic.constants(&tape.integers, &tape.totals);
        let scales = constants.reciprocals.iter().map(|reciprocal| arithmetic.scale(reciprocal)).collect();
        let mut slots = vec![arithmetic.zero(); tape.slots];
        slots[1] = arithmetic.integer(&IBig::ONE);
        Self { arithmetic, constants, scales, slots }
    }

    fn run(&mut self, tape: &Tape, stretch: &Stretch) {
        let Self { arithmetic, constants, scales, slots } = self;
        let (slots, scales) = (&mut slots[..], &scales[..]);
        vectorised(
            #[inline(always)]
            || {
                for (row, operands) in tape.rows(stretch) {
                    // Long numbers make even one stretch slow.
                    if arithmetic.extra_bytes() > 0 && tape.allowance.is_stopped() {
                        return;
                    }
                    slots[row.slot as usize] = if row.heavy {
                        let mut sum = arithmetic.zero();
                        for operand in operands {
                            let coefficient = &constants.integers[operand.coefficient as usize];
                            sum = arithmetic.mul_add(coefficient, &slots[operand.slot as usize], &sum);
                        }
                        arithmetic.mul(&sum, &constants.reciprocals[row.total as usize])
                    } else {
                        let terms = operands.iter().map(|operand| (operand.coefficient, &slots[operand.slot as usize]));
                        arithmetic.weighted_sum(terms, &scales[row.total as usize])
                    };
                }
            },
        );
    }
}

/// Distinct integers, by index.
#[derive(Default)]
struct Table {
    values: Vec<IBig>,
    by_value: FxHashMap<IBig, u32>,
    by_coefficient: FxHashMap<Coefficient, u32>,
}

impl Table {
    fn value(&mut self, value: IBig) -> u32 {
        *self.by_value.entry(value).or_insert_with_key(|value| {
            self.values.push(value.clone());
            self.values.len() as u32 - 1
        })
    }

    #[inline]
    fn coefficient(&mut self, system: &System, coefficient: Coefficient) -> u32 {
        if let Some(&index) = self.by_coefficient.get(&coefficient) {
            return index;
        }
        let index = self.value(system.value(coefficient));
        self.by_coefficient.insert(coefficient, index);
        index
    }
}

/// Works from the last row to the first, so that the first sight of an unknown is its last use.
struct Compiler<'s, 'a> {
    system: &'s System,
    slot_of: Vec<u32>,
    free: Vec<u32>,
    integers: Table,
    totals: Table,
    tape: Tape<'a>,
}

impl<'a> Compiler<'_, 'a> {
    fn finish(mut self) -> Result<Tape<'a>, Stopped> {
        for (rows, is_block) in self.system.parts_backwards() {
            if self.slot_of[rows.clone()].iter().all(|&slot| slot == UNUSED) {
                continue;
            }
            if is_block {
                self.block(rows.clone())?;
            } else {
                let (total, terms) = self.system.row(rows.start);
                let total = self.totals.coefficient(self.system, total);
                self.row(rows.start, total, terms.iter());
            }
            self.free.extend(&self.slot_of[rows]);
            if self.tape.rows.len() - self.tape.stretches.last().map_or(0, |last| last.rows.end) >= POLL {
                self.end_stretch(None)?;
            }
        }
        self.end_stretch(None)?;
        let mut tape = Tape { integers: self.integers.values, totals: self.totals.values, ..self.tape };
        tape.rows.reverse();
        tape.operands.reverse();
        tape.stretches.reverse();
        let mirror = |range: &Range<usize>, len: usize| len - range.end..len - range.start;
        for stretch in &mut tape.stretches {
            stretch.rows = mirror(&stretch.rows, tape.rows.len());
            stretch.operands = mirror(&stretch.operands, tape.operands.len());
        }
        Ok(tape)
    }

    #[inline]
    fn slot(&mut self, var: Var) -> u32 {
        let slot = &mut self.slot_of[var.0 as usize];
        if *slot == UNUSED {
            *slot = self.free.pop().unwrap_or_else(|| {
                self.tape.slots += 1;
                self.tape.slots as u32 - 1
            });
        }
        *slot
    }

    #[inline]
    fn row<'t>(&mut self, index: usize, total: u32, terms: impl Iterator<Item = &'t Term> + Clone) {
        let weight: u64 = terms.clone().map(|term| u64::from(term.coefficient.small().unwrap_or(u32::MAX))).sum();
        let heavy = weight >= 1 << 31;
        let first = self.tape.operands.len();
        for term in terms {
            let coefficient = match term.coefficient.small() {
                Some(weight) if !heavy => weight,
                _ => self.integers.coefficient(self.system, term.coefficient),
            };
            let slot = self.slot(term.var);
            self.tape.operands.push(Operand { slot, coefficient });
        }
        let operands = (self.tape.operands.len() - first) as u32;
        self.tape.rows.push(Row { slot: self.slot_of[index], total, operands, heavy });
    }

    fn block(&mut self, rows: Range<usize>) -> Result<(), Stopped> {
        let system = self.system;
        let mut matrix = Matrix::default();
        for index in rows.clone() {
            if index % POLL == 0 {
                self.tape.allowance.check()?;
            }
            self.slot(Var(index as u32));
            let (total, terms) = system.row(index);
            let (mut total, mut inside) = (system.value(total), IBig::ZERO);
            for term in terms {
                match (term.var.0 as usize).checked_sub(rows.start) {
                    None => {}
                    Some(_) if term.var.0 as usize == index => total -= system.value(term.coefficient),
                    Some(column) => {
                        inside += system.value(term.coefficient);
                        let coefficient = self.integers.coefficient(system, term.coefficient);
                        matrix.push(Entry { column: column as u32, coefficient });
                    }
                }
            }
            matrix.end_row(self.integers.value(&total - inside), self.totals.value(total));
        }
        let outside = |index: usize| system.row(index).1.iter().filter(|term| (term.var.0 as usize) < rows.start);
        if rows.len() == 1 {
            self.row(rows.start, matrix.total(0), outside(rows.start));
            return Ok(());
        }
        self.end_stretch(None)?;
        let (block, order) = Block::new(&matrix, &mut self.tape.claim, self.tape.allowance)?;
        for &local in order.iter().rev() {
            let index = rows.start + local as usize;
            self.row(index, matrix.total(local as usize), outside(index));
        }
        self.end_stretch(Some(block))
    }

    fn end_stretch(&mut self, block: Option<Block>) -> Result<(), Stopped> {
        let tape = &mut self.tape;
        let (row, operand) = tape.stretches.last().map_or((0, 0), |last| (last.rows.end, last.operands.end));
        let (rows, operands) = (row..tape.rows.len(), operand..tape.operands.len());
        if !rows.is_empty() {
            tape.claim
                .grow(rows.len() * size_of::<Row>() + operands.len() * size_of::<Operand>() + size_of::<Stretch>())?;
            tape.stretches.push(Stretch { rows, operands, block });
        }
        Ok(())
    }
}
