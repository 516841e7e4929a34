"""`enum`."""

from _engine import _attributes, _inherited, _make_class, _new, _set_field, _special, _type


class auto:
    pass


def _add_members(cls, pairs):
    members, named, highest = [], {}, 0
    for name, value in pairs:
        if isinstance(value, auto):
            value = name.lower() if issubclass(cls, StrEnum) else highest + 1
        highest = max(highest, value) if isinstance(value, int) else highest
        member = next((other for other in members if other.value == value), None)
        if member is None:
            member = _new(cls)
            for attribute, item in (("_name_", name), ("name", name), ("value", value), ("_place", len(members))):
                _set_field(member, attribute, item)
            _inherited(cls, None, "__init__")(member, *(value if _type(value) is tuple else (value,)))
            members.append(member)
        named[name] = member
        setattr(cls, name, member)
    cls._members, cls.__members__ = tuple(members), named


def _is_member(name, value):
    return not name.startswith("_") and _type(value) is not function and _special(value, "__get__") is None


class Enum:
    _members = ()

    def __init_subclass__(cls):
        pairs = [(name, value) for name, value in _attributes(cls) if _is_member(name, value)]
        if pairs:
            _add_members(cls, pairs)

    def __new__(cls, value, names=None):
        if names is None:
            for member in cls._members:
                if member is value or member.value == value:
                    return member
            raise ValueError("the value is not one of " + cls.__name__)
        made = _make_class(value, (cls,))
        names = names.replace(",", " ").split() if isinstance(names, str) else names
        pairs = names.items() if isinstance(names, dict) else names
        _add_members(made, [(name, auto()) if isinstance(name, str) else name for name in pairs])
        return made

    def __init__(self, *value):
        pass

    def __class_iter__(cls):
        return iter(cls._members)

    def __class_reversed__(cls):
        return reversed(cls._members)

    def __class_len__(cls):
        return len(cls._members)

    def __class_getitem__(cls, name):
        return cls.__members__[name]

    def __class_contains__(cls, value):
        return any(member is value or member.value == value for member in cls._members)

    def __sort_key__(self):
        return self._place

    def __str__(self):
        return _type(self).__name__ + "." + self.name

    def __repr__(self):
        return "<" + _type(self).__name__ + "." + self.name + ": " + repr(self.value) + ">"


def _value(member):
    return member.value if isinstance(member, _Valued) else member


def _operator(apply):
    return lambda self, other: apply(self.value, _value(other))


class _Valued(Enum):
    """Its members stand in for their values."""

    __eq__ = _operator(lambda a, b: a == b)
    __lt__ = _operator(lambda a, b: a < b)
    __le__ = _operator(lambda a, b: a <= b)
    __gt__ = _operator(lambda a, b: a > b)
    __ge__ = _operator(lambda a, b: a >= b)
    __add__ = _operator(lambda a, b: a + b)
    __radd__ = _operator(lambda a, b: b + a)
    __mul__ = __rmul__ = _operator(lambda a, b: a * b)

    def __result__(self):
        return self.value

    __sort_key__ = __result__

    def __bool__(self):
        return bool(self.value)


class _IntegerValued(_Valued):
    """Stands for the bases `int, Enum`."""

    _built_in_base = int

    __sub__ = _operator(lambda a, b: a - b)
    __rsub__ = _operator(lambda a, b: b - a)
    __mod__ = _operator(lambda a, b: a % b)
    __floordiv__ = _operator(lambda a, b: a // b)
    __truediv__ = _operator(lambda a, b: a / b)
    __pow__ = _operator(lambda a, b: a**b)
    __lshift__ = _operator(lambda a, b: a << b)
    __rshift__ = _operator(lambda a, b: a >> b)
    __rmod__ = _operator(lambda a, b: b % a)
    __rfloordiv__ = _operator(lambda a, b: b // a)
    __rtruediv__ = _operator(lambda a, b: b / a)
    __rpow__ = _operator(lambda a, b: b**a)
    __rlshift__ = _operator(lambda a, b: b << a)
    __rrshift__ = _operator(lambda a, b: b >> a)
    __and__ = __rand__ = _operator(lambda a, b: a & b)
    __or__ = __ror__ = _operator(lambda a, b: a | b)
    __xor__ = __rxor__ = _operator(lambda a, b: a ^ b)

    def __invert__(self):
        return ~self.value

    def __abs__(self):
        return abs(self.value)

    def __neg__(self):
        return -self.value

    def __index__(self):
        return self.value

    __int__ = __float__ = __pos__ = __index__


class _StringValued(_Valued):
    """Stands for the bases `str, Enum`."""

    _built_in_base = str

    def __getattr__(self, name):
        return getattr(self.value, name)

    def __len__(self):
        return len(self.value)

    def __getitem__(self, index):
        return self.value[index]


class _Plain:
    def __str__(self):
        return str(self.value)

    def __format__(self, spec):
        return format(self.value, spec)


class IntEnum(_Plain, _IntegerValued):
    pass


class StrEnum(_Plain, _StringValued):
    pass


def unique(cls):
    return cls
