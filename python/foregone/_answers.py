"""What the questions give back."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields, replace
from decimal import Decimal
from typing import TYPE_CHECKING, Any

from . import _native
from ._display import data_frame, html_table
from ._errors import UsageError
from ._jobs import Job, Options
from ._numbers import Number, short_repr, spell

if TYPE_CHECKING:
    import pandas


def _present(record: Any) -> dict[str, Any]:
    """The fields of a dataclass that are worth showing."""
    pairs = ((item.name, getattr(record, item.name)) for item in fields(record) if item.repr)
    return {name: value for name, value in pairs if value is not None}


def _repr(record: Any) -> str:
    listed = ", ".join(f"{name}={short_repr(value)}" for name, value in _present(record).items())
    return f"{type(record).__name__}({listed})"


def _flat(record: Any, nested: str) -> dict[str, Any]:
    """A column for each key of the field `nested`, and then for each other field."""
    columns = _present(record)
    inner = columns.pop(nested)
    return {f"{nested}.{name}" if name in columns else name: value for name, value in inner.items()} | columns


@dataclass(frozen=True, repr=False, kw_only=True)
class Move:
    """An option in a state."""

    at: str
    by: Any
    """A player, or "chance", "maximize", "minimize" or "each"."""
    state: dict[str, Any]
    option: Any = None
    probability: Number | None = None
    value: Any = None
    """The value of the case if this option is taken."""
    winner: Any = None
    best: bool | None = None

    def __repr__(self) -> str:
        return _repr(self)


class Moves(list[Move]):
    """A list that shows as a table."""

    def to_pandas(self) -> "pandas.DataFrame":
        """One row for each move, with a column for each variable."""
        return data_frame(_flat(move, "state") for move in self)

    def _repr_html_(self) -> str:
        return html_table(self, lambda move: _flat(move, "state"))


class Strategy(Moves):
    """The best option in every state that best play can meet."""

    def best(self, /, **state: Any) -> Any:
        """The best option where the model's variables have these values. Those that cannot matter may be left out."""
        names = tuple(state)
        indexes = self.__dict__.setdefault("_indexes", {})
        if names not in indexes:
            index = indexes.setdefault(names, {})
            for move in self:
                if move.state.keys() >= state.keys():
                    options = index.setdefault(_key([move.state[name] for name in names]), [])
                    options.extend([move.option] * (move.option not in options))
        options = indexes[names].get(_key(list(state.values())), [])
        if len(options) == 1:
            return options[0]
        known = ", ".join(dict.fromkeys(name for move in self for name in move.state))
        problem = "the best option depends on more than" if options else "best play never has a choice with"
        raise UsageError(f"{problem} {state}; the variables are {known}")


def _key(value: Any) -> Any:
    if isinstance(value, dict):
        return frozenset(map(_key, value.items()))
    if isinstance(value, set):
        return frozenset(value)
    return tuple(map(_key, value)) if isinstance(value, list | tuple) else value


@dataclass(frozen=True, repr=False, kw_only=True)
class Answer:
    """The answer of one case. The fields are the keys of the command line's JSON; one that does not apply is `None`."""

    args: dict[str, Any]
    value: Any = None
    """An `int` or `Fraction`; a `Decimal` under `Options.digits`; `math.inf`; or a tuple of these."""
    bounds: Any = None
    """Under `Options.digits`, the lowest and highest that `value` can be."""
    winner: Any = None
    draw: Number | None = None
    endless: Number | None = None
    variance: Any = None
    distribution: Sequence[tuple[Any, Number]] | None = None
    rest: Number | None = None
    per_trial: dict[str, Any] | None = None
    printed: Sequence[dict[str, Any]] | None = None
    settings: dict[str, Any] | None = field(default=None, repr=False)
    sees: Sequence[str] | None = field(default=None, repr=False)
    kind: str = field(repr=False)
    method: str = field(repr=False, compare=False)
    states: int = field(repr=False, compare=False)
    leaves: int | None = field(default=None, repr=False, compare=False)
    seconds: float = field(repr=False, compare=False)

    @staticmethod
    def _of(record: dict[str, Any], row: Sequence[Any], request: tuple[Job, Options]) -> "Answer":
        """The record becomes the answer's own dict, which makes a long sweep several times faster than `__init__`."""
        # Those that begin with `_` are not fields, so that pandas and `asdict` leave them out.
        record["_row"], record["_request"] = row, request
        if show := request[1].show:
            record["_" + show] = _moves(show, record.pop(show))
            record.pop("result", None)
        if "bounds" in record:
            record["bounds"] = _decimals(record["bounds"])
        answer = object.__new__(Answer)
        object.__setattr__(answer, "__dict__", record)
        return answer

    def _show(self, show: Any) -> Any:
        own = vars(self)
        if "_" + show not in own:
            job, options = own["_request"]
            options = replace(options, show=show, distribution=False, variance=False)
            own["_" + show] = _moves(show, _native.solve(replace(job, rows=[own["_row"]]), options)[0][show])
        return own["_" + show]

    @property
    def moves(self) -> Moves:
        """Each first option, with its value. Like `line` and `strategy`, it is found when first asked for."""
        return self._show("moves")  # type: ignore[no-any-return]

    @property
    def line(self) -> Moves:
        """One best play to the end."""
        return self._show("line")  # type: ignore[no-any-return]

    @property
    def strategy(self) -> Strategy:
        """The best option in every state that best play can meet."""
        return self._show("strategy")  # type: ignore[no-any-return]

    def __repr__(self) -> str:
        return _repr(self)

    def __str__(self) -> str:
        return repr(self) if self.value is None else spell(self.value)

    def _repr_html_(self) -> str:
        summary = {name: value for name, value in _flat(self, "args").items() if name != "distribution"}
        law = html_table(
            self.distribution or (), lambda pair: {"result": pair[0], "probability": pair[1]}, self._bars("probability")
        )
        return html_table([summary], dict) + law

    def _bars(self, column: str) -> str | None:
        """Residues have no size."""
        return None if vars(self)["_request"][1].mod else column


def _moves(show: str, records: Iterable[dict[str, Any]]) -> Moves:
    return (Strategy if show == "strategy" else Moves)(Move(**record) for record in records)


def _decimals(bounds: Any) -> Any:
    return Decimal(bounds) if isinstance(bounds, str) else tuple(map(_decimals, bounds))


class Answers(list[Answer]):
    """The answers of a sweep, in order: a list that shows as a table with bars."""

    def to_pandas(self) -> "pandas.DataFrame":
        """One row for each case, with a column for each argument. Values stay exact."""
        return data_frame(_flat(answer, "args") for answer in self)

    def _repr_html_(self) -> str:
        return html_table(self, lambda answer: _flat(answer, "args"), self[0]._bars("value") if self else None)


@dataclass(frozen=True, repr=False, kw_only=True)
class Estimate:
    """What `simulate` found."""

    args: dict[str, Any]
    value: Any = None
    interval: Any = None
    """A 99% confidence interval for `value`."""
    distribution: Sequence[tuple[Any, float]] | None = None
    per_trial: dict[str, Any] | None = None
    printed: Sequence[dict[str, Any]] | None = None
    trials: int
    passed: int | None = None
    """The trials that passed `require`."""
    seed: int
    kind: str = field(repr=False)
    seconds: float = field(repr=False, compare=False)

    def __repr__(self) -> str:
        return _repr(self)


@dataclass(frozen=True)
class Pattern:
    """Something that `explain` found."""

    kind: str
    text: str
    python: str | None
    """An expression in the arguments, `Fraction` and the names of `math`."""
    status: str
    """How far it was checked."""

    def __str__(self) -> str:
        return f"{self.text} ({self.status})"


@dataclass(frozen=True)
class Octal:
    """The nimbers of an octal game. `period` and `preperiod` are `None` unless they are proved."""

    period: int | None
    preperiod: int | None
    values: list[int] = field(repr=False)
    """The nimbers that were computed, from heap 0 on."""

    def nimber(self, heap: int) -> int:
        """The nimber of any heap that was computed or that the period covers."""
        if self.period is not None and self.preperiod is not None and heap > self.preperiod:
            heap = self.preperiod + (heap - self.preperiod) % self.period
        if not 0 <= heap < len(self.values):
            raise UsageError(f"the nimber of heap {heap} is not known")
        return self.values[heap]
