//! Idioms that are rewritten once it is known what their values are.

use dashu_ratio::RBig;

use crate::Datum;
use crate::bytecode::{Binary, Name};
use crate::flow::{Event, Object, Place};
use crate::script::{addition, terms};
use crate::study::Study;
use crate::syntax::Tree;
use crate::tree::{FunctionRef, Home, Kind, Node, Var};

impl Study {
    /// Visits every node of the model, the outer ones first.
    pub fn rewrite_all(&mut self, change: &mut impl FnMut(&mut Self, &mut Node)) {
        let mut statements = self.tree.statements.clone();
        statements.iter_mut().for_each(|statement| statement.rewrite(&mut |node| change(self, node)));
        self.tree.statements = statements;
        for function in self.functions() {
            let mut body = (*self.tree[function].body).clone();
            body.rewrite(&mut |node| change(self, node));
            *self.tree.body_mut(function) = body;
        }
        self.flow.forget_summaries();
    }

    /// `text % values` calls the library itself, so that a model with only numbers does not load the formatting.
    pub fn call_formatting(&mut self) {
        let formats = |study: &Self, node: &Node| {
            node.kind == Kind::Binary(Binary::Modulo) && study.flow.may_be(&node.parts[0], |it| *it == Object::Text)
        };
        if self.code().flat_map(|(_, code)| code.all()).any(|node| formats(self, node)) {
            self.rewrite_all(&mut |study, node| {
                if formats(study, node) {
                    node.kind = Kind::Call;
                    node.parts.insert(0, study.tree.library("_formatting", "_percent", node.span));
                }
            });
        }
    }

    /// If `node` is `x ** 0.5`, makes it a call of the library, which only the models that need it then load.
    pub fn call_root(&mut self, node: &mut Node) {
        let (Kind::Binary(Binary::Power), [_, exponent]) = (&node.kind, &node.parts[..]) else { return };
        if exponent.all().nth(3).is_none()
            && self.literal(exponent) == Some(Datum::Ratio(RBig::from_parts(1.into(), 2u8.into())))
        {
            node.kind = Kind::Call;
            node.parts[1] = self.tree.library("_irrational", "_root", node.span);
            node.parts.swap(0, 1);
        }
    }

    /// Each option of `argparse` becomes a constant of the module, with the option's default.
    pub fn name_options(&mut self) {
        let declared = self.code().flat_map(|(_, code)| code.all()).filter_map(|node| self.option(node));
        let declared: Vec<_> = declared.collect();
        let mut options = Vec::new();
        for (name, default) in declared {
            let var = self.tree.new_variable(Some(name.clone()), Home::Module(Tree::MAIN));
            let later = |statement: &Node| {
                statement.span.file == default.span.file && statement.span.start > default.span.start
            };
            let position = self.tree.statements.iter().position(later).unwrap_or(self.tree.statements.len());
            self.tree.statements.insert(position.saturating_sub(1), var.assign(default));
            options.push((Kind::Attribute(name), var));
        }
        if options.is_empty() {
            return;
        }
        self.rewrite_all(&mut |study, node| {
            if let Some((_, var)) =
                options.iter().find(|(kind, _)| *kind == node.kind && study.is_foreign(&node.parts[0]))
            {
                *node = var.at(node.span);
            }
        });
        self.analyse_again();
    }

    /// The name and the default of `parser.add_argument(...)`.
    fn option(&self, node: &Node) -> Option<(Name, Node)> {
        let (_, _, arguments) =
            node.method_call().filter(|(parser, name, _)| *name == "add_argument" && self.is_foreign(parser))?;
        let keyword =
            |name: &str| arguments.iter().find(|it| it.kind == Kind::Keyword(name.into())).map(|it| &it.parts[0]);
        let text = |node: &Node| if let Datum::Str(text) = node.constant()? { Some(text.clone()) } else { None };
        let flags: Vec<_> = arguments.iter().filter_map(text).collect();
        let flag = flags.iter().find(|flag| flag.starts_with("--")).or(flags.first())?;
        let name = keyword("dest").and_then(text).unwrap_or_else(|| flag.trim_start_matches('-').replace('-', "_"));
        let needed = !flag.starts_with('-') || keyword("required").is_some();
        let default = match (keyword("default"), keyword("action").and_then(text).as_deref()) {
            (Some(default), _) if text(default).is_some() && keyword("type").is_some() => {
                keyword("type")?.clone().call([default.clone()])
            }
            (Some(default), _) => default.clone(),
            (_, Some(action @ ("store_true" | "store_false"))) => Node::boolean(action == "store_false", node.span),
            _ if needed => Kind::Foreign("argparse".into()).at(node.span),
            _ => Node::none(node.span),
        };
        let global = |var: Var| matches!(self.tree[var].home, Home::Module(_));
        default.all().filter_map(Node::variable).all(global).then(|| (name.into(), default.clone()))
    }

    /// `a, b = a + f(), b + g()` is held in temporaries. If nothing between changes them, `a` and `b` are counters.
    pub fn separate_counters(&mut self) {
        self.rewrite_all(&mut |study, block| {
            for last in (0..block.parts.len()).filter(|_| block.kind == Kind::Block) {
                let (Kind::Assign, [target, held]) = (&block.parts[last].kind, &block.parts[last].parts[..]) else {
                    continue;
                };
                let Some((var, temporary)) =
                    target.variable().zip(held.variable()).filter(|(_, it)| study.tree[*it].name.is_none())
                else {
                    continue;
                };
                let Some(first) = block.parts[..last].iter().rposition(|earlier| earlier.binds() == [temporary]) else {
                    continue;
                };
                let whole = target.clone().assign(block.parts[first].parts[1].clone());
                let between = Node::block(block.parts[first..last].to_vec(), block.span);
                let steady = study.flow.held(&Place::Variable(var)).next().is_none()
                    && block.running().filter(|node| node.same(held)).count() == 2
                    && !study.effects(&between).writes.contains(&Place::Variable(var));
                if let Some((_, amount)) = addition(&whole).filter(|_| steady) {
                    block.parts[first].parts[1] = amount;
                    block.parts[last].kind = Kind::Update(Binary::Add);
                }
            }
        });
    }

    /// `wins = play(wins)` becomes `wins += play(0)`, if `play` only adds to its parameter and gives it back.
    pub fn unthread_counters(&mut self) {
        let mut nodes = self.code().flat_map(|(_, code)| code.running());
        if !nodes.any(|node| !self.threaded(node).is_empty()) {
            return;
        }
        drop(nodes);
        self.rewrite_all(&mut |study, node| {
            let (mut updates, span) = (Vec::new(), node.span);
            for var in study.threaded(node) {
                let gain = study.tree.new_variable(None, Home::Local(study.scope_of(node)));
                for (part, new) in
                    node.parts.iter_mut().zip([Kind::Variable(gain), Kind::Constant(Datum::Int(0.into()))])
                {
                    part.rewrite(&mut |inner| {
                        if inner.kind == Kind::Variable(var) {
                            inner.kind = new.clone();
                        }
                    });
                }
                updates.push(Kind::Update(Binary::Add).with([var.at(span), gain.at(span)], span));
            }
            if !updates.is_empty() {
                *node = Node::block([node.clone()].into_iter().chain(updates), span);
            }
        });
    }

    pub fn scope_of(&self, node: &Node) -> crate::tree::Scope {
        let owner = self.code().find(|(_, code)| code.all().any(|inner| inner.id == node.id));
        owner.and_then(|(function, _)| function).map_or(crate::tree::Scope::TOP, |function| self.tree[function].scope)
    }

    /// The variables that an assignment passes through a call.
    fn threaded(&self, node: &Node) -> Vec<Var> {
        let (Kind::Assign, [target, call]) = (&node.kind, &node.parts[..]) else { return Vec::new() };
        let [Event::Call(function)] = *self.flow.events(call) else { return Vec::new() };
        let through = |(position, var): &(usize, Var)| {
            let mut mentions = call.all().filter(|inner| inner.kind == Kind::Variable(*var));
            let number =
                mentions.next().is_some_and(|it| self.flow.values(it).next().is_none()) && mentions.next().is_none();
            let mut parameters = self.tree[function].parameters.iter().map(|(_, parameter)| *parameter);
            let parameter = parameters.find(|&it| self.argument(call, it).and_then(Node::variable) == Some(*var));
            let position = (target.kind == Kind::Tuple).then_some(*position);
            number
                && parameter.is_some_and(|parameter| self.gives_back(function, parameter, position))
                && !self.effects(&self.tree[function].body).exposure.exposed.contains(var)
        };
        target.targets().into_iter().enumerate().filter(through).map(|(_, var)| var).collect()
    }

    fn gives_back(&self, function: FunctionRef, parameter: Var, position: Option<usize>) -> bool {
        let body = &self.tree[function].body;
        let count = |node: &Node| node.running().filter(|inner| inner.kind == Kind::Variable(parameter)).count();
        let mut explained = 0;
        for node in body.running() {
            if node.kind == Kind::Return {
                let value = position.map_or(Some(&node.parts[0]), |position| {
                    node.parts[0].parts.get(position).filter(|_| node.parts[0].kind == Kind::Tuple)
                });
                let added = |(subtracted, term): &(bool, &Node)| !subtracted && term.variable() == Some(parameter);
                if !value.is_some_and(|value| terms(value).iter().any(added)) {
                    return false;
                }
                explained += 1;
            } else if let Some((_, amount)) = addition(node).filter(|(target, _)| target.variable() == Some(parameter))
            {
                explained += count(node) - count(&amount).min(count(node));
            }
        }
        let inner_function = body.all().any(|node| matches!(node.kind, Kind::Function(_) | Kind::Yield));
        explained == count(body) && !inner_function && body.all().any(|node| node.kind == Kind::Return)
    }
}
