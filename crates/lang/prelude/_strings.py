"""Strings."""

from _engine import (
    _character,
    _check,
    _code_point,
    _contains_text,
    _count,
    _count_text,
    _ends_with,
    _find_text,
    _is_scalar,
    _is_word,
    _known,
    _length,
    _lower,
    _refuse,
    _repeat,
    _repr,
    _select,
    _special,
    _starts_with,
    _substring,
    _suffix,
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
        return _contains_text(self, part)

    def __getitem__(self, index):
        # What is counted from the end needs only the end, which lets the compiler drop the rest.
        start, stop, step = (index.start, index.stop, index.step) if _type(index) is slice else (index, None, None)
        if _known((start, stop, step)) and step is None and (start or 0) < 0 and (stop is None or stop < 0):
            self = _suffix(self, -start)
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

    def find(self, part, start=0, end=None):
        return _find_text(self if end is None else self[:end], part, start + _length(self) if start < 0 else start)

    def index(self, part, start=0, end=None):
        place = self.find(part, start, end)
        _check(place >= 0, "ValueError", "substring not found")
        return place

    def count(self, part, start=None, end=None):
        return _count_text(_between(self, start, end), part)

    def startswith(self, part, start=None, end=None):
        self = _between(self, start, end)
        return any(_starts_with(self, one) for one in part) if _type(part) is tuple else _starts_with(self, part)

    def endswith(self, part, start=None, end=None):
        self = _between(self, start, end)
        return any(_ends_with(self, one) for one in part) if _type(part) is tuple else _ends_with(self, part)

    def upper(self):
        return _upper(self)

    def lower(self):
        return _lower(self)

    def capitalize(self):
        return _upper(self[:1]) + _lower(self[1:])

    def title(self):
        result = ""
        for character in self:
            result += _lower(character) if _is_cased(result[-1:]) else _upper(character)
        return result

    def swapcase(self):
        return "".join(_lower(character) if character.isupper() else _upper(character) for character in self)

    def isupper(self):
        return _is_cased(self) and self == _upper(self)

    def islower(self):
        return _is_cased(self) and self == _lower(self)

    def isdigit(self):
        return _is_made_of(self, "0123456789")

    def isdecimal(self):
        return self.isdigit()

    def isnumeric(self):
        return self.isdigit()

    def isalpha(self):
        return _is_made_of(_lower(self), "abcdefghijklmnopqrstuvwxyz")

    def isalnum(self):
        return _is_made_of(_lower(self), "abcdefghijklmnopqrstuvwxyz0123456789")

    def isspace(self):
        return self != "" and self.strip() == ""

    def lstrip(self, characters=None):
        start = 0
        while start < _length(self) and self[start] in (_SPACES if characters is None else characters):
            start += 1
        return self[start:]

    def rstrip(self, characters=None):
        stop = _length(self)
        while stop > 0 and self[stop - 1] in (_SPACES if characters is None else characters):
            stop -= 1
        return self[:stop]

    def strip(self, characters=None):
        return self.lstrip(characters).rstrip(characters)

    def removeprefix(self, part):
        return self[len(part) :] if _starts_with(self, part) else self

    def removesuffix(self, part):
        return self[: _length(self) - len(part)] if _ends_with(self, part) else self

    def rfind(self, part):
        last, place = -1, _find_text(self, part, 0)
        while place >= 0:
            last, place = place, _find_text(self, part, place + 1)
        return last

    def rindex(self, part):
        place = self.rfind(part)
        _check(place >= 0, "ValueError", "substring not found")
        return place

    def partition(self, separator):
        place = _find_text(self, separator, 0)
        return (self, "", "") if place < 0 else (self[:place], separator, self[place + len(separator) :])

    def rpartition(self, separator):
        place = self.rfind(separator)
        return ("", "", self) if place < 0 else (self[:place], separator, self[place + len(separator) :])

    def split(self, sep=None, maxsplit=-1):
        parts, rest = [], self.lstrip() if sep is None else self
        _check(sep != "", "ValueError", "the separator is empty")
        while sep is None and rest and len(parts) != maxsplit:
            stop = 0
            while stop < _length(rest) and rest[stop] not in _SPACES:
                stop += 1
            parts.append(rest[:stop])
            rest = rest[stop:].lstrip()
        while sep is not None and sep in rest and len(parts) != maxsplit:
            part, _, rest = rest.partition(sep)
            parts.append(part)
        if rest or sep is not None:
            parts.append(rest)
        return parts

    def rsplit(self, sep=None, maxsplit=-1):
        return [part[::-1] for part in self[::-1].split(sep and sep[::-1], maxsplit)][::-1]

    @staticmethod
    def maketrans(old, new=None, removed=""):
        pairs = old.items() if new is None else zip(old, map(ord, new), strict=True)
        table = {ord(key) if _type(key) is str else key: value for key, value in pairs}
        return table | dict.fromkeys(map(ord, removed))

    def translate(self, table):
        parts = (table.get(ord(character), character) for character in self)
        return "".join(chr(part) if _type(part) is int else part for part in parts if part is not None)

    def splitlines(self):
        return self.replace("\r\n", "\n").removesuffix("\n").split("\n") if self else []

    def replace(self, old, new, count=-1):
        if old == "":
            _refuse("replacing the empty string is not supported", "use `join`")
        return new.join(self.split(old, count))

    def ljust(self, width, fill=" "):
        return self + fill * (width - _length(self))

    def rjust(self, width, fill=" "):
        return fill * (width - _length(self)) + self

    def center(self, width, fill=" "):
        room = width - _length(self)
        return (fill * (room // 2 + (room & width & 1)) + self).ljust(width, fill)

    def zfill(self, width):
        sign = self[:1] if self.startswith(("-", "+")) else ""
        return sign + self[len(sign) :].rjust(width - len(sign), "0")

    def format(self, /, *arguments, **keywords):
        from _formatting import _fill_in

        return _fill_in(self, arguments, keywords)


_SPACES = " \t\n\r\x0b\x0c"


def _between(text, start, end):
    return text if start is None and end is None else text[start:end]


def _is_cased(text):
    return _upper(text) != _lower(text)


def _is_made_of(text, characters):
    for character in text:
        if _code_point(character) > 127:
            _refuse("this test is supported only for ASCII text")
        if character not in characters:
            return False
    return text != ""


def repr(value):
    if _is_scalar(value):
        return _repr(value)
    method = _special(value, "__repr__")
    if method is not None:
        return method(value)
    if isinstance(value, dict):
        return "{" + ", ".join(repr(key) + ": " + repr(item) for key, item in value._pairs()) + "}"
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
