"""The built-in functions on iterables."""

from _chance import _in_any_order
from _engine import (
    _count,
    _holds_ints,
    _inherited,
    _is_iterator,
    _iterate,
    _len,
    _push,
    _seal,
    _special,
    _stands_in,
    _surely_int,
    _type,
    _word_max,
    _word_min,
)
from _objects import _Missing
from _sorting import _rank_alike


class generator:
    def __iter__(self):
        return self

    def __next__(self):
        return next(self)


def _rt_iterate(iterable, unused):
    if unused and _type(iterable) is range:
        return iterable.__countdown__()
    method = _special(iterable, "__iter__")
    if method is not None:
        iterator = method(iterable)
        return iterator if _is_iterator(iterator) else _by_next(iterator)
    if _special(iterable, "__getitem__") is None:
        raise TypeError("'" + _type(iterable).__name__ + "' object is not iterable")
    return _by_index(iterable)


def _by_next(iterator):
    while True:
        try:
            item = iterator.__next__()
        except StopIteration:
            return
        yield item


def _by_index(sequence):
    index = 0
    while True:
        try:
            item = sequence[index]
        except IndexError:
            return
        yield item
        index += 1


def _until(function, sentinel):
    while True:
        item = function()
        if item == sentinel:
            return
        yield item


def iter(iterable, sentinel=_Missing):
    return _iterate(iterable) if sentinel is _Missing else _until(iterable, sentinel)


def next(iterator, *default):
    if not _is_iterator(iterator):
        if _special(iterator, "__next__") is None:
            raise TypeError("'" + _type(iterator).__name__ + "' object is not an iterator")
        iterator = _by_next(iterator)
    for item in iterator:
        return item
    if not default:
        raise StopIteration
    return default[0]


def len(items):
    if _type(items) is list or _type(items) is tuple:
        return _len(items)
    method = _special(items, "__len__")
    if method is None:
        raise TypeError("object of type '" + _type(items).__name__ + "' has no len()")
    return method(items)


def enumerate(iterable, start=0):
    return _enumerate(_iterate(iterable), start)


def _enumerate(iterator, index):
    for item in iterator:
        yield index, item
        index += 1


def zip(*iterables, strict=False):
    return _zip([_iterate(iterable) for iterable in iterables], strict)


def _zip(iterators, strict):
    while iterators:
        row = []
        for iterator in iterators:
            for item in iterator:
                _push(row, item)
                break
            else:
                if strict and (row or any(True for other in iterators for _ in other)):
                    raise ValueError("the arguments of zip() have different lengths")
                return
        yield _seal(row)


def map(function, *iterables):
    if len(iterables) == 1:
        return (function(item) for item in iterables[0])
    return (function(*row) for row in zip(*iterables))


def filter(function, iterable):
    return (item for item in iterable if (item if function is None else function(item)))


def reversed(sequence):
    method = _special(sequence, "__reversed__")
    return _backwards(sequence, len(sequence)) if method is None else method(sequence)


def _backwards(sequence, length):
    for index in _count(length - 1, -1, -1):
        if index < len(sequence):
            yield sequence[index]


def any(iterable):
    for item in _in_any_order(iterable):
        if item:
            return True
    return False


def all(iterable):
    for item in _in_any_order(iterable):
        if not item:
            return False
    return True


def sum(iterable, start=0):
    if _stands_in(iterable):
        return start + iterable._sum()
    if _type(start) is list or _type(start) is tuple:
        for item in iterable:
            start = start + item
        return start
    for item in _in_any_order(iterable, lambda a, b: True):
        start = start + item
    return start


def min(*items, key=None, default=_Missing):
    return _extreme(items[0] if len(items) == 1 else items, key, default, False)


def max(*items, key=None, default=_Missing):
    return _extreme(items[0] if len(items) == 1 else items, key, default, True)


def _extreme(items, key, default, highest):
    if key is None:
        if _inherited(_type(items), None, "_is_view"):
            items = list(items)
        items = items._extremes(highest) if _stands_in(items) else _in_any_order(items, _rank_alike)
        # With no special first round, the compiler sees that the order doesn't matter.
        if _type(items) is list and _holds_ints(items) and items:
            best = -(2**63) if highest else 2**63 - 1
            for item in items:
                best = _word_max(best, item) if highest else _word_min(best, item)
            return best
        if _type(items) is list and _holds_ints(items):
            items = ()
    iterator = _iterate(items)
    for best in iterator:
        break
    else:
        if default is _Missing:
            raise ValueError("the sequence is empty, so it has no minimum or maximum")
        return default
    if key is None:
        for item in iterator:
            if _surely_int(item) and _surely_int(best):
                best = _word_max(best, item) if highest else _word_min(best, item)
            elif item > best if highest else item < best:
                best = item
        return best
    record = key(best)
    for item in iterator:
        score = key(item)
        if score > record if highest else score < record:
            best, record = item, score
    return best
