import sys
import textwrap

import pytest

sys.set_int_max_str_digits(0)


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Saves a file in an empty working folder."""
    monkeypatch.chdir(tmp_path)
    return lambda name, text: (tmp_path / name).write_bytes(textwrap.dedent(text).encode())
