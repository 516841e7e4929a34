"""A request in plain data, fit to be sent to another machine."""

import inspect
import itertools
import math
import os
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, fields, replace
from fractions import Fraction
from pathlib import Path
from typing import Any, Literal

from . import _native
from ._errors import UsageError
from ._gather import gather

Model = Callable[..., Any] | str | os.PathLike[str]
"""A function; a path, with `:ENTRY` if need be; a built-in model's name; or source text of more than one line."""


@dataclass(frozen=True, kw_only=True)
class Options:
    """How to solve. They are one positional argument, so that every keyword is free for the model's parameters."""

    mod: int | None = None
    """Give residues modulo this."""
    digits: int | None = None
    """Give decimals, with guaranteed bounds at most 10**-digits of the value apart."""
    distribution: bool = False
    variance: bool = False
    show: Literal["moves", "line", "strategy"] | None = None
    """Find this at once, and not when the answer is first asked for it."""
    endless: int | float | Fraction | None = None
    """What an endless play scores."""
    misere: bool = False
    method: Literal["auto", "graph", "search"] = "auto"
    trials: int = 1_000_000
    """For `simulate`."""
    seed: int | None = None
    """For `simulate`."""
    chunks: int = 16
    """The most tasks that `sweep` gives an executor. Only the cases of one task share their states."""
    threads: int | None = None
    max_memory: int | str | None = None
    """Bytes, or text such as "2G"."""
    max_time: float | str | None = None
    """Seconds, or text such as "5m"."""


@dataclass(frozen=True)
class Job:
    """A model and its cases. Without `text`, `name` is where the model is."""

    name: str
    text: str | None = None
    folder: str | None = None
    entry: str | None = None
    names: Sequence[str] = ()
    rows: Sequence[Sequence[Any]] = ((),)

    @staticmethod
    def of(model: Model, names: Sequence[str], rows: Sequence[Sequence[Any]]) -> "Job":
        if callable(model):
            _check_options_are_not_arguments(model, names)
            text, entry, folder = gather(model)
            return Job("<function>", text, folder, entry, names, rows)
        name = os.fspath(model)
        if "\n" in name:
            return Job("<text>", inspect.cleandoc("\n" + name) + "\n", os.getcwd(), None, names, rows)
        return Job(name, names=names, rows=rows)

    def portable(self) -> "Job":
        """The same job, for a process that may have another working folder."""
        file = self.name if Path(self.name).is_file() else self.name.rpartition(":")[0]
        return replace(self, name=os.path.abspath(self.name)) if Path(file).is_file() else self


def _check_options_are_not_arguments(model: Callable[..., Any], names: Sequence[str]) -> None:
    for name in {field.name for field in fields(Options)}.intersection(names):
        scope = getattr(inspect.unwrap(model), "__globals__", {})
        if name not in inspect.signature(model).parameters and name not in scope:
            raise UsageError(
                f"the model has no parameter `{name}`; for the option, pass `foregone.Options({name}=...)`"
            )


def grid(
    cases: Iterable[Mapping[str, Any]] | None, arguments: Mapping[str, Any]
) -> tuple[list[str], list[tuple[Any, ...]]]:
    """The names and rows of each of `cases` with every combination of `arguments`, the last varying fastest."""

    def values(argument: Any) -> list[Any]:
        single = isinstance(argument, str | tuple | Set | Mapping) or not isinstance(argument, Iterable)
        return [argument] if single else list(itertools.islice(argument, _native.MAX_CASES + 1))

    table, sweeps = [{}] if cases is None else list(cases), [values(argument) for argument in arguments.values()]
    if len(table) * math.prod(map(len, sweeps)) > _native.MAX_CASES:
        raise UsageError(f"a run has at most {_native.MAX_CASES:,} cases")
    names = list(table[0]) if table else []
    keys = set(names)
    if any(case.keys() != keys for case in table):
        raise UsageError("every case must have the same names")
    starts = zip(*([case[name] for case in table] for name in names), strict=True) if names else [()] * len(table)
    points = list(itertools.product(*sweeps)) if table else []
    rows = [start + point for start in starts for point in points]
    return [*names, *arguments], rows
