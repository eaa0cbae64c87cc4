import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest

from covey import App, Color, DefaultPlugins, Update
from covey.app.recording import Marker
from covey.diagnostics import OverlayPlugin
from covey.diagnostics.overlay.meter import FRAMES, Meter
from covey.diagnostics.overlay.overlay import Overlay
from covey.input import InputQueue, Key
from covey.render import ClearColor
from covey.scripting import Script
from covey.sprite import Circle
from covey.text import Text

MS = 1_000_000


def covered(canvas):
    """The left, top, right and bottom of what is not the background."""
    rows, columns = np.nonzero((canvas.shot() != (255, 0, 255)).any(axis=2))
    return (columns.min(), rows.min(), columns.max() + 1, rows.max() + 1) if len(rows) else None


def texts(canvas):
    entries = [e for each in canvas.drawing._schedules.by_label.values() for e in each.entries]
    (overlay,) = [each.instance for each in entries if isinstance(each.instance, Overlay)]
    return [text.value for text in overlay._own_app.app.world.query(Text)]


def test_f3_shows_it_in_the_corner_at_any_size_and_hides_it(make_canvas):
    canvas = make_canvas(400, 400)
    canvas.app.insert_resource(ClearColor(Color(1, 0, 1)))
    assert covered(canvas) is None
    canvas.inputs.tap(Key.F3)
    assert covered(canvas)[:3] == pytest.approx((128, 8, 392), abs=1)
    canvas.inputs.resize(300, 400, 2.0)
    assert covered(canvas)[:3] == pytest.approx((56, 16, 584), abs=1)
    canvas.inputs.resize(70, 400)
    assert covered(canvas)[:3] == pytest.approx((2, 2, 68), abs=1)
    canvas.inputs.tap(Key.F3)
    assert covered(canvas) is None
    assert not canvas.app.profiler._is_timing


def test_it_shows_counts_and_scripts_and_leaves_the_game_alone(make_canvas):
    class Dancer(Script):
        def update(self): ...

    def play(options):
        canvas = make_canvas(64, 48, options)
        canvas.spawn(Circle(5)), canvas.spawn(Circle(5)), canvas.world.spawn(Dancer())
        canvas.step(3)
        canvas.shot()
        return canvas

    shown, hidden = play(OverlayPlugin(shown=True)), play(OverlayPlugin(key=None))
    assert shown.world.checksum() == hidden.world.checksum()
    found = texts(shown)
    counts = [found[found.index(name) - 1] for name in ("entities", "tables", "draw calls")]
    assert (counts, "Dancer" in found) == (["3", "2", "1"], True)
    assert shown.app.ambiguities() == []


def test_it_neither_records_nor_spoils_a_recording():
    def think(): ...

    with App().add_plugins(DefaultPlugins(OverlayPlugin(Key.F1))).add_systems(Update, think) as app:
        keys = app.world.resource(InputQueue)
        keys.tap(Key.F1)
        app.update(0)
        assert app.profiler._is_timing
        assert not app.profiler.is_recording
        assert "No frame was recorded" in app.profiler.report()
        app.profiler.start()
        for _ in range(4):
            keys.tap(Key.F1)
            app.update(0)
        app.profiler.stop()
        app.update(0)
        assert app.profiler.report().startswith("4 frames")
        assert (
            sum(r.name == "think" for s in app.profiler._recording.schedules for r in s.runs) == 4
        )


def test_the_meter_counts_nested_time_once_and_is_bounded():
    def span(name, start, end):
        task = SimpleNamespace(runner=SimpleNamespace(cursor=SimpleNamespace(name=name)))
        return task, 0, False, now + start * MS, now + end * MS

    meter = Meter({"present"}, set())
    for frame in range(2 * FRAMES):
        now = frame * 20 * MS
        meter.begin_update(now)
        meter.add_marker(Marker("Hero", 0, now + MS, now + 4 * MS))
        meter.add_marker(Marker(f"Once {frame}", 1, now, now + 20))
        meter.add_spans([span("scripts", 0, 5), span("present", 5, 15), span("draw", 6, 7)])
        meter.end_frame(Marker("", 0, now, now + 16 * MS))
    assert list(meter.frames) == [(20, 7)] * FRAMES
    assert meter.systems == pytest.approx({"scripts": 2, "draw": 1})
    assert meter.markers["Hero"] == pytest.approx(3)
    assert len(meter.markers) < 5


def test_a_game_that_never_shows_it_imports_only_the_key():
    code = """
import sys, covey
with covey.App().add_plugins(covey.DefaultPlugins()) as app:
    app.update(0)
print(*sorted(name for name in sys.modules if name.startswith("covey.diagnostics.")))
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert done.stdout.split() == ["covey.diagnostics.overlay", "covey.diagnostics.overlay.plugin"]


def test_a_wrong_key_is_refused():
    with pytest.raises(TypeError, match="a Key or None"):
        App().add_plugins(OverlayPlugin("F3"))
