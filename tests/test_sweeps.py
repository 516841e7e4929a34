"""Large sweeps that go forward, against their cases alone."""

import pytest

from .command import agree, answers

# Rounds that keep some of n, each a row of states that no other case meets.
MODEL = """
    from random import random
    from foregone import each, require

    def play(n=9):
        rounds = 0
        while n > 2:
            kept = 0
            for left in range(n - 1, 0, -1):
                kept += {draw}
            {check}
            n, rounds = kept, rounds + 1
        return {result}
"""
CHANCE = "random() < (kept + left) / (n + 1)"


@pytest.mark.parametrize("sizes", ["1..150", "140..150", "150,20,90,2"])
@pytest.mark.parametrize("numbers", ["--mod 998244353", "--float"])
@pytest.mark.parametrize(
    ("draw", "check", "result"),
    [(CHANCE, "pass", "rounds - n"), (CHANCE, "require(kept % 7 != 3)", "n"), ("each(range(2))", "pass", "n + 1")],
)
def test_a_case_has_the_same_answer_as_alone(write, sizes, numbers, draw, check, result):
    write("model.py", MODEL.format(draw=draw, check=check, result=result))
    write("cases.csv", "n\n" + sizes.replace(",", "\n"))
    lines = answers(f"solve model.py {numbers} " + (f"n={sizes}" if ".." in sizes else "--cases cases.csv"))
    for line in [lines[0], lines[1], lines[-2], lines[-1]]:
        [alone] = answers(f"solve model.py {numbers} n={line['args']['n']}")
        assert agree(line, alone)
