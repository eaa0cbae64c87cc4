import csv
import json
import math

import pytest

from covey.sweep import Result, SweepError, sweep
from covey.sweep.inventory import Inventory
from covey.sweep.plan import SweepPlan
from covey.sweep.results_file import ResultsFile

AWKWARD = [
    "",
    " a",
    "1",
    "true",
    "TRUE",
    'say "x", y',
    "a\nb",
    "é\u2028",
    1.0,
    [1, "2"],
    {"a": None},
]
PLAN = SweepPlan({"note": [*AWKWARD, None, False]}, 1)
RESULTS = {
    number: Result(*PLAN.run(number), 5, None, "0" * 32, {"echo": value, "far": math.inf})
    for number, value in enumerate([*AWKWARD, 0, False])
}
each_format = pytest.mark.parametrize("name", ["out.csv", "out.jsonl"])


def written(path, results=RESULTS):
    file = ResultsFile(path, PLAN, "f" * 10)
    file.write(results)
    return file


@each_format
def test_only_what_is_missing_runs_again(write, runs_done, name):
    game = write()
    out = game.with_name(name)
    settings = {"parameters": {"step": [1, 2]}, "frames": 3, "workers": 1, "out": out}
    results = sweep(game, seeds=3, **settings)
    whole = out.read_bytes()
    with out.open(newline="") as file:
        rows = list(csv.DictReader(file) if name == "out.csv" else map(json.loads, file))
    assert [int(row["total"]) for row in rows] == [3, 103, 203, 6, 106, 206]
    runs_done()
    *first, _, before_last, last = whole.splitlines(keepends=True)
    out.write_bytes(b"".join(first) + before_last + last[:20])
    game.write_text(f"# A comment.\n{game.read_text()}\nif __name__ == '__main__': print()")
    assert sweep(game, seeds=3, **settings) == results
    assert (runs_done(), out.read_bytes()) == ([(2, 0), (2, 2)], whole)
    assert sweep(game, seeds=3, **settings) == results
    assert runs_done() == []
    assert len(sweep(game, seeds=4, **settings)) == 8
    assert runs_done() == [(1, 3), (2, 3)]


def test_other_code_data_or_settings_are_refused(write, tmp_path):
    game, out = write(), tmp_path / "out.csv"
    (game.parent / "assets").mkdir()
    settings = {"parameters": {"step": [1]}, "seeds": 2, "frames": 3, "workers": 1, "out": out}
    sweep(game, **settings)
    before, source = out.read_bytes(), game.read_text()

    def check_refused(message, **changes):
        with pytest.raises(SweepError, match=message):
            sweep(game, **settings | changes)
        assert out.read_bytes() == before

    check_refused("other code", frames=4)
    check_refused("other code", parameters={"note": [1]})
    check_refused("step=1, seed=1, which is not in this sweep", seeds=1)
    game.write_text(source.replace("100", "101"))
    check_refused("other code")
    game.write_text(source)
    (game.parent / "assets" / "new.png").touch()
    check_refused("other code")


@each_format
def test_awkward_values_come_back_exactly(tmp_path, name):
    found = written(tmp_path / name).read()
    assert repr(found) == repr(RESULTS)


@each_format
def test_a_last_line_may_be_cut_anywhere(tmp_path, name):
    file = written(tmp_path / name, {0: RESULTS[0], 5: RESULTS[5]})
    whole = (tmp_path / name).read_bytes()
    for length in range(whole.rindex(b"\n", 0, -1), len(whole) - 1):
        (tmp_path / name).write_bytes(whole[:length])
        assert file.read() == {0: RESULTS[0]}


def test_a_last_line_may_be_cut_within_a_letter(tmp_path):
    last = Result(*PLAN.run(1), measurements={"echo": "é"})
    file = written(path := tmp_path / "out.csv", {0: RESULTS[0], 1: last})
    path.write_bytes(path.read_bytes().partition(b"\xa9")[0])
    assert file.read() == {0: RESULTS[0]}


def test_a_csv_in_a_code_page_is_refused_with_the_line(tmp_path):
    file = written(path := tmp_path / "out.csv", {0: Result(*PLAN.run(0), error="é")})
    path.write_bytes(path.read_text("utf-8").encode("cp1252"))
    with pytest.raises(SweepError, match=r"Line 2 of .*out\.csv .* Save the file as UTF-8"):
        file.read()


def test_a_second_sweep_in_the_same_process_is_refused(tmp_path):
    first, second = written(tmp_path / "out.csv"), written(tmp_path / "out.csv")
    with first.held(), pytest.raises(SweepError, match="Another sweep"), second.held():
        pass
    with second.held():
        assert second.read() == RESULTS


def test_a_failed_run_is_done_again(tmp_path):
    failed = Result(*PLAN.run(1), error="Trace\nback")
    assert written(tmp_path / "out.csv", {0: RESULTS[0], 1: failed}).read() == {0: RESULTS[0]}


@pytest.mark.parametrize(
    ("separator", "encoding"), [(";", "utf-8-sig"), ("\t", "utf-16"), (",", "utf-8")]
)
def test_a_csv_that_was_sorted_and_saved_again_resumes(tmp_path, separator, encoding):
    file = written(path := tmp_path / "out.csv")
    header, *rows = csv.reader(path.read_text("utf-8").splitlines())
    rows = [[{"false": "FALSE"}.get(cell, cell) for cell in row] for row in sorted(rows)]
    with path.open("w", encoding=encoding, newline="") as saved:
        writer = csv.writer(saved, delimiter=separator, quoting=csv.QUOTE_ALL)
        writer.writerows([header, *rows, [""] * len(header)])
    assert file.read() == RESULTS


@pytest.mark.parametrize("ending", ["", "\n"])
def test_a_changed_value_is_refused(tmp_path, ending):
    file = written(path := tmp_path / "out.csv", {0: RESULTS[0], 8: RESULTS[8]})
    path.write_text(path.read_text().replace(",1.0,", ",1,").strip() + ending)
    with pytest.raises(SweepError, match=r"Line 3 of .* spreadsheet"):
        file.read()


@each_format
@pytest.mark.parametrize("data", [b"notes", b"a,b\n1,2\n", b'{"a": 1}', b"\x89PNG\0", b"stamp\n1"])
def test_a_foreign_file_is_left_alone(write, tmp_path, name, data):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(SweepError, match="left as it is"):
        sweep(write(), frames=1, out=tmp_path / name)
    assert (tmp_path / name).read_bytes() == data


def test_the_files_of_a_game_are_those_that_it_reaches(write, tmp_path):
    game = write("""
        def load(number):
            import later
            return "maps/town.tmx", f"level{number}.json", "out.csv"
    """)
    write("from tools import saw", "later.py")
    reached = ["tools/saw.py", "maps/town.tmx", "tiles/grass.png", "level2.json", "assets/a.ogg"]
    reached += ["chosen.txt", "extra.bin"]
    for name in [*reached, "plot.png", "analysis.py", "tools/axe.py", "assets/.hidden", "out.csv"]:
        (game.parent / name).parent.mkdir(exist_ok=True)
        (game.parent / name).write_text('"../tiles/grass.png"' if "tmx" in name else "")
    inventory = Inventory(leave_out=game.with_name("out.csv"))
    inventory.add_file(game)
    inventory.add_data(["chosen.txt"], [game.with_name("extra.bin")])
    assert set(inventory.digests) == {f"0/{name}" for name in ["game.py", "later.py", *reached]}


def test_a_file_that_a_scene_in_utf_16_names_is_reached(write):
    game = write("LEVEL = 'level.json'")
    game.with_name("level.json").write_text('"hero.png"', "utf-16")
    game.with_name("hero.png").touch()
    inventory = Inventory(leave_out=None)
    inventory.add_file(game)
    inventory.add_data([], [])
    assert "0/hero.png" in inventory.digests
