import numpy as np
def estimate(n=100000):
    d1 = np.random.randint(1, 7, n)
    d2 = np.random.randint(1, 7, n)
    total = d1 + d2
    high = total[d1 >= 4]
    return (high >= 9).mean()
print(estimate())
