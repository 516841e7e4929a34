"""Fewest expected turns to reach the goal at Pig, playing alone."""

from random import randint

from foregone import minimize


def play(goal=100):
    banked, stake, turns = 0, 0, 1
    while banked + stake < goal:
        if stake > 0 and minimize(["roll", "hold"]) == "hold":
            banked, stake, turns = banked + stake, 0, turns + 1
            continue
        roll = randint(1, 6)
        if roll == 1:
            stake = 0
            turns += 1
        else:
            stake += roll
    return turns
