"""In `a, b = x, y`, whatever `y` runs still sees the old `a`."""

import pytest

from .command import answers

MODEL = """
    from collections import defaultdict
    from random import randint

    def play():
        look = lambda *_: a

        class Box:
            size = property(look)
            def __add__(self, other):
                return a

        a = randint(2, 4)
        box, lazy, table, items = Box(), map(look, [0]), defaultdict(look), (a for _ in [0])
        a, b = 100, {value}
        return a + b
"""
VALUES = ["look()", "sum(map(look, [0]))", "sum(lazy)", "next(items)", "table[1]", "box + 1", "box.size", "[*lazy][0]"]


@pytest.mark.parametrize("value", VALUES)
def test_the_right_side_comes_before_any_assignment(write, value):
    write("model.py", MODEL.format(value=value))
    assert answers("solve model.py")[0]["value"] == "103"
