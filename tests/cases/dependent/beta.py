import random
results = []
for _ in range(10000):
    results.append(random.betavariate(2, 3))
print(sum(results) / len(results))
