import random
from collections import namedtuple, Counter

Card = namedtuple("Card", ["rank", "suit"])
DECK = [Card(r, s) for r in range(1, 6) for s in "SHDC"]

def kind(hand):
    c = sorted(Counter(card.rank for card in hand).values(), reverse=True)
    if c[0] == 3:
        return "trips"
    if c[0] == 2:
        return "pair"
    return "nothing"

tally = Counter()
N = 20000
for _ in range(N):
    tally[kind(random.sample(DECK, 3))] += 1
for k, v in tally.most_common():
    print(f"{k:10s} {v / N:.4f}")
