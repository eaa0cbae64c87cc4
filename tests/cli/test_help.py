"""The help, and the manual's page on the command line."""

import re
from pathlib import Path

PAGE = Path(__file__).parents[2] / "docs" / "tools" / "command-line.md"


def test_the_manual_has_every_command_and_option(covey):
    page, summary = PAGE.read_text(encoding="utf-8"), covey("--help").stdout
    names = re.findall(r"^  (\w+)  ", summary, re.MULTILINE)
    assert set(names) == set(re.findall(r"^\| `covey (\w+)", page, re.MULTILINE))
    for name in names:
        options = re.findall(r"^  (--[\w-]+)", covey(name, "--help").stdout, re.MULTILINE)
        assert options.pop() == "--help"
        assert [each for each in options if not re.search(f"`{each}[` ]", page)] == []
