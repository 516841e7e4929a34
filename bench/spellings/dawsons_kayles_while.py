"""dawsons_kayles with a `while` loop, and the parts in a list."""

from foregone import impartial


@impartial
def row(n=5000):
    sides = [0, n - 2]
    while sides[1] >= 0:
        yield sum(row(pins) for pins in sides)
        sides[0] += 1
        sides[1] -= 1
