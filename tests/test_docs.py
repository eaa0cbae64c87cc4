"""The manual is true: its code runs and prints what it shows, and its links lead somewhere.

The `python` blocks of a page run in order, in one namespace. A block prints exactly the `text`
block that comes right after it, or else nothing. A `console` block is a `$ covey ...` command and
its output, where `game.py` holds the page's Python up to there. In output, `...` is any text.
"""

import doctest
import importlib
import itertools
import re
import shlex
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

import pytest

ROOT = Path(__file__).resolve().parent.parent
README = ROOT / "README.md"
PAGES = [README, *sorted((ROOT / "docs").rglob("*.md"))]
PUBLIC_PACKAGES = [
    ".".join(file.parent.relative_to(ROOT / "src").parts)
    for file in sorted((ROOT / "src").rglob("__init__.py"))
    if "__all__" in file.read_text(encoding="utf-8") and not {"cli", "demos"} & set(file.parts[-3:])
]
FENCE = re.compile(r"^```(\w*)\n(.*?)^```\n\s*", re.MULTILINE | re.DOTALL)

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)


@dataclass
class Block:
    language: str
    code: str
    line: int
    output: str


def read(page):
    return page.read_text(encoding="utf-8")


def blocks_of(page):
    text = read(page)
    for fence, following in itertools.pairwise([*FENCE.finditer(text), None]):
        has_output = following and following[1] == "text" and following.start() == fence.end()
        line = text.count("\n", 0, fence.start(2))
        yield Block(fence[1], fence[2], line, following[2] if has_output else "")


def prose_of(page):
    return FENCE.sub("", read(page))


def links_of(page):
    targets = re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose_of(page)))
    for path, _, anchor in (target.partition("#") for target in targets if "://" not in target):
        yield (page.parent / path).resolve() if path else page, anchor


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def check_output(printed, shown, place):
    if not doctest.OutputChecker().check_output(shown, printed, doctest.ELLIPSIS):
        assert printed == shown, place


def run_command(command, folder):
    prompt, program, *arguments = shlex.split(command)
    assert (prompt, program) == ("$", "covey")
    return subprocess.run(
        [sys.executable, "-m", "covey", *arguments],
        cwd=folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=120,
    ).stdout


@each_page
def test_code_prints_what_the_page_shows(page, tmp_path, monkeypatch, capsys):
    module = ModuleType(f"page_{page.stem}")
    monkeypatch.setitem(sys.modules, module.__name__, module)
    sources = []
    for block in blocks_of(page):
        place = f"{page.name}, line {block.line}"
        if block.language == "python":
            # @compiled reads the file. The padding gives tracebacks the page's line numbers.
            file = tmp_path / f"{page.stem}_{block.line}.py"
            file.write_text("\n" * block.line + block.code, encoding="utf-8")
            exec(compile(file.read_bytes(), file, "exec"), vars(module))
            check_output(capsys.readouterr().out, block.output, place)
            sources.append(block.code)
        elif block.language == "console":
            (tmp_path / "game.py").write_text("\n\n".join(sources), encoding="utf-8")
            command, _, shown = block.code.partition("\n")
            check_output(run_command(command, tmp_path), shown, place)


@each_page
def test_no_block_escapes_the_tests_by_its_label(page):
    assert {block.language for block in blocks_of(page)} <= {"python", "text", "console", "sh"}


@each_page
def test_links_resolve(page):
    for target, anchor in links_of(page):
        assert target.exists()
        assert not anchor or anchor in anchors_of(target)


def test_readme_lists_every_page():
    assert set(PAGES) - {README} - {target for target, _ in links_of(README)} == set()


@pytest.mark.parametrize("name", PUBLIC_PACKAGES)
def test_every_public_name_is_explained(name):
    package = importlib.import_module(name)
    spans = [span for page in PAGES for span in re.findall(r"`[^`\n]+`", prose_of(page))]
    assert set(package.__all__) - set(re.findall(r"\w+", " ".join(spans))) == set()
