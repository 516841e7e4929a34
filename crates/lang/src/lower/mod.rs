//! From the [tree](crate::tree) to [bytecode](crate::bytecode).

mod control;
mod link;
mod value;
mod writer;

use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::bytecode::{self, FunctionId, GlobalId, Name, Program};
use crate::syntax::Tree;
use crate::tree::{Collection, FunctionRef, Home, Kind, Node, Scope, Var};
use crate::{Error, Fault};
use writer::Writer;

/// A function's instructions times its registers: the compiler keeps a bit for each pair.
const MAX_AREA: usize = 1_000_000_000;

/// Lowers `roots` and all that they reach. `library` is an empty function, which is given the library's statements.
/// The globals that only `top` mentions become its local variables.
pub fn program(
    mut tree: Tree,
    roots: &[FunctionRef],
    library: FunctionRef,
    top: FunctionRef,
) -> Result<(Program, Vec<FunctionId>), Error> {
    let reached = link::link(&mut tree, roots);
    tree.check()?;
    *tree.body_mut(library) = Node::block(reached.library, tree[library].span);

    let mut shared: FxHashSet<_> = reached.members.iter().map(|(_, _, var)| *var).collect();
    for &function in reached.functions.iter().filter(|&&function| function != top) {
        if !tree[function].library || roots.contains(&function) {
            shared.extend(tree[function].body.all().filter_map(Node::variable));
        }
    }
    let body = tree[top].body.clone();
    for var in body.all().filter_map(Node::variable) {
        if matches!(tree[var].home, Home::Module(_)) && !tree.in_library(var) && !shared.contains(&var) {
            tree.variables[var.0 as usize].home = Home::Local(Scope::TOP);
        }
    }

    let (functions, lowered, globals, names, free) = Default::default();
    let mut output = Output { tree, functions, lowered, globals, names, free };
    let ids = roots.iter().map(|&root| output.function(root)).collect();
    let members: Vec<_> =
        reached.members.into_iter().map(|(module, name, var)| (module, name, output.global(var))).collect();
    let Output { tree, functions, globals, names, .. } = output;
    if let Some(long) = functions.iter().find(|it| it.code.len().saturating_mul(it.registers.len()) > MAX_AREA) {
        let fault = Fault::new("this function is too long for its number of variables", long.span);
        return Err(tree.fault(fault.with_help("split it up, or keep the values in a list")));
    }
    let empty = |module: &crate::syntax::Module| bytecode::Module {
        name: module.name.clone(),
        library: module.library,
        globals: FxHashMap::default(),
    };
    let mut modules: Vec<_> = tree.modules.iter().map(empty).collect();
    let own = globals.into_iter().filter_map(|(var, id)| match tree[var].home {
        Home::Module(module) => Some((module, tree[var].name.clone()?, id)),
        Home::Local(_) => None,
    });
    for (module, name, id) in own.chain(members) {
        modules[module.0 as usize].globals.insert(name, id);
    }
    Ok((Program { sources: tree.sources, modules, functions, globals: names, builtins: Tree::BUILTINS }, ids))
}

struct Output {
    tree: Tree,
    functions: Vec<bytecode::Function>,
    lowered: FxHashMap<FunctionRef, FunctionId>,
    globals: FxHashMap<Var, GlobalId>,
    names: Vec<Name>,
    free: FxHashMap<FunctionRef, Rc<[Var]>>,
}

/// The local variables that a body mentions.
#[derive(Default)]
struct Mentions {
    all: BTreeSet<Var>,
    /// Those that an inner function mentions.
    captured: BTreeSet<Var>,
}

impl Output {
    fn global(&mut self, var: Var) -> GlobalId {
        *self.globals.entry(var).or_insert_with(|| {
            self.names.push(self.tree.name(var).into());
            GlobalId(self.names.len() as u32 - 1)
        })
    }

    fn function(&mut self, id: FunctionRef) -> FunctionId {
        if let Some(&lowered) = self.lowered.get(&id) {
            return lowered;
        }
        let (function, captures) = (self.tree[id].clone(), self.free(id));
        let lowered = Writer::function(self, &function, &captures);
        self.functions.push(lowered);
        *self.lowered.entry(id).or_insert(FunctionId(self.functions.len() as u32 - 1))
    }

    /// The variables of enclosing functions that a function uses. Top-level code owns all that it mentions.
    fn free(&mut self, id: FunctionRef) -> Rc<[Var]> {
        if let Some(free) = self.free.get(&id) {
            return free.clone();
        }
        let (body, scope) = (self.tree[id].body.clone(), self.tree[id].scope);
        let free: Rc<[Var]> = if scope == Scope::TOP { [].into() } else { self.outside(&[&body], scope).into() };
        self.free.insert(id, free.clone());
        free
    }

    fn outside(&mut self, nodes: &[&Node], scope: Scope) -> Vec<Var> {
        let mut mentions = Mentions::default();
        nodes.iter().for_each(|node| self.mentions(node, &mut mentions));
        let all = mentions.all.union(&mentions.captured).copied();
        all.filter(|&var| self.tree[var].home != Home::Local(scope)).collect()
    }

    fn mentions(&mut self, node: &Node, found: &mut Mentions) {
        match node.kind {
            Kind::Variable(var) | Kind::Unbind(var) if matches!(self.tree[var].home, Home::Local(_)) => {
                found.all.insert(var);
            }
            Kind::Function(function) => found.captured.extend(&*self.free(function)),
            Kind::Collect(Collection::Generator(scope), _) => {
                let each = &node.parts[0].parts;
                found.captured.extend(self.outside(&[&each[0], &each[2]], scope));
                return self.mentions(&each[1], found);
            }
            _ => {}
        }
        node.parts.iter().for_each(|part| self.mentions(part, found));
    }
}
