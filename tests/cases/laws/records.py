"""Lists that a loop fills with draws, and that are then scanned. Their entries may be drawn late only in some."""
import random

BIAS = 2


def _longest(flips):
    longest = run = 1
    for place in range(1, len(flips)):
        run = run + 1 if flips[place] == flips[place - 1] else 1
        longest = max(longest, run)
    return longest


def filled_by_a_test():
    flips = []
    for _ in range(9):
        if random.randint(0, 1) == 0:
            flips.append("H")
        else:
            flips.append("T")
    return _longest(flips)


def _flip():
    return "H" if random.randrange(3) < BIAS else "T"


def filled_by_a_helper():
    return _longest([_flip() for _ in range(7)])


def last_draw_used_again():
    flips = []
    for _ in range(9):
        coin = random.randint(0, 1)
        flips.append("HT"[coin])
    return _longest(flips[:8]) + 100 * (flips[-1] == "HT"[coin])


def bias_that_changes():
    global BIAS
    BIAS = 2
    flips = [_flip() for _ in range(7)]
    BIAS = 1
    return _longest(flips + ["H"])


def weights_that_change():
    sides = ["H", "H", "T"]
    flips = [sides[random.randrange(3)] for _ in range(7)]
    sides[0] = "T"
    return _longest(flips + ["H"]) + 100 * (sides[random.randrange(2)] == "H")


def each_from_the_last():
    flips, last = [], 0
    for _ in range(9):
        last = max(last - 1, random.randint(0, 1) * 2)
        flips.append(last)
    return _longest(flips)


def counted_on_the_way():
    flips, heads = [], 0
    for _ in range(9):
        coin = random.randint(0, 1)
        heads += coin
        flips.append(1 - coin)
    return _longest(flips) * heads


def windows():
    flips = [random.choice("HT") for _ in range(9)]
    return sum(flips[start : start + 3] == ["H", "T", "H"] for start in range(len(flips)))


def windows_by_an_inner_loop():
    flips = [random.randint(0, 1) for _ in range(9)]
    return sum(all(flips[start + step] for step in range(width)) for width in (3,) for start in range(6))


def looking_back_further():
    flips = [random.randint(0, 1) for _ in range(9)]
    return sum(flips[place] * flips[place // 2] for place in range(9))


def windows_from_the_end():
    flips = [random.randint(0, 1) for _ in range(9)]
    return sum(sum(flips[start - 3 : start + 9]) ** 2 for start in range(9))


def a_table_built_after_a_draw():
    step = random.randint(1, 2)
    rows = [[(row * step + column) % 7 for column in range(20)] for row in range(20)]
    row = rows[3]
    return rows[random.randrange(4)][random.randrange(2)] + row[random.randrange(2)]


def a_table_changed_later():
    step = random.randint(1, 2)
    table = [place * step for place in range(200)]
    first = table[random.randrange(3)]
    table[random.randrange(3)] = 50
    return first + table[random.randrange(3)]


def tables_that_are_equal():
    step = random.randint(1, 2)
    tables = [[place * step for place in range(200)] for _ in range(2)]
    first, second = tables
    return int(tables[random.randrange(2)] is first) + 2 * int(random.choice([first, second]) is second)
