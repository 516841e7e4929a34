#!/usr/bin/env python3
"""Time a foregone binary on jobs that have no peer: sweeps, tables of cases, large models and simulation.

sizes.py BINARY [WORD ...]      (only the jobs whose names hold one of the words)
"""

import itertools
import json
import random
import runpy
import shlex
import sys
import tempfile
import time
from pathlib import Path

from race import HERE, measure

SIMULATED = {"battle_royale": 200_000, "move_to_front": 500_000, "grid_walk": 200_000}


def jobs(folder: Path) -> dict[str, str]:
    draw = random.Random(1)
    for name, rows in [("rows", 100_000), ("million", 1_000_000)]:
        (folder / name).write_text("n\n" + "".join(f"{draw.randint(1, 100)}\n" for _ in range(rows)))
    hands = list(itertools.combinations_with_replacement(range(5), 8))
    (folder / "hands").write_text("alice,bob\n" + "".join(f'"{a}","{b}"\n' for a in hands for b in hands))
    return {
        "alone": "solve battle_royale.py n=300 --mod 1e9+7",
        "sweep": "solve battle_royale.py n=1..300 --mod 1e9+7",
        "rows": f"solve battle_royale.py --cases {folder}/rows --mod 1e9+7",
        "million": f"solve battle_royale.py --cases {folder}/million --mod 1e9+7",
        "hands": f"solve cards_mod_five.py --cases {folder}/hands",
        "pig": "solve pig.py",
        "octal-376": "octal 0.376",
        "octal-354": "octal 0.354",
        "largest": "solve battle_royale.py n=3000 --mod 1e9+7",
    }


def python_trials_per_second(model: str) -> float:
    play = runpy.run_path(str(HERE.parent / "examples" / f"{model}.py"))["play"]
    start, trials = time.perf_counter(), 0
    while time.perf_counter() < start + 0.5:
        play()
        trials += 1
    return trials / (time.perf_counter() - start)


def main() -> None:
    binary, words = Path(sys.argv[1]).resolve(), sys.argv[2:] or [""]
    with tempfile.TemporaryDirectory() as folder:
        for name, command in jobs(Path(folder)).items():
            if any(word in name for word in words):
                seconds, megabytes, output = measure([binary, *shlex.split(command), "--format", "json"])
                print(f"{name:24} {seconds:7.3f} s {megabytes:5} MB {'' if output else 'FAILED'}", flush=True)
    for model, trials in SIMULATED.items():
        if any(word in f"simulate-{model}" for word in words):
            seconds, _, output = measure([binary, "simulate", f"{model}.py", f"--trials={trials}", "--format=json"])
            ratio = json.loads(output)["trials"] / seconds / python_trials_per_second(model)
            print(f"simulate-{model:15} {ratio:7.0f}x CPython", flush=True)


if __name__ == "__main__":
    main()
