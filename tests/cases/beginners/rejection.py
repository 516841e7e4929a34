import random
kept = 0
sevens = 0
while True:
    a = random.randint(1, 6)
    b = random.randint(1, 6)
    if a != b:
        kept += 1
        if a + b == 7:
            sevens += 1
    if kept == 20000:
        break
print(sevens / kept)
