"""Edits, without a user interface."""

import json
import math

import pytest

from covey import ChildOf, Entity, Name, Quat, SceneError, Vec3
from covey.editor.model import angles
from covey.editor.model.outline import HierarchyRows
from covey.reflect.errors import ConversionError
from covey.scene.documents.plain_world import plain_world
from covey.schedule.modes import Mode
from covey.sprite import Circle, Rectangle
from covey.transform import GlobalTransform, Transform


@pytest.fixture
def editor(project):
    return project.editor()


def shown(editor):
    """The scene's entities, as the running world has them."""
    keys = editor.preview.keys
    plain = plain_world(editor.world, list(keys), lambda entity: keys.get(entity, 0))
    return {keys[e]: {cls.__name__: fields for cls, fields in plain[e].items()} for e in plain}


def mover_of(editor):
    return editor.preview.known.find("Mover")


EDITS = {
    "field": lambda e, at, ed: e.set_fields(Transform, {at["box"]: {"translation": Vec3(1, 2, 3)}}),
    "override": lambda e, at, ed: e.set_fields(Circle, {at["ship/gun"]: {"radius": 4.0}}),
    "reference": lambda e, at, ed: e.set_fields(mover_of(ed), {at["fan"]: {"target": at["lid"]}}),
    "reset": lambda e, at, ed: e.reset_field(at["ship"], Transform, "translation"),
    "rename": lambda e, at, ed: e.rename(at["fan"], "admirer"),
    "add": lambda e, at, ed: e.add_component(at["fan"], Circle),
    "add to a part": lambda e, at, ed: e.add_component(at["ship/gun"], mover_of(ed)),
    "remove": lambda e, at, ed: e.remove_component(at["box"], Rectangle),
    "remove the prefab's": lambda e, at, ed: e.remove_component(at["ship"], Rectangle),
    "create": lambda e, at, ed: e.create("new", Vec3(5, 0, 0), at["ship/gun"], Circle={}),
    "instance": lambda e, at, ed: e.instantiate(ed.draft.folder / "ship.json", Vec3(7, 0, 0)),
    "duplicate": lambda e, at, ed: e.duplicate([at["box"], at["ship"], at["lid"]]),
    "duplicate a part": lambda e, at, ed: e.duplicate([at["ship/gun"]]),
    "delete": lambda e, at, ed: e.delete([at["box"]]),
    "delete an instance": lambda e, at, ed: e.delete([at["ship"]]),
    "delete a part": lambda e, at, ed: e.delete([at["ship/gun"]]),
    "reparent": lambda e, at, ed: e.reparent([at["ship"]], at["lid"]),
    "unparent": lambda e, at, ed: e.reparent([at["lid"]], None),
}


@pytest.mark.parametrize("name", EDITS)
def test_an_edit_shows_as_it_loads_and_is_undone_and_redone(project, editor, name):
    original, before = project.level.read_bytes(), shown(editor)
    EDITS[name](editor.edits, dict(editor.preview.entities), editor)
    after = shown(editor)
    assert after != before
    assert editor.draft.is_changed
    editor.history.undo()
    assert shown(editor) == before
    editor.save()
    assert project.level.read_bytes() == original
    editor.history.redo()
    assert shown(editor) == after
    editor.save()
    editor.open(project.level)
    editor.advance()
    assert shown(editor) == after
    assert editor.journal.errors == 0


def test_only_the_scene_is_saved_and_an_instance_stays_one(project, editor):
    assert "spawned" in [name.value for name in editor.world.query(Name)]
    editor.edits.set_fields(Circle, {editor.preview.entities["ship/gun"]: {"radius": 4.0}})
    editor.save()
    saved = project.saved()
    assert list(saved) == ["box", "lid", "ship", "fan"]
    assert saved["ship"] == {
        "id": "ship",
        "prefab": "ship.json",
        "Transform": {"x": 200},
        "overrides": {"gun": {"Circle": {"radius": 4}}},
    }


def test_deleting_clears_references_but_not_text_that_looks_like_one(project, editor):
    at = editor.preview.entities
    editor.edits.delete([at["ship/gun"]])
    assert editor.draft.entries["box"]["Mover"] == {"target": None}
    editor.edits.delete([at["box"]])
    editor.save()
    assert list(project.saved()) == ["ship", "fan"]
    assert project.saved()["fan"]["Mover"] == {"friends": [0, "ship"], "words": ["box"]}


def test_copies_refer_to_each_other(editor):
    at = editor.preview.entities
    editor.edits.duplicate([at["box"], at["ship"]])
    assert editor.world.get(at["box 2"], mover_of(editor)).target == at["ship 2/gun"]
    assert editor.world.get(at["lid 2"], ChildOf).parent == at["box 2"]
    assert editor.all_selected == [at["box 2"], at["ship 2"]]


def test_a_new_parent_leaves_it_where_it_is(editor):
    at, quarter = editor.preview.entities, Quat.from_rotation_z(math.pi / 2)
    editor.edits.set_fields(Transform, {at["box"]: {"rotation": quarter, "scale": Vec3(2, 2, 1)}})
    editor.edits.reparent([at["ship"]], at["box"])
    editor.advance()
    own, placed = (editor.world.get(at["ship"], cls) for cls in (Transform, GlobalTransform))
    assert tuple(own.translation) == pytest.approx((0, -200, 0), abs=1e-3)
    assert (placed.x, placed.y, *placed.x_axis) == pytest.approx((200, 0, 1, 0, 0), abs=1e-3)


def test_what_is_refused_changes_nothing(project, editor):
    at, edits, before, mover = (
        editor.preview.entities,
        editor.edits,
        shown(editor),
        mover_of(editor),
    )
    spawned = next(e for e, name in editor.world.query(Entity, Name) if name.value == "spawned")
    for message, edit in {
        "below itself": lambda: edits.reparent([at["box"]], at["lid"]),
        "part of a prefab": lambda: edits.reparent([at["ship/gun"]], None),
        "has spawned 'spawned'": lambda: edits.reparent([at["box"]], spawned),
        "cannot refer": lambda: edits.set_fields(mover, {at["box"]: {"target": spawned}}),
        "255": lambda: edits.set_fields(mover, {at["box"]: {"speed": 1.0, "lives": 256}}),
        "Rectangle requires Transform": lambda: edits.remove_component(at["box"], Transform),
        "cycle": lambda: edits.instantiate(project.level, Vec3()),
        "Cannot read": lambda: edits.instantiate(project.folder / "none.json", Vec3()),
        "a prefab of this scene": lambda: editor.save(project.folder / "ship.json"),
    }.items():
        with pytest.raises((SceneError, ConversionError, OverflowError), match=message):
            edit()
    assert (shown(editor), editor.history.done, editor.draft.is_changed) == (before, [], False)


def test_an_order_of_children_forgets_those_that_leave(project):
    children = [{"id": each, "ChildOf": {"parent": "top"}} for each in "abc"]
    project.write("level.json", [{"id": "top", "child_order": ["c", "b", "a"]}, *children])
    editor = project.editor()
    editor.edits.delete([editor.preview.entities["c"]])
    editor.edits.reparent([editor.preview.entities["a"]], None)
    assert editor.draft.entries["top"]["child_order"] == ["b"]


def test_an_old_version_is_migrated_before_it_is_edited(project):
    project.change_code('category="Test"', "version=2")
    project.change_code(
        "\n\nclass Wind",
        "    @staticmethod\n    def migrate(fields, version):\n"
        "        return fields | {'speed': fields.get('speed', 0) * 10}\n\n\nclass Wind",
    )
    project.write("level.json", [{"id": each, "Mover": {"speed": 2}} for each in "ab"])
    editor = project.editor()
    editor.edits.set_fields(mover_of(editor), {editor.preview.entities["a"]: {"speed": 3.0}})
    editor.set_mode(Mode.PREVIEW)
    editor.advance()
    editor.save()
    assert [each["Mover"]["speed"] for each in project.saved().values()] == [3, 20]
    assert [each["Mover"]["speed"] for each in shown(editor).values()] == [3, 20]
    assert json.loads(project.level.read_text())["versions"] == {"Mover": 2}


def test_the_rows_follow_the_tree_and_rest_with_it(editor):
    outline, preview = HierarchyRows(), editor.preview

    def rows():
        outline.refresh(preview)
        pairs = zip(outline.entities.tolist(), outline.depths.tolist(), strict=True)
        return " ".join("-" * depth + editor.name_of(Entity(each)) for each, depth in pairs)

    assert rows() == "box ship fan spawned"
    editor.edits.reparent([preview.entities["ship"]], preview.entities["lid"])
    outline.reveal(preview, preview.entities["ship/gun"])
    assert rows() == "box -lid --ship ---gun fan spawned"
    editor.edits.set_fields(Circle, {preview.entities["lid"]: {"radius": 4.0}})
    editor.advance()
    assert (rows(), outline.rebuilds) == ("box -lid --ship ---gun fan spawned", 2)
    outline.search = "AN"
    assert rows() == "fan"
    outline.search = "circle"
    assert rows() == "lid gun"


@pytest.mark.parametrize("degrees", [(0, 0, 170), (30, -120, 45), (90, 20, 0)])
def test_degrees_come_back(degrees):
    assert tuple(angles.degrees_of(angles.rotation_of(Vec3(*degrees)))) == pytest.approx(degrees)
