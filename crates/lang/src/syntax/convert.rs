//! The state of a conversion from Ruff's syntax, and how it resolves names.

use std::sync::Arc;

use ruff_python_ast::Stmt;
use ruff_text_size::Ranged;
use rustc_hash::{FxHashMap, FxHashSet};

use super::bindings::{Bindings, Import};
use super::modules::{Binding, Tree};
use super::parse;
use super::sharing::shared_names;
use crate::bytecode::{ModuleId, Name};
use crate::tree::{Home, Kind, Node, Scope, Var};
use crate::{Datum, Fault, Span};

pub(super) struct Converter<'a> {
    pub tree: &'a mut Tree,
    pub module: ModuleId,
    pub library: bool,
    /// Where the parsed text starts in its file.
    pub offset: u32,
    pub text: Arc<str>,
    pub frames: Vec<Frame>,
    pub place: Place,
    /// See [`shared_names`].
    pub shared: FxHashSet<Name>,
    depth: usize,
}

/// The names of a function, a class body or a comprehension.
pub(super) struct Frame {
    pub names: FxHashMap<Name, Binding>,
    pub globals: Vec<Name>,
    /// Inner frames do not see a class's names.
    pub class: bool,
}

/// What the code being converted is inside of.
#[derive(Clone)]
pub(super) struct Place {
    pub scope: Scope,
    pub function: bool,
    pub looping: bool,
    pub trying: bool,
    pub class: Option<Name>,
    /// The first parameter of the method.
    pub receiver: Option<Var>,
    /// The exception being handled.
    pub exception: Option<Var>,
}

impl<'a> Converter<'a> {
    pub fn new(tree: &'a mut Tree, module: ModuleId, offset: u32) -> Self {
        let (library, text) = (tree[module].library, tree.sources.files[module.0 as usize].text.clone());
        let place = Place {
            scope: Scope::TOP,
            function: false,
            looping: false,
            trying: false,
            class: None,
            receiver: None,
            exception: None,
        };
        Self { tree, module, library, offset, text, frames: Vec::new(), place, shared: FxHashSet::default(), depth: 0 }
    }

    /// The statements of one of the model's own modules.
    pub fn module(&mut self, bindings: Bindings, body: &[Stmt]) -> Vec<Node> {
        self.shared = shared_names(body);
        // Modules that import this one while it is read must find its names.
        let own = bindings.bound.iter().filter(|(_, import)| import.is_none()).cloned().collect();
        self.declare_globals(own);
        let starred = self.starred(&bindings.stars);
        self.declare_globals([starred, bindings.bound].concat());
        self.tree.modules[self.module.0 as usize].stars = bindings.stars;

        // A global that has the name of a built-in is that built-in until it is bound.
        let span = Span { file: self.module.0, start: 0, end: 0 };
        let mut statements = Vec::new();
        for name in self.tree.names(self.module) {
            if let Some((var, built_in)) = self.tree.global(self.module, &name).zip(self.built_in(&name)) {
                statements.push(var.assign(built_in.at(span)));
            }
        }
        statements.extend(self.block(body, span).parts);
        statements
    }

    fn declare_globals(&mut self, bound: Vec<(Name, Option<Import>)>) {
        let mut names = self.tree[self.module].names.clone();
        self.declare(&mut names, bound, Home::Module(self.module));
        self.tree.modules[self.module.0 as usize].names = names;
    }

    /// What `from module import *` binds.
    pub fn starred(&mut self, modules: &[Name]) -> Vec<(Name, Option<Import>)> {
        let mut bound = Vec::new();
        for module in modules {
            let Some(id) = self.tree.find_module(module, self.library) else { continue };
            for name in self.tree.names(id) {
                if !name.starts_with('_') && self.tree.exports(id, &name) {
                    bound.push((name.clone(), Some(Import { module: module.clone(), member: Some(name) })));
                }
            }
        }
        bound
    }

    pub fn declare(&mut self, names: &mut FxHashMap<Name, Binding>, bound: Vec<(Name, Option<Import>)>, home: Home) {
        for (name, import) in bound {
            // A variable of another of the model's modules may change after it is imported.
            let fixed = import.filter(|import| {
                let module = self.tree.find_module(&import.module, self.library);
                module.zip(import.member.as_ref()).is_none_or(|(module, member)| {
                    self.tree[module].library || self.tree.global(module, member).is_none()
                })
            });
            let binding = match (names.get(&name), fixed) {
                (Some(Binding::Variable(_)), _) => continue,
                (None, Some(import)) => Binding::Import(import),
                (Some(Binding::Import(old)), Some(import))
                    if self.tree.import(old, self.library) == self.tree.import(&import, self.library) =>
                {
                    continue;
                }
                _ => Binding::Variable(self.tree.new_variable(Some(name.clone()), home)),
            };
            names.insert(name, binding);
        }
    }

    /// Enters a frame that starts with `names`.
    pub fn open(&mut self, mut names: FxHashMap<Name, Binding>, bindings: Bindings, class: bool) {
        let Bindings { mut bound, globals, nonlocals, .. } = bindings;
        bound.retain(|(name, _)| !globals.contains(name) && !nonlocals.contains(name));
        self.declare(&mut names, bound, Home::Local(self.place.scope));
        self.frames.push(Frame { names, globals, class });
    }

    pub fn resolve(&mut self, name: &str) -> Kind {
        for (distance, frame) in self.frames.iter().rev().enumerate() {
            match frame.names.get(name) {
                _ if frame.class && distance > 0 => {}
                Some(Binding::Variable(var)) => return Kind::Variable(*var),
                Some(Binding::Import(import)) => return self.tree.import(import, self.library),
                None if frame.globals.iter().any(|global| &**global == name) => break,
                None => {}
            }
        }
        if name == "__name__" {
            return Kind::Constant(Datum::Str(self.tree[self.module].name.to_string()));
        }
        let found = self.tree.lookup(self.module, name).or_else(|| self.built_in(name));
        found.unwrap_or_else(|| {
            let stars = self.tree[self.module].stars.clone();
            let origin = stars.iter().rev().find(|star| self.tree.find_module(star, self.library).is_none());
            let origin = origin.filter(|_| !crate::advice::is_built_in(name));
            Kind::Foreign(format!("{}.{name}", origin.map_or("builtins", |star| star)).into())
        })
    }

    fn built_in(&mut self, name: &str) -> Option<Kind> {
        let visible = self.library || (!name.starts_with('_') && self.tree.exports(Tree::BUILTINS, name));
        visible.then(|| self.tree.lookup(Tree::BUILTINS, name))?
    }

    /// Inside a class, `__name` is `_Class__name`.
    pub fn mangled(&self, name: &str) -> Name {
        match &self.place.class {
            Some(class) if name.starts_with("__") && !name.ends_with("__") => {
                format!("_{}{name}", class.trim_start_matches('_')).into()
            }
            _ => name.into(),
        }
    }

    pub fn span(&self, ranged: &impl Ranged) -> Span {
        let range = ranged.range();
        Span {
            file: self.module.0,
            start: self.offset + range.start().to_u32(),
            end: self.offset + range.end().to_u32(),
        }
    }

    pub fn temporary(&mut self) -> Var {
        self.tree.new_variable(None, Home::Local(self.place.scope))
    }

    /// Evaluates `value` once, among `statements`, and gives a node that can be read many times.
    pub fn saved(&mut self, value: Node, statements: &mut Vec<Node>) -> Node {
        if value.constant().is_some() {
            return value;
        }
        let (var, span) = (self.temporary(), value.span);
        statements.push(var.assign(value));
        var.at(span)
    }

    pub fn call_built_in(&mut self, name: &str, arguments: impl IntoIterator<Item = Node>, span: Span) -> Node {
        self.tree.library("builtins", name, span).call(arguments)
    }

    pub fn call_helper(&mut self, name: &str, arguments: impl IntoIterator<Item = Node>, span: Span) -> Node {
        self.tree.library("_syntax", name, span).call(arguments)
    }

    /// Converts something that is `levels` deeper in the tree.
    pub fn nested(&mut self, levels: usize, span: Span, convert: impl FnOnce(&mut Self) -> Node) -> Node {
        if self.depth + levels > parse::MAX_DEPTH {
            self.tree.report(parse::nested_too_deeply(span));
            return Node::none(span);
        }
        self.depth += levels;
        let node = convert(self);
        self.depth -= levels;
        node
    }

    /// Converts something at another place.
    pub fn within<T>(&mut self, place: Place, convert: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.place, place);
        let result = convert(self);
        self.place = outer;
        result
    }

    pub fn syntax_error(&mut self, message: &str, span: Span) -> Node {
        self.tree.report(Fault::new(format!("syntax error: {message}"), span));
        Node::none(span)
    }
}
