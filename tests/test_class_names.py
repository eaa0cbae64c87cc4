"""A search for a class's name finds one definition."""

import ast
from collections import defaultdict
from pathlib import Path

import covey

SOURCES = Path(covey.__file__).parent
# Each demo is a game of its own, and the prelude repeats the names of Python's classes.
EXEMPT = (SOURCES / "demos", SOURCES / "jit" / "compiler" / "prelude")


def test_no_two_classes_share_a_name():
    files = defaultdict(list)
    for file in sorted(SOURCES.rglob("*.py")):
        if not any(map(file.is_relative_to, EXEMPT)):
            for statement in ast.parse(file.read_text(encoding="utf-8")).body:
                if isinstance(statement, ast.ClassDef):
                    files[statement.name].append(file.relative_to(SOURCES).as_posix())
    assert "World" in files
    shared = [f"{name}: {', '.join(each)}" for name, each in sorted(files.items()) if len(each) > 1]
    assert not shared, "\n".join(shared)
