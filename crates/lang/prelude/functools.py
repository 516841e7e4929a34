"""`functools`."""

from _engine import _inherited, _memo_key, _recall, _remember, _set_field, _setting_up
from _objects import _Missing


def reduce(function, iterable, initial=_Missing):
    iterator = iter(iterable)
    value = next(iterator, _Missing) if initial is _Missing else initial
    if value is _Missing:
        raise TypeError("reduce() of an empty iterable with no initial value")
    for item in iterator:
        value = function(value, item)
    return value


def partial(function, /, *first, **fixed):
    if not fixed:
        return lambda *arguments, **keywords: function(*first, *arguments, **keywords)
    return lambda *arguments, **keywords: function(*first, *arguments, **(fixed | keywords))


def wraps(wrapped):
    return lambda wrapper: wrapper


def cache(function):
    """A dict that changed during a play would be part of its state, so only the set-up uses one."""
    results = {}

    def cached(*arguments, **keywords):
        if keywords:
            return function(*arguments, **keywords)
        if not _setting_up():
            key = _memo_key((function, arguments))
            result = _Missing if key is None else _recall(function, key, _Missing)
            if result is _Missing:
                result = function(*arguments)
                if key is not None:
                    _remember(function, key, result)
            return result
        if arguments in results:
            return results[arguments]
        result = function(*arguments)
        if _setting_up():
            results[arguments] = result
        return result

    return cached


def lru_cache(maxsize=128, typed=False):
    return cache(maxsize) if callable(maxsize) else cache


class cached_property:
    def __init__(self, function):
        self.function = function

    def __get__(self, instance, owner):
        value = self.function(instance)
        _set_field(instance, self.function.__name__, value)
        return value


def total_ordering(cls):
    less, at_most, greater, at_least = [
        _inherited(cls, None, name) for name in ("__lt__", "__le__", "__gt__", "__ge__")
    ]

    def is_less(a, b):
        if less is not None:
            return less(a, b)
        if at_least is not None:
            return not at_least(a, b)
        return a != b and (at_most(a, b) if at_most is not None else not greater(a, b))

    cls.__lt__ = less or is_less
    cls.__le__ = at_most or (lambda a, b: is_less(a, b) or a == b)
    cls.__gt__ = greater or (lambda a, b: not is_less(a, b) and a != b)
    cls.__ge__ = at_least or (lambda a, b: not is_less(a, b))
    return cls


class _Compared:
    def __init__(self, value, compare):
        self.value = value
        self.compare = compare

    def __lt__(self, other):
        return self.compare(self.value, other.value) < 0


def cmp_to_key(compare):
    return lambda value: _Compared(value, compare)
