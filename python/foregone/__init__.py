"""Exact answers for games and random processes written as ordinary Python.

>>> import foregone
>>> foregone.solve("battle_royale", n=5).value
Fraction(1291, 576)
"""

from ._answers import Answer, Answers, Estimate, Move, Octal, Pattern, Strategy
from ._api import explain, matchings, octal, simulate, solve, sweep
from ._errors import Error, FaultError, LimitError, UsageError
from ._jobs import Options
from ._native import VERSION
from ._rules import Game, NoOptions, Rejected, choose, each, impartial, maximize, minimize, require

__version__ = VERSION
__all__ = [
    "Answer",
    "Answers",
    "Error",
    "Estimate",
    "FaultError",
    "Game",
    "LimitError",
    "Move",
    "NoOptions",
    "Octal",
    "Options",
    "Pattern",
    "Rejected",
    "Strategy",
    "UsageError",
    "choose",
    "each",
    "explain",
    "impartial",
    "matchings",
    "maximize",
    "minimize",
    "octal",
    "require",
    "simulate",
    "solve",
    "sweep",
]
