import random
bias, heads = random.choice([0.2, 0.9]), 0
for _ in range(10000):
    heads += random.random() < bias
print(heads / 10000)
