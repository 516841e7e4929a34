"""Strings."""

from _engine import (
    _character,
    _check,
    _code_point,
    _count,
    _ends_with,
    _find_text,
    _is_scalar,
    _is_word,
    _length,
    _lower,
    _repeat,
    _repr,
    _select,
    _special,
    _starts_with,
    _substring,
    _type,
    _upper,
    _word_below,
)
from _numbers import _as_index


class str:
    def __new__(cls, value=""):
        if _type(value) is str:
            return value
        method = _special(value, "__str__")
        return repr(value) if method is None else method(value)

    def __len__(self):
        return _length(self)

    def __iter__(self):
        for index in _count(0, _length(self), 1, 16):
            yield _substring(self, index, index + 1)

    def __contains__(self, part):
        return _find_text(self, part, 0) >= 0

    def __getitem__(self, index):
        length = _length(self)
        if _type(index) is slice:
            start, stop, step = index.indices(length)
            if step == 1:
                return _substring(self, start, stop)
            return "".join(_substring(self, place, place + 1) for place in range(start, stop, step))
        index = _as_index(index)
        index = _select(index < 0, index + length, index)
        _check(_word_below(index, length), "IndexError", "string index out of range")
        return _substring(self, index, index + 1)

    def __mul__(self, times):
        return _repeat(self, times) if _is_word(times) else NotImplemented

    __rmul__ = __mul__

    def join(self, parts):
        result, separator = "", ""
        for part in parts:
            result += part if self == "" else separator + part
            separator = self
        return result

    def find(self, part, start=0):
        return _find_text(self, part, start + _length(self) if start < 0 else start)

    def index(self, part, start=0):
        place = self.find(part, start)
        _check(place >= 0, "ValueError", "substring not found")
        return place

    def count(self, part):
        found, place = 0, _find_text(self, part, 0)
        while place >= 0:
            found, place = found + 1, _find_text(self, part, place + (_length(part) or 1))
        return found

    def startswith(self, part):
        return any(_starts_with(self, one) for one in part) if _type(part) is tuple else _starts_with(self, part)

    def endswith(self, part):
        return any(_ends_with(self, one) for one in part) if _type(part) is tuple else _ends_with(self, part)

    def upper(self):
        return _upper(self)

    def lower(self):
        return _lower(self)


def repr(value):
    if _is_scalar(value):
        return _repr(value)
    method = _special(value, "__repr__")
    if method is not None:
        return method(value)
    if isinstance(value, dict):
        return "{" + ", ".join(repr(key) + ": " + repr(item) for key, item in value.items()) + "}"
    if not isinstance(value, (list, tuple, set)):
        return "<" + _type(value).__name__ + ">"
    inside = ", ".join(repr(item) for item in value)
    if _type(value) is tuple:
        return "(" + inside + (",)" if len(value) == 1 else ")")
    return "[" + inside + "]" if _type(value) is list else "{" + inside + "}" if value else "set()"


def ord(character):
    _check(_length(character) == 1, "TypeError", "ord() needs a single character")
    return _code_point(character)


def chr(code):
    return _character(code)
