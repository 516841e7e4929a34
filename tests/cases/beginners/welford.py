import random
mean = 0.0
for k in range(1, 20001):
    x = min(random.randint(1, 10), random.randint(1, 10))
    mean += (x - mean) / k
print(mean)
