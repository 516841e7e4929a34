"""The answer is the same on any number of threads and on any processor, and generated code stays in its memory."""

import json
import platform
import shlex
import shutil
import subprocess

import pytest

from .command import BINARY, ROOT

# Each is large enough for packed keys, and together they reach every solver and every loop that has vector lanes.
COMMANDS = [
    "solve battle_royale n=70 --mod 1e9+7",
    "solve battle_royale n=70 --float",
    "solve battle_royale n=45",
    "solve battle_royale n=1..60 --mod 998244353",
    "solve pig goal=2..12",
    "solve pig goal=30",
    "solve solitaire_pig --float",
    "solve grid_walk r=12 --variance",
    "solve move_to_front --mod 1e9+7",
    "solve connect_four width=4 height=3..4",
    "solve game_tree depth=8",
    "solve dawsons_kayles n=1500",
    "solve cards_mod_five",
    "solve paul_and_sara n=60",
    "simulate battle_royale n=20 --trials 20000 --seed 1",
    "octal 0.16",
    "octal 0.6 --upto 20000",
]
# These keep lists, dicts, strings, objects, generators and decks in the heap.
HEAP_COMMANDS = [
    f"solve tests/cases/beginners/{name}.py --without wide-keys"
    for name in ("blackjack", "socks", "craps_class", "gossip", "dataclass_sim", "np_cards", "counter_gen")
]
# What depends on the order in which threads happen to work.
COSTS = ("seconds", "states", "leaves")


def results(command, *, under=""):
    words = [*shlex.split(under), BINARY, *shlex.split(command), "--format", "json"]
    done = subprocess.run(words, cwd=ROOT, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr
    lines = map(json.loads, done.stdout.splitlines())
    return [{key: value for key, value in line.items() if key not in COSTS} for line in lines]


def needs(program):
    missing = not shutil.which(program) or platform.machine() != "x86_64"
    return pytest.mark.skipif(missing, reason=f"needs {program} on x86-64")


@pytest.mark.parametrize("command", COMMANDS)
def test_any_number_of_threads(command):
    assert results(f"{command} --threads 1") == results(f"{command} --threads 2") == results(f"{command} --threads 7")


@needs("qemu-x86_64")
@pytest.mark.parametrize("processor", [pytest.param("qemu64", id="portable"), pytest.param("Haswell", id="avx2")])
@pytest.mark.parametrize("command", COMMANDS)
def test_any_processor(command, processor):
    assert results(command, under=f"qemu-x86_64 -cpu {processor}") == results(command)


@needs("valgrind")
@pytest.mark.parametrize("command", HEAP_COMMANDS + COMMANDS)
def test_valgrind_finds_no_error(command):
    valgrind = "valgrind --quiet --error-exitcode=99 --fair-sched=yes --suppressions=tests/valgrind.supp"
    assert results(command, under=valgrind) == results(command)
