"""One sitting, from opening the platformer's scene to opening it again."""

import json
from pathlib import Path

import pytest

from covey import SceneError, Time
from covey.demos import platformer
from covey.demos.platformer.model import Hero, Progress
from covey.input import Key
from covey.lighting import PointLight2D
from covey.schedule.modes import Mode
from covey.transform import Transform

INSTALLED = Path(platformer.__file__).parent / "assets/level.scene.json"


def test_open_move_add_undo_play_rewind_stop_save_and_reopen(gpu, project, monkeypatch):
    monkeypatch.setenv("COVEY_INTERPRET", "1")
    original, copy = INSTALLED.read_bytes(), project.folder / "mine.json"
    driver = project.driver(game=Path("platformer"))
    editor = driver.editor

    def place_of(key):
        return tuple(editor.world.get(editor.preview.entities[key], Transform).translation)

    assert editor.draft.path == INSTALLED
    driver.click(driver.pixel_of(72, 87))
    assert editor.world.has(editor.selected, Hero)
    driver.click("Snap")
    driver.drag(driver.pixel_of(72, 87), driver.pixel_of(121, 135))
    assert place_of("hero") == (120, 136, 2.5)

    driver.click("Hierarchy/title")
    driver.click("Add component")
    driver.type("pointlight2")
    driver.click("Add/PointLight2D")
    assert editor.world.has(editor.selected, PointLight2D)
    driver.control(Key.Z)
    assert not editor.world.has(editor.selected, PointLight2D)
    assert place_of("hero") == (120, 136, 2.5)

    driver.click("Tab/Timeline")
    driver.click("Play")
    assert editor.mode is Mode.PLAY
    heights = {}
    for _ in range(30):
        heights[editor.timeline.frame] = place_of("hero")[1]
        driver.frames()
    assert place_of("hero")[1] < 100  # It has fallen from where it was put.
    driver.click("Scrub")
    frame = editor.world.resource(Time).frame
    assert editor.timeline.is_paused
    assert frame < max(heights)
    assert place_of("hero")[1] == heights[frame] > min(heights.values())

    driver.click("Stop")
    assert editor.mode is Mode.EDIT
    assert place_of("hero") == (120, 136, 2.5)

    driver.click("Tab/Resources")
    driver.fill("Progress.hearts", "2")
    assert editor.world.resource(Progress).hearts == 2
    driver.control(Key.S)
    driver.fill("Path", str(copy))
    assert INSTALLED.read_bytes() == original
    saved = project.saved(copy)
    assert list(saved) == [each["Name"]["value"] for each in json.loads(original)["entities"]]
    assert saved["hero"]["Transform"] == {"translation": [120, 136, 2.5]}
    assert (
        copy.parent / saved["hero"]["prefab"]
    ).resolve() == INSTALLED.parent / "prefabs/hero.json"
    assert "PointLight2D" not in saved["title"]

    preview = editor.preview
    driver.control(Key.O)
    driver.fill("Path", str(copy))
    assert editor.preview is not preview
    assert (editor.draft.path, editor.history.done) == (copy, [])
    assert place_of("hero") == (120, 136, 2.5)
    assert len(editor.world.query(Hero)) == 1
    assert editor.journal.errors == 0
    with pytest.raises(SceneError, match="among Covey's own files"):
        editor.save(INSTALLED)
