#!/usr/bin/env python3
"""Time each race's model against the same rules in other styles, from spellings/. The answers must agree.

spellings.py BINARY [WORD ...] [--runs N]      (only the races whose names hold one of the words)
"""

import json
import shlex
import sys
from fractions import Fraction
from pathlib import Path

from race import HERE, RACES, measure, read_options

# The most that a spelling should take, in times of the original.
GOAL = 1.5


def agree(answer: dict, other: dict) -> bool:
    if "bounds" not in answer:
        return answer["value"] == other["value"]
    (low, high), (other_low, other_high) = (map(Fraction, each["bounds"]) for each in (answer, other))
    return low <= other_high and other_low <= high


def main() -> int:
    options = read_options(__doc__)
    commands = {command: name for name, _, command, _ in reversed(RACES) if command.startswith("solve")}
    missed = 0
    for command, name in reversed(commands.items()):
        if not any(word in name for word in options.words):
            continue
        _, model, *arguments = shlex.split(command)
        files = [model, *sorted((HERE / "spellings").glob(f"{Path(model).stem}_*.py"))]
        lines = [[options.binary.resolve(), "solve", file, *arguments, "--format", "json"] for file in files]
        rounds = [[measure(line) for line in lines] for _ in range(options.runs)]
        (base, _, answer), *others = (min(runs, key=lambda run: run[0]) for runs in zip(*rounds, strict=True))
        row = f"{name:20} {base:7.3f} s"
        for file, (seconds, _, output) in zip(files[1:], others, strict=True):
            is_right = answer and output and agree(json.loads(answer), json.loads(output))
            missed += not is_right or seconds > GOAL * base
            row += f"   {file.stem.rpartition('_')[2]:>9} " + (f"{seconds / base:5.2f}x" if is_right else "FAILED")
        print(row, flush=True)
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
