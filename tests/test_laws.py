"""Models that are easy to get wrong: the law of each function in cases/laws/, against replaying every play."""

import ast
from fractions import Fraction

import pytest

from .command import ROOT, answers
from .differential.replay import law

FOLDER = ROOT / "tests/cases/laws"
MODELS = [
    (file.name, statement.name)
    for file in sorted(FOLDER.glob("*.py"))
    for statement in ast.parse(file.read_text()).body
    if isinstance(statement, ast.FunctionDef) and not statement.name.startswith("_")
]

# Some reductions are tried only on a large model. This one is large, and has the same law.
LARGE = """
def large():
    place = 0
    for _ in range(6):
        place = (place * place + random.randrange(200)) % 211
    assert place * place % 211 != 2
    return {name}()
"""
REPLAYED = """
from tests.test_laws import as_text

def play():
    return as_text({name}())
"""


def as_text(result):
    return f"[{', '.join(map(str, result))}]" if isinstance(result, list) else str(result)


@pytest.mark.parametrize(("file", "name"), MODELS)
def test_the_law_is_that_of_every_play(file, name, monkeypatch, tmp_path):
    monkeypatch.setattr("tests.differential.replay.MOST_RUNS", 10_000)
    source = (FOLDER / file).read_text()
    wanted = law(source + REPLAYED.format(name=name), {}, "chance")
    (tmp_path / "model.py").write_text(source + LARGE.format(name=name))
    for entry in (name, "large"):
        [answer] = answers(f"solve model.py:{entry} --distribution", cwd=tmp_path)
        assert {as_text(result): Fraction(chance) for result, chance in answer["distribution"]} == wanted
