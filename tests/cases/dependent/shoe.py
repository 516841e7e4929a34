import random
shoe, tens = [], 0
for _ in range(10000):
    if len(shoe) < 2:
        shoe = [10, 10, 2, 3]
        random.shuffle(shoe)
    tens += shoe.pop() == 10
print(tens / 10000)
