import random
streak = hits = 0
for _ in range(10000):
    streak = streak + 1 if random.random() < 0.5 else 0
    if streak >= 3:
        hits += 1
print(hits / 10000)
