"""battle_royale with its counts in a list, and a helper for a round."""

import random

DONE, WAITING, GONE = range(3)


def survivors(players):
    counts = [0, players, 0]
    while counts[WAITING]:
        counts[WAITING] -= 1
        hit = random.choices(range(3), counts)[0]
        if hit != GONE:
            counts[hit] -= 1
            counts[GONE] += 1
        counts[DONE] += 1
    return counts[DONE]


def play(n=100):
    rounds = 0
    while n != 1:
        n = survivors(n)
        rounds += 1
    return rounds
