import random
def mean(xs):
    return sum(xs) / float(len(xs))

def trial():
    prev = 0
    n = 0
    while True:
        r = random.randint(1, 6)
        n += 1
        if r <= prev:
            return n
        prev = r

print(mean(list(map(lambda _: trial(), range(20000)))))
