"""A fixed sample of the differential test. `python -m tests.differential` runs any number of seeds."""

import pytest

from .command import BINARY
from .differential.compare import command_line, difference, program_for


@pytest.mark.parametrize("seed", range(500))
def test_random_program_agrees_with_cpython(seed):
    program, answer = program_for(seed)
    why = difference(BINARY, program, answer)
    assert why is None, f"{why}\n{command_line(program)}\n{program.text}"
