import numpy as np
N = 100000
rolls = np.random.randint(1, 7, size=(N, 2))
sums = rolls.sum(axis=1)
print("P(7) =", np.mean(sums == 7))
