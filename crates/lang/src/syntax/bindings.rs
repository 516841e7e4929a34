//! The names that a body of code binds.

use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{self as ast, Expr, ExprContext, Pattern, Stmt};

use crate::bytecode::Name;

/// `import module` or `from module import member`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Import {
    pub module: Name,
    pub member: Option<Name>,
}

#[derive(Default)]
pub struct Bindings {
    /// In order and with repeats, each with the import that binds it, if one does.
    pub bound: Vec<(Name, Option<Import>)>,
    pub stars: Vec<Name>,
    pub globals: Vec<Name>,
    pub nonlocals: Vec<Name>,
    pub annotated: Vec<Name>,
    pub yields: bool,
    /// What relative imports start from.
    package: String,
}

impl Bindings {
    pub fn new(package: &str) -> Self {
        Self { package: package.to_owned(), ..Self::default() }
    }

    pub fn of(body: &[Stmt], package: &str) -> Self {
        let mut bindings = Self::new(package);
        bindings.visit_body(body);
        bindings
    }

    fn bind(&mut self, name: &str) {
        self.bound.push((name.into(), None));
    }

    fn import_from(&mut self, import: &ast::StmtImportFrom) {
        let package = self.package.split('.').filter(|part| !part.is_empty() && import.level > 0);
        let kept = package.clone().count().saturating_sub(import.level.saturating_sub(1) as usize);
        let module: Name = package.take(kept).chain(import.module.as_deref()).collect::<Vec<_>>().join(".").into();
        for alias in &import.names {
            let (name, member) = (alias.asname.as_ref().unwrap_or(&alias.name).as_str(), alias.name.as_str());
            match member {
                "*" => self.stars.push(module.clone()),
                _ if module.is_empty() => {
                    self.bound.push((name.into(), Some(Import { module: member.into(), member: None })))
                }
                _ => {
                    self.bound.push((name.into(), Some(Import { module: module.clone(), member: Some(member.into()) })))
                }
            }
        }
    }
}

impl<'a> Visitor<'a> for Bindings {
    fn visit_stmt(&mut self, stmt: &'a Stmt) {
        match stmt {
            Stmt::FunctionDef(function) => self.bind(&function.name),
            Stmt::ClassDef(class) => self.bind(&class.name),
            Stmt::Global(names) => self.globals.extend(names.names.iter().map(|name| name.as_str().into())),
            Stmt::Nonlocal(names) => self.nonlocals.extend(names.names.iter().map(|name| name.as_str().into())),
            Stmt::ImportFrom(import) => self.import_from(import),
            Stmt::Import(import) => {
                for alias in &import.names {
                    let root = alias.name.split('.').next().unwrap_or_default();
                    let (name, module) = alias.asname.as_deref().map_or((root, root), |name| (name, &alias.name));
                    self.bound.push((name.into(), Some(Import { module: module.into(), member: None })));
                }
            }
            Stmt::AnnAssign(assign) => {
                let shared = |expr: &Expr| expr.as_name_expr().is_some_and(|name| name.id == "ClassVar");
                let annotation =
                    assign.annotation.as_subscript_expr().map_or(&assign.annotation, |generic| &generic.value);
                let field = assign.target.as_name_expr().filter(|_| !shared(annotation));
                self.annotated.extend(field.map(|name| name.id.as_str().into()));
                if let Some(value) = &assign.value {
                    self.visit_expr(value);
                    self.visit_expr(&assign.target);
                }
            }
            _ => visitor::walk_stmt(self, stmt),
        }
    }

    fn visit_expr(&mut self, expr: &'a Expr) {
        match expr {
            Expr::Name(name) if name.ctx != ExprContext::Load => self.bind(&name.id),
            Expr::Lambda(_) => {}
            _ => {
                self.yields |= matches!(expr, Expr::Yield(_) | Expr::YieldFrom(_));
                visitor::walk_expr(self, expr);
            }
        }
    }

    fn visit_comprehension(&mut self, clause: &'a ast::Comprehension) {
        clause.ifs.iter().chain([&clause.iter]).for_each(|expr| self.visit_expr(expr));
    }

    fn visit_except_handler(&mut self, handler: &'a ast::ExceptHandler) {
        let ast::ExceptHandler::ExceptHandler(clause) = handler;
        clause.name.iter().for_each(|name| self.bind(name));
        visitor::walk_except_handler(self, handler);
    }

    fn visit_pattern(&mut self, pattern: &'a Pattern) {
        match pattern {
            Pattern::MatchAs(ast::PatternMatchAs { name: Some(name), .. })
            | Pattern::MatchStar(ast::PatternMatchStar { name: Some(name), .. })
            | Pattern::MatchMapping(ast::PatternMatchMapping { rest: Some(name), .. }) => self.bind(name),
            _ => {}
        }
        visitor::walk_pattern(self, pattern);
    }
}

/// The names that any function in `body` declares `global`.
pub fn declared_global(body: &[Stmt]) -> Vec<Name> {
    struct Finder(Vec<Name>);
    impl<'a> Visitor<'a> for Finder {
        fn visit_stmt(&mut self, stmt: &'a Stmt) {
            if let Stmt::Global(global) = stmt {
                self.0.extend(global.names.iter().map(|name| name.as_str().into()));
            }
            visitor::walk_stmt(self, stmt);
        }

        fn visit_expr(&mut self, _: &'a Expr) {}
    }
    let mut finder = Finder(Vec::new());
    finder.visit_body(body);
    finder.0
}
