"""Every public class, function, method and property has a docstring that names its subject.

A docstring's first paragraph is a whole sentence: it has at least four words, begins with a
capital letter or with code, ends with a full stop, and does not begin with a bare pronoun.
A method that overrides another may go without, since the reference then shows that one's.

To list what fails in some modules, or in all of them:

    python3 run.py python tests/test_docstrings.py covey.sprite covey.text
"""

import functools
import pydoc
import re
import sys
from pathlib import Path

import griffe
import pytest

sys.path.append(str(Path(__file__).parents[1]))  # The site's scripts are not installed.

from manual.api_members import InheritedDocstrings
from manual.reference import SOURCES, public_modules, summary_of

FEWEST_WORDS = 4
BARE_PRONOUN = re.compile(
    r"(It|Its|They|Their|Them|The same)\b"
    r"|(That|This|These|Those|One)(,|\.| (of|is|are|was|were|has|have|which|that|with|for|in)\b)"
)


@functools.cache
def loaded(name):
    """A module as the reference reads it: from its source, and a Cython module from its stub."""
    if name == "covey":
        extensions = griffe.load_extensions(InheritedDocstrings())
        return griffe.load(
            name, search_paths=[SOURCES], allow_inspection=False, extensions=extensions
        )
    return loaded("covey")[name.removeprefix("covey.")]


def fault_of(docstring):
    summary = summary_of(docstring)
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
    assert not member.is_module, f"The module {member.path} hides an export of the same name."
    if member.is_class or member.is_function or "property" in member.labels:
        yield member
    if member.is_class:
        for name, inner in member.all_members.items():
            if not name.startswith("_"):
                yield from definitions(inner)


def faults_in(module):
    found = {each.path: each for name in module.exports for each in definitions(module[name])}
    return [
        f"src/{each.relative_package_filepath}:{each.lineno}: {path} {fault}"
        for path, each in sorted(found.items())
        if (fault := fault_of(each.docstring.value if each.docstring else ""))
    ]


@pytest.mark.parametrize("module", public_modules())
def test_every_public_name_has_a_docstring_that_names_its_subject(module):
    faults = faults_in(loaded(module))
    assert not faults, "\n".join(faults)


def test_help_shows_the_reference_for_the_native_core():
    """The reference reads the stub, and `help` reads the module itself."""
    stub = loaded("covey.ecs._core")
    documented = [each for each in stub.members.values() if not each.is_alias]
    documented += [inner for each in documented for inner in each.members.values()]
    different = [
        each.path
        for each in documented
        if each.docstring and (each.is_class or each.is_function) and each.name[0] != "_"
        if summary_of(each.docstring.value) != summary_of(pydoc.locate(each.path).__doc__ or "")
    ]
    assert not different


@pytest.mark.parametrize(
    "riddle",
    ["", "In seconds.", "That of the first target.", "It is also a resource.", "Give the new id"],
)
def test_a_riddle_is_refused(riddle):
    assert fault_of(riddle)


def test_stubs_and_unexported_bases_are_checked():
    files = {
        "__init__.py": "from ._core import Thing\n__all__ = ['Thing']",
        "_core.pyi": (
            "class _Base:\n"
            "    @property\n"
            "    def size(self): ...\n"
            "class Thing(_Base):\n"
            "    'This class has a whole sentence.'\n"
            "    def grow(self): ...\n"
            "    def _shrink(self): ..."
        ),
    }
    with griffe.temporary_visited_package("game", files) as package:
        names = [fault.split()[1] for fault in faults_in(package)]
    assert names == ["game._core.Thing.grow", "game._core._Base.size"]


def test_an_override_has_the_docstring_of_its_base():
    source = (
        "class Base:\n"
        "    def grow(self): 'Make the thing larger.'\n"
        "class Thing(Base):\n"
        "    def grow(self): ...\n"
        "    def shrink(self): ..."
    )
    extensions = griffe.load_extensions(InheritedDocstrings())
    files = {"__init__.py": source}
    with griffe.temporary_visited_package("game", files, extensions=extensions) as package:
        assert package["Thing.grow"].docstring.value == "Make the thing larger."
        assert package["Thing.shrink"].docstring is None


if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(public_modules()):
        sys.exit(f"Not public modules: {', '.join(sorted(unknown))}")
    chosen = map(loaded, sys.argv[1:] or public_modules())
    faults = sorted({fault for module in chosen for fault in faults_in(module)})
    print(*faults, f"{len(faults)} docstrings to write or reword.", sep="\n")
    sys.exit(bool(faults))
