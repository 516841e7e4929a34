"""Arguments, formats and messages."""

import csv
import subprocess
from fractions import Fraction

import pytest

from .command import BINARY, ROOT, answers, output, run

DICE = """
from random import randint

def play(sides=6, bonus=0):
    return randint(1, sides) + bonus

def word(name="x"):
    return name if randint(1, 3) == 1 else None

def total(row):
    return sum(map(sum, row))

def lookup(prizes=(5, 7)):
    heads = 0
    for _ in range(2):
        heads += randint(0, 1)
    return prizes[heads]
"""


@pytest.fixture(autouse=True)
def dice(write):
    write("dice.py", DICE)


def test_text_puts_the_answer_first():
    assert output("solve dice.py").splitlines()[0] == "7/2 = 3.5"
    assert output("solve battle_royale n=5").splitlines()[0] == "1291/576 ≈ 2.241319444"


def test_a_sweep_ends_with_its_summary():
    text = output("solve dice.py sides=2..4")
    for line in ("sum: 6", "highest: 2.5 at sides=4", "lowest: 1.5 at sides=2"):
        assert line in text
    assert "the second player wins in 3 cases" in output("solve dawsons_kayles n=0..8")


def test_a_table_of_cases_keeps_its_order_and_its_repeats():
    lines = answers("solve dice.py --cases - bonus=0..1", stdin="sides\n4\n2\n4\n")
    assert [(line["args"]["sides"], line["value"]) for line in lines] == [
        *[(4, "5/2"), (4, "7/2"), (2, "3/2"), (2, "5/2")],
        *[(4, "5/2"), (4, "7/2")],
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_table_from_a_spreadsheet(encoding, tmp_path):
    (tmp_path / "cases.csv").write_bytes("Dés;\r\n\r\nsides;bonus\r\n2;0,5\r\n;\r\n".encode(encoding))
    assert [line["value"] for line in answers("solve dice.py --cases cases.csv")] == ["2"]


def test_an_argument_from_a_file(write):
    write("rows.txt", "1 2\r\n3, 0.5\r\n")
    assert answers("solve dice.py:total row=@rows.txt")[0]["value"] == "13/2"


def test_csv_has_a_column_for_each_argument_and_bound():
    [row] = csv.DictReader(output("solve dice.py sides=3 bonus=1/3 --float --format csv").splitlines())
    assert (row["sides"], row["bonus"], row["kind"]) == ("3", "1/3", "chance")
    assert Fraction(row["low"]) < Fraction(7, 3) < Fraction(row["high"])


@pytest.mark.parametrize("digits", [1, 9, 40, 400])
def test_bounds_are_as_narrow_as_asked(digits):
    [answer] = answers(f"solve battle_royale n=5 --digits {digits}")
    (low, high), truth = map(Fraction, answer["bounds"]), Fraction(1291, 576)
    assert low <= truth <= high
    assert low <= Fraction(answer["value"]) <= high
    assert high - low <= truth / 10**digits


def test_results_that_are_not_numbers_have_a_distribution():
    [answer] = answers("solve dice.py:word")
    assert "value" not in answer
    assert answer["distribution"] == [[None, "2/3"], ["x", "1/3"]]
    assert answers("solve dice.py:word --mod 7")[0]["distribution"] == [[None, "3"], ["x", "5"]]


def test_the_models_text_stays_text():
    assert "\x1b" not in output("""solve dice.py:word 'name="\\x1b[2J"'""")
    [row] = csv.DictReader(output("""solve dice.py:word 'name="=1+1"' --format csv""").splitlines())
    assert row["name"] == "'=1+1"


def test_an_exception_comes_with_its_line_its_case_and_its_play():
    done = run("solve dice.py:lookup prizes=[1,2]")
    assert (done.returncode, done.stdout) == (1, "")
    for piece in ("dice.py:17", "return prizes[heads]", "with prizes=[1, 2]", "randint(0, 1) gives 1 (2 times)"):
        assert piece in done.stderr


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("solve dice", "write `dice.py`"),
        ("solve pig.py", "the built-in model is `pig`"),
        ("solve dice.py 6", "name=value"),
        ("solve dice.py --cases none.csv", "cannot read `none.csv`"),
        ("solve dice.py --mod 0", "positive"),
        ("solve dice.py --mod 7 --float", "cannot be used with"),
        ("solve dice.py --digits 0", "digits"),
        ("solve dice.py --misere", "@impartial"),
        ("solve dice.py --threads 0", "threads"),
        ("solve dice.py --max-time soon", "30s"),
        ("solve dice.py:word --variance", "no variance"),
        ("solve dawsons_kayles n=3 --distribution", "probability"),
        ("explain dice.py", "sweep"),
        ("graph dice.py sides=1..2", "one case"),
        ("matchings 2.5", "whole number"),
        ("examples chess", "battle_royale"),
    ],
)
def test_wrong_usage_names_its_cause(command, cause):
    done = run(command)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr


def test_every_example_is_built_in():
    files = sorted(ROOT.glob("examples/*.py"))
    assert [line["name"] for line in answers("examples")] == [file.stem for file in files]
    assert output(f"examples {files[0].stem}") == files[0].read_text(encoding="utf-8")


def test_octal_values_go_on_past_the_period():
    [answer] = answers("octal 0.33 --upto 1000 --values")
    assert answer["values"] == [heap % 3 for heap in range(1001)]


@pytest.mark.parametrize("construction", ["euclid", "binary"])
@pytest.mark.parametrize("count", [0, 1, 12, 1009, 10**6 + 3])
def test_a_matrix_has_its_number_of_matchings(construction, count):
    [built] = answers(f"matchings {count} --construction {construction}")
    assert len(built["matrix"]) == built["size"]
    assert answers(f"solve perfect_matchings 'matrix={built['matrix']}'")[0]["value"] == str(count)


def test_verbose_names_the_state_and_the_tally():
    done = run("solve battle_royale n=5 --verbose")
    assert "waiting" in done.stderr
    assert "rounds is a tally" in done.stderr


def test_a_closed_pipe_ends_the_run_quietly():
    command = [BINARY, "octal", "0.33", "--upto", "1e15", "--values"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.read(100)
        process.stdout.close()
        assert (process.wait(60), process.stderr.read()) == (0, b"")


def test_completions_know_the_commands():
    assert "--max-memory" in output("completions bash")
