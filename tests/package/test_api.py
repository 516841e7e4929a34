"""The module's questions and answers."""

import _thread
import math
import pickle
import signal
import subprocess
import sys
import threading
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from random import randint, random

import foregone
import nbclient
import nbformat
import pytest
from foregone import Options

from ..command import ROOT


def coupons(sides=6):
    seen, rolls = set(), 0
    while len(seen) < sides:
        seen.add(randint(1, sides))
        rolls += 1
    return rolls


def test_a_model_is_a_function_a_path_a_name_or_text():
    text = (ROOT / "examples/battle_royale.py").read_text()
    for model in (ROOT / "examples/battle_royale.py", "battle_royale:play", text):
        assert foregone.solve(model, n=5).value == Fraction(1291, 576)
    assert foregone.solve(coupons, sides=6).value == Fraction(147, 10)


def test_a_float_is_the_decimal_that_it_prints_as():
    for p, exact in [(0.1, Fraction(1, 10)), (1e-30, Fraction(1, 10**30)), (Decimal("0.25"), Fraction(1, 4))]:
        assert foregone.solve(lambda p: random() < p, p=p).value == exact


def test_options_leave_every_name_to_the_model():
    def play(mod, options, executor):
        return mod + options + executor

    assert foregone.sweep(play, Options(mod=7), mod=5, options=[1, 2], executor=3)[1].value == 3
    with pytest.raises(foregone.UsageError, match=r"Options\(digits"):
        foregone.solve(coupons, digits=5)


def test_a_sweep_is_a_grid_in_order():
    answers = foregone.sweep(lambda a, b, c: a * b + sum(c), Options(), [{"a": 2}, {"a": 3}], b=range(2), c=(5, 5))
    assert [answer.value for answer in answers] == [10, 12, 10, 13]
    assert answers.to_pandas().query("a == 3").value.tolist() == [10, 13]
    assert answers._repr_html_().count("<tr>") == 5


def test_long_numbers_arrive_print_and_pickle():
    answer = foregone.solve("battle_royale", n=100)
    assert math.gcd(answer.value.numerator, answer.value.denominator) == 1
    assert answer.value.denominator > 10**8000
    assert max(len(repr(answer)), len(str(answer))) < 200
    assert pickle.loads(pickle.dumps(answer)) == answer


def test_bounds_reach_below_any_float():
    answer = foregone.solve("paul_and_sara", Options(digits=9))
    assert 0 < answer.bounds[0] <= Fraction(2043231, 2**2021) <= answer.bounds[1]


def test_distribution_and_variance():
    answer = foregone.solve(lambda: randint(0, 1) + randint(0, 1), Options(distribution=True, variance=True))
    assert dict(answer.distribution) == {0: Fraction(1, 4), 1: Fraction(1, 2), 2: Fraction(1, 4)}
    assert answer.variance == Fraction(1, 2)


def test_a_strategy_can_be_asked_even_after_pickling():
    strategy = pickle.loads(pickle.dumps(foregone.solve("solitaire_pig"))).strategy
    assert (strategy.best(banked=0, stake=18), strategy.best(banked=0, stake=19)) == ("roll", "hold")
    with pytest.raises(foregone.UsageError, match="depends on more"):
        strategy.best(banked=0)


def test_the_other_questions():
    assert "34" in foregone.explain("dawsons_kayles", n=range(300))[0].text
    estimate = foregone.simulate(coupons, Options(trials=100_000, seed=1))
    assert estimate.interval[0] - 0.05 < 14.7 < estimate.interval[1] + 0.05
    kayles = foregone.octal("0.77")
    assert (kayles.period, kayles.preperiod, kayles.nimber(10**6)) == (12, 71, 1)
    assert foregone.solve("perfect_matchings", matrix=foregone.matchings(1234)).value == 1234


def test_a_limit_is_an_exception_that_pickles():
    with pytest.raises(foregone.LimitError, match="time limit") as caught:
        foregone.solve("game_tree", Options(max_time=0.1), depth=30)
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


def test_other_threads_run_meanwhile_and_ctrl_c_stops_it():
    # A shell's background job starts with the signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.3, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        foregone.solve("game_tree", Options(max_time=120), depth=30)
    assert foregone.solve(coupons, sides=2).value == 3


def test_the_time_limit_holds_in_a_step_that_cannot_be_interrupted():
    program = """
import foregone
try:
    foregone.solve("tests/cases/edges/limits.py:a_vast_gcd", foregone.Options(max_time=2))
except foregone.LimitError as error:
    print(error)
"""
    done = subprocess.run(
        [sys.executable, "-c", program], cwd=Path(__file__).parents[2], capture_output=True, timeout=30
    )
    assert (done.returncode, b"time limit of 2s" in done.stdout) == (0, True)


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_many_solves_leak_no_memory():
    def pages_after(solves):
        for _ in range(solves):
            foregone.solve(coupons, sides=3)
        return int(Path("/proc/self/statm").read_text().split()[1])

    before = pages_after(300)
    assert pages_after(2000) - before < 1000


def test_the_branching_calls_play_at_random_under_python():
    @foregone.impartial
    def heap(n):
        if n:
            yield heap(n - 1)

    assert {foregone.choose("Ann", "ab") for _ in range(200)} == {"a", "b"}
    assert repr(sum([2 * heap(3), heap(1)])) == "2 * heap(3) + heap(1)"
    assert ((heap(2) + heap(1)).play(), heap(2).play()) == ("first", "second")
    with pytest.raises(foregone.Rejected):
        foregone.require(False)
    with pytest.raises(foregone.NoOptions):
        foregone.maximize([])


def test_the_package_has_the_command():
    done = subprocess.run([sys.executable, "-m", "foregone", "solve", "battle_royale", "n=5"], capture_output=True)
    assert done.stdout.startswith(b"1291/576")


def test_the_tutorial_runs(tmp_path):
    notebook = nbformat.read(ROOT / "docs/tutorial.ipynb", as_version=4)
    nbclient.NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()
    assert any("Fraction(147, 10)" in str(cell.get("outputs")) for cell in notebook.cells)
