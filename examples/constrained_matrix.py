"""Number of 0/1 matrices with the given row and column sums."""

from itertools import combinations

from foregone import each


def play(rows=(3, 3, 3, 3, 3, 3, 3, 3), columns=(3, 3, 3, 3, 3, 3, 3, 3)):
    needed = list(columns)
    for ones in rows:
        open_columns = [c for c in range(len(needed)) if needed[c] > 0]
        for c in each(combinations(open_columns, ones)):
            needed[c] -= 1
    return 0 if any(needed) else 1
