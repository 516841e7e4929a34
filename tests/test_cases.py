"""Models with known answers. Each `[[case]]` in cases/*/cases.toml runs in its folder, and has these keys:

run      the command line after `foregone`
needs    the part of the product that it depends on
expect   keys that the JSON line must hold, or a list of such tables, one per line ("null" is null)
near     a published decimal that `value` must match to within one unit of its last digit
truth    an exact number that `bounds` must hold
exit     the exit status, 0 by default
says     pieces of text that standard error must hold, in any letter case
source   where the answer comes from
"""

import json
from decimal import Decimal
from fractions import Fraction

import pytest
import tomllib

from .command import ROOT, run

CASES = [
    pytest.param(file.parent, case, id=f"{file.parent.name}: {case['run'][:80]}")
    for file in sorted(ROOT.glob("tests/cases/*/cases.toml"))
    for case in tomllib.loads(file.read_text(encoding="utf-8"))["case"]
]


@pytest.mark.parametrize(("folder", "case"), CASES)
def test_case(folder, case):
    done = run(f"{case['run']} --format json", cwd=folder)
    assert done.returncode == case.get("exit", 0), done.stderr
    for piece in case.get("says", []):
        assert piece.lower() in done.stderr.lower()
    if done.returncode:
        return
    lines = [json.loads(line) for line in done.stdout.splitlines()]
    expect = case.get("expect", {})
    for line, table in zip(lines, expect if isinstance(expect, list) else [expect], strict=True):
        for key, wanted in table.items():
            assert line[key] == (None if wanted == "null" else wanted)
    if "near" in case:
        unit = Fraction(10) ** Decimal(case["near"]).as_tuple().exponent
        assert abs(Fraction(lines[0]["value"]) - Fraction(case["near"])) <= unit
    if "truth" in case:
        (low, high), truth = map(Fraction, lines[0]["bounds"]), Fraction(case["truth"])
        assert low <= truth <= high
        assert high - low <= abs(truth) / 10**9
