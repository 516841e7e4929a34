import random, time, datetime
def sim(n):
    t0 = time.perf_counter()
    ok = 0
    for _ in range(n):
        ok += sorted(random.sample(range(10), 3))[1] > 4
    dt = time.perf_counter() - t0
    return ok / n, dt
p, secs = sim(20000)
print(datetime.date.today().year > 0, p)
