"""cards_mod_five with a class for a hand, and the two hands changing places."""

from itertools import product

from foregone import choose

PLAYERS = ("Alice", "Bob")


class Hand:
    def __init__(self, cards):
        self.counts = [0] * 5
        for card in cards:
            self.counts[card] += 1

    def replace(self, old, new):
        self.counts[old] -= 1
        self.counts[new] += 1

    def is_cleared(self):
        return self.counts[0] == sum(self.counts)


def play(alice=(0, 0, 0, 1, 0, 0, 0, 0), bob=(0, 0, 0, 0, 4, 0, 0, 0)):
    mine, theirs, player = Hand(alice), Hand(bob), "Alice"
    while True:
        pairs = product(range(1, 5), repeat=2)
        a, b = choose(player, [(a, b) for a, b in pairs if mine.counts[a] and theirs.counts[b]])
        mine.replace(a, (a + b) % 5)
        if mine.is_cleared():
            return player
        mine, theirs, player = theirs, mine, "Bob" if player == "Alice" else "Alice"
