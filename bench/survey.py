#!/usr/bin/env python3
"""Time every case of tests/cases and every command, and list the slowest first.

Each runs as a command, as a call of the Rust library in a process that is already running, and through the Python
package if that is installed. A job that has a size also runs with about ten times the work.
"""

import argparse
import os
import shlex
import subprocess
import sys
import tempfile
import time
from contextlib import chdir, suppress
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import tomllib

ROOT = Path(__file__).resolve().parents[1]
# Each command with its size, and with a size that is about ten times the work.
SIZED = {
    "solve battle_royale n={} --mod 1e9+7": (400, 860),
    "solve battle_royale n={} --float": (400, 860),
    "solve battle_royale n={}": (100, 160),
    "solve battle_royale n=1..{} --mod 1e9+7": (140, 300),
    "solve battle_royale n={} --distribution --float": (20, 38),
    "solve cards_mod_five": (),
    "solve connect_four width={} height=4": (5, 6),
    "solve dawsons_kayles n={}": (10_000, 32_000),
    "solve dawsons_kayles n={} --misere": (35, 50),
    "solve game_tree depth={}": (10, 12),
    "solve grid_walk r={}": (20, 32),
    "solve grid_walk r={} --float": (60, 150),
    "solve paul_and_sara n={}": (640, 2021),
    "solve pig goal={} --float": (46, 100),
    "solve pig goal={}": (40, 75),
    "solve pig goal={} --float --show strategy": (20, 43),
    "solve solitaire_pig goal={}": (100, 300),
    "solve dice.py n={} --distribution": (100, 250),
    "solve dice.py n={} --variance": (1000, 10_000),
    "solve dice.py n=1..{} sides=2": (1000, 10_000),
    "solve dice.py --cases repeated{}.csv": (100_000, 1_000_000),
    "solve coin.py --cases distinct{}.csv": (100_000, 1_000_000),
    "solve digits.py n={}": (100_000, 1_000_000),
    "solve script{}.py": (100, 1000),
    "simulate battle_royale --trials {}": (20_000, 200_000),
    "simulate move_to_front --trials {}": (200_000, 2_000_000),
    "explain dawsons_kayles n=1..{}": (300, 3000),
    "graph pig goal={} --float": (20, 43),
    "octal 0.6 --upto {}": (20_000, 100_000),
    "matchings 10**{}+1": (20, 200),
}
MODELS = {
    "dice.py": "def play(n, sides=6):\n    return sum(randint(1, sides) for _ in range(n))\n",
    "coin.py": "def play(n):\n    return n * randint(0, 1)\n",
    "digits.py": "def play(n):\n    return (3 ** (2 * n) + randint(0, 1)) / 10**n\n",
}


@dataclass
class Cost:
    seconds: float
    cpu: float
    megabytes: float
    states: int
    status: int


def write_inputs(folder: Path) -> None:
    for name, text in MODELS.items():
        (folder / name).write_text(f"from random import randint\n{text}")
    for rows in (100_000, 1_000_000):
        with (
            open(folder / f"repeated{rows}.csv", "w") as repeated,
            open(folder / f"distinct{rows}.csv", "w") as distinct,
        ):
            for row in range(rows + 1):
                print(row % 100 if row else "n", file=repeated)
                print(row or "n", file=distinct)
    for lines in (100, 1000):
        steps = "".join(f"    x = (x * 3 + randint(0, 1) + {line}) % 7\n" for line in range(lines))
        script = f"from random import randint\ntotal = 0\nfor _ in range(100):\n    x = 0\n{steps}    total += x\n"
        (folder / f"script{lines}.py").write_text(script)


def jobs(folder: Path) -> list[tuple[Path, str]]:
    sized = [(folder, command.format(size)) for command, sizes in SIZED.items() for size in sizes or [""]]
    files = sorted(ROOT.glob("tests/cases/*/cases.toml"))
    cases = [(file.parent, case) for file in files for case in tomllib.loads(file.read_text(encoding="utf-8"))["case"]]
    return sized + [(home, case["run"]) for home, case in cases if "exit" not in case]


def as_command(binary: Path, words: list[str]) -> Cost:
    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        child = subprocess.Popen([binary, *words], stdout=output, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        output.seek(0)
        states = sum(int(line.partition(b'"states":')[2].partition(b",")[0] or 0) for line in output)
    return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, states, status)


def in_rust(binary: Path, words: list[str]) -> float:
    with subprocess.Popen([binary, "batch"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=1 << 16) as child:
        assert child.stdin and child.stdout
        for command in (["examples"], words):
            start = time.perf_counter()
            child.stdin.write("\t".join(command).encode() + b"\n")
            child.stdin.flush()
            next(line for line in child.stdout if line.startswith(b"status "))
        return time.perf_counter() - start


def in_python(words: list[str]) -> float:
    """In a process of its own, since a child's peak memory starts at the size of this one."""
    done = subprocess.run([sys.executable, __file__, "--call", *words], capture_output=True, text=True, check=False)
    return float(done.stdout or "nan")


def call(words: list[str]) -> None:
    """Prints the seconds that the package takes for a command line, if it has such a function."""
    import foregone

    def value(text: str) -> object:
        first, sweep, last = text.partition("..")
        if sweep:
            return range(int(first), int(last) + 1)
        with suppress(ValueError):
            return int(text) if text.isdigit() else Fraction(text)
        with suppress(NameError):
            found = eval(text.replace("1e9", "10**9"))
            return tuple(found) if isinstance(found, list) else found
        return text

    command, subject, *rest = words
    options, arguments, cases, later = {}, {}, None, iter(rest)
    for word in later:
        name = word.lstrip("-").replace("-", "_")
        if name == "cases":
            header, *rows = Path(next(later)).read_text().split()
            cases = [{header: int(row)} for row in rows]
        elif name == "float":
            options.setdefault("digits", 9)
        elif name in ("distribution", "variance", "misere"):
            options[name] = True
        elif word.startswith("--"):
            text = next(later)
            (arguments if name == "upto" else options)[name] = text if name.startswith("max") else value(text)
        else:
            arguments[word.partition("=")[0]] = value(word.partition("=")[2])
    asked, start = foregone.Options(**options), time.perf_counter()
    if command == "solve":
        foregone.sweep(subject, asked, cases, **arguments)
    else:
        getattr(foregone, command)(value(subject) if command == "matchings" else subject, asked, **arguments)
    print(time.perf_counter() - start)


def main() -> None:
    if sys.argv[1:2] == ["--call"]:
        return call(sys.argv[2:])
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("words", nargs="*", default=[""], help="only the jobs that hold one of these")
    parser.add_argument("--doors", default="rust,python", help="which to time besides the command")
    parser.add_argument("--max-time", default="60s")
    options = parser.parse_args()
    binary, rows = options.binary.resolve(), []
    with tempfile.TemporaryDirectory() as folder:
        write_inputs(Path(folder))
        for home, command in jobs(Path(folder)):
            name = command if home == Path(folder) else f"{home.name}: {command}"
            if not any(word in name for word in options.words):
                continue
            words = shlex.split(command) + ["--max-time", options.max_time] * ("--max-time" not in command)
            with chdir(home):
                cost = as_command(binary, [*words, "--format", "json"])
                rust = (
                    in_rust(binary, [*words, "--format", "json"])
                    if "rust" in options.doors and not cost.status
                    else None
                )
                python = in_python(words) if "python" in options.doors and not cost.status else None
            rows.append((cost, rust, python, name + " FAILED" * bool(cost.status)))
    print("command     cpu    rust  python      MB       states  ns/state  B/state")
    for cost, rust, python, name in sorted(rows, key=lambda row: -row[0].cpu):
        times = "".join(
            f"{seconds:7.3f} " if seconds else " " * 8 for seconds in (cost.seconds, cost.cpu, rust, python)
        )
        each = [cost.cpu * 1e9 / cost.states, cost.megabytes * 2**20 / cost.states] if cost.states > 1000 else []
        print(f"{times}{cost.megabytes:7.0f} {cost.states:12,} {''.join(f'{it:9.1f}' for it in each):18}  {name[:90]}")


if __name__ == "__main__":
    main()
