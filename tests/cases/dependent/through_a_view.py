import numpy as np

lamps = np.zeros(4)
both = 0
for _ in range(10_000):
    front = lamps[:2]
    front[np.random.randint(2)] = 1
    both += lamps.sum() == 2
print(both / 10_000)
