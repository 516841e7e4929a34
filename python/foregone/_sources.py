"""Finds the source of live functions, classes and constants, in files and in notebook cells."""

import ast
import copy
import functools
import inspect
import linecache
import re
import symtable
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from types import CodeType, FunctionType
from typing import Any

from ._errors import UsageError

Edit = tuple[ast.expr | ast.stmt, str]
"""A node on one or more lines, and the text that takes its place."""


@dataclass(frozen=True)
class Snippet:
    """A node of a file or a cell."""

    file: str
    text: str
    node: Any

    def source(self, edits: Iterable[Edit] = ()) -> str:
        """Its text with `edits` made, moved to the left margin. The lines of a long string stay as they are."""
        lines = self.text.encode().splitlines(keepends=True)[self.first_line - 1 : self.node.end_lineno]
        strings = (node for node in ast.walk(self.node) if isinstance(node, ast.Constant | ast.JoinedStr))
        kept = {line for node in strings for line in range(node.lineno + 1, (node.end_lineno or 0) + 1)}
        lines[-1] = lines[-1][: self.node.end_col_offset]
        for node, text in sorted(edits, key=lambda edit: (edit[0].lineno, edit[0].col_offset), reverse=True):
            first, last = node.lineno - self.first_line, (node.end_lineno or 0) - self.first_line
            joined = lines[first][: node.col_offset] + text.encode() + lines[last][node.end_col_offset :]
            lines[first : last + 1] = [joined] + [b""] * (last - first)
        margin = re.compile(rb"^[ \t]{0,%d}" % self.node.col_offset)
        rest = (line if at in kept else margin.sub(b"", line) for at, line in enumerate(lines[1:], self.first_line + 1))
        return b"".join([lines[0][self.node.col_offset :], *rest]).decode()

    @property
    def first_line(self) -> int:
        return min(node.lineno for node in [self.node, *getattr(self.node, "decorator_list", ())])  # type: ignore[no-any-return]


@functools.lru_cache(maxsize=256)
def _parse(text: str) -> ast.Module:
    try:
        return ast.parse(text)
    except SyntaxError:
        return ast.Module([], [])


@functools.lru_cache(maxsize=256)
def _definitions(text: str) -> list[ast.FunctionDef | ast.Lambda | ast.ClassDef]:
    return [node for node in ast.walk(_parse(text)) if isinstance(node, ast.FunctionDef | ast.Lambda | ast.ClassDef)]


def _title(file: str, scope: Mapping[str, Any]) -> str:
    """IPython keeps a cell under the name of a file that does not exist."""
    shell = scope["get_ipython"]() if "get_ipython" in scope else None
    label = getattr(getattr(shell, "compile", None), "format_code_name", lambda file: None)(file)
    return " ".join(label) if label else file


def _text(code: CodeType) -> str:
    try:
        return "".join(inspect.findsource(code)[0])
    except OSError:
        return ""


def of_function(function: FunctionType) -> Snippet:
    """Without its decorators, whose work is in the live objects around it."""
    code, found = function.__code__, []
    text = _text(code)
    for node in _definitions(text):
        if (
            getattr(node, "name", "<lambda>") == code.co_name
            and Snippet("", "", node).first_line == code.co_firstlineno
        ):
            found.append(copy.copy(node))
    if len(found) > 1:
        found = [node for node in found if _compiles_to(node, code)]
    if len({ast.dump(node) for node in found}) != 1:
        raise UsageError(
            f"cannot find the source of `{function.__qualname__}`; define it in a file or a notebook, on a line of its "
            "own, and reload it if the file has changed"
        )
    vars(found[0])["decorator_list"] = []
    return Snippet(_title(code.co_filename, function.__globals__), text, found[0])


def _compiles_to(node: ast.AST, code: CodeType) -> bool:
    """Tells apart the lambdas of one line."""
    inner = compile(f"lambda {', '.join(code.co_freevars)}: {ast.unparse(node)}", "", "eval")
    for _ in range(2):
        inner = [constant for constant in inner.co_consts if isinstance(constant, CodeType)][-1]

    def outline(code: CodeType) -> list[Any]:
        constants = [outline(item) if isinstance(item, CodeType) else repr(item) for item in code.co_consts]
        return [code.co_code, code.co_names, code.co_varnames, constants]

    return outline(inner) == outline(code)


def _texts(scope: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """The name and text of what was run in a module, latest first."""
    if "get_ipython" in scope and isinstance(cells := scope.get("_ih"), list):
        yield from ((f"Cell In[{number}]", cells[number]) for number in reversed(range(len(cells))))
    elif isinstance(file := scope.get("__file__"), str):
        yield file, "".join(linecache.getlines(file))


def of_class(kind: type, methods: list[FunctionType], scope: Mapping[str, Any]) -> Snippet | None:
    """The definition that holds `methods`; without any, the latest of this name."""
    code = methods[0].__code__ if methods else None
    for file, text in [(_title(code.co_filename, scope), _text(code))] if code else _texts(scope):
        found = [node for node in _definitions(text) if isinstance(node, ast.ClassDef) and node.name == kind.__name__]
        found = [node for node in found if not code or node.lineno <= code.co_firstlineno <= (node.end_lineno or 0)]
        if found:
            return Snippet(file, text, found[-1])
    return None


def assignments(name: str, scope: Mapping[str, Any]) -> Iterator[Snippet]:
    """The expressions that `name` is set to at the top of its module, latest first."""
    for file, text in _texts(scope):
        for node in reversed(_parse(text).body if name in text else []):
            if isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
                for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                    pairs = [(target, node.value)]
                    if isinstance(target, ast.Tuple) and isinstance(node.value, ast.Tuple):
                        pairs = list(zip(target.elts, node.value.elts, strict=False))
                    yield from (Snippet(file, text, value) for left, value in pairs if getattr(left, "id", "") == name)


@functools.lru_cache(maxsize=1024)
def outer_names(source: str) -> dict[str, bool]:
    """Each name that `source` takes from outside, and whether it is needed as soon as `source` runs."""
    names: dict[str, bool] = {}

    def visit(table: symtable.SymbolTable, at_once: bool) -> None:
        for symbol in table.get_symbols():
            if symbol.is_global() and (symbol.is_referenced() or table.get_type() == "function"):
                names[symbol.get_name()] = names.get(symbol.get_name(), False) or at_once
        for child in table.get_children():
            is_comprehension = child.get_name() in ("listcomp", "setcomp", "dictcomp", "genexpr")
            if "annotat" not in child.get_name():
                visit(child, at_once and (is_comprehension or child.get_type() != "function"))

    try:
        visit(symtable.symtable(f"from __future__ import annotations\n{source}", "<model>", "exec"), True)
    except SyntaxError as error:
        raise UsageError(f"cannot take this out of the function around it: {error.msg}\n{source}") from None
    return names
