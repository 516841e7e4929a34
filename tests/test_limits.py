"""Time, memory, Ctrl-C and threads."""

import signal
import subprocess
import sys

import pytest

from .command import BINARY, ROOT, answers, run

EDGES = ROOT / "tests/cases/edges"
# A child's peak starts at its parent's size, so the parent must be a small process.
MEASURE = """
import resource, subprocess, sys
print(subprocess.run(sys.argv[1:]).returncode, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak in Linux's units")
@pytest.mark.parametrize(
    "command",
    [
        "limits.py:infinitely_many_states",
        "grid_walk r=3000",
        "pig goal=900",
        "limits.py:a_million_deep n=1..9000000",
    ],
)
def test_the_memory_limit_holds_the_real_peak(command):
    arguments = [sys.executable, "-c", MEASURE, BINARY, "solve", *command.split(), "--max-memory", "300M"]
    done = subprocess.run(arguments, cwd=EDGES, capture_output=True, text=True)
    status, kilobytes = map(int, done.stdout.split())
    assert (status, "memory limit of 300 MB" in done.stderr) == (3, True)
    assert kilobytes <= 330 << 10


def test_a_limit_names_the_variable_and_offers_simulation():
    done = run("solve limits.py:infinitely_many_states --max-memory 100M", cwd=EDGES)
    assert "`streak` has the most values" in done.stderr
    assert "foregone simulate" in done.stderr


@pytest.mark.parametrize(
    "command",
    [
        "solve limits.py:never_branches",
        "solve battle_royale n=2000",
        "solve game_tree depth=30",
        "simulate battle_royale --trials 1e15",
        "octal 0.6",
    ],
)
def test_the_time_limit_stops_every_kind_of_work(command):
    done = run(f"{command} --max-time 300ms", cwd=EDGES, seconds=60)
    assert (done.returncode, done.stdout) == (3, "")
    assert "time limit of 300ms" in done.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
def test_ctrl_c_ends_the_run():
    with subprocess.Popen([BINARY, "solve", "game_tree", "depth=30", "-v"], stderr=subprocess.PIPE) as process:
        process.stderr.readline()
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == -signal.SIGINT


@pytest.mark.parametrize(
    "command",
    ["battle_royale n=1..60", "pig goal=2..12", "grid_walk r=9 --variance", "connect_four width=4 height=3..4"],
)
def test_the_answer_is_the_same_on_any_number_of_threads(command):
    def values(threads):
        return [(line["value"], line.get("variance")) for line in answers(f"solve {command} --threads {threads}")]

    assert values(1) == values(2) == values(7)
