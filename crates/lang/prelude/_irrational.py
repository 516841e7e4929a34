"""Irrational numbers. Roots and logarithms can be scaled, shifted, compared and rounded; any other use is a fault."""

from _engine import _denominator, _fail, _fault, _floor, _is_infinite, _is_number, _isqrt, _numerator, _simulating

_MESSAGE = "this value is irrational, so the answer cannot be exact"
_HELP = "compare it with a number, round it, write it as a decimal, or use `foregone simulate`"


def _irrational(whole=None, compare=None):
    """A number between `whole` and the next. `compare(ratio)` has the sign of the number less the ratio."""
    return _Irrational(_fault(_MESSAGE, _HELP), whole, compare, 1, 0)


def _root(square):
    """`square ** 0.5`"""
    if _simulating() or not _is_number(square) or _is_infinite(square) or square < 0:
        return square**0.5
    top, bottom = _isqrt(_numerator(square)), _isqrt(_denominator(square))
    if top * top == _numerator(square) and bottom * bottom == _denominator(square):
        return top / bottom
    return _irrational(_isqrt(_floor(square)), lambda ratio: 1 if ratio < 0 else square - ratio * ratio)


def _logarithm(number, base):
    """Both are above zero, and the base is not 1."""
    if base < 1:
        number, base = 1 / number, 1 / base
    whole, power = 0, 1
    while power > number:
        whole, power = whole - 1, power / base
    while power * base <= number:
        whole, power = whole + 1, power * base
    if power == number:
        return float(whole)
    return _irrational(whole, lambda ratio: number ** _denominator(ratio) - base ** _numerator(ratio))


class _Irrational:
    """`offset + scale * t`, where `scale` is not zero."""

    def __init__(self, fault, whole, compare, scale, offset):
        self._fault, self._whole, self._compare, self._scale, self._offset = fault, whole, compare, scale, offset

    def _refuse(self, *_):
        _fail(self._fault, _MESSAGE, _HELP)

    def _check(self, number):
        if self._compare is None or not _is_number(number):
            self._refuse()

    def _changed(self, factor, term):
        for number in (factor, term):
            self._check(number)
            if _is_infinite(number):
                self._refuse()
        scale, offset = self._scale * factor, self._offset * factor + term
        return _Irrational(self._fault, self._whole, self._compare, scale, offset) if factor != 0 else 0.0

    def _excess(self, number):
        """Has the sign of `self - number`."""
        self._check(number)
        return -number if _is_infinite(number) else self._compare((number - self._offset) / self._scale) * self._scale

    def __eq__(self, number):
        return self._excess(number) == 0

    def __lt__(self, number):
        return self._excess(number) < 0

    def __le__(self, number):
        return self._excess(number) <= 0

    def __gt__(self, number):
        return self._excess(number) > 0

    def __ge__(self, number):
        return self._excess(number) >= 0

    def __bool__(self):
        return self != 0

    def __add__(self, number):
        return self._changed(1, number)

    def __mul__(self, number):
        return self._changed(number, 0)

    __radd__ = __add__
    __rmul__ = __mul__

    def __sub__(self, number):
        return self + -number

    def __rsub__(self, number):
        return self._changed(-1, number)

    def __neg__(self):
        return self * -1

    def __abs__(self):
        return -self if self < 0 else self

    def __truediv__(self, number):
        return self * (1 / number)

    def __floordiv__(self, number):
        return float((self / number).__floor__())

    def __mod__(self, number):
        return self - self // number * number

    def __float__(self):
        return self

    def __floor__(self):
        self._check(0)
        ends = [_floor(self._offset + self._scale * whole) for whole in (self._whole, self._whole + 1)]
        low, high = min(ends), max(ends)
        while low < high:
            middle = (low + high + 1) // 2
            low, high = (middle, high) if self >= middle else (low, middle - 1)
        return low

    def __ceil__(self):
        return -(-self).__floor__()

    def __int__(self):
        return self.__ceil__() if self < 0 else self.__floor__()

    def __round__(self, digits=None):
        if digits is not None:
            return (self * 10.0**digits).__round__() / 10.0**digits
        above = (self + 0.5).__floor__()
        return above - 1 if above % 2 == 1 and self == above - 0.5 else above

    def is_integer(self):
        return self == self.__floor__()

    __pow__ = __rpow__ = __rtruediv__ = __rfloordiv__ = __rmod__ = __result__ = __repr__ = __format__ = _refuse
