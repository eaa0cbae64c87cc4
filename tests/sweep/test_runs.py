import importlib
import random
import subprocess
import sys

import pytest

from covey import App
from covey.sweep import SweepError, sweep


def test_every_combination_runs_in_order(write):
    results = sweep(
        write(), {"step": [3, 1], "note": ["a", None]}, seeds=[7, 2], frames=5, workers=2
    )
    assert [(r.parameters, r.seed, r.frames, r.measurements) for r in results] == [
        ({"step": step, "note": note}, seed, 5, {"total": 100 * seed + 5 * step})
        for step in (3, 1)
        for note in ("a", None)
        for seed in (7, 2)
    ]


def test_a_run_equals_the_same_game_run_by_hand(write):
    game = write("""
        class Sum(Resource):
            value: float = 0.0

        def draw(random: ResMut[Random], total: ResMut[Sum], time: Res[Time],
                 exits: EventWriter[AppExit]) -> None:
            total.value += random.random()
            if time.frame == 4:
                exits.send(AppExit(3))

        app = App().insert_resource(Sum()).insert_resource(Random(99)).add_systems(Update, draw)

        def measure(world):
            return world.resource(Sum).value
    """)
    for result in sweep(game, seeds=3, workers=1):
        names = {"__name__": __name__}
        exec(game.read_text(), names)
        app = names["app"].insert_resource(names["Random"](result.seed))
        for _ in range(4):
            app.update(1 / 60)
        assert (result.frames, result.exit_code) == (4, 3)
        assert result.measurements == {"value": names["measure"](app.world)}
        assert result.checksum == app.world.checksum()


def test_no_run_sees_an_earlier_one_and_an_edit_reaches_none(write):
    write("seen = []", "beside.py")
    write("seen = []", "parts/inner.py")
    write("seen = []", "computed.py")
    game = write("""
        import importlib, random
        import beside
        from parts import inner
        seen = []

        def create_app(items):
            open(beside.__file__, "w").write("raise SystemExit")
            computed = importlib.import_module("comp" + "uted")
            for each in (seen, beside.seen, inner.seen, computed.seen):
                each.append(1)
                items.append(len(each))
            return App(threads=8).insert_resource(items)

        def measure(world):
            return {"counts": world.resource(list), "random": random.random()}
    """)
    assert [r.measurements for r in sweep(game, {"items": [[]]}, seeds=9, frames=1, workers=1)] == [
        {"counts": [1, 1, 1, 1], "random": random.Random(seed).random()} for seed in range(9)
    ]


def test_a_worker_whose_libraries_hoard_memory_is_replaced(write):
    game = write("""
        def create_app():
            vars(sys).setdefault("hoard", []).append([[n] for n in range(50_000)])
            return App()

        def measure(world):
            return len(sys.hoard)
    """)
    counts = [r.measurements["value"] for r in sweep(game, seeds=8, frames=1, workers=1)]
    assert counts.count(1) > 1


def test_each_kind_of_failure_costs_only_its_own_run(write, caplog):
    game = write("""
        def create_app(fate):
            def act(clock: Res[Time]) -> None:
                print("noise")
                if clock.frame == 2:
                    if fate == "raise": 1 / 0
                    if fate == "die": os._exit(7)
                    if fate == "quit": sys.exit(2)
                    while fate == "hang": time.sleep(1)
            return App(on_error="isolate").insert_resource([fate]).add_systems(Update, act)

        def measure(world):
            bad = {"none": None, "object": object(), "clash": {"seed": 1}}
            return bad.get(*world.resource(list), 1)
    """)
    fates = ["raise", "a", "die", "b", "hang", "quit", "none", "object", "clash", "c"]
    results = dict(
        zip(fates, sweep(game, {"fate": fates}, frames=3, timeout=2, workers=2), strict=True)
    )
    assert [fate for fate in fates if results[fate].measurements == {"value": 1}] == ["a", "b", "c"]
    error = results["raise"].error
    assert error.count("File ") == 1
    assert 'File "game.py", line 8, in act' in error and "ZeroDivisionError" in error
    assert results["raise"].frames == 1
    assert results["die"].error == "The run ended its process, with status 7."
    assert results["hang"].error == "The run took more than 2 s, and was stopped."
    assert "SystemExit: 2" in results["quit"].error
    assert "returned None" in results["none"].error
    assert "but not <object" in results["object"].error
    assert "column 'seed' already" in results["clash"].error
    assert "The run with fate='raise', seed=0 failed:" in caplog.text
    assert "4 more failed" in caplog.text


@pytest.mark.parametrize(
    ("source", "parameters", "message"),
    [
        ("def create_app(speed=1): ...\nmeasure = len", {"sped": [1]}, "Did you mean 'speed'"),
        ("def create_app(speed): ...\nmeasure = len", {}, r"create_app\(\) needs speed"),
        ("def create_app(n: int): ...\nmeasure = len", {"n": [1, "x"]}, "takes n: int, not 'x'"),
        ("app = App()", {}, r"no measure\(world\)"),
        ("app = App()", {"speed": [1]}, r"def create_app\(speed\)"),
        ("import missing_thing", {}, '(?s)File "game.py", line 3.*missing_thing'),
        ("from covey.sweep import sweep\nsweep(__file__)", {}, "Put the call under"),
    ],
)
def test_a_mistake_in_the_game_is_refused_before_any_run(write, source, parameters, message):
    game = write(source)
    with pytest.raises(SweepError, match=message):
        sweep(game, parameters, frames=1, workers=1, out=game.with_name("out.csv"))
    assert [each.name for each in game.parent.iterdir()] == ["game.py"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"parameters": {"step": 1}}, r"Write \[1\]"),
        ({"parameters": {"step": []}}, "no value for step"),
        ({"parameters": {"step": [1, 2, 1]}}, "step=1 is given twice"),
        ({"parameters": {"step": [object()]}}, "In step"),
        ({"parameters": {"seed": [1]}}, "sweep's seeds"),
        ({"seeds": 1.5}, "seeds is a count"),
        ({"seeds": [-1]}, "from 0"),
        ({"workers": 0}, "workers is a whole number"),
        ({"timeout": 0}, "timeout is seconds"),
        ({"executor": 4}, "Executor or a Dask Client"),
        ({"measure": lambda world: 1}, "top level of a file"),
        ({"out": "results.xlsx"}, r"\.csv or \.jsonl"),
        ({"out": "no/such/folder.csv"}, "Cannot write"),
        ({"include": ["no such file"]}, "Cannot include"),
        ({"game": App()}, "needs a new App"),
        ({"game": "absent.py"}, "Cannot read"),
    ],
)
def test_bad_arguments_are_explained(write, options, message):
    with pytest.raises(SweepError, match=message):
        sweep(**{"game": write(), "frames": 1, **options})


def test_a_function_from_a_notebook_is_refused_with_the_way_out():
    names = {}
    exec(compile("def create_app(): ...", "<cell>", "exec"), names)
    with pytest.raises(SweepError, match="%%writefile"):
        sweep(names["create_app"])


def test_a_function_in_a_package_keeps_its_relative_imports(write, monkeypatch):
    write("", "swept/__init__.py")
    write(name="swept/rules.py")
    main = write(
        """
        from . import rules
        def build(step): return rules.create_app(1, step)
        def measure(world): return rules.measure(world)
        """,
        "swept/main.py",
    )
    monkeypatch.syspath_prepend(main.parent.parent)
    build = importlib.import_module("swept.main").build
    for name in ("swept", "swept.main", "swept.rules"):
        del sys.modules[name]
    assert sweep(build, {"step": [2]}, frames=3)[0].measurements == {"total": 106}


def test_a_script_can_measure_a_game_in_another_folder(write):
    write(name="pong/game.py")
    script = write(
        """
        from covey.sweep import sweep
        def frames_played(world): return world.resource(Time).frame
        if __name__ == "__main__":
            print(sweep("pong/game.py", measure=frames_played, frames=4)[0].measurements)
        """,
        "tune.py",
    )
    done = subprocess.run([sys.executable, script], cwd=script.parent, capture_output=True)
    assert (done.stdout.strip(), done.stderr) == (b"{'value': 4}", b"")
