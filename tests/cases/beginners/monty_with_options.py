import random
import logging
import argparse

log = logging.getLogger(__name__)

class Door:
    def __init__(self):
        self.prize = False
        self.open = False

class Show:
    def __init__(self, n):
        self.doors = [Door() for _ in range(n)]
    def setup(self):
        for d in self.doors:
            d.prize = False
            d.open = False
        random.choice(self.doors).prize = True
    def play_round(self):
        self.setup()
        mine = random.choice(self.doors)
        random.choice([d for d in self.doors if d is not mine and not d.prize]).open = True
        final = random.choice([d for d in self.doors if d is not mine and not d.open])
        log.debug("final %s", final)
        return final.prize

def parse():
    p = argparse.ArgumentParser()
    p.add_argument("-d", "--doors", type=int, default=4)
    p.add_argument("-t", "--trials", type=int, default=20000)
    return p.parse_args()

def main():
    args = parse()
    show = Show(args.doors)
    won = 0
    for i in range(args.trials):
        won += show.play_round()
    print(won / args.trials)

main()
