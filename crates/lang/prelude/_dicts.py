"""Dicts, as a list of keys and a list of values, in the order of insertion."""

from _engine import _check, _count, _get, _in_scalars, _known, _len, _new, _push, _set, _special, _type, _unlikely
from _lists import _find, _remove_at
from _objects import _Missing


class dict:
    def __new__(cls, *arguments, **keywords):
        self = _new(cls)
        self._keys = []
        self._values = []
        return self

    def __init__(self, items=(), /, **keywords):
        self._fill(items)
        self._fill(keywords)

    def _fill(self, items):
        for key, value in items._pairs() if isinstance(items, dict) else items:
            self._store(key, value)

    def _pairs(self):
        for index in _count(0, _len(self._keys), 1, 64 if _in_scalars(self._values) else 16):
            yield self._keys[index], self._values[index]

    def _store(self, key, value):
        place = _find(self._keys, key)
        if place >= 0:
            _set(self._values, place, value)
            return
        if _type(key) is list or _type(key) is set or _type(key) is dict:
            raise TypeError("unhashable type: '" + _type(key).__name__ + "'")
        # A table whose keys are all there from the start stays in scalars.
        if not _known(key) and _known(_len(self._keys)) and self._keys:
            _unlikely()
        _push(self._keys, key)
        _push(self._values, value)

    def _take(self, place):
        value = _get(self._values, place)
        _remove_at(self._keys, place)
        _remove_at(self._values, place)
        return value

    def __len__(self):
        return _len(self._keys)

    def __iter__(self):
        return iter(self._keys)

    def __reversed__(self):
        return reversed(self._keys)

    def __contains__(self, key):
        return _find(self._keys, key) >= 0

    def __getitem__(self, key):
        place = _find(self._keys, key)
        missing = _special(self, "__missing__")
        if missing is not None and place < 0:
            return missing(self, key)
        _check(place >= 0, "KeyError", "the key is not in the dict")
        return _get(self._values, place)

    def __setitem__(self, key, value):
        self._store(key, value)

    def __delitem__(self, key):
        place = _find(self._keys, key)
        _check(place >= 0, "KeyError", "the key is not in the dict")
        self._take(place)

    def __eq__(self, other):
        if not isinstance(other, dict):
            return NotImplemented
        return len(self) == len(other) and all(key in other and other[key] == value for key, value in self._pairs())

    def __or__(self, other):
        if not isinstance(other, dict):
            return NotImplemented
        result = dict(self)
        result._fill(other)
        return result

    def __ior__(self, other):
        self._fill(other)
        return self

    def get(self, key, default=None):
        place = _find(self._keys, key)
        return _get(self._values, place) if place >= 0 else default

    def setdefault(self, key, default=None):
        if key not in self:
            self._store(key, default)
        return self[key]

    def pop(self, key, default=_Missing):
        place = _find(self._keys, key)
        if default is not _Missing and place < 0:
            return default
        _check(place >= 0, "KeyError", "the key is not in the dict")
        return self._take(place)

    def popitem(self):
        _check(_len(self._keys) > 0, "KeyError", "the dict is empty")
        return self._keys.pop(), self._values.pop()

    def update(self, items=(), /, **keywords):
        self._fill(items)
        self._fill(keywords)

    def clear(self):
        self._keys.clear()
        self._values.clear()

    def copy(self):
        result = dict()
        result._keys, result._values = list(self._keys), list(self._values)
        return result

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
    def __init__(self, owner):
        self._owner = owner

    def __len__(self):
        return len(self._owner)

    def __reversed__(self):
        return reversed(list(self))


class _SetView(_View):
    def __eq__(self, other):
        return set(self) == (set(other) if isinstance(other, _SetView) else other)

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
        return iter(self._owner._keys)


class _Values(_View):
    def __iter__(self):
        return iter(self._owner._values)


class _Items(_SetView):
    def __iter__(self):
        return self._owner._pairs()


# The compiler makes dicts for arguments and for `**keywords`.
_rt_dict = dict
