#!/usr/bin/env python3
"""Race a foregone binary against its peers: whole processes, in turn, best wall time of a few runs.

    race.py BINARY [WORD ...] [--runs N]      (only the races whose names hold one of the words)

A ratio is the peer's time over foregone's. The first run builds the peers in ~/.cache/foregone-peers.
"""

import argparse
import json
import os
import resource
import shlex
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from fractions import Fraction
from pathlib import Path

HERE = Path(__file__).resolve().parent
CACHE = Path.home() / ".cache" / "foregone-peers"
PEERS = {
    "c++": [CACHE / "by_hand"],
    "python": [CACHE / "venv/bin/python", HERE / "by_hand.py"],
    "storm": [CACHE / "venv/bin/python", HERE / "storm.py"],
    "ogsolve": [CACHE / "bin/ogsolve"],
}
HAND = "(1,2,3,4,1,2,3,4,1,2,3,4)"
RACES = [  # name, goal, foregone's command, the peer's
    ("storm-battle-exact", 20, "solve battle_royale.py n=75", "storm battle_royale 75 exact"),
    ("storm-battle-float", 20, "solve battle_royale.py n=250 --float", "storm battle_royale 250 sound"),
    ("storm-walk-exact", 20, "solve grid_walk.py r=16", "storm grid_walk 16 exact"),
    ("storm-walk-float", 2, "solve grid_walk.py r=250 --float", "storm grid_walk 250 eigen"),
    ("storm-pig-exact", 10, "solve solitaire_pig.py goal=200", "storm solitaire_pig 200 exact"),
    ("storm-pig-float", 10, "solve solitaire_pig.py goal=1500 --float", "storm solitaire_pig 1500 sound"),
    ("python-start", 1, "solve battle_royale.py n=5", "python battle-exact 5"),
    ("python-battle-exact", 5, "solve battle_royale.py n=150", "python battle-exact 150"),
    ("python-walk-exact", 5, "solve grid_walk.py r=50", "python walk-exact 50"),
    ("c++-battle-map", 8, "solve battle_royale.py n=400 --mod 1e9+7", "c++ battle-map 400"),
    ("c++-battle-array", 2, "solve battle_royale.py n=1000 --mod 1e9+7", "c++ battle-array 1000"),
    ("c++-pig", 1, "solve pig.py goal=300 --float", "c++ pig 300"),
    ("c++-dawson", 1, "solve dawsons_kayles.py n=50000", "c++ dawson 50000"),
    ("c++-tree", 2, "solve game_tree.py", "c++ tree 11 10 1"),
    ("c++-connect-four", 2, "solve connect_four.py width=6 height=5", "c++ connect-four 6 5"),
    ("c++-cards", 2, f"solve cards_mod_five.py alice={HAND} bob={HAND}", "c++ cards 12"),
    ("limit-battle-loops", 0.1, "solve battle_royale.py n=1000 --mod 1e9+7", "c++ battle-loops 1000"),
    ("ogsolve-officers", 4, "octal 0.6 --upto 500000", "ogsolve 0.6 -m rc2s -n 500000"),
    ("ogsolve-dense", 4, "octal 0.007 --upto 100000", "ogsolve 0.007 -m rc2s -n 100000"),
]
UNCOMPARED = ("c++-cards", "ogsolve")  # these peers print no single value


def build_peers() -> None:
    CACHE.mkdir(parents=True, exist_ok=True)
    steps = [["g++", "-O2", "-march=native", "-std=c++20", HERE / "by_hand.cpp", "-o", CACHE / "by_hand"]]
    if not PEERS["ogsolve"][0].exists():
        steps += [
            [sys.executable, "-m", "venv", CACHE / "venv"],
            [CACHE / "venv/bin/pip", "-q", "install", "stormpy==2.0.0", "python-flint"],
            ["cargo", "-q", "install", "ogsolve", "--version", "0.0.7", "--root", CACHE],
        ]
    for step in steps:
        subprocess.run(step, check=True)


def deep_stack() -> None:
    resource.setrlimit(resource.RLIMIT_STACK, (resource.getrlimit(resource.RLIMIT_STACK)[1],) * 2)


def measure(command: list[str | Path], setup: Callable[[], None] | None = None) -> tuple[float, int, str | None]:
    """Seconds, peak megabytes and standard output (None after a failure)."""
    start = time.perf_counter()
    child = subprocess.Popen(command, cwd=HERE.parent / "examples", stdout=subprocess.PIPE, text=True, preexec_fn=setup)
    output = child.stdout.read()
    _, status, usage = os.wait4(child.pid, 0)
    return time.perf_counter() - start, usage.ru_maxrss // 1024, None if status else output


def agree(ours: str, theirs: str) -> bool:
    mine, peer = Fraction(json.loads(ours)["value"]), Fraction(theirs.strip())
    return abs(mine - peer) <= abs(peer) / 10**5 if "." in theirs else mine == peer


def read_options(usage: str | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=usage, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("binary", type=Path)
    parser.add_argument("words", nargs="*", default=[""])
    parser.add_argument("--runs", type=int, default=3)
    sys.set_int_max_str_digits(0)
    return parser.parse_args()


def main() -> int:
    options = read_options(__doc__)
    build_peers()
    races = [race for race in RACES if any(word in race[0] for word in options.words)]
    ratios, met = [], 0
    print("| race | foregone | peer | ratio | goal |\n| --- | ---: | ---: | ---: | ---: |")
    for name, goal, command, rival in races:
        peer, *arguments = rival.split()
        ours = [options.binary.resolve(), *shlex.split(command), "--format", "json"]
        runs = [(measure(ours), measure(PEERS[peer] + arguments, deep_stack)) for _ in range(options.runs)]
        mine, theirs = (min(side, key=lambda run: run[0]) for side in zip(*runs, strict=True))
        if None in (mine[2], theirs[2]) or not (name.startswith(UNCOMPARED) or agree(mine[2], theirs[2])):
            print(f"| {name} | FAILED, or the answers differ |", flush=True)
            continue
        ratios.append(theirs[0] / mine[0])
        met += ratios[-1] >= goal
        costs = " | ".join(f"{seconds:7.3f} s, {megabytes:4} MB" for seconds, megabytes, _ in (mine, theirs))
        print(f"| {name:20} | {costs} | {ratios[-1]:6.2f}x | {goal}x |", flush=True)
    mean = statistics.geometric_mean(ratios) if ratios else 0
    print(f"\n{met} of {len(races)} goals met; geometric mean {mean:.2f}x over the {len(ratios)} that ran")
    return 0 if races and met == len(races) else 1


if __name__ == "__main__":
    sys.exit(main())
