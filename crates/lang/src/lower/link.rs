//! Which functions and which statements of the library a program can reach, going by names.

use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::advice::among;
use crate::bytecode::{Compare, ModuleId, Name, Passing};
use crate::syntax::{Module, Tree, prelude};
use crate::tree::{Class, Collection, Function, FunctionRef, Home, Kind, Node, Var};
use crate::{Datum, Span};

/// The classes that the evaluator looks up in `builtins`, apart from those whose names end in `Error`.
const ALWAYS: &str =
    "object type int bool float str tuple list range NoneType function generator BaseException Exception StopIteration";
/// The stand-in for a list, which only code that makes lists of its own can use.
const HISTORY: &str = "_rt_history";

#[derive(Default)]
pub struct Reached {
    pub functions: FxHashSet<FunctionRef>,
    /// The library's statements, in an order in which they can run.
    pub library: Vec<Node>,
    /// What `module.name` must find at run time.
    pub members: Vec<(ModuleId, Name, Var)>,
}

struct Linker<'a> {
    tree: &'a mut Tree,
    reached: Reached,
    /// The library's statements that were converted, by module and offset.
    converted: FxHashSet<(ModuleId, usize)>,
    variables: FxHashSet<Var>,
    /// Classes that are only compared with. Unless something else mentions one, it has no instances and needs no body.
    compared: Vec<Var>,
    attributes: FxHashSet<Name>,
    /// Methods whose names have not been used yet.
    waiting: FxHashMap<Name, Vec<Method>>,
    /// Modules that are used as values.
    modules: Vec<ModuleId>,
    pending: Vec<Pending>,
}

struct Method {
    /// An index into [`Reached::library`].
    class: usize,
    range: Range<usize>,
}

enum Pending {
    Function(FunctionRef),
    Definitions(ModuleId, Name),
    Method(Method),
}

pub fn link(tree: &mut Tree, roots: &[FunctionRef]) -> Reached {
    let (reached, converted, variables, compared, attributes, waiting, modules, pending) = Default::default();
    let mut linker = Linker { tree, reached, converted, variables, compared, attributes, waiting, modules, pending };
    for name in linker.tree.names(Tree::BUILTINS) {
        if name.starts_with("_rt_") && &*name != HISTORY || name.ends_with("Error") || among(ALWAYS, &name) {
            linker.member(Tree::BUILTINS, &name);
        }
    }
    // The compiler makes these for arguments. Otherwise it needs their methods only if the code does.
    let has_arguments = roots.iter().any(|&root| !linker.tree[root].parameters.is_empty());
    for name in ["dict", "set"] {
        let class = linker.tree.library("builtins", name, Span::default());
        if has_arguments { linker.visit(&class) } else { linker.compare_with(&class) }
    }
    roots.iter().for_each(|&root| linker.function(root));
    while let Some(pending) = linker.pending.pop() {
        match pending {
            Pending::Function(function) => linker.visit(&linker.tree[function].body.clone()),
            Pending::Definitions(module, name) => linker.definitions(module, &name),
            Pending::Method(method) => linker.method(method),
        }
    }
    linker.empty_classes();
    for var in Vec::from_iter(linker.variables.iter().copied()) {
        let name = linker.tree[var].name.clone().unwrap_or_default();
        if linker.tree.lookup(Tree::BUILTINS, &name) == Some(Kind::Variable(var)) {
            linker.reached.members.push((Tree::BUILTINS, name, var));
        }
    }
    linker.reached.members.sort();
    let Linker { tree, mut reached, .. } = linker;
    reached.library = in_running_order(tree, reached.library);
    reached
}

impl Linker<'_> {
    fn text(&self, module: ModuleId) -> Arc<str> {
        self.tree.sources.files[module.0 as usize].text.clone()
    }

    fn definitions(&mut self, module: ModuleId, name: &str) {
        let text = self.text(module);
        for range in [self.tree.definitions(module, name), self.tree.definitions(module, "")].concat() {
            if !self.converted.insert((module, range.start)) {
                continue;
            }
            let (whole, class) = (&text[range.clone()], self.reached.library.len());
            let mut code = whole.to_owned();
            for (name, inner) in if whole.starts_with("class ") { prelude::optional_methods(whole) } else { Vec::new() }
            {
                // Blanked out, so that what follows keeps its place.
                code.replace_range(inner.clone(), &format!("    pass{}\n", "#".repeat(inner.len() - 9)));
                let method = Method { class, range: range.start + inner.start..range.start + inner.end };
                match self.attributes.contains(name) {
                    true => self.pending.push(Pending::Method(method)),
                    false => self.waiting.entry(name.into()).or_default().push(method),
                }
            }
            let statement = self.tree.library_statement(module, &code, range.start);
            self.visit(&statement);
            self.reached.library.push(statement);
        }
    }

    /// Converts a method as a class of its own, and moves it to the real one.
    fn method(&mut self, Method { class, range }: Method) {
        fn class_in(statement: &mut Node) -> Option<(&mut Class, &mut Node)> {
            let Node { kind: Kind::Class(class), parts, .. } = statement.parts.last_mut()?.parts.last_mut()? else {
                return None;
            };
            Some((Rc::make_mut(class), parts.first_mut()?))
        }
        let module = ModuleId(self.reached.library[class].span.file);
        let Some(head) =
            class_in(&mut self.reached.library[class]).map(|(class, _)| format!("class {}:\n", class.name))
        else {
            return;
        };
        let code = format!("{head}{}", &self.text(module)[range.clone()]);
        let mut alone = self.tree.library_statement(module, &code, range.start - head.len());
        self.visit(&alone);
        if let Some(((real, body), (own, more))) = class_in(&mut self.reached.library[class]).zip(class_in(&mut alone))
        {
            real.attributes.append(&mut own.attributes);
            body.parts.append(&mut more.parts);
        }
    }

    /// Where the library's class that a node names is defined.
    fn class_definition(&self, var: Var) -> Option<(ModuleId, Range<usize>)> {
        let Home::Module(module) = self.tree[var].home else { return None };
        let [range] = self.tree.definitions(module, self.tree.name(var)).try_into().ok()?;
        self.text(module)[range.clone()].starts_with("class ").then_some((module, range))
    }

    fn empty_classes(&mut self) {
        while let Some(var) = self.compared.pop() {
            let Some((module, range)) = self.class_definition(var).filter(|_| self.variables.insert(var)) else {
                continue;
            };
            let code = format!("{} pass", self.text(module)[range.clone()].lines().next().unwrap_or_default());
            let statement = self.tree.library_statement(module, &code, range.start);
            self.compared.extend(statement.all().filter_map(Node::variable));
            self.reached.library.push(statement);
        }
    }

    fn compare_with(&mut self, node: &Node) {
        match node.kind {
            Kind::Variable(var) if self.variables.contains(&var) => {}
            Kind::Variable(var) if self.class_definition(var).is_some() => self.compared.push(var),
            Kind::Tuple => node.parts.iter().for_each(|part| self.compare_with(part)),
            _ => self.visit(node),
        }
    }

    fn visit(&mut self, node: &Node) {
        let makes_list = matches!(node.kind, Kind::List | Kind::Collect(Collection::List, _))
            || self.tree.library_name(node).is_some_and(|name| name == "list" || name == "sorted");
        if makes_list && !is_built_in(&self.tree[ModuleId(node.span.file)]) {
            self.member(Tree::BUILTINS, &HISTORY.into());
        }
        match &node.kind {
            Kind::Variable(var) => self.variable(*var),
            Kind::Attribute(name) => self.attribute(name),
            Kind::Compare(Compare::Is) => return node.parts.iter().for_each(|part| self.compare_with(part)),
            Kind::Call => match self.tree.library_call(node) {
                Some(("isinstance", [value, classes])) => {
                    [&node.parts[0], value].into_iter().for_each(|part| self.visit(part));
                    return self.compare_with(classes);
                }
                Some(("getattr" | "hasattr" | "methodcaller" | "attrgetter", arguments)) => {
                    for argument in arguments {
                        if let Kind::Constant(Datum::Str(name)) = &argument.kind {
                            self.attribute(name);
                        }
                    }
                }
                _ => {}
            },
            Kind::Dict | Kind::Collect(Collection::Dict, _) => self.member(Tree::BUILTINS, &"dict".into()),
            Kind::Collect(Collection::List, _) => self.attribute("append"),
            Kind::Collect(Collection::Set, _) => {
                self.member(Tree::BUILTINS, &"set".into());
                self.attribute("add");
            }
            Kind::Module(module) if !self.modules.contains(module) => {
                self.modules.push(*module);
                let mut names: Vec<_> = self.attributes.iter().cloned().collect();
                names.sort();
                names.iter().for_each(|name| self.member(*module, name));
            }
            Kind::Function(function) => self.function(*function),
            _ => {}
        }
        node.parts.iter().for_each(|part| self.visit(part));
    }

    fn function(&mut self, function: FunctionRef) {
        if self.reached.functions.insert(function) {
            self.pending.push(Pending::Function(function));
            if self.reads_keywords(function) {
                self.member(Tree::BUILTINS, &"dict".into());
            }
        }
    }

    /// Whether the function does more with its `**keywords` than to pass them on.
    fn reads_keywords(&self, function: FunctionRef) -> bool {
        let Function { parameters, body, .. } = &self.tree[function];
        let Some(&(_, var)) = parameters.iter().find(|(it, _)| it.passing == Passing::Keywords) else { return false };
        let passed =
            body.all().filter(|node| node.kind == Kind::SpreadKeywords && node.parts[0].variable() == Some(var));
        body.all().any(|node| node.function().is_some())
            || body.all().filter(|node| node.variable() == Some(var)).count() > passed.count()
    }

    fn variable(&mut self, var: Var) {
        if let (Home::Module(module), Some(name)) = (self.tree[var].home, &self.tree[var].name)
            && self.tree[module].library
            && self.variables.insert(var)
        {
            self.pending.push(Pending::Definitions(module, name.clone()));
        }
    }

    fn attribute(&mut self, name: &str) {
        if self.attributes.contains(name) {
            return;
        }
        let name = Name::from(name);
        self.attributes.insert(name.clone());
        self.pending.extend(self.waiting.remove(&name).into_iter().flatten().map(Pending::Method));
        self.modules.clone().into_iter().for_each(|module| self.member(module, &name));
    }

    fn member(&mut self, module: ModuleId, name: &Name) {
        if let Some(Kind::Variable(var)) = self.tree.lookup(module, name) {
            self.reached.members.push((module, name.clone(), var));
            self.variable(var);
        }
    }
}

/// Whether the module is `builtins`, or one of the private ones that it is made of.
fn is_built_in(module: &Module) -> bool {
    module.library && (&*module.name == "builtins" || module.name.starts_with('_'))
}

/// Statements that call nothing come first, so that those which do find every function and plain class defined.
fn in_running_order(tree: &Tree, mut statements: Vec<Node>) -> Vec<Node> {
    statements.sort_by_cached_key(|statement| {
        let module = &tree[ModuleId(statement.span.file)];
        let calls = statement.all().any(|node| node.kind == Kind::Call);
        (calls, !is_built_in(module), &*module.name != "builtins", statement.span.file, statement.span.start)
    });
    let mut definers: FxHashMap<Var, Vec<usize>> = FxHashMap::default();
    for (index, statement) in statements.iter().enumerate() {
        statement.all().flat_map(Node::binds).for_each(|var| definers.entry(var).or_default().push(index));
    }
    fn place(index: usize, left: &mut [Option<Node>], definers: &FxHashMap<Var, Vec<usize>>, order: &mut Vec<Node>) {
        let Some(statement) = left[index].take() else { return };
        let own: Vec<_> = statement.parts.iter().flat_map(Node::binds).collect();
        for var in statement.all().filter_map(Node::variable) {
            let needed =
                definers.get(&var).into_iter().flatten().filter(|&&other| other < index || !own.contains(&var));
            needed.for_each(|&other| place(other, left, definers, order));
        }
        order.push(statement);
    }
    let (mut left, mut order): (Vec<_>, _) = (statements.into_iter().map(Some).collect(), Vec::new());
    (0..left.len()).for_each(|index| place(index, &mut left, &definers, &mut order));
    order
}
