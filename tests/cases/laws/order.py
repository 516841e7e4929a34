"""Results that depend on the order of a list, although nothing indexes it."""
import random
from dataclasses import dataclass, field


def returned_list():
    flips = []
    for _ in range(7):
        flips.append(random.randint(0, 1))
    return flips


def returned_list_of_any_length():
    rolls = []
    while sum(rolls) < 4:
        rolls.append(random.randint(1, 2))
    return rolls


def returned_copy():
    rolls = [random.randint(0, 1) for _ in range(random.randint(3, 4))]
    return [roll + 1 for roll in rolls]


class _Card:
    def __init__(self, rank, suit):
        self.rank, self.suit = rank, suit

    def __lt__(self, other):
        return self.rank < other.rank

    def __add__(self, other):
        return _Card(self.rank + other.rank, self.suit + other.suit)


def _hand():
    cards = [_Card(1, "a"), _Card(1, "b"), _Card(0, "c")]
    random.shuffle(cards)
    return cards


def highest_of_a_tie():
    return max(_hand()).suit


def sorted_with_a_tie():
    return "".join(card.suit for card in sorted(_hand()))


def sorted_in_place_with_a_tie():
    cards = _hand()
    cards.sort()
    return cards[-1].suit


def sum_that_does_not_commute():
    return sum(_hand(), _Card(0, "")).suit


@dataclass(frozen=True, order=True)
class _Ranked:
    rank: int
    suit: str = field(compare=False)


def first_of_equal_members():
    cards = [_Ranked(1, "a"), _Ranked(1, "b")]
    random.shuffle(cards)
    return min(set(cards)).suit


def early_exit_before_a_fault():
    xs = [2]
    for _ in range(random.randint(8, 9)):
        xs.append(random.choice([1, 3]))
    return any(10 // (x - 1) > 0 for x in xs)


def exception_before_an_early_exit():
    xs = [2, 1]
    for _ in range(random.randint(8, 9)):
        xs.append(random.choice([1, 3]))
    try:
        return any(10 // (x - 2) < 0 for x in xs)
    except ZeroDivisionError:
        return 7
