"""Knock down two neighbouring pins of a row. Whoever cannot move loses."""

from foregone import impartial


@impartial
def row(n=5000):
    for left in range(n - 1):
        yield row(left) + row(n - 2 - left)
