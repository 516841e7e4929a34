"""Loops that change or draw for each item of a list. Only some of them are the same in any order."""
import random

from foregone import require


def _crowd():
    xs = [2, 0, 1] + [3] * 15
    xs.append(random.randint(0, 2))
    return xs


def new_values():
    xs = _crowd()
    for _ in range(2):
        xs = [random.randint(0, 2) if x == 1 else x for x in xs]
    return [xs.count(0), xs.count(1)]


def the_old_list_is_read_later():
    xs = _crowd()
    for _ in range(2):
        old, xs = xs, [random.randint(0, 1) if x == 1 else x for x in xs]
    return [old[2], xs.count(0)]


def changed_in_place_through_an_alias():
    xs = _crowd()
    same = xs
    for i in range(len(xs)):
        if xs[i] < 2:
            xs[i] = random.randint(0, 1) + min(same)
    return sum(xs)


def each_sees_the_list_so_far():
    ys = []
    for x in _crowd():
        ys.append(x if x > 1 else random.randint(0, 1) + len(ys))
    return sum(ys)


def grows_while_it_is_scanned():
    xs = _crowd()
    for x in xs:
        if x == 1 and len(xs) < 21:
            xs.append(random.randint(0, 1))
    return [len(xs), sum(xs)]


def required_before_an_early_exit():
    for x in _crowd():
        if x == 2:
            return 1
        require(x != 0 or random.random() < 0.5)
    return 0


def drawn_place_of_a_list_that_is_then_sorted():
    xs = _crowd()
    i = random.randrange(len(xs))
    xs.sort()
    return xs[i]


def two_drawn_places():
    xs = _crowd()
    i, j = random.randrange(len(xs)), random.randrange(len(xs))
    xs[i] += 1
    xs[j] += 1
    return max(xs)


def counts_that_are_sorted_and_read_by_parity():
    xs = _crowd()
    xs[random.randrange(len(xs))] += 3
    return [x % 2 for x in sorted(xs)[-2:]]


def counts_that_stop_but_are_returned():
    xs = _crowd()
    xs[random.randrange(len(xs))] += 3
    return xs if max(xs) > 5 else []


_FIXED = [3, 1, 2] * 30


def a_constant_or_a_list_that_is_reduced():
    ys = _crowd()
    xs = _FIXED if random.random() < 0.5 else ys
    ys.append(random.randint(5, 6))
    return [xs[random.randrange(3)] > 1, _FIXED[random.randrange(2)]]


def a_card_without_a_value():
    deck = ["a", "b", "c", "d", "a", "b"]
    random.shuffle(deck)
    try:
        return {"a": 1, "b": 1, "c": 1}[deck.pop()] + (deck.pop() == "a")
    except KeyError:
        return 7


def an_index_that_is_read_before_its_loop_counts():
    limits, i, rounds = [random.randint(1, 2), 3, 3, 0, 0] * 4, 0, -1
    while limits[i] > (rounds := rounds + 1):
        i += 1
    return i
