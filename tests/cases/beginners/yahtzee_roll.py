import random
dice = [0,0,0,0]
count = 0
N = int(input("how many times? "))
i = 0
while i < N:
    for j in range(4):
        dice[j] = random.randint(1,6)
    dice.sort()
    if dice[0] == dice[2] or dice[1] == dice[3]:
        count = count + 1
    i = i + 1
print(count / N)
