//! Statements.

use ruff_python_ast::{self as ast, Stmt};

use super::bindings::Bindings;
use super::convert::{Converter, Place};
use super::expression::binary;
use super::modules::Binding;
use crate::bytecode::{Compare, ModuleId};
use crate::tree::{Kind, Node};
use crate::{Datum, Span};

impl Converter<'_> {
    pub fn block(&mut self, body: &[Stmt], span: Span) -> Node {
        Node::block(body.iter().map(|stmt| self.nested(1, self.span(stmt), |this| this.statement(stmt))), span)
    }

    fn statement(&mut self, stmt: &Stmt) -> Node {
        let span = self.span(stmt);
        match stmt {
            Stmt::FunctionDef(definition) => self.function_definition(definition),
            Stmt::ClassDef(definition) => self.class_definition(definition),
            Stmt::Return(_) if !self.place.function => self.syntax_error("`return` outside a function", span),
            Stmt::Return(exit) => Kind::Return.with([self.optional(exit.value.as_deref(), span)], span),
            Stmt::Delete(delete) => Node::block(delete.targets.iter().map(|target| self.deletion(target)), span),
            Stmt::TypeAlias(alias) => self.assignment(&alias.name, Node::none(span)),
            Stmt::Assign(assign) => self.assign_statement(assign, span),
            Stmt::AugAssign(update) => {
                let mut before = Vec::new();
                let parts = [self.target(&update.target, &mut before), self.expression(&update.value)];
                before.push(Kind::Update(binary(update.op)).with(parts, span));
                Node::block(before, span)
            }
            Stmt::AnnAssign(ast::StmtAnnAssign { target, value: Some(value), .. }) => {
                let value = self.expression(value);
                Node { span, ..self.assignment(target, value) }
            }
            Stmt::For(ast::StmtFor { is_async: true, .. }) | Stmt::With(ast::StmtWith { is_async: true, .. }) => {
                Node::refusal("`async` is not supported", "leave it out", span)
            }
            Stmt::For(each) => {
                let (head, mut body) = (Span { end: self.span(&*each.iter).end, ..span }, Vec::new());
                let (items, target) = (self.expression(&each.iter), self.target(&each.target, &mut body));
                body.push(self.loop_body(&each.body, span));
                Kind::For.with([target, items, Node::block(body, span), self.block(&each.orelse, span)], head)
            }
            Stmt::While(repeat) => {
                let head = Span { end: self.span(&*repeat.test).end, ..span };
                let (test, body) = (self.expression(&repeat.test), self.loop_body(&repeat.body, span));
                Kind::While.with([test, body, self.block(&repeat.orelse, span)], head)
            }
            Stmt::If(branch) => self.conditional(&branch.test, &branch.body, &branch.elif_else_clauses),
            Stmt::With(with) => self.with(&with.items, &with.body, span),
            Stmt::Match(cases) => self.match_statement(cases),
            Stmt::Raise(raise) => {
                let exception = match (&raise.exc, self.place.exception) {
                    (Some(exception), _) => self.expression(exception),
                    (None, Some(current)) => current.at(span),
                    (None, None) => Node::refusal("a bare `raise` must be inside `except`", "name the exception", span),
                };
                Kind::Raise.with([exception], span)
            }
            Stmt::Try(attempt) if attempt.is_star => Node::refusal("`except*` is not supported", "use `except`", span),
            Stmt::Try(attempt) => self.try_statement(attempt, span),
            Stmt::Assert(assert) => {
                let (test, message) =
                    (self.expression(&assert.test), assert.msg.as_ref().map(|text| self.expression(text)));
                // Only a fixed message is kept: one that is computed would keep its variables in the state.
                let message = message.filter(|message| message.constant().is_some());
                Kind::Raise.with([self.call_built_in("AssertionError", message, span)], span).only_if(test.negated())
            }
            Stmt::Import(_) | Stmt::ImportFrom(_) => self.import_statement(stmt, span),
            Stmt::Expr(expr) if expr.value.is_literal_expr() => Node::pass(span),
            Stmt::Expr(expr) => {
                let mut node = self.expression(&expr.value);
                // As in `verbose and print(x)`, these stand for `if` statements.
                if node.kind == Kind::And {
                    node = Kind::If.with([node.parts, vec![Node::pass(span)]].concat(), span);
                }
                if node.kind == Kind::If {
                    for part in &mut node.parts[1..] {
                        *part = Node::block(Some(part.clone()).filter(|it| it.constant().is_none()), span);
                    }
                }
                node
            }
            Stmt::Break(_) | Stmt::Continue(_) if !self.place.looping => {
                self.syntax_error("this is outside a loop", span)
            }
            Stmt::Break(_) => Kind::Break.at(span),
            Stmt::Continue(_) => Kind::Continue.at(span),
            Stmt::AnnAssign(_) | Stmt::Global(_) | Stmt::Nonlocal(_) | Stmt::Pass(_) | Stmt::IpyEscapeCommand(_) => {
                Node::pass(span)
            }
        }
    }

    fn loop_body(&mut self, body: &[Stmt], span: Span) -> Node {
        self.within(Place { looping: true, ..self.place.clone() }, |this| this.block(body, span))
    }

    fn conditional(&mut self, test: &ast::Expr, body: &[Stmt], rest: &[ast::ElifElseClause]) -> Node {
        let (span, mut test) = (self.span(test), self.expression(test));
        let main = |node: &Node| matches!(node.constant(), Some(Datum::Str(name)) if name == "__main__");
        let guard = test.kind == Kind::Compare(Compare::Equal)
            && test.parts.iter().any(main)
            && test.parts.iter().all(|part| part.constant().is_some());
        let skipped = guard && self.module != ModuleId(0);
        if guard {
            test = Node::string("__main__", span);
        }
        let body = self.block(if skipped { &[] } else { body }, span);
        let otherwise = match rest {
            [] => Node::pass(span),
            [ast::ElifElseClause { test: None, body, .. }, ..] => self.block(body, span),
            [ast::ElifElseClause { test: Some(test), body, .. }, rest @ ..] => {
                Node::block([self.nested(1, self.span(test), |this| this.conditional(test, body, rest))], span)
            }
        };
        if skipped { otherwise } else { Kind::If.with([test, body, otherwise], span) }
    }

    /// Binds the names that have variables; the others were resolved where they are used.
    fn import_statement(&mut self, stmt: &Stmt, span: Span) -> Node {
        let bindings = Bindings::of(std::slice::from_ref(stmt), &self.tree[self.module].package);
        let mut statements = Vec::new();
        for (name, import) in [self.starred(&bindings.stars), bindings.bound].concat() {
            let names = self.frames.last().filter(|frame| !frame.globals.contains(&name)).map(|frame| &frame.names);
            let binding = names.unwrap_or(&self.tree[self.module].names).get(&name);
            if let (Some(&Binding::Variable(var)), Some(import)) = (binding, import) {
                statements.push(var.assign(self.tree.import(&import, self.library).at(span)));
            }
        }
        Node::block(statements, span)
    }

    fn try_statement(&mut self, attempt: &ast::StmtTry, span: Span) -> Node {
        let trying = Place { trying: true, ..self.place.clone() };
        let mut body = self.within(trying, |this| this.block(&attempt.body, span));
        if !attempt.handlers.is_empty() {
            let exception = self.temporary();
            let place = Place { exception: Some(exception), ..self.place.clone() };
            let handler = self.within(place, |this| this.handlers(&attempt.handlers, exception.at(span)));
            body = Kind::Try(exception).with([body, handler, self.block(&attempt.orelse, span)], span);
        }
        if attempt.finalbody.is_empty() {
            return body;
        }
        Kind::Finally.with([Node::block([body], span), self.block(&attempt.finalbody, span)], span)
    }

    fn handlers(&mut self, handlers: &[ast::ExceptHandler], exception: Node) -> Node {
        let Some((ast::ExceptHandler::ExceptHandler(clause), rest)) = handlers.split_first() else {
            let span = exception.span;
            return Node::block([Kind::Raise.with([exception], span)], span);
        };
        let span = self.span(clause);
        let named = clause.name.as_ref().map(|name| self.name_target(name, span).assign(exception.clone()));
        let body = Node::block(named.into_iter().chain([self.block(&clause.body, span)]), span);
        let Some(class) = &clause.type_ else { return body };
        let class = self.expression(class);
        let test = self.call_built_in("isinstance", [exception.clone(), class], span);
        let otherwise = self.nested(1, span, |this| this.handlers(rest, exception));
        Node::block([Kind::If.with([test, body, otherwise], span)], span)
    }

    fn with(&mut self, items: &[ast::WithItem], body: &[Stmt], span: Span) -> Node {
        let Some((item, rest)) = items.split_first() else { return self.block(body, span) };
        let (head, mut statements) = (self.span(item), Vec::new());
        let manager = self.expression(&item.context_expr);
        let inner = |this: &mut Self| this.nested(2, head, |this| this.with(rest, body, span));
        // A file, a progress bar or a timer: what matters is whether the body needs its value.
        if manager.kind == Kind::Call && matches!(manager.parts[0].kind, Kind::Foreign(_)) {
            let bound = item.optional_vars.as_ref().map(|target| self.assignment(target, manager));
            return Node::block(bound.into_iter().chain([inner(self)]), span);
        }
        let manager = self.saved(manager, &mut statements);
        let entered = manager.clone().attribute("__enter__").call([]);
        statements.push(match &item.optional_vars {
            Some(target) => self.assignment(target, entered),
            None => entered,
        });
        let (clean, exception) = (self.temporary(), self.temporary());
        let exit = |details: [Node; 3]| manager.clone().attribute("__exit__").call(details);
        let class = self.call_built_in("type", [exception.at(head)], head);
        let swallowed = exit([class, exception.at(head), Node::none(head)]);
        let rethrow = Kind::Raise.with([exception.at(head)], head).only_if(swallowed.negated());
        let handler = Node::block([clean.assign(Node::boolean(false, head)), rethrow], head);
        let body = self.within(Place { trying: true, ..self.place.clone() }, inner);
        let attempt = Kind::Try(exception).with([body, handler, Node::pass(head)], head);
        let cleanup = exit([(); 3].map(|()| Node::none(head))).only_if(clean.at(head));
        statements.push(clean.assign(Node::boolean(true, head)));
        statements.push(Kind::Finally.with([attempt, cleanup].map(|part| Node::block([part], head)), head));
        Node::block(statements, span)
    }
}
