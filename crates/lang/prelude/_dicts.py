"""Dicts, as a list of keys and a list of values, in the order of insertion.

A dict may have a finder, which looks keys up in place of a scan. Those that are stand-ins change the order.
"""

from _engine import (
    _check,
    _count,
    _get,
    _in_scalars,
    _known,
    _len,
    _must_be_real,
    _new,
    _push,
    _set,
    _special,
    _stand_in_finder,
    _stands_in,
    _suggest_finder,
    _type,
    _unlikely,
    _unordered,
)
from _finders import _ByDraw, _ByKey, _hashed
from _lists import _find, _remove_at
from _objects import _Missing


def _places(finder, items):
    if _stands_in(finder):
        return _unordered([place for place in _count(0, _len(items), 1, 0)], finder)
    return _count(0, _len(items), 1, 64 if _in_scalars(items) else 16)


def _walk(finder, keys, values):
    """The pairs, or one side of each if the other list is `None`."""
    items = keys if values is None else values
    length = _len(items)
    for place in _places(finder, items):
        if keys is None:
            yield _get(values, place)
        else:
            key = finder.key(keys, place) if _stands_in(finder) else _get(keys, place)
            yield key if values is None else (key, _get(values, place))
        _check(_len(items) == length, "RuntimeError", "the dict changed its size during the loop")


class dict:
    def __new__(cls, *arguments, **keywords):
        self = _new(cls)
        self._keys = []
        self._values = []
        self._finder = _stand_in_finder(self, _ByDraw, _ByKey)
        return self

    def __init__(self, items=(), /, **keywords):
        self._fill(items)
        self._fill(keywords)

    def _fill(self, items):
        for key, value in items._pairs() if isinstance(items, dict) else items:
            self._store(key, value)

    def _pairs(self):
        return _walk(self._finder, self._keys, self._values)

    def _locate(self, key):
        """The place of `key`, or -1."""
        return _find(self._keys, key) if self._finder is None else self._finder.locate(self._keys, self._values, key)

    def _store(self, key, value):
        place = self._locate(key)
        if place >= 0:
            _set(self._values, place, value)
            return
        if _type(key) is list or _type(key) is set or _type(key) is dict:
            raise TypeError("unhashable type: '" + _type(key).__name__ + "'")
        if _stands_in(self._finder):
            self._finder.insert(self._keys, self._values, key, value)
            return
        # A table whose keys are all there from the start stays in scalars.
        if not _known(key) and _known(_len(self._keys)) and self._keys:
            _unlikely()
        if not _known((key, _len(self._keys))):
            _suggest_finder(self, key)
        _push(self._keys, key)
        _push(self._values, value)
        self._finder = _hashed(self._keys, self._finder)

    def _note_removal(self):
        self._finder = self._finder.after_removal() if _stands_in(self._finder) else None

    def _take(self, place):
        value = _get(self._values, place)
        _remove_at(self._keys, place)
        _remove_at(self._values, place)
        self._note_removal()
        return value

    def _copied_to(self, other):
        other._keys, other._values = list(self._keys), list(self._values)
        other._finder = self._finder.duplicate() if _stands_in(self._finder) else None
        return other

    def __len__(self):
        return _len(self._keys)

    def __iter__(self):
        return _walk(self._finder, self._keys, None)

    def __reversed__(self):
        return reversed(list(self))

    def __contains__(self, key):
        return self._locate(key) >= 0

    def __getitem__(self, key):
        place = self._locate(key)
        missing = _special(self, "__missing__")
        if missing is not None and place < 0:
            return missing(self, key)
        _check(place >= 0, "KeyError", "the key is not in the dict")
        return _get(self._values, place)

    def __setitem__(self, key, value):
        self._store(key, value)

    def __delitem__(self, key):
        place = self._locate(key)
        _check(place >= 0, "KeyError", "the key is not in the dict")
        self._take(place)

    def __eq__(self, other):
        if not isinstance(other, dict):
            return NotImplemented
        return len(self) == len(other) and all(key in other and other[key] == value for key, value in self._pairs())

    def __or__(self, other):
        if not isinstance(other, dict):
            return NotImplemented
        result = self.copy()
        result._fill(other)
        return result

    def __ior__(self, other):
        self._fill(other)
        return self

    def get(self, key, default=None):
        place = self._locate(key)
        return _get(self._values, place) if place >= 0 else default

    def setdefault(self, key, default=None):
        if key not in self:
            self._store(key, default)
        return self[key]

    def pop(self, key, default=_Missing):
        place = self._locate(key)
        if default is not _Missing and place < 0:
            return default
        _check(place >= 0, "KeyError", "the key is not in the dict")
        return self._take(place)

    def popitem(self):
        _check(_len(self._keys) > 0, "KeyError", "the dict is empty")
        _must_be_real(self._finder)
        return self._keys[-1], self._take(_len(self._keys) - 1)

    def update(self, items=(), /, **keywords):
        self._fill(items)
        self._fill(keywords)

    def clear(self):
        self._keys.clear()
        self._values.clear()
        self._note_removal()

    def copy(self):
        return self._copied_to(dict())

    @classmethod
    def fromkeys(cls, keys, value=None):
        return cls((key, value) for key in keys)

    def keys(self):
        return _Keys(self)

    def values(self):
        return _Values(self)

    def items(self):
        return _Items(self)


class _View:
    _is_view = True

    def __init__(self, owner):
        self._owner = owner

    def __len__(self):
        return len(self._owner)

    def __reversed__(self):
        return reversed(list(self))


class _SetView(_View):
    def __eq__(self, other):
        return set(self) == (set(other) if isinstance(other, _SetView) else other)

    def __le__(self, other):
        return all(item in other for item in self)

    def __ge__(self, other):
        return all(item in self for item in other)

    def __xor__(self, other):
        return set(self) ^ set(other)

    def __or__(self, other):
        return set(self) | set(other)

    def __and__(self, other):
        return set(self) & set(other)

    def __sub__(self, other):
        return set(self) - set(other)

    def __rsub__(self, other):
        return set(other) - set(self)

    __ror__ = __or__
    __rand__ = __and__


class _Keys(_SetView):
    def __iter__(self):
        return _walk(self._owner._finder, self._owner._keys, None)

    def __contains__(self, key):
        return key in self._owner


class _Values(_View):
    def __iter__(self):
        return _walk(self._owner._finder, None, self._owner._values)


class _Items(_SetView):
    def __iter__(self):
        return self._owner._pairs()
