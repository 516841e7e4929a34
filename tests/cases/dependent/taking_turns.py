import random
wins = 0
for game in range(10000):
    if random.random() < (0.6 if game % 2 else 0.3):
        wins += 1
print(wins / 10000)
