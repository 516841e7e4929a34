//! `match`, as a chain of tests.

use ruff_python_ast::{self as ast, Pattern, Singleton};

use super::convert::Converter;
use crate::Span;
use crate::bytecode::Compare;
use crate::tree::{Kind, Node};

impl Converter<'_> {
    pub fn match_statement(&mut self, statement: &ast::StmtMatch) -> Node {
        let (span, mut statements) = (self.span(&*statement.subject), Vec::new());
        let subject = self.expression(&statement.subject);
        let subject = self.saved(subject, &mut statements);
        statements.push(self.nested(statement.cases.len(), span, |this| {
            statement.cases.iter().rfold(Node::pass(span), |otherwise, case| {
                let (span, mut captures) = (this.span(&case.pattern), Vec::new());
                let mut tests = vec![this.pattern(&case.pattern, subject.clone(), &mut captures)];
                tests.push(succeeds(Node::block(captures, span)));
                tests.extend(case.guard.as_ref().map(|guard| this.expression(guard)));
                let parts = [all(tests, span), this.block(&case.body, span), Node::block([otherwise], span)];
                Kind::If.with(parts, span)
            })
        }));
        Node::block(statements, span)
    }

    /// The test of whether `subject` matches. `captures` is to run only once the whole pattern has.
    fn pattern(&mut self, pattern: &Pattern, subject: Node, captures: &mut Vec<Node>) -> Node {
        let span = self.span(pattern);
        let subject = Node { span, ..subject };
        let mut tests = Vec::new();
        let mut capture = |this: &mut Self, name: &Option<ast::Identifier>, value: Node| {
            captures.extend(name.as_ref().map(|name| this.name_target(name, span).assign(value)));
        };
        let mut parts = Vec::new();
        match pattern {
            Pattern::MatchValue(value) => {
                return subject.join(Kind::Compare(Compare::Equal), self.expression(&value.value));
            }
            Pattern::MatchSingleton(single) => {
                let value = match single.value {
                    Singleton::None => Node::none(span),
                    value => Node::boolean(value == Singleton::True, span),
                };
                return subject.join(Kind::Compare(Compare::Is), value);
            }
            Pattern::MatchStar(star) => capture(self, &star.name, subject),
            Pattern::MatchAs(named) => {
                capture(self, &named.name, subject.clone());
                parts.extend(named.pattern.as_deref().map(|inner| (inner, subject)));
            }
            Pattern::MatchOr(options) => {
                let options = options.patterns.iter().map(|option| {
                    let mut captures = Vec::new();
                    let test = self.pattern(option, subject.clone(), &mut captures);
                    if captures.is_empty() { test } else { test.join(Kind::And, succeeds(Node::block(captures, span))) }
                });
                return balanced(options.collect(), &Kind::Or).unwrap_or(Node::boolean(false, span));
            }
            Pattern::MatchSequence(sequence) => {
                let (count, star) =
                    (sequence.patterns.len(), sequence.patterns.iter().position(Pattern::is_match_star));
                let number = |number: usize| Node::integer(number as i64, span);
                let shape = [subject.clone(), number(count - star.iter().len()), Node::boolean(star.is_some(), span)];
                tests.push(self.call_helper("is_sequence", shape, span));
                let items = match star {
                    Some(star) => {
                        self.call_helper("unpack_starred", [subject, number(star), number(count - star - 1)], span)
                    }
                    None => subject,
                };
                let items = self.held(items, &mut tests);
                let item = |index| items.clone().join(Kind::Index, number(index));
                parts.extend(sequence.patterns.iter().enumerate().map(|(index, inner)| (inner, item(index))));
            }
            Pattern::MatchMapping(mapping) => {
                let keys: Vec<_> = mapping.keys.iter().map(|key| self.expression(key)).collect();
                let arguments = [subject.clone(), Kind::Tuple.with(keys.clone(), span)];
                tests.push(self.call_helper("has_keys", arguments.clone(), span));
                let rest = self.call_helper("without_keys", arguments, span);
                capture(self, &mapping.rest, rest);
                parts.extend(
                    mapping.patterns.iter().zip(keys.into_iter().map(|key| subject.clone().join(Kind::Index, key))),
                );
            }
            Pattern::MatchClass(instance) => {
                let class = self.expression(&instance.cls);
                tests.push(self.call_built_in("isinstance", [subject.clone(), class.clone()], span));
                for (index, inner) in instance.arguments.patterns.iter().enumerate() {
                    let arguments = [subject.clone(), class.clone(), Node::integer(index as i64, span)];
                    parts.push((inner, self.call_helper("positional_part", arguments, span)));
                }
                for keyword in &instance.arguments.keywords {
                    tests.push(self.call_built_in(
                        "hasattr",
                        [subject.clone(), Node::string(&keyword.attr, span)],
                        span,
                    ));
                    parts.push((&keyword.pattern, subject.clone().attribute(&keyword.attr)));
                }
            }
        }
        for (inner, value) in parts {
            let value = self.held(value, &mut tests);
            tests.push(self.nested(1, span, |this| this.pattern(inner, value, captures)));
        }
        all(tests, span)
    }

    /// Evaluates `value` once, in its turn among `tests`.
    fn held(&mut self, value: Node, tests: &mut Vec<Node>) -> Node {
        let mut statements = Vec::new();
        let value = if value.parts.is_empty() { value } else { self.saved(value, &mut statements) };
        tests.extend(statements.into_iter().map(succeeds));
        value
    }
}

fn succeeds(statement: Node) -> Node {
    let truth = Node::boolean(true, statement.span);
    statement.join(Kind::Then, truth)
}

fn all(tests: Vec<Node>, span: Span) -> Node {
    balanced(tests, &Kind::And).unwrap_or(Node::boolean(true, span))
}

/// Joins operands by an associative operator, in a tree of small depth.
pub fn balanced(mut operands: Vec<Node>, kind: &Kind) -> Option<Node> {
    if operands.len() < 2 {
        return operands.pop();
    }
    let right = balanced(operands.split_off(operands.len() / 2), kind)?;
    let left = balanced(operands, kind)?;
    let span = Span { end: right.span.end.max(left.span.end), ..left.span };
    Some(kind.clone().with([left, right], span))
}
