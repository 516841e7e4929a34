import random

def game(switch):
    doors = ['goat', 'goat', 'car']
    random.shuffle(doors)
    choice = random.randint(0, 2)
    #monty opens door
    for i in range(3):
        if i != choice and doors[i] == 'goat':
            opened = i
            break
    if switch == True:
        for i in range(3):
            if i != choice and i != opened:
                choice = i
                break
    if doors[choice] == 'car':
        return 1
    else:
        return 0

stay = 0
swap = 0
n = 20000
for x in range(0, n):
    stay = stay + game(False)
    swap = swap + game(True)
print("Staying wins " + str(stay/n*100) + "% of the time")
print("Switching wins " + str(swap/n*100) + "% of the time")
