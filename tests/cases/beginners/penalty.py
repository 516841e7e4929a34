import random
class Shootout:
    total_games = 0
    home_wins = 0
    def __init__(self):
        self.h = self.a = 0
        Shootout.total_games += 1
    def go(self):
        for i in range(5):
            self.h += random.random() < .75
            self.a += random.random() < .7
        while self.h == self.a:
            self.h = random.random() < .75
            self.a = random.random() < .7
        if self.h > self.a:
            Shootout.home_wins += 1
for i in range(20000):
    Shootout().go()
print(Shootout.home_wins / Shootout.total_games)
