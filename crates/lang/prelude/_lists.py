"""Lists, tuples and slices. The compiler itself does indexing by an integer, and iteration.

Where a list is kept in scalars, a loop over all its places is far cheaper than one between places that are not known.
"""

from _chance import _check_slice, _in_any_order, _rt_look
from _engine import (
    _check,
    _count,
    _get,
    _holds_plain,
    _in_memory,
    _in_scalars,
    _is_word,
    _iterate,
    _known,
    _len,
    _push,
    _remove_place,
    _remove_plain,
    _seal,
    _select,
    _set,
    _special,
    _splice,
    _truncate,
    _type,
    _unlikely,
    _word_below,
    _word_max,
    _word_min,
)
from _numbers import _as_index
from _objects import _Missing
from _sorting import _sort


class slice:
    def __init__(self, start, stop=_Missing, step=None):
        if stop is _Missing:
            start, stop = None, start
        self.start = start
        self.stop = stop
        self.step = step

    def indices(self, length):
        step = 1 if self.step is None else _as_index(self.step)
        _check(step != 0, "ValueError", "the step of a slice cannot be zero")
        if step > 0:
            return _clamp(self.start, length, 0, 0), _clamp(self.stop, length, 0, length), step
        return _clamp(self.start, length, -1, length - 1), _clamp(self.stop, length, -1, -1), step


def _clamp(index, length, lowest, default):
    if index is None:
        return default
    index = _as_index(index)
    return _select(index < 0, _word_max(index + length, lowest), _word_min(index, length + lowest))


def _places(part, length):
    start, stop, step = part.indices(length)
    return _count(start, stop, step) if _known(step) and (step == 1 or step == -1) else range(start, stop, step)


def _slice(items, part):
    _check_slice(items, part)
    result = []
    for index in _places(part, _len(items)):
        _push(result, _get(items, index))
    return result


def _extend(items, more):
    if _splice(items, _len(items), _len(items), more):
        return items
    if _type(more) is list:
        for index in _count(0, _len(more), 1):
            _push(items, _get(more, index))
    else:
        for item in more:
            _push(items, item)
    return items


def _repeated(items, times):
    result = []
    if not _splice(result, 0, 0, items, _as_index(times)):
        for _ in _count(0, _as_index(times), 1):
            _extend(result, items)
    return result


def _position(items, index):
    index = _as_index(index)
    if _known(index) and index < 0:
        index += _len(items)
    elif not _word_below(index, _len(items)):
        _unlikely()
        index = _select(index < 0, index + _len(items), index)
    _check(_word_below(index, _len(items)), "IndexError", "index out of range")
    return index


def _remove_at(items, index):
    if _in_memory(items):
        _remove_place(items, index)
        return
    if _splice(items, index, index + 1, ()):
        return
    last = _len(items) - 1
    if _in_scalars(items) and not _known(index):
        for place in _count(0, last, 1):
            _set(items, place, _select(place >= index, _get(items, place + 1), _get(items, place)))
    else:
        for place in _count(index, last, 1):
            _set(items, place, _get(items, place + 1))
    _truncate(items, last)


def _insert_at(items, index, item):
    if _splice(items, index, index, (item,)):
        return
    last = _len(items)
    _push(items, item)
    if _in_scalars(items) and not _known(index):
        for place in _count(last, 0, -1):
            _set(items, place, _select(place > index, _get(items, place - 1), _get(items, place)))
    else:
        for place in _count(last, index, -1):
            _set(items, place, _get(items, place - 1))
    _set(items, index, item)


def _find(items, item):
    """The first place of `item`, or -1."""
    for index in _count(0, _len(items), 1, 64 if _in_scalars(items) else 16):
        if items[index] == item:
            return index
    return -1


def _is_less(a, b, or_equal):
    if _type(a) is not _type(b):
        return NotImplemented
    for index in _count(0, _word_min(_len(a), _len(b)), 1):
        if not a[index] == b[index]:
            return a[index] <= b[index] if or_equal else a[index] < b[index]
    return _len(a) <= _len(b) if or_equal else _len(a) < _len(b)


class _Sequence:
    def __len__(self):
        return _len(self)

    def __iter__(self):
        return _iterate(self)

    def __contains__(self, item):
        for other in _in_any_order(self):
            if other == item:
                return True
        return False

    def __eq__(self, other):
        if _type(self) is not _type(other):
            return NotImplemented
        if _len(self) != _len(other):
            return False
        for index in _count(0, _len(other) if _in_scalars(other) else _len(self), 1):
            if not self[index] == other[index]:
                return False
        return True

    def __lt__(self, other):
        return _is_less(self, other, False)

    def __le__(self, other):
        return _is_less(self, other, True)

    def index(self, item, start=0, stop=None):
        whole = _known(start) and start == 0 and stop is None
        found = _find(self if whole else self[start:stop], item)
        _check(found >= 0, "ValueError", "the item is not in the list")
        return found if whole else found + _clamp(start, _len(self), 0, 0)

    def count(self, item):
        found = 0
        for other in _in_any_order(self):
            found += bool(other == item)
        return found


def _rt_tuple(iterable):
    if _type(iterable) is tuple:
        return iterable
    return _seal([item for item in iterable])


class tuple(_Sequence):
    def __new__(cls, iterable=()):
        return _rt_tuple(iterable)

    def __getitem__(self, index):
        return _seal(_slice(self, index)) if _type(index) is slice else self[_position(self, index)]

    def __add__(self, other):
        return _seal(_extend(_extend([], self), other)) if _type(other) is tuple else NotImplemented

    def __mul__(self, times):
        return _seal(_repeated(self, times)) if _is_count(times) else NotImplemented

    __rmul__ = __mul__


def _is_count(times):
    return _is_word(times) or _special(times, "__index__") is not None


class list(_Sequence):
    def __new__(cls, iterable=()):
        return _extend([], iterable)

    def __getitem__(self, index):
        return _slice(self, index) if _type(index) is slice else self[_position(self, index)]

    def __setitem__(self, index, item):
        if _type(index) is not slice:
            _set(self, _position(self, index), item)
            return
        items = list(item)
        start, stop, step = index.indices(_len(self))
        if step == 1:
            tail = _slice(self, slice(_word_max(start, stop), None))
            _truncate(self, start)
            _extend(_extend(self, items), tail)
            return
        places = range(start, stop, step)
        _check(len(places) == _len(items), "ValueError", "the slice and the sequence have different lengths")
        for number, place in enumerate(places):
            _set(self, place, _get(items, number))

    def __delitem__(self, index):
        if _type(index) is not slice:
            _remove_at(self, _position(self, index))
            return
        start, stop, step = index.indices(_len(self))
        if step == 1:
            self[start:stop] = ()
            return
        places = range(start, stop, step)
        for place in reversed(places) if step > 0 else places:
            _remove_at(self, place)

    def __add__(self, other):
        return _extend(_extend([], self), other) if _type(other) is list else NotImplemented

    def __iadd__(self, other):
        return _extend(self, other)

    def __mul__(self, times):
        return _repeated(self, times) if _is_count(times) else NotImplemented

    __rmul__ = __mul__

    def __imul__(self, times):
        items = _repeated(self, times)
        _truncate(self, 0)
        return _extend(self, items)

    def append(self, item):
        _push(self, item)

    def extend(self, iterable):
        _extend(self, iterable)

    def insert(self, index, item):
        _insert_at(self, _clamp(index, _len(self), 0, 0), item)

    def pop(self, index=None):
        _check(_len(self) > 0, "IndexError", "pop from an empty list")
        if index is None:
            item = _get(self, _len(self) - 1)
            _truncate(self, _len(self) - 1)
        else:
            index = _position(self, index)
            item = _get(self, index)
            _remove_at(self, index)
        return _rt_look(item)

    def remove(self, item):
        if _holds_plain(self, item):
            _check(item in self, "ValueError", "the item is not in the list")
            _remove_plain(self, item)
        else:
            _remove_at(self, self.index(item))

    def clear(self):
        _truncate(self, 0)

    def copy(self):
        return _extend([], self)

    def reverse(self):
        last = _len(self) - 1
        for index in _count(0, _len(self) // 2, 1):
            item = _get(self, index)
            _set(self, index, _get(self, last - index))
            _set(self, last - index, item)

    def sort(self, *, key=None, reverse=False):
        _sort(self, key, reverse)
