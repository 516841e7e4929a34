"""A user's second module, with names that its importer has too."""

import random

SIDES = 4


def roll():
    return random.randint(1, SIDES)
