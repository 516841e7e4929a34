import random
from collections import Counter
def hand():
    return sum(random.sample(range(1, 7), 2)) % 3
c = Counter(hand() for _ in range(20000))
print({k: v / 20000 for k, v in c.items()})
