"""Uniform draws that are only compared with each other."""
import random
from collections import Counter


def shared_in_a_list(people=23):
    birthdays = [random.randint(1, 365) for _ in range(people)]
    return len(set(birthdays)) < len(birthdays)


def shared_on_arrival(people=23):
    birthdays = []
    for _ in range(people):
        day = random.randrange(365)
        if day in birthdays:
            return True
        birthdays.append(day)
    return False


def shared_in_a_table(people=23):
    taken = [False] * 365
    for _ in range(people):
        day = random.randint(0, 364)
        if taken[day]:
            return True
        taken[day] = True
    return False


def shared_in_a_dict(people=23):
    seen = {}
    for person in range(people):
        day = random.randint(1, 365)
        if day in seen:
            return True
        seen[day] = person
    return False


def shared_by_a_counter(people=23):
    birthdays = [random.randint(1, 365) for _ in range(people)]
    return any(count > 1 for count in Counter(birthdays).values())


def three_right_of_six():
    drawn = set(random.sample(range(1, 50), 6))
    return len(drawn & set(random.sample(range(1, 50), 6))) == 3


def three_right_of_a_fixed_six():
    return len({3, 11, 19, 27, 35, 43}.intersection(random.sample(range(1, 50), 6))) == 3
