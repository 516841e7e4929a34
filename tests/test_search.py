"""Search on models large enough for its short cuts, against plain minimax and the whole graph."""

import random
from fractions import Fraction

import pytest

from .command import answers, run

TREE = """
from foregone import maximize, minimize

def mixed(node):
    node = (node * 2862933555777941757) & (2**62 - 1)
    return node ^ (node >> 29)

def play(depth={depth}):
    node = 1
    for level in range(depth):
        moves = range({moves})
        node = mixed(node + 1 + (maximize(moves) if level % 2 == 0 else minimize(moves)))
        if level > 3 and {ends}:
            break
    return {score}
"""


def minimax(depth, moves, ends, score):
    """Alpha-beta in Python over the same expressions."""
    moves, ends, score = (eval(f"lambda node, level: {text}", {"Fraction": Fraction}) for text in (moves, ends, score))

    def value(node, level, low, high):
        for move in range(moves(node, level)):
            child = ((node + 1 + move) * 2862933555777941757) & (2**62 - 1)
            child ^= child >> 29
            is_leaf = level + 1 == depth or (level > 3 and ends(child, level))
            found = score(child, level) if is_leaf else value(child, level + 1, low, high)
            low, high = (max(low, found), high) if level % 2 == 0 else (low, min(high, found))
            if low >= high:
                break
        return low if level % 2 == 0 else high

    return value(1, 0, float("-inf"), float("inf"))


@pytest.mark.parametrize(
    ("depth", "moves", "ends", "score"),
    [
        (9, "6", "False", "node >> 30"),
        (10, "5", "False", "(node >> 30) - 2**31"),
        (9, "6", "node % 23 == 0", "node >> 30"),
        (9, "6 if level < 8 or node % 50 else 0", "False", "node >> 30"),
        (9, "6", "False", "node >> 30 if node % 1000 else 2**62 + (node >> 8)"),
        (10, "5", "False", "node >> 30 if node % 1000 else -(2**62) - (node >> 8)"),
        (9, "6", "False", "node >> 30 if node % 5000 else Fraction(node >> 29, 3)"),
    ],
)
def test_a_tree_has_its_minimax_value(write, depth, moves, ends, score):
    write("tree.py", "from fractions import Fraction" + TREE.format(depth=depth, moves=moves, ends=ends, score=score))
    expected = str(minimax(depth, moves, ends, score))
    for threads in (1, 3):
        [answer] = answers(f"solve tree.py --threads {threads}")
        assert (answer["value"], answer["method"]) == (expected, "search")


def test_a_fault_at_every_leaf_of_a_later_case_is_reported(write):
    write("tree.py", TREE.format(depth=9, moves="6", ends="False", score="(node >> 30) // (10 - depth)"))
    done = run("solve tree.py depth=9..10")
    assert done.returncode == 1
    assert "ZeroDivisionError" in done.stderr


@pytest.mark.parametrize("spelling", ["cards_mod_five", "bench/spellings/cards_mod_five_tuples.py"])
def test_part_of_a_graph_with_cycles_proves_what_the_whole_does(spelling, request):
    draw = random.Random(1)
    hands = [tuple(draw.choices(range(5), weights=[1, 3, 3, 3, 3], k=6)) for _ in range(80)]
    table = "alice,bob\n" + "".join(f'"{alice}","{bob}"\n' for alice, bob in zip(hands[::2], hands[1::2], strict=True))
    part, whole = (
        answers(f"solve {spelling} --cases - --method {method}", stdin=table, cwd=request.config.rootpath)
        for method in ("auto", "graph")
    )
    assert [answer["value"] for answer in part] == [answer["value"] for answer in whole]
    assert {answer["value"] for answer in part} == {"0", "1/2", "1"}
    assert 0 < sum(answer["states"] for answer in part) < sum(answer["states"] for answer in whole)


def test_an_early_fault_in_a_duel_that_repeats_is_reported_with_a_shortest_play(write):
    write(
        "ring.py",
        """
        from foregone import choose

        def play():
            place, turn = 0, 0
            while True:
                place = (place + choose(turn, (0, 1))) % 50
                assert place != 40
                turn = 1 - turn
        """,
    )
    auto, graph = (run(f"solve ring.py --method {method}") for method in ("auto", "graph"))
    assert (auto.returncode, auto.stderr) == (1, graph.stderr)
    assert "AssertionError" in auto.stderr
