"""What needs a terminal: `play`, the progress line and shortened fractions."""

import sys

import pytest

from .command import BINARY, output

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")

STONES = """
from foregone import choose

PLAYERS = ("Ann", "Bob")

def play(stones=5):
    turn = 0
    while True:
        stones -= choose(PLAYERS[turn], [take for take in (1, 2) if take <= stones])
        turn = 1 - turn
"""


@pytest.fixture
def terminal(write):
    import pexpect

    write("stones.py", STONES)
    children = []

    def spawn(command):
        children.append(pexpect.spawn(str(BINARY), command.split(), encoding="utf-8", timeout=60, echo=False))
        return children[-1]

    yield spawn
    for child in children:
        child.close(force=True)


def converse(child, *exchanges):
    """Waits for each text in turn, and types each reply. The child must then end with status 0."""
    for awaited, reply in exchanges:
        child.expect_exact(awaited)
        if reply is not None:
            child.sendline(reply)
    child.read()
    child.close()
    assert child.exitstatus == 0


def test_hints_undo_and_a_win(terminal):
    converse(
        terminal("play stones.py"),
        ("stones = 5", "hint"),
        ("2  Ann wins  (best)", "7"),
        ("`7` is not an option", "undo"),
        ("nothing to undo", "1"),
        ("Bob plays 1", "undo"),
        ("stones = 5", "2"),
        ("Bob plays 1", "2"),
        ("Game over: Ann wins.", None),
    )


def test_best_play_wins_when_it_can(terminal):
    converse(terminal("play stones.py --as bob"), ("Ann plays 2", "2"), ("Ann plays 1", None), ("Ann wins", None))


def test_the_end_of_input_ends_the_game(terminal):
    child = terminal("play pig goal=20 --seed 1")
    child.expect(r"randint\(1, 6\) gives \d")
    child.expect_exact("[1] roll  [2] hold")
    child.sendeof()
    converse(child)


def test_undo_takes_back_the_dice_too():
    text = output("play solitaire_pig --seed 3", stdin="roll\nundo\n1\n")
    _, first, _, again, _ = text.split("the minimizer> ")
    assert first.removeprefix("roll") == again.removeprefix("1")


def test_an_impartial_game():
    text = output("play dawsons_kayles n=4", stdin="?\n2\n")
    assert "row(4) -> row(1) + row(1)  the first player wins  (best)" in text
    assert "row(4) -> row(0) + row(2)  the second player wins" in text
    assert text.endswith("Game over: the first player wins.\n")


def test_a_long_run_shows_its_progress(terminal):
    child = terminal("solve game_tree depth=30 --max-time 2s")
    child.expect(r"B, \d+\.\d s *\r")
    child.expect("time limit")


def test_a_long_fraction_is_shortened_on_a_terminal_only(terminal):
    converse(terminal("solve paul_and_sara"), ("2043231/2^2021", None))
    converse(terminal("solve battle_royale n=60"), (" digits)/", None), ("--format json", None))
    assert output("solve paul_and_sara").startswith(f"2043231/{2**2021} ")
