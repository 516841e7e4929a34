import random
def draw(seen=[]):
    seen.append(random.randint(1, 6))
    return max(seen)
total = 0
for _ in range(10000):
    total += draw()
print(total / 10000)
