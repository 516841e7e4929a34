import random
from enum import Enum

class Who(Enum):
    A = 0
    B = 1
    C = 2

accuracy = {Who.A: 1/3, Who.B: 2/3, Who.C: 1.0}

def truel():
    alive = [Who.A, Who.B, Who.C]
    while len(alive) > 1:
        for shooter in Who:
            if shooter not in alive or len(alive) == 1:
                continue
            targets = [w for w in alive if w != shooter]
            target = max(targets, key=lambda w: accuracy[w])
            if random.random() < accuracy[shooter]:
                alive.remove(target)
    return alive[0]

wins = {"A": 0, "B": 0, "C": 0}
for i in range(20000):
    wins[truel().name] += 1
print({k: v / 20000 for k, v in wins.items()})
