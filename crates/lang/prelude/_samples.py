"""Stand-ins for a sample of different items, of which nothing is read but how many it shares with one set."""

from _chance import _flip, _is_listed
from _engine import (
    _all_distinct,
    _lazy_draw,
    _must_be_real,
    _must_be_real_if_reached,
    _stand_in_like,
    _stands_in,
    _type,
)
from _stand_ins import _StandIn

_LARGEST_POPULATION = 1000


def _lazy_sample(population, size):
    """A stand-in for the sample, or `None`."""
    sample = _lazy_draw(_Sample, None)
    if sample is None or not (_type(population) is range or _is_listed(population)):
        return None
    items = tuple(population) if len(population) <= _LARGEST_POPULATION else None
    if items is None or not _all_distinct(items):
        return None
    sample._population, sample._size, sample._spent, sample._partner, sample._shared = items, size, False, None, 0
    return sample


class _Sample(_StandIn):
    """The overlap of two samples says nothing of either alone, so one of the two partners may be used again."""

    def __len__(self):
        return self._size

    def sort(self, *, reverse=False):
        pass

    def _sorted(self, reverse):
        return self

    def _members(self):
        members = _stand_in_like(_SampleSet, self)
        members._sample = self
        return members

    def _claim(self):
        if self._spent:
            _must_be_real_if_reached(self)
        if self._partner is not None:
            self._partner._spent, self._partner._partner, self._partner = True, None, None

    def _hits(self, marked):
        """How many of `marked` fixed items of the population are in the sample."""
        hits = 0
        for taken in range(self._size):
            left, total = marked - hits, len(self._population) - taken
            hits += left == total or (left > 0 and _flip(left, total))
        return hits

    def _shared_with_set(self, members):
        self._claim()
        self._spent = True
        return self._hits(sum(member in self._population for member in members))

    def _shared_with_sample(self, other):
        if self._partner is not other:
            self._claim()
            other._claim()
            if other is self or other._population != self._population:
                _must_be_real_if_reached(self)
            self._shared = other._shared = self._hits(other._size)
            self._partner, other._partner = other, self
        return self._shared


class _SampleSet(_StandIn):
    def __len__(self):
        return self._sample._size

    def __and__(self, other):
        shared = _stand_in_like(_Shared, self)
        if _stands_in(other) and _type(other) is _SampleSet:
            shared._size = self._sample._shared_with_sample(other._sample)
        elif isinstance(other, (set, frozenset)):
            shared._size = self._sample._shared_with_set(other)
        else:
            _must_be_real(self)
        return shared

    def intersection(self, other):
        return self & set(other)

    def __eq__(self, other):
        return len(self & other) == len(self) == len(other)

    def __ne__(self, other):
        return not self == other

    def _members(self):
        return self


class _Shared(_StandIn):
    def __len__(self):
        return self._size

    def __bool__(self):
        return self._size > 0
