import random
from collections import defaultdict

graph = defaultdict(list)
for a, b in [(0, 1), (1, 2), (2, 0)]:
    graph[a].append(b)
    graph[b].append(a)

steps = 0
for _ in range(10_000):
    here, seen = 0, {0}
    while len(seen) < len(graph):
        here = random.choice(graph[here])
        seen.add(here)
        steps += 1
print(steps / 10_000)
