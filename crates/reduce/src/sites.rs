//! What a state holds.

use foregone_lang::bytecode::Name;
use foregone_runtime::{Arena, Pool, Snapshots, Tags, Value};
use foregone_specialise::ir::{BlockId, Instruction, Op, Operand, Var};
use foregone_specialise::{Scene, View};
use rustc_hash::FxHashMap;

use crate::flow::{Definition, Flow};
use crate::fold::fold;
use crate::reductions::Rule;
use crate::simplify::Aliases;
use crate::tallies::{Factor, Uses};

// What a state costs: in itself, for each scalar, and for each object.
const STATE_COST: u64 = 3;
const SCALAR_COST: u64 = 1;
const OBJECT_COST: u64 = 12;
/// How many instructions deep a value is worked out again from the others.
const DEEPEST_DERIVATION: usize = 6;

/// A place in the model where states are kept.
pub struct Site {
    pub fields: Vec<Field>,
    pub scene: Scene,
    pub(crate) block: BlockId,
    pub(crate) contents: Contents,
    /// They turn each state that enters into the one that stands for all like it.
    pub(crate) rules: Vec<Rule>,
}

/// One word of a state.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    /// The same in every site that holds this part of this variable.
    pub name: String,
    /// The number of a snapshot, which has no order and may get as large as the number of states.
    pub opaque: bool,
}

/// What becomes of each live variable.
#[derive(Default)]
pub(crate) struct Contents {
    /// Each is one field or, if its tag varies, two.
    pub(crate) scalars: Vec<(Var, Tags)>,
    /// Together they are the last field.
    pub(crate) objects: Vec<(Var, Tags)>,
    pub(crate) tallies: Vec<(Var, Factor)>,
    /// They work out the rest, each with the tags of its result.
    pub(crate) derivations: Vec<(Instruction, Tags)>,
}

pub(crate) struct Planner<'a> {
    pub(crate) flow: &'a Flow<'a>,
    pub(crate) tallies: &'a [Uses],
}

impl Planner<'_> {
    fn contents(&self, block: BlockId) -> Contents {
        let mut contents = Contents::default();
        let mut kept = Vec::new();
        for &var in self.flow.liveness.entering(block).iter().chain(&self.flow.graph.blocks[block].parameters) {
            let factor = self.tallies.get(block).and_then(|uses| uses.factor(var));
            match factor.filter(|_| self.flow.graph.tags[var.index()].within(Tags::FINITE)) {
                Some(factor) => contents.tallies.push((var, factor.clone())),
                None => kept.push(var),
            }
        }
        kept.sort_unstable();
        for &var in &kept {
            let (tags, before) = (self.flow.graph.tags[var.index()], contents.derivations.len());
            if !self.derive(var, &kept, &mut contents.derivations, DEEPEST_DERIVATION) {
                contents.derivations.truncate(before);
                if tags.meets(Tags::OBJECT) { &mut contents.objects } else { &mut contents.scalars }.push((var, tags));
            }
        }
        // In the order of the code, each comes after its operands.
        let position = |var: Var| match self.flow.definitions[var.index()] {
            Definition::Instruction(block, index) => (self.flow.ranks[block], index),
            _ => (0, 0),
        };
        contents.derivations.sort_by_key(|(instruction, _)| instruction.to.map(position));
        contents.derivations.dedup_by_key(|(instruction, _)| instruction.to);
        contents
    }

    /// Whether `var` follows from the `kept` variables. None of those can have changed since it was computed, as their
    /// definitions dominate its own.
    fn derive(&self, var: Var, kept: &[Var], steps: &mut Vec<(Instruction, Tags)>, depth: usize) -> bool {
        let (Definition::Instruction(block, index), 1..) = (self.flow.definitions[var.index()], depth) else {
            return false;
        };
        let instruction = &self.flow.graph.blocks[block].code[index];
        let reads_constant = matches!(instruction.op, Op::Load(_)) && instruction.operands[0].constant().is_some();
        steps.push((instruction.clone(), self.flow.graph.tags[var.index()]));
        let mut operands = instruction.operands.iter().filter_map(|operand| operand.var());
        (instruction.op.is_pure() || reads_constant)
            && operands
                .all(|operand| kept.binary_search(&operand).is_ok() || self.derive(operand, kept, steps, depth - 1))
    }

    pub(crate) fn cost(&self, block: BlockId) -> u64 {
        let Contents { scalars, objects, .. } = self.contents(block);
        STATE_COST + SCALAR_COST * scalars.len() as u64 + OBJECT_COST * objects.len() as u64
    }

    pub(crate) fn site(&self, block: BlockId, mut scene: Scene, aliases: &Aliases) -> Site {
        let contents = self.contents(block);
        let mut names: FxHashMap<Var, String> = FxHashMap::default();
        for (name, view) in &mut scene.variables {
            let mut part = 0..;
            view.leaves_mut(&mut |leaf| {
                *leaf = aliases.resolve(*leaf);
                let name = format!("{name} {}", part.next().unwrap_or_default());
                leaf.var().into_iter().for_each(|var| _ = names.entry(var).or_insert_with(|| name.clone()));
            });
        }
        let (mut fields, mut unnamed) = (Vec::new(), 0..);
        for (var, tags) in &contents.scalars {
            let name = names.remove(var).unwrap_or_else(|| unnamed.next().unwrap_or_default().to_string());
            fields.extend(tags.fixed().is_none().then(|| Field { name: format!("{name} tag"), opaque: false }));
            fields.push(Field { name, opaque: false });
        }
        fields.extend((!contents.objects.is_empty()).then(|| Field { name: "heap".into(), opaque: true }));
        Site { fields, scene, block, contents, rules: Vec::new() }
    }

    /// Whether every state holds something that was settled before the first one.
    pub(crate) fn keeps_inputs(&self, sites: &[Site]) -> bool {
        let mut later = vec![false; self.flow.graph.blocks.len()];
        let mut stack: Vec<_> = sites.iter().map(|site| site.block).collect();
        while let Some(block) = stack.pop() {
            if !std::mem::replace(&mut later[block], true) {
                stack.extend(self.flow.graph.blocks[block].end.successors());
            }
        }
        let is_early =
            |(var, _): &(Var, Tags)| self.flow.definitions[var.index()].block().is_some_and(|block| !later[block]);
        !sites.is_empty() && sites.iter().all(|site| site.contents.scalars.iter().any(is_early))
    }
}

impl Site {
    pub(crate) fn tally_names(&self) -> Vec<Name> {
        let is_tally = |var: &Var| self.contents.tallies.iter().any(|(tally, _)| tally == var);
        self.scene
            .variables
            .iter()
            .filter(|(_, view)| view.vars().iter().any(is_tally))
            .map(|(name, _)| name.clone())
            .collect()
    }

    /// The model's variable that `var` is, or is part of.
    pub(crate) fn name(&self, var: Var) -> Name {
        let variable = self.scene.variables.iter().find(|(_, view)| view.vars().contains(&var));
        variable.map_or_else(|| "a running value".into(), |(name, _)| name.clone())
    }

    /// How many of its lists are sorted or cut short.
    pub fn reduced_lists(&self) -> usize {
        self.rules.iter().filter(|rule| rule.reduces_list()).count()
    }

    pub fn sorts(&self) -> bool {
        self.rules.iter().any(|rule| matches!(rule, Rule::Sort { .. }))
    }

    /// How many objects a state's snapshot begins with.
    pub fn objects(&self) -> usize {
        self.contents.objects.len()
    }

    /// The model's variables that a state tells something about.
    pub fn variables(&self) -> impl Iterator<Item = &(Name, View)> {
        let Contents { scalars, objects, derivations, .. } = &self.contents;
        let stored = scalars.iter().chain(objects).map(|&(var, _)| var);
        let known: Vec<Var> = stored.chain(derivations.iter().filter_map(|(instruction, _)| instruction.to)).collect();
        self.scene.variables.iter().filter(move |(_, view)| {
            let vars = view.vars();
            vars.is_empty() || vars.iter().any(|var| known.contains(var))
        })
    }

    /// What the state with these `fields` tells of the graph's variables. Its objects are built in `arena`.
    pub fn values(&self, fields: &[u64], pool: &Pool, arena: &mut Arena) -> FxHashMap<Var, Value> {
        let (mut values, mut fields) = (FxHashMap::default(), fields.iter().copied());
        let mut field = || fields.next().unwrap_or_default();
        for &(var, tags) in &self.contents.scalars {
            let tag = tags.fixed().map_or_else(&mut field, |tag| tag as u64);
            values.insert(var, Value { tag, bits: field() });
        }
        let mut roots = vec![Value::UNBOUND; self.objects()];
        if !roots.is_empty() {
            Snapshots::default().restore(field(), &mut roots, pool, arena);
        }
        values.extend(self.contents.objects.iter().map(|&(var, _)| var).zip(roots));
        for (Instruction { to, op, operands }, tags) in &self.contents.derivations {
            let known = |operand: &Operand| {
                operand.constant().or_else(|| values.get(&operand.var()?).copied()).map(Operand::Const)
            };
            let operands: Option<Vec<_>> = operands.iter().map(known).collect();
            let tags_of = |operand: Operand| operand.constant().map_or(Tags::EMPTY, |value| Tags::of(value.tag()));
            let result = operands.and_then(|operands| fold(*op, &operands, *tags, tags_of, pool)?.constant());
            values.extend(to.zip(result));
        }
        values
    }
}
