"""`dataclasses`."""

from _engine import _ancestors, _annotated, _attributes, _set_field, _special, _type
from _objects import _Missing
from _records import _by_name, _required


class field:
    def __init__(self, *, default=_Missing, default_factory=None, init=True, repr=True, compare=True, **options):
        self.name = ""
        self.default = default
        self.default_factory = default_factory
        self.init = init
        self.repr = repr
        self.compare = compare
        self.kw_only = options.get("kw_only", False)


class FrozenInstanceError(AttributeError):
    pass


def _initialise(self, /, *arguments, **keywords):
    cls = _type(self)
    values = _by_name(cls.__parameters__, arguments, keywords)
    for name, position, default, factory in cls.__defaults__:
        value = _Missing if position < 0 else values[position]
        if value is _Missing:
            value = default if factory is None else factory()
        if value is not _Missing or position >= 0:
            _set_field(self, name, _required(value, name))
    after = _special(self, "__post_init__")
    if after is not None:
        after(self)


def _key(self):
    return tuple([getattr(self, name) for name in _type(self).__compared__])


def _comparison(test):
    return lambda self, other: test(_key(self), _key(other)) if _type(self) is _type(other) else NotImplemented


def _describe(self):
    parts = [one.name + "=" + repr(getattr(self, one.name)) for one in fields(self) if one.repr]
    return _type(self).__name__ + "(" + ", ".join(parts) + ")"


def _frozen(self, name, value):
    raise FrozenInstanceError("cannot assign to the field '" + name + "'")


def _declare(cls, own, kw_only):
    declared = {}
    for ancestor in reversed(_ancestors(cls)):
        declared.update((one.name, one) for one in getattr(ancestor, "__dataclass_fields__", ()))
    for name in _annotated(cls):
        given = own.get(name, _Missing)
        declared[name] = one = given if isinstance(given, field) else field(default=given)
        one.name, one.kw_only = name, one.kw_only or kw_only
        if one is given and one.default is not _Missing:
            setattr(cls, name, one.default)
    every = cls.__dataclass_fields__ = tuple(declared.values())
    names = tuple([one.name for last in (False, True) for one in every if one.init and one.kw_only == last])
    cls.__parameters__ = cls.__match_args__ = names
    cls.__compared__ = tuple([one.name for one in every if one.compare])
    cls.__defaults__ = tuple(
        [(one.name, names.index(one.name) if one.init else -1, one.default, one.default_factory) for one in every]
    )


def dataclass(cls=None, /, *, init=True, repr=True, eq=True, order=False, frozen=False, kw_only=False, **options):
    def decorate(cls):
        own = dict(_attributes(cls))
        _declare(cls, own, kw_only)
        methods = (
            ("__init__", init, _initialise),
            ("__repr__", repr, _describe),
            ("__setattr__", frozen, _frozen),
            ("__sort_key__", eq, _key),
            ("__eq__", eq, _comparison(lambda a, b: a == b)),
            ("__lt__", order, _comparison(lambda a, b: a < b)),
            ("__le__", order, _comparison(lambda a, b: a <= b)),
        )
        for name, wanted, method in methods:
            if wanted and name not in own:
                setattr(cls, name, method)
        return cls

    return decorate if cls is None else decorate(cls)


def is_dataclass(value):
    return hasattr(value, "__dataclass_fields__")


def fields(value):
    return value.__dataclass_fields__


def _converted(value, build):
    if is_dataclass(value):
        return build([(one.name, _converted(getattr(value, one.name), build)) for one in fields(value)])
    if isinstance(value, dict):
        return {key: _converted(item, build) for key, item in value.items()}
    if not isinstance(value, (list, tuple)):
        return value
    items = [_converted(item, build) for item in value]
    return value._make(items) if hasattr(value, "_make") else _type(value)(items)


def asdict(value):
    return _converted(value, dict)


def astuple(value):
    return _converted(value, lambda pairs: tuple([item for _, item in pairs]))


def replace(value, /, **changes):
    return _type(value)(**({name: getattr(value, name) for name in value.__parameters__} | changes))
