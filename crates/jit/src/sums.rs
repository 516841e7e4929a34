//! Sums of fields that rarely change, such as the balls of all colours in an urn.
//!
//! Such a sum takes the place of one of its terms in the key. Keys then lie close together, and may get an order.

use foregone_runtime::{IntOp, Tags};
use foregone_specialise::ir::{Destination, Graph, Instruction, Op, Operand};

use crate::pilot::Change;

/// A sum changes at most once for so many changes of each of its terms.
const RARITY: usize = 16;
const MOST_SLOTS: usize = 32;
const SAMPLE: usize = 400;

/// The value at `place` has others added to it or taken from it. No term is the place of a sum.
#[derive(Clone, Debug)]
pub(crate) struct Sum {
    place: usize,
    terms: Vec<(IntOp, usize)>,
}

fn apply(op: IntOp, a: i64, b: i64) -> i64 {
    if op == IntOp::Add { a.wrapping_add(b) } else { a.wrapping_sub(b) }
}

fn inverse(op: IntOp) -> IntOp {
    if op == IntOp::Add { IntOp::Subtract } else { IntOp::Add }
}

impl Sum {
    /// `None` if a term is missing.
    pub(crate) fn of(&self, value: impl Fn(usize) -> Option<i64>) -> Option<i64> {
        self.terms.iter().try_fold(value(self.place)?, |sum, &(op, term)| Some(apply(op, sum, value(term)?)))
    }

    pub(crate) fn enter(&self, slots: &mut [Option<i64>]) {
        slots[self.place] = self.of(|slot| slots[slot]).or(slots[self.place]);
    }

    pub(crate) fn undo(&self, fields: &mut [u64]) {
        for &(op, term) in &self.terms {
            fields[self.place] = apply(inverse(op), fields[self.place] as i64, fields[term] as i64) as u64;
        }
    }

    /// From slots to the fields of a site that has them all.
    pub(crate) fn in_site(&self, slots: &[usize]) -> Option<Self> {
        let field = |slot: usize| slots.iter().position(|&own| own == slot);
        let terms = self.terms.iter().map(|&(op, slot)| Some((op, field(slot)?))).collect::<Option<_>>()?;
        Some(Self { place: field(self.place)?, terms })
    }
}

/// Sums of `slots`, no two with a term in common: those of neighbours, and of any pair, and a pair's difference.
pub(crate) fn find(mut slots: Vec<usize>, changes: &[Change]) -> Vec<Sum> {
    let sample = Vec::from_iter(changes.iter().step_by(changes.len() / SAMPLE + 1));
    let count =
        |sum: &Sum| sample.iter().filter(|(from, to)| sum.of(|slot| from[slot]) != sum.of(|slot| to[slot])).count();
    let alone = |place: usize| count(&Sum { place, terms: Vec::new() });
    slots.truncate(MOST_SLOTS);
    // The term that changes least makes way, as the others are better for ordering keys.
    let ranks = Vec::from_iter((0..=slots.last().copied().unwrap_or(0)).map(alone));
    slots.retain(|&slot| ranks[slot] >= RARITY);
    let mut groups = Vec::new();
    for (first, last) in (1..slots.len()).flat_map(|gap| (gap..slots.len()).map(move |last| (last - gap, last))) {
        groups.extend([IntOp::Add, IntOp::Subtract].map(|op| (op, vec![slots[first], slots[last]])));
        groups.extend((last > first + 1).then(|| (IntOp::Add, slots[first..=last].to_vec())));
    }
    let (mut sums, mut taken) = (Vec::new(), Vec::new());
    for (op, mut group) in groups {
        group.sort_by_key(|&slot| ranks[slot]);
        let sum = Sum { place: group[0], terms: group[1..].iter().map(|&slot| (op, slot)).collect() };
        let met = || sample.iter().filter(|(from, _)| sum.of(|slot| from[slot]).is_some()).count();
        if !group.iter().any(|slot| taken.contains(slot))
            && RARITY * count(&sum) <= ranks[sum.place].min(met())
            && met() > 0
        {
            taken.extend(group);
            sums.push(sum);
        }
    }
    sums
}

/// Makes the code of `site`, or of the start, work on fields that hold each site's `sums`.
pub(crate) fn rewrite(graph: &mut Graph, site: Option<usize>, sums: &[Vec<Sum>], columns: usize) {
    let compute = |graph: &mut Graph, block: usize, op: IntOp, a: Operand, b: Operand| {
        Operand::Var(graph.compute(block, Op::Int(op, None), &[a, b], Tags::INT))
    };
    for block in graph.order() {
        let old = std::mem::take(&mut graph.blocks[block].code);
        for sum in site.filter(|_| block == 0).into_iter().flat_map(|site| &sums[site]) {
            let (stored, fields) = (graph.var(Tags::INT), graph.blocks[0].parameters.clone());
            graph.blocks[0].parameters[sum.place] = stored;
            sum.terms.iter().fold(Operand::Var(stored), |rest, &(op, term)| {
                compute(graph, 0, inverse(op), rest, Operand::Var(fields[term]))
            });
            graph.blocks[0].code.last_mut().into_iter().for_each(|last| last.to = Some(fields[sum.place]));
        }
        for Instruction { to, op, mut operands } in old {
            if let Op::Edge(Destination::Site { site, .. }) = op {
                let fields = &mut operands[1 + columns..];
                for Sum { place, terms } in &sums[site as usize] {
                    let add = |sum, &(op, term): &(IntOp, usize)| compute(graph, block, op, sum, fields[term]);
                    fields[*place] = terms.iter().fold(fields[*place], add);
                }
            }
            graph.blocks[block].code.push(Instruction { to, op, operands });
        }
    }
}
