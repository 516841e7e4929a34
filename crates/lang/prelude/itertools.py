"""`itertools`."""

from _engine import _check, _count, _get, _iterate, _len, _seal, _set
from _objects import _Missing


def count(start=0, step=1):
    while True:
        yield start
        start += step


def cycle(iterable):
    items = tuple(iterable)
    while items:
        yield from items


def repeat(item, times=None):
    if times is not None:
        return (item for _ in range(times))
    return _forever(item)


def _forever(item):
    while True:
        yield item


class chain:
    def __new__(cls, *iterables):
        return cls.from_iterable(iterables)

    @staticmethod
    def from_iterable(iterables):
        for iterable in iterables:
            yield from iterable


def accumulate(iterable, func=None, *, initial=None):
    iterator = _iterate(iterable)
    total = next(iterator, _Missing) if initial is None else initial
    if total is _Missing:
        return
    yield total
    for item in iterator:
        total = total + item if func is None else func(total, item)
        yield total


def islice(iterable, *bounds):
    part, iterator = slice(*bounds), _iterate(iterable)
    start, step = part.start or 0, part.step or 1
    for index in count() if part.stop is None else range(part.stop):
        item = next(iterator, _Missing)
        if item is _Missing:
            return
        if index >= start and (index - start) % step == 0:
            yield item


def takewhile(predicate, iterable):
    for item in iterable:
        if not predicate(item):
            return
        yield item


def dropwhile(predicate, iterable):
    dropping = True
    for item in iterable:
        dropping = dropping and bool(predicate(item))
        if not dropping:
            yield item


def filterfalse(predicate, iterable):
    return (item for item in iterable if not (item if predicate is None else predicate(item)))


def compress(data, selectors):
    return (item for item, selected in zip(data, selectors) if selected)


def starmap(function, iterable):
    return (function(*arguments) for arguments in iterable)


def pairwise(iterable):
    iterator = _iterate(iterable)
    previous = next(iterator, _Missing)
    if previous is not _Missing:
        for item in iterator:
            yield previous, item
            previous = item


def zip_longest(*iterables, fillvalue=None):
    iterators = [_iterate(iterable) for iterable in iterables]
    while True:
        row = [next(iterator, _Missing) for iterator in iterators]
        if all(item is _Missing for item in row):
            return
        yield tuple([fillvalue if item is _Missing else item for item in row])


def batched(iterable, n):
    _check(n >= 1, "ValueError", "n must be at least one")
    iterator = _iterate(iterable)
    while batch := tuple(islice(iterator, n)):
        yield batch


def tee(iterable, n=2):
    iterator, queues = _iterate(iterable), [[] for _ in range(n)]

    def follow(own):
        while True:
            if not own:
                item = next(iterator, _Missing)
                if item is _Missing:
                    return
                for queue in queues:
                    queue.append(item)
            yield own.pop(0)

    return tuple([follow(queue) for queue in queues])


def groupby(iterable, key=None):
    label, group = None, []
    for item in iterable:
        own = item if key is None else key(item)
        if group and own != label:
            yield label, iter(group)
            # What is left of a group is lost once the next is asked for.
            group.clear()
            group = []
        label = own
        group.append(item)
    if group:
        yield label, iter(group)
        group.clear()


def _picked(items, places):
    return _seal([_get(items, place) for place in places])


def product(*iterables, repeat=1):
    return _product([tuple(iterable) for iterable in iterables] * repeat)


def _product(pools):
    if not all(pools):
        return
    places = [0] * _len(pools)
    while True:
        yield _seal([_get(_get(pools, index), _get(places, index)) for index in _count(0, _len(pools), 1)])
        for index in _count(_len(pools) - 1, -1, -1):
            _set(places, index, _get(places, index) + 1)
            if _get(places, index) < _len(_get(pools, index)):
                break
            _set(places, index, 0)
        else:
            return


def combinations(iterable, r):
    return _rising(tuple(iterable), r, 1)


def combinations_with_replacement(iterable, r):
    return _rising(tuple(iterable), r, 0)


def _rising(items, r, gap):
    """Every choice of `r` places, each at least `gap` after the one before."""
    _check(r >= 0, "ValueError", "r must not be negative")
    last = _len(items) - 1
    if r > 0 and (r - 1) * gap > last:
        return
    places = [index * gap for index in _count(0, r, 1)]
    while True:
        yield _picked(items, places)
        for index in _count(r - 1, -1, -1):
            place = _get(places, index) + 1
            if place + (r - 1 - index) * gap <= last:
                for later in _count(index, r, 1):
                    _set(places, later, place + (later - index) * gap)
                break
        else:
            return


def permutations(iterable, r=None):
    items = tuple(iterable)
    return _arrangements(items, _len(items) if r is None else r)


def _arrangements(items, r):
    """Counts in a mixed radix, where each digit picks one of the items that are left."""
    _check(r >= 0, "ValueError", "r must not be negative")
    if r > _len(items):
        return
    digits = [0] * r
    while True:
        left = list(items)
        yield _seal([left.pop(digit) for digit in digits])
        for index in _count(r - 1, -1, -1):
            _set(digits, index, _get(digits, index) + 1)
            if _get(digits, index) < _len(items) - index:
                break
            _set(digits, index, 0)
        else:
            return
