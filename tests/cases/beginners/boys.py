import random
boys = 0
girls = 0

def family(boys, girls):
    while True:
        child = random.choice(['boy', 'girl'])
        if child == 'boy':
            boys += 1
            break
        girls += 1
    return boys, girls

for f in range(20000):
    boys, girls = family(boys, girls)
print("ratio", girls / boys)
