"""`typing`. Annotations are never evaluated, so only the names that do something at run time are here."""

from collections import namedtuple

from _engine import _annotated, _attributes
from _records import _NamedTuple

TYPE_CHECKING = False


class NamedTuple(_NamedTuple):
    def __init_subclass__(cls):
        names, own = _annotated(cls), dict(_attributes(cls))
        if names:
            cls._declare(names, tuple([own[name] for name in names if name in own]))

    def __new__(cls, /, *arguments, **keywords):
        if cls is NamedTuple:
            return namedtuple(arguments[0], [name for name, _ in arguments[1]])
        return _NamedTuple.__new__(cls, *arguments, **keywords)


class TypedDict:
    def __new__(cls, /, *arguments, **keywords):
        return dict(*arguments, **keywords)


class Generic:
    def __class_getitem__(cls, parameters):
        return cls


class Protocol(Generic):
    pass


def TypeVar(name, *constraints, **options):
    return None


def NewType(name, base):
    return lambda value: value


def cast(kind, value):
    return value


def final(decorated):
    return decorated


def override(method):
    return method
