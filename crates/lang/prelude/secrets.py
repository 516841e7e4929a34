"""`secrets`."""

import random


def choice(seq):
    return random.choice(seq)


def randbelow(exclusive_upper_bound):
    return random.randrange(exclusive_upper_bound)


def randbits(k):
    return random.getrandbits(k)


class SystemRandom(random.Random):
    pass
