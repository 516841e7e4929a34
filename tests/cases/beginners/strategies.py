import random
def play(strategy):
    doors = [1, 2, 3]
    prize = random.choice(doors)
    guess = random.choice(doors)
    shown = random.choice([d for d in doors if d != prize and d != guess])
    if strategy == "switch":
        guess = 6 - guess - shown
    elif strategy == "random":
        guess = random.choice([d for d in doors if d != shown])
    return guess == prize
wins = dict.fromkeys(["stay", "switch", "random"], 0)
for i in range(20000):
    for s in wins:
        if play(s):
            wins[s] += 1
for s, w in wins.items():
    print(s, w / 20000)
