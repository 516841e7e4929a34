//! Runs a site's code once for many states, or for many rounds of its loop over options.
//!
//! Each value is a [`Line`] in the index of the state or round. The code is followed as it goes for index 0, and every
//! test cuts the [`Extent`] to the indices that go the same way. So the cost is that of one state, however long the run.

mod extent;
mod program;

use std::ops::Range;

use foregone_solve::{Along, Line, Node, Step, Strand};

use crate::context::Status;
use crate::layout::{Layout, Placement};
use extent::{Extent, is_modest};
pub(crate) use program::Program;
use program::{Action, Edge};

/// With more rounds of loops than this that cannot be skipped, generated code is quicker.
const MOST_ROUNDS: usize = 256;

/// One thread's working memory.
#[derive(Default)]
pub(crate) struct Registers {
    lines: Vec<Line>,
    /// The variables of the current loop as its round began.
    began: Vec<Line>,
}

/// `layout` has one word.
pub(crate) fn trace(
    program: &Program,
    layout: &Layout,
    registers: &mut Registers,
    state: u64,
    along: Along,
    out: &mut Vec<Strand>,
) -> Option<Node> {
    if registers.lines.is_empty() {
        registers.lines.clone_from(&program.registers);
    }
    let Registers { lines, began } = registers;
    out.clear();
    let mut trace = Trace { program, layout, lines, began, out, extent: Extent(1), settled: 0, round: None };
    let first = trace.unpack(state, along)?;
    trace.run(first, along)
}

struct Trace<'a> {
    program: &'a Program,
    layout: &'a Layout,
    lines: &'a mut [Line],
    began: &'a mut Vec<Line>,
    out: &'a mut Vec<Strand>,
    extent: Extent,
    /// How many strands have their length.
    settled: usize,
    /// The action that began the current round.
    round: Option<usize>,
}

impl Trace<'_> {
    /// Returns the site's first action.
    fn unpack(&mut self, state: u64, along: Along) -> Option<usize> {
        let site = self.layout.site(&[state]);
        let (first, fields) = self.program.entries[site];
        for (line, place) in self.lines[fields..].iter_mut().zip(&self.layout.placements[site]) {
            *line = Line::level(place.read(&[state]) as i64);
            if along != Along::Options && place.shift == 0 && place.width > 0 {
                let is_rising = along == Along::RisingStates;
                line.slope = if place.flipped == is_rising { -1 } else { 1 };
                let room = if is_rising { !state } else { state } & place.mask();
                self.extent.0 = 1 + room.min(Extent::LONGEST as u64 - 1) as usize;
            }
            is_modest(*line).then_some(())?;
        }
        Some(first)
    }

    fn run(&mut self, mut next: usize, along: Along) -> Option<Node> {
        let (mut node, mut rounds) = (Node::Chance, 0..MOST_ROUNDS);
        loop {
            let (lines, extent) = (&mut *self.lines, &mut self.extent);
            next += 1;
            match self.program.actions[next - 1] {
                Action::Int { op, to, a, b } => {
                    lines[to as usize] = extent.apply(op, lines[a as usize], lines[b as usize])?;
                }
                Action::CopyIf { condition, .. } if !extent.is_true(lines[condition as usize]) => {}
                Action::Copy { to, from } | Action::CopyIf { to, from, .. } => {
                    lines[to as usize] = lines[from as usize]
                }
                Action::Load { to, table, index } => {
                    let item = self.program.tables[table as usize].get(extent.pin(lines[index as usize]) as usize)?;
                    lines[to as usize] = Some(Line::level(*item)).filter(|&line| is_modest(line))?;
                }
                Action::Guard(condition) => extent.is_true(lines[condition as usize]).then_some(())?,
                Action::Begin(kind) => node = Status(extent.pin(lines[kind as usize]) as u64).node()?,
                Action::Edge(edge) => self.edge(&self.program.edges[edge as usize])?,
                Action::JumpUnless { condition, .. } if extent.is_true(lines[condition as usize]) => {}
                Action::Jump(target) | Action::JumpUnless { target, .. } => next = target as usize,
                Action::Round { first, end } => {
                    rounds.next()?;
                    if along == Along::Options {
                        self.begin_round(next, first as usize..end as usize)?;
                    }
                }
                Action::Done => {
                    self.settle(if along == Along::Options { 1 } else { self.extent.0 });
                    return Some(node);
                }
                Action::Refuse => return None,
            }
        }
    }

    #[inline(always)]
    fn edge(&mut self, edge: &Edge) -> Option<()> {
        let mut key = Line::default();
        if let Some((site, fields)) = &edge.target {
            key.first = self.layout.tag.write(*site as i64) as i64;
            for (&place, &field) in self.layout.placements[*site].iter().zip(fields) {
                let part = self.place(place, self.lines[field as usize])?;
                key = Line { first: key.first | part.first, slope: key.slope.wrapping_add(part.slope) };
            }
        }
        let (weight, reward) = (self.lines[edge.weight as usize], self.lines[edge.reward as usize]);
        self.out.push(Strand { step: edge.step, weight, reward, key, len: 1 });
        Some(())
    }

    /// The field's part of a key, for as long as it fits.
    #[inline(always)]
    fn place(&mut self, place: Placement, field: Line) -> Option<Line> {
        place.fits(field.first).then_some(())?;
        if field.slope != 0 && place.width < 64 {
            let offset = field.first.wrapping_sub(place.low) as u64;
            let room = if field.slope > 0 { place.mask() - offset } else { offset };
            if room < field.slope.unsigned_abs() * (self.extent.0 as u64 - 1) {
                self.extent.0 = 1 + (room / field.slope.unsigned_abs()) as usize;
            }
        }
        let slope = if place.flipped { -field.slope } else { field.slope };
        Some(Line { first: place.write(field.first) as i64, slope: slope.wrapping_shl(place.shift) })
    }

    /// Guesses that each variable of a loop changes as in its last round. If a round bears that out for every index, it
    /// proves by induction that all those rounds go alike, and they are skipped.
    fn begin_round(&mut self, action: usize, variables: Range<usize>) -> Option<()> {
        if self.round.replace(action) == Some(action) {
            let ends_option = |count: usize| self.out[..count].last().is_none_or(|last| last.step != Step::Part);
            let is_next = |(now, then): (&Line, &Line)| *now == Line { first: then.at(1), slope: then.slope };
            let repeats = self.lines[variables.clone()].iter().zip(&*self.began).all(is_next)
                && ends_option(self.settled)
                && ends_option(self.out.len());
            let len = if repeats { self.extent.0 } else { 1 };
            self.settle(len);
            for (now, then) in self.lines[variables.clone()].iter_mut().zip(&*self.began) {
                *now = Line { first: now.at(len - 1), slope: now.first - then.first };
                is_modest(*now).then_some(())?;
            }
        } else {
            self.settle(1);
            self.lines.iter_mut().for_each(|line| line.slope = 0);
        }
        self.began.clear();
        self.began.extend_from_slice(&self.lines[variables]);
        self.extent.0 = Extent::LONGEST;
        Some(())
    }

    fn settle(&mut self, len: usize) {
        self.out[self.settled..].iter_mut().for_each(|strand| strand.len = len);
        self.settled = self.out.len();
    }
}
