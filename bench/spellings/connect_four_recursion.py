"""connect_four as a recursion, which chooses among the free cells."""

from foregone import choose


def wins(stones, height):
    for step in [1, height, height + 1, height + 2]:
        pairs = stones & (stones // 2**step)
        if pairs & (pairs // 4**step) != 0:
            return True
    return False


def play(width=5, height=4):
    columns = sorted(range(width), key=lambda c: abs(2 * c - width + 1))
    masks = [(2**height - 1) << (c * (height + 1)) for c in columns]
    bottom = sum(1 << (c * (height + 1)) for c in columns)

    def winner(player, mine, theirs):
        free = (mine | theirs) + bottom
        cells = [free & mask for mask in masks if free & mask]
        if not cells:
            return None
        mine |= choose(player, cells)
        return player if wins(mine, height) else winner(1 - player, theirs, mine)

    return winner(0, 0, 0)
