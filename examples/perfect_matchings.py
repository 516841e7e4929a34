"""Number of perfect matchings of a bipartite graph: the permanent of its 0/1 matrix."""

from foregone import each


def play(matrix=((1, 1, 0), (1, 1, 1), (0, 1, 1))):
    size = len(matrix)
    last_row = [max([r for r in range(size) if matrix[r][c]], default=-1) for c in range(size)]
    free = set(range(size))
    for r in range(size):
        free.remove(each([c for c in free if matrix[r][c]]))
        if any(last_row[c] <= r for c in free):
            return 0
    return 1
