import numpy as np
deck = np.array([1]*4 + [0]*48)
res = []
for i in range(20000):
    np.random.shuffle(deck)
    res.append(np.sum(deck[:5]) >= 1)
print(np.mean(res))
