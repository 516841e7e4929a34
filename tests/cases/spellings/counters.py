"""Counters that grow without limit, of which only a comparison or a residue is read."""
import random


def table_tennis():
    a, b = 0, 0
    while True:
        if random.random() < 0.6:
            a += 1
        else:
            b += 1
        if a >= 2 and a - b >= 2:
            return True
        if b >= 2 and b >= a + 2:
            return False


def ahead_by_three():
    score = [0, 0]
    while abs(score[0] - score[1]) < 3:
        score[random.random() < 1 / 3] += 1
    return score[0] > score[1]


def first_player_wins():
    turn = 0
    while random.randint(1, 6) != 6:
        turn += 1
    return turn % 2 == 0


def total_divisible():
    total = random.randint(1, 6)
    while total % 7:
        total += random.randint(1, 6)
        if random.random() < 0.5:
            return False
    return True


def wait_and_its_tail():
    rolls = 1
    while random.randint(1, 6) < 6:
        rolls += 1
    return rolls, rolls > 10
