"""What the differential test and the fuzzers have found, made small."""
import enum
import functools
import math
import random


def lowest_word():
    return abs(random.randint(0, 1) - 2**63) % 9


def no_overflow_to_catch():
    try:
        return len(range(2**70 + random.randint(0, 1))) > 0
    except Exception:
        return False


def a_minimum_is_a_tally():
    score = 0
    while random.randrange(3):
        least = math.inf
        for _ in range(random.randint(1, 2)):
            least = min(least, random.randint(0, 3))
        score += least
    return score


def a_minimum_that_stays_infinite():
    least = math.inf
    for _ in range(random.randint(0, 1)):
        least = min(least, 3)
    return random.randint(0, 1) + least > 100


def twice(function):
    @functools.wraps(function)
    def wrapper(*values):
        return 2 * function(*values)

    return wrapper


@twice
def doubled(v):
    return v % 3


class Clamped:
    def __get__(self, owner, cls):
        return owner.raw

    def __set__(self, owner, value):
        owner.raw = min(value, 4)


class Gauge:
    level = Clamped()


class Vector:
    def __init__(self, x):
        self.x = x

    def __sub__(self, other):
        return Vector(self.x - other.x)

    def __rmul__(self, times):
        return Vector(times * self.x)

    def __lt__(self, other):
        return self.x < other.x


def size(thing):
    return thing if isinstance(thing, int) else len(thing)


def trial():
    gauge, total = Gauge(), doubled(1)
    gauge.level = random.randint(3, 6)
    total += gauge.level
    return total + max(Vector(1), 2 * Vector(3) - Vector(1)).x


def through_descriptors_and_operators(runs=10):
    total = 0
    for _ in range(runs):
        total = total + trial()
    return total / runs


def a_sum_holds_numbers(runs=10):
    return sum(size(random.choice(["ab", 5])) for _ in range(runs)) / runs


class Level(enum.IntEnum):
    LOW = 1
    HIGH = 2


def operators_of_an_int_enum():
    level = random.choice(list(Level))
    return ~level + (1 << level) + (level & 2) + 7 % level + abs(level)


def lazy_calls_in_output():
    seen = []

    def note(v):
        seen.append(v)
        return v

    def notes():
        yield note(4)

    print(sum(map(note, range(random.randint(1, 2)))))
    print(list(enumerate(notes())))
    later = filter(note, (5, 6))
    print(len(list(later)))
    print(list(map(seen.append, (7, 8))))
    rest = iter((0, 0, 10))
    print(list(zip((1, 2), rest)))
    return len(seen) + next(rest)
