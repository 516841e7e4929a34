import random

class Player:
    def __init__(self, name, weights):
        self.name = name
        self.weights = weights
        self.wins = 0
    def throw(self):
        return random.choices(["rock", "paper", "scissors"], weights=self.weights)[0]

beats = {"rock": "scissors", "paper": "rock", "scissors": "paper"}
alice = Player("Alice", [5, 3, 2])
bob = Player("Bob", [1, 1, 3])
ties = 0
games = 20000
for g in range(games):
    a = alice.throw()
    b = bob.throw()
    if a == b:
        ties += 1
    elif beats[a] == b:
        alice.wins += 1
    else:
        bob.wins += 1
print(alice.name, alice.wins / games)
print(bob.name, bob.wins / games)
print("ties", ties / games)
