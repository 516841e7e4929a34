"""Connect Four on a small board. Each column takes height + 1 bits, the top one always clear."""

from foregone import choose


def four_in_line(stones, height):
    for step in (1, height, height + 1, height + 2):
        twos = stones & (stones >> step)
        if twos & (twos >> 2 * step):
            return True
    return False


def play(width=5, height=4):
    mine, filled, player = 0, 0, 0
    centre_first = sorted(range(width), key=lambda c: abs(2 * c - width + 1))
    for _ in range(width * height):
        columns = [c for c in centre_first if not filled & (1 << (c * (height + 1) + height - 1))]
        bottom = 1 << (choose(player, columns) * (height + 1))
        stone = (filled + bottom) & ~filled
        if four_in_line(mine | stone, height):
            return player
        mine, filled, player = filled ^ mine, filled | stone, 1 - player
    return None
