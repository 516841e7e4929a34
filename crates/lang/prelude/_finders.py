"""Ways for a dict to find its keys: a hash table for a long one, and stand-ins that forget the order of insertion."""

from _chance import _between, _flip
from _engine import (
    _count,
    _get,
    _holds_plain,
    _is_infinite,
    _is_number,
    _len,
    _must_be_real,
    _must_be_real_if_reached,
    _numerator,
    _push,
    _set,
    _setting_up,
    _sort_plain,
    _stand_in_like,
    _stands_in,
    _surely_int,
    _text_number,
    _type,
    _unlikely,
)
from _lists import _find, _insert_at, _remove_at
from _sorting import _comes_before
from _stand_ins import _Drawn, _Label, _StandIn

_PRIME = 2**31 - 1
# The keys at which a dict gets a hash table. During a play that is part of the state, so it must save more.
_LONGEST_SCAN_IN_SET_UP, _LONGEST_SCAN = 32, 256


def _hash(key):
    """A number below `_PRIME` that equal keys share, or -1 unless `key` is made of scalars and tuples."""
    if _surely_int(key):
        return key % _PRIME
    if _type(key) is str:
        return _text_number(key) % _PRIME
    if _type(key) is tuple:
        code = 1
        for part in key:
            inner = _hash(part)
            if inner < 0:
                return -1
            code = (code * 1_000_003 + inner) % _PRIME
        return code
    if _is_number(key):
        return 0 if _is_infinite(key) else _numerator(key) % _PRIME
    return 0 if key is None else -1


class _Hashed:
    """Each slot holds one more than the place of a key, or 0. Their number is a power of two."""

    def __init__(self, size):
        self.slots = [0] * size

    def _slot(self, keys, key):
        """The slot of `key`, or else a free one for it; -1 if it has no hash."""
        code, slots = _hash(key), self.slots
        if code < 0:
            return -1
        mask = _len(slots) - 1
        slot = (code * 2_654_435_761 & 0xFFFF_FFFF) * _len(slots) >> 32
        # The compiler would watch a `while` loop for being endless.
        for _ in _count(0, mask, 1, 0):
            if not _get(slots, slot) or _get(keys, _get(slots, slot) - 1) == key:
                break
            slot = slot + 1 & mask
        return slot

    def locate(self, keys, values, key):
        slot = self._slot(keys, key)
        return _find(keys, key) if slot < 0 else _get(self.slots, slot) - 1

    def admits(self, keys, place):
        slot = self._slot(keys, _get(keys, place))
        if slot >= 0:
            _set(self.slots, slot, place + 1)
        return slot >= 0


def _hashed(keys, table):
    """The hash table, if any, of `keys` that have just gained one. It is made anew at each power of two."""
    length = _len(keys)
    if table is None and length < (_LONGEST_SCAN_IN_SET_UP if _setting_up() else _LONGEST_SCAN):
        return None
    _unlikely()
    first = length - 1
    if length & first == 0:
        table, first = _Hashed(4 * length), 0
    for place in _count(first, length, 1, 0):
        if table is None or not table.admits(keys, place):
            return None
    return table


class _ByKey(_StandIn):
    """Keeps the keys sorted."""

    def locate(self, keys, values, key):
        return _find(keys, key)

    def insert(self, keys, values, key, value):
        if _len(keys) >= _LONGEST_SCAN:
            _must_be_real_if_reached(self)
        place = 0
        for index in _count(0, _len(keys), 1, 0):
            place += bool(_comes_before(_get(keys, index), key))
        _insert_at(keys, place, key)
        _insert_at(values, place, value)

    def key(self, keys, place):
        return _get(keys, place)

    def after_removal(self):
        return self

    def duplicate(self):
        return _stand_in_like(_ByKey, self)


class _ByDraw(_StandIn):
    """For keys that are draws from one source: keeps only the values, sorted, but for the latest draw's at the end."""

    _source = _draw = _found = None

    def locate(self, keys, values, draw):
        if not _stands_in(draw) or _type(draw) is not _Drawn:
            _must_be_real(self)
        if draw._home is None:
            self._settle(values, draw)
        elif draw._home is not self or self._draw is not draw:
            _must_be_real_if_reached(self)
        return _len(values) - 1 if self._found else -1

    def _settle(self, values, draw):
        length = _len(values)
        if length > 0 and self._source != draw._source:
            _must_be_real_if_reached(self)
        self._source, self._draw, draw._home = draw._source, draw, self
        if _holds_plain(values):
            _sort_plain(values)
        self._found = length == draw._size or (length > 0 and _flip(length, draw._size))
        if self._found:
            place = _between(0, length)
            value = _get(values, place)
            _remove_at(values, place)
            _push(values, value)

    def insert(self, keys, values, draw, value):
        _push(keys, "?")
        _push(values, value)
        self._found = True

    def key(self, keys, place):
        return _stand_in_like(_Label, self)

    def after_removal(self):
        self._found = False
        return self

    def duplicate(self):
        _must_be_real(self)
