import random
numberOfStreaks = 0
for experimentNumber in range(10000):
    # Code that creates a list of 20 'heads' or 'tails' values.
    flips = []
    for i in range(14):
        if random.randint(0, 1) == 0:
            flips.append('H')
        else:
            flips.append('T')
    streak = 1
    for i in range(1, len(flips)):
        if flips[i] == flips[i-1]:
            streak += 1
        else:
            streak = 1
        if streak == 4:
            numberOfStreaks += 1
            break
print('Chance of streak: %s%%' % (numberOfStreaks / 100))
