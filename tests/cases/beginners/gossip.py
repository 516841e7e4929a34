import random
def spread(n):
    knows = [True] + [False] * (n - 1)
    days = 0
    while not all(knows):
        a, b = random.sample(range(n), 2)
        if knows[a] or knows[b]:
            knows[a] = knows[b] = True
        days += 1
    return days
def average(f, times, *args):
    return sum(f(*args) for _ in range(times)) / times
print(average(spread, 20000, 5))
