//! A list whose order makes no difference is kept sorted, and one that is only read from left to right forgets what
//! has been read.

use std::borrow::Cow;

use foregone_lang::Span;
use foregone_lang::bytecode::Name;
use foregone_runtime::{Rearrangement, Tags};
use foregone_specialise::ir::{BlockId, Graph, Instruction, Op, Operand, Place, Var};
use foregone_specialise::{Origin, Specialised};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Rule;
use super::ahead::Ahead;
use super::runs::Draw;
use super::scans::{self, Scan};
use crate::flow::Flow;
use crate::ranges::Ranges;
use crate::{Settings, Site};

type Accesses<'a> = Vec<(BlockId, &'a Instruction)>;

struct Lists<'a> {
    flow: &'a Flow<'a>,
    play: &'a Specialised<'a>,
    /// By the index variable of an access.
    scans: FxHashMap<(Operand, Operand), Option<Scan>>,
}

pub(super) fn simplify(
    flow: &Flow,
    ranges: &Ranges,
    sites: &mut [Site],
    play: &Specialised,
    settings: Settings,
    obstacles: &mut Vec<(Name, Span)>,
) {
    let mut lists = Lists { flow, play, scans: FxHashMap::default() };
    for site in sites {
        for (list, place) in site.contents.objects.iter().filter_map(|&(var, _)| Some((var, play.list_place(var)?))) {
            let sort = |before| settings.enables("multisets").then_some(Rule::Sort { list, place, before });
            let obstacle = lists.order_matters(list, place, site.block, &|_| false);
            let mut rules = Vec::from_iter(obstacle.is_none().then(|| sort(None)).flatten());
            if rules.is_empty() && settings.enables("shuffles") {
                rules = lists.forget(list, place, site, ranges);
            }
            if rules.is_empty() {
                rules.extend(lists.passed(list, place, site.block).and_then(|end| sort(Some(end))));
            }
            obstacles
                .extend(obstacle.filter(|_| rules.is_empty()).map(|block| (site.name(list), play.scene(block).span)));
            site.rules.extend(rules);
        }
    }
}

/// The graph, with its loops fitted to the lists that are not in their real order.
pub(crate) fn fitted<'a>(flow: &'a Flow, sites: &[Site], play: &'a Specialised, settings: Settings) -> Cow<'a, Graph> {
    let sorted = |rule: &Rule| if let Rule::Sort { place, .. } = *rule { Some(play.class(place)) } else { None };
    let sorted = FxHashSet::from_iter(sites.iter().flat_map(|site| &site.rules).filter_map(sorted));
    let mut graph = Cow::Borrowed(flow.graph);
    let mut lists = Lists { flow, play, scans: FxHashMap::default() };
    // Any list may be a copy of one that is out of order.
    let mut exits = Vec::new();
    for (_, each) in flow.instructions().filter(|_| !sorted.is_empty() || !play.unordered.is_empty()) {
        let Op::Load(place) = each.op else { continue };
        let exit = lists.scan(each, place).and_then(|scan| scan.early_exit.clone());
        exits.extend(exit.filter(|exit| !exits.contains(exit)));
    }
    exits.iter().for_each(|exit| exit.check_the_rest(graph.to_mut()));
    let merges = settings.enables("multisets") && !settings.labelled;
    for draw in flow.order.iter().filter(|_| merges).filter_map(|&node| Draw::at(flow, node)) {
        let Draw { load, node, place, .. } = draw;
        let is_free = |list| {
            sorted.contains(&play.class(place))
                && lists.scan(load, place).is_some()
                && lists.order_matters(list, place, node, &|_| false).is_none()
        };
        if load.operands[0].var().map_or_else(|| draw.is_from_long_runs(flow, settings.pool), is_free) {
            draw.merge_runs(flow, graph.to_mut());
        }
    }
    graph
}

/// The stand-ins that rely on the order of some list making no difference, where that cannot be proved.
pub(crate) fn refuted(flow: &Flow, play: &Specialised) -> Vec<Origin> {
    let mut lists = Lists { flow, play, scans: FxHashMap::default() };
    let fails = |&&(place, _): &&(Place, Origin)| {
        let accesses = flow.instructions().filter(|(_, each)| lists.uses(each, place)).collect();
        lists.obstacle(accesses, place, &|_| true).is_some()
    };
    play.unordered.iter().filter(fails).map(|&(_, origin)| origin).collect()
}

impl<'a> Lists<'a> {
    fn touches(&self, instruction: &Instruction, place: Place) -> bool {
        let class = |place| self.play.class(place);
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
        matches!(self.flow.instruction(Operand::Var(list)), Some(Instruction { op: Op::New(..) | Op::Restored(_), .. }))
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
    ) -> (FxHashSet<BlockId>, Accesses<'a>) {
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
            let scan = scans::find(flow, access, self.play, &is_length);
            self.scans.insert(key, scan);
        }
        self.scans[&key].as_ref()
    }

    /// Whether the list cannot have changed its length between reading it and `access`.
    fn is_current(&self, length: &Instruction, access: &Instruction, place: Place) -> bool {
        let Some(var) = length.to else { return false };
        let is_other = |object: Operand| object.var().is_some_and(|var| self.flow.is_newer(var, access.operands[0]));
        let resizes = |each: &Instruction| {
            each.op.writes()
                && !matches!(each.op, Op::Store(_))
                && self.touches(each, place)
                && !is_other(each.operands[0])
        };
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

    /// A block whose outcome may change if `list` is permuted at the start of `start`. A scan that is under way there is
    /// one, unless it is `spared`.
    fn order_matters(
        &mut self,
        list: Var,
        place: Place,
        start: BlockId,
        spared: &dyn Fn(&Scan) -> bool,
    ) -> Option<BlockId> {
        let flow = self.flow;
        let is_safe = |scan: &Scan| {
            !scan.index.iter().any(|&var| flow.is_live(start, var)) || flow.is_newer(list, scan.list) || spared(scan)
        };
        self.obstacle(self.future(list, place, start, true).1, place, &is_safe)
    }

    /// A block that depends on the order of a list of `place` through one of the `accesses`, or through a copy.
    fn obstacle(&mut self, accesses: Accesses<'a>, place: Place, is_safe: &dyn Fn(&Scan) -> bool) -> Option<BlockId> {
        let (mut work, mut copies) = (vec![(accesses, place, is_safe)], FxHashSet::default());
        while let Some((accesses, place, is_safe)) = work.pop() {
            for (block, access) in accesses {
                if matches!(
                    access.op,
                    Op::Len(_) | Op::Push(_) | Op::Rearrange(_, Rearrangement::Sort | Rearrangement::RemoveEqual)
                ) {
                    continue;
                }
                let Some(scan) = self.scan(access, place).filter(|scan| is_safe(scan)) else { return Some(block) };
                // No scan of a copy can be under way while the copy grows.
                for (copy, place, at) in scan.copies.clone().into_iter().filter(|&copy| copies.insert(copy)) {
                    work.push((self.future(copy, place, at, true).1, place, &|_| true));
                }
            }
        }
        None
    }

    /// Where a scan that replaces the items of `list` has got to in `site`, if the order of those before makes no
    /// difference: a variable, and what to add to it.
    fn passed(&mut self, list: Var, place: Place, site: BlockId) -> Option<(Var, i64)> {
        let flow = self.flow;
        let mut stores = flow.instructions().filter(|(_, each)| matches!(each.op, Op::Store(_)));
        let (index, is_new) = stores.find_map(|(_, store)| {
            let scan = (store.operands[0] == Operand::Var(list)).then(|| self.scan(store, place))??;
            let live = scan.index.iter().filter(|&&var| scan.replaces && flow.is_live(site, var));
            live.map(|&var| (var, flow.instruction(Operand::Var(var)).is_some())).max_by_key(|&(_, is_new)| is_new)
        })?;
        let obstacle = self.order_matters(list, place, site, &|scan| scan.index.contains(&index));
        obstacle.is_none().then_some((index, i64::from(!is_new)))
    }

    fn forget(&self, list: Var, place: Place, site: &Site, ranges: &Ranges) -> Vec<Rule> {
        let (blocks, mut uses) = self.future(list, place, site.block, false);
        uses.retain(|(_, access)| !matches!(access.op, Op::Len(_) | Op::Push(_)));
        let load =
            |(_, access): (_, &Instruction)| access.operands.get(1)?.var().filter(|_| matches!(access.op, Op::Load(_)));
        let Some(loads) = uses.into_iter().map(load).collect::<Option<Vec<_>>>() else { return Vec::new() };
        let own = self.is_alone(list, place).then_some(list);
        let ahead = Ahead { flow: self.flow, ranges, site: site.block, blocks: &blocks, list: own };
        let indices = site.contents.scalars.iter().filter(|&&(_, tags)| tags == Tags::INT);
        indices
            .filter_map(|&(index, _)| Some(Rule::Forget { list, place, index, offset: ahead.offset(index, &loads)? }))
            .collect()
    }
}
