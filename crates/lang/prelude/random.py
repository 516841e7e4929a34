"""`random`: every draw is a branch of the play."""

from _chance import _CHANCE, _between, _is_listed, _listed, _one_of, _shuffled, _weighted
from _engine import (
    _all_distinct,
    _approximate,
    _check,
    _count,
    _get,
    _known,
    _lazy_draw,
    _len,
    _refuse,
    _set,
    _simulating,
    _type,
)
from _numbers import _as_index
from _samples import _lazy_sample
from _stand_ins import _Deferred, _Drawn
from _uniform import _uniform


def seed(a=None, version=2):
    pass


def random():
    return _uniform()


def uniform(a, b):
    return a + (b - a) * _uniform()


def randrange(start, stop=None, step=1):
    if not (_known(step) and step == 1):
        numbers = range(start, stop, step)
        _check(len(numbers) > 0, "ValueError", "the range to draw from is empty")
        return choice(numbers)
    low, high = (0, _as_index(start)) if stop is None else (_as_index(start), _as_index(stop))
    _check(low < high, "ValueError", "the range to draw from is empty")
    draw = _lazy_draw(_Drawn, _Deferred) if _known((low, high)) else None
    return _between(low, high) if draw is None else draw._of((low, high), high - low)


def randint(a, b):
    return randrange(a, b + 1)


def getrandbits(k):
    return _between(0, 1 << k)


def choice(seq):
    _check(len(seq) > 0, "IndexError", "cannot choose from an empty sequence")
    if _type(seq) is str and not _simulating():
        seq = tuple(seq)
    if _type(seq) is range and _known(seq.step) and seq.step == 1:
        return randrange(seq.start, seq.stop)
    draw = _lazy_draw(_Drawn, _Deferred) if _all_distinct(seq) else None
    if draw is not None:
        return draw._of((seq, None), len(seq))
    listed = _type(seq) is range or _is_listed(seq)
    return _one_of(_CHANCE, seq) if listed and not _simulating() else seq[_between(0, len(seq))]


def choices(population, weights=None, *, cum_weights=None, k=1):
    if cum_weights is not None:
        totals = [0, *cum_weights]
        weights = [totals[index + 1] - totals[index] for index in _count(0, _len(totals) - 1, 1)]
    if weights is None:
        return [choice(population) for _ in range(k)]
    population, weights = _listed(population), _listed(weights)
    _check(_len(population) == _len(weights), "ValueError", "the number of weights does not match the population")
    return [_weighted(population, weights) for _ in range(k)]


def shuffle(x):
    places = _shuffled(x, len(x))
    for index in _count(0, _len(places), 1, 0):
        if _type(x) is list:
            _set(x, index, _get(places, index))
        else:
            x[index] = places[index]


def sample(population, k, *, counts=None):
    if isinstance(population, (set, frozenset, dict)):
        raise TypeError("the population must be a sequence; for a set or a dict, use sorted()")
    if counts is not None:
        population = [item for item, count in zip(population, counts, strict=True) for _ in range(count)]
    _check(0 <= k <= len(population), "ValueError", "the sample is negative or larger than the population")
    lazy = _lazy_sample(population, k)
    return _shuffled(population, k) if lazy is None else lazy


def binomialvariate(n=1, p=0.5):
    _check(n >= 0 and 0 <= p <= 1, "ValueError", "n must not be negative, and p must be from 0 to 1")
    return sum(random() < p for _ in range(n))


def _no_finite_law():
    if not _simulating():
        _refuse(
            "this draw has no exact, finite law",
            "draw from a table with `random.choices(values, weights)`, or use `foregone simulate`",
        )


def expovariate(lambd=1.0):
    _no_finite_law()
    return -_approximate("log", 1 - random()) / lambd


def gauss(mu=0.0, sigma=1.0):
    """By Box and Muller's transform."""
    _no_finite_law()
    angle = 2 * _approximate("acos", -1) * random()
    return mu + sigma * _approximate("sqrt", 2 * expovariate()) * _approximate("cos", angle)


def normalvariate(mu=0.0, sigma=1.0):
    return gauss(mu, sigma)


class Random:
    def __init__(self, x=None):
        pass

    def seed(self, a=None, version=2):
        pass

    def random(self):
        return random()

    def uniform(self, a, b):
        return uniform(a, b)

    def randrange(self, start, stop=None, step=1):
        return randrange(start, stop, step)

    def randint(self, a, b):
        return randint(a, b)

    def getrandbits(self, k):
        return getrandbits(k)

    def choice(self, seq):
        return choice(seq)

    def choices(self, population, weights=None, *, cum_weights=None, k=1):
        return choices(population, weights, cum_weights=cum_weights, k=k)

    def shuffle(self, x):
        shuffle(x)

    def sample(self, population, k, *, counts=None):
        return sample(population, k, counts=counts)

    def binomialvariate(self, n=1, p=0.5):
        return binomialvariate(n, p)

    def expovariate(self, lambd=1.0):
        return expovariate(lambd)

    def gauss(self, mu=0.0, sigma=1.0):
        return gauss(mu, sigma)


class SystemRandom(Random):
    pass
