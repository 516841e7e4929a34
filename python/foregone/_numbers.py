"""Exact numbers of any size, cheaply made and safely printed."""

import numbers
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple, cast

from . import _native

Number = int | Fraction | Decimal | float
"""Exact; or a `Decimal` under `Options.digits`; or an infinite `float`."""

_LONG_BITS = 256


@numbers.Rational.register
class _Reduced(NamedTuple):
    numerator: int
    denominator: int


def in_lowest_terms(numerator: int, denominator: int) -> Fraction:
    """`Fraction` takes another rational on trust, but would spend quadratic time on the gcd of two integers."""
    return Fraction(cast(numbers.Rational, _Reduced(numerator, denominator)))


def spell(value: Any) -> str:
    """For people: `147/10 = 14.7`."""
    if isinstance(value, tuple):
        return f"({', '.join(map(spell, value))})"
    return _native.spell(value) if type(value) in (int, Fraction) else str(value)


def short_repr(value: Any) -> str:
    """As `repr`, which would fill the screen with a long number, or refuse it."""
    if isinstance(value, int | Fraction) and max(abs(value.numerator), value.denominator).bit_length() > _LONG_BITS:
        return f"<{spell(value)}>"
    if type(value) is tuple:
        return f"({', '.join(map(short_repr, value))}{',' * (len(value) == 1)})"
    if type(value) is dict:
        return "{" + ", ".join(f"{short_repr(key)}: {short_repr(item)}" for key, item in value.items()) + "}"
    return repr(value)
