from random import *
def game(n):
    return randint(1, 20) > max(randint(1, 6) + randint(1, 6), 7)
res = []
for n in range(20000):
    res.append(game(n))
print(res.count(True) / len(res))
