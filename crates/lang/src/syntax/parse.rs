//! Ruff's parser, behind limits that keep its time, memory and stack small.

use ruff_python_ast::token::TokenKind;
use ruff_python_ast::{Expr, Suite};
use ruff_python_parser::{Mode, lexer};

use crate::{Fault, Span};

/// The most bytes of code in one file.
pub const MAX_SOURCE: usize = 1 << 20;
/// The most open brackets, as in CPython.
const MAX_BRACKETS: usize = 200;
/// The deepest tree of statements and expressions. A chain of operators or of `elif` counts as nested.
pub const MAX_DEPTH: usize = 1000;

/// The syntax of a user's file.
pub fn checked(text: &str, file: u32) -> Result<Suite, Fault> {
    if text.len() > MAX_SOURCE {
        let fault = Fault::new("the file has more than 1 MiB of code", Span { file, start: 0, end: 0 });
        return Err(fault.with_help("pass large tables as arguments: `name=@FILE`"));
    }
    if too_deep(text) {
        // The lexer gives no places, so look for the shortest beginning that is too deep.
        let ends: Vec<_> = text.char_indices().map(|(index, _)| index).collect();
        let start = ends[ends.partition_point(|&end| !too_deep(&text[..end])) - 1] as u32;
        return Err(nested_too_deeply(Span { file, start, end: start }));
    }
    module(text, file)
}

pub fn nested_too_deeply(span: Span) -> Fault {
    Fault::new("the code is nested too deeply", span)
        .with_help(format!("split it up: the limits are {MAX_BRACKETS} open brackets and {MAX_DEPTH} levels in all"))
}

pub fn module(text: &str, file: u32) -> Result<Suite, Fault> {
    ruff_python_parser::parse_module(text).map(|parsed| parsed.into_suite()).map_err(|error| {
        let span = Span { file, start: error.location.start().into(), end: error.location.end().into() };
        let fault = Fault::new(format!("syntax error: {}", error.error), span);
        let line = text[..span.start as usize].rsplit('\n').next().unwrap_or_default();
        match text[span.start as usize..].chars().next() {
            Some(space) if space.is_whitespace() && !space.is_ascii() => {
                fault.with_help("this is a special space, as code copied from a web page has: type a plain one")
            }
            _ if line.trim_start().starts_with("print ") => {
                fault.with_help("this looks like Python 2: write `print(...)`")
            }
            _ => fault,
        }
    })
}

/// Only called on short or shallow text, so it needs no stack of its own.
pub fn expression(text: &str) -> Option<Expr> {
    (!too_deep(text)).then(|| ruff_python_parser::parse_expression(text).ok())?.map(|parsed| parsed.into_expr())
}

/// Counts the open brackets, and the tokens since the last separator that can each add a level to the tree.
fn too_deep(text: &str) -> bool {
    use TokenKind::*;
    let mut lexer = lexer::lex(text, Mode::Module);
    let (mut outer, mut levels, mut indents) = (Vec::new(), 0, 0usize);
    loop {
        match lexer.next_token() {
            EndOfFile => return false,
            Lpar | Lsqb | Lbrace => {
                levels += 1;
                outer.push(levels);
            }
            Rpar | Rsqb | Rbrace => levels = outer.pop().unwrap_or(0),
            Comma | Newline | Semi => levels = outer.last().copied().unwrap_or(0),
            Indent => indents += 1,
            Dedent => indents = indents.saturating_sub(1),
            Lambda | Else | Not | Await | Yield | Dot => levels += 1,
            token if token.as_binary_operator().is_some() || token.as_unary_operator().is_some() => levels += 1,
            _ => {}
        }
        if outer.len() > MAX_BRACKETS || levels + indents > MAX_DEPTH {
            return true;
        }
    }
}
