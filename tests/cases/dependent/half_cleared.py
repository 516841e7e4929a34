import random
hands, total = [[], []], 0
for _ in range(10000):
    hands[0].clear()
    for hand in hands:
        hand.append(random.randint(1, 6))
    total += len(hands[1])
print(total / 10000)
