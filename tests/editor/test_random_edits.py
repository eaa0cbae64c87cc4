"""Any series of edits shows as it loads, and is undone and redone to the byte."""

import json
import random
import re

import pytest

from covey import SceneError, Vec3, World
from covey.scene.documents.plain_world import plain_world
from covey.scene.documents.reader import blueprint_of
from covey.sprite import Circle, Rectangle
from covey.transform import Transform

FLEET = [
    {"id": "lead", "prefab": "ship.json", "Mover": {"target": "wing/gun", "friends": ["wing"]}},
    {"id": "wing", "prefab": "ship.json", "Transform": {"y": 9}},
    {"Circle": {}, "ChildOf": {"parent": "wing/gun"}},
]
MORE = [
    {"id": 7, "prefab": "fleet.json", "child_order": ["7/wing", "flag"]},
    {"id": "flag", "ChildOf": {"parent": 7}, "Mover": {"friends": [7, "7/lead/gun"]}},
    {"Transform": {}, "ChildOf": {"parent": "ship/gun"}},
]


def plain(world, keys):
    found = plain_world(world, list(keys), lambda entity: keys.get(entity, 0))
    return {keys[each]: found[each] for each in found}


def loaded(editor):
    blueprint = blueprint_of(World(), editor.draft.document(), editor.preview.known)
    world, entities = blueprint.trial()
    return plain(world, {e: blueprint.template.path_of(at) for at, e in enumerate(entities) if e})


def edit_at_random(editor, dice):
    edits, mover = editor.edits, editor.preview.known.find("Mover")
    every = [entity for _, entity in sorted(editor.preview.entities.items())]
    if len(every) < 3:
        return edits.instantiate(editor.draft.folder / "fleet.json", Vec3())
    one, other, third = dice.sample(every, 3)
    cls, place = dice.choice([mover, Circle, Rectangle]), Vec3(dice.randrange(9), 1, 0)
    return dice.choice(
        [
            lambda: edits.set_fields(Transform, {one: {"translation": place}}),
            lambda: edits.set_fields(mover, {one: {"target": other, "friends": [third, one]}}),
            lambda: edits.reset_field(one, mover, "target"),
            lambda: edits.rename(one, dice.choice(["box", "7", "a/b", ""])),
            lambda: edits.add_component(one, cls),
            lambda: edits.remove_component(one, cls),
            lambda: edits.create("new", place, dice.choice([one, None])),
            lambda: edits.instantiate(editor.draft.folder / "ship.json", place),
            lambda: edits.duplicate([one, other]),
            lambda: edits.delete([one]),
            lambda: edits.reparent([one], dice.choice([other, None])),
            editor.history.undo,
            editor.save,
        ]
    )()


@pytest.mark.parametrize("seed", [1])
def test_all_undone_is_the_original_and_all_redone_is_the_edited(project, seed):
    project.write("fleet.json", FLEET)
    scene = json.loads(project.level.read_text())
    scene["entities"] += MORE
    original = json.dumps(scene, indent=1).replace("\n", "\r\n").encode("utf-8-sig")
    project.level.write_bytes(original)
    editor, dice = project.editor(), random.Random(seed)
    history, first, refusals = editor.history, loaded(editor), []
    for _ in range(40):
        try:
            edit_at_random(editor, dice)
        except SceneError as error:
            refusals.append(str(error))
        history.end_gesture()
        assert plain(editor.world, editor.preview.keys) == loaded(editor), history.done[-1].label
    editor.save()
    edited, last, count = project.level.read_bytes(), loaded(editor), len(history.done)
    assert count > 10
    assert [each for each in refusals if not re.search("of a prefab|below itself", each)] == []
    for step, text, shown in ((history.undo, original, first), (history.redo, edited, last)):
        for _ in range(count):
            step()
        editor.save()
        assert plain(editor.world, editor.preview.keys) == shown
        assert project.level.read_bytes() == text
    assert editor.journal.errors == 0
