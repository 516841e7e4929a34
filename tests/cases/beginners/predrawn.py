import numpy as np
N = 30000
car = np.random.randint(0, 3, N)
pick = np.random.randint(0, 3, N)
wins = 0
for i in range(N):
    if car[i] != pick[i]:
        wins += 1
print("switch wins", wins / N)
