"""The end of a play of a chance, score or count model."""

from _engine import (
    _finish,
    _finish_label,
    _is_number,
    _model_kind,
    _refuse,
    _special,
    _type,
    _want_labels,
    _wants_labels,
)


def _result(value):
    plain = _special(value, "__result__") if not _is_number(value) else None
    if plain is not None:
        value = plain(value)
    if _wants_labels():
        _finish_label(_dealt(value))
    if _is_number(value):
        _finish(value)
    if _model_kind() == "score":
        _refuse("a model that maximizes or minimizes must return a number", "return the one number to be optimised")
    if _type(value) is tuple and value and _all_numbers(value):
        _finish(value)
    if _model_kind() == "count":
        _refuse("a model that counts must return a number", "return 1 for a play that counts, and 0 otherwise")
    _want_labels()


def _all_numbers(items):
    for item in items:
        if not _is_number(item):
            return False
    return True


def _dealt(value):
    """`value` with everything in it drawn."""
    plain = _special(value, "__result__")
    if plain is not None:
        value = plain(value)
    if _type(value) is list:
        return [_dealt(item) for item in value]
    return tuple([_dealt(item) for item in value]) if _type(value) is tuple else value
