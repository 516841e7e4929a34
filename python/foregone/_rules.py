"""The calls that a model branches with. The compiler knows them by name; here they play one game at random."""

import functools
import random
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Literal, ParamSpec, TypeVar

T = TypeVar("T")
P = ParamSpec("P")


class NoOptions(Exception):
    """Under plain Python, ends a play in which there is nothing to pick."""


class Rejected(Exception):
    """Under plain Python, ends a play that fails `require`."""


def _pick(options: Iterable[T], if_none: str) -> T:
    listed = list(options)
    if not listed:
        raise NoOptions(if_none)
    return random.choice(listed)


def choose(player: object, options: Iterable[T]) -> T:
    """`player` picks an option, playing to win, and loses if there is none."""
    return _pick(options, f"{player!r} has no options, and loses")


def maximize(options: Iterable[T]) -> T:
    """The option that makes the expected result highest."""
    return _pick(options, "there are no options, so the result is -inf")


def minimize(options: Iterable[T]) -> T:
    """The option that makes the expected result lowest."""
    return _pick(options, "there are no options, so the result is inf")


def each(options: Iterable[T]) -> T:
    """Every option: the answer is the sum of the results of all plays."""
    return _pick(options, "there are no options, so this play adds 0")


def require(condition: object) -> None:
    """Discards the plays in which `condition` is false."""
    if not condition:
        raise Rejected("this play fails a requirement")


class Game:
    """A sum of positions of impartial games: `a + b` is both, `k * a` is k copies, and 0 is the finished game."""

    def __init__(self, parts: Iterable[functools.partial[Iterator["Game | int"]]] = ()) -> None:
        self._parts = list(parts)

    def __add__(self, other: "Game | int") -> "Game":
        if isinstance(other, Game):
            return Game(self._parts + other._parts)
        return self if other == 0 else NotImplemented

    def __mul__(self, copies: int) -> "Game":
        return Game(self._parts * copies)

    __radd__, __rmul__ = __add__, __mul__

    def options(self) -> list["Game"]:
        """What each move leaves."""
        parts = self._parts
        return [Game(parts[:at] + parts[at + 1 :]) + option for at, part in enumerate(parts) for option in part()]

    def play(self) -> Literal["first", "second"]:
        """Plays at random until a player cannot move, and gives the other: the winner."""
        game, moves = self, 0
        while options := game.options():
            game, moves = random.choice(options), moves + 1
        return "first" if moves % 2 else "second"

    def __repr__(self) -> str:
        def call(part: functools.partial[Any]) -> str:
            arguments = [*map(repr, part.args), *(f"{name}={value!r}" for name, value in part.keywords.items())]
            return f"{part.func.__name__}({', '.join(arguments)})"

        counts = Counter(map(call, self._parts))
        return " + ".join(part if count == 1 else f"{count} * {part}" for part, count in counts.items()) or "0"


def impartial(options: Callable[P, Iterator[Game | int]]) -> Callable[P, Game]:
    """Makes a position of an impartial game out of a generator that yields its options."""

    @functools.wraps(options)
    def position(*args: P.args, **kwargs: P.kwargs) -> Game:
        return Game([functools.partial(options, *args, **kwargs)])

    return position
