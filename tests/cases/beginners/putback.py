import random
bag = ["red"] * 3 + ["blue"] * 2
both = 0
for t in range(20000):
    first = random.choice(bag)
    bag.remove(first)
    second = random.choice(bag)
    bag.append(first)
    if first == "red" and second == "red":
        both += 1
print(both / 20000)
