"""Large tables that a play only reads."""
import random


def built_after_a_draw(size=20_000):
    step = random.randint(1, 3)
    following = {place: (place + step) % size for place in range(size)}
    place = 0
    for _ in range(100):
        if random.random() < 0.5:
            place = following[place]
    return place


def built_by_a_long_sieve(size=1_000_000):
    is_prime = [False, False] + [True] * (size - 1)
    for number in range(2, int(size**0.5) + 1):
        if is_prime[number]:
            for multiple in range(number * number, size + 1, number):
                is_prime[multiple] = False
    thousands = random.randrange(size // 1000)
    return is_prime[1000 * thousands + random.randrange(1000)]
