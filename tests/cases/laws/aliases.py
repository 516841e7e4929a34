"""Top-level statements that change the data of a play without naming it."""
import collections
import functools
import heapq
import itertools
import random

import numpy as np

SLICED = np.zeros(4, dtype=int)
_front = SLICED[:2]
_front[0] = 2

TURNED = np.zeros((2, 2), dtype=int)
TURNED.T[0] = 1
TURNED.ravel()[1] = 3

BY_COLUMN = np.zeros((2, 2), dtype=int)
_column = BY_COLUMN[:, 1]
_column[0] = 4

BY_ROW = np.zeros((2, 2), dtype=int)
_row = BY_ROW[0]
_row[1] = 5

_WHOLE = np.zeros((2, 2), dtype=int)
ROW = _WHOLE[0]
_WHOLE[0, 1] = 6

MAPPED = [0]
list(map(MAPPED.append, [1, 2]))

NEIGHBOURS = collections.defaultdict(list)
for _node in (1, 2):
    NEIGHBOURS[_node].append(0)

_numbers = iter([1, 2, 3])
_head = list(itertools.islice(_numbers, 1))
REST = list(_numbers)

HEAP = [1]
_push = functools.partial(heapq.heappush, HEAP)
_push(2)


def through_a_slice():
    return int(SLICED[random.randint(0, 1)])


def through_other_views():
    return int(TURNED[0, random.randint(0, 1)])


def through_a_column():
    return int(BY_COLUMN[0, random.randint(0, 1)])


def through_a_row():
    return int(BY_ROW[0, random.randint(0, 1)])


def seen_through_a_row():
    return int(ROW[random.randint(0, 1)])


def through_map():
    return random.choice(MAPPED)


def keys_made_by_lookups():
    return random.choice(list(NEIGHBOURS))


def what_an_iterator_has_left():
    return random.choice(REST)


def through_partial():
    return random.choice(HEAP)
