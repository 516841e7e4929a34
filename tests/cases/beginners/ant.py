import random
neighbors = {0: [1, 2, 3], 1: [0, 2, 3], 2: [0, 1, 3], 3: [0, 1, 2]}
def cover():
    here = 0
    visited = {here}
    t = 0
    while len(visited) != len(neighbors):
        here = random.choice(neighbors[here])
        visited.add(here)
        t += 1
    return t
estimates = []
for rep in range(10):
    times = []
    for i in range(2000):
        times.append(cover())
    estimates.append(sum(times) / len(times))
print(sum(estimates) / 10)
