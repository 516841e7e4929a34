import numpy as np
np.random.seed(1)
N = 200000
positive = 0
sick_and_positive = 0
for i in range(N):
    sick = np.random.rand() < 0.1
    if sick:
        test = np.random.choice([True, False], p=[0.95, 0.05])
    else:
        test = np.random.choice([True, False], p=[0.08, 0.92])
    if not test:
        continue
    positive += 1
    if sick:
        sick_and_positive += 1
print('P(sick | positive) =', sick_and_positive / positive)
