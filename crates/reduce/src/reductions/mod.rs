//! Reductions that merge states which no play can tell apart. Each proves its condition on the graph, and leaves a
//! [`Rule`] at the sites where it holds.

mod ahead;
pub(crate) mod cards;
mod counters;
mod demand;
mod differences;
pub(crate) mod intervals;
pub(crate) mod lists;
mod runs;
mod scans;
pub(crate) mod strings;
mod tables;
pub(crate) mod twins;

use foregone_lang::Span;
use foregone_lang::bytecode::Name;
use foregone_runtime::{IntOp, Primitive, Rearrangement, Tags};
use foregone_specialise::Specialised;
use foregone_specialise::ir::{BlockId, Graph, Op, Operand, Place, Var};

use crate::flow::Flow;
use crate::ranges::Ranges;
use crate::site_code::{Values, value};
use crate::{Settings, Site};

/// A change to a state as it enters a site.
#[derive(Clone, Debug)]
pub(crate) enum Rule {
    /// Takes the largest multiple of `step` off all the variables that leaves each at its floor or above. Nothing is
    /// added unless `both_ways`. With a negative step, the floors are ceilings.
    Lower { floors: Vec<(Var, i64)>, step: i64, both_ways: bool },
    /// Keeps the last characters of a string.
    Suffix(Var, usize),
    /// Stops the items of a list at a bound, on one side.
    Clamp { list: Var, place: Place, side: Rearrangement, bound: i64 },
    /// Sorts the items of a list, or just those `before` a variable plus an offset.
    Sort { list: Var, place: Place, before: Option<(Var, i64)> },
    /// Replaces an object by a constant, if it is large.
    Share(Var),
    /// Erases the items of a list before `index + offset`.
    Forget { list: Var, place: Place, index: Var, offset: i64 },
}

impl Rule {
    pub(crate) fn changes_heap(&self) -> bool {
        self.place().is_some()
    }

    /// Whether it makes a list forget its order, or some of its items.
    pub(crate) fn reduces_list(&self) -> bool {
        matches!(self, Self::Sort { .. } | Self::Forget { .. })
    }

    /// The lists that it rearranges.
    fn place(&self) -> Option<Place> {
        if let Self::Clamp { place, .. } | Self::Sort { place, .. } | Self::Forget { place, .. } = *self {
            Some(place)
        } else {
            None
        }
    }

    pub(crate) fn write(&self, graph: &mut Graph, block: BlockId, values: &mut Values) {
        let of = |var: Var, values: &Values| value(Operand::Var(var), values);
        let mut word = |op, a, b| Operand::Var(graph.compute(block, Op::Int(op, None), &[a, b], Tags::INT));
        match *self {
            Self::Lower { ref floors, step, both_ways } => {
                let (nearest, furthest) = if step > 0 { (IntOp::Min, IntOp::Max) } else { (IntOp::Max, IntOp::Min) };
                let gaps: Vec<_> = floors
                    .iter()
                    .map(|&(var, floor)| word(IntOp::Subtract, of(var, values), Operand::int(floor)))
                    .collect();
                let mut excess = gaps.into_iter().reduce(|a, b| word(nearest, a, b)).unwrap_or(Operand::int(0));
                if !both_ways {
                    excess = word(furthest, excess, Operand::int(0));
                }
                if step.abs() > 1 {
                    let rest = word(IntOp::Modulo, excess, Operand::int(step));
                    excess = word(IntOp::Subtract, excess, rest);
                }
                for &(var, _) in floors {
                    values.insert(var, word(IntOp::Subtract, of(var, values), excess));
                }
            }
            Self::Suffix(var, length) => {
                let operands = [of(var, values), Operand::int(length as i64)];
                values
                    .insert(var, Operand::Var(graph.compute(block, Op::Call(Primitive::Suffix), &operands, Tags::STR)));
            }
            Self::Share(var) => {
                let object = of(var, values);
                if object.var().is_some() {
                    let tags = graph.tags_of(object);
                    values.insert(var, Operand::Var(graph.compute(block, Op::Freeze, &[object], tags)));
                }
            }
            Self::Clamp { list, place, side, bound } => {
                graph.perform(block, Op::Rearrange(place, side), &[of(list, values), Operand::int(bound)])
            }
            Self::Sort { list, place, before } => {
                let end = before.map(|(index, offset)| word(IntOp::Add, of(index, values), Operand::int(offset)));
                let how = if end.is_some() { Rearrangement::SortBefore } else { Rearrangement::Sort };
                graph.perform(
                    block,
                    Op::Rearrange(place, how),
                    &Vec::from_iter([of(list, values)].into_iter().chain(end)),
                );
            }
            Self::Forget { list, place, index, offset } => {
                let end = word(IntOp::Add, of(index, values), Operand::int(offset));
                graph.perform(block, Op::Rearrange(place, Rearrangement::Forget), &[of(list, values), end]);
            }
        }
    }

    /// Each variable concerned, with the rest of a sentence about it.
    fn describe(&self, site: &Site) -> Vec<(Name, String)> {
        let (vars, text) = match self {
            Self::Lower { floors, step, both_ways } => {
                let text = match (&floors[..], step.abs(), both_ways) {
                    ([_], modulus, true) => format!("is kept modulo {modulus}"),
                    ([(_, floor)], 1, _) => format!("stops at {floor}, past which all values are alike"),
                    ([(_, floor)], modulus, _) => format!("is kept modulo {modulus} past {floor}"),
                    _ => "is kept by its difference from another counter".to_owned(),
                };
                (floors.iter().map(|&(var, _)| var).collect(), text)
            }
            Self::Suffix(var, length) => (vec![*var], format!("keeps only its last {length} characters")),
            Self::Clamp { list, bound, .. } => {
                (vec![*list], format!("has its items stop at {bound}, past which all are alike"))
            }
            Self::Sort { list, .. } => {
                (vec![*list], "is kept as a multiset, since its order makes no difference".to_owned())
            }
            Self::Share(_) => return Vec::new(),
            Self::Forget { list, .. } => (vec![*list], "forgets the items that the scan has passed".to_owned()),
        };
        vars.into_iter().map(|var| (site.name(var), text.clone())).collect()
    }
}

type Report = (Vec<(Name, String)>, Vec<(Name, Span)>);

/// Gives the sites their rules. Returns what was reduced, and what stood in the way.
pub(crate) fn apply(flow: &Flow, sites: &mut [Site], play: &Specialised, settings: Settings) -> Report {
    let (mut obstacles, ranges) = (Vec::new(), Ranges::new(flow, &[], settings.pool));
    // An impartial game has no endless play for a counter to grow in.
    if settings.enables("counters") && settings.kind != foregone_lang::Kind::Impartial {
        counters::saturate(flow, &ranges, sites);
        counters::saturate_items(flow, &ranges, sites, play);
        differences::align(flow, &ranges, sites);
    }
    if settings.enables("histories") {
        strings::shorten(flow, sites, settings.pool);
    }
    lists::simplify(flow, &ranges, sites, play, settings, &mut obstacles);
    if settings.enables("tables") {
        tables::share(flow, sites, play);
    }

    let mut reductions: Vec<_> =
        sites.iter().flat_map(|site| site.rules.iter().flat_map(|rule| rule.describe(site))).collect();
    reductions.extend(sites.iter().flat_map(|site| site.scene.stand_ins.iter().cloned()));
    reductions.sort();
    // Sites may differ in their figures, so a variable gets one sentence for each verb.
    reductions.dedup_by(|a, b| a.0 == b.0 && a.1.split(' ').next() == b.1.split(' ').next());
    obstacles.sort_by(|a, b| a.0.cmp(&b.0));
    obstacles.dedup_by(|a, b| a.0 == b.0);
    (reductions, obstacles)
}
