# Only one deck is shuffled in each trial, so the other keeps the order that an earlier trial gave it.
import random
decks = [[0, 1, 2] for _ in range(2)]
hits = 0
for _ in range(10000):
    random.shuffle(random.choice(decks))
    hits += decks[0][0] == 0
print(hits / 10000)
