import random
MOVES = [(1,2),(2,1),(-1,2),(-2,1),(1,-2),(2,-1),(-1,-2),(-2,-1)]
def legal(p):
    return [(p[0]+a, p[1]+b) for a, b in MOVES if 0 <= p[0]+a < 4 and 0 <= p[1]+b < 4]
def tour():
    p = random.choice(legal((0, 0)))
    n = 1
    while p != (0, 0):
        p = random.choice(legal(p))
        n += 1
    return n
import numpy as np
out = np.array([])
for i in range(10000):
    out = np.append(out, tour())
print(np.average(out))
