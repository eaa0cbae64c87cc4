import json
import signal

import pytest

GAME = """
    import signal
    def work(time: Res[Time], profiler: Res[Profiler]):
        profiler.counter("frame", time.frame)
        if time.frame == 3:
            {third_frame}
    app = App().add_systems(Update, work)
"""


def read_trace(path):
    def refuse(constant):
        raise ValueError(f"{constant} is not JSON.")

    return json.loads(path.read_text(), parse_constant=refuse)["traceEvents"]


def runs_of(name, path):
    return [event for event in read_trace(path) if event["name"] == name]


def test_the_trace_is_in_the_chrome_format(covey, game, tmp_path):
    path = game(GAME.format(third_frame="pass"))
    covey("run", path, "--headless", "--frames", 4, "--profile", "out.json")
    needs = {"X": {"ts", "dur", "tid"}, "C": {"ts", "args"}, "M": {"tid", "args"}}
    events = read_trace(tmp_path / "out.json")
    assert {event["ph"] for event in events} == needs.keys()
    for event in events:
        assert event.keys() >= {"name", "pid", *needs[event["ph"]]}
        assert min(event.get("ts", 0), event.get("dur", 0)) >= 0
    assert len(runs_of("work", tmp_path / "out.json")) == 4


def test_the_report_comes_before_an_unchanged_summary_and_checksum(covey, monkeypatch, tmp_path):
    monkeypatch.setenv("COVEY_INTERPRET", "1")
    arguments = ("demo", "boids", "--headless", "--count", 10, "--frames", 3)
    plain, profiled = covey(*arguments), covey(*arguments, "--profile", "out.json")
    assert profiled.stdout.startswith("3 frames")
    assert "fill_grid -> steer -> fly" in profiled.stdout
    assert profiled.stdout.endswith(f"\n\n{plain.stdout}")
    assert len(runs_of("steer", tmp_path / "out.json")) == 3


def test_the_trace_is_written_after_an_error(covey, game, tmp_path):
    path = game(GAME.format(third_frame="1 / 0"))
    result = covey("run", path, "--headless", "--profile", "out.json")
    assert (result.returncode, result.stdout) == (1, "")
    assert "ZeroDivisionError" in result.stderr
    assert len(runs_of("work", tmp_path / "out.json")) == 3


@pytest.mark.parametrize("options", [(), ("--headless",)])
def test_the_trace_and_the_report_are_written_after_ctrl_c(covey, game, tmp_path, options):
    path = game(GAME.format(third_frame="signal.raise_signal(signal.SIGINT)"))
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        result = covey("run", path, *options, "--profile", "out.json")
    finally:
        signal.signal(signal.SIGINT, handler)
    assert result.returncode == 130
    assert "ms a frame" in result.stdout
    assert len(runs_of("work", tmp_path / "out.json")) >= 2


@pytest.mark.parametrize("target", ["missing/out.json", "."])
def test_a_path_that_cannot_be_written_is_refused_before_the_run(covey, game, target):
    path = game("\napp = App().add_systems(Startup, lambda: print('ran'))")
    result = covey("run", path, "--headless", "--frames", 1, "--profile", target)
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr.startswith("Error: Cannot write")
