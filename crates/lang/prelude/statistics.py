"""`statistics`."""

from collections import Counter
from math import sqrt

from _engine import _type


class StatisticsError(ValueError):
    pass


def _listed(data, least=1):
    data = list(data)
    if len(data) < least:
        raise StatisticsError("there are too few data points")
    return data


def _ratio(total, count):
    """The mean of integers is an integer where it can be."""
    return total // count if _type(total) is int and total % count == 0 else total / count


def mean(data):
    data = _listed(data)
    return _ratio(sum(data), len(data))


def fmean(data, weights=None):
    data = _listed(data)
    if weights is None:
        return sum(data) / len(data)
    weights = list(weights)
    return sum(value * weight for value, weight in zip(data, weights, strict=True)) / sum(weights)


def median(data):
    data = sorted(_listed(data))
    middle = len(data) // 2
    return data[middle] if len(data) % 2 else (data[middle - 1] + data[middle]) / 2


def median_low(data):
    data = sorted(_listed(data))
    return data[(len(data) - 1) // 2]


def median_high(data):
    data = sorted(_listed(data))
    return data[len(data) // 2]


def multimode(data):
    counts = Counter(data)
    most = max(counts.values(), default=0)
    return [value for value, count in counts.items() if count == most]


def mode(data):
    return multimode(_listed(data))[0]


def _spread(data, lost):
    data = _listed(data, 1 + lost)
    count, total = len(data), sum(data)
    return _ratio(count * sum(value * value for value in data) - total * total, count * (count - lost))


def pvariance(data):
    return _spread(data, 0)


def variance(data):
    return _spread(data, 1)


def pstdev(data):
    return sqrt(pvariance(data))


def stdev(data):
    return sqrt(variance(data))
