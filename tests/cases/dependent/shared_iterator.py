import random

chances = iter([0.1, 0.9] * 5000)
wins = 0
for _ in range(10_000):
    for chance, _turn in zip(chances, range(1)):
        wins += random.random() < chance
print(wins / 10_000)
