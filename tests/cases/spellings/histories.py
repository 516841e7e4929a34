"""Lists and strings that grow without limit, of which only a summary is read."""
import random


def until_a_repeat():
    rolls = [random.randint(1, 6), random.randint(1, 6)]
    while rolls[-1] != rolls[-2]:
        rolls.append(random.randint(1, 6))
    return len(rolls)


def until_a_pattern():
    flips = ""
    while "HTH" not in flips:
        flips = flips + random.choice(["H", "T"])
    return len(flips)


def gamblers_path():
    path = [3]
    while path[-1] not in (0, 10):
        path.append(path[-1] + random.choice((-1, 1)))
    return len(path) - 1


def total_until_three_sixes():
    rolls = []
    while rolls.count(6) < 3:
        rolls.append(random.randint(1, 6))
    return sum(rolls)


def changes_of_side():
    flips = [random.choice("HT") for _ in range(60)]
    changes = 0
    for i in range(1, len(flips)):
        if flips[i] != flips[i - 1]:
            changes += 1
    return changes


def streak_filled_by_a_test(length=100):
    flips = []
    for _ in range(length):
        coin = random.randint(0, 1)
        if coin == 0:
            flips.append("H")
        else:
            flips.append("T")
    run = 1
    for place in range(1, len(flips)):
        run = run + 1 if flips[place] == flips[place - 1] else 1
        if run == 6:
            return True
    return False


def streak_by_windows(length=100):
    flips = ["H" if random.random() < 0.5 else "T" for _ in range(length)]
    return any(flips[start : start + 6] in (["H"] * 6, ["T"] * 6) for start in range(length - 5))
