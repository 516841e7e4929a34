"""A fixed sample of the differential test. `python -m tests.differential` runs any number of seeds."""

import pytest

from .command import BINARY
from .differential.batch import Batch
from .differential.compare import command_line, difference, program_for


@pytest.fixture(scope="module")
def batch():
    with Batch(BINARY) as batch:
        yield batch


@pytest.mark.parametrize("seed", range(500))
def test_random_program_agrees_with_cpython(batch, seed):
    program, answer = program_for(seed)
    why = difference(batch, program, answer)
    assert why is None, f"{why}\n{command_line(program)}\n{program.text}"
