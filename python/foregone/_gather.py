"""Turns a live function into the text of a module that does what calling the function now would do.

The text holds the function, the helpers and classes that it reaches, and the present values of the data that they read.
"""

import ast
import collections
import dataclasses
import enum
import functools
import itertools
import math
import os
import random
import sys
import sysconfig
from collections.abc import Callable, Mapping
from fractions import Fraction
from types import FunctionType, ModuleType
from typing import Any

from . import _rules, _sources
from ._errors import UsageError
from ._sources import Edit, Snippet

Scope = Mapping[str, Any]

_LIBRARY_FOLDERS = tuple({sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")})
_PURE_CALLS = [abs, dict, divmod, enumerate, float, Fraction, frozenset, int, len, list, max, min, pow, range, round]
_PURE_CALLS += [set, sorted, sum, tuple, zip]


def gather(function: Callable[..., Any]) -> tuple[str, str, str]:
    """The module's text, the entry's name in it, and the folder in which its imports are looked for."""
    inner = _undecorated(function)[0]
    if not isinstance(inner, FunctionType):
        raise UsageError(f"a model must be a function written in Python, not {function!r}")
    module, scope = _Module(), _scope(inner)
    entry = module.bind(inner.__name__ if inner.__name__.isidentifier() else "play", function, {})
    module.finish()
    if "PLAYERS" in scope and any("choose" in piece for piece in module.pieces):
        module.bind("PLAYERS", scope["PLAYERS"], scope)
        module.finish()
    folder = os.path.dirname(os.path.abspath(inner.__globals__.get("__file__") or "notebook"))
    return "".join(module.pieces) + "\n", entry, folder


def _undecorated(value: Any) -> tuple[Any, list[Any]]:
    """A function without the library's decorators, and those of them that have a meaning, outermost first."""
    cached = hasattr(value, "cache_info")
    if not hasattr(value, "__wrapped__") or not (cached or getattr(value, "__globals__", None) is vars(_rules)):
        return value, []
    inner, decorators = _undecorated(value.__wrapped__)
    return inner, [functools.cache if cached else _rules.impartial, *decorators]


def _scope(function: FunctionType) -> Scope:
    cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
    return collections.ChainMap(
        {name: cell.cell_contents for name, cell in cells if name != "__class__"}, function.__globals__
    )


def _is_library(module: str | None) -> bool:
    if module == "__main__" or module not in sys.modules:
        return False
    file = getattr(sys.modules[module], "__file__", None)
    return module.partition(".")[0] in ("foregone", "numpy") or file is None or file.startswith(_LIBRARY_FOLDERS)


def _import(value: Any) -> tuple[str, str] | None:
    """The module and name under which a library offers `value`."""
    name, owner = getattr(value, "__name__", None), getattr(value, "__module__", None)
    if not isinstance(name, str):
        return None
    for module in ("foregone", "random", "numpy.random", "numpy", (owner or "").lstrip("_"), owner or ""):
        if _is_library(module) and getattr(sys.modules[module], name, None) is value:
            return module, name
    return None


class _Module:
    def __init__(self) -> None:
        self.pieces: list[str] = []
        self.names: dict[str, Any] = {}
        """The live value of each name in the text."""
        self.pending: dict[str, Scope] = {}
        """The names that are not yet defined, each with the scope that it came from."""
        self.containers: dict[int, str] = {}
        """The name of each mutable value, so that what is shared stays shared."""
        self.open: set[str] = set()

    def bind(self, name: str, value: Any, scope: Scope) -> str:
        """A name for `value` in the text: `name`, unless that stands for something else."""
        for candidate in itertools.chain([name], (f"{name}_{number}" for number in itertools.count(2))):
            if candidate not in self.names and (candidate == name or candidate not in scope):
                self.names[candidate], self.pending[candidate] = value, scope
            if self.names.get(candidate, self) is value:
                break
        return candidate

    def finish(self) -> None:
        while self.pending:
            self.define(next(iter(self.pending)))

    def define(self, name: str) -> str:
        """Makes sure that `name` is defined before whatever is written next."""
        if name in self.open:
            raise UsageError(f"`{name}` holds itself, so it cannot be part of a model")
        if name not in self.pending:
            return name
        scope, value = self.pending.pop(name), self.names[name]
        self.open.add(name)
        if isinstance(value, ModuleType):
            self.write(f"import {value.__name__} as {name}")
        elif found := _import(value):
            self.write(f"from {found[0]} import {found[1]} as {name}")
        elif isinstance(_undecorated(value)[0], FunctionType):
            self.define_function(name, *_undecorated(value))
        elif id(value) in self.containers:
            self.write(f"{name} = {self.define(self.containers[id(value)])}")
        else:
            if not isinstance(value, int | float | str | Fraction | None):
                self.containers[id(value)] = name
            if isinstance(value, type):
                self.define_class(name, value, scope)
            else:
                self.define_data(name, value, scope)
        self.open.remove(name)
        return name

    def write(self, text: str, origin: Snippet | None = None, lines_above: int = 0) -> None:
        """The marker lets a fault point at the author's own file and line."""
        place = f"{max(1, origin.first_line - lines_above)} {origin.file}" if origin else "1 <data>"
        self.pieces.append(f"\n#line {place}\n{text}")

    def use(self, value: Any, name: str | None = None) -> str:
        """A name for a value that is needed at once."""
        name = name or getattr(value, "__name__", "").rpartition(".")[2]
        return self.define(self.bind(name if name and name.isidentifier() else "function", value, {}))

    def define_function(self, name: str, function: FunctionType, decorators: list[Any]) -> None:
        snippet, scope = _sources.of_function(function), _scope(function)
        parameters, keywords = snippet.node.args, function.__kwdefaults__ or {}
        defaults = [*zip(parameters.defaults, function.__defaults__ or (), strict=True)]
        defaults += [
            (node, keywords[name.arg])
            for name, node in zip(parameters.kwonlyargs, parameters.kw_defaults, strict=True)
            if node
        ]
        edits = [(node, self.spell(value, name)) for node, value in defaults if not _gives(node, value, scope)]
        text = self.link(snippet, scope, edits)
        if isinstance(snippet.node, ast.Lambda):
            node = ast.parse(text).body[0].value  # type: ignore[attr-defined]
            text = f"def {name}({ast.unparse(node.args)}): return {ast.unparse(node.body)}"
        else:
            text = f"def {name}({text.partition('(')[2]}"
        self.write("".join(f"@{self.use(decorator)}\n" for decorator in decorators) + text, snippet, len(decorators))

    def define_class(self, name: str, kind: Any, scope: Scope) -> None:
        members = (getattr(member, "fget", getattr(member, "__func__", member)) for member in vars(kind).values())
        methods = [member for member in members if isinstance(member, FunctionType)]
        methods = [
            method
            for method in methods
            if method.__module__ == kind.__module__ and method.__code__.co_filename != "<string>"
        ]
        methods = [method for method in methods if not method.__code__.co_filename.startswith(_LIBRARY_FOLDERS)]
        home = vars(sys.modules[kind.__module__]) if kind.__module__ in sys.modules else {}
        scope = collections.ChainMap(*map(_scope, methods), home, scope)  # type: ignore[arg-type]
        if snippet := _sources.of_class(kind, methods, scope):
            if self.bind(kind.__name__, kind, {}) != kind.__name__:
                raise UsageError(f"the model uses two things named `{kind.__name__}`; rename one")
            self.pending.pop(kind.__name__, None)
            self.write(self.link(snippet, collections.ChainMap({kind.__name__: kind}, scope)), snippet)
            if name != kind.__name__:
                self.write(f"{name} = {kind.__name__}")
        elif hasattr(kind, "_fields") and not kind._field_defaults:
            self.write(f"{name} = {self.use(collections.namedtuple)}({kind.__name__!r}, {kind._fields!r})")
        else:
            raise UsageError(f"cannot find the source of the class `{kind.__name__}`")

    def define_data(self, name: str, value: Any, scope: Scope) -> None:
        """As it was written, if that still gives its value: then `1 / 6` is exact, and derived constants follow."""
        for snippet in _sources.assignments(name, scope):
            if _gives(snippet.node, value, scope) and name not in _sources.outer_names(ast.unparse(snippet.node)):
                return self.write(f"{name} = {self.link(snippet, scope)}", snippet)
        self.write(f"{name} = {self.literal(value, name)}")

    def link(self, snippet: Snippet, scope: Scope, edits: list[Edit] | None = None) -> str:
        """The text of `snippet`, once every name that it takes from `scope` is bound."""
        edits = list(edits or ())
        enclosed = "({})" if isinstance(snippet.node, ast.expr) else "{}"
        outer = _sources.outer_names(enclosed.format(snippet.source(edits)))
        done = {inner for node, _ in edits for inner in ast.walk(node)}
        for node in ast.walk(snippet.node):
            root = node.value if isinstance(node, ast.Attribute) else node
            if node in done or not isinstance(root, ast.Name) or root.id not in outer or root.id not in scope:
                continue
            name, value, home = root.id, scope[root.id], scope
            if isinstance(node, ast.Attribute):
                if not isinstance(value, ModuleType) or _is_library(value.__name__) or not hasattr(value, node.attr):
                    continue
                # The user's other modules are gathered too, since a worker may not have their files.
                name, value, home = node.attr, getattr(value, node.attr), vars(value)
                done.add(root)
            taken = root is not node and (name in scope or name in _identifiers(snippet.node))
            bound = self.bind(f"{root.id}_{name}" if taken else name, value, home)
            if root is not node or bound != name:
                if root is node and _is_rebound(snippet.node, name):
                    raise UsageError(f"the model uses two things named `{name}`; rename one")
                edits.append((node, bound))  # type: ignore[arg-type]
            if outer[root.id]:
                self.define(bound)
        text = snippet.source(edits)
        return enclosed.format(text) if "\n" in text else text

    def spell(self, value: Any, owner: str) -> str:
        """An expression for a value within `owner`."""
        if callable(value) or isinstance(value, ModuleType):
            return self.use(value)
        if isinstance(value, int | float | str | Fraction | tuple | frozenset | range | enum.Enum | None):
            return self.literal(value, owner)
        return self.define(self.containers.get(id(value)) or self.bind(f"{owner}_{len(self.names)}", value, {}))

    def literal(self, value: Any, owner: str) -> str:
        kind = type(value)

        def listed(items: Any) -> str:
            return "".join(f"{self.spell(item, owner)}, " for item in items)

        def paired(items: Mapping[Any, Any]) -> str:
            return (
                "{"
                + "".join(f"{self.spell(key, owner)}: {self.spell(item, owner)}, " for key, item in items.items())
                + "}"
            )

        if kind is float and math.isinf(value):
            return f"{'-' * (value < 0)}{self.use(math)}.inf"
        if kind in (bool, int, str, range, type(None)) or (kind is float and not math.isnan(value)):
            return repr(value)
        if kind is dict:
            return paired(value)
        if kind in (list, tuple):
            return f"[{listed(value)}]" if kind is list else f"({listed(value)})"
        if kind in (set, frozenset):
            return f"{kind.__name__}([{listed(value)}])"
        if isinstance(value, enum.Enum):
            return f"{self.use(kind)}.{value.name}"
        if kind.__module__.startswith("numpy"):
            numpy = self.use(sys.modules["numpy"])
            if not hasattr(value, "tolist"):
                return f"{numpy}.random.default_rng()" if kind.__name__ == "Generator" else _refuse(value, owner)
            return (
                f"{numpy}.array({self.spell(value.tolist(), owner)})" if value.ndim else self.spell(value.item(), owner)
            )
        if kind is Fraction:
            arguments = listed([value.numerator, value.denominator])
        elif kind in (random.Random, random.SystemRandom):
            arguments = ""
        elif kind in (collections.Counter, collections.OrderedDict):
            arguments = paired(value)
        elif kind is collections.defaultdict:
            factory = value.default_factory
            arguments = f"{factory.__name__ if factory in _PURE_CALLS else self.spell(factory, owner)}, {paired(value)}"
        elif kind is collections.deque:
            arguments = f"[{listed(value)}], {value.maxlen}"
        elif isinstance(value, tuple) and hasattr(kind, "_fields"):
            arguments = listed(value)
        elif (
            dataclasses.is_dataclass(kind)
            and not hasattr(kind, "__post_init__")
            and all(f.init for f in dataclasses.fields(kind))
        ):
            arguments = "".join(
                f"{f.name}={self.spell(getattr(value, f.name), owner)}, " for f in dataclasses.fields(kind)
            )
        else:
            return _refuse(value, owner)
        return f"{self.use(kind)}({arguments})"


def _refuse(value: Any, owner: str) -> str:
    raise UsageError(
        f"the model reads `{owner}`, but a live `{type(value).__name__}` cannot be copied into it; build that inside "
        "the function, or pass the path of the file"
    )


def _identifiers(tree: ast.AST) -> set[str]:
    return {getattr(node, "id", None) or getattr(node, "arg", "") or "" for node in ast.walk(tree)}


def _is_rebound(tree: ast.AST, name: str) -> bool:
    """Whether some use of `name` may mean a variable that renaming every `ast.Name` would miss."""
    return any(
        getattr(node, "arg", None) == name or name in getattr(node, "names", ())
        for node in ast.walk(tree)
        if not isinstance(node, ast.keyword)
    )


def _gives(expression: ast.expr, value: Any, scope: Scope) -> bool:
    """Whether `expression` has no effects, and gives `value` if it is evaluated now."""
    try:
        names = {name: scope[name] for name in _sources.outer_names(ast.unparse(expression)) if name in scope}
        plain = (int, float, str, Fraction, tuple, list, dict, set, frozenset, range, type(None))
        if not all(isinstance(item, plain) or item in _PURE_CALLS for item in names.values()):
            return False
        calls = (node.func for node in ast.walk(expression) if isinstance(node, ast.Call))
        if not all(isinstance(call, ast.Name) and eval(call.id, names) in _PURE_CALLS for call in calls):
            return False
        return repr(eval(ast.unparse(expression), names)) == repr(value)
    except Exception:
        return False
