"""pig with the scores in a list, and a loop for a turn."""

import random

from foregone import choose


def play(goal=100):
    scores, player = [0, 0], 0
    while True:
        stake = 0
        while True:
            roll = random.randint(1, 6)
            if roll == 1:
                break
            stake += roll
            if scores[player] + stake >= goal:
                return player
            if choose(player, [False, True]):
                scores[player] += stake
                break
        player = (player + 1) % 2
