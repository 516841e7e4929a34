"""Solve random programs with foregone and by exhaustive replay under CPython, and print those that differ."""

import argparse
import sys
from collections import Counter
from pathlib import Path

from .batch import Batch
from .compare import command_line, difference, program_for, shrink
from .generate import FEATURES, KINDS


def names(text):
    return tuple(filter(None, text.split(",")))


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.differential", description=__doc__)
    parser.add_argument("--binary", type=Path, default=Path(__file__).parents[2] / "target/release/foregone")
    parser.add_argument("--seed", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=200, help="how many seeds to try")
    parser.add_argument("--kinds", type=names, default=KINDS, help=f"some of {','.join(KINDS)}")
    parser.add_argument("--features", type=names, default=FEATURES, help=f"none or some of {','.join(FEATURES)}")
    parser.add_argument("--show", type=int, default=3, help="how many kinds of failure to print a program for")
    parser.add_argument("--shrink", action="store_true", help="make each printed program as small as possible")
    options = parser.parse_args()
    failures, seeds = Counter(), {}
    with Batch(options.binary.resolve()) as batch:
        for seed in range(options.seed, options.seed + options.count):
            program, answer = program_for(seed, options.kinds, options.features)
            if not (why := difference(batch, program, answer)):
                continue
            headline = why.splitlines()[0]
            failures[headline] += 1
            seeds.setdefault(headline, []).append(seed)
            if failures[headline] == 1 and len(failures) <= options.show:
                if options.shrink:
                    program, why = shrink(batch, program, why)
                print(
                    f"# seed {seed}: solve model.py", *command_line(program), f"\n{program.text}\n{why}\n", flush=True
                )
    for headline, count in failures.most_common():
        print(f"{count:5} {headline[:140]}   seeds", *seeds[headline][:5])
    print(f"{options.count - failures.total()} passed, {failures.total()} failed")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
