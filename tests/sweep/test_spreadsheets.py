"""Text in a CSV is never a formula to a spreadsheet."""

import csv
import re

import pytest

from covey.sweep import Result
from covey.sweep.plan import SweepPlan
from covey.sweep.results_file import ResultsFile

FORMULAS = [
    "=1+1",
    "+1",
    "-2+3",
    "-5",
    "@SUM(1)",
    "\t=1",
    "\r=1",
    " =1",
    "\uff1d1",
    "a;=1",
    'a;"=1',
]
LOOKALIKES = ["'=1", '"=1"', '"a"', "1", "a=b", "a; b"]

# Covey 0.1.0 wrote this.
BARE = '''\
note,seed,frames,exit_code,checksum,"""a""",'b,1,=c,error,stamp
=1+1,0,,,,-2,'-x,"""-5""",@SUM(1),,ffffffffff_5d3a1dd40d
'=1,0,,,,-2,'-x,"""-5""",@SUM(1),,ffffffffff_11cf0443f9
'''


def written(path, plan, results):
    file = ResultsFile(path, plan, "f" * 10)
    file.write(results)
    return file


def rows_of(path, separator=","):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file, delimiter=separator))


@pytest.mark.parametrize("text", FORMULAS + LOOKALIKES)
def test_no_cell_is_a_formula_and_all_text_comes_back(tmp_path, text):
    plan = SweepPlan({text: [text]}, 1)
    results = {0: Result(*plan.run(0), measurements={f"{text}x": text, "list": [text]})}
    file = written(path := tmp_path / "out.csv", plan, results)
    for separator in ",;":
        cells = [cell for row in rows_of(path, separator) for cell in row]
        assert [cell for cell in cells if re.match(r" *[-+=@\t\r\uff1d]", cell)] == []
    assert file.read() == results


def test_numbers_and_ordinary_text_stay_bare(tmp_path):
    plan, measured = SweepPlan({"wind": [-3]}, 1), {"2": -0.5, "b": -1e-30, "c": "a-b"}
    written(path := tmp_path / "out.csv", plan, {0: Result(*plan.run(0), measurements=measured)})
    row = dict(zip(*rows_of(path), strict=True))
    assert [row[name] for name in ("wind", "2", "b", "c")] == ["-3", "-0.5", "-1e-30", "a-b"]


def test_a_file_with_bare_formulas_gives_the_same_values(tmp_path):
    (path := tmp_path / "out.csv").write_text(BARE)
    plan = SweepPlan({"note": ["=1+1", "'=1"]}, 1)
    measured = {'"a"': -2, "'b": "'-x", "=c": "@SUM(1)", "1": "-5"}
    expected = {n: Result(*plan.run(n), measurements=measured) for n in range(2)}
    assert ResultsFile(path, plan, "f" * 10).read() == expected
