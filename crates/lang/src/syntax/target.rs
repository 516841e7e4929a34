//! Assignments and their targets.

use ruff_python_ast::{self as ast, Expr};

use super::convert::Converter;
use crate::Span;
use crate::tree::{Home, Kind, Node, Var};

impl Converter<'_> {
    pub fn name_target(&mut self, name: &str, span: Span) -> Node {
        match self.resolve(name) {
            Kind::Variable(var) if self.library || !self.tree.in_library(var) => var.at(span),
            _ => self.syntax_error(&format!("there is no variable `{name}` to assign to"), span),
        }
    }

    /// A target, and the statements that must follow its assignment to finish it.
    pub fn target(&mut self, expr: &Expr, after: &mut Vec<Node>) -> Node {
        let span = self.span(expr);
        match expr {
            Expr::Name(name) => self.name_target(&name.id, span),
            Expr::Tuple(ast::ExprTuple { elts, .. }) | Expr::List(ast::ExprList { elts, .. }) => {
                let star = elts.iter().position(Expr::is_starred_expr);
                if star.is_none() && elts.iter().all(Expr::is_name_expr) {
                    return Kind::Tuple
                        .with(elts.iter().map(|item| self.target(item, after)).collect::<Vec<_>>(), span);
                }
                let items: Vec<_> = elts.iter().map(|item| self.temporary().at(self.span(item))).collect();
                let mut target = Kind::Tuple.with(items.clone(), span);
                if let Some(star) = star {
                    let whole = self.temporary().at(span);
                    let counts = [star, elts.len() - star - 1].map(|count| Node::integer(count as i64, span));
                    let split = self.call_helper("unpack_starred", [whole.clone()].into_iter().chain(counts), span);
                    after.push(std::mem::replace(&mut target, whole).assign(split));
                }
                for (item, value) in elts.iter().zip(items) {
                    after.push(self.assignment(item.as_starred_expr().map_or(item, |star| &star.value), value));
                }
                target
            }
            _ => match self.expression(expr) {
                node if matches!(node.kind, Kind::Attribute(_) | Kind::Index) => node,
                node if node.variable().is_some_and(|var| self.library || !self.tree.in_library(var)) => node,
                // What a foreign module is told can only matter to that module.
                Node { kind: Kind::Foreign(_), .. } => self.temporary().at(span),
                _ => {
                    after.push(Node::refusal("the library cannot be changed", "use a name of your own", span));
                    self.temporary().at(span)
                }
            },
        }
    }

    pub fn assignment(&mut self, target: &Expr, value: Node) -> Node {
        let (span, mut after) = (self.span(target), Vec::new());
        let first = self.target(target, &mut after).assign(value);
        if after.is_empty() { first } else { Node::block([first].into_iter().chain(after), span) }
    }

    pub fn assign_statement(&mut self, assign: &ast::StmtAssign, span: Span) -> Node {
        let (value, mut statements) = (self.expression(&assign.value), Vec::new());
        match &assign.targets[..] {
            [Expr::Tuple(ast::ExprTuple { elts, .. })]
                if value.kind == Kind::Tuple
                    && value.parts.len() == elts.len()
                    && !elts.iter().any(Expr::is_starred_expr) =>
            {
                return self.parallel_assignment(elts, value.parts, span);
            }
            [target] => return Node { span, ..self.assignment(target, value) },
            targets => {
                let value = self.saved(value, &mut statements);
                statements.extend(targets.iter().map(|target| self.assignment(target, value.clone())));
            }
        }
        Node::block(statements, span)
    }

    /// `a, b = x, y` becomes separate statements, so that each can be sliced away alone.
    fn parallel_assignment(&mut self, targets: &[Expr], values: Vec<Node>, span: Span) -> Node {
        let vars: Option<Vec<_>> =
            targets.iter().map(|target| self.resolve(&target.as_name_expr()?.id).at(span).variable()).collect();
        let independent = vars.filter(|vars| !self.place.trying && vars.len() <= 16).is_some_and(|vars| {
            let runs_code = |node: &Node| match node.kind {
                Kind::Call => self.tree.library_call(node).is_none(),
                Kind::Attribute(_) => vars.iter().any(|&var| matches!(self.tree[var].home, Home::Module(_))),
                _ => matches!(node.kind, Kind::Function(_) | Kind::Then),
            };
            values.iter().enumerate().skip(1).all(|(index, value)| {
                // Any operation on a variable may call a function, as `sum(items)` does if they are a `map`.
                let is_inert = value.variable().is_some() || value.all().all(|node| node.variable().is_none());
                let is_shared = |var: Var| self.tree[var].name.as_ref().is_some_and(|name| self.shared.contains(name));
                let is_seen = |&var: &Var| value.mentions(var) || !is_inert && is_shared(var);
                !value.all().any(runs_code) && !vars[..index].iter().any(is_seen)
            })
        });
        let mut statements = Vec::new();
        let values: Vec<_> = if independent {
            values
        } else {
            values.into_iter().map(|value| self.saved(value, &mut statements)).collect()
        };
        statements.extend(targets.iter().zip(values).map(|(target, value)| self.assignment(target, value)));
        Node::block(statements, span)
    }

    pub fn deletion(&mut self, target: &Expr) -> Node {
        let span = self.span(target);
        match target {
            Expr::Name(name) => match self.name_target(&name.id, span).variable() {
                Some(var) => Kind::Unbind(var).at(span),
                None => Node::pass(span),
            },
            Expr::Tuple(ast::ExprTuple { elts, .. }) | Expr::List(ast::ExprList { elts, .. }) => {
                Node::block(elts.iter().map(|item| self.deletion(item)), span)
            }
            Expr::Subscript(item) => {
                let call = self.expression(&item.value).attribute("__delitem__").call([self.expression(&item.slice)]);
                Node { span, ..call }
            }
            _ => Node::refusal("`del` of an attribute is not supported", "set it to `None`", span),
        }
    }
}
