import random
def make():
    purse = 0
    def bet():
        nonlocal purse
        purse += random.choice([-1, 1])
        return purse > 0
    return bet
bet, ahead = make(), 0
for _ in range(10000):
    ahead += bet()
print(ahead / 10000)
