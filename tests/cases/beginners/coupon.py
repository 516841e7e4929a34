import random
import numpy as np

def collect(n):
    have = [False] * n
    boxes = 0
    while False in have:
        have[random.randint(0, n - 1)] = True
        boxes += 1
    return boxes

results = np.array([collect(6) for _ in range(20000)])
print("Mean:", results.mean())
print("Std:", results.std())
print("P(more than 20):", np.mean(results > 20))
