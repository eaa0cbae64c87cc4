"""The panels, under injected input."""

import math
from unittest import mock

import pytest
from PIL import Image

from covey import ChildOf, Color
from covey.input import Key, Keyboard, Mouse, MouseButton
from covey.schedule.modes import Mode
from covey.sprite import Rectangle
from covey.transform import Transform


def component(driver, key, cls=Transform):
    editor = driver.editor
    cls = editor.preview.known.find(cls) if isinstance(cls, str) else cls
    return editor.world.get(editor.preview.entities[key], cls)


def selected(driver):
    return [driver.editor.name_of(each) for each in driver.editor.all_selected]


def beside(driver, x, y, right=0, up=0):
    at = driver.pixel_of(x, y)
    return at[0] + right, at[1] - up


def test_clicks_select_an_instance_and_then_its_part(driver):
    for (x, y), wanted in (
        ((-230, -30), ["box"]),
        ((195, 65), ["ship"]),
        ((195, 65), ["gun"]),
        ((0, -200), ["spawned"]),
        ((0, 150), []),
    ):
        driver.click(driver.pixel_of(x, y))
        assert selected(driver) == wanted
    assert not driver.editor.history.done


def test_each_drag_of_a_handle_is_one_step(driver):
    driver.click("Hierarchy/box")
    driver.click("Snap")
    start = beside(driver, -200, 0, right=50)
    driver.drag(start, beside(driver, -120, 40, right=50))
    assert tuple(component(driver, "box").translation) == (-120, 0, 0)
    driver.key(Key.R)
    driver.drag(beside(driver, -120, 0, up=70), beside(driver, -120, 0, up=140))
    assert tuple(component(driver, "box").scale) == (1, 2, 1)
    driver.key(Key.E)
    driver.drag(beside(driver, -120, 0, right=58), beside(driver, -120, 0, right=2, up=58))
    assert tuple(component(driver, "box").rotation) == pytest.approx((0, 0, 0.5**0.5, 0.5**0.5))
    assert [step.label for step in driver.editor.history.done] == ["Move", "Scale", "Rotate"]

    driver.key(Key.W)
    driver.click(driver.pixel_of(-280, 0))  # The lid has gone round with it.
    driver.drag(driver.pixel_of(-280, 0), driver.pixel_of(-280, 40))
    assert tuple(component(driver, "lid").translation) == pytest.approx((40, 80, 0), abs=1e-3)
    for _ in range(4):
        driver.control(Key.Z)
    assert not driver.editor.draft.is_changed


@pytest.mark.parametrize("scale", [1, 2])
def test_the_view_moves_and_the_game_does_not(gpu, project, scale):
    driver = project.driver(size=(900, 560), scale=scale)
    before, checksum = driver.pixel_of(200, 0), len(driver.editor.world)
    driver.drag(before, (before[0] - 30, before[1] + 20), MouseButton.MIDDLE)
    at = driver.pixel_of(200, 0)
    assert at == pytest.approx((before[0] - 30, before[1] + 20), abs=0.01)
    width = driver.pixel_of(260, 0)[0] - at[0]
    driver.input.scroll(y=2)
    driver.frames(2)
    assert driver.pixel_of(200, 0) == pytest.approx(at, abs=1)
    assert driver.pixel_of(260, 0)[0] - driver.pixel_of(200, 0)[0] == pytest.approx(
        1.44 * width, 1e-3
    )
    assert (len(driver.editor.world), driver.editor.draft.is_changed) == (checksum, False)

    color = Color.from_hex("#204080")
    driver.editor.edits.set_fields(
        Rectangle, {driver.editor.preview.entities["ship"]: {"color": color}}
    )
    driver.click("Grid")
    x, y = (round(each * scale) for each in driver.pixel_of(200, 0))
    pixels = driver.screenshot().pixels
    assert pixels.shape == (560 * scale, 900 * scale, 4)
    assert pixels[y, x].tolist() == pytest.approx([0x20, 0x40, 0x80, 255], abs=1)


def test_the_inspector_edits_each_type_of_field(driver):
    driver.click("Hierarchy/box")
    driver.fill("Transform.rotation.z", "90")
    driver.fill("Transform.scale.y", "3")
    driver.fill("Mover.speed", "12345678.125")
    driver.fill("Mover.words", '["a", "b"]')
    driver.fill("Mover.rest.seconds", "5")
    driver.fill("Rectangle.color", "#FF000080")
    driver.click("Mover.mood")
    driver.click("Choice/ANGRY")
    driver.click("Mover.target")
    driver.type("li")
    driver.click("Choice/lid")
    driver.click("Mover.ways")
    driver.click("Choice/FLY")
    entry = driver.editor.draft.entries["box"]
    assert entry["Mover"].pop("rest")["seconds"] == 5
    assert entry["Mover"] == {
        "speed": 12345678.125,
        "words": ["a", "b"],
        "mood": "ANGRY",
        "target": "lid",
        "ways": "WALK|FLY",
    }
    assert entry["Rectangle"] == {"color": pytest.approx([1, 0, 0, 0.5], abs=0.01)}
    assert entry["Transform"]["scale"] == [1, 3, 1]
    assert entry["Transform"]["rotation"] == pytest.approx([0, 0, math.sqrt(0.5), math.sqrt(0.5)])
    assert len(driver.editor.history.done) == 9


def test_a_bad_value_is_explained_and_changes_nothing(driver):
    driver.click("Hierarchy/box")
    for name, text, message in (
        ("Mover.lives", "300", "255"),
        ("Mover.words", "[1", "not JSON"),
        ("Mover.words", "7", "a list"),
        ("Mover.friends", '["shipp"]', "Did you mean 'ship'"),
    ):
        driver.fill(name, text)
        assert driver.editor.refusal[0] == name
        assert message in driver.editor.refusal[1]
    assert (component(driver, "box", "Mover").lives, driver.editor.history.done) == (3, [])


def test_entities_and_assets_are_dragged_about(driver):
    editor, at = driver.editor, driver.editor.preview.entities
    driver.drag("Hierarchy/ship", "Hierarchy/box")
    assert component(driver, "ship", ChildOf).parent == at["box"]
    driver.drag("Assets/ship.json", driver.pixel_of(0, 100))
    assert editor.draft.entries["ship 2"]["prefab"] == "ship.json"
    assert tuple(component(driver, "ship 2").translation) == pytest.approx((0, 100, 0), abs=3)
    driver.control(Key.D)
    assert selected(driver) == ["ship 3"]
    driver.key(Key.DELETE)
    assert "ship 3" not in at
    driver.click("Create")
    driver.click("Create/Sprite")
    Image.new("RGB", (4, 4)).save(editor.draft.folder / "picture.png")
    driver.click("Sprite.image")
    assert "Choice/ship.json" not in driver.places
    driver.click("Choice/picture.png")
    driver.fill("Name", "wed")  # These letters are shortcuts too.
    assert editor.draft.entries["sprite"]["Sprite"]["image"] == "picture.png"
    driver.fill("Search entities", "WED")
    assert [name for name in driver.places if name.startswith("Hierarchy/")] == ["Hierarchy/sprite"]
    assert editor.journal.errors == 0


def test_in_play_the_viewport_has_the_input(driver):
    editor = driver.editor
    driver.click("Hierarchy/box")
    driver.key(Key.F5)
    driver.hover("Viewport")
    driver.input.press(Key.E)
    driver.frames(2)
    assert editor.world.resource(Keyboard).held(Key.E)
    assert tuple(editor.world.resource(Mouse).position) == pytest.approx((640, 360), abs=2)
    assert driver.workbench.viewport.tool.label == "Move"
    driver.click("Hierarchy/fan")
    assert not editor.world.resource(Keyboard).held(Key.E)
    driver.key(Key.F5)
    assert (editor.mode, selected(driver)) == (Mode.EDIT, ["fan"])


def test_stop_works_while_the_game_stands_before_a_system(driver):
    editor, stood = driver.editor, []

    def wait():
        stood.append(editor.timeline.next_system)
        if len(stood) == 3:
            driver.input.tap(Key.F5)
        driver.workbench.lay_out()

    driver.key(Key.F5)
    editor.on_wait = wait
    editor.timeline.step_system(engine=False)
    driver.frames(2)
    assert set(stood) == {("Update", "move")}
    assert (editor.mode, editor.journal.errors) == (Mode.EDIT, 0)


def test_unsaved_work_is_asked_about(driver, project):
    dialogs = driver.workbench.dialogs
    driver.click("Hierarchy/fan")
    driver.click("Mover.words")
    driver.control(Key.A)
    driver.type('["unfinished"]')
    driver.control(Key.S)
    assert project.saved()["fan"]["Mover"]["words"] == ["unfinished"]
    driver.key(Key.DELETE)
    driver.control(Key.O)
    driver.fill("Path", str(project.folder / "ship.json"))
    driver.click("Answer/Cancel")
    assert driver.editor.draft.path == project.level
    driver.input.request_close()
    driver.frames(3)
    with mock.patch("os.replace", side_effect=PermissionError("Read-only file system")):
        driver.click("Answer/Save")
    assert "The file is as it was" in driver.editor.journal.messages[-1].text
    assert (dialogs.has_quit, "fan" in project.saved()) == (False, True)
    driver.control(Key.Q)
    driver.click("Answer/Save")
    assert (dialogs.has_quit, list(project.saved())) == (True, ["box", "lid", "ship"])
    driver.frames(3)
    assert dialogs.question is None  # Its own save is no change on disk.


def test_a_file_that_changed_on_disk_is_asked_about(driver, project):
    project.write("level.json", [{"id": "theirs"}])
    driver.frames(5)
    driver.click("Answer/Keep mine")
    assert driver.editor.draft.is_changed  # So quitting asks.
    driver.control(Key.S)
    assert list(project.saved()) == ["theirs"]
    driver.click("Answer/Overwrite")
    assert '"box"' in project.level.read_text()
    project.write("level.json", [{"id": "newer"}])
    driver.frames(5)
    driver.click("Answer/Reload")
    assert list(driver.editor.preview.entities) == ["newer"]
    project.level.unlink()
    driver.frames(5)
    assert (driver.workbench.dialogs.question, driver.editor.draft.is_changed) == (None, True)


def test_a_panel_that_raises_ends_nothing(driver, monkeypatch):
    monkeypatch.setattr("covey.editor.form.editor_for", lambda field: 1 / 0)
    driver.click("Hierarchy/box")
    driver.key(Key.DELETE)
    assert "ZeroDivisionError" in driver.editor.journal.messages[-1].text
    assert "box" not in driver.editor.draft.entries


def test_in_3d_a_mesh_is_picked_and_moved_after_an_orbit(gpu, project):
    project.change_code(
        "app.insert_", "from covey.mesh import *\napp.add_plugins(MeshPlugin()).insert_"
    )
    camera = {
        "id": "eye",
        "Transform": {"y": 3, "z": 8},
        "Camera3D": {"msaa": False},
        "OrbitControls": {},
    }
    cube = {"id": "cube", "Transform": {"x": 2}, "Mesh3D": {"mesh": "code://shapes/cuboid"}}
    project.write("level.json", [camera, cube])
    driver = project.driver(size=(900, 560))
    before, (x, y) = driver.pixel_of(2, 0), driver.middle_of("Viewport")
    driver.drag((x, y), (x + 80, y), MouseButton.RIGHT)
    assert driver.pixel_of(0, 0) == pytest.approx((x, y), abs=1)
    assert math.dist(driver.pixel_of(2, 0), before) > 5
    driver.click(driver.pixel_of(2, 0))
    driver.click("Snap")
    driver.drag(driver.pixel_of(2, 1), driver.pixel_of(2, 2))
    assert tuple(component(driver, "cube").translation) == (2, 1, 0)
    assert driver.editor.draft.entries["eye"] == camera
