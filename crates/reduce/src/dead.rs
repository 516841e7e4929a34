//! Removes whatever the outcome of a play does not depend on: values, branches, and what is stored but never read.

use foregone_runtime::{Rearrangement, Value};
use foregone_specialise::ir::{BlockId, End, Exit, Graph, Instruction, Op, Operand, Place, Var};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::flow::{self, Definition};
use crate::simplify::keep_parameters;

/// What can be read of a class of objects.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Reading {
    Length,
    Slot(u32),
    AnyItem,
    /// Is read along with any slot.
    SomeItem,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Need {
    Value(Var),
    /// Whether the block is reached.
    Block(BlockId),
    End(BlockId),
    Instruction(BlockId, usize),
    Read(u32, Reading),
    WholeHeap,
}

struct Marker<'a> {
    graph: &'a Graph,
    places: &'a [u32],
    predecessors: Vec<Vec<BlockId>>,
    definitions: Vec<Definition>,
    /// For each block, those whose branch decides whether it is reached.
    deciders: Vec<Vec<BlockId>>,
    /// What becomes needed once something is read.
    waiting: FxHashMap<Need, Vec<Need>>,
    needed: FxHashSet<Need>,
    work: Vec<Need>,
}

/// Returns whether that may leave more to simplify. With `labelled`, the labels of options are needed.
pub(crate) fn remove(graph: &mut Graph, places: &[u32], labelled: bool) -> bool {
    let order = graph.order();
    let predecessors = flow::predecessors(graph, &order);
    let (postdominators, last) = flow::postdominators(graph, &order, &predecessors);
    let mut deciders = vec![Vec::new(); graph.blocks.len()];
    for &block in &order {
        for mut next in graph.blocks[block].end.successors() {
            while next != postdominators[block] && next < deciders.len() {
                deciders[next].push(block);
                next = postdominators[next];
            }
        }
    }
    let definitions = flow::definitions(graph, &order);
    let (waiting, needed, work) = Default::default();
    let mut marker = Marker { graph, places, predecessors, definitions, deciders, waiting, needed, work };
    marker.work.extend(last.into_iter().map(Need::End));
    order.iter().for_each(|&block| marker.add_roots(block, labelled));
    marker.run();
    let Marker { needed, predecessors, .. } = marker;

    let mut changed = false;
    for &id in &order {
        let kept: Vec<_> =
            graph.blocks[id].parameters.iter().map(|&var| id == 0 || needed.contains(&Need::Value(var))).collect();
        keep_parameters(graph, id, &predecessors[id], &kept);
    }
    for &id in &order {
        let block = &mut graph.blocks[id];
        let mut index = 0..;
        block.code.retain(|instruction| {
            let index = index.next().unwrap_or_default();
            matches!(instruction.op, Op::Label(_) | Op::Poll(_)) || needed.contains(&Need::Instruction(id, index))
        });
        // An item that is never read must not tell states apart, even if its value is needed elsewhere.
        for Instruction { op, operands, .. } in block.code.iter_mut().filter(|_| !labelled) {
            let is_read = |place: Place| {
                let readings =
                    [Reading::SomeItem, Reading::AnyItem].map(|it| Need::Read(places[place.objects as usize], it));
                readings.iter().chain([&Need::WholeHeap]).any(|need| needed.contains(need))
            };
            if matches!(*op, Op::Push(place) if !is_read(place)) {
                operands[1] = Operand::Const(Value::UNBOUND);
            }
        }
        if block.end.exit == Exit::Branch && !needed.contains(&Need::End(id)) {
            let mut next = postdominators[id];
            while !needed.contains(&Need::Block(next)) {
                next = postdominators[next];
            }
            (block.end, changed) = (End::jump(next, Vec::new()), true);
        }
        // What is left of them is in labels, and in items that are never read.
        for operand in
            block.operands_mut().filter(|operand| operand.var().is_some_and(|var| !needed.contains(&Need::Value(var))))
        {
            *operand = Operand::Const(Value::UNBOUND);
        }
    }
    changed
}

impl Marker<'_> {
    fn add_roots(&mut self, id: BlockId, labelled: bool) {
        let block = &self.graph.blocks[id];
        if !matches!(block.end.exit, Exit::Jump | Exit::Branch) {
            self.work.push(Need::End(id));
        }
        for (index, Instruction { op, operands, .. }) in block.code.iter().enumerate() {
            let need = Need::Instruction(id, index);
            match *op {
                Op::Label(_) if labelled => self.work.push(need),
                Op::Guard(_) | Op::Poll(Some(_)) | Op::Tired | Op::Remember => self.work.push(need),
                Op::Begin | Op::Mark | Op::Undo | Op::Restore(_) | Op::Edge(_) => self.work.push(need),
                Op::Store(place) => self.when_item_read(place, place.slot, need),
                Op::Rearrange(place, Rearrangement::Sort) => self.when_item_read(place, None, need),
                Op::Push(place) | Op::Truncate(place) | Op::Rearrange(place, _) => {
                    self.when_read(place, Reading::Length, need);
                    self.when_item_read(place, None, need);
                    if let (Op::Push(_), Some(item)) = (op, operands.last().and_then(|item| item.var())) {
                        self.when_item_read(place, None, Need::Value(item));
                    }
                }
                _ => {}
            }
        }
    }

    fn when_read(&mut self, place: Place, reading: Reading, need: Need) {
        for cause in [Need::Read(self.places[place.objects as usize], reading), Need::WholeHeap] {
            if self.needed.contains(&cause) {
                self.work.push(need);
            } else {
                self.waiting.entry(cause).or_default().push(need);
            }
        }
    }

    fn when_item_read(&mut self, place: Place, slot: Option<u32>, need: Need) {
        self.when_read(place, slot.map_or(Reading::SomeItem, Reading::Slot), need);
        self.when_read(place, Reading::AnyItem, need);
    }

    fn values(&mut self, operands: &[Operand]) {
        self.work.extend(operands.iter().filter_map(|operand| operand.var()).map(Need::Value));
    }

    fn run(&mut self) {
        let graph = self.graph;
        while let Some(need) = self.work.pop() {
            if !self.needed.insert(need) {
                continue;
            }
            match need {
                Need::Value(var) => match self.definitions[var.index()] {
                    Definition::Nowhere => {}
                    Definition::Instruction(block, index) => self.work.push(Need::Instruction(block, index)),
                    Definition::Parameter(block, index) => {
                        self.work.push(Need::Block(block));
                        for from in self.predecessors[block].clone() {
                            self.work.push(Need::End(from));
                            for target in graph.blocks[from].end.targets.iter().filter(|target| target.block == block) {
                                self.values(&[target.arguments[index]]);
                            }
                        }
                    }
                },
                Need::Block(block) => self.work.extend(self.deciders[block].iter().map(|&decider| Need::End(decider))),
                Need::End(block) => {
                    self.work.push(Need::Block(block));
                    self.values(&graph.blocks[block].end.operands);
                }
                Need::Instruction(block, index) => {
                    self.work.push(Need::Block(block));
                    self.instruction(&graph.blocks[block].code[index]);
                }
                Need::Read(..) | Need::WholeHeap => self.work.extend(self.waiting.remove(&need).unwrap_or_default()),
            }
        }
    }

    fn instruction(&mut self, Instruction { op, operands, .. }: &Instruction) {
        let (place, readings) = match *op {
            Op::New(_, place) => {
                for (slot, item) in operands.iter().enumerate().filter_map(|(slot, item)| Some((slot, item.var()?))) {
                    self.when_item_read(place, Some(slot as u32), Need::Value(item));
                }
                return;
            }
            Op::Push(_) => return self.values(&operands[..1]),
            Op::Len(place) => (place, vec![Reading::Length]),
            Op::Load(place) => (place, vec![place.slot.map_or(Reading::AnyItem, Reading::Slot), Reading::SomeItem]),
            Op::Rearrange(place, Rearrangement::RemoveAt) => (place, vec![Reading::Length]),
            Op::Seal(place) | Op::Rearrange(place, Rearrangement::Forget) => {
                (place, vec![Reading::Length, Reading::AnyItem])
            }
            _ => {
                let has_objects =
                    operands.iter().any(|&operand| self.graph.tags_of(operand).meets(foregone_runtime::Tags::OBJECT));
                self.work.extend(
                    (matches!(op, Op::Snapshot | Op::Label(_) | Op::Rearrange(..)) && has_objects)
                        .then_some(Need::WholeHeap),
                );
                return self.values(operands);
            }
        };
        self.values(operands);
        self.work.extend(readings.into_iter().map(|reading| Need::Read(self.places[place.objects as usize], reading)));
    }
}
