"""Samples that are made into sets. Some results depend only on how many members two of them share."""
import random


def _ticket(size=2, numbers=4):
    return set(random.sample(range(numbers), size))


def fixed_ticket():
    return len({1, 3, 9, "x"} & _ticket(3, 5))


def two_tickets():
    return len(_ticket().intersection(sorted(random.sample([0, 1, 2, 3], 3))))


def asked_twice():
    mine, drawn = _ticket(), _ticket()
    return "jackpot" if mine == drawn else "prize" if drawn & mine else "blank"


def one_draw_for_two_tickets():
    drawn = _ticket()
    return [len(_ticket() & drawn), len(drawn & _ticket())]


def all_three_pairs():
    a, b, c = _ticket(), _ticket(), _ticket()
    return [len(a & b), len(b & c), len(a & c)]


def two_fixed_tickets():
    drawn = _ticket()
    return [len(drawn & {0, 1}), len(drawn & {1, 2})]


def different_populations():
    return len(_ticket(2, 3) & _ticket(2, 5))


def with_itself():
    numbers = random.sample(range(4), 2)
    return len(set(numbers) & set(numbers)) + len(_ticket() & {0})


def repeated_items():
    return len(set(random.sample([1, 1, 2, 3], 2)) & {1, 2})


def the_shared_members():
    return sum(_ticket() & _ticket())


def a_member_and_the_overlap():
    numbers = random.sample(range(4), 2)
    return 10 * len(set(numbers) & {0, 1}) + numbers[0]


def sizes_that_differ():
    return int(_ticket(2, 3) == _ticket(3, 3)) + int({0, 1} != _ticket(2, 3))
