"""`fractions`. Floats are exact too, so a `Fraction` is the same kind of number."""

from _engine import _is_number, _parse_number, _type


def Fraction(numerator=0, denominator=1):
    if _type(numerator) is str:
        numerator = _parse_number(numerator)
        if numerator is None:
            raise ValueError("invalid literal for Fraction")
    if not _is_number(numerator):
        raise TypeError("Fraction needs a number or a string")
    return numerator / denominator
