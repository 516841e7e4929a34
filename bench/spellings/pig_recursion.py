"""pig as a recursion."""

from random import randrange

from foregone import choose


def winner(player, mine, theirs, stake, goal):
    if mine + stake >= goal:
        return player
    if stake == 0 or choose(player, ["roll", "hold"]) == "roll":
        pips = 1 + randrange(6)
        if pips > 1:
            return winner(player, mine, theirs, stake + pips, goal)
        stake = 0
    return winner(player ^ 1, theirs, mine + stake, 0, goal)


def play(goal=100):
    return winner(0, 0, 0, 0, goal)
