"""The supported Python: cases/language against CPython, and docs/python.md against the library."""

import ast
import importlib
import re
import shutil

import pytest

from .command import ROOT, answers

FOLDER = ROOT / "tests/cases/language"
PRELUDE = ROOT / "crates/lang/prelude"
CHECKS = [
    (module, name)
    for module in ("syntax", "library", "arrays")
    for name in re.findall(r"^def ([a-z]\w*)\(k\)", (FOLDER / f"{module}.py").read_text(), re.MULTILINE)
]
MODEL = """
from random import randrange
from plain import plain
from {module} import {name} as check

def known(k=0):
    return plain(check(k))

def drawn():
    k = randrange(3)
    value = check(k)
    return {0} if k == 0 else {1} if k == 1 else {2}
"""


def expressions_for(value, path="value"):
    """Expressions that are true if `path` holds `value`."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, dict):
        return expressions_for(list(value.items()), f"list({path}.items())")
    if not isinstance(value, list | tuple):
        return [f"abs({path} - {value}) < 1e-9" if isinstance(value, float) else f"repr({path}) == {repr(value)!r}"]
    inner = [test for index, item in enumerate(value) for test in expressions_for(item, f"{path}[{index}]")]
    return [f"len({path}) == {len(value)}", *inner]


@pytest.mark.parametrize(("module", "name"), CHECKS)
def test_agrees_with_cpython(module, name, tmp_path, monkeypatch):
    shutil.copytree(FOLDER, tmp_path, dirs_exist_ok=True)
    monkeypatch.syspath_prepend(tmp_path)
    check, plain = getattr(importlib.import_module(module), name), importlib.import_module("plain").plain
    values = [check(k) for k in range(3)]
    tests = [" and ".join(expressions_for(value)) for value in values]
    (tmp_path / "model.py").write_text(MODEL.format(*tests, module=module, name=name))
    for k, value in enumerate(values):
        [known] = answers(f"solve model.py:known k={k}", cwd=tmp_path, seconds=60)
        assert known["distribution"] == [[plain(value), "1"]]
    assert answers("solve model.py:drawn", cwd=tmp_path, seconds=60)[0]["value"] == "1"


def public_names(path):
    """What a file of the library defines, or takes from its private files."""
    names = set()
    for statement in ast.parse(path.read_text()).body:
        match statement:
            case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
                names.add(name)
            case ast.Assign(targets=targets):
                names.update(target.id for target in targets if isinstance(target, ast.Name))
            case ast.ImportFrom(module=module, names=taken) if path.stem in ("builtins", "__init__"):
                inner = PRELUDE / f"{module.replace('.', '/')}.py"
                names.update(public_names(inner) if taken[0].name == "*" else [alias.name for alias in taken])
    return {name for name in names if not name.startswith("_")}


def test_the_page_lists_the_library():
    rows = re.findall(r"^\| `([\w.]+)` \| (`.*`) \|$", (ROOT / "docs/python.md").read_text(), re.MULTILINE)
    listed = {module: set(re.findall(r"`(\w+)`", names)) for module, names in rows}
    files = {".".join(path.relative_to(PRELUDE).with_suffix("").parts): path for path in PRELUDE.rglob("*.py")}
    files = {module.removesuffix(".__init__"): path for module, path in files.items()}
    library = {module: public_names(path) for module, path in files.items() if not re.search(r"\b_", module)}
    library["builtins"] -= {"NoneType", "function", "generator"}
    assert listed == library
