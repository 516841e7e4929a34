//! Expressions.

use ruff_python_ast::visitor::Visitor;
use ruff_python_ast::{self as ast, CmpOp, ConversionFlag, Expr, Operator, UnaryOp};

use super::bindings::Bindings;
use super::convert::{Converter, Place};
use super::pattern::balanced;
use crate::bytecode::{Binary, Compare, Unary};
use crate::tree::{Collection, Home, Kind, Node};
use crate::{Datum, Span, advice, literal};

impl Converter<'_> {
    pub fn expression(&mut self, expr: &Expr) -> Node {
        let span = self.span(expr);
        Node { span, ..self.nested(1, span, |this| this.any_expression(expr, span)) }
    }

    pub fn optional(&mut self, expr: Option<&Expr>, span: Span) -> Node {
        expr.map_or_else(|| Node::none(span), |expr| self.expression(expr))
    }

    fn any_expression(&mut self, expr: &Expr, span: Span) -> Node {
        match expr {
            Expr::BoolOp(chain) => {
                let kind = if chain.op.is_and() { Kind::And } else { Kind::Or };
                balanced(chain.values.iter().map(|value| self.expression(value)).collect(), &kind)
                    .unwrap_or(Node::none(span))
            }
            Expr::Named(named) => {
                let (value, target) = (self.expression(&named.value), self.target(&named.target, &mut Vec::new()));
                target.targets().into_iter().for_each(|var| self.tree.variables[var.0 as usize].volatile = true);
                target.clone().assign(value).join(Kind::Then, target)
            }
            Expr::BinOp(operation) => {
                let left = self.expression(&operation.left);
                left.join(Kind::Binary(binary(operation.op)), self.expression(&operation.right))
            }
            Expr::UnaryOp(operation) => match (operation.op, self.expression(&operation.operand)) {
                (UnaryOp::USub, Node { kind: Kind::Constant(Datum::Int(value)), .. }) => {
                    Kind::Constant(Datum::Int(-value)).at(span)
                }
                (UnaryOp::USub, value) => Kind::Unary(Unary::Negate).with([value], span),
                (UnaryOp::UAdd, value) => Kind::Unary(Unary::Plus).with([value], span),
                (UnaryOp::Invert, value) => Kind::Unary(Unary::Invert).with([value], span),
                (UnaryOp::Not, value) => value.negated(),
            },
            Expr::Lambda(lambda) => self.lambda(lambda),
            Expr::If(choice) => {
                Kind::If.with([&choice.test, &choice.body, &choice.orelse].map(|part| self.expression(part)), span)
            }
            Expr::Dict(dict) => self.dict(&dict.items, span),
            Expr::Set(set) => {
                let items = self.sequence(Kind::Tuple, &set.elts, span);
                self.call_built_in("set", [items], span)
            }
            Expr::List(list) => self.sequence(Kind::List, &list.elts, span),
            Expr::Tuple(tuple) => self.sequence(Kind::Tuple, &tuple.elts, span),
            Expr::ListComp(list) => self.comprehension(Collection::List, &list.generators, &[&list.elt], span),
            Expr::SetComp(set) => self.comprehension(Collection::Set, &set.generators, &[&set.elt], span),
            Expr::DictComp(ast::ExprDictComp { key: Some(key), value, generators, .. }) => {
                self.comprehension(Collection::Dict, generators, &[key, value], span)
            }
            Expr::Generator(generator) => {
                let collection = Collection::Generator(self.tree.new_scope());
                self.comprehension(collection, &generator.generators, &[&generator.elt], span)
            }
            Expr::Yield(_) | Expr::YieldFrom(_) if !self.place.function => {
                self.syntax_error("`yield` cannot be here", span)
            }
            Expr::Yield(item) => Kind::Yield.with([self.optional(item.value.as_deref(), span)], span),
            Expr::YieldFrom(items) => {
                let (item, items) = (self.temporary(), self.expression(&items.value));
                let body = Node::block([Kind::Yield.with([item.at(span)], span)], span);
                Kind::For.with([item.at(span), items, body, Node::pass(span)], span)
            }
            Expr::Compare(chain) => self.comparison(chain, span),
            Expr::Call(call) => self.call(call, span),
            Expr::FString(string) => {
                let mut pieces = Vec::new();
                for part in &string.value {
                    match part {
                        ast::FStringPart::Literal(text) => pieces.push(Node::string(&text.value, span)),
                        ast::FStringPart::FString(part) => pieces.push(self.interpolated(&part.elements, span)),
                    }
                }
                concatenated(pieces, span)
            }
            Expr::StringLiteral(string) => Node::string(string.value.to_str(), span),
            Expr::NumberLiteral(number) => match literal::number(number, &self.text[self.offset as usize..]) {
                Some(datum) => Kind::Constant(datum).at(span),
                None => Node::refusal("this number is complex or too large", "use integers and fractions", span),
            },
            Expr::BooleanLiteral(value) => Node::boolean(value.value, span),
            Expr::NoneLiteral(_) => Node::none(span),
            Expr::Attribute(attribute) => match self.expression(&attribute.value) {
                Node { kind: Kind::Module(module), .. } => {
                    self.tree.member(module, &attribute.attr, self.library).at(span)
                }
                Node { kind: Kind::Foreign(path), .. } => {
                    Kind::Foreign(format!("{path}.{}", attribute.attr).into()).at(span)
                }
                object => Kind::Attribute(self.mangled(&attribute.attr)).with([object], span),
            },
            Expr::Subscript(item) => self.expression(&item.value).join(Kind::Index, self.expression(&item.slice)),
            Expr::Name(name) => self.resolve(&name.id).at(span),
            Expr::Slice(slice) => {
                let bounds =
                    [&slice.lower, &slice.upper, &slice.step].map(|bound| self.optional(bound.as_deref(), span));
                self.call_built_in("slice", bounds, span)
            }
            Expr::Starred(_) => self.syntax_error("`*` cannot be here", span),
            Expr::BytesLiteral(_) | Expr::TString(_) => {
                Node::refusal("this kind of string is not supported", "use a plain string", span)
            }
            Expr::EllipsisLiteral(_) => Node::refusal("`...` is not supported as a value", "use `None`", span),
            Expr::Await(_) | Expr::DictComp(_) | Expr::IpyEscapeCommand(_) => {
                Node::refusal("this expression is not supported", "write it as an ordinary call or loop", span)
            }
        }
    }

    /// A tuple or a list. With starred items, it is a sum of several.
    fn sequence(&mut self, kind: Kind, items: &[Expr], span: Span) -> Node {
        let mut pieces = Vec::new();
        for run in items.chunk_by(|a, b| !a.is_starred_expr() && !b.is_starred_expr()) {
            pieces.push(match run {
                [Expr::Starred(star)] => {
                    let items = self.expression(&star.value);
                    self.call_built_in(if kind == Kind::List { "list" } else { "tuple" }, [items], span)
                }
                _ => kind.clone().with(run.iter().map(|item| self.expression(item)).collect::<Vec<_>>(), span),
            });
        }
        balanced(pieces, &Kind::Binary(Binary::Add)).unwrap_or_else(|| kind.at(span))
    }

    fn dict(&mut self, items: &[ast::DictItem], span: Span) -> Node {
        let mut pieces = Vec::new();
        for run in items.chunk_by(|a, b| a.key.is_some() && b.key.is_some()) {
            let parts = run.iter().flat_map(|item| item.key.iter().chain([&item.value]));
            let mut parts: Vec<_> = parts.map(|part| self.expression(part)).collect();
            pieces.push(if run[0].key.is_some() { Kind::Dict.with(parts, span) } else { parts.remove(0) });
        }
        match items.iter().all(|item| item.key.is_some()) {
            true => pieces.pop().unwrap_or_else(|| Kind::Dict.at(span)),
            false => self.call_helper("merged", pieces, span),
        }
    }

    fn comparison(&mut self, chain: &ast::ExprCompare, span: Span) -> Node {
        let (mut left, mut tests) = (self.expression(&chain.left), Vec::new());
        for (index, (op, right)) in chain.ops.iter().zip(&chain.comparators).enumerate() {
            let mut right = self.expression(right);
            let mut next = right.clone();
            let steady = right.variable().is_some_and(|var| !self.tree[var].volatile) && index + 2 == chain.ops.len();
            if index + 1 < chain.ops.len() && !steady && right.constant().is_none() {
                let var = self.temporary();
                next = var.at(right.span);
                right = var.assign(right).join(Kind::Then, next.clone());
            }
            let op_of = match op {
                CmpOp::Eq => Compare::Equal,
                CmpOp::NotEq => Compare::NotEqual,
                CmpOp::Lt => Compare::Less,
                CmpOp::LtE => Compare::LessOrEqual,
                CmpOp::Gt => Compare::Greater,
                CmpOp::GtE => Compare::GreaterOrEqual,
                CmpOp::Is | CmpOp::IsNot => Compare::Is,
                CmpOp::In | CmpOp::NotIn => Compare::In,
            };
            let test = Kind::Compare(op_of).with([std::mem::replace(&mut left, next), right], span);
            tests.push(if matches!(op, CmpOp::IsNot | CmpOp::NotIn) { test.negated() } else { test });
        }
        balanced(tests, &Kind::And).unwrap_or(left)
    }

    fn call(&mut self, call: &ast::ExprCall, span: Span) -> Node {
        let callee = self.expression(&call.func);
        let mut arguments = Vec::new();
        for argument in &call.arguments.args {
            arguments.push(match argument {
                Expr::Starred(_) => {
                    Kind::Spread.with([self.sequence(Kind::Tuple, std::slice::from_ref(argument), span)], span)
                }
                _ => self.expression(argument),
            });
        }
        for keyword in &call.arguments.keywords {
            let kind = keyword.arg.as_ref().map_or(Kind::SpreadKeywords, |name| Kind::Keyword(name.as_str().into()));
            arguments.push(kind.with([self.expression(&keyword.value)], self.span(keyword)));
        }
        let name = match &callee.kind {
            Kind::Foreign(path) => path,
            _ => self.tree.library_name(&callee).unwrap_or_default(),
        };
        match (name, &self.place.class, self.place.receiver) {
            ("super", Some(class), Some(receiver)) if arguments.is_empty() => {
                arguments = vec![self.resolve(&class.clone()).at(span), receiver.at(span)];
            }
            _ if self.library => {}
            // As a generator expression, so that it can be a trial loop.
            ("map", ..)
                if let [function, items] = &arguments[..]
                    && matches!(function.kind, Kind::Function(_))
                    && function.parts.is_empty()
                    && is_positional(items)
                    && items.kind != Kind::Spread =>
            {
                let (scope, result) = (self.tree.new_scope(), self.temporary());
                let item = self.tree.new_variable(None, Home::Local(scope)).at(span);
                let body = Node::block([Kind::Emit(result).with([function.clone().call([item.clone()])], span)], span);
                let each = Kind::For.with([item, items.clone(), body, Node::pass(span)], span);
                return Kind::Collect(Collection::Generator(scope), result).with([each], span);
            }
            _ if advice::only_shows(name) => return Kind::Show.with(arguments, span),
            _ if advice::is_progress_bar(name) && arguments.first().is_some_and(is_positional) => {
                let counts = name.ends_with("trange");
                arguments.retain(is_positional);
                return if counts { self.call_built_in("range", arguments, span) } else { arguments.swap_remove(0) };
            }
            _ => {}
        }
        callee.call(arguments)
    }

    fn interpolated(&mut self, elements: &ast::InterpolatedStringElements, span: Span) -> Node {
        let mut pieces = Vec::new();
        for element in elements {
            let field = match element {
                ast::InterpolatedStringElement::Interpolation(field) => field,
                ast::InterpolatedStringElement::Literal(text) => {
                    pieces.push(Node::string(&text.value, span));
                    continue;
                }
            };
            pieces.extend(field.debug_text.as_ref().map(|text| Node::string(text.as_str(), span)));
            let (value, span) = (self.expression(&field.expression), self.span(field));
            let spec = field.format_spec.as_ref().map(|spec| self.interpolated(&spec.elements, span));
            let value = match field.conversion {
                ConversionFlag::None if field.debug_text.is_none() || spec.is_some() => value,
                ConversionFlag::Str => self.call_built_in("str", [value], span),
                _ => self.call_built_in("repr", [value], span),
            };
            pieces.push(match spec {
                Some(spec) => self.call_built_in("format", [value, spec], span),
                None => self.call_built_in("str", [value], span),
            });
        }
        concatenated(pieces, span)
    }

    fn comprehension(
        &mut self,
        collection: Collection,
        clauses: &[ast::Comprehension],
        item: &[&Expr],
        span: Span,
    ) -> Node {
        let (result, mut first) = (self.temporary(), clauses.first().map(|clause| self.expression(&clause.iter)));
        let scope = if let Collection::Generator(scope) = collection { scope } else { self.place.scope };
        let mut bindings = Bindings::default();
        clauses.iter().for_each(|clause| bindings.visit_expr(&clause.target));
        let levels = clauses.iter().map(|clause| 2 + clause.ifs.len()).sum();
        let body = self.within(Place { scope, function: false, ..self.place.clone() }, |this| {
            this.open(Default::default(), bindings, false);
            let body = this.nested(levels, span, |this| {
                let item: Vec<_> = item.iter().map(|part| this.expression(part)).collect();
                let mut body = Kind::Emit(result).with(item, span);
                for (index, clause) in clauses.iter().enumerate().rev() {
                    body = clause.ifs.iter().rfold(body, |body, test| body.only_if(this.expression(test)));
                    let items = first.take_if(|_| index == 0).unwrap_or_else(|| this.expression(&clause.iter));
                    let mut statements = Vec::new();
                    let target = this.target(&clause.target, &mut statements);
                    statements.push(body);
                    body = Kind::For.with([target, items, Node::block(statements, span), Node::pass(span)], span);
                }
                body
            });
            this.frames.pop();
            body
        });
        Kind::Collect(collection, result).with([body], span)
    }
}

fn is_positional(argument: &Node) -> bool {
    !matches!(argument.kind, Kind::Keyword(_) | Kind::SpreadKeywords)
}

fn concatenated(pieces: Vec<Node>, span: Span) -> Node {
    balanced(pieces, &Kind::Binary(Binary::Add)).unwrap_or_else(|| Node::string("", span))
}

pub fn binary(operator: Operator) -> Binary {
    match operator {
        Operator::Add => Binary::Add,
        Operator::Sub => Binary::Subtract,
        Operator::Mult => Binary::Multiply,
        Operator::MatMult => Binary::MatrixMultiply,
        Operator::Div => Binary::Divide,
        Operator::Mod => Binary::Modulo,
        Operator::Pow => Binary::Power,
        Operator::LShift => Binary::ShiftLeft,
        Operator::RShift => Binary::ShiftRight,
        Operator::BitOr => Binary::Or,
        Operator::BitXor => Binary::Xor,
        Operator::BitAnd => Binary::And,
        Operator::FloorDiv => Binary::FloorDivide,
    }
}
