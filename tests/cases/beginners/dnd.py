from random import randint

def d(n): return randint(1, n)

def attack(bonus, ac, advantage=False):
    roll = max(d(20), d(20)) if advantage else d(20)
    if roll == 20:
        return d(8) + d(8) + 3
    if roll != 1 and roll + bonus >= ac:
        return d(8) + 3
    return 0

ITER = 50000
normal, adv = 0, 0
for _ in range(ITER):
    normal, adv = normal + attack(5, 15), adv + attack(5, 15, advantage=True)
print("DPR %.2f vs %.2f" % (normal / ITER, adv / ITER))
