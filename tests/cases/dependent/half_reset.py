import random
class Player:
    def __init__(self):
        self.score = 0
    def turn(self):
        self.score += random.randint(0, 1)
ann, bob, wins = Player(), Player(), 0
for _ in range(10000):
    ann.score = 0
    ann.turn()
    bob.turn()
    wins += ann.score > bob.score
print(wins / 10000)
