import random
entries = {"Al": 3, "Bea": 5, "Cat": 2}
hat = []
for name, n in entries.items():
    hat.extend([name] * n)
al = 0
SIMS = 20000
for s in range(SIMS):
    pool = list(hat)
    winners = []
    while len(winners) < 2:
        w = random.choice(pool)
        winners.append(w)
        pool = [p for p in pool if p != w]
    al += "Al" in winners
print("Al wins a prize: {0:.1%}".format(al / SIMS))
