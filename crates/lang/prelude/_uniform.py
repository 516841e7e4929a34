"""A continuous uniform draw. Only the interval that it lies in is ever settled, as comparisons ask for it."""

from _chance import _CHANCE, _flip
from _engine import (
    _count,
    _denominator,
    _done,
    _floor,
    _fork,
    _is_infinite,
    _is_number,
    _known,
    _node,
    _numerator,
    _quotient,
    _random,
    _refuse,
    _simulating,
    _surely_int,
    _unlikely,
)


def _uniform():
    return _random(0) if _simulating() else _Uniform(_Interval(), 1, 0)


def _continuous(*arguments):
    _refuse(
        "this use of a continuous draw has no exact answer",
        "compare it with a number, round it to an integer, or use `foregone simulate`",
    )


def _is(value, number):
    return _known(value) and value == number


def _rare_unless_known(number):
    if not _known(number):
        _unlikely()


class _Interval:
    """From `low / unit` to `high / unit`. A unit lets comparisons with `k / n` do without fractions."""

    def __init__(self):
        self.low = 0
        self.high = 1
        self.unit = 1

    def in_units(self, point):
        parts = _quotient(point)
        if parts is not None and _is(self.low, 0) and _is(self.high, 1) and _is(self.unit, 1):
            if parts[1] > 0:
                self.high = self.unit = parts[1]
                return parts[0]
            _unlikely()
        elif _is(self.unit, 1):
            return point
        elif parts is not None:
            if parts[1] == self.unit:
                return parts[0]
            _unlikely()
        return point * self.unit

    def is_below(self, point):
        point = self.in_units(point)
        if _surely_int(point) and _surely_int(self.low) and _surely_int(self.high):
            yes, total = point - self.low, self.high - self.low
        else:
            share = point if _is(self.low, 0) and _is(self.high, 1) else (point - self.low) / (self.high - self.low)
            yes, total = _numerator(share), _denominator(share)
        if yes <= 0 or yes >= total:
            return yes > 0
        if _flip(yes, total):
            self.high = point
            return True
        self.low = point
        return False


class _Uniform:
    """`offset + scale * u`, where `scale` is not zero and `u` lies in the interval."""

    def __init__(self, interval, scale, offset):
        self.interval = interval
        self.scale = scale
        self.offset = offset

    def __lt__(self, number):
        if not _is_number(number):
            _continuous()
        if _is_infinite(number):
            return number > 0
        if _is(self.scale, 1) and _is(self.offset, 0):
            return self.interval.is_below(number)
        if self.scale > 0:
            return self.interval.is_below((number - self.offset) / self.scale)
        _rare_unless_known(self.scale)
        return not self.interval.is_below((number - self.offset) / self.scale)

    def __gt__(self, number):
        return not self.__lt__(number)

    __le__ = __lt__
    __ge__ = __gt__

    def __add__(self, number):
        return _Uniform(self.interval, self.scale, self.offset + number) if _is_number(number) else _continuous()

    def __mul__(self, number):
        if not _is_number(number):
            _continuous()
        if number == 0:
            _rare_unless_known(number)
            return 0.0
        return _Uniform(self.interval, self.scale * number, 0 if _is(self.offset, 0) else self.offset * number)

    __radd__ = __add__
    __rmul__ = __mul__

    def __sub__(self, number):
        return self + -number

    def __rsub__(self, number):
        return -self + number

    def __neg__(self):
        return self * -1

    def __truediv__(self, number):
        return self * (1 / number)

    def __floordiv__(self, number):
        return (self / number).__floor__() * 1.0

    def __abs__(self):
        return -self if self < 0 else self

    def __float__(self):
        return self

    def __floor__(self):
        if self.scale < 0:
            return -(-self)._rising_floor() - 1
        return self._rising_floor()

    def _rising_floor(self):
        interval, offset = self.interval, self.offset
        scale = self.scale if _is(interval.unit, 1) else self.scale / interval.unit
        low, high = offset + scale * interval.low, offset + scale * interval.high
        unit = _denominator(low) * _denominator(high)
        _node(_CHANCE)
        for whole in _count(_floor(low), -_floor(-high), 1):
            start, end = max(low, whole), min(high, whole + 1)
            if _fork(_numerator((end - start) * unit), whole):
                interval.low, interval.high = (start - offset) / scale, (end - offset) / scale
                return whole
        _done()

    def __ceil__(self):
        return self.__floor__() + 1

    def __int__(self):
        whole = self.__floor__()
        return whole + (whole < 0)

    def __round__(self, digits=None):
        if digits is None:
            return (self + 0.5).__floor__()
        return (self * 10.0**digits + 0.5).__floor__() / 10.0**digits

    def __eq__(self, other):
        if isinstance(other, _Uniform) and other.interval is self.interval:
            return self.scale == other.scale and self.offset == other.offset
        return False

    __pow__ = __rpow__ = __rtruediv__ = __rfloordiv__ = __mod__ = __rmod__ = _continuous
    __result__ = __repr__ = __format__ = _continuous
