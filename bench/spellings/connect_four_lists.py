"""connect_four with each player's stones, and the columns' heights, in lists."""

from foregone import choose


def has_four(stones, height):
    return any(stones & stones >> d & stones >> 2 * d & stones >> 3 * d for d in (1, height, height + 1, height + 2))


def play(width=5, height=4):
    stones, heights = [0, 0], [0] * width
    order = sorted(range(width), key=lambda c: abs(2 * c - width + 1))
    for move in range(width * height):
        player = move % 2
        column = choose(player, [c for c in order if heights[c] < height])
        stones[player] |= 1 << (column * (height + 1) + heights[column])
        heights[column] += 1
        if has_four(stones[player], height):
            return player
    return None
