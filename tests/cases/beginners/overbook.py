import numpy as np

seats = 20
sold = 23
p_show = 0.85
sims = 20000
bumped = np.zeros(sims)
over = np.zeros(sims, dtype=bool)
for s in range(sims):
    show = np.random.binomial(sold, p_show)
    bumped[s] = max(0, show - seats)
    if show > seats:
        over[s] = True
print(np.mean(bumped), over.sum() / sims)
