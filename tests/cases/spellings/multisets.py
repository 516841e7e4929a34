"""Lists whose order is never observed."""
import random
from collections import Counter


def some_face_missing():
    rolls = []
    for _ in range(14):
        rolls += [random.randint(1, 6)]
    return any(rolls.count(face) == 0 for face in range(1, 7))


def median_of_many():
    dice = sorted(random.choices(range(1, 7), k=15))
    return dice[7]


def empty_boxes():
    boxes = [0 for _ in range(15)]
    for _ in range(15):
        boxes[random.randint(0, 14)] += 1
    return boxes.count(0)


def different_faces():
    seen = Counter(random.randint(1, 6) for _ in range(14))
    return len(seen)


def urn_without_replacement():
    urn = ["red"] * 15 + ["blue"] * 15
    for _ in range(20):
        urn.pop(random.randrange(len(urn)))
    return urn.count("red")
