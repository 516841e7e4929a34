//! Scripts that run all their trials at once, along the first axis of numpy arrays.
//!
//! Where every step treats the rows apart, the same steps on arrays of one row are one trial. They are put in a loop,
//! and each sum or mean over all the rows becomes a counter of that loop.

use crate::Datum;
use crate::advice::among;
use crate::bytecode::Binary;
use crate::flow::Event;
use crate::study::Study;
use crate::tree::{FunctionRef, Home, Kind, Node, Scope, Var};

const ITEM_BY_ITEM: &str = "abs absolute add array asarray astype ceil clip copy divide equal floor isin logical_and \
    logical_not logical_or logical_xor maximum minimum mod multiply round sign square subtract where";
const ALONG_AN_AXIS: &str = "all amax amin any argmax argmin argsort count_nonzero cumprod cumsum diff max mean median \
    min prod ptp sort sum";

#[derive(Clone, Copy, PartialEq)]
enum Rows {
    /// It has nothing to do with the trials.
    None,
    /// It has a row for each trial, which depends on that trial alone.
    Apart,
    /// It may mix trials.
    Mixed,
}

struct Vectors<'a> {
    study: &'a mut Study,
    /// The number of trials, as it is written.
    count: Node,
    scope: Scope,
    arrays: Vec<Var>,
    trial: Vec<Node>,
    counters: Vec<Node>,
}

impl Study {
    /// Rewrites the first block that draws arrays with very many rows.
    pub fn loop_over_rows(&mut self) {
        if self.code().flat_map(|(_, code)| code.running()).all(|node| self.rows_drawn(node).is_none())
            || !self.trial_loops().iter().all(|found| self.is_over_rows(found))
        {
            return;
        }
        let top = Kind::Block.with(self.tree.statements.clone(), Default::default());
        let bodies = self.functions().map(|function| (Some(function), (*self.tree[function].body).clone()));
        for (function, mut code) in bodies.chain([(None, top)]).collect::<Vec<_>>() {
            if self.rewrite_block(&mut code, function) {
                match function {
                    Some(function) => *self.tree.body_mut(function) = code,
                    None => self.tree.statements = code.parts,
                }
                return self.analyse_again();
            }
        }
    }

    /// The loop draws no long array itself, so it is no loop of trials that each have many rows.
    fn is_over_rows(&self, found: &super::TrialLoop) -> bool {
        let effects = self.effects(&found.shape.body);
        self.nodes_run(&found.shape.body, &effects).all(|node| self.rows_drawn(node).is_none())
    }

    fn rewrite_block(&mut self, node: &mut Node, function: Option<FunctionRef>) -> bool {
        let simple = node.parts.iter().filter(|part| {
            node.kind == Kind::Block && matches!(part.kind, Kind::Assign | Kind::For | Kind::Return | Kind::Call)
        });
        let count = simple
            .flat_map(Node::running)
            .filter_map(|draw| self.rows_drawn(draw))
            .find(|count| self.number(count).map_or_else(|| self.is_asked(count, 0), |rows| rows >= 1000.into()));
        let Some(count) = count.cloned() else {
            let mut blocks = node.parts.iter_mut().filter(|part| !part.parts.is_empty());
            return blocks.any(|part| self.rewrite_block(part, function));
        };
        let scope = function.map_or(Scope::TOP, |function| self.tree[function].scope);
        let mut vectors =
            Vectors { study: self, count, scope, arrays: Vec::new(), trial: Vec::new(), counters: Vec::new() };
        vectors.rewritten(&node.parts).map(|parts| node.parts = parts).is_some()
    }

    /// The first dimension of the array that a call of `numpy.random` draws.
    fn rows_drawn<'a>(&self, call: &'a Node) -> Option<&'a Node> {
        let position = match self.operation(call) {
            _ if !self.flow.events(call).contains(&Event::Draw) => return None,
            "rand" | "random" | "random_sample" => 1,
            "choice" | "geometric" => 2,
            "binomial" | "integers" | "multinomial" | "negative_binomial" | "randint" | "uniform" => 3,
            "hypergeometric" => 4,
            _ => return None,
        };
        let named = call.parts.iter().find(|part| part.kind == Kind::Keyword("size".into())).map(|part| &part.parts[0]);
        let size = named.or(call.parts.get(position).filter(|part| !matches!(part.kind, Kind::Keyword(_))))?;
        let independent = call.parts.iter().all(|part| {
            part.kind != Kind::Keyword("replace".into()) || part.parts[0].constant() == Some(&Datum::Bool(true))
        });
        Some(first_dimension(size)).filter(|_| {
            independent
                && (self.operation(call) != "choice"
                    || call.parts.get(3).is_none_or(|it| matches!(it.kind, Kind::Keyword(_))))
        })
    }
}

fn first_dimension(size: &Node) -> &Node {
    size.parts.first().filter(|_| matches!(size.kind, Kind::Tuple | Kind::List)).unwrap_or(size)
}

impl Vectors<'_> {
    /// What does not use the arrays goes before the loop if it can, and the rest after it.
    fn rewritten(&mut self, statements: &[Node]) -> Option<Vec<Node>> {
        let (mut before, mut after) = (Vec::new(), Vec::<Node>::new());
        let mut span = None;
        for statement in statements {
            let known = self.counters.len();
            let late = |var| after.iter().flat_map(Node::all).any(|node| node.binds().contains(&var));
            let waits = statement.all().filter_map(Node::variable).any(late);
            if !waits && self.is_step(statement) {
                span.get_or_insert(statement.span);
                let step = self.one_row(statement);
                self.trial.push(step);
                continue;
            }
            let mut statement = statement.clone();
            self.count_rows(&mut statement);
            let rebinds =
                statement.all().flat_map(Node::binds).any(|var| self.trial.iter().any(|step| step.mentions(var)));
            let uses = self.rows(&statement) != Rows::None;
            if uses
                && statement
                    .running()
                    .any(|node| node.kind != Kind::Return && self.study.flow.events(node).contains(&Event::Draw))
            {
                return None;
            }
            let early = self.counters.len() == known
                && !(waits || uses || rebinds)
                && matches!(statement.kind, Kind::Assign | Kind::Call)
                && !self.reads_trial(&statement);
            span = span.or((self.counters.len() > known).then_some(statement.span));
            if span.is_none() || early { before.push(statement) } else { after.push(statement) }
        }
        let span = span?;
        let rounds = self.study.tree.library("builtins", "range", span).call([self.count.clone()]);
        let parts = [
            self.variable(None).at(span),
            rounds,
            Node::block(std::mem::take(&mut self.trial), span),
            Node::pass(span),
        ];
        let zeros = self.counters.iter().map(|counter| counter.clone().assign(Node::integer(0, span)));
        Some(before.into_iter().chain(zeros).chain([Kind::For.with(parts, span)]).chain(after).collect())
    }

    fn reads_trial(&self, statement: &Node) -> bool {
        self.trial.iter().flat_map(Node::all).flat_map(Node::binds).any(|var| statement.mentions(var))
            || self.trial.iter().any(|step| {
                step.kind == Kind::For
                    && statement
                        .all()
                        .filter_map(Node::variable)
                        .any(|var| step.mentions(var) && !self.study.tree.in_library(var))
            })
    }

    fn variable(&mut self, name: Option<&str>) -> Var {
        self.study.tree.new_variable(name.map(Into::into), Home::Local(self.scope))
    }

    /// The statement treats the rows apart. Notes the arrays that it makes.
    fn is_step(&mut self, statement: &Node) -> bool {
        match (&statement.kind, &statement.parts[..]) {
            (Kind::Assign | Kind::Update(_), [target, value]) => {
                match (target.variable(), self.rows(target), self.rows(value)) {
                    (_, Rows::Mixed, _) | (_, _, Rows::Mixed) => false,
                    (Some(var), old, new)
                        if new == Rows::Apart || (old == Rows::Apart && statement.kind != Kind::Assign) =>
                    {
                        self.arrays.push(var);
                        true
                    }
                    (var, old, _) => var.is_none() && old == Rows::Apart,
                }
            }
            (Kind::For, [target, items, body, _]) => {
                let numbers = self.study.tree.library_call(items).is_some_and(|(name, bounds)| {
                    name == "range" && bounds.last().is_some_and(|it| it.same(&self.count))
                });
                if numbers || self.rows(items) == Rows::Apart {
                    // One row at a time: whether its rounds are independent is checked as for any trial loop.
                    let mut body = body.clone();
                    body.rewrite(&mut |node| {
                        if numbers
                            && node.kind == Kind::Index
                            && node.parts[0].variable().is_some()
                            && first_dimension(&node.parts[1]).same(target)
                        {
                            *node = Node::none(node.span);
                        }
                    });
                    let counted = numbers && body.running().any(|node| node.same(target));
                    return !counted
                        && self.rows(&body) == Rows::None
                        && super::shape::exit(&body).is_none()
                        && self.rows(statement) != Rows::None;
                }
                self.rows(items) == Rows::None
                    && !body.parts.is_empty()
                    && body.parts.iter().all(|inner| self.is_step(inner))
            }
            _ => {
                statement.method_call().is_some_and(|(_, name, _)| name == "sort")
                    && self.rows(statement) == Rows::Apart
            }
        }
    }

    fn makes_rows(&self, node: &Node) -> bool {
        let filled = self.study.tree.library_call(node).filter(|(name, _)| among("empty full ones zeros", name));
        let rows =
            self.study.rows_drawn(node).or(filled.and_then(|(_, arguments)| arguments.first()).map(first_dimension));
        rows.is_some_and(|rows| rows.same(&self.count))
    }

    fn rows(&self, node: &Node) -> Rows {
        if node.variable().is_some_and(|var| self.arrays.contains(&var)) {
            return Rows::Apart;
        }
        let parts: Vec<_> = node.parts.iter().filter(|_| node.kind != Kind::Show).map(|part| self.rows(part)).collect();
        if parts.contains(&Rows::Mixed) {
            return Rows::Mixed;
        }
        if !parts.contains(&Rows::Apart) {
            return if self.makes_rows(node) { Rows::Apart } else { Rows::None };
        }
        let operation = self.study.operation(node);
        let across = |part: &Node| {
            part.kind == Kind::Keyword("axis".into())
                && matches!(part.parts[0].constant(), Some(Datum::Int(axis)) if !axis.is_zero())
        };
        let apart = match node.kind {
            Kind::Binary(op) => op != Binary::MatrixMultiply,
            Kind::Compare(op) => op != crate::bytecode::Compare::In,
            Kind::Unary(_) | Kind::Keyword(_) => true,
            Kind::Attribute(ref name) => among(ITEM_BY_ITEM, name) || among(ALONG_AN_AXIS, name),
            // A mask, a table that is looked up, or `rows[:, ...]`.
            Kind::Index => {
                let whole = |it: &Node| {
                    self.study.tree.library_call(it).is_some_and(|(name, bounds)| {
                        name == "slice" && bounds.iter().all(|it| it.constant() == Some(&Datum::None))
                    })
                };
                (parts[1] == Rows::Apart && (parts[0] == Rows::None || self.is_mask(&node.parts[1])))
                    || (parts[1] == Rows::None && whole(first_dimension(&node.parts[1])))
            }
            Kind::Call if among(ALONG_AN_AXIS, operation) => node.parts.iter().any(across),
            Kind::Call if operation == "where" => node.parts.len() == 4,
            Kind::Call if operation == "isin" => parts.get(2) == Some(&Rows::None),
            Kind::Call => among(ITEM_BY_ITEM, operation) || self.makes_rows(node),
            _ => false,
        };
        if apart { Rows::Apart } else { Rows::Mixed }
    }

    fn is_mask(&self, node: &Node) -> bool {
        match node.kind {
            Kind::Compare(_) => true,
            Kind::Unary(_) | Kind::Binary(Binary::And | Binary::Or | Binary::Xor) => self.is_mask(&node.parts[0]),
            Kind::Variable(_) => {
                self.trial.iter().rfind(|step| step.kind == Kind::Assign && step.parts[0].same(node)).is_some_and(
                    |step| {
                        !step.parts[1].same(node)
                            && !step.parts[1].all().any(|it| it.same(node))
                            && step.parts[1].span.end <= node.span.start
                            && self.is_mask(&step.parts[1])
                    },
                )
            }
            _ => among("all any isin logical_and logical_not logical_or", self.study.operation(node)),
        }
    }

    fn one_row(&self, node: &Node) -> Node {
        let mut node = node.clone();
        node.rewrite(&mut |inner| {
            let sized = self.makes_rows(inner) || self.study.operation(inner) == "range";
            let found = inner.parts.iter_mut().rev().filter(|_| sized).find_map(|argument| {
                let argument = if let Kind::Keyword(_) = argument.kind { &mut argument.parts[0] } else { argument };
                let first = if matches!(argument.kind, Kind::Tuple | Kind::List) {
                    argument.parts.first_mut()?
                } else {
                    argument
                };
                first.same(&self.count).then_some(first)
            });
            found.into_iter().for_each(|count| *count = Node::integer(1, count.span));
        });
        node
    }

    /// Replaces each sum, count or mean over all the rows by counters.
    fn count_rows(&mut self, node: &mut Node) {
        let operation = self.study.operation(node).to_owned();
        let subject = match node.method_call() {
            Some((array, _, [])) => Some(array),
            None if node.kind == Kind::Call && node.parts.len() == 2 => node.parts.last(),
            _ => None,
        };
        let Some(array) = subject
            .filter(|array| among("average count_nonzero len mean sum", &operation) && self.rows(array) == Rows::Apart)
        else {
            return node.parts.iter_mut().for_each(|part| self.count_rows(part));
        };
        let (span, name) = (node.span, self.study.text(array.span).to_owned());
        let (rows, array) = (self.variable(None), self.one_row(array));
        self.trial.push(rows.assign(array));
        let mut counter = |module: &str, function: &str, name: &str| {
            let (counter, amount) = (
                self.variable(Some(name)).at(span),
                self.study.tree.library(module, function, span).call([rows.at(span)]),
            );
            self.trial.push(Kind::Update(Binary::Add).with([counter.clone(), amount], span));
            self.counters.push(counter.clone());
            counter
        };
        *node = match operation.as_str() {
            "len" => counter("builtins", "len", &format!("len({name})")),
            "sum" | "count_nonzero" => counter("numpy", &operation, &name),
            _ => counter("numpy", "sum", &name).join(Kind::Binary(Binary::Divide), counter("numpy", "size", "")),
        };
    }
}
