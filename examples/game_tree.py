"""Minimax value of a tree with branching**depth pseudo-random leaves: 10**11 by default."""

from foregone import maximize, minimize

MASK = 2**62 - 1


def child(node, move):
    node = ((node + move + 1) * 2862933555777941757) & MASK
    return node ^ (node >> 29)


def play(depth=11, branching=10, seed=1):
    node = seed
    for level in range(depth):
        move = maximize(range(branching)) if level % 2 == 0 else minimize(range(branching))
        node = child(node, move)
    return child(node, 0) >> 32
