//! Which functions and which statements of the library a program can reach, going by names.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::Datum;
use crate::advice::among;
use crate::bytecode::{ModuleId, Name};
use crate::syntax::Tree;
use crate::tree::{Collection, FunctionRef, Home, Kind, Node, Role, Var};

/// The classes that the evaluator looks up in `builtins`, apart from those whose names end in `Error`.
const ALWAYS: &str =
    "object type int bool float str tuple list range NoneType function generator BaseException Exception StopIteration";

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
    attributes: FxHashSet<Name>,
    /// Methods whose names have not been used yet.
    waiting: FxHashMap<Name, Vec<FunctionRef>>,
    /// Modules that are used as values.
    modules: Vec<ModuleId>,
    pending: Vec<Pending>,
}

enum Pending {
    Function(FunctionRef),
    Definitions(ModuleId, Name),
}

pub fn link(tree: &mut Tree, roots: &[FunctionRef]) -> Reached {
    let (reached, converted, variables, attributes, waiting, modules, pending) = Default::default();
    let mut linker = Linker { tree, reached, converted, variables, attributes, waiting, modules, pending };
    for name in linker.tree.names(Tree::BUILTINS) {
        if name.starts_with("_rt_") || name.ends_with("Error") || among(ALWAYS, &name) {
            linker.member(Tree::BUILTINS, &name);
        }
    }
    roots.iter().for_each(|&root| linker.function(root));
    linker.run();
    let Linker { tree, mut reached, .. } = linker;
    reached.library = in_running_order(tree, reached.library);
    reached
}

impl Linker<'_> {
    fn run(&mut self) {
        while let Some(pending) = self.pending.pop() {
            match pending {
                Pending::Function(function) => {
                    self.tree.complete(function);
                    self.visit(&self.tree[function].body.clone());
                }
                Pending::Definitions(module, name) => {
                    for range in [self.tree.definitions(module, &name), self.tree.definitions(module, "")].concat() {
                        if self.converted.insert((module, range.start)) {
                            let statement = self.tree.library_statement(module, range);
                            self.visit(&statement);
                            self.reached.library.push(statement);
                        }
                    }
                }
            }
        }
    }

    fn visit(&mut self, node: &Node) {
        match &node.kind {
            Kind::Variable(var) => self.variable(*var),
            Kind::Attribute(name) => self.attribute(name),
            Kind::Call
                if self
                    .tree
                    .library_call(node)
                    .is_some_and(|(name, _)| among("getattr hasattr methodcaller attrgetter", name)) =>
            {
                for part in node.parts.iter().flat_map(Node::all) {
                    if let Kind::Constant(Datum::Str(name)) = &part.kind {
                        self.attribute(name);
                    }
                }
            }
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
            Kind::Class(class) => {
                // A method that the class's body names, as in `__radd__ = __add__`, is used under another name.
                let values = node.parts[0].parts.iter().filter(|statement| statement.kind == Kind::Assign);
                for var in values.flat_map(|assign| assign.parts[1].all()).filter_map(Node::variable) {
                    if let Some((name, _)) = class.attributes.iter().find(|(_, other)| *other == var) {
                        self.attribute(name);
                    }
                }
            }
            Kind::Function(id) => {
                let function = &self.tree[*id];
                let optional = function.library && function.role != Role::Function && !function.name.starts_with("__");
                match optional && !self.attributes.contains(&function.name) {
                    true => self.waiting.entry(function.name.clone()).or_default().push(*id),
                    false => self.function(*id),
                }
            }
            _ => {}
        }
        node.parts.iter().for_each(|part| self.visit(part));
    }

    fn function(&mut self, function: FunctionRef) {
        if self.reached.functions.insert(function) {
            self.pending.push(Pending::Function(function));
        }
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
        self.waiting.remove(&name).into_iter().flatten().for_each(|method| self.function(method));
        self.modules.clone().into_iter().for_each(|module| self.member(module, &name));
    }

    fn member(&mut self, module: ModuleId, name: &Name) {
        if let Some(Kind::Variable(var)) = self.tree.lookup(module, name) {
            self.reached.members.push((module, name.clone(), var));
            self.variable(var);
        }
    }
}

/// Statements that call nothing come first, so that those which do find every function and plain class defined.
fn in_running_order(tree: &Tree, mut statements: Vec<Node>) -> Vec<Node> {
    statements.sort_by_cached_key(|statement| {
        let module = &tree[ModuleId(statement.span.file)].name;
        let calls = statement.all().any(|node| node.kind == Kind::Call);
        let public = &**module != "builtins" && !module.starts_with('_');
        (calls, public, &**module != "builtins", statement.span.file, statement.span.start)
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
