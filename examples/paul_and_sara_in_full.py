"""Paul and Sara with the numbers themselves. It has far more states than the model that keeps only their parity."""

from itertools import combinations
from random import randint

from foregone import choose

PLAYERS = ("Paul", "Sara")


def play(n=7, highest=4):
    numbers = [randint(1, highest) for _ in range(n)]
    player = "Paul"
    while len(numbers) > 1:
        a, b = choose(player, combinations(sorted(numbers), 2))
        numbers.remove(a)
        numbers.remove(b)
        numbers.append(a * b if player == "Paul" else a + b)
        player = "Sara" if player == "Paul" else "Paul"
    return "Paul" if numbers[0] % 2 == 1 else "Sara"
