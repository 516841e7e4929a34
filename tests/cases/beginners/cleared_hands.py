import random
class Player:
    def __init__(self):
        self.hand = []
players, ties = [Player(), Player()], 0
for _ in range(10000):
    for player in players:
        player.hand.clear()
        player.hand.append(random.randint(1, 6))
    ties += players[0].hand == players[1].hand
print(ties / 10000)
