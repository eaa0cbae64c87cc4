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

import markdown
import pytest
from markdown_it import MarkdownIt

sys.path.append(str(Path(__file__).parents[1]))  # The site's scripts are not installed.

from manual import DOCS, ROOT
from manual.pages import reading_order
from manual.reference import public_modules

PAGES = [ROOT / "README.md", *sorted(DOCS.rglob("*.md"))]
# The guide need not mention these modules and names, since the reference describes them.
FOR_PLUGIN_AUTHORS = {"covey.plugin", "covey.plugin.kernels", "covey.plugin.rules"}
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


def anchor_of(heading):
    return re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")


def anchors_of(page):
    return set(map(anchor_of, re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)))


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
    module = ModuleType(f"page_{page.stem}".replace("-", "_"))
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


@each_page
def test_the_site_finds_the_same_lists_tables_and_code_as_github(page):
    """The site needs a blank line before a list or table, and four spaces for a nested block."""
    on_github = MarkdownIt().enable("table").render(read(page))
    on_site = markdown.markdown(read(page), extensions=["tables", "pymdownx.superfences"])
    tags = re.compile(r"<(ul|ol|li|table|pre|code|em|strong|a|h\d)\b")
    assert tags.findall(on_site) == tags.findall(on_github)


def test_every_page_has_one_place_in_the_reading_order():
    """A page gets its place from a line in docs/index.md."""
    ordered = [DOCS / path for pages in reading_order().values() for path in pages.values()]
    assert sorted(ordered) == [page for page in PAGES[1:] if page.name != "index.md"]


def test_readme_links_to_every_part_of_the_guide():
    anchors = {anchor for target, anchor in links_of(PAGES[0]) if target == DOCS / "index.md"}
    assert {anchor_of(part) for part in reading_order()} <= anchors


@pytest.mark.parametrize("module", sorted(public_modules().keys() - FOR_PLUGIN_AUTHORS))
def test_every_public_name_is_explained(module):
    names = importlib.import_module(module).__all__
    spans = [span for page in PAGES for span in re.findall(r"`[^`\n]+`", prose_of(page))]
    unmentioned = set(names) - set(re.findall(r"\w+", " ".join(spans)))
    assert {f"{module}.{name}" for name in unmentioned} - FOR_PLUGIN_AUTHORS == set()
