"""Add one of the opponent's non-zero cards to one of your own, modulo 5. A hand of zeros wins.

Positions can repeat, so best play may go on for ever: a draw.
"""

from foregone import choose

PLAYERS = ("Alice", "Bob")


def counts(cards):
    return [cards.count(value) for value in range(5)]


def play(alice=(0, 0, 0, 1, 0, 0, 0, 0), bob=(0, 0, 0, 0, 4, 0, 0, 0), first=0):
    hands = [counts(alice), counts(bob)]
    turn = first
    while True:
        for side in range(2):
            if sum(hands[side][1:]) == 0:
                return PLAYERS[side]
        mine, theirs = hands[turn], hands[1 - turn]
        moves = [(a, b) for a in range(1, 5) if mine[a] for b in range(1, 5) if theirs[b]]
        a, b = choose(PLAYERS[turn], moves)
        mine[a] -= 1
        mine[(a + b) % 5] += 1
        turn = 1 - turn
