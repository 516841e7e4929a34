"""Monte Carlo estimates, against exact answers."""

import math
from fractions import Fraction

import pytest

from .command import ROOT, answers, run

CASES = ROOT / "tests/cases"


@pytest.mark.parametrize(
    "model",
    [
        "battle_royale n=12",
        "grid_walk r=4",
        "move_to_front",
        "pig goal=15",
        "solitaire_pig goal=30",
        "cards_mod_five first=0 alice=(1,0,0,0,0,0,0,0) bob=(0,0,0,4,0,0,2,0)",
        "scripts/pepys.py",
        "problems/monty_hall.py",
        "edges/tallies.py:conditioned",
        "scripts/pass_twenty.py",
        "scripts/tennis_game.py",
    ],
)
def test_the_interval_holds_the_exact_value(model):
    truth = Fraction(answers(f"solve {model}", cwd=CASES)[0]["value"])
    estimates = [answers(f"simulate {model} --trials 50000 --seed {seed}", cwd=CASES)[0] for seed in range(5)]
    intervals = [list(map(float, estimate["interval"])) for estimate in estimates]
    assert sum(low <= truth <= high for low, high in intervals) >= 4
    assert all(high - low < max(truth, 1) / 20 for low, high in intervals)


@pytest.mark.parametrize("model", ["battle_royale n=9", "pig goal=10"])
def test_a_seed_gives_the_same_estimate_on_any_number_of_threads(model):
    def estimate(seed, threads):
        [line] = answers(f"simulate {model} --trials 100001 --seed {seed} --threads {threads}")
        return line["value"], line["interval"], line["trials"]

    assert estimate(1, 1) == estimate(1, 5) != estimate(2, 5)


def test_continuous_draws(write):
    write("darts.py", "import random\n\ndef play():\n    return random.random() ** 2 + random.random() ** 2 < 1\n")
    low, high = map(float, answers("simulate darts.py --seed 1")[0]["interval"])
    assert low - 0.001 < math.pi / 4 < high + 0.001
    assert high - low < 0.0022


def test_all_that_a_trial_loop_records():
    [estimate] = answers("simulate scripts/two_children.py --seed 1", cwd=CASES)
    assert float(estimate["per_trial"]["ages"]) == pytest.approx(5.5, abs=0.05)
    assert float(estimate["per_trial"]["boys_seen"]["1"]) == pytest.approx(0.5, abs=0.01)
    assert float(estimate["printed"][0]["value"]) == pytest.approx(1300 / 27, abs=1)


def test_an_exception_is_a_fault(write):
    write("rare.py", "import random\n\ndef play():\n    return 1 // random.randrange(1000)\n")
    done = run("simulate rare.py --seed 1")
    assert done.returncode == 1
    assert "1 // random.randrange(1000)" in done.stderr
