"""Named tuples, and the passing of arguments that they share with dataclasses."""

from _engine import _new, _type
from _objects import _Missing


def _by_name(names, arguments, keywords):
    """The value for each of `names`, or `_Missing`."""
    if len(arguments) > len(names):
        raise TypeError("too many arguments")
    for keyword in keywords:
        if keyword not in names[len(arguments) :]:
            raise TypeError("the argument '" + keyword + "' is unexpected or given twice")
    return arguments + tuple([keywords.get(name, _Missing) for name in names[len(arguments) :]])


def _required(value, name):
    if value is _Missing:
        raise TypeError("the argument '" + name + "' is missing")
    return value


class _Item:
    def __init__(self, index):
        self.index = index

    def __get__(self, instance, owner):
        return self if instance is None else instance._values[self.index]

    def __set__(self, instance, value):
        raise AttributeError("a named tuple cannot be changed")


def _plain(value):
    return value._values if isinstance(value, _NamedTuple) else value


class _NamedTuple:
    _built_in_base = tuple
    _values: tuple

    @classmethod
    def _declare(cls, names, defaults):
        cls._fields = cls.__match_args__ = names
        cls._defaults = (_Missing,) * (len(names) - len(defaults)) + defaults
        for index, name in enumerate(names):
            setattr(cls, name, _Item(index))

    def __new__(cls, /, *arguments, **keywords):
        if keywords or len(arguments) != len(cls._fields):
            rows = zip(_by_name(cls._fields, arguments, keywords), cls._defaults, cls._fields)
            arguments = tuple([_required(default, name) if it is _Missing else it for it, default, name in rows])
        self = _new(cls)
        self._values = arguments
        return self

    @classmethod
    def _make(cls, items):
        return cls(*items)

    def _asdict(self):
        return dict(zip(self._fields, self._values))

    def _replace(self, /, **changes):
        return _type(self)(**(self._asdict() | changes))

    def __len__(self):
        return len(self._values)

    def __iter__(self):
        return iter(self._values)

    def __getitem__(self, index):
        return self._values[index]

    def __eq__(self, other):
        return self._values == _plain(other)

    def __lt__(self, other):
        return self._values < _plain(other)

    def __le__(self, other):
        return self._values <= _plain(other)

    def __gt__(self, other):
        return self._values > _plain(other)

    def __ge__(self, other):
        return self._values >= _plain(other)

    def __add__(self, other):
        return self._values + _plain(other)

    def __radd__(self, other):
        return other + self._values

    def __result__(self):
        return self._values

    __sort_key__ = __result__

    def __repr__(self):
        parts = [name + "=" + repr(value) for name, value in zip(self._fields, self._values)]
        return _type(self).__name__ + "(" + ", ".join(parts) + ")"

    def count(self, item):
        return self._values.count(item)

    def index(self, item):
        return self._values.index(item)
