"""Numbers. A float is an exact fraction."""

from _engine import (
    _bit_count,
    _bit_length,
    _count_ones,
    _denominator,
    _floor,
    _is_infinite,
    _is_number,
    _leading_zeros,
    _numerator,
    _parse_number,
    _power_modulo,
    _special,
    _surely_int,
    _type,
    _word_max,
)


class _Number:
    @property
    def numerator(self):
        return _numerator(self)

    @property
    def denominator(self):
        return _denominator(self)

    def as_integer_ratio(self):
        return _numerator(self), _denominator(self)

    def is_integer(self):
        return not _is_infinite(self) and _denominator(self) == 1


class int(_Number):
    def __new__(cls, value=0, base=10):
        if _surely_int(value):
            return value
        if _is_number(value):
            if _is_infinite(value):
                raise OverflowError("cannot convert infinity to an integer")
            return _floor(value) if value >= 0 else -_floor(-value)
        if _type(value) is str:
            return _read_integer(value, base)
        return _convert(value, "__int__")

    def bit_length(self):
        return 64 - _leading_zeros(abs(self)) if _surely_int(self) else _bit_length(self)

    def bit_count(self):
        return _count_ones(abs(self)) if _surely_int(self) else _bit_count(self)


class bool(int):
    def __new__(cls, value=False):
        if _is_number(value):
            return value != 0
        return not not value


class float(_Number):
    def __new__(cls, value=0):
        if _type(value) is str:
            value = _parse_number(value)
            if value is None:
                raise ValueError("could not convert the string to a float")
        return value * 1.0 if _is_number(value) else _convert(value, "__float__")


def _read_integer(text, base):
    if base == 10:
        value = _parse_number(text)
        if _type(value) is not int:
            raise ValueError("invalid literal for int()")
        return value
    digits, value = text.lower(), 0
    negative = digits.startswith("-")
    digits = digits[1:] if negative else digits
    if digits.startswith("0b" if base == 2 else "0o" if base == 8 else "0x" if base == 16 else "?"):
        digits = digits[2:]
    for character in digits or "?":
        digit = "0123456789abcdefghijklmnopqrstuvwxyz".find(character)
        if not 0 <= digit < base:
            raise ValueError("invalid literal for int()")
        value = value * base + digit
    return -value if negative else value


def _convert(value, name, *arguments):
    method = _special(value, name)
    if method is None:
        raise TypeError("a number is needed here, not '" + _type(value).__name__ + "'")
    return method(value, *arguments)


def _as_index(value):
    """`value` as a plain integer, if it is a whole number by type."""
    if _surely_int(value):
        return value
    if _type(value) is int or _type(value) is bool:
        return value + 0
    method = _special(value, "__index__")
    if method is None:
        raise TypeError("'" + _type(value).__name__ + "' object cannot be interpreted as an integer")
    return method(value)


def abs(value):
    if _surely_int(value) and _surely_int(negated := -value):
        return _word_max(value, negated)
    if _is_number(value):
        return -value if value < 0 else +value
    return _convert(value, "__abs__")


def divmod(a, b):
    return a // b, a % b


def pow(base, exp, mod=None):
    return base**exp if mod is None else _power_modulo(base, exp, mod)


def round(number, ndigits=None):
    if not _is_number(number):
        return _convert(number, "__round__") if ndigits is None else _convert(number, "__round__", ndigits)
    if ndigits is None:
        return _nearest(number)
    if _type(number) is not float:
        return number + 0 if ndigits >= 0 else _nearest(number / 10**-ndigits) * 10**-ndigits
    return _nearest(number * 10.0**ndigits) / 10.0**ndigits


def _nearest(number):
    """A half goes to the even neighbour."""
    above = _floor(number + 0.5)
    return above - 1 if above - number == 0.5 and above % 2 == 1 else above
