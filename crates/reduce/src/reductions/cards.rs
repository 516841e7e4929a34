//! Cards of a shuffled deck that the model never tells apart are one kind of card.
//!
//! Each variable and each place in memory is given the tables that it may hold, with a value for each card. An operation
//! on a table and constants makes another table. Any other use tells apart the cards on which the table differs.

use foregone_runtime::{Pool, Rearrangement, Tags, Value};
use foregone_specialise::Specialised;
use foregone_specialise::ir::{Exit, Instruction, Op, Operand, Place};
use rustc_hash::FxHashMap;

use crate::flow::Flow;
use crate::fold::fold;

/// A holder with more tables than this is taken to tell the cards apart by the rest.
const MOST_TABLES: usize = 6;

type Table = Vec<Value>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holder {
    Value(Operand),
    /// A class of objects, and a slot if it is known.
    Memory(u32, Option<u32>),
}

#[derive(Default)]
struct Tables {
    held: FxHashMap<Holder, Vec<Table>>,
    /// Those whose values make a difference.
    told: Vec<Table>,
    changed: bool,
}

impl Tables {
    fn of(&self, operand: Operand) -> Vec<Table> {
        self.held.get(&Holder::Value(operand)).cloned().unwrap_or_default()
    }

    fn in_memory(&self, class: u32, slot: Option<u32>) -> Vec<Table> {
        let overlaps = |holder: &Holder| match *holder {
            Holder::Memory(own, at) => own == class && at.zip(slot).is_none_or(|(at, slot)| at == slot),
            Holder::Value(_) => false,
        };
        self.held.iter().filter(|(holder, _)| overlaps(holder)).flat_map(|(_, tables)| tables.clone()).collect()
    }

    fn add(&mut self, holder: Holder, tables: Vec<Table>) {
        for table in tables {
            let held = self.held.entry(holder).or_default();
            if held.len() < MOST_TABLES && !held.contains(&table) {
                held.push(table);
                self.changed = true;
            } else if !held.contains(&table) {
                self.tell(vec![table]);
            }
        }
    }

    fn tell(&mut self, tables: Vec<Table>) {
        for table in tables {
            if !self.told.contains(&table) {
                self.told.push(table);
            }
        }
    }
}

/// For each of the `cards` that the graph reads at `deck`, the place of the first one like it.
pub(crate) fn alike(flow: &Flow, play: &Specialised, deck: Place, cards: &[Value], pool: &Pool) -> Vec<usize> {
    let mut tables = Tables::default();
    tables.add(Holder::Memory(play.class(deck), None), vec![cards.to_vec()]);
    while std::mem::take(&mut tables.changed) {
        flow.instructions().for_each(|(_, instruction)| follow(flow, instruction, &mut tables, play, pool));
        for (_, argument, parameter) in flow.arguments() {
            tables.add(Holder::Value(Operand::Var(parameter)), tables.of(argument));
        }
    }
    for end in flow.order.iter().map(|&block| &flow.graph.blocks[block].end) {
        let truth = |table: Table| table.into_iter().map(|value| Value::bool(value.bits != 0)).collect();
        let used = end.operands.iter().flat_map(|&operand| tables.of(operand));
        tables.tell(used.map(|table| if end.exit == Exit::Branch { truth(table) } else { table }).collect());
    }
    let are_alike = |a: usize, b: usize| tables.told.iter().all(|table| table[a] == table[b]);
    (0..cards.len()).map(|card| (0..card).find(|&other| are_alike(other, card)).unwrap_or(card)).collect()
}

fn follow(
    flow: &Flow,
    Instruction { to, op, operands }: &Instruction,
    tables: &mut Tables,
    play: &Specialised,
    pool: &Pool,
) {
    let class = |place| play.class(place);
    let result = Holder::Value(to.map_or(Operand::int(0), Operand::Var));
    // The operands that are only passed on.
    let passed = match *op {
        Op::Select => {
            tables.add(result, [tables.of(operands[1]), tables.of(operands[2])].concat());
            1..3
        }
        Op::New(kind, place) => {
            for (slot, &item) in operands.iter().enumerate() {
                tables.add(
                    Holder::Memory(class(place), (kind != foregone_runtime::LIST).then_some(slot as u32)),
                    tables.of(item),
                );
            }
            0..operands.len()
        }
        Op::Store(place) | Op::Push(place) => {
            tables.add(Holder::Memory(class(place), place.slot), tables.of(operands[operands.len() - 1]));
            operands.len() - 1..operands.len()
        }
        Op::Load(place) => {
            tables.add(result, tables.in_memory(class(place), place.slot));
            0..0
        }
        // These look at more memory than their operands name.
        Op::Snapshot | Op::Seal(_) | Op::Rearrange(_, Rearrangement::Sort | Rearrangement::RemoveEqual) => {
            let objects = operands.iter().filter(|&&operand| flow.graph.tags_of(operand).meets(Tags::OBJECT));
            for class in objects.flat_map(|&object| play.reach(object)) {
                tables.tell(tables.in_memory(class, None));
            }
            0..0
        }
        _ => 0..0,
    };
    for index in (0..operands.len()).filter(|index| !passed.contains(index)) {
        for table in tables.of(operands[index]) {
            let apply = |&value: &Value| {
                let mut known = operands.clone();
                known[index] = Operand::Const(value);
                let tags = |operand: Operand| flow.graph.tags_of(operand);
                let is_known = known.iter().all(|operand| operand.constant().is_some());
                fold(*op, &known, to.filter(|_| is_known).map(|to| flow.graph.tags[to.index()])?, tags, pool)?
                    .constant()
            };
            // Where an operation has no value for a card, a test before it keeps that card away.
            let is_guarded = matches!(op, Op::Load(_) | Op::Len(_))
                && operands.iter().filter(|operand| operand.var().is_some()).count() == 1;
            let missing = |value: &Value| {
                Some(Value::UNBOUND).filter(|_| is_guarded && index == 0 && !Tags::OBJECT.has(value.tag()))
            };
            match table.iter().map(|value| apply(value).or_else(|| missing(value))).collect() {
                Some(made) => tables.add(result, vec![made]),
                None => tables.tell(vec![table]),
            }
        }
    }
}
