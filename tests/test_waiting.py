"""Large models with states that lead straight back to themselves."""

import pytest

from .command import agree, answers

# Plates of sushi: a random one loses a piece unless it is empty.
PLATES = """
    from random import randrange

    def play(n=60):
        ones, twos, threes, cost = 0, 0, n, 0
        while ones + twos + threes > {left}:
            cost += {toll}
            plate = randrange(n)
            if plate < ones:
                ones -= {eaten}
            elif plate < ones + twos:
                ones, twos, cost = ones + 1, twos - 1, cost + {tip}
            elif plate < ones + twos + threes:
                twos, threes = twos + 1, threes - 1
        return {result}
"""


@pytest.mark.parametrize(
    ("toll", "tip", "eaten", "result"),
    [
        ("1", "0", "1", "cost"),
        ("twos", "-3", "1", "cost + ones"),
        ("0", "0", "1", "twos"),
        ("0", "0", "ones < 50", "twos > 0"),
    ],
)
def test_the_passes_agree_with_the_recorded_graph(write, toll, tip, eaten, result):
    write("model.py", PLATES.format(left=5, toll=toll, tip=tip, eaten=eaten, result=result))
    # Only the recorded graph gives a variance.
    for numbers in ["--mod 998244353", "--float"]:
        [passed], [recorded] = (answers(f"solve model.py {numbers} {more}") for more in ["", "--variance"])
        assert agree(passed, recorded)
        assert ("endless" in passed) == ("endless" in recorded)


@pytest.mark.parametrize("test", ["random() >= p", "p < 1", "not (p and randint(1, 6) == 6)"])
@pytest.mark.parametrize(("result", "value"), [("rolls", "inf"), ("1 - rolls", "-inf"), ("rolls > 3", "0")])
def test_a_return_that_an_argument_rules_out_still_says_what_endless_play_scores(write, test, result, value):
    loop = f"    rolls = randint(0, 1)\n    while {test}:\n        rolls += 1\n        randint(1, 2)\n"
    write("model.py", f"from random import *\ndef play(p=0):\n{loop}    return {result}\n")
    assert answers("solve model.py")[0]["value"] == value
