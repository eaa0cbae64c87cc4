"""Every public class, function, method and property has a docstring that names its subject.

A docstring's first paragraph is a whole sentence: it has at least four words, begins with a
capital letter or with code, ends with a full stop, and does not begin with a bare pronoun.

To list what fails in some modules, or in all of them:

    python3 run.py python tests/test_docstrings.py covey.sprite covey.text
"""

import importlib.util
import re
import sys
from pathlib import Path

import griffe
import pytest

SOURCES = Path(importlib.util.find_spec("covey").origin).parent.parent
COVEY = griffe.load("covey", search_paths=[SOURCES], allow_inspection=False)
FEWEST_WORDS = 4
BARE_PRONOUN = re.compile(
    r"(It|Its|They|Their|Them|The same)\b"
    r"|(That|This|These|Those|One)(,|\.| (of|is|are|was|were|has|have|which|that|with|for|in)\b)"
)


def public_modules(module=COVEY):
    if module.exports and module.name not in {"cli", "demos", "tooling"}:
        yield module
        for member in module.members.values():
            if not member.is_alias and member.is_module:
                yield from public_modules(member)


def fault_of(docstring):
    summary = " ".join(docstring.strip().split("\n\n")[0].split())
    if not summary:
        return "has no docstring"
    if BARE_PRONOUN.match(summary):
        return f"begins with a bare pronoun: {summary}"
    if len(summary.split()) < FEWEST_WORDS:
        return f"has fewer than {FEWEST_WORDS} words: {summary}"
    if summary[0].islower() or not summary.rstrip("\"')").endswith((".", ":")):
        return f"is not a whole sentence: {summary}"
    return None


def definitions(member):
    """Yields a class, function or property, and the public ones that a class has or inherits."""
    if member.is_alias:
        member = member.final_target
    if member.is_class or member.is_function or "property" in member.labels:
        yield member
    if member.is_class:
        for name, inner in member.all_members.items():
            if not name.startswith("_"):
                yield from definitions(inner)


def faults_in(module):
    found = {each.path: each for name in module.exports for each in definitions(module[name])}
    return [
        f"{each.filepath.relative_to(SOURCES.parent)}:{each.lineno}: {path} {fault}"
        for path, each in sorted(found.items())
        if (fault := fault_of(each.docstring.value if each.docstring else ""))
    ]


@pytest.mark.parametrize("module", list(public_modules()), ids=lambda module: module.path)
def test_every_public_name_has_a_docstring_that_names_its_subject(module):
    faults = faults_in(module)
    assert not faults, "\n".join(faults)


if __name__ == "__main__":
    chosen = [each for each in public_modules() if each.path in (sys.argv[1:] or [each.path])]
    if unknown := set(sys.argv[1:]) - {each.path for each in chosen}:
        sys.exit(f"Not public modules: {', '.join(sorted(unknown))}")
    faults = sorted({fault for module in chosen for fault in faults_in(module)})
    print(*faults, f"{len(faults)} docstrings to write or reword.", sep="\n")
    sys.exit(bool(faults))
