import random
from dataclasses import dataclass, field

@dataclass
class Stats:
    games: int = 0
    wins: int = 0
    lengths: list = field(default_factory=list)

    @property
    def rate(self):
        return self.wins / self.games

def one():
    x, n = 2, 0
    while 0 < x < 6:
        x += random.choice([-1, 1])
        n += 1
    return x == 6, n

s = Stats()
for _ in range(20000):
    w, n = one()
    s.games += 1
    s.wins += int(w)
    s.lengths.append(n)
print(s.rate, sum(s.lengths) / s.games)
