"""The part of `numpy` that scripts use on small arrays."""

import builtins
import math
import statistics

from _engine import _check, _stand_in_like, _stands_in
from _stand_ins import _StandIn
from numpy._array import _along, _each, _elementwise, _made, _reduced, _running, _shape, _size, _stretched
from numpy._array import _cast, _common_shape, _kind_named, _kind_of, _wider, asarray, ndarray

inf = math.inf
pi = math.pi
newaxis = None
int_ = int32 = int64 = int
float64 = float
bool_ = bool


def array(value, dtype=None):
    return asarray(value, dtype).copy()


def copy(a):
    return array(a)


def full(shape, fill_value, dtype=None):
    kind = _kind_of(fill_value) if dtype is None else _kind_named(dtype)
    return ndarray([_cast(fill_value, kind)] * _size(_shape(shape)), _shape(shape), kind)


def zeros(shape, dtype=float):
    return full(shape, 0, dtype)


def ones(shape, dtype=float):
    return full(shape, 1, dtype)


def empty(shape, dtype=float):
    return full(shape, 0, dtype)


def full_like(a, fill_value, dtype=None):
    return full(asarray(a).shape, fill_value, dtype or asarray(a).dtype)


def zeros_like(a, dtype=None):
    return full_like(a, 0, dtype)


def ones_like(a, dtype=None):
    return full_like(a, 1, dtype)


def eye(n, dtype=float):
    return array([[row == column for column in range(n)] for row in range(n)], dtype)


def arange(start, stop=None, step=1, dtype=None):
    start, stop = (0, start) if stop is None else (start, stop)
    kind = _wider(_wider(_kind_of(start), _kind_of(stop)), _kind_of(step))
    return array([start + index * step for index in range(math.ceil((stop - start) / step))], dtype or kind)


def linspace(start, stop, num=50):
    return array([start + (stop - start) * index / builtins.max(num - 1, 1) for index in range(num)])


def concatenate(arrays, axis=0):
    if axis != 0:
        return concatenate([asarray(part).T for part in arrays]).T
    return array([row for part in arrays for row in asarray(part)])


def hstack(arrays):
    arrays = [asarray(part) for part in arrays]
    return concatenate(arrays, 1) if arrays[0].ndim > 1 else concatenate([part.ravel() for part in arrays])


def vstack(arrays):
    return concatenate([asarray(part).reshape(-1, asarray(part).shape[-1]) for part in arrays])


def append(arr, values):
    return array(asarray(arr)._flat() + asarray(values)._flat(), _wider(asarray(arr).dtype, asarray(values).dtype))


def delete(arr, obj):
    arr = asarray(arr).flatten()
    keep = ones(len(arr), bool)
    keep[obj] = False
    return arr[keep]


def repeat(a, repeats):
    a = asarray(a).flatten()
    counts = _stretched(asarray(repeats), a.shape)
    return array([item for item, count in zip(a, counts) for _ in range(count)], a.dtype)


def tile(a, reps):
    a = asarray(a)
    return hstack([a] * reps) if isinstance(reps, int) else vstack([hstack([a] * reps[1])] * reps[0])


def roll(a, shift):
    a = asarray(a)
    items, cut = a._flat(), -shift % a.size
    return ndarray(items[cut:] + items[:cut], a.shape, a.dtype)


def flip(a):
    return asarray(a)[(slice(None, None, -1),) * asarray(a).ndim]


def flipud(a):
    return asarray(a)[::-1]


def fliplr(a):
    return asarray(a)[:, ::-1]


def diag(a):
    a = asarray(a)
    return a.diagonal() if a.ndim == 2 else eye(len(a), a.dtype) * a


def diff(a):
    a = asarray(a)
    before = (slice(None),) * (a.ndim - 1)
    later, earlier = a[(*before, slice(1, None))], a[(*before, slice(None, -1))]
    return later != earlier if a.dtype is bool else later - earlier


def sort(a, axis=-1):
    return _along(sorted, asarray(a), axis, asarray(a).dtype)


class _Distinct(_StandIn):
    """The different items of an array, as their number."""

    def __len__(self):
        return self.size


def unique(ar, return_counts=False):
    ar = asarray(ar)
    items = ar._items if ar._places is None else ar._flat()
    members = set(items)
    if _stands_in(members) and not return_counts:
        distinct = _stand_in_like(_Distinct, members)
        distinct.size, distinct.shape = len(members), (len(members),)
        return distinct
    values = list(members)
    distinct = ndarray(values, (len(values),), ar.dtype)
    if return_counts:
        return distinct, ndarray([items.count(value) for value in values], (len(values),), int)
    return distinct


def bincount(x, minlength=0):
    items = asarray(x)._flat()
    _check(builtins.all(item >= 0 for item in items), "ValueError", "an item is negative")
    length = builtins.max(builtins.max(items, default=-1) + 1, minlength)
    return ndarray([items.count(value) for value in range(length)], (length,), int)


def isin(element, test_elements):
    wanted = asarray(test_elements)._flat()
    return _each(lambda item: item in wanted, element, bool)


def in1d(element, test_elements):
    return isin(asarray(element).ravel(), test_elements)


def intersect1d(a, b):
    return unique(a)[isin(unique(a), b)]


def setdiff1d(a, b):
    return unique(a)[~isin(unique(a), b)]


def union1d(a, b):
    return unique(append(a, b))


def where(condition, x=None, y=None):
    if x is None and y is None:
        return asarray(condition).nonzero()
    arrays = asarray(condition), asarray(x), asarray(y)
    shape = _common_shape(arrays[0].shape, _common_shape(arrays[1].shape, arrays[2].shape))
    kind, rows = _wider(arrays[1].dtype, arrays[2].dtype), zip(*[_stretched(one, shape) for one in arrays])
    return _made([_cast(a if test else b, kind) for test, a, b in rows], shape, kind)


def flatnonzero(a):
    return asarray(a).ravel().nonzero()[0]


def argwhere(a):
    return array(asarray(a).nonzero(), int).T


def count_nonzero(a, axis=None):
    return asarray(a).astype(bool).sum(axis) if asarray(a).shape else int(bool(a))


def array_equal(a, b):
    return asarray(a).shape == asarray(b).shape and asarray(a)._flat() == asarray(b)._flat()


def searchsorted(a, v, side="left"):
    items = asarray(a)._flat()
    return _each(lambda value: builtins.sum(value > it if side == "left" else value >= it for it in items), v, int)


def average(a, axis=None, weights=None):
    return mean(a, axis) if weights is None else sum(asarray(a) * weights, axis) / sum(weights)


def median(a, axis=None):
    return _reduced(lambda items: float(statistics.median(items)), asarray(a), axis, float)


def ptp(a, axis=None):
    return max(a, axis) - min(a, axis)


def sum(a, axis=None):
    # numpy hands a generator to Python's own `sum`.
    return builtins.sum(a) if isinstance(a, generator) else asarray(a).sum(axis)


class _Pairwise:
    def __init__(self, apply, kind=None):
        self.apply = apply
        self.kind = kind

    def __call__(self, a, b):
        return _elementwise(self.apply, a, b, self.kind)

    def accumulate(self, a, axis=0):
        a = asarray(a)
        return _along(lambda items: items[:1] + _running(self.apply, items[0], items[1:]), a, axis, a.dtype)


maximum = _Pairwise(builtins.max)
minimum = _Pairwise(builtins.min)
add = _Pairwise(lambda a, b: a + b)
subtract = _Pairwise(lambda a, b: a - b)
multiply = _Pairwise(lambda a, b: a * b)
divide = _Pairwise(lambda a, b: a / b, float)
mod = _Pairwise(lambda a, b: a % b)
power = _Pairwise(lambda a, b: a**b)
equal = _Pairwise(lambda a, b: a == b, bool)
logical_and = _Pairwise(lambda a, b: a and b, bool)
logical_or = _Pairwise(lambda a, b: a or b, bool)
logical_xor = _Pairwise(lambda a, b: bool(a) != bool(b), bool)


def logical_not(x):
    return _each(lambda item: not item, x, bool)


def abs(x):
    return _each(builtins.abs, x)


def sign(x):
    return _each(lambda item: (item > 0) - (item < 0), x)


def square(x):
    return _each(lambda item: item * item, x)


def sqrt(x):
    return _each(math.sqrt, x, float)


def floor(x):
    return _each(lambda item: float(math.floor(item)), x, float)


def ceil(x):
    return _each(lambda item: float(math.ceil(item)), x, float)


def rint(x):
    return round(x)


def shape(a):
    return asarray(a).shape


def size(a):
    return asarray(a).size


def reshape(a, shape):
    return asarray(a).reshape(shape)


def dot(a, b):
    return asarray(a).dot(b)


def clip(a, a_min, a_max):
    return asarray(a).clip(a_min, a_max)


def round(a, decimals=0):
    return asarray(a).round(decimals)


def prod(a, axis=None):
    return asarray(a).prod(axis)


def mean(a, axis=None):
    return asarray(a).mean(axis)


def min(a, axis=None):
    return asarray(a).min(axis)


def max(a, axis=None):
    return asarray(a).max(axis)


def argmin(a, axis=None):
    return asarray(a).argmin(axis)


def argmax(a, axis=None):
    return asarray(a).argmax(axis)


def any(a, axis=None):
    return asarray(a).any(axis)


def all(a, axis=None):
    return asarray(a).all(axis)


def cumsum(a, axis=None):
    return asarray(a).cumsum(axis)


def cumprod(a, axis=None):
    return asarray(a).cumprod(axis)


def var(a, axis=None, ddof=0):
    return asarray(a).var(axis, ddof)


def std(a, axis=None, ddof=0):
    return asarray(a).std(axis, ddof)


def argsort(a, axis=-1, kind=None):
    return asarray(a).argsort(axis)


def nonzero(a):
    return asarray(a).nonzero()


def ravel(a):
    return asarray(a).ravel()


def transpose(a):
    return asarray(a).transpose()


def trace(a):
    return asarray(a).trace()


def diagonal(a):
    return asarray(a).diagonal()


absolute = abs
amax = max
amin = min
around = round
