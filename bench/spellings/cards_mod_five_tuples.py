"""cards_mod_five as a recursion on tuples of counts."""

from foregone import choose

PLAYERS = ("Alice", "Bob")


def held(hand):
    return [value for value in range(1, 5) if hand[value] > 0]


def winner(turn, mine, theirs):
    a, b = choose(PLAYERS[turn], [(a, b) for a in held(mine) for b in held(theirs)])
    mine = tuple(count - (value == a) + (value == (a + b) % 5) for value, count in enumerate(mine))
    return winner(1 - turn, theirs, mine) if any(mine[1:]) else PLAYERS[turn]


def play(alice=(0, 0, 0, 1, 0, 0, 0, 0), bob=(0, 0, 0, 0, 4, 0, 0, 0)):
    mine, theirs = (tuple(cards.count(value) for value in range(5)) for cards in (alice, bob))
    return winner(0, mine, theirs)
