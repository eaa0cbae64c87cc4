import logging
import sys

import pytest

from covey import Entity
from covey.editor.panels import explain
from covey.input import MouseButton
from covey.transform import Transform


@pytest.fixture
def playing(driver, caplog):
    driver.click("Play")
    yield driver
    assert driver.editor.refusal is None
    assert not [each for each in caplog.get_records("call") if each.levelno >= logging.ERROR]


def box_of(editor):
    return next(e for e in editor.world.query(Entity) if editor.name_of(e) == "box")


def test_the_timeline_panel_holds_steps_and_scrubs(playing):
    editor, timeline = playing.editor, playing.editor.timeline

    def travelled():
        """The box moves by 1 in each frame."""
        return editor.world.get(box_of(editor), Transform).x - timeline.frame

    playing.click("Tab/Timeline")
    playing.click("Hold")
    held, start = timeline.frame, travelled()
    playing.frames(3)
    playing.click("Step frame")
    assert timeline.frame == held + 1
    playing.click("Back")
    assert timeline.frame <= held
    playing.click("Step frame")
    assert timeline.frame == timeline.frames[-1] == held + 1
    playing.drag("Scrub", (0, playing.middle_of("Scrub")[1]))
    assert (timeline.frame, travelled()) == (timeline.frames[0], pytest.approx(start))
    playing.click("Play on")
    assert timeline.frames[-1] <= timeline.frame < held


def test_it_steps_through_the_games_own_systems(playing):
    def wait():
        seen.append(timeline.next_system)
        playing.workbench.lay_out()
        playing.input.tap(MouseButton.LEFT)

    timeline, seen = playing.editor.timeline, []
    playing.editor.on_wait = wait
    playing.click("Tab/Timeline")
    playing.click("Step system")
    assert seen[0] == ("Update", "move")


def test_the_explain_panel_shows_writes_and_runs(playing, monkeypatch):
    editor, rows, draw = playing.editor, [], explain._row
    monkeypatch.setattr(explain, "_row", lambda *row: (rows.append(row[0]), draw(*row)))
    editor.select(box_of(editor))
    for name in ("Tab/Explain", "Watched", "Watch Transform"):
        playing.click(name)
    assert rows[-1][1:3] == ["Update", "move"]
    assert rows[-1][3].startswith("game.py:")
    assert rows[-1][4].startswith("translation.x")
    assert "translation.y" not in rows[-1][4]
    playing.click("Did it run?")
    playing.click("System move")
    assert rows[-1][1] == "ran"
    editor.app.set_enabled(sys.modules["game"].move, False)
    playing.frames(2)
    assert rows[-1][1] == "did not run, as set_enabled has switched it off"
    playing.click("Stop")
    playing.click("Who wrote this?")
