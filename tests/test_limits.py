"""Time, memory and Ctrl-C."""

import signal
import subprocess
import sys

import pytest

from .command import BINARY, ROOT, run

EDGES = ROOT / "tests/cases/edges"
# A child's peak starts at its parent's size, so the parent must be a small process.
MEASURE = """
import resource, subprocess, sys
print(subprocess.run(sys.argv[1:]).returncode, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


linux = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's units and files")


def status_and_peak(command, *, before=(), **settings):
    """The exit status, the peak in megabytes, and standard error."""
    arguments = [sys.executable, "-c", MEASURE, *before, BINARY, *command.split()]
    done = subprocess.run(arguments, cwd=EDGES, capture_output=True, text=True, **settings)
    status, kilobytes = map(int, done.stdout.split())
    return status, kilobytes / 1024, done.stderr


@linux
@pytest.mark.parametrize(
    "command",
    [
        "solve limits.py:infinitely_many_states",
        "solve grid_walk r=3000",
        "solve pig goal=900",
        "solve battle_royale n=900",
        "solve dawsons_kayles n=100000000",
        "solve limits.py:a_million_deep n=1..9000000",
        "solve limits.py:a_million_deep n=30000 --distribution",
        "solve limits.py:a_million_deep n=@/dev/zero",
        "solve limits.py:a_million_deep --cases /dev/zero",
        "solve limits.py:a_vast_list",
        "solve limits.py:a_vast_number",
        "simulate limits.py:a_vast_list",
        "graph pig goal=400",
    ],
)
def test_the_memory_limit_holds_the_real_peak(command):
    status, peak, message = status_and_peak(f"{command} --max-memory 200M")
    assert (status, "memory limit" in message, peak <= 220) == (3, True, True), (peak, message)


@linux
def test_the_default_respects_a_limit_on_addresses():
    status, _, message = status_and_peak("solve limits.py:infinitely_many_states", before=["prlimit", "--as=900000000"])
    assert (status, "memory limit of 286 MB" in message) == (3, True), message


@linux
@pytest.mark.parametrize(
    ("mount", "group", "limit", "usage", "anonymous"),
    [
        ("cgroup2 cgroup2 rw", "0::/job", "memory.max", "memory.current", "anon"),
        ("cgroup cgroup rw,memory", "4:memory:/job", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_rss"),
    ],
)
def test_the_default_respects_a_container(mount, group, limit, usage, anonymous, tmp_path):
    """The process is shown mock files: a container of 300 MB, of which others use 100 and the file cache 150."""
    (tmp_path / "cgroup").write_text(f"{group}\n")
    (tmp_path / "mountinfo").write_text(f"30 20 0:26 / {tmp_path} rw - {mount}\n")
    for folder, most in [(tmp_path, 1 << 40), (tmp_path / "job", 300 << 20)]:
        folder.mkdir(exist_ok=True)
        (folder / limit).write_text(f"{most}\n")
        (folder / usage).write_text(f"{250 << 20}\n")
        (folder / "memory.stat").write_text(f"{anonymous} {100 << 20}\n")
    library = tmp_path / "mock.so"
    subprocess.run(
        ["cc", "-shared", "-fPIC", f'-DFOLDER="{tmp_path}"', ROOT / "tests/mock_cgroup.c", "-o", library], check=True
    )
    status, peak, message = status_and_peak(
        "solve limits.py:infinitely_many_states", before=["env", f"LD_PRELOAD={library}"]
    )
    assert (status, "memory limit of 150 MB" in message, peak < 200) == (3, True, True), message


def test_too_many_options_are_named_as_the_cause():
    done = run("solve limits.py:a_vast_draw --max-memory 200M", cwd=EDGES)
    assert (done.returncode, "one draw or choice has too many options" in done.stderr) == (3, True)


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
        "solve limits.py:a_vast_gcd",
        "solve limits.py:a_long_set_up",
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
