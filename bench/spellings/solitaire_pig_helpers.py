"""solitaire_pig with a helper for a turn."""

import random

from foregone import minimize


def turn(needed):
    stake = 0
    while True:
        roll = random.randrange(6) + 1
        if roll == 1:
            return 0
        stake += roll
        if stake >= needed or minimize([False, True]):
            return stake


def play(goal=100):
    banked = turns = 0
    while banked < goal:
        banked += turn(goal - banked)
        turns += 1
    return turns
