"""Two-player Pig: roll a die to build up a stake, or hold to bank it. A 1 loses the stake and the turn."""

from random import randint

from foregone import choose


def play(goal=100):
    mine, theirs, stake, player = 0, 0, 0, 0
    while mine + stake < goal:
        if stake > 0 and choose(player, ["roll", "hold"]) == "hold":
            mine, theirs, stake, player = theirs, mine + stake, 0, 1 - player
            continue
        roll = randint(1, 6)
        if roll == 1:
            mine, theirs, stake, player = theirs, mine, 0, 1 - player
        else:
            stake += roll
    return player
