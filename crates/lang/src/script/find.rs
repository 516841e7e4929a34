//! Telling the loop that repeats trials from the loops inside and around it.

use dashu_ratio::RBig;

use super::shape::{self, Shape};
use super::sites;
use crate::advice::among;
use crate::bytecode::{Binary, Unary};
use crate::flow::{Effects, Event, Place};
use crate::study::Study;
use crate::syntax::Tree;
use crate::tree::{Collection, FunctionRef, Kind, Node, NodeId, Var};
use crate::{Datum, literal};

/// Parts of the names that people give to a number of trials.
const COUNT_WORDS: &str = "trial sim experiment iteration sample repe replic runs";

#[derive(Clone)]
pub struct TrialLoop {
    /// A `For`, a `While` or a `Collect`.
    pub node: Node,
    pub function: Option<FunctionRef>,
    pub(super) shape: Shape,
}

struct Candidate {
    found: TrialLoop,
    effects: Effects,
    /// What it records is later divided by a count, or its mean is taken.
    averaged: bool,
    /// The most rounds that the file asks for, if it says.
    rounds: Option<RBig>,
    /// There is good reason to take it for a trial loop.
    likely: bool,
}

impl Study {
    /// The likely trial loops, in order.
    pub fn trial_loops(&self) -> Vec<TrialLoop> {
        self.select(|candidate| candidate.likely)
    }

    /// For a script with nothing better: the outermost loops that draw and record.
    pub fn short_loops(&self) -> Vec<TrialLoop> {
        self.select(|candidate| candidate.found.function.is_none_or(|function| !self.gives_result(function)))
    }

    pub fn loop_at(&self, cell: Option<u32>, line: u32) -> Option<TrialLoop> {
        let here = |found: &TrialLoop| {
            let place = self.locate(found.node.span);
            found.node.span.file == Tree::MAIN.0 && (place.cell, place.line) == (cell, line)
        };
        self.trial_loops().into_iter().find(here).or_else(|| self.loops().into_iter().find(here))
    }

    pub fn gives_result(&self, function: FunctionRef) -> bool {
        let gives = |node: &Node| {
            matches!(node.kind, Kind::Return | Kind::Yield) && node.parts[0].constant() != Some(&Datum::None)
        };
        self.tree[function].body.all().any(gives)
    }

    fn loops(&self) -> Vec<TrialLoop> {
        let (mut loops, mut clauses) = (Vec::new(), Vec::<NodeId>::new());
        for (function, node) in
            self.code().flat_map(|(function, code)| code.running().map(move |node| (function, node)))
        {
            let shape = match node.kind {
                Kind::Collect(Collection::Set, _) => None,
                Kind::Collect(..) => self.shape(&node.parts[0]),
                _ => self.shape(node).filter(|_| !clauses.contains(&node.id)),
            };
            if let Kind::Collect(..) = node.kind {
                clauses.push(node.parts[0].id);
            }
            loops.extend(shape.map(|shape| TrialLoop { node: node.clone(), function, shape }));
        }
        loops.sort_by_key(|found| (found.node.span.file, found.node.span.start));
        loops
    }

    fn select(&self, wanted: impl Fn(&Candidate) -> bool) -> Vec<TrialLoop> {
        let mut all: Vec<_> =
            self.loops().into_iter().filter_map(|found| self.candidate(found)).filter(wanted).collect();
        // Loops in an imported file count only if the main file runs them.
        let top = std::cell::LazyCell::new(|| {
            self.effects(&Node::block(self.tree.statements.clone(), Default::default())).functions
        });
        let runs = |candidate: &Candidate| match candidate.found.function {
            None => candidate.found.node.span.file == Tree::MAIN.0,
            Some(function) => top.contains(&function),
        };
        let any_runs = all.iter().any(runs);
        all.retain(|candidate| runs(candidate) || (!any_runs && candidate.found.node.span.file == Tree::MAIN.0));
        let contains = |outer: &Candidate, inner: &Candidate| {
            outer.found.node.id != inner.found.node.id
                && (inner.found.function.is_some_and(|function| outer.effects.functions.contains(&function))
                    || outer.found.shape.body.running().any(|node| node.id == inner.found.node.id))
        };
        let loses = |this: &Candidate| {
            all.iter().any(|other| {
                (contains(this, other) && self.only_repeats(this, other))
                    || (contains(other, this) && !self.only_repeats(other, this))
            })
        };
        all.iter().filter(|candidate| !loses(candidate)).map(|candidate| candidate.found.clone()).collect()
    }

    /// The outer loop repeats the inner one's estimate, or varies its parameters.
    fn only_repeats(&self, outer: &Candidate, inner: &Candidate) -> bool {
        let at_least = |rounds: i32| inner.rounds.as_ref().is_none_or(|it| *it >= rounds.into());
        let varies = outer
            .found
            .shape
            .target
            .iter()
            .flat_map(Node::targets)
            .any(|var| outer.effects.exposure.exposed.contains(&var));
        let judges = |statement: &Node| {
            statement.kind == Kind::If && statement.running().any(|node| sites::addition(node).is_some())
        };
        let fewer = outer.rounds.as_ref().zip(inner.rounds.as_ref()).is_some_and(|(outer, inner)| outer < inner);
        let judged = outer.found.shape.body.parts.iter().any(judges);
        inner.averaged && (varies || (!judged && at_least(100) && (fewer || at_least(1000) || !outer.averaged)))
    }

    fn candidate(&self, found: TrialLoop) -> Option<Candidate> {
        let Shape { body, count, progress, .. } = &found.shape;
        let effects = Some(self.effects(body)).filter(|effects| effects.draws)?;
        let emits = body.running().any(|node| node.kind == Kind::Yield) || matches!(found.node.kind, Kind::Collect(..));
        let own = progress.as_ref().and_then(Node::variable);
        let bodies = effects.functions.iter().map(|&function| &*self.tree[function].body).chain([body]);
        let targets = bodies.flat_map(Node::running).filter_map(|node| sites::recorded_in(self, node));
        let mut recorded: Vec<Var> = targets.flat_map(|target| target.all().filter_map(Node::variable)).collect();
        let holds_change = |var: &Var| {
            let held = self.flow.reachable([var]);
            effects.writes.iter().any(|place| place.object().is_some_and(|object| held.contains(&object)))
        };
        recorded.sort();
        recorded.dedup();
        let exposed = &effects.exposure.exposed;
        recorded.retain(|var| {
            Some(*var) != own
                && (exposed.contains(var) && effects.writes.contains(&Place::Variable(*var)) || holds_change(var))
        });
        if (recorded.is_empty() && !emits) || (count.is_none() && shape::exit(body).is_some()) {
            return None;
        }
        recorded.extend(exposed.iter().copied().filter(holds_change));
        let averaged = self.is_averaged(&found, recorded);
        let rounds = count.as_ref().and_then(|count| self.number(count));
        let at_least = |least: i32| rounds.as_ref().is_some_and(|it| *it >= least.into());
        let text = count.as_ref().map(|count| self.text(count.span).to_lowercase()).unwrap_or_default();
        let named = COUNT_WORDS.split(' ').any(|word| text.contains(word));
        let plain = |function: FunctionRef| {
            let mut results = self.tree[function]
                .body
                .all()
                .filter(|node| node.kind == Kind::Return)
                .flat_map(|node| node.parts[0].all());
            results.all(|node| {
                matches!(node.kind, Kind::Variable(_) | Kind::Tuple | Kind::Constant(_) | Kind::Attribute(_))
            }) || self.tree[function]
                .body
                .all()
                .any(|node| node.kind == Kind::Return && node.parts[0].id == found.node.id)
        };
        let steady = progress.as_ref().is_none_or(|progress| {
            body.parts.iter().any(|statement| {
                sites::recorded_in(self, statement).is_some_and(|target| progress.all().any(|it| it.same(target)))
            })
        });
        let likely = match count {
            _ if averaged
                && (count.is_some() || found.shape.target.is_none())
                && (rounds.is_none() || at_least(20)) =>
            {
                true
            }
            Some(_) if named => rounds.is_none() || at_least(20),
            Some(count) if steady => match found.function {
                None => at_least(100) || (rounds.is_none() && self.is_asked(count, 0)),
                Some(function) => (at_least(1000) || self.is_asked(count, 0)) && plain(function),
            },
            _ => false,
        };
        Some(Candidate { found, effects, averaged, rounds, likely })
    }

    /// Follows what the loop records through assignments, results and arguments to a division or a mean.
    fn is_averaged(&self, found: &TrialLoop, mut carriers: Vec<Var>) -> bool {
        let inside: Vec<_> = found.shape.body.running().map(|node| node.id).collect();
        let mut functions: Vec<FunctionRef> = Vec::new();
        for _ in 0..4 {
            let carries = |node: &Node, carriers: &[Var], functions: &[FunctionRef]| {
                node.all().any(|inner| {
                    inner.id == found.node.id
                        || inner.variable().is_some_and(|var| carriers.contains(&var))
                        || self
                            .flow
                            .events(inner)
                            .iter()
                            .any(|event| matches!(event, Event::Call(it) if functions.contains(it)))
                })
            };
            let known = carriers.len() + functions.len();
            for (function, node) in
                self.code().flat_map(|(function, code)| code.all().map(move |node| (function, node)))
            {
                let carried = |part: &Node| carries(part, &carriers, &functions);
                let mean = |name| among("mean fmean average nanmean", name);
                let averages = match (&node.kind, self.tree.library_call(node), node.method_call()) {
                    (Kind::Binary(Binary::Divide | Binary::FloorDivide), ..) => {
                        carried(&node.parts[0]) && self.divides_by_count(found, &node.parts[1], carried(&node.parts[1]))
                    }
                    (_, Some((name, [items, ..])), _) | (_, _, Some((items, name, _))) => mean(name) && carried(items),
                    _ => false,
                };
                if averages
                    && (found.shape.count.is_none() || !inside.contains(&node.id) || found.shape.target.is_some())
                {
                    return true;
                }
                let mut new: Vec<_> = self.flow.parameters(node).filter(|_| carried(node)).collect();
                match node.kind {
                    Kind::Assign | Kind::For if !inside.contains(&node.id) && carried(&node.parts[1]) => {
                        new.extend(node.binds())
                    }
                    Kind::Return if carried(node) => functions.extend(function.filter(|it| !functions.contains(it))),
                    _ => {}
                }
                new.retain(|var| !carriers.contains(var));
                carriers.extend(new);
            }
            if carriers.len() + functions.len() == known {
                break;
            }
        }
        false
    }

    /// The divisor is this loop's count, or a length or sum of what it recorded.
    fn divides_by_count(&self, found: &TrialLoop, divisor: &Node, recorded: bool) -> bool {
        let Shape { count, progress, target, .. } = &found.shape;
        let written = |known: &Node| divisor.all().any(|node| node.same(known));
        let equal = |count: &Node| {
            let (count, divisor) = (self.number(count), self.number(divisor));
            count.is_some()
                && (count == divisor
                    || count.map(|count| count / RBig::from(100)) == divisor.filter(|it| *it >= 10.into()))
        };
        let passed = |count: &Node| self.assigned(count).iter().any(written);
        recorded
            || [count, progress, target].into_iter().flatten().any(written)
            || count.as_ref().is_some_and(|count| equal(count) || passed(count))
    }

    /// Every expression that a variable or a field is given by an assignment, a call or a default.
    pub(super) fn assigned(&self, node: &Node) -> Vec<Node> {
        let mut values = Vec::new();
        let alike =
            |target: &Node| matches!(node.kind, Kind::Variable(_) | Kind::Attribute(_)) && target.kind == node.kind;
        for inner in self.code().flat_map(|(_, code)| code.running()) {
            match inner.kind {
                Kind::Assign if alike(&inner.parts[0]) && sites::addition(inner).is_none() => {
                    values.push(inner.parts[1].clone())
                }
                Kind::For if alike(&inner.parts[0]) => {
                    let items = if inner.parts[1].variable().is_some() {
                        self.written_items(&inner.parts[1])
                    } else {
                        Some(&inner.parts[1])
                    };
                    values.extend(
                        items
                            .filter(|it| matches!(it.kind, Kind::List | Kind::Tuple))
                            .into_iter()
                            .flat_map(|it| it.parts.clone()),
                    );
                }
                _ if node.variable().is_some_and(|var| self.flow.events(inner).contains(&Event::Pass(var))) => {
                    values.push(if let Kind::Keyword(_) = inner.kind { inner.parts[0].clone() } else { inner.clone() });
                }
                _ => {}
            }
        }
        let defaults = node
            .variable()
            .into_iter()
            .flat_map(|var| self.functions().filter_map(move |function| self.default(function, var)));
        values.extend(defaults.cloned());
        values
    }

    fn written_items(&self, variable: &Node) -> Option<&Node> {
        let mut nodes = self.code().flat_map(|(_, code)| code.running());
        nodes.find(|node| node.kind == Kind::Assign && node.parts[0].kind == variable.kind).map(|node| &node.parts[1])
    }

    /// The largest number that the file shows `node` to be.
    pub(super) fn number(&self, node: &Node) -> Option<RBig> {
        self.number_within(node, &mut 40)
    }

    fn number_within(&self, node: &Node, steps: &mut usize) -> Option<RBig> {
        *steps = steps.checked_sub(1)?;
        let mut of = |node: &Node| self.number_within(node, steps);
        match (&node.kind, &node.parts[..]) {
            (Kind::Constant(datum), _) => datum.number(),
            (Kind::Variable(_) | Kind::Attribute(_), _) => self.assigned(node).iter().filter_map(of).max(),
            (Kind::Unary(Unary::Negate), [value]) => of(value).map(|value| -value),
            (Kind::Binary(op), [left, right]) => {
                let (left, right) = (of(left)?, of(right)?);
                match op {
                    Binary::Add => Some(left + right),
                    Binary::Subtract => Some(left - right),
                    Binary::Multiply => Some(left * right),
                    Binary::Divide | Binary::FloorDivide if !right.is_zero() => Some(left / right),
                    Binary::Power if right.is_int() => literal::power(&left, right.numerator().try_into().ok()?),
                    _ => None,
                }
            }
            _ => self
                .tree
                .library_call(node)
                .filter(|(name, _)| among("int float round", name))
                .and_then(|(_, arguments)| of(arguments.first()?)),
        }
    }

    /// The value comes from outside the file.
    pub(super) fn is_asked(&self, node: &Node, depth: usize) -> bool {
        depth < 4
            && (self.is_foreign(node)
                || self.text(node.span).contains("argv")
                || self.assigned(node).iter().any(|value| self.is_asked(value, depth + 1)))
    }
}
