//! A list whose order makes no difference is kept sorted, and one that is only read from left to right forgets what
//! has been read.

use foregone_lang::Span;
use foregone_lang::bytecode::Name;
use foregone_runtime::{IntOp, Rearrangement, Tags};
use foregone_specialise::Specialised;
use foregone_specialise::ir::{BlockId, Instruction, Op, Operand, Place, Var};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Rule;
use super::scans::{self, Index, Scan};
use crate::flow::Flow;
use crate::{Settings, Site};

/// How many copies of copies of a list are followed.
const DEEPEST_COPY: usize = 3;

struct Lists<'a> {
    flow: &'a Flow<'a>,
    play: &'a Specialised<'a>,
    /// By the index variable of an access.
    scans: FxHashMap<(Operand, Operand), Option<Scan>>,
}

pub(super) fn simplify(
    flow: &Flow,
    sites: &mut [Site],
    play: &Specialised,
    settings: Settings,
    obstacles: &mut Vec<(Name, Span)>,
) {
    let mut lists = Lists { flow, play, scans: FxHashMap::default() };
    for site in sites {
        for (list, place) in site.contents.objects.iter().filter_map(|&(var, _)| Some((var, play.list_place(var)?))) {
            let obstacle = lists.order_matters(list, place, site.block, site.block, DEEPEST_COPY);
            let rule = match obstacle {
                None if settings.enables("multisets") => Some(Rule::Sort(list, place)),
                _ => lists.forget(list, place, site).filter(|_| settings.enables("shuffles")),
            };
            obstacles
                .extend(obstacle.filter(|_| rule.is_none()).map(|block| (site.name(list), play.scene(block).span)));
            site.rules.extend(rule);
        }
    }
}

impl<'a> Lists<'a> {
    fn touches(&self, instruction: &Instruction, place: Place) -> bool {
        let class = |place: Place| self.play.aliases[place.objects as usize];
        let is_object = |operand: &&Operand| self.flow.graph.tags_of(**operand).meets(Tags::OBJECT);
        match instruction.op {
            Op::New(_, own) => class(own) == class(place),
            Op::Snapshot => instruction.operands.iter().filter(is_object).any(|&root| self.play.may_reach(root, place)),
            op => op.place().is_some_and(|own| class(own) == class(place)),
        }
    }

    /// Whether `instruction` reads or changes an object of `place`.
    fn uses(&self, instruction: &Instruction, place: Place) -> bool {
        !matches!(instruction.op, Op::New(..)) && self.touches(instruction, place)
    }

    /// Whether the objects that `list` may be are reached through no other variable.
    fn is_alone(&self, list: Var, place: Place) -> bool {
        let mut accesses = self.flow.instructions().filter(|(_, each)| self.uses(each, place));
        matches!(self.flow.instruction(Operand::Var(list)), Some(Instruction { op: Op::New(..), .. }))
            && accesses.all(|(_, each)| each.operands[0] == Operand::Var(list))
    }

    /// The blocks from `start` on in which `list`, as it is there, may still be used, and the instructions that may do so.
    /// With `until_sorted`, a sort of it ends that.
    fn future(
        &self,
        list: Var,
        place: Place,
        start: BlockId,
        until_sorted: bool,
    ) -> (FxHashSet<BlockId>, Vec<(BlockId, &'a Instruction)>) {
        let (graph, is_alone) = (self.flow.graph, self.is_alone(list, place));
        let (mut seen, mut uses, mut work) = (FxHashSet::default(), Vec::new(), vec![(start, false)]);
        'blocks: while let Some((block, mut renamed)) = work.pop() {
            if !seen.insert((block, renamed)) {
                continue;
            }
            for instruction in &graph.blocks[block].code {
                renamed |= instruction.to == Some(list);
                let sorts = matches!(instruction.op, Op::Rearrange(_, Rearrangement::Sort))
                    && instruction.operands[0] == Operand::Var(list);
                if renamed && is_alone || until_sorted && sorts && !renamed {
                    continue 'blocks;
                }
                uses.extend(self.uses(instruction, place).then_some((block, instruction)));
            }
            work.extend(
                graph.blocks[block]
                    .end
                    .successors()
                    .map(|next| (next, renamed || graph.blocks[next].parameters.contains(&list))),
            );
        }
        (seen.into_iter().map(|(block, _)| block).collect(), uses)
    }

    /// The length of every list of `place`, if they all have the same and keep it.
    fn fixed_length(&self, place: Place) -> Option<usize> {
        let code = self.flow.instructions().map(|(_, each)| each).filter(|each| self.touches(each, place));
        let mut lengths = code.filter(|each| !matches!(each.op, Op::Len(_) | Op::Load(_) | Op::Store(_)));
        let first = lengths.next().filter(|first| matches!(first.op, Op::New(..)))?;
        lengths.next().is_none().then_some(first.operands.len())
    }

    fn scan(&mut self, access: &Instruction, place: Place) -> Option<&Scan> {
        let (flow, list, key) = (self.flow, access.operands[0], (access.operands[0], *access.operands.get(1)?));
        if !self.scans.contains_key(&key) {
            let fixed = self.fixed_length(place).filter(|_| list.var().is_some_and(|list| self.is_alone(list, place)));
            let is_length = |operand: Operand| match flow.instruction(operand) {
                Some(length @ Instruction { op: Op::Len(_), operands, .. }) => {
                    operands[0] == list && self.is_current(length, access, place)
                }
                _ => fixed.is_some_and(|length| operand == Operand::int(length as i64)),
            };
            let scan = scans::find(flow, access, &self.play.aliases, &is_length);
            self.scans.insert(key, scan);
        }
        self.scans[&key].as_ref()
    }

    /// Whether the list cannot have changed its length between reading it and `access`.
    fn is_current(&self, length: &Instruction, access: &Instruction, place: Place) -> bool {
        let Some(var) = length.to else { return false };
        let resizes =
            |each: &Instruction| self.touches(each, place) && each.op.writes() && !matches!(each.op, Op::Store(_));
        let index = access.operands[1].var();
        self.flow.instructions().filter(|(_, each)| resizes(each)).all(|(block, each)| {
            let end = &self.flow.graph.blocks[block].end;
            let live_after = |var: Var| end.successors().any(|next| self.flow.liveness.entering(next).contains(&var));
            let code = &self.flow.graph.blocks[block].code;
            let later = &code[code.iter().position(|other| std::ptr::eq(other, each)).map_or(0, |at| at + 1)..];
            let is_pending = |var: Var| {
                !later.iter().any(|other| other.to == Some(var))
                    && (live_after(var) || later.iter().any(|other| other.operands.contains(&Operand::Var(var))))
            };
            !is_pending(var) && !index.is_some_and(is_pending)
        })
    }

    /// A block whose outcome may change if `list` is permuted at the start of `start`, in a state of `site`.
    fn order_matters(
        &mut self,
        list: Var,
        place: Place,
        start: BlockId,
        site: BlockId,
        depth: usize,
    ) -> Option<BlockId> {
        let flow = self.flow;
        for (block, access) in self.future(list, place, start, true).1 {
            if matches!(
                access.op,
                Op::Len(_) | Op::Push(_) | Op::Rearrange(_, Rearrangement::Sort | Rearrangement::RemoveEqual)
            ) {
                continue;
            }
            let Some(scan) =
                self.scan(access, place).filter(|scan| !scan.index.iter().any(|&var| flow.is_live(site, var)))
            else {
                return Some(block);
            };
            for (copy, copy_place, at) in scan.copies.clone() {
                let obstacle = depth
                    .checked_sub(1)
                    .map_or(Some(block), |depth| self.order_matters(copy, copy_place, at, site, depth));
                if obstacle.is_some() {
                    return obstacle;
                }
            }
        }
        None
    }

    fn forget(&self, list: Var, place: Place, site: &Site) -> Option<Rule> {
        let (blocks, uses) = self.future(list, place, site.block, false);
        let mut loads = Vec::new();
        for (_, access) in uses.into_iter().filter(|(_, access)| !matches!(access.op, Op::Len(_) | Op::Push(_))) {
            loads.push(access.operands.get(1)?.var().filter(|_| matches!(access.op, Op::Load(_)))?);
        }
        // Every index to come is one variable of the state, plus steps that go forward, plus a constant.
        let (mut current, mut offset) = (None, i64::MAX);
        for (base, own) in loads.into_iter().map(|load| self.without_offset(load, site.block)) {
            let index = Index::new(self.flow, base);
            let mut live = index.vars.iter().filter(|&&var| self.flow.is_live(site.block, var));
            let var = *live.next().filter(|_| live.next().is_none())?;
            let restarts = index.starts.iter().any(|(block, _)| blocks.contains(block));
            if restarts || index.steps.iter().any(|&step| step < 0) || *current.get_or_insert(var) != var {
                return None;
            }
            offset = offset.min(own);
        }
        let index = current.filter(|&index| site.contents.scalars.iter().any(|&(var, _)| var == index))?;
        Some(Rule::Forget { list, place, index, offset })
    }

    /// `var` as another variable and a small constant, going back no further than to what is live at `site`.
    fn without_offset(&self, var: Var, site: BlockId) -> (Var, i64) {
        let made = self.flow.instruction(Operand::Var(var)).filter(|_| !self.flow.is_live(site, var));
        let Some(Instruction { op: Op::Int(op @ (IntOp::Add | IntOp::Subtract), _), operands, .. }) = made else {
            return (var, 0);
        };
        let step = operands[1].constant().and_then(|step| i16::try_from(step.as_int()?).ok());
        let Some((before, step)) = operands[0].var().zip(step) else { return (var, 0) };
        let (base, offset) = self.without_offset(before, site);
        (base, offset + if *op == IntOp::Add { i64::from(step) } else { -i64::from(step) })
    }
}
