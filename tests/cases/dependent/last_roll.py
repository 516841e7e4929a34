import random
last, repeats = None, 0
for _ in range(10000):
    roll = random.randint(1, 6)
    if roll == last:
        repeats += 1
    last = roll
print(repeats / 10000)
