"""Each example prints what its docstring promises, and passes a strict type check."""

import ast
import runpy
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
EXAMPLES = sorted((ROOT / "examples").glob("*.py"))


@pytest.mark.parametrize("interpret", ["0", "1"], ids=["compiled", "interpreted"])
@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.stem)
def test_example_prints_its_stated_output(example, interpret, monkeypatch, capsys):
    docstring = ast.get_docstring(ast.parse(example.read_bytes()))
    _, heading, stated = docstring.partition("\nOutput:\n")
    assert heading, "End the docstring with 'Output:' and the lines that are printed."
    monkeypatch.setenv("COVEY_INTERPRET", interpret)
    runpy.run_path(str(example), run_name="__main__")
    assert capsys.readouterr().out == textwrap.dedent(stated).strip("\n") + "\n"


def test_examples_pass_strict_type_checking():
    command = [sys.executable, "-m", "mypy", "--strict", *map(str, EXAMPLES)]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
