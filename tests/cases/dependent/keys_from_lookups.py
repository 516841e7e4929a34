import collections
import random

seen = collections.defaultdict(int)
many = 0
for _ in range(10_000):
    count = seen[random.randint(1, 6)]
    many += len(seen) > 3 + count
print(many / 10_000)
