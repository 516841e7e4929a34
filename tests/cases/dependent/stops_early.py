import random
heads = 0
for _ in range(10000):
    if random.random() < 0.001:
        break
    heads += random.randint(0, 1)
print(heads / 10000)
