"""Models that need a reduction, and near misses that it must leave alone."""
import functools
import random

import numpy as np

from foregone import maximize

RANKS = "A23456789TJQK"


def rare_draw():
    """A quadrillion options, in two intervals."""
    return random.randrange(10**15) < 12345


def interval_and_value():
    """The draw is compared, but also returned."""
    draw = random.randint(1, 20)
    return draw if draw > 15 else 0


def two_aces():
    deck = [(rank, suit) for rank in RANKS for suit in "CDHS"]
    random.shuffle(deck)
    hand = [deck.pop() for _ in range(5)]
    return sum(1 for rank, suit in hand if rank == "A") >= 2


def first_ace_by_name():
    deck = [rank + suit for rank in RANKS for suit in "CDHS"]
    random.shuffle(deck)
    turned = 1
    while deck.pop()[0] != "A":
        turned += 1
    return turned


def rank_or_suit():
    """Ranks and suits are both told apart, if only in different places."""
    deck = list(range(52))
    random.shuffle(deck)
    return deck[0] % 13 == deck[1] % 13 or deck[0] // 13 == deck[1] // 13


def peek():
    """A copy by comprehension looks at every card, which would show the player their order."""
    deck = [0, 0, 1, 1]
    random.shuffle(deck)
    rest = [card for card in deck if card >= 0]
    return maximize([0, 1]) == rest[0]


def count_cards():
    """Counting the deck shows nothing of its order."""
    deck = [0, 0, 1, 1]
    random.shuffle(deck)
    right = 0
    while deck:
        right += maximize([0, int(deck.count(1) > 0)]) == deck.pop()
    return right


def heads_until_a_word():
    flips = ""
    while "HTH" not in flips:
        flips += random.choice("HT")
    return len(flips), flips.count("H")


def weighted_by_place():
    """A loop that looks like a sum, but depends on the order."""
    rolls = [random.randint(0, 1) for _ in range(8)]
    code = 0
    for roll in rolls:
        code = 2 * code + roll
    return code > 200


def first_and_set():
    """A draw that is put in a set, but also compared with a number, is no mere label."""
    seen = set()
    for _ in range(3):
        draw = random.randrange(4)
        seen.add(draw)
    return len(seen) == 3 and draw == 0


def counter_that_falls():
    """A counter that is only compared, but can come back down, must not stop."""
    level = 0
    for _ in range(10):
        level += 1 if random.random() < 0.5 else -1
    return level >= 2


def changes_of_side():
    flips = [random.choice("HT") for _ in range(60)]
    return sum(flips[i] != flips[i - 1] for i in range(1, len(flips)))


def comparisons(keys):
    if len(keys) < 2:
        return 0
    pivot = random.choice(keys)
    return len(keys) - 1 + comparisons([k for k in keys if k < pivot]) + comparisons([k for k in keys if k > pivot])


def quicksort(n=40):
    """Independent calls are solved apart, so the cost is polynomial."""
    return comparisons(list(range(n)))


def first_return_before_any_sum(m=0):
    if random.randrange(2) == 0:
        return m
    return 0 + first_return_before_any_sum(1)


@functools.cache
def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


def cached_in_play():
    """Without its cache, this would make 10**15 calls."""
    return fibonacci(random.randint(70, 72))


def compared_then_endless():
    """`heads` is compared, so it is no tally, and an endless play scores the given value alone."""
    heads = sum(random.randint(0, 1) for _ in range(8))
    while heads > 7:
        random.randint(0, 1)
    return heads


def every_coupon_twice(kinds=40):
    """Without a stop, the counts grow for ever."""
    counts, boxes = [0] * kinds, 0
    while min(counts) < 2:
        counts[random.randrange(kinds)] += 1
        boxes += 1
    return boxes


def large_urn():
    urn = [0] * 300 + [1] * 200
    return sum(urn.pop(random.randrange(len(urn))) for _ in range(100))


def all_sixes(count=12):
    dice, rolls = [0] * count, 0
    while any(die != 6 for die in dice):
        dice = [die if die == 6 else random.randint(1, 6) for die in dice]
        rolls += 1
    return rolls


def machines_up(count=30):
    up = [True] * count
    for _ in range(3):
        for machine, works in enumerate(up):
            if works and random.random() < 0.5:
                up[machine] = False
    return sum(up) ** 2


def shared_birthday(people=23):
    return len(np.unique(np.random.randint(365, size=people))) < people


def coupons_crossed_off(kinds=50):
    missing, boxes = set(range(kinds)), 0
    while missing:
        missing.discard(random.randrange(kinds))
        boxes += 1
    return boxes


def fullest_bin(balls=2):
    bins, most = [0] * 40, 0
    for _ in range(balls):
        bins[random.randrange(40)] += 1
    for count in bins:
        if count > most:
            most = count
    return most == 1


def queue_of_times(minutes=60):
    """No time is ever read."""
    waiting = []
    for minute in range(minutes):
        if random.random() < 0.5:
            waiting.append(minute)
    waiting.pop(0) if waiting else None
    return len(waiting)


def sixes_set_aside(count=12):
    rolls = 0
    while count:
        count -= (np.random.randint(1, 7, count) == 6).sum()
        rolls += 1
    return rolls


def stuck_before_an_early_exit():
    items = [2, 1]
    for _ in range(random.randint(8, 9)):
        items.append(random.choice([1, 3]))
    for item in items:
        if item == 1:
            return True
        while item == 2:
            pass
    return False


def two_clear_games_of_two_clear_points():
    won = lost = 0
    while abs(won - lost) < 2:
        mine = theirs = 0
        while abs(mine - theirs) < 2:
            if random.random() < 0.6:
                mine += 1
            else:
                theirs += 1
        if mine > theirs:
            won += 1
        else:
            lost += 1
    return won > lost
