import numpy as np
steps = np.random.choice([-1, 1], size=10000)
print(np.mean(np.cumsum(steps) > 0))
