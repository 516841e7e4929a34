from random import randrange

class Die(object):
    def __init__(self, sides=6):
        self.sides = sides
        self.value = None
    def roll(self):
        self.value = randrange(self.sides) + 1
        return self.value

class Craps:
    def __init__(self):
        self.d1 = Die()
        self.d2 = Die()
        self.wins = 0
        self.losses = 0
    def throw(self):
        self.d1.roll()
        self.d2.roll()
        return self.d1.value + self.d2.value
    def one_game(self):
        point = self.throw()
        if point in [7, 11]:
            return True
        if point in [2, 3, 12]:
            return False
        while True:
            t = self.throw()
            if t == 7: return False
            if t == point: return True
    def run(self, n):
        for i in range(n):
            if self.one_game():
                self.wins += 1
            else:
                self.losses += 1

c = Craps()
c.run(20000)
print("Win percentage:", round(c.wins / (c.wins + c.losses) * 100, 2))
