"""Each public function is called with 0, 1 and 2, here and in CPython."""
import numpy as np


def arithmetic(k):
    a = np.array([1, 2, k])
    b = a * 2 + np.arange(3)
    b -= 1
    return b, a / 4, 10 - a, a**2 % 3, -a, abs(a - 2), np.maximum(a, 1), a @ a, np.sign(a - 1)


def masks(k):
    a = np.array([3, k, 1, 2])
    high = a > 1
    a[a == 1] = 7
    return high, a[high], ~high & (a > 0), high + high, high.sum(), np.where(high, a, 0), np.count_nonzero(a), np.isin(a, [0, 7]), np.where(a == 7)[0]


def reductions(k):
    a = np.array([[1, k, 3], [4, 0, k]])
    return a.sum(), a.sum(axis=0), a.max(axis=1), a.mean(), np.argmax(a), a.any(), np.all(a, axis=1), a.cumsum(), np.prod(a + 1), np.var(a), np.median(a)


def views(k):
    grid = np.zeros((3, 3), dtype=int)
    row, column = grid[k], grid[:, 1]
    row[0] = 5.9
    column += 1
    grid[1:, 2] = [8, 9]
    copy = grid[[0, 2]]
    copy[0, 0] = -1
    return grid, row, grid.T[0], np.diag(grid), np.fliplr(grid)[0], grid.reshape(-1)[::4], copy, grid[[0, 1], [1, k]], grid.shape


def ordering(k):
    a = np.array([2, k, 1, 2])
    values, counts = np.unique(a, return_counts=True)
    ordered = np.sort(a)
    return values, counts, ordered[::-1], np.diff(ordered), np.bincount(a), np.argsort(a, kind="stable"), np.roll(a, k), np.searchsorted(ordered, k)


def building(k):
    a = np.append(np.ones(2), k)
    return a, np.concatenate([[k], [1, 2]]), np.repeat([1, k], 2), np.tile([k, 1], 2), np.delete(np.arange(4), k), np.full(2, k), a.astype(int), np.arange(1, 2, 0.5), np.vstack([a, a * 2])


def broadcasting(k):
    column, row = np.arange(3).reshape(3, 1), np.array([k, 1])
    return column + row, row[:, None] == row, np.array_equal(row, [1, 1]), k in row, len(column), np.array(["a", "b"]) == "ab"[k % 2]
