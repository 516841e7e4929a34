"""dawsons_kayles with a helper that gives the two parts."""

from foregone import impartial


def splits(pins):
    return ((first - 1, pins - first - 1) for first in range(1, pins))


@impartial
def row(n=5000):
    yield from (row(a) + row(b) for a, b in splits(n))
