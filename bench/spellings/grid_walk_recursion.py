"""grid_walk as a recursion, with `random()` and comparisons."""

from random import random


def walk(x, y, r):
    if r in (abs(x), abs(y)):
        return 0
    u = random()
    if u < 0.25:
        return 1 + walk(x + 1, y, r)
    if u < 0.5:
        return 1 + walk(x - 1, y, r)
    return 1 + walk(x, y + (1 if u < 0.75 else -1), r)


def play(r=20):
    return walk(0, 0, r)
