import json
import threading

import pytest

from covey import App, Event, Profiler, Res, Schedule, System, Update, World, chain, compiled


@pytest.fixture
def trace(tmp_path):
    def trace(app, phase="X"):
        app.profiler.save(tmp_path / "trace.json")
        text = (tmp_path / "trace.json").read_text()
        events = json.loads(text, parse_constant=pytest.fail)["traceEvents"]
        return [event for event in events if event["ph"] == phase]

    return trace


def names(events):
    return [event["name"] for event in events]


def think(profiler: Res[Profiler]):
    with profiler.marker("path"):
        profiler.counter("nodes", 3)
        profiler.counter("nodes", float("nan"))


def test_it_records_only_between_start_and_stop(trace):
    app = App().add_systems(Update, think)
    app.update(0)
    assert (app.profiler.is_recording, trace(app), trace(app, "C")) == (False, [], [])
    assert "No frame was recorded" in app.profiler.report()
    for _ in range(2):
        app.profiler.start()
        app.update(0)
        app.profiler.stop()
        app.update(0)
    assert names(trace(app)) == ["Frame 4", "Update", "think", "path"]
    assert [(each["name"], each["args"]) for each in trace(app, "C")] == [("nodes", {"value": 3})]


def test_systems_outside_a_schedule_are_markers(trace):
    class Ping(Event): ...

    class Pinger(System):
        def start(self, world: World):
            world.trigger(Ping())

    def hear(ping): ...

    def feed(main, own): ...

    app = App().add_systems(Update, Pinger).add_sub_app("view", App(), feed)
    app.world.observe(Ping, hear)
    app.profiler.start()
    app.update(0)
    markers = [each for each in trace(app) if each["cat"] == "marker"]
    assert names(markers) == ["Pinger.start", "hear", "feed"]


def test_spans_nest_also_through_a_schedule_that_a_system_runs(trace):
    inner = Schedule("Inner")

    def outer(world: World):
        world.run_schedule(inner)

    app = App().add_systems(Update, outer).add_systems(inner, think)
    app.profiler.start()
    app.update(0)
    events = trace(app)
    assert names(events) == ["Frame 1", "Update", "outer", repr(inner), "think", "path"]
    ends = [round(each["ts"] + each["dur"], 3) for each in events]
    assert ends == sorted(ends, reverse=True)


def test_systems_and_markers_are_on_the_threads_that_ran_them(trace):
    meeting = threading.Barrier(2, timeout=20)

    def away(profiler: Res[Profiler]):
        with profiler.marker("meeting"):
            meeting.wait()

    def home():
        meeting.wait()

    with App(threads=2).add_systems(Update, home).add_systems(Update, away, threaded=True) as app:
        app.profiler.start()
        app.update(0)
    threads = {each["name"]: each["tid"] for each in trace(app)}
    assert (threads["home"], threads["away"], threads["meeting"]) == (0, 1, 1)
    assert [each["args"]["name"] for each in trace(app, "M")] == ["Main", "Worker 1"]


def test_it_has_compiled_failed_and_sub_app_systems_but_not_skipped_ones(trace):
    @compiled
    def native(): ...

    def faulty():
        raise KeyError

    def never():
        return False

    app = App(on_error="isolate").add_systems(Update, chain(native, faulty))
    app.add_systems(Update, lambda: None, run_if=never)
    app.add_sub_app("render", App().add_systems(Update, think)).profiler.start()
    app.update(0)
    assert [each["name"] for each in trace(app) if each["cat"] == "system"] == [
        *("native", "faulty", "think")
    ]


def test_the_report_names_the_longest_chain():
    def first(): ...
    def alone(world: World): ...
    def last(): ...

    app = App().add_systems(Update, chain(first, think, alone, last))
    app.profiler.start()
    app.update(0)
    app.update(0)
    lines = app.profiler.report().splitlines()
    assert lines[-1].strip() == "first -> think -> alone -> last"
    assert ["path", "(marker)", "2"] in [line.split()[:3] for line in lines]


def test_the_longest_chain_leaves_out_what_ran_beside_it():
    began, ended = threading.Event(), threading.Event()

    def slow():
        began.set()
        assert ended.wait(20)

    def before_quick():
        assert began.wait(20)

    def quick():
        ended.set()

    def last(): ...

    with App(threads=2).add_systems(Update, slow, threaded=True) as app:
        app.add_systems(Update, chain(before_quick, quick))
        app.add_systems(Update, last, after=(slow, quick)).profiler.start()
        app.update(0)
    found = app.profiler.report().splitlines()[-1].strip()
    assert found in ("slow -> last", "before_quick -> quick -> last")


def test_a_counter_takes_a_number():
    profiler = App().profiler
    profiler.start()
    with pytest.raises(TypeError, match="nodes"):
        profiler.counter("nodes", "many")
