"""`numpy.random`. Upper bounds are left out."""

import random as _random

from _engine import _check, _is_number, _refuse
from numpy._array import _made, _shape, _size, _stretched, asarray, ndarray


def _drawn(draw, size, kind, *parameters):
    """One draw, or an array of them."""
    if all(_is_number(parameter) for parameter in parameters):
        if size is None:
            return draw(*parameters)
        return _made([draw(*parameters) for _ in range(_size(_shape(size)))], _shape(size), kind)
    arrays = [asarray(parameter) for parameter in parameters]
    shape = max([array.shape for array in arrays], key=_size) if size is None else _shape(size)
    return _made([draw(*row) for row in zip(*[_stretched(array, shape) for array in arrays])], shape, kind)


def _happens(p):
    _check(0 <= p <= 1, "ValueError", "a probability is not between 0 and 1")
    return _random.random() < p


def _successes(n, p):
    _check(n >= 0, "ValueError", "the number of trials is negative")
    count = 0
    for _ in range(int(n)):
        count += _happens(p)
    return count


def _failures(n, p):
    _check(p > 0, "ValueError", "the probability must be above 0")
    count = 0
    for _ in range(n):
        while not _happens(p):
            count += 1
    return count


def _good_ones(good, bad, sample):
    _check(0 <= sample <= good + bad, "ValueError", "the sample is negative or larger than the population")
    count = 0
    for drawn in range(sample):
        count += _random.randrange(good + bad - drawn) < good - count
    return count


def seed(seed=None):
    pass


def random(size=None):
    return _drawn(_random.random, size, float)


def rand(*shape):
    return random(shape or None)


def uniform(low=0.0, high=1.0, size=None):
    return _drawn(_random.uniform, size, float, low, high)


def randint(low, high=None, size=None, dtype=int):
    low, high = (0, low) if high is None else (low, high)
    drawn = _drawn(lambda low, high: _random.randrange(int(low), int(high)), size, int, low, high)
    return drawn if dtype is int else asarray(drawn).astype(dtype)


def random_integers(low, high=None, size=None):
    return randint(1, low + 1, size) if high is None else randint(low, high + 1, size)


def binomial(n, p, size=None):
    return _drawn(_successes, size, int, n, p)


def geometric(p, size=None):
    return _drawn(lambda p: 1 + _failures(1, p), size, int, p)


def negative_binomial(n, p, size=None):
    return _drawn(_failures, size, int, n, p)


def hypergeometric(ngood, nbad, nsample, size=None):
    return _drawn(_good_ones, size, int, ngood, nbad, nsample)


def normal(loc=0.0, scale=1.0, size=None):
    return _drawn(_random.gauss, size, float, loc, scale)


def exponential(scale=1.0, size=None):
    return _drawn(lambda scale: scale * _random.expovariate(), size, float, scale)


def _arrivals(mean):
    count, time = 0, _random.expovariate()
    while time < mean:
        count, time = count + 1, time + _random.expovariate()
    return count


def poisson(lam=1.0, size=None):
    return _drawn(_arrivals, size, int, lam)


def multinomial(n, pvals, size=None):
    if size is not None:
        return asarray([multinomial(n, pvals) for _ in range(_size(_shape(size)))]).reshape((*_shape(size), -1))
    # The last outcome takes whatever probability the others leave.
    weights, counts = list(pvals)[:-1], [0] * len(pvals)
    weights.append(max(1 - sum(weights), 0))
    for _ in range(n):
        counts[_random.choices(range(len(counts)), weights)[0]] += 1
    return ndarray(counts, (len(counts),), int)


def choice(a, size=None, replace=True, p=None):
    if isinstance(a, (str, set, dict)):
        raise ValueError("the population must be a list, an array or an integer")
    array = None if _is_number(a) else asarray(a)
    if array is not None and array.ndim > 1:
        return array[choice(len(array), size, replace, p)]
    items, kind = (range(a), int) if array is None else (array._flat(), array.dtype)
    _check(len(items) > 0, "ValueError", "the population is empty")
    shape, weights = () if size is None else _shape(size), None if p is None else list(p)
    _check(p is None or abs(sum(weights) - 1) < 2e-8, "ValueError", "the probabilities do not sum to 1")
    if replace or not shape:
        return _made(_random.choices(items, weights, k=_size(shape)), shape, kind)
    if p is None:
        return ndarray(_random.sample(items, _size(shape)), shape, kind)
    drawn = []
    for _ in range(_size(shape)):
        index = _random.choices(range(len(items)), weights)[0]
        drawn.append(items[index])
        weights[index] = 0
    return ndarray(drawn, shape, kind)


def shuffle(x):
    if not isinstance(x, ndarray):
        _random.shuffle(x)
    elif x.ndim == 1 and x._places is None:
        _random.shuffle(x._items)
    else:
        x[:] = x[permutation(len(x))]


def permutation(x):
    result = ndarray(list(range(x)), (x,), int) if _is_number(x) else asarray(x).copy()
    shuffle(result)
    return result


random_sample = ranf = sample = random


class _Source:
    def __init__(self, seed=None):
        pass

    def __getattr__(self, name):
        _refuse(
            "the draw `" + name + "` is not supported, or has no exact, finite law",
            "draw from a table of values with `choice(values, p=probabilities)`",
        )

    def random(self, size=None):
        return random(size)

    def uniform(self, low=0.0, high=1.0, size=None):
        return uniform(low, high, size)

    def binomial(self, n, p, size=None):
        return binomial(n, p, size)

    def geometric(self, p, size=None):
        return geometric(p, size)

    def negative_binomial(self, n, p, size=None):
        return negative_binomial(n, p, size)

    def hypergeometric(self, ngood, nbad, nsample, size=None):
        return hypergeometric(ngood, nbad, nsample, size)

    def normal(self, loc=0.0, scale=1.0, size=None):
        return normal(loc, scale, size)

    def exponential(self, scale=1.0, size=None):
        return exponential(scale, size)

    def poisson(self, lam=1.0, size=None):
        return poisson(lam, size)

    def multinomial(self, n, pvals, size=None):
        return multinomial(n, pvals, size)

    def choice(self, a, size=None, replace=True, p=None):
        return choice(a, size, replace, p)

    def shuffle(self, x):
        shuffle(x)

    def permutation(self, x):
        return permutation(x)


class Generator(_Source):
    def integers(self, low, high=None, size=None, dtype=int, endpoint=False):
        low, high = (0, low) if high is None else (low, high)
        return randint(low, high + 1 if endpoint else high, size, dtype)


class RandomState(_Source):
    def seed(self, seed=None):
        pass

    def rand(self, *shape):
        return rand(*shape)

    def randint(self, low, high=None, size=None, dtype=int):
        return randint(low, high, size, dtype)

    def random_sample(self, size=None):
        return random(size)


def default_rng(seed=None):
    return Generator()


def PCG64(seed=None):
    return None
