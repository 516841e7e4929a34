import numpy as np
tall = 0
for _ in range(10000):
    tall += np.random.normal(170, 10) > 180
print(tall / 10000)
