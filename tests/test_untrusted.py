"""A model is untrusted text: it reaches nothing outside itself, and past a limit of size it is refused."""

import pytest

from .command import answers, run

# fmt: off
OUTSIDE = [
    ("", "len(open('secret.py').read())", "`open` is not supported"),
    ("", "eval('1')", "`eval` is not supported"),
    ("", "__import__('os').getpid()", "`__import__` is not defined"),
    ("import os", "os.getpid()", "not supported"),
    ("import subprocess", "subprocess.call('true')", "subprocess"),
    ("import ctypes", "ctypes.sizeof(ctypes.c_int)", "ctypes"),
    ("import secret", "secret.VALUE", "no module `secret`"),
    ("from .. import secret", "secret.VALUE", "no module `secret`"),
    ("from ..secret import VALUE", "VALUE", "no module `secret`"),
    ("from _engine import _get", "_get([1], 0)", "no module `_engine`"),
    ("from foregone import _select", "_select(True, 1, 2)", "_select"),
    ("import foregone", "foregone._select(True, 1, 2)", "_select"),
    ("import random", "random._between(1, 3)", "_between"),
    ("import random", "[random][0]._between(1, 3)", "_between"),
    ("import random", "getattr(random, '_between')(1, 3)", "_between"),
    ("from numpy._array import _check", "_check(True, 'ValueError', '')", "_check"),
    ("import random", "setattr(random, 'randrange', max)", "the library cannot be changed"),
    ("", "setattr(list, 'append', max)", "the library cannot be changed"),
]
# fmt: on


@pytest.mark.parametrize(("imports", "result", "refusal"), OUTSIDE)
def test_a_model_reaches_nothing_outside_itself(imports, result, refusal, tmp_path):
    (tmp_path / "secret.py").write_text("VALUE = 42\n")
    (tmp_path / "models").mkdir()
    (tmp_path / "models/model.py").write_text(f"{imports}\n\ndef play():\n    return {result}\n")
    done = run("solve models/model.py", cwd=tmp_path)
    assert (done.returncode, refusal in done.stderr.splitlines()[0]) == (1, True), done.stderr


def test_only_the_command_line_names_a_file(write):
    write("numbers.txt", "4 2")
    write("model.py", "def play(row='@numbers.txt'):\n    return len(row)\n")
    write("cases.csv", "row\n'@numbers.txt'\n")
    assert [answers(f"solve model.py {more}")[0]["value"] for more in ("", "--cases cases.csv")] == ["12", "12"]
    assert answers("solve model.py row=@numbers.txt")[0]["value"] == "2"


def play(body):
    return f"from random import randint\n\ndef play():\n    x = randint(0, 1)\n    {body}\n"


def doubling(depth):
    calls = "".join(f"def f{at}(x):\n    return f{at + 1}(x) + f{at + 1}(x + 1) % 3\n" for at in range(depth))
    return f"{calls}def f{depth}(x):\n    return x % 5\n" + play("return f0(x)")


TOO_LARGE = {
    "size": (play("return x") + "#" * 2**20, "more than 1 MiB of code"),
    "brackets": (play("return " + "(" * 201 + "x" + ")" * 201), "nested too deeply"),
    "operators": (play("return " + "-" * 100_000 + "x"), "nested too deeply"),
    "lambdas": (play("return " + "lambda a, b: " * 50_000 + "x"), "nested too deeply"),
    "decorators": ("@abs\n" * 100_000 + "def f(): pass\n" + play("return f"), "nested too deeply"),
    "variables": (play("return " + " or ".join(["x"] * 100_000)), "too long for its number of variables"),
    "calls": ("def f(n):\n    return f(n + 1) * 2\nN = f(0)\n" + play("return N"), "more than 20000 calls deep"),
    "inlining": (doubling(40), "too large to compile"),
    "number": (play("return (3 + x) ** 10**9"), "too large"),
    "text": (play("return len('ab' * (10**12 + x))"), "too large"),
}


@pytest.mark.parametrize("name", TOO_LARGE)
def test_a_model_past_a_limit_is_refused_within_a_cap(name, write):
    text, refusal = TOO_LARGE[name]
    write("model.py", text)
    done = run("solve model.py --max-memory 400M --max-time 30s")
    assert (done.returncode, refusal in done.stderr) == (1, True), done.stderr[:500]


@pytest.mark.parametrize("sweep", ["n=0..10**7", "n=1..10**30", "n=1..4000 m=1..4000"])
def test_a_sweep_past_the_limit_is_refused_within_a_cap(sweep):
    done = run(f"solve battle_royale {sweep} --max-memory 50M")
    assert (done.returncode, "at most 10,000,000 cases" in done.stderr) == (2, True)


def test_nested_cleanups_cost_no_more_than_their_length(write):
    levels = [f"try:\n{'    ' * at}    x += 1\n{'    ' * at}finally:\n{'    ' * at}    " for at in range(1, 61)]
    write("model.py", play("".join(levels) + "pass\n    return x"))
    assert answers("solve model.py --max-time 30s")[0]["value"] == "121/2"
