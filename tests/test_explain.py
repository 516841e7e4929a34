"""Patterns in the sweeps of real models."""

import math
from fractions import Fraction

from .command import answers


def patterns(command):
    return answers(f"explain {command}")[0]["patterns"]


def evaluate(pattern, **arguments):
    return eval(pattern["python"], vars(math) | {"Fraction": Fraction} | arguments)


def test_dawsons_kayles_has_period_34():
    assert any(found["kind"] == "period" and "34" in found["text"] for found in patterns("dawsons_kayles n=0..300"))


def test_paul_wins_with_one_or_two_odd_numbers():
    [rule, *_] = [found for found in patterns("paul_and_sara:duel odd=0..41") if found["kind"] == "rule"]
    assert "1 or 2" in rule["text"]
    assert [odd for odd in range(100) if evaluate(rule, odd=odd)] == [1, 2]


def test_a_formula_holds_far_beyond_its_sweep():
    best = patterns("paul_and_sara n=1..60")[0]
    assert (evaluate(best, n=2021), evaluate(best, n=2020)) == (Fraction(2043231, 2**2021), 0)


def test_a_fair_game_lasts_the_product_of_the_purses(write):
    write(
        "ruin.py",
        """
        from random import choice

        def play(mine, yours):
            rounds = 0
            while mine and yours:
                won = choice([-1, 1])
                mine, yours, rounds = mine + won, yours - won, rounds + 1
            return rounds
        """,
    )
    assert evaluate(patterns("ruin.py mine=1..10 yours=1..10")[0], mine=37, yours=101) == 3737


def test_nim_is_won_by_xor(write):
    write(
        "nim.py",
        """
        from foregone import choose

        def play(a, b, c):
            heaps, player = [a, b, c], 0
            while True:
                heap, left = choose(player, [(heap, left) for heap in range(3) for left in range(heaps[heap])])
                heaps[heap], player = left, 1 - player
        """,
    )
    [rule, *_] = [found for found in patterns("nim.py a=0..7 b=0..7 c=0..7") if found["kind"] == "rule"]
    assert (evaluate(rule, a=100, b=77, c=100 ^ 77), evaluate(rule, a=100, b=77, c=23)) == (False, True)


def test_no_pattern_is_made_up():
    assert patterns("battle_royale n=1..40") == []
