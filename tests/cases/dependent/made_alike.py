import random
def new_hand():
    return []
mine, yours, total = new_hand(), new_hand(), 0
for _ in range(10000):
    mine.clear()
    mine.append(random.randint(1, 6))
    yours.append(random.randint(1, 6))
    total += len(yours) > len(mine)
print(total / 10000)
