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

REPLAYED = """
from tests.test_laws import as_text

def play():
    return as_text({name}())
"""


def as_text(result):
    return f"[{', '.join(map(str, result))}]" if isinstance(result, list) else str(result)


@pytest.mark.parametrize(("file", "name"), MODELS)
def test_the_law_is_that_of_every_play(file, name):
    wanted = law((FOLDER / file).read_text() + REPLAYED.format(name=name), {}, "chance", most_runs=10_000)
    # Some reductions are tried only on a model that is compiled as a large one.
    for options in ("", "--without wide-keys", "--without short-lists"):
        [answer] = answers(f"solve {file}:{name} --distribution {options}", cwd=FOLDER)
        assert {as_text(result): Fraction(chance) for result, chance in answer["distribution"]} == wanted
