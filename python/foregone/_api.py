"""The questions that can be asked."""

from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from dataclasses import replace
from itertools import chain, pairwise
from typing import Any, Literal

from . import _native
from ._answers import Answer, Answers, Estimate, Octal, Pattern
from ._jobs import Job, Model, Options, grid

_DEFAULT = Options()


def solve(model: Model, options: Options = _DEFAULT, /, **arguments: Any) -> Answer:
    """The exact answer of one case. Each keyword sets a parameter or a constant.

    A float means the decimal that it prints as.
    `model` is a function, a path (with `:ENTRY` if need be), a built-in model's name or source text.
    """
    return _solve(Job.of(model, list(arguments), [tuple(arguments.values())]), options)[0]


def sweep(
    model: Model, options: Options = _DEFAULT, cases: Iterable[Mapping[str, Any]] | None = None, /, **arguments: Any
) -> Answers:
    """The answers of many cases, which share their states, in order.

    A range, list, array or iterator is swept, the last fastest; a tuple, string, set or dict is one value. Each of
    `cases` is combined with all of these. `executor=`, any `concurrent.futures.Executor`, solves them in chunks.
    """
    executor = arguments.get("executor")
    if isinstance(executor, Executor | None):
        arguments.pop("executor", None)
    job = Job.of(model, *grid(cases, arguments))
    if not job.rows:
        return Answers()
    if not isinstance(executor, Executor):
        return Answers(_solve(job, options))
    job, count = job.portable(), max(1, min(options.chunks, len(job.rows)))
    ends = pairwise(len(job.rows) * index // count for index in range(count + 1))
    chunks = [replace(job, rows=job.rows[start:end]) for start, end in ends]
    # Later cases are usually the larger, and should not be left until the other workers have nothing to do.
    solved = list(executor.map(_solve, chunks[::-1], [options] * count))
    return Answers(chain.from_iterable(solved[::-1]))


def _solve(job: Job, options: Options) -> list[Answer]:
    records, request = _native.solve(job, options), (replace(job.portable(), rows=()), options)
    return [Answer._of(record, row, request) for record, row in zip(records, job.rows, strict=True)]


def explain(model: Model, options: Options = _DEFAULT, /, **arguments: Any) -> list[Pattern]:
    """The periods, formulas, recurrences and winning rules in a sweep, best first. Arguments are as for `sweep`."""
    return [Pattern(**record) for record in _native.explain(Job.of(model, *grid(None, arguments)), options)]


def simulate(model: Model, options: Options = _DEFAULT, /, **arguments: Any) -> Estimate:
    """A native Monte Carlo estimate of one case, from `options.trials` trials. Players follow their best strategies."""
    return Estimate(**_native.simulate(Job.of(model, list(arguments), [tuple(arguments.values())]), options))


def octal(code: str, options: Options = _DEFAULT, /, *, upto: int | None = None) -> Octal:
    """The nimbers of an octal game such as "0.77", until its period is proved or heap `upto` is reached."""
    proved, values = _native.octal(str(code), upto, options)
    period, preperiod = proved or (None, None)
    return Octal(period, preperiod, values)


def matchings(
    count: int, options: Options = _DEFAULT, /, *, construction: Literal["euclid", "binary"] = "euclid"
) -> list[list[int]]:
    """A 0/1 matrix with exactly `count` perfect matchings."""
    return [list(row) for row in _native.matchings(count, construction, options)]
