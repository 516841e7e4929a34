pub(crate) fn expression(text: &str) -> Option<ruff_python_ast::Expr> {
    ruff_python_parser::parse_expression(text).ok().map(|parsed| parsed.into_expr())
}
