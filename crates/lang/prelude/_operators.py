"""Operators on everything but plain numbers and strings, which the compiler does itself."""

from _engine import _is_subclass, _special, _type


class _NotImplemented:
    pass


NotImplemented = _NotImplemented()


def _rt_unary(value, name, symbol):
    method = _special(value, name)
    if method is None:
        raise TypeError("bad operand type for unary " + symbol + ": '" + _type(value).__name__ + "'")
    return method(value)


def _try_both(a, b, name, reflected):
    if _type(a) is not _type(b) and _is_subclass(_type(b), _type(a)):
        # A subclass with a method of its own goes first.
        method = _special(b, reflected)
        result = NotImplemented if method is _special(a, reflected) else method(b, a)
        if result is not NotImplemented:
            return result
    method = _special(a, name)
    if method is not None:
        result = method(a, b)
        if result is not NotImplemented:
            return result
    method = _special(b, reflected)
    return NotImplemented if method is None else method(b, a)


def _rt_binary(a, b, name, reflected, symbol):
    result = _try_both(a, b, name, reflected)
    if result is NotImplemented:
        types = "'" + _type(a).__name__ + "' and '" + _type(b).__name__ + "'"
        raise TypeError("unsupported operand types for " + symbol + ": " + types)
    return result


def _rt_in_place(a, b, name, reflected, symbol, in_place):
    method = _special(a, in_place)
    if method is not None:
        result = method(a, b)
        if result is not NotImplemented:
            return result
    return _rt_binary(a, b, name, reflected, symbol)


def _rt_equal(a, b):
    result = _try_both(a, b, "__eq__", "__eq__")
    return a is b if result is NotImplemented else result


def _rt_not_equal(a, b):
    result = _try_both(a, b, "__ne__", "__ne__")
    return not a == b if result is NotImplemented else result


def _rt_truth(value):
    method = _special(value, "__bool__")
    return _special(value, "__len__")(value) != 0 if method is None else method(value)


def _rt_contains(container, item):
    method = _special(container, "__contains__")
    if method is not None:
        return method(container, item)
    for other in container:
        if other == item:
            return True
    return False


def _rt_get_item(container, index):
    method = _special(container, "__getitem__")
    if method is None:
        raise TypeError("'" + _type(container).__name__ + "' object is not subscriptable")
    return method(container, index)


def _rt_set_item(container, index, item):
    method = _special(container, "__setitem__")
    if method is None:
        raise TypeError("'" + _type(container).__name__ + "' object does not support item assignment")
    method(container, index, item)
