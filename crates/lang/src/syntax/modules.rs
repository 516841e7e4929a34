//! The modules of a program, loaded when a name first leads to them.

use std::ops::{Index, Range};
use std::path::PathBuf;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::bindings::{Bindings, Import, declared_global};
use super::convert::Converter;
use super::prelude::{self, Purpose};
use super::{file, parse};
use crate::bytecode::{ModuleId, Name};
use crate::tree::{Function, FunctionRef, Home, Kind, Node, Scope, Var, Variable};
use crate::{Error, Fault, SourceFile, Sources, Span};

/// Modules that a file beside the model cannot replace.
const BUILT_IN: [&str; 6] = ["builtins", "foregone", "itertools", "math", "sys", "time"];

/// All that is known of a program so far.
#[derive(Default)]
pub struct Tree {
    pub sources: Sources,
    /// A module's id is also the number of its file.
    pub modules: Vec<Module>,
    pub variables: Vec<Variable>,
    pub functions: Vec<Function>,
    /// The statements of the model's own modules, in the order in which they run.
    pub statements: Vec<Node>,
    /// The first thing that went wrong.
    pub(super) error: Option<Error>,
    folder: Option<PathBuf>,
    found: FxHashMap<(Name, bool), Option<ModuleId>>,
    scopes: u32,
}

pub struct Module {
    pub name: Name,
    pub library: bool,
    pub(super) package: String,
    pub(super) names: FxHashMap<Name, Binding>,
    pub(super) stars: Vec<Name>,
    /// The unparsed statements of a library module that define each name. Those that define none are under "".
    definitions: FxHashMap<&'static str, Vec<Range<usize>>>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Binding {
    Variable(Var),
    /// The name is only ever bound to this, so it needs no variable.
    Import(Import),
}

impl Index<Var> for Tree {
    type Output = Variable;
    fn index(&self, var: Var) -> &Variable {
        &self.variables[var.0 as usize]
    }
}

impl Index<FunctionRef> for Tree {
    type Output = Function;
    fn index(&self, function: FunctionRef) -> &Function {
        &self.functions[function.0 as usize]
    }
}

impl Index<ModuleId> for Tree {
    type Output = Module;
    fn index(&self, module: ModuleId) -> &Module {
        &self.modules[module.0 as usize]
    }
}

/// What is left of `if __name__ == "__main__":` in the model's main file.
pub fn is_main_guard(node: &Node) -> bool {
    node.kind == Kind::If && node.parts[0].kind == Kind::Constant(crate::Datum::Str("__main__".into()))
}

impl Tree {
    pub const MAIN: ModuleId = ModuleId(0);
    pub const BUILTINS: ModuleId = ModuleId(1);

    pub fn new(main: SourceFile, folder: Option<PathBuf>) -> Result<Self, Error> {
        let mut tree = Self { folder, ..Self::default() };
        tree.add_module("__main__", false, "", main);
        tree.find_module("builtins", true);
        tree.read_module(Self::MAIN);
        tree.check()?;
        Ok(tree)
    }

    pub fn check(&mut self) -> Result<(), Error> {
        self.error.take().map_or(Ok(()), Err)
    }

    pub fn fault(&self, fault: Fault) -> Error {
        Error::Fault { fault: Box::new(fault), sources: self.sources.clone() }
    }

    pub(super) fn report(&mut self, fault: Fault) {
        if self.error.is_none() {
            self.error = Some(self.fault(fault));
        }
    }

    pub fn new_variable(&mut self, name: Option<Name>, home: Home) -> Var {
        self.variables.push(Variable { name, home, volatile: false });
        Var(self.variables.len() as u32 - 1)
    }

    pub fn new_scope(&mut self) -> Scope {
        self.scopes += 1;
        Scope(self.scopes)
    }

    pub fn new_function(&mut self, function: Function) -> FunctionRef {
        self.functions.push(function);
        FunctionRef(self.functions.len() as u32 - 1)
    }

    pub fn body_mut(&mut self, function: FunctionRef) -> &mut Node {
        Rc::make_mut(&mut self.functions[function.0 as usize].body)
    }

    pub fn name(&self, var: Var) -> &str {
        self[var].name.as_deref().unwrap_or_default()
    }

    pub fn in_library(&self, var: Var) -> bool {
        matches!(self[var].home, Home::Module(module) if self[module].library)
    }

    /// The name of the library's function or class that `node` stands for.
    pub fn library_name(&self, node: &Node) -> Option<&str> {
        node.variable().filter(|&var| self.in_library(var)).map(|var| self.name(var))
    }

    /// The name and arguments of a call of the library.
    pub fn library_call<'a>(&self, node: &'a Node) -> Option<(&str, &'a [Node])> {
        let (callee, arguments) = node.parts.split_first().filter(|_| node.kind == Kind::Call)?;
        Some((self.library_name(callee)?, arguments))
    }

    /// A module's own variable.
    pub fn global(&self, module: ModuleId, name: &str) -> Option<Var> {
        if let Binding::Variable(var) = self[module].names.get(name)? { Some(*var) } else { None }
    }

    /// `module.name` of the library.
    pub fn library(&mut self, module: &str, name: &str, span: Span) -> Node {
        self.import(&Import { module: module.into(), member: Some(name.into()) }, true).at(span)
    }

    /// Every name that `module.name` finds, sorted.
    pub fn names(&mut self, module: ModuleId) -> Vec<Name> {
        let mut names: Vec<Name> = self[module].names.keys().cloned().collect();
        names.extend(self[module].definitions.keys().filter(|name| !name.is_empty()).map(|&name| name.into()));
        if self[module].library {
            for star in self[module].stars.clone() {
                let inner = self.find_module(&star, true).map(|star| self.names(star));
                names.extend(inner.into_iter().flatten().filter(|name| !name.starts_with('_')));
            }
        }
        names.sort();
        names.dedup();
        names
    }

    /// The name is more than something that a library module imported for its own use.
    pub fn exports(&self, module: ModuleId, name: &str) -> bool {
        let Module { library, names, name: own, .. } = &self[module];
        match names.get(name) {
            Some(Binding::Import(Import { module, member })) if *library => {
                let private = module.starts_with('_') && member.is_some() && &**module != "_engine";
                private || module.starts_with(&**own)
            }
            _ => true,
        }
    }

    /// A name as the module's own code sees it, before the built-ins.
    pub fn lookup(&mut self, module: ModuleId, name: &str) -> Option<Kind> {
        let library = self[module].library;
        match self[module].names.get(name).cloned() {
            Some(Binding::Variable(var)) => Some(Kind::Variable(var)),
            Some(Binding::Import(import)) => {
                // Taken out meanwhile, so that modules which import the name from each other come to an end.
                let (name, binding) = self.modules[module.0 as usize].names.remove_entry(name)?;
                let found = self.import(&import, library);
                self.modules[module.0 as usize].names.insert(name, binding);
                Some(found)
            }
            None if self[module].definitions.contains_key(name) => {
                let var = self.new_variable(Some(name.into()), Home::Module(module));
                self.modules[module.0 as usize].names.insert(name.into(), Binding::Variable(var));
                Some(Kind::Variable(var))
            }
            None if !library || name.starts_with('_') => None,
            None => self[module].stars.clone().iter().rev().find_map(|star| {
                let star = self.find_module(star, true)?;
                self.lookup(star, name)
            }),
        }
    }

    /// `module.name`. The library's private names, which lead to the engine, are closed to the model.
    pub fn member(&mut self, module: ModuleId, name: &str, from_library: bool) -> Kind {
        let path = format!("{}.{name}", self[module].name);
        let library = self[module].library;
        if library && !from_library && name.starts_with('_') {
            return Kind::Foreign(path.into());
        }
        let found = self.lookup(module, name).or_else(|| self.find_module(&path, library).map(Kind::Module));
        found.unwrap_or_else(|| Kind::Foreign(path.into()))
    }

    pub(super) fn import(&mut self, import: &Import, library: bool) -> Kind {
        let Import { module, member } = import;
        if let (true, "_engine", Some(name)) = (library, &**module, member) {
            return Kind::Intrinsic(name.clone());
        }
        match (self.find_module(module, library), member) {
            (Some(module), Some(name)) => self.member(module, name, library),
            (Some(module), None) => Kind::Module(module),
            (None, Some(name)) => Kind::Foreign(format!("{module}.{name}").into()),
            (None, None) => Kind::Foreign(module.clone()),
        }
    }

    /// The library sees only itself. The model sees the files beside it, then the library's public modules.
    pub fn find_module(&mut self, name: &str, library: bool) -> Option<ModuleId> {
        let key = (Name::from(name), library);
        if let Some(&found) = self.found.get(&key) {
            return found;
        }
        let next = ModuleId(self.modules.len() as u32);
        if library {
            let &(_, text) = prelude::MODULES.iter().find(|(other, _)| *other == name)?;
            let file = SourceFile { name: format!("<{name}>"), text: text.into(), cells: Vec::new() };
            self.found.insert(key, Some(next));
            self.add_module(name, true, name, file);
            self.index_library(next, text);
        } else if let Some((file, package)) = self.file_beside(name) {
            self.found.insert(key, Some(next));
            self.add_module(name, false, package, file);
            self.read_module(next);
        } else {
            let found = if name.starts_with('_') { None } else { self.find_module(name, true) };
            self.found.insert(key, found);
            return found;
        }
        Some(next)
    }

    /// The module's file and its package.
    fn file_beside<'a>(&mut self, name: &'a str) -> Option<(SourceFile, &'a str)> {
        let path = self.folder.as_ref().filter(|_| !BUILT_IN.contains(&name))?.join(name.replace('.', "/"));
        let parent = name.rsplit_once('.').map_or("", |(parent, _)| parent);
        let places = [(path.join("__init__.py"), name), (path.with_extension("py"), parent)];
        let Some((place, package)) = places.into_iter().find(|(place, _)| place.is_file()) else {
            let package = path.is_dir() && self.find_module(name, true).is_none();
            return package.then(|| (SourceFile { name: name.into(), text: "".into(), cells: Vec::new() }, name));
        };
        match file::read(&place) {
            Ok(file) => (file.name != self.sources.files[0].name).then_some((file, package)),
            Err(error) => {
                self.error.get_or_insert(error);
                None
            }
        }
    }

    fn add_module(&mut self, name: &str, library: bool, package: &str, file: SourceFile) {
        self.sources.files.push(file);
        let (names, stars, definitions) = Default::default();
        self.modules.push(Module { name: name.into(), library, package: package.into(), names, stars, definitions });
    }

    fn read_module(&mut self, module: ModuleId) {
        let text = self.sources.files[module.0 as usize].text.clone();
        let body = match parse::checked(&text, module.0) {
            Ok(body) => body,
            Err(fault) => return self.report(fault),
        };
        let mut bindings = Bindings::of(&body, &self[module].package);
        bindings.bound.extend(declared_global(&body).into_iter().map(|name| (name, None)));
        let statements = Converter::new(self, module, 0).module(bindings, &body);
        self.statements.extend(statements);
    }

    fn index_library(&mut self, id: ModuleId, text: &'static str) {
        let module = &mut self.modules[id.0 as usize];
        let mut imports = String::new();
        for (range, purpose) in prelude::statements(text) {
            let names = match purpose {
                Purpose::Defines(names) => names,
                Purpose::Runs => vec![""],
                Purpose::Imports => {
                    imports += &text[range];
                    continue;
                }
            };
            names.into_iter().for_each(|name| module.definitions.entry(name).or_default().push(range.clone()));
        }
        match parse::module(&imports, id.0) {
            Ok(body) => {
                let Bindings { bound, stars, .. } = Bindings::of(&body, &module.package);
                module
                    .names
                    .extend(bound.into_iter().filter_map(|(name, import)| Some((name, Binding::Import(import?)))));
                module.stars = stars;
            }
            Err(fault) => self.report(fault),
        }
    }

    /// Where the statements of a library module are that define `name`, or for "" that define nothing.
    pub fn definitions(&self, module: ModuleId, name: &str) -> Vec<Range<usize>> {
        self[module].definitions.get(name).cloned().unwrap_or_default()
    }

    /// `code` stands at `offset` in a library module.
    pub fn library_statement(&mut self, module: ModuleId, code: &str, offset: usize) -> Node {
        let span = Span { file: module.0, start: offset as u32, end: offset as u32 };
        match parse::module(code, module.0) {
            Ok(body) => Converter::new(self, module, span.start).block(&body, span),
            Err(fault) => {
                self.report(Fault::new(fault.message, span));
                Node::pass(span)
            }
        }
    }
}
