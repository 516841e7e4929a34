import random
def new_deck():
    return [1, 2, 3]
first, second, total = new_deck(), new_deck(), 0
for _ in range(10000):
    random.shuffle(first)
    total += first[0] * second[0]
    if random.random() < 0.5:
        second.sort(reverse=True)
print(total / 10000)
