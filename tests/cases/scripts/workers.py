"""The trials run on a pool of workers."""
import random
from multiprocessing import Pool


def double(_):
    return random.randint(1, 6) == random.randint(1, 6)


if __name__ == "__main__":
    with Pool() as pool:
        doubles = pool.map(double, range(10_000))
    print(sum(doubles) / len(doubles))
