"""Large models with states that lead straight back to themselves."""

from fractions import Fraction

import pytest

from .command import answers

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
        low, high = map(Fraction, passed.get("bounds", [passed["value"]] * 2))
        least, most = map(Fraction, recorded.get("bounds", [recorded["value"]] * 2))
        assert low <= most and least <= high
        assert ("endless" in passed) == ("endless" in recorded)
