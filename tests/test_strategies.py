"""`--show`, and that a shown strategy achieves the shown value."""

import csv
import math
from fractions import Fraction
from random import Random

import pytest

from .chains import is_endless, total_reward
from .command import ROOT, answers, output, run

PROBLEMS = ROOT / "tests/cases/problems"
MAZE = """
from random import choice
from foregone import maximize, minimize

MOVES = {moves}
HIGH = {high}

def play():
    spot, total = 0, 0
    while spot >= 0:
        move = {pick}
        reward, targets = MOVES[spot][move]
        total += reward
        spot = choice(targets)
    return {result}
"""
OPTIONS = "(range(len(MOVES[spot])))"


def maze(random):
    """Small rewards and many loops, so that ties, free cycles and infinite values are common."""
    size, boolean = random.randint(2, 6), random.random() < 0.4

    def move():
        targets = [random.randrange(-2, size) for _ in range(random.choice([1, 1, 2, 3]))]
        return random.choice([0, 0, 0, 1, 2]), targets

    moves = [[move() for _ in range(random.randint(2, 3))] for _ in range(size)]
    high = [random.random() < 0.5 for _ in moves]
    both = f"maximize{OPTIONS} if HIGH[spot] else minimize{OPTIONS}"
    pick = random.choice([f"maximize{OPTIONS}", f"minimize{OPTIONS}", *[both] * boolean])
    return moves, boolean, MAZE.format(moves=moves, high=high, pick=pick, result="spot == -1" if boolean else "total")


@pytest.mark.parametrize("seed", range(150))
def test_following_the_strategy_achieves_the_value(seed, write):
    moves, boolean, source = maze(Random(seed))
    write("maze.py", source)
    [answer] = answers("solve maze.py --show strategy")
    best = {row["state"].get("spot", 0): row["option"] for row in answer["strategy"]}
    chain = {
        spot: [
            (Fraction(1, len(targets)), int(to == -1) if boolean else reward, to if to >= 0 else None) for to in targets
        ]
        for spot, option in best.items()
        for reward, targets in [moves[spot][option]]
    }
    value, achieved = answer["value"], total_reward(chain, 0)
    if "inf" not in value:
        assert Fraction(value) == achieved
        assert boolean or not is_endless(chain, 0)
    elif "minimize(" not in source and value == "inf":
        assert achieved == math.inf
    else:
        # The worst result for a chooser who cannot make the play end.
        assert is_endless(chain, 0)


def test_moves_include_what_was_collected_before_them(write):
    write(
        "offer.py",
        """
        from random import randint
        from foregone import maximize

        def play():
            total = 10
            if maximize(["keep", "roll"]) == "roll":
                total += randint(-2, 3)
            return total
        """,
    )
    [answer] = answers("solve offer.py --show moves")
    shown = [(move["option"], move["value"], move["best"]) for move in answer["moves"]]
    assert shown == [("keep", "10", False), ("roll", "21/2", True)]


def test_the_first_options_of_a_count_add_up_to_it(write):
    write(
        "sums.py",
        """
        from foregone import each

        def play(n=4):
            total = 7
            while n > 0:
                n -= each(range(1, n + 1))
                total += 1
            return total
        """,
    )
    [answer] = answers("solve sums.py --show moves")
    assert [move["value"] for move in answer["moves"]] == ["40", "19", "9", "8"]
    assert answer["value"] == "76"


@pytest.mark.parametrize("method", ["graph", "search"])
def test_best_play_draws_at_noughts_and_crosses(method):
    [answer] = answers(f"solve tic_tac_toe.py --show line --method {method}", cwd=PROBLEMS)
    assert [move["by"] for move in answer["line"]][:8] == ["X", "O"] * 4
    assert len({move["option"] for move in answer["line"]}) == len(answer["line"])
    assert answer["result"] is None


def test_the_line_of_a_count_is_one_that_counts():
    [answer] = answers("solve queens.py n=6 --show line", cwd=PROBLEMS)
    columns = [move["option"] for move in answer["line"]]
    for slope in (-1, 0, 1):
        assert len({column + slope * row for row, column in enumerate(columns)}) == 6


def test_a_sum_names_the_part_to_move_in():
    [answer] = answers("solve marienbad.py rows=[3,4,5] --show moves", cwd=PROBLEMS)
    assert [move["option"] for move in answer["moves"] if move["winner"] == "first"] == ["row(3) -> row(1)"]


def test_a_strategy_reads_as_thresholds_and_is_whole_in_csv():
    text = output("solve solitaire_pig --show strategy")
    assert "roll; hold from stake 19" in text
    assert len(text.splitlines()) < 40
    rows = list(csv.DictReader(output("solve solitaire_pig --show strategy --format csv").splitlines()))
    best = {(row["banked"], row["stake"]): row["option"] for row in rows}
    assert (best["0", "18"], best["0", "19"]) == ("roll", "hold")


def test_chance_alone_has_no_strategy():
    done = run("solve battle_royale n=3 --show strategy")
    assert (done.returncode, done.stdout) == (2, "")
    assert "player" in done.stderr
