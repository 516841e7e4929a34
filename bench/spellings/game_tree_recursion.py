"""game_tree as a recursion, with `%` and `//` for masks and shifts."""

from foregone import maximize, minimize


def child(node, move):
    node = (node + move + 1) * 2862933555777941757 % 2**62
    return node ^ (node // 2**29)


def value(node, left, branching, is_mine):
    if left == 0:
        return child(node, 0) // 2**32
    move = maximize(range(branching)) if is_mine else minimize(range(branching))
    return value(child(node, move), left - 1, branching, not is_mine)


def play(depth=11, branching=10, seed=1):
    return value(seed, depth, branching, True)
