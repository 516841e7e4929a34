import itertools
import random
odds, wins = itertools.cycle([0.2, 0.9]), 0
for _ in range(10000):
    wins += random.random() < next(odds)
print(wins / 10000)
