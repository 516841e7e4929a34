"""Dicts filled in an order that is drawn. Some results depend on that order, or on the keys, and some do not."""
import random
from collections import Counter, OrderedDict, defaultdict


def _counts():
    counts = {}
    for _ in range(4):
        face = random.randint(1, 3)
        counts[face] = counts.get(face, 0) + 1
    return counts


def _counter():
    counts = Counter()
    for _ in range(4):
        counts[random.choice("abc")] += 1
    return counts


def highest_count():
    return max(_counts().values())


def shape():
    return sorted(_counter().values())


def pairs_by_a_loop():
    pairs = 0
    for face, count in _counts().items():
        if count == 2:
            pairs += 1
    return pairs


def weighted_by_keys():
    return sum(face * count * count for face, count in _counts().items())


def sorted_items():
    return str(sorted(_counts().items()))


def commonest_count():
    return _counter().most_common(1)[0][1]


def commonest_key():
    return _counter().most_common(1)[0][0]


def commonest_key_is_none():
    counts = Counter()
    for _ in range(3):
        counts[random.choice([None, 1])] += 1
    return int(counts.most_common(1)[0][0] is None)


def key_of_highest_count():
    counts = _counts()
    return max(counts, key=counts.get)


def first_key():
    return next(iter(_counts()))


def first_value():
    return next(iter(_counts().values()))


def last_value():
    return list(_counter().values())[-1]


def values_in_order():
    return list(_counts().values())


def first_to_pass():
    for count in _counts().values():
        if count != 1 or random.randint(0, 1):
            return count
    return 0


def horner():
    total = 0
    for count in _counts().values():
        total = 5 * total + count
    return total


def keys_beside_values():
    counts = _counts()
    return sum(key * value for key, value in zip(counts, counts.values()))


def drawn_by_weight():
    counts = _counts()
    return random.choices(list(counts), list(counts.values()))[0]


def drawn_key():
    counts = _counts()
    return counts[random.choice(list(counts))]


def popped():
    return _counts().popitem()[1]


def copied():
    counts = _counts()
    other = counts.copy()
    other[random.randint(1, 3)] = 9
    return sum(other.values()) + 100 * len(counts)


def copied_in_order():
    return list(_counts().copy().values())


def printed():
    return str(_counts())


def as_keywords():
    options = {}
    for _ in range(2):
        options[random.choice("ab")] = 1
    return "".join(options)


def toggled():
    on = {}
    for _ in range(5):
        key = random.randrange(3)
        if key in on:
            del on[key]
        else:
            on[key] = True
    return len(on)


def an_earlier_key_again():
    counts = defaultdict(int)
    first = random.randrange(3)
    counts[first] += 1
    for _ in range(3):
        counts[random.randrange(3)] += 1
    return counts[first]


def a_fixed_key():
    return _counts().get(2, 0)


def two_sources():
    counts = defaultdict(int)
    for sides in (2, 3, 2, 3):
        counts[random.randrange(sides)] += 1
    return len(counts)


def two_dicts_of_one_draw():
    early, late = {}, {}
    for turn in range(4):
        key = random.randrange(3)
        early.setdefault(key, turn)
        late[key] = turn
    return sum(late.values()) - sum(early.values())


def lists_as_values():
    groups = defaultdict(list)
    for person in range(4):
        groups[random.randrange(3)].append(person)
    return sum(group[-1] * len(group) for group in groups.values())


def least_recent():
    cache = OrderedDict()
    for _ in range(4):
        page = random.randrange(3)
        cache[page] = 0
        cache.move_to_end(page)
    return cache.popitem(last=False)[0]


def changed_during_the_loop():
    counts = _counts()
    try:
        for face in counts:
            if face == 2:
                del counts[face]
    except RuntimeError:
        return -1
    return len(counts)


def a_list_counted_afterwards():
    rolls = [random.randrange(3) for _ in range(7)]
    return max(Counter(rolls).values())


def _squares(keys):
    table = {}
    for number in keys:
        table[number, str(number)] = number * number
    return table


def a_long_table():
    table = _squares(range(-40, 100, 3))
    del table[2, "2"]
    table[None] = 1
    number = random.randint(-2, 8)
    return table.get((number, str(number)), -1) + table[5.0, "5"] + table[None]


def a_long_table_built_later():
    first = random.randrange(2)
    table = _squares(range(first, 600, 2))
    number = random.randint(510, 513) + random.randrange(2)
    return table.get((number, str(number)), -1)


def a_long_set():
    members = {(number * 37 % 101, "x") for number in range(60)} | set(range(100, 200, 3)) | {"word", None}
    members.discard(103)
    number = random.randint(98, 107)
    return str((len(members), number in members, (number - 98, "x") in members, None in members))
