"""solitaire_pig as a recursion."""

from random import choice

from foregone import minimize


def more_turns(needed, stake):
    if stake >= needed:
        return 0
    if stake and minimize(("roll", "hold")) != "roll":
        return 1 + more_turns(needed - stake, 0)
    roll = choice([1, 2, 3, 4, 5, 6])
    return 1 + more_turns(needed, 0) if roll == 1 else more_turns(needed, stake + roll)


def play(goal=100):
    return 1 + more_turns(goal, 0)
