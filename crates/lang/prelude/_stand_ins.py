"""Smaller objects that the compiler tries in place of a list, a set or a draw.

Whatever one of them lacks, or hands to `_must_be_real`, makes the compiler start again with the real thing.
"""

from _chance import _CHANCE, _between, _flip, _one_of, _Undealt
from _engine import (
    _count,
    _get,
    _is_number,
    _known,
    _lazy_draw,
    _len,
    _must_be_real,
    _must_be_real_if_reached,
    _need,
    _push,
    _set,
    _stand_in_like,
    _stands_in,
    _type,
)
from _lists import _remove_at
from _objects import _is_fixed


class _StandIn:
    pass


class _History(_StandIn):
    """A list that only grows, as the few things that are read of it. Each of its needs is a name and a value."""

    def __init__(self, items, needs):
        self._needs = needs
        self._length = 0
        self._folds = [0 if name == "sum" or name == "count" else set() if name == "set" else [] for name, _ in needs]
        for item in items:
            self.append(item)

    def append(self, item):
        self._length += 1
        for index in _count(0, _len(self._needs), 1):
            (name, value), fold = self._needs[index], self._folds[index]
            if name == "first" or name == "last":
                _push(fold, item)
                if _len(fold) > value:
                    _remove_at(fold, value if name == "first" else 0)
            elif name == "set" and (_type(item) is _Drawn or _is_fixed(item)):
                fold.add(item)
            elif name == "count" and _is_fixed(item):
                _set(self._folds, index, fold + (item == value))
            elif name == "set" or name == "count" or not _is_number(item):
                _must_be_real(self)
            elif name == "sum":
                _set(self._folds, index, fold + item)
            else:
                _push(fold, item)
                fold.sort()
                if _len(fold) > value:
                    _remove_at(fold, value if name == "lowest" else 0)

    def extend(self, items):
        for item in items:
            self.append(item)

    def __iadd__(self, items):
        self.extend(items)
        return self

    def _fold(self, name, value=None):
        return _get(self._folds, _need(self, (name, value)))

    def __len__(self):
        return self._length

    def __bool__(self):
        return self._length > 0

    def __getitem__(self, index):
        return _from_an_end(self, index, "first", "last")

    def count(self, item):
        return self._fold("count", item)

    def __contains__(self, item):
        return self.count(item) > 0 if _known(item) else item in self._fold("set")

    def _sum(self):
        return self._fold("sum")

    def _extremes(self, highest):
        return self._fold("highest" if highest else "lowest", 1)

    def _members(self):
        return self._fold("set").copy()

    def _sorted(self, reverse):
        view = _stand_in_like(_SortedHistory, self)
        view._history, view._length, view._reverse = self, self._length, reverse
        return view


def _from_an_end(history, index, first, last, reverse=False):
    """An item or a slice, from the fold that holds that end of the list."""
    if _type(index) is not slice:
        if not _known(index) or _type(index) is not int:
            _must_be_real(history)
        name, length = (last, -index) if index < 0 else (first, index + 1)
    elif not (_known((index.start, index.stop, index.step)) and index.step is None):
        _must_be_real(history)
    elif (index.start or 0) < 0 and (index.stop is None or index.stop < 0):
        name, length = last, -index.start
    elif (index.start or 0) >= 0 and index.stop is not None and index.stop >= 0:
        name, length = first, index.stop
    else:
        _must_be_real(history)
    fold = history._fold(name, length)
    return (fold[::-1] if reverse else fold)[index]


class _SortedHistory(_StandIn):
    def __getitem__(self, index):
        if self._history._length != self._length:
            _must_be_real_if_reached(self)
        if not _known(self._reverse):
            _must_be_real(self)
        first, last = ("highest", "lowest") if self._reverse else ("lowest", "highest")
        return _from_an_end(self._history, index, first, last, self._reverse)


class _Label(_StandIn):
    """A value that is not known."""


class _Drawn(_Label):
    """A uniform draw from `_source`, of which nothing is settled but whether it is in one set."""

    def _of(self, source, size):
        self._source, self._size, self._home, self._member, self._stamp = source, size, None, False, 0
        return self


class _Deferred(_Label, _Undealt):
    """An entry that is drawn only when a list that holds it is read."""

    def _of(self, source, size):
        self.deck = _Recipe(_draw_from, source)
        return self

    def _label(self):
        return _stand_in_like(_Label, self)


class _Recipe:
    def __init__(self, function, arguments):
        self.function, self.arguments = function, arguments

    def deal(self):
        return self.function(*self.arguments)


def _draw_from(first, end):
    return _one_of(_CHANCE, first) if end is None else _between(first, end)


def _defer(entry, function, arguments, constants):
    """What can replace `entry`, which is a result of the call, or `None`. The function also reads the constants."""
    if _stands_in(entry) or not _known(constants) or not all([_known(it) or _is_fixed(it) for it in arguments]):
        return None
    place = _lazy_draw(None, _Deferred)
    if place is not None:
        place.deck = _Recipe(function, arguments)
    return place


class _DrawnSet(_StandIn):
    """A set of draws from one source, as its size."""

    def _start(self):
        self._source, self._length = None, 0

    def __len__(self):
        return self._length

    def __bool__(self):
        return self._length > 0

    def __contains__(self, draw):
        if _type(draw) is not _Drawn:
            _must_be_real(self)
        if draw._home is None:
            if self._length > 0 and self._source != draw._source:
                _must_be_real_if_reached(self)
            draw._member = self._length == draw._size or (self._length > 0 and _flip(self._length, draw._size))
            draw._home, draw._stamp = self, 0 if draw._member else self._length
        elif draw._home is not self or (not draw._member and draw._stamp != self._length):
            _must_be_real_if_reached(self)
        return draw._member

    def add(self, draw):
        if draw not in self:
            self._source, self._length = draw._source, self._length + 1
            draw._member, draw._stamp = True, 0

    def copy(self):
        copy = _stand_in_like(_DrawnSet, self)
        copy._source, copy._length = self._source, self._length
        return copy


class _UndrawnSet(_StandIn):
    """A set that starts as all that one source can draw, and only loses such draws."""

    def _start(self, source, size):
        self._source, self._size, self._lost = source, size, _stand_in_like(_DrawnSet, self)
        self._lost._start()
        return self

    def __len__(self):
        return self._size - self._lost._length

    def __bool__(self):
        return self._lost._length < self._size

    def __contains__(self, draw):
        if _type(draw) is not _Drawn:
            _must_be_real(self)
        if draw._source != self._source:
            _must_be_real_if_reached(self)
        return draw not in self._lost

    def discard(self, draw):
        if draw in self:
            self._lost.add(draw)

    def remove(self, draw):
        if draw not in self:
            _must_be_real_if_reached(self)
        self._lost.add(draw)


# The compiler makes one in place of a list display.
_rt_history = _History
