"""Paul replaces two numbers by their product, then Sara two by their sum, until one is left.

Paul wins if it is odd. Each of the n numbers starts odd with probability 1/2, and only parity matters.
"""

from random import randrange

from foregone import choose

PLAYERS = ("Paul", "Sara")


def pairs(odd, even):
    return [(a, b) for a, b in [(1, 1), (1, 0), (0, 0)] if a + b <= odd and 2 - a - b <= even]


def duel(odd, n=2021):
    even = n - odd
    player = "Paul"
    while odd + even > 1:
        a, b = choose(player, pairs(odd, even))
        merged = a * b if player == "Paul" else (a + b) % 2
        odd += merged - (a + b)
        even += (1 - merged) - (2 - a - b)
        player = "Sara" if player == "Paul" else "Paul"
    return "Paul" if odd == 1 else "Sara"


def play(n=2021):
    return duel(sum(randrange(2) for _ in range(n)), n)
