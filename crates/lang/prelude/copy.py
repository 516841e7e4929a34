"""`copy`."""

from _engine import _fields, _get_attribute, _is_scalar, _new, _set_field, _special, _type
from _objects import _Missing


def _is_fixed(value):
    return _is_scalar(value) or _type(value) in (function, type, range, frozenset) or hasattr(value, "_name_")


def _fill(target, source, convert):
    for name in _fields(_type(source)):
        value = _get_attribute(source, name, _Missing)
        if value is not _Missing:
            _set_field(target, name, convert(value))
    return target


def copy(value):
    method = _special(value, "__copy__")
    if method is not None:
        return method(value)
    if _is_fixed(value) or _type(value) is tuple:
        return value
    if isinstance(value, (list, set, dict)) or hasattr(value, "_items"):
        return value.copy()
    return _fill(_new(_type(value)), value, lambda item: item)


def deepcopy(value, memo=None):
    return _deep(value, [])


def _deep(value, copies):
    """`copies` pairs each object so far with its copy, so that what was shared stays shared."""
    if _is_fixed(value):
        return value
    if _type(value) is tuple:
        return tuple([_deep(item, copies) for item in value])
    for original, made in copies:
        if original is value:
            return made
    method = _special(value, "__deepcopy__")
    if method is not None:
        return method(value, {})
    made = [] if _type(value) is list else _new(_type(value))
    copies.append((value, made))
    if _type(value) is not list:
        return _fill(made, value, lambda item: _deep(item, copies))
    for item in value:
        made.append(_deep(item, copies))
    return made
