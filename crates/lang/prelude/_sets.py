"""Sets. Integers from 0 to 62 are the bits of one word, and the other members are in a sorted list."""

from _chance import _in_any_order
from _engine import (
    _check,
    _count,
    _count_ones,
    _denominator,
    _get,
    _in_scalars,
    _is_infinite,
    _is_number,
    _is_word,
    _known,
    _len,
    _new,
    _new_or_stand_in,
    _numerator,
    _setting_up,
    _special,
    _stand_in_like,
    _stands_in,
    _suggest_stand_in,
    _trailing_zeros,
    _truncate,
    _type,
    _unlikely,
    _word_below,
)
from _lists import _find, _insert_at, _remove_at
from _objects import _is_fixed
from _operators import _rt_equal
from _sorting import _comes_before
from _stand_ins import _DrawnSet, _UndrawnSet


def _bit(item):
    """The bit of the integer that equals `item`, or 0."""
    if not _is_word(item):
        index = _special(item, "__index__")
        if index is not None and item == index(item):
            item = index(item)
        if not _is_number(item) or _is_infinite(item) or not 0 <= item < 63 or _denominator(item) != 1:
            return 0
        item = _numerator(item)
    return _word_below(item, 63) << (item & 63)


def _bisect(members, item):
    low, high = 0, _len(members)
    while low < high:
        middle = (low + high) // 2
        if _comes_before(_get(members, middle), item):
            low = middle + 1
        else:
            high = middle
    return low


def _insert(members, item):
    place = _len(members)
    for index in _count(0, place, 1):
        if _get(members, index) == item:
            return
        if index < place and _comes_before(item, _get(members, index)):
            place = index
    _insert_at(members, place, item)


def _each_bit(bits):
    if _known(bits):
        for _ in _count(0, _count_ones(bits), 1, 16):
            yield _trailing_zeros(bits)
            bits &= bits - 1
        return
    while bits:
        yield _trailing_zeros(bits)
        bits &= bits - 1


def _as_set(items):
    if _stands_in(items):
        return set(items)
    return items if isinstance(items, _Set) else _filled(set, items)


def _filled(cls, items):
    return _fill(_new(cls), items)


def _fill(self, items):
    if isinstance(items, _Set):
        self._bits, self._rest, self._plain = items._bits, list(items._rest), items._plain
        return self
    self._bits, self._rest, self._plain = 0, [], True
    for item in _in_any_order(items, _rt_equal):
        self._add(item)
    return self


class _Set:
    """`_plain` says that the members from set-up are made of scalars and tuples."""

    def __new__(cls, iterable=()):
        if _stands_in(iterable) and cls is set:
            return iterable._members()
        self = _new_or_stand_in(cls, _DrawnSet)
        if not _stands_in(self):
            return _fill(self, iterable)
        is_fixed_range = _type(iterable) is range and _known((iterable.start, iterable.stop, iterable.step))
        if cls is set and is_fixed_range and iterable.step == 1 and iterable:
            return _stand_in_like(_UndrawnSet, self)._start((iterable.start, iterable.stop), len(iterable))
        self._start()
        for item in iterable:
            self.add(item)
        return self

    def _can_bisect(self, item):
        rest = self._rest
        return _known(_len(rest)) and _len(rest) > 16 and not _in_scalars(rest) and self._plain and _is_fixed(item)

    def _locate(self, item):
        """The place of `item` among the rest, or -1."""
        if not self._can_bisect(item):
            return _find(self._rest, item)
        place = _bisect(self._rest, item)
        return place if place < _len(self._rest) and _get(self._rest, place) == item else -1

    def _add(self, item):
        if not _known(item):
            _suggest_stand_in(self)
        if _type(item) is int:
            if _is_word(item) and _word_below(item, 63):
                if self._locate(item) < 0:
                    self._bits |= _bit(item)
                return
            if not _known(item):
                _unlikely()
        elif _type(item) is list or _type(item) is set or _type(item) is dict:
            raise TypeError("unhashable type: '" + _type(item).__name__ + "'")
        elif self._bits & _bit(item):
            return
        # Only set-up knows the length of a long list, so the play need not keep this up to date.
        if _setting_up():
            self._plain = self._plain and _is_fixed(item)
        if not self._can_bisect(item):
            _insert(self._rest, item)
            return
        place = _bisect(self._rest, item)
        if place == _len(self._rest) or _get(self._rest, place) != item:
            _insert_at(self._rest, place, item)

    def _discard(self, item):
        if not _known(item):
            _suggest_stand_in(self)
        self._bits &= ~_bit(item)
        place = self._locate(item)
        if place >= 0:
            _remove_at(self._rest, place)

    def __len__(self):
        return _count_ones(self._bits) + _len(self._rest)

    def __contains__(self, item):
        if _known(_len(self._rest)) and not self._rest:
            return self._bits & _bit(item) != 0
        return self._bits & _bit(item) != 0 or self._locate(item) >= 0

    def __iter__(self):
        if _known(_len(self._rest)) and not self._rest:
            return _each_bit(self._bits)
        members = list(self._rest)
        for member in _each_bit(self._bits):
            _insert(members, member)
        return iter(members)

    def __sort_key__(self):
        return tuple(self)

    def _only_bits(self, other):
        return not self._rest and not other._rest

    def _with_bits(self, bits):
        result = _filled(_type(self), ())
        result._bits = bits
        return result

    def _filtered(self, other, inside):
        if self._only_bits(other):
            return self._with_bits(self._bits & (other._bits if inside else ~other._bits))
        return _filled(_type(self), (item for item in self if (item in other) == inside))

    def __le__(self, other):
        return len(self._filtered(other, False)) == 0 if isinstance(other, _Set) else NotImplemented

    def __lt__(self, other):
        return len(self) < len(other) and self <= other if isinstance(other, _Set) else NotImplemented

    def __eq__(self, other):
        if _stands_in(other):
            return other.__eq__(self)
        return len(self) == len(other) and self <= other if isinstance(other, _Set) else NotImplemented

    def __or__(self, other):
        return self.union(other) if isinstance(other, _Set) else NotImplemented

    def __and__(self, other):
        if _stands_in(other):
            return other.__and__(self)
        return self._filtered(other, True) if isinstance(other, _Set) else NotImplemented

    def __sub__(self, other):
        return self._filtered(other, False) if isinstance(other, _Set) else NotImplemented

    def __xor__(self, other):
        return (self - other) | (other - self) if isinstance(other, _Set) else NotImplemented

    def _update(self, others):
        for other in others:
            if isinstance(other, _Set) and self._only_bits(other):
                self._bits |= other._bits
            else:
                for item in _in_any_order(other, _rt_equal):
                    self._add(item)
        return self

    def copy(self):
        return _filled(_type(self), self)

    def union(self, *others):
        return self.copy()._update(others)

    def intersection(self, *others):
        result = self.copy()
        for other in others:
            result = result & _as_set(other)
        return result

    def difference(self, *others):
        result = self.copy()
        for other in others:
            result = result - _as_set(other)
        return result

    def symmetric_difference(self, other):
        return self ^ _as_set(other)

    def issubset(self, other):
        return self <= _as_set(other)

    def issuperset(self, other):
        return _as_set(other) <= self

    def isdisjoint(self, other):
        return not self & _as_set(other)


class frozenset(_Set):
    pass


class set(_Set):
    def _become(self, other):
        if other is not NotImplemented:
            self._bits, self._rest, self._plain = other._bits, other._rest, other._plain
            return self
        return other

    def __ior__(self, other):
        return self._update((other,)) if isinstance(other, _Set) else NotImplemented

    def __iand__(self, other):
        return self._become(self.__and__(other))

    def __isub__(self, other):
        return self._become(self.__sub__(other))

    def __ixor__(self, other):
        return self._become(self.__xor__(other))

    def add(self, item):
        self._add(item)

    def discard(self, item):
        self._discard(item)

    def remove(self, item):
        _check(item in self, "KeyError", "the item is not in the set")
        self._discard(item)

    def pop(self):
        for item in self:
            self._discard(item)
            return item
        raise KeyError("pop from an empty set")

    def clear(self):
        self._bits = 0
        _truncate(self._rest, 0)

    def update(self, *others):
        self._update(others)

    def intersection_update(self, *others):
        self._become(self.intersection(*others))

    def difference_update(self, *others):
        self._become(self.difference(*others))

    def symmetric_difference_update(self, other):
        self._become(self.symmetric_difference(other))
