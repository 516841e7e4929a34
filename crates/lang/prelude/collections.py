"""`collections`."""

from _engine import _check, _make_class, _stand_in_like, _stands_in
from _records import _NamedTuple
from _stand_ins import _Label


class defaultdict(dict):
    def __init__(self, default_factory=None, items=(), /, **keywords):
        self.default_factory = default_factory
        self.update(items, **keywords)

    def __missing__(self, key):
        if self.default_factory is None:
            raise KeyError(key)
        value = self[key] = self.default_factory()
        return value

    def copy(self):
        return self._copied_to(defaultdict(self.default_factory))


class OrderedDict(dict):
    def __eq__(self, other):
        return list(self.items()) == list(other.items()) if isinstance(other, OrderedDict) else dict(self) == other

    def move_to_end(self, key, last=True):
        pair = (key, self.pop(key))
        pairs = [*self.items(), pair] if last else [pair, *self.items()]
        self.clear()
        self.update(pairs)

    def popitem(self, last=True):
        _check(len(self) > 0, "KeyError", "the dict is empty")
        key = next(reversed(self) if last else iter(self))
        return key, self.pop(key)

    def copy(self):
        return OrderedDict(self)


class Counter(dict):
    def __init__(self, items=(), /, **keywords):
        self._add(items, 1)
        self._add(keywords, 1)

    def _add(self, items, sign):
        if isinstance(items, dict):
            for key, count in items.items():
                self[key] += sign * count
        else:
            for key in items:
                self[key] += sign

    def _combined(self, other, combine):
        if not isinstance(other, Counter):
            return NotImplemented
        result = Counter()
        for key in list(self) + [key for key in other if key not in self]:
            count = combine(self[key], other[key])
            if count > 0:
                result[key] = count
        return result

    def _become(self, other):
        self._keys, self._values, self._finder = other._keys, other._values, other._finder
        return self

    def __missing__(self, key):
        return 0

    def __delitem__(self, key):
        self.pop(key, None)

    def __eq__(self, other):
        return self <= other and other <= self if isinstance(other, Counter) else dict(self) == other

    def __le__(self, other):
        return all(self[key] <= other[key] for counter in (self, other) for key in counter)

    def __lt__(self, other):
        return self <= other and not other <= self

    def __add__(self, other):
        return self._combined(other, lambda a, b: a + b)

    def __sub__(self, other):
        return self._combined(other, lambda a, b: a - b)

    def __or__(self, other):
        return self._combined(other, max)

    def __and__(self, other):
        return self._combined(other, min)

    def __neg__(self):
        return Counter() - self

    def __repr__(self):
        return "Counter(" + (repr(dict(self.most_common())) if self else "") + ")"

    def __pos__(self):
        return self + Counter()

    def __iadd__(self, other):
        return self._become(self + other)

    def __isub__(self, other):
        return self._become(self - other)

    def __ior__(self, other):
        return self._become(self | other)

    def __iand__(self, other):
        return self._become(self & other)

    def update(self, items=(), /, **keywords):
        self._add(items, 1)
        self._add(keywords, 1)

    def subtract(self, items=(), /, **keywords):
        self._add(items, -1)
        self._add(keywords, -1)

    def total(self):
        return sum(self.values())

    def most_common(self, n=None):
        if _stands_in(self._finder):
            # The order of insertion breaks ties, so only the counts are known.
            key = _stand_in_like(_Label, self._finder)
            return [(key, count) for count in sorted(self.values(), reverse=True)[:n]]
        return sorted(self.items(), key=lambda pair: pair[1], reverse=True)[:n]

    def elements(self):
        return (key for key, count in self.items() for _ in range(count))

    def copy(self):
        return self._copied_to(Counter())


class deque:
    _is_sequence = True

    def __init__(self, iterable=(), maxlen=None):
        self.maxlen = maxlen
        self._items = list(iterable)
        if maxlen is not None:
            del self._items[: max(len(self._items) - maxlen, 0)]

    def __len__(self):
        return len(self._items)

    def __iter__(self):
        return iter(self._items)

    def __contains__(self, item):
        return item in self._items

    def __getitem__(self, index):
        if isinstance(index, slice):
            raise TypeError("a deque cannot be sliced")
        return self._items[index]

    def __setitem__(self, index, item):
        self._items[index] = item

    def __delitem__(self, index):
        del self._items[index]

    def __eq__(self, other):
        return self._items == other._items if isinstance(other, deque) else NotImplemented

    def __add__(self, other):
        return deque(self._items + other._items, self.maxlen)

    def __iadd__(self, other):
        self.extend(other)
        return self

    def __result__(self):
        return self._items

    def append(self, item):
        self._items.append(item)
        if self.maxlen is not None and len(self._items) > self.maxlen:
            del self._items[0]

    def appendleft(self, item):
        self._items.insert(0, item)
        if self.maxlen is not None and len(self._items) > self.maxlen:
            del self._items[-1]

    def extend(self, items):
        for item in list(items):
            self.append(item)

    def extendleft(self, items):
        for item in list(items):
            self.appendleft(item)

    def insert(self, index, item):
        _check(len(self._items) != self.maxlen, "IndexError", "the deque is full")
        self._items.insert(index, item)

    def pop(self):
        return self._items.pop()

    def popleft(self):
        return self._items.pop(0)

    def remove(self, item):
        self._items.remove(item)

    def clear(self):
        self._items.clear()

    def reverse(self):
        self._items.reverse()

    def rotate(self, n=1):
        if self._items:
            cut = -n % len(self._items)
            self._items = self._items[cut:] + self._items[:cut]

    def count(self, item):
        return self._items.count(item)

    def index(self, item, start=0, stop=None):
        return self._items.index(item, start, stop)

    def copy(self):
        return deque(self._items, self.maxlen)


def namedtuple(typename, field_names, *, defaults=()):
    names = tuple(field_names.replace(",", " ").split() if isinstance(field_names, str) else field_names)
    cls = _make_class(typename, (_NamedTuple,))
    cls._declare(names, tuple(defaults))
    return cls
