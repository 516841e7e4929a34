import random
position = returns = 0
for _ in range(10000):
    position += random.choice([-1, 1])
    if position == 0:
        returns += 1
print(returns / 10000)
