"""Classes, attributes and descriptors."""

from _engine import (
    _bind,
    _get_attribute,
    _inherited,
    _is_scalar,
    _is_subclass,
    _must_be_real,
    _set_attribute,
    _special,
    _type,
)


class type:
    def __new__(cls, value):
        _must_be_real(value)
        return _type(value)


class NoneType:
    pass


class function:
    pass


class _Missing:
    """Stands for an argument that was left out, where `None` is a value like any other."""


def _is_fixed(value):
    """Whether `value` is made of scalars and tuples alone."""
    return all([_is_fixed(part) for part in value]) if _type(value) is tuple else _is_scalar(value)


def _rt_construct(cls, *arguments, **keywords):
    self = _inherited(cls, None, "__new__")(cls, *arguments, **keywords)
    if _is_subclass(_type(self), cls):
        _inherited(cls, None, "__init__")(self, *arguments, **keywords)
    return self


def _rt_subclassed(cls):
    _inherited(cls, cls, "__init_subclass__")(cls)
    return cls


def issubclass(cls, bases):
    if _type(bases) is not tuple:
        # A library class that acts as a subclass of a built-in one names it.
        return _is_subclass(cls, bases) or _inherited(cls, None, "_built_in_base") is bases
    for base in bases:
        if issubclass(cls, base):
            return True
    return False


def isinstance(value, classes):
    _must_be_real(value)
    return issubclass(_type(value), classes)


def callable(value):
    return _type(value) is function or _type(value) is type or _special(value, "__call__") is not None


def getattr(value, name, default=_Missing):
    return _get_attribute(value, name) if default is _Missing else _get_attribute(value, name, default)


def hasattr(value, name):
    return _get_attribute(value, name, _Missing) is not _Missing


def setattr(value, name, item):
    _set_attribute(value, name, item)


class property:
    def __init__(self, fget=None, fset=None):
        self.fget = fget
        self.fset = fset

    def __get__(self, instance, owner):
        return self if instance is None else self.fget(instance)

    def __set__(self, instance, value):
        if self.fset is None:
            raise AttributeError("the property has no setter")
        self.fset(instance, value)

    def setter(self, fset):
        return property(self.fget, fset)


class staticmethod:
    def __init__(self, function):
        self.__func__ = function

    def __get__(self, instance, owner):
        return self.__func__


class classmethod:
    def __init__(self, function):
        self.__func__ = function

    def __get__(self, instance, owner):
        return _bind(self.__func__, owner)


class super:
    """The compiler tries `__getattr__` first here, as `object` has attributes of its own."""

    def __init__(self, after, receiver):
        self._after = after
        self._receiver = receiver

    def __getattr__(self, name):
        receiver = self._receiver
        on_class = _type(receiver) is type
        owner = receiver if on_class else _type(receiver)
        found = _inherited(owner, self._after, name)
        if found is None:
            raise AttributeError("'super' object has no attribute '" + name + "'")
        getter = _special(found, "__get__")
        if getter is not None:
            return getter(found, None if on_class else receiver, owner)
        return _bind(found, receiver) if _type(found) is function and name != "__new__" else found
