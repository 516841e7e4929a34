"""Expected steps of a random walk from the centre of a square to its edge."""

from random import choice


def play(r=20):
    x, y, steps = 0, 0, 0
    while abs(x) < r and abs(y) < r:
        dx, dy = choice([(1, 0), (-1, 0), (0, 1), (0, -1)])
        x, y = x + dx, y + dy
        steps += 1
    return steps
