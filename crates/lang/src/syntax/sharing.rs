//! The names that functions take from the code around them.

use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{Expr, Stmt};
use rustc_hash::FxHashSet;

use super::bindings::Bindings;
use crate::bytecode::Name;

/// Every name that a function, lambda or generator in `body` may read or change outside itself.
pub(super) fn shared_names(body: &[Stmt]) -> FxHashSet<Name> {
    let mut names = Names::default();
    names.visit_body(body);
    names.shared.into_iter().map(Name::from).collect()
}

#[derive(Default)]
struct Names<'a> {
    used: FxHashSet<&'a str>,
    shared: FxHashSet<&'a str>,
}

impl Names<'_> {
    fn enclose(&mut self, inner: Self) {
        self.shared.extend(inner.shared.iter().chain(&inner.used));
        self.used.extend(inner.used);
    }
}

impl<'a> Visitor<'a> for Names<'a> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        let Stmt::FunctionDef(function) = statement else { return visitor::walk_stmt(self, statement) };
        let (mut inner, Bindings { bound, globals, nonlocals, .. }) =
            (Self::default(), Bindings::of(&function.body, ""));
        inner.visit_body(&function.body);
        let own =
            bound.iter().map(|(name, _)| name).filter(|name| !globals.contains(name) && !nonlocals.contains(name));
        own.for_each(|name| _ = inner.used.remove(&**name));
        function.parameters.iter().for_each(|parameter| _ = inner.used.remove(parameter.name().as_str()));
        self.enclose(inner);
        self.visit_parameters(&function.parameters);
        function.decorator_list.iter().for_each(|decorator| self.visit_decorator(decorator));
    }

    fn visit_expr(&mut self, expr: &'a Expr) {
        match expr {
            Expr::Name(name) => _ = self.used.insert(name.id.as_str()),
            Expr::Lambda(_) | Expr::Generator(_) => {
                let mut inner = Self::default();
                visitor::walk_expr(&mut inner, expr);
                self.enclose(inner);
            }
            _ => visitor::walk_expr(self, expr),
        }
    }
}
