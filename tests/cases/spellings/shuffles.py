"""Shuffled lists, which must be dealt only as far as they are looked at."""
import random
from collections import Counter, deque

import numpy as np


def first_ace():
    deck = ["A"] * 4 + ["x"] * 48
    random.shuffle(deck)
    return deck.index("A") + 1


def flush_by_slice():
    deck = [suit for suit in "SHDC" for _ in range(13)]
    random.shuffle(deck)
    hand = deck[:5]
    return all(card == hand[0] for card in hand)


def from_a_deque():
    cards = [0, 1] * 26
    random.shuffle(cards)
    pile, reds = deque(cards), 0
    for _ in range(20):
        reds += pile.popleft()
    return reds


def neighbours_alike():
    row = random.sample("R" * 20 + "B" * 20, 40)
    return sum(row[i] == row[i + 1] for i in range(39))


def by_permutation():
    order = np.random.permutation([1] * 5 + [0] * 45)
    place = 0
    while order[place] == 0:
        place += 1
    return place


def two_pair_by_a_counter():
    hand = random.sample([rank + suit for rank in "23456789TJQKA" for suit in "shdc"], 5)
    return sorted(Counter(card[0] for card in hand).values()) == [1, 2, 2]
