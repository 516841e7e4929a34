"""Runs the examples in the README and in docs/, each page in a folder that holds the built-in models.

- In a `console` block, bash runs each `$` line, and the lines after it are its output. `...` stands for any text.
- A `python` or `csv` block whose first line is `# NAME` is saved as the file NAME.
- A `pycon` block is a doctest.

`python tests/test_docs.py PAGE...` rewrites the outputs that no longer match.
"""

import doctest
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BINARY = Path(os.environ.get("FOREGONE", ROOT / "target/release/foregone")).resolve()
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def with_real_outputs(page, folder):
    """The text of the page, with each output that does not match replaced by the real one."""
    shutil.copytree(ROOT / "examples", folder, dirs_exist_ok=True)
    environment = os.environ | {"PATH": f"{BINARY.parent}{os.pathsep}{os.environ['PATH']}"}

    def command(match):
        line, shown = match.groups()
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        done = subprocess.run(["bash", "-c", line], cwd=folder, env=environment, timeout=300, **streams)
        printed = done.stdout.decode()
        matches = doctest.OutputChecker().check_output(shown, printed, doctest.ELLIPSIS)
        return match[0] if matches else f"$ {line}\n{printed}"

    def block(match):
        language, text = match.groups()
        if file := re.fullmatch(r"# (\w+\.\w+)\n(.*)", text, re.DOTALL):
            # A model keeps the line, so that line numbers agree with the page.
            Path(folder, file[1]).write_text(text if language == "python" else file[2], encoding="utf-8")
        return f"```console\n{COMMAND.sub(command, text)}```" if language == "console" else match[0]

    return BLOCK.sub(block, page.read_text(encoding="utf-8"))


def pytest_generate_tests(metafunc):
    metafunc.parametrize("page", PAGES, ids=lambda page: page.name)


def test_examples(page, tmp_path, monkeypatch):
    text = page.read_text(encoding="utf-8")
    assert with_real_outputs(page, tmp_path) == text
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    session = "\n".join(code for language, code in BLOCK.findall(text) if language == "pycon")
    examples = doctest.DocTestParser().get_doctest(session, {}, page.name, str(page), 0)
    assert doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples).failed == 0


def test_links(page):
    text = BLOCK.sub("", page.read_text(encoding="utf-8"))
    targets = re.findall(r"\]\((?!https?:)([\w./-]+\.\w+|[\w./-]+/)(?:#[\w-]+)?\)", text)
    assert [target for target in targets if not (page.parent / target).exists()] == []


if __name__ == "__main__":
    for path in map(Path, sys.argv[1:]):
        with tempfile.TemporaryDirectory() as scratch:
            path.write_text(with_real_outputs(path, scratch), encoding="utf-8")
