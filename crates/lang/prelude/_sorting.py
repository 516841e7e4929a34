"""Stable sorting, and an order on all values for the members of a set."""

from _chance import _in_any_order
from _engine import (
    _count,
    _get,
    _holds_plain,
    _in_scalars,
    _is_number,
    _len,
    _may_be_undealt,
    _push,
    _select,
    _set,
    _sort_plain,
    _special,
    _stands_in,
    _surely_int,
    _type,
    _unlikely,
    _word_max,
    _word_min,
)

_LONGEST_NETWORK = 10
_LONGEST_INSERTION = 32


def sorted(iterable, *, key=None, reverse=False):
    if key is None and _stands_in(iterable):
        return iterable._sorted(reverse)
    items = [item for item in (_in_any_order(iterable, _rank_alike) if key is None else iterable)]
    _sort(items, key, reverse)
    return items


def _sort(items, key, reverse):
    if _may_be_undealt(items):
        items[:] = [item for item in (_in_any_order(items, _rank_alike) if key is None else items)]
    if key is None and _holds_plain(items):
        _sort_plain(items)
        if reverse:
            items.reverse()
        return
    keys = items if key is None else [key(item) for item in items]
    carried = None if key is None else items
    if _in_scalars(keys) and _len(keys) <= _LONGEST_NETWORK:
        _by_network(keys, carried, reverse)
    elif _len(keys) <= _LONGEST_INSERTION:
        _by_insertion(keys, carried, reverse)
    else:
        _unlikely()
        _by_merging(keys, carried, reverse)


def _rank_alike(a, b):
    return not (a < b or b < a)


def _goes_first(a, b, reverse):
    return b < a if reverse else a < b


def _by_network(keys, carried, reverse):
    """Exchanges neighbours without a branch."""
    for end in _count(1, _len(keys), 1):
        for right in _count(end, 0, -1):
            a, b = _get(keys, right - 1), _get(keys, right)
            if carried is None and _surely_int(a) and _surely_int(b):
                low, high = _word_min(a, b), _word_max(a, b)
                _set(keys, right - 1, high if reverse else low)
                _set(keys, right, low if reverse else high)
                continue
            swap = bool(_goes_first(b, a, reverse))
            _exchange(keys, right, swap)
            if carried is not None:
                _exchange(carried, right, swap)


def _exchange(items, right, swap):
    a, b = _get(items, right - 1), _get(items, right)
    a, b = _select(swap, (b, a), (a, b))
    _set(items, right - 1, a)
    _set(items, right, b)


def _by_insertion(keys, carried, reverse):
    for end in _count(1, _len(keys), 1, 0):
        key, place = _get(keys, end), end
        item = None if carried is None else _get(carried, end)
        while place > 0 and _goes_first(key, _get(keys, place - 1), reverse):
            _set(keys, place, _get(keys, place - 1))
            if carried is not None:
                _set(carried, place, _get(carried, place - 1))
            place -= 1
        _set(keys, place, key)
        if carried is not None:
            _set(carried, place, item)


def _by_merging(keys, carried, reverse):
    length, width = _len(keys), 1
    order = [index for index in _count(0, length, 1, 0)]
    while width < length:
        merged, start = [], 0
        while start < length:
            middle, end = _word_min(start + width, length), _word_min(start + 2 * width, length)
            left, right = start, middle
            while left < middle or right < end:
                if left == middle or (right < end and _goes_first(keys[order[right]], keys[order[left]], reverse)):
                    _push(merged, order[right])
                    right += 1
                else:
                    _push(merged, order[left])
                    left += 1
            start = end
        order, width = merged, 2 * width
    _rearrange(keys, order)
    if carried is not None:
        _rearrange(carried, order)


def _rearrange(items, order):
    old = [_get(items, index) for index in order]
    for index in _count(0, _len(old), 1, 0):
        _set(items, index, _get(old, index))


def _family(value):
    if _is_number(value):
        return 1
    return 0 if value is None else 2 if _type(value) is str else 3 if _type(value) is tuple else 4


def _comes_before(a, b):
    """Python's order where it has one, and otherwise by type. Objects that have no order are all alike."""
    if _surely_int(a) and _surely_int(b):
        return a < b
    if _family(a) != _family(b) or a is None:
        return _family(a) < _family(b)
    if _type(a) is tuple:
        for index in _count(0, _word_min(_len(a), _len(b)), 1):
            if not a[index] == b[index]:
                return _comes_before(a[index], b[index])
        return _len(a) < _len(b)
    if _family(a) < 3:
        return a < b
    sort_key = _special(a, "__sort_key__")
    if sort_key is not None and _special(b, "__sort_key__") is sort_key:
        return _comes_before(sort_key(a), sort_key(b))
    return _type(a) is _type(b) and _special(a, "__lt__") is not None and a < b
