"""Whole programs in the shapes that the reductions of the state look for, and near misses of each.

`{a|b}` is one of its parts, and may be nested. A name in capitals is one of its spellings below, the last few of which
are what should prevent the reduction.
"""

import re

# fmt: off
SPELLINGS = {
    "DRAW": [
        "random.randint(1, 3)", "random.randrange(2)", "random.choice([0, 1, 1])", "random.choices([1, 2], [1, 3])[0]",
    ],
    "HISTORY": [
        "len(xs)", "sum(xs)", "max(xs)", "min(xs)", "xs[-1]", "xs.count(1)", "(2 in xs)", "sum(xs[-2:])",
        "len(set(xs))", "(xs[-2:] == [1, 1])", "sum(v * v for v in xs)", "sorted(xs)[len(xs) // 2]",
        "sum(sorted(xs)[1:])", "all(v == 1 for v in xs)", "max(xs.count(v) for v in xs)", "longest_run(xs)",
        "sum(a < b for a, b in zip(xs, xs[1:]))",
        "xs[0]", "xs.index(max(xs))", "xs[len(xs) // 2]", "(xs == xs[::-1])", "sum(i * v for i, v in enumerate(xs))",
    ],
    "MEDDLE": [
        "pass", "pass", "pass", "pass", "pass", "pass",
        "xs.sort()", "xs.reverse()", "xs[0] += 1", "xs = xs[-2:]", "other = xs; other[-1] = 1",
    ],
    "WORD": [
        "len(s)", "s.endswith('HT')", "s.count('H')", "(s[-2:] == 'HH')", "('HH' in s)", "(s[-1] == 'T')",
        "s.startswith('T')", "s.find('TH')", "s.count('HH')", "len(s.split('T')[-1])",
    ],
    "DECK": ["[1, 1, 2, 3]", "[0] * 2 + [1] * n + [2]", "list(range(4))", "[r for r in (1, 2) for _ in 'ab']"],
    "DEAL": [
        "deck.pop()", "deck.pop()", "deck.pop(0)", "deck[turn]",
        "deck[-1]", "deck.pop(len(deck) // 2)", "max(deck[:2])", "deck.index(1)",
    ],
    "REST": [
        "0", "0", "len(deck)", "sum(deck)", "deck.count(1)", "(1 in deck)",
        "deck[0]", "(deck == sorted(deck))", "sum(deck[:2])",
    ],
    "RETURN": [
        "pass", "pass", "pass", "pass",
        "deck.append(card)", "deck.insert(0, card)", "deck.append(card); random.shuffle(deck)", "deck.reverse()",
    ],
    "COUNTS": [
        "max(counts)", "min(counts)", "counts.count(0)", "sum(c * c for c in counts)", "all(counts)",
        "sorted(counts)[1]", "any(c >= 2 for c in counts)",
        "counts[0]", "counts.index(max(counts))", "(counts[0] > counts[1])",
    ],
    "LABEL": ["random.randrange(3)", "random.randint(0, 2)", "random.choice(range(3))", "random.choice([0, 1, 1, 2])"],
    "EACH": [
        "x", "1 - x % 2", "min(x + 1, 3)", "(random.randrange(3) if x == 1 else x)",
        "(x + (x == 2 and random.random() < 0.5))",
        "(x + total % 2)", "(x + xs.count(1))", "(x + xs[0])",
    ],
    "CROWD": [
        "sum(xs)", "max(xs)", "xs.count(1)", "(2 in xs)", "all(v > 0 for v in xs)", "(min(xs) >= 2)",
        "random.choice(xs)", "sum(v > 1 for v in xs)", "risky(xs)", "largest(xs)", "xs[0]", "xs[-1]",
    ],
    "SEEN": ["len(seen)", "len(seen)", "(len(seen) == 3)", "(0 in seen)", "max(seen)", "sum(seen)"],
    "LEAD": [
        "(a >= 2)", "(a - b >= 2)", "(abs(a - b) > 1)", "(a > b)", "(a % 3)", "(a % 2 == b % 2)", "(max(a, b) >= 3)",
        "(a == 2)", "min(a, 2)", "(a & 1)",
        "(a > 2 * b)", "(a * b > 3)", "(a // 2 % 2)", "a",
    ],
    "WEIGHT": ["n", "m", "1", "n + m", "2 * n - 1", "m - 1", "n * m", "n - 1", "n % 3", "max(n - m, 0)", "min(n, 4)"],
    "MOVE": [
        "n - 1, m", "n, m - 1", "n - 1, m - 1", "n - 2, m", "n - 1, m + 1", "n - 2, m + 1", "n, m - 2", "n - 1, 3",
        "n // 2, m", "n - 1, min(m + 1, 9)", "n - 1, n",
    ],
    "GAIN": ["0", "1", "1", "n", "m - n", "n > m", "n * m", "m % 2", "1 / n", "m / 4"],
}

SHAPES = [
    """
    xs = []
    for _ in range(n + {1|2}):
        {xs.append(DRAW)|xs += [DRAW]|xs = xs + [DRAW]}
        MEDDLE
        if HISTORY == {1|2|3}:
            {total += HISTORY|total += 1|break}
    return total + HISTORY + 3 * HISTORY
    """,
    """
    xs = [DRAW for _ in range(n + 2)]
    MEDDLE
    return HISTORY * {HISTORY|2}
    """,
    """
    s = {''|'T'}
    while len(s) < n + 3{| and 'HH' not in s| and not s.endswith('HTH')}:
        s += random.choice({'HT'|['H', 'T']|'HHT'})
        total += {WORD|1|0}
    return total + 5 * WORD
    """,
    """
    deck = DECK
    {random.shuffle(deck)|deck = random.sample(deck, len(deck))}
    for turn in range(2):
        card = DEAL
        total += card * (turn + 1) + REST
        if card == {1|2}:
            {RETURN|break}
    return total + 7 * REST
    """,
    """
    deck = DECK
    random.shuffle(deck)
    for turn, card in enumerate({deck|deck[:3]|reversed(deck)|deck[1:]}):
        total += {card * turn|card == turn|card > 1}
        if {card == 2|total > 2|False}:
            break
    return total + 7 * REST
    """,
    """
    counts = {[0] * 3|[0, 0, 0]|[1, 0, 0]}
    for _ in range(n + 2):
        at = LABEL
        counts[at] {+= 1|= 1|= min(counts[at] + 1, 2)}
        total += {0|counts[at]|COUNTS|at}
    return total + 3 * COUNTS
    """,
    """
    xs = {[1, 2, 0]|[2, 0, 0, 1]|[0, 2] * n + [1]} + [4] * {0|14|14}
    {xs.append(DRAW)|xs.pop(random.randrange(len(xs)))|xs[random.randrange(len(xs))] += 1|pass}
    for _ in range({1|2}):
        {xs = [EACH for x in xs]|xs = [EACH for x in xs if x != 3] + [0]|xs.append(random.choice(xs))|pass}
        for i{, x in enumerate(xs):| in range(len(xs)):
            x = xs[i]}
            {xs[i] = EACH|xs[i] = EACH|total += EACH|xs[i - 1] = EACH|total += i * x|pass}
            {pass|pass|pass|if x == 2: break}
        {total += CROWD|pass}
    return total + 3 * CROWD
    """,
    """
    seen = set()
    for _ in range(n + 2):
        label = LABEL
        if label in seen:
            {total += 1|break|total += label|total += SEEN}
        seen.add({label|label|label|label % 2})
    return total + 3 * SEEN
    """,
    """
    seen = set(range({3|3|3|2|4}))
    for _ in range(n + 1):
        label, other = LABEL, {0|0|LABEL}
        if {label|label|other} in seen:
            {total += 1|seen.remove(label)|total += label|total += len(seen)}
        {seen.discard(label)|seen.discard(label)|seen.discard(other)|seen.add(label)}
        total += {0|0|label in seen|other in seen}
    return total + 3 * {len(seen)|len(seen)|bool(seen)|(0 in seen)|sum(seen)}
    """,
    """
    a = b = 0
    for _ in range(n + 4):
        if random.random() < 0.4:
            a += {1|1|2|-1}
        else:
            {b += 1|b += 1|a -= 1|a = 0|a, b = b, a + 1}
        if LEAD:
            {total += 1|break|total += LEAD}
    return total + 3 * LEAD
    """,
]

# Rounds of a descent through a grid, whose neighbouring states can run together in vector lanes.
STEPS = [
    """
    k = random.choices(range(3), [WEIGHT, WEIGHT, {1|n|m}])[0]
    if k == 0:
        return MOVE, GAIN
    if k == 1{| and n > m| or m == 4| and n % 2}:
        return MOVE, GAIN
    return MOVE, GAIN
    """,
    """
    if {random.randrange(n + m) < n|random.random() < n / (n + m + 1)|random.randint(1, 6) > 2|random.random() < 0.3}:
        return MOVE, GAIN
    if {random.randrange(m) == 0|n > 2 * m|n + m == 9|random.getrandbits(1)}:
        return MOVE, GAIN
    return MOVE, GAIN
    """,
    """
    k = random.{randrange(n + 5)|randint(0, 17)|randint(n // 2, n)}
    return {n - 1 - k|min(k, n - 1)|(n - 1) * (k > 2)}, {m|m|m - 1|m - (k == 0)}, {GAIN|k|k > m}
    """,
]
# fmt: on

HELPER = """
def longest_run(values):
    best = run = 0
    for v in values:
        run = run + 1 if v == 1 else 0
        best = max(best, run)
    return best

def largest(values):
    best = 0
    for v in values:
        if v > best:
            best = v
    return best

def risky(values):
    try:
        return any(6 // (v - 2) < 0 for v in values)
    except ZeroDivisionError:
        return 7
"""


def shaped(rng, shapes):
    """The body of a function, which may call `HELPER`."""
    text = rng.choice(shapes)
    while match := re.search(r"\{([^{}]*)\}", text):
        text = text[: match.start()] + rng.choice(match[1].split("|")) + text[match.end() :]
    return "    total = 0" + re.sub("|".join(SPELLINGS), lambda name: rng.choice(SPELLINGS[name[0]]), text)
