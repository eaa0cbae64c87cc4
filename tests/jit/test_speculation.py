"""Loops whose checks are put off, so that they can be vectorised, still raise where they must."""

import re

import llvmlite.binding as llvm
import numpy as np
import pytest

from covey import App, Update, compiled

ROWS = """
class Row(Component):
    n: int = 0
    m: int = 1
    small: u8 = 0
    x: float = 1.0
    y: float = 0.0

class Other(Component): ...

def set_up(app):
    for at in range(3000):
        odd = [Other()] if at % 1000 > 900 else []
        app.world.spawn(Row(at, 2**40 if at == 77 else 3, at % 7, at - 0.5), *odd)
    app.world.spawn(Row({special}))
    for at in range(500):
        app.world.spawn(Row(at))

def run(rows: Query[Mut[Row]], changed: Query[Row, Changed[Row]]):
    for row in rows:
        row.y += 1
        if row.n % 2 == 0:
            {statement}
            row.y *= 2
    print(len(changed))
"""


@pytest.mark.parametrize(
    ("statement", "special"),
    [
        ("row.small += 1", "small=254"),
        ("row.x = 1 / row.x - 1", "x=1.0"),
        ("row.x = math.sqrt(abs(row.x) - 0.25 * row.m)", "m=4"),
    ],
)
def test_a_failure_leaves_the_world_of_the_interpreter(same, statement, special):
    same(ROWS.format(statement=statement, special=special), frames=3, may_raise=True)


@pytest.mark.parametrize("statement", ["row.n = row.n * row.m - row.n", "row.m *= -4"])
def test_large_numbers_that_fit_are_right(same, statement):
    same(ROWS.format(statement=statement, special="n=2**60, m=2"), frames=1 + ("-4" in statement))


@pytest.mark.parametrize(
    "statement", ["row.n += row.m", "row.n = -row.n - row.m - 9", "row.n *= row.m", "row.n *= 3"]
)
def test_an_overflow_stops_at_its_row(load, statement):
    source = ROWS.format(statement=statement, special="n=2**63 - 2, m=2")
    module, apps = load("import math\nfrom covey import *", source), (App(), App())
    for app, system in zip(apps, (module.run, compiled(module.run)), strict=True):
        module.set_up(app)
        with pytest.raises(OverflowError):
            app.add_systems(Update, system).update()
    assert apps[0].world.checksum() == apps[1].world.checksum()


def test_a_sum_is_exact_though_it_is_checked_late(same):
    same("""
        def total_of(terms, start):
            total, back, count = start, start, 0
            for term in terms:
                total += term
                back -= term
                count += 1
            return total, back, count

        def run():
            big = 2**63 - 1
            print(total_of([big, big, -big, -big, -5], 0), total_of([-1] * 999, -(2**40)))
            print(total_of([2**32 - 1] * 1000, 7), total_of([-big - 1, 3], -1), total_of([], big))
            print(total_of([1, 2.5, True], 0), sum([big, 9, -big]), sum(n > 1 for n in range(9)))
            mixed = 0
            for n in (big, big, 5):
                mixed += n
            if not mixed_is_wanted():
                mixed = 1 << 70
            print(mixed)

        def mixed_is_wanted(): return len([1]) > 0
    """)


@pytest.mark.parametrize("terms", ["[2**63 - 1, 1]", "[-(2**63), -1]", "[2**62] * 8"])
@pytest.mark.parametrize("loop", ["for n in terms: total += n", "total = sum(terms)"])
def test_a_sum_that_does_not_fit_raises(load, terms, loop):
    module = load(f"def run():\n    terms, total = {terms}, 0\n    {loop}\n    print(total)")
    with pytest.raises(OverflowError, match="64 bits"):
        App().add_systems(Update, compiled(module.run)).update()


@pytest.mark.parametrize(
    "body",
    [
        "for row in rows: row.n += row.m - 1",
        "for row in rows: row.y = math.sqrt(row.x) / row.x",
        "total = 0\n    for row in rows: total += row.n\n    return total",
    ],
)
def test_checked_loops_are_vectorised(load, monkeypatch, tmp_path, body):
    modules, parse = [], llvm.parse_assembly
    monkeypatch.setenv("COVEY_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(llvm, "parse_assembly", lambda s: modules.append(parse(s)) or modules[-1])
    head = "import math\nfrom covey import *\n" + ROWS.partition("class Other")[0]
    module = load(f"{head}\ndef run(rows: Query[Mut[Row]]):\n    {body}")
    App().add_systems(Update, compiled(module.run)).update()
    assert re.search(r"(add|fdiv) <\d+ x (i64|double)>", str(modules[0]))


def test_a_loop_over_the_indices_of_an_array_is_vectorised(load, monkeypatch, tmp_path):
    modules, parse = [], llvm.parse_assembly
    monkeypatch.setenv("COVEY_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(llvm, "parse_assembly", lambda s: modules.append(parse(s)) or modules[-1])
    loop = "own, other = rows\n    for i in range(len(own)): own[i] += other[i]"
    rows = np.ones((2, 70_000), np.float32)
    compiled(load(f"def add(rows):\n    {loop}").add)(rows)
    assert rows.sum(axis=1).tolist() == [140_000, 70_000]
    assert re.search(r"fadd <\d+ x float>", str(modules[0]))
