"""What a trial of a Monte Carlo script is wrapped in.

A path is a root and a tuple of steps: `("field", name)`, `("key", key)`, `("keys", keys)` or `("any", None)`.
"""


def _keys(container, kind, what):
    if kind == "keys":
        return what
    if kind != "any":
        return (what,)
    return tuple(container) if isinstance(container, dict) else range(len(container))


def _ends(value, steps, label=()):
    """Each value that the path leads to, with the keys that vary on the way."""
    if not steps:
        return [(label, value)]
    kind, what = steps[0]
    if kind == "field":
        return _ends(getattr(value, what), steps[1:], label) if hasattr(value, what) else []
    ends = []
    for key in _keys(value, kind, what):
        ends += _ends(value[key], steps[1:], label if kind == "key" else (*label, key))
    return ends


def fill(root, steps, value):
    kind, what = steps[-1]
    for _, holder in _ends(root, steps[:-1]):
        if kind == "field":
            setattr(holder, what, value)
        elif hasattr(holder, "_set_all"):
            holder._set_all(value)
        else:
            for key in _keys(holder, kind, what):
                holder[key] = value


def bins(root, steps):
    """The `(key, amount)` pairs of a histogram."""
    pairs = ()
    for label, amount in _ends(root, steps):
        if hasattr(amount, "shape"):
            pairs += tuple([((*label, key), inner) for key, inner in bins(amount, steps[-1:])])
        elif amount != 0:
            pairs += ((label[0] if len(label) == 1 else label, amount),)
    return pairs


_MARK = "left by an earlier trial"


def mark(root, steps):
    """Puts something in each container, to see later whether it was emptied."""
    for _, container in _ends(root, steps):
        if isinstance(container, dict):
            container[_MARK] = 0
        elif isinstance(container, set):
            container.add(_MARK)
        elif hasattr(container, "append"):
            container.append(_MARK)


def is_marked(root, steps):
    return any(not hasattr(container, "shape") and _MARK in container for _, container in _ends(root, steps))


def _frozen(value):
    if isinstance(value, dict):
        return tuple([(key, _frozen(item)) for key, item in value.items()])
    if isinstance(value, (list, tuple, set)) or hasattr(value, "_is_sequence"):
        return tuple([_frozen(item) for item in value])
    return value


class _Multiset:
    def __init__(self, items):
        self.items = items

    def __eq__(self, other):
        if len(self.items) != len(other.items):
            return False
        return all(self.items.count(item) == other.items.count(item) for item in self.items)


def snapshot(root, steps, unordered):
    """A copy of what the path leads to, to compare with a later one."""
    copies = [_frozen(value) for _, value in _ends(root, steps)]
    return [_Multiset(copy) for copy in copies] if unordered else copies


class Stale:
    """What an earlier trial left behind. Any use of it is refused."""

    def __init__(self, refuse):
        self.refuse = refuse

    def _use(self, *_):
        self.refuse()

    __bool__ = __int__ = __float__ = __index__ = __str__ = __repr__ = __format__ = __hash__ = __call__ = _use
    __eq__ = __ne__ = __lt__ = __le__ = __gt__ = __ge__ = __neg__ = __abs__ = __getattr__ = _use
    __add__ = __sub__ = __mul__ = __truediv__ = __floordiv__ = __mod__ = __pow__ = __and__ = __or__ = __xor__ = _use
    __radd__ = __rsub__ = __rmul__ = __rtruediv__ = __rfloordiv__ = __rmod__ = __rpow__ = _use
    __len__ = __iter__ = __contains__ = __getitem__ = __setitem__ = _use


def fresh(value):
    if isinstance(value, Stale):
        value.refuse()
    return value
