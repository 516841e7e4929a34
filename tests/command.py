"""Runs the built `foregone` binary."""

import json
import os
import shlex
import subprocess
from fractions import Fraction
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BINARY = Path(os.environ.get("FOREGONE", ROOT / "target/release/foregone")).resolve()


def run(command, *, cwd=None, stdin="", seconds=300):
    """The finished process. `command` is what follows `foregone` in a shell."""
    arguments = [BINARY, *shlex.split(command)]
    return subprocess.run(arguments, cwd=cwd, input=stdin, capture_output=True, encoding="utf-8", timeout=seconds)


def output(command, **settings):
    done = run(command, **settings)
    assert done.returncode == 0, done.stderr
    return done.stdout


def answers(command, **settings):
    """The JSON lines of a command that succeeds."""
    return [json.loads(line) for line in output(f"{command} --format json", **settings).splitlines()]


def agree(answer, other):
    """Whether two answers can have one value: their bounds meet, or their exact values are equal."""
    (low, high), (least, most) = (map(Fraction, each.get("bounds", [each["value"]] * 2)) for each in (answer, other))
    return low <= most and least <= high
