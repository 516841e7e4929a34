"""grid_walk with its position in a list."""

import random


def play(r=20):
    position, steps = [0, 0], 0
    while max(abs(c) for c in position) < r:
        position[random.randrange(2)] += random.choice([-1, 1])
        steps += 1
    return steps
