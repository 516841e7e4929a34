import random
today, wet = "sun", 0
for day in range(10000):
    if random.random() < 0.3:
        today = random.choice(["sun", "rain"])
    if today == "rain":
        wet += 1
print(wet / 10000)
