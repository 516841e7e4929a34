"""game_tree where the players pick from a list of the children."""

from foregone import maximize, minimize


def mix(number):
    number = (number * 2862933555777941757) & (2**62 - 1)
    return number ^ (number >> 29)


def play(depth=11, branching=10, seed=1):
    node, level = seed, 0
    while level < depth:
        children = [mix(node + step) for step in range(1, branching + 1)]
        node = minimize(children) if level & 1 else maximize(children)
        level += 1
    return mix(node + 1) >> 32
