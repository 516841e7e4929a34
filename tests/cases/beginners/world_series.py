import random

class Team:
    def __init__(self, name, skill):
        self.name = name
        self.skill = skill
        self.games_won = 0
        self.titles = 0

def series(t1, t2):
    t1.games_won = 0
    t2.games_won = 0
    while t1.games_won < 4 and t2.games_won < 4:
        if random.random() < t1.skill / (t1.skill + t2.skill):
            t1.games_won += 1
        else:
            t2.games_won += 1
    return t1 if t1.games_won == 4 else t2

a = Team("Yankees", 60)
b = Team("Mets", 40)
for season in range(20000):
    winner = series(a, b)
    winner.titles += 1
print(a.name, a.titles / 20000)
print(b.name, b.titles / 20000)
