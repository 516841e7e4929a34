"""A live function is solved as it would run now, with all that it reads."""

import enum
import functools
import math
import random
from collections import Counter, namedtuple
from dataclasses import dataclass
from fractions import Fraction
from random import randint

import foregone
import numpy as np
import pytest
from foregone import choose, impartial

from . import helpers

SIDES = 6
CHANCE = 1 / 6
FACES = [face * face for face in range(SIDES)]
ROWS = [[0] * 2] * 2
CHANGED = [1, 2]
CHANGED.append(6)
PLAYERS = ("Ann", "Bob")
HANDLE = object()
Card = namedtuple("Card", "rank suit")
DECK = [Card(rank, suit) for rank in (1, 5) for suit in "ab"]
PRICES = {"low": Fraction(1, 2), "high": np.int64(3), "counts": Counter("aab"), "worst": -math.inf}


class Coin(enum.Enum):
    HEADS = 1
    TAILS = 0


@dataclass
class Die:
    sides: int = SIDES

    def roll(self):
        return randint(1, self.sides)


SMALL = Die(2)


def roll():
    return randint(1, SIDES)


def doubled(function):
    @functools.wraps(function)
    def wrapper():
        return 2 * function()

    return wrapper


@doubled
def decorated():
    return roll()


@functools.cache
def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


def die_of(sides):
    def throw(low=sides - 1):
        return randint(low, sides)

    return throw


def two_closures(small=die_of(2), large=die_of(10)):  # noqa: B008
    return small() + large()


def aliased():
    ROWS[0][0] += roll()
    return ROWS[1][0]


@impartial
def heap(n):
    for left in range(n):
        yield heap(left)


def duel():
    return choose("Bob", PLAYERS)


FUNCTIONS = [
    (roll, Fraction(7, 2)),
    (decorated, 7),
    (two_closures, 11),
    (aliased, Fraction(7, 2)),
    (lambda: random.random() < CHANCE, Fraction(1, 6)),
    (lambda: random.choice(CHANGED), 3),
    (lambda: roll() + helpers.roll(), 6),
    (lambda: fibonacci(roll()), Fraction(10, 3)),
    (lambda: Die().roll() + SMALL.roll(), 5),
    (lambda: random.choice(list(Coin)).value, Fraction(1, 2)),
    (lambda: random.choice(DECK).rank, 3),
    (lambda: PRICES["low"] + PRICES["high"] + PRICES["counts"]["a"] + (PRICES["worst"] < 0), Fraction(13, 2)),
    (lambda: heap(3) + heap(5), 6),
    *zip([lambda: roll() + 1, lambda: roll() - 1], [Fraction(9, 2), Fraction(5, 2)], strict=True),
]


@pytest.mark.parametrize(("function", "value"), FUNCTIONS)
def test_value(function, value):
    assert foregone.solve(function).value == value


def test_a_keyword_sets_a_constant_and_what_derives_from_it():
    assert foregone.solve(lambda: random.choice(FACES), SIDES=3).value == Fraction(5, 3)


def test_a_global_has_its_present_value(monkeypatch):
    monkeypatch.setitem(globals(), "SIDES", 2)
    assert foregone.solve(roll).value == Fraction(3, 2)
    assert foregone.solve(lambda: len(FACES)).value == 6


def test_players_come_from_the_module():
    assert foregone.solve(duel).winner == "Bob"


def test_a_fault_points_at_the_authors_own_line():
    def play():
        return FACES[roll()]

    with pytest.raises(foregone.FaultError) as caught:
        foregone.solve(play)
    assert f"test_functions.py:{play.__code__.co_firstlineno + 1}:" in str(caught.value)
    assert f"line {roll.__code__.co_firstlineno + 1}: randint(1, SIDES) gives 6" in str(caught.value)


@pytest.mark.parametrize(
    ("function", "cause"), [(lambda: HANDLE, "HANDLE"), (len, "written in Python"), (eval("lambda: 1"), "source")]
)
def test_what_cannot_be_gathered_is_refused(function, cause):
    with pytest.raises(foregone.UsageError, match=cause):
        foregone.solve(function)
