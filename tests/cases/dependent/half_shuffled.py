import random
deck, tops = [1, 2, 3], 0
for _ in range(10000):
    if random.random() < 0.5:
        random.shuffle(deck)
    tops += deck[0]
print(tops / 10000)
