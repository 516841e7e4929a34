"""Probabilities written as quotients of variables, whose fractions the compiler avoids."""

from fractions import Fraction

import pytest

from .command import answers

# Each draw, with the law of its result in CPython's own fractions. `n` is never zero, but may be negative.
DRAWS = {
    "random() < k / n": lambda k, n: {1: clip(k / n)},
    "random() >= 1 - k / n": lambda k, n: {1: clip(k / n)},
    "random() * n < k": lambda k, n: {1: clip(k / n) if n > 0 else 1 - clip(k / n)},
    "random() * k < 1": lambda k, n: {1: clip(1 / k) if k > 0 else 1},
    "uniform(1, 1 + n * n) < k": lambda k, n: {1: clip((k - 1) / n**2)},
    "1 if (u := random()) < k / n else 5 * (u < (k + 1) / n)": lambda k, n: steps((k / n, 1), ((k + 1) / n, 5)),
    "1 if (u := random()) < k / n else 5 * (u < k / (n + 9))": lambda k, n: steps((k / n, 1), (k / (n + 9), 5)),
    "1 if (u := random()) < k / n else 5 * (u < 0.7)": lambda k, n: steps((k / n, 1), (Fraction(7, 10), 5)),
    "1 if (u := random()) < 0.3 else 5 * (u < k / n)": lambda k, n: steps((Fraction(3, 10), 1), (k / n, 5)),
    "1 if (u := random()) < k / n else 5 * int(2 * u)": lambda k, n: steps((k / n, 1), (Fraction(1, 2), 0), (1, 5)),
    "choices([1, 5], [k * k / 9, 1 - k * k / 9])[0]": lambda k, n: {1: k * k / 9, 5: 1 - k * k / 9},
    "choices([1, 5], [k * k * n / n, n / n])[0]": lambda k, n: {1: k * k / (k * k + 1), 5: 1 / (k * k + 1)},
    "choices([1, 5], [k * k / 2, n * n / 3])[0]": lambda k, n: steps((3 * k * k / (3 * k * k + 2 * n * n), 1), (1, 5)),
}


def clip(chance):
    return min(max(chance, 0), 1)


def steps(*borders):
    """The law of the result beside the first border that a uniform draw is below."""
    law, low = {}, 0
    for border, result in borders:
        law[result] = max(clip(border) - low, 0)
        low = max(low, clip(border))
    return law


@pytest.mark.parametrize("sizes", [(1, 2, 5), (-4, -1, 3)])
@pytest.mark.parametrize("draw", DRAWS)
def test_the_mean_is_that_of_the_fractions(write, draw, sizes):
    source = (
        f"from random import *\ndef play():\n    k, n = choice([(k, n) for k in range(-1, 4) for n in {sizes}] * 2)\n"
    )
    write("model.py", f"{source}    return 0 + ({draw})\n")
    laws = [DRAWS[draw](Fraction(k), Fraction(n)) for k in range(-1, 4) for n in sizes]
    mean = Fraction(sum(result * chance for law in laws for result, chance in law.items()), len(laws))
    assert Fraction(answers("solve model.py")[0]["value"]) == mean
