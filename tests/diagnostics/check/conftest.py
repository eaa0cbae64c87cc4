import itertools
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path

import pytest

from covey.cli.game_file import load_game
from covey.diagnostics.check.limits import Limits
from covey.diagnostics.check.report import Report
from covey.diagnostics.check.run import check as run_check

PRELUDE = "from covey import *; from covey.transform import *; from covey.scripting import *\n"


@dataclass
class Outcome:
    report: Report
    module: object

    @property
    def found(self):
        """Each finding as `severity[code] its line of source`."""
        return [
            f"{each.severity}[{each.code}] "
            + Path(each.place.file).read_text().splitlines()[each.place.line - 1].strip()
            for each in self.report.findings
        ]

    @property
    def only(self):
        (finding,) = self.report.findings
        return finding


@pytest.fixture
def check(tmp_path, monkeypatch):
    """Checks a game that is made of these pieces. Its clock stands still, unless one is given."""
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "argv", list(sys.argv))
    numbers, names = itertools.count(), []

    def run(*pieces, frames=20, **limits):
        names.append(f"checked_game_{next(numbers)}")
        path = tmp_path / names[-1] / f"{names[-1]}.py"
        path.parent.mkdir()
        path.write_text(PRELUDE + "\n".join(map(textwrap.dedent, pieces)))
        app, module = load_game(path), sys.modules[names[-1]]
        limits.setdefault("clock", getattr(module, "clock", lambda: 0.0))
        return Outcome(run_check(app, str(path), frames, Limits(**limits)), module)

    yield run
    for name in names:
        sys.modules.pop(name, None)
