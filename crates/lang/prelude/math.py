"""`math`. Outside a simulation, irrational values have only the uses that `_irrational` allows."""

from _engine import _approximate, _check, _floor, _gcd, _is_infinite, _is_number, _isqrt, _simulating
from _irrational import _irrational, _logarithm, _root
from _numbers import _as_index, _convert

inf = float("inf")


def floor(x):
    return _floor(x) if _is_number(x) else _convert(x, "__floor__")


def ceil(x):
    return -_floor(-x) if _is_number(x) else _convert(x, "__ceil__")


def trunc(x):
    return int(x)


def fabs(x):
    return float(abs(x))


def copysign(x, y):
    return -fabs(x) if y < 0 else fabs(x)


def fmod(x, y):
    return float(x - int(x / y) * y)


def isinf(x):
    return _is_infinite(x)


def isfinite(x):
    return not _is_infinite(x)


def isnan(x):
    return False


def isclose(a, b, *, rel_tol=1e-9, abs_tol=0.0):
    return a == b or (isfinite(a) and isfinite(b) and abs(a - b) <= max(rel_tol * max(abs(a), abs(b)), abs_tol))


def gcd(*integers):
    result = 0
    for integer in integers:
        result = _gcd(result, integer)
    return result


def lcm(*integers):
    result = 1
    for integer in integers:
        result = abs(result // _gcd(result, integer) * integer) if integer else 0
    return result


def isqrt(n):
    _check(n >= 0, "ValueError", "isqrt() needs a number that is not negative")
    return _isqrt(n)


def perm(n, k=None):
    k = n if k is None else k
    _check(_as_index(n) >= 0 and _as_index(k) >= 0, "ValueError", "the arguments must not be negative")
    return prod(range(n - k + 1, n + 1)) if k <= n else 0


def factorial(n):
    return perm(n)


def comb(n, k):
    _check(_as_index(n) >= 0 and _as_index(k) >= 0, "ValueError", "the arguments must not be negative")
    result = int(k <= n)
    for taken in range(min(k, n - k)):
        result = result * (n - taken) // (taken + 1)
    return result


def prod(iterable, *, start=1):
    for factor in iterable:
        start = start * factor
    return start


def fsum(iterable):
    return float(sum(iterable))


def pow(x, y):
    return _approximate("float", x) ** y if _simulating() else float(x) ** y


def sqrt(x):
    _check(x >= 0, "ValueError", "math domain error")
    return _approximate("sqrt", x) if _simulating() else _root(x)


def hypot(*sides):
    return sqrt(sum(side * side for side in sides))


def dist(p, q):
    return sqrt(sum((a - b) * (a - b) for a, b in zip(p, q, strict=True)))


pi = _approximate("acos", -1) if _simulating() else _irrational()
e = _approximate("exp", 1) if _simulating() else _irrational()


def _transcendental(name, x, at, value):
    """A function whose only rational point is `value` at `at`."""
    if _simulating():
        return _approximate(name, x)
    return value if x == at else _irrational()._refuse()


def exp(x):
    return _transcendental("exp", x, 0, 1.0)


def sin(x):
    return _transcendental("sin", x, 0, 0.0)


def cos(x):
    return _transcendental("cos", x, 0, 1.0)


def tan(x):
    return _transcendental("tan", x, 0, 0.0)


def asin(x):
    return _transcendental("asin", x, 0, 0.0)


def acos(x):
    return _transcendental("acos", x, 1, 0.0)


def atan(x):
    return _transcendental("atan", x, 0, 0.0)


def log(x, base=None):
    _check(x > 0, "ValueError", "math domain error")
    if base is None:
        return _transcendental("log", x, 1, 0.0)
    _check(base > 0 and base != 1, "ValueError", "math domain error")
    return log(x) / log(base) if _simulating() else _logarithm(x, base)


def log2(x):
    return log(x, 2)


def log10(x):
    return log(x, 10)
