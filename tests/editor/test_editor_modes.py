"""Edit, Preview and Play, and code that changes under them."""

import pytest

from covey import AppExit, SceneError, Vec3
from covey.assets import AssetServer
from covey.scene import SceneRoot
from covey.schedule.modes import Mode
from covey.transform import Transform

LOADERS = {
    "ScenePlugin": ('ScenePlugin("level.json")', ""),
    "function": ("ScenePlugin(wood)", "def wood(scene):\n    scene.load('level.json')\n"),
    "load": (
        "",
        "def enter(world: World):\n    load(world, Path(__file__).parent / 'level.json')\n",
    ),
    "SceneRoot": (
        "",
        "def enter(world: World):\n"
        "    world.spawn(SceneRoot(world.resource(AssetServer).load('level.json')))\n",
    ),
    "nobody": ("", ""),
}


def enter(editor, mode, frames=1):
    editor.set_mode(mode)
    run(editor, frames)


def run(editor, frames=3):
    for _ in range(frames):
        editor.advance()


def box(editor, cls=Transform):
    return editor.world.get(editor.preview.entities["box"], cls)


def move_box(editor, x):
    editor.edits.set_fields(
        Transform, {editor.preview.entities["box"]: {"translation": Vec3(x, 0, 0)}}
    )
    editor.history.end_gesture()


def said(editor):
    return "\n".join(each.text for each in editor.journal.messages)


def add_code(project, code):
    project.game.write_text(project.game.read_text() + code)


@pytest.mark.parametrize("loader", LOADERS)
def test_play_has_the_unsaved_scene_once_however_the_game_loads_it(project, loader):
    plugin, code = LOADERS[loader]
    imports = "from pathlib import Path\nfrom covey.assets import *\nfrom covey.scene import *\n"
    project.change_code('ScenePlugin("level.json")', plugin)
    project.change_code("app = App", f"{imports}{code}app = App")
    add_code(project, "app.add_systems(Startup, enter)\n" * ("enter" in code))
    if loader == "nobody":
        project.level = project.level.rename(project.folder / "scene.json")
    editor = project.editor(None)
    assert ("loads no scene" in said(editor)) == (loader == "nobody")
    move_box(editor, 10)
    run(editor)
    assert box(editor).x == 10
    enter(editor, Mode.PLAY, frames=6)
    assert box(editor).x == pytest.approx(16)
    assert len(editor.world.query(editor.preview.known.find("Mover"))) == 2
    editor.save()
    assert project.saved()["box"]["Transform"] == {"translation": [10, 0, 0]}
    enter(editor, Mode.EDIT)
    assert box(editor).x == 10
    editor.history.undo()
    assert (box(editor).x, editor.journal.errors) == (-200, 0)


def test_a_scene_that_the_game_names_need_not_exist_yet(project):
    project.level.unlink()
    editor = project.editor(None)
    editor.edits.create("box", Vec3(), Mover={})
    enter(editor, Mode.PLAY, frames=2)
    assert (box(editor).x, editor.journal.errors) == (pytest.approx(2), 0)
    assert (editor.draft.path, project.level.exists()) == (project.level, False)


def test_a_root_that_reloads_the_file_keeps_what_is_unsaved(project):
    project.change_code('ScenePlugin("level.json")', "")
    imports = "from covey.assets import *\nfrom covey.scene import *\n"
    add_code(project, f"{imports}{LOADERS['SceneRoot'][1]}app.add_systems(Startup, enter)\n")
    editor = project.editor()
    editor.edits.create("new", Vec3())
    editor.save()
    move_box(editor, 10)
    count, old = len(editor.world), editor.preview.entities["box"]
    editor.world.resource(AssetServer).reload(editor.world.query(SceneRoot).single().scene)
    run(editor)
    assert not editor.world.is_alive(old)
    assert (box(editor).x, len(editor.world), editor.is_stale_on_disk) == (10, count, False)


def test_preview_keeps_edits_but_not_effects(project):
    project.change_code("(Update, move)", "(Update, move, modes=Mode.PREVIEW)")
    editor = project.editor()
    enter(editor, Mode.PREVIEW, frames=5)
    mover = editor.preview.known.find("Mover")
    editor.edits.set_fields(mover, {editor.preview.entities["box"]: {"lives": 9}})
    assert (box(editor).x, box(editor, mover).lives) == (pytest.approx(-195), 9)
    editor.save()
    assert project.saved()["box"]["Transform"] == {"x": -200}
    assert project.saved()["box"]["Mover"]["lives"] == 9
    at = editor.preview.entities
    editor.edits.set_field(at["box"], Transform, "translation", Vec3(box(editor).x, 5, 0))
    assert editor.draft.entries["box"]["Transform"] == {"translation": [-200, 5, 0]}
    run(editor)
    editor.edits.reparent([at["lid"]], None)
    assert editor.draft.entries["lid"]["Transform"] == {"translation": [-200, 85, 0]}


def test_each_play_starts_afresh_and_stop_ends_it(project):
    add_code(
        project,
        "class Phase(Enum):\n    FIRST = 0\n"
        "class Counter(System):\n    count = 0\n"
        "    def update(self):\n        self.count += 1\n"
        "    def stop(self):\n        print('counted', self.count)\n"
        "def greet():\n    print('entered')\n"
        "app.init_state(Phase.FIRST).add_systems(OnEnter(Phase.FIRST), greet)\n"
        "app.add_systems(Update, Counter)\n",
    )
    editor = project.editor()
    for frames in (3, 2):
        enter(editor, Mode.PLAY, frames)
        enter(editor, Mode.EDIT)
    lines = [line for line in said(editor).split("\n") if line != "counted 0"]
    assert lines == ["entered", "counted 3", "entered", "counted 2"]


def test_edits_in_play_are_undone_there_and_end_with_it(project):
    editor = project.editor()
    enter(editor, Mode.PLAY)
    move_box(editor, 5)
    move_box(editor, 7)
    editor.history.undo()
    assert (box(editor).x, editor.draft.is_changed) == (5, False)
    editor.world.send(AppExit(3))
    run(editor, 1)
    assert (editor.mode, box(editor).x, editor.history.done) == (Mode.EDIT, -200, [])
    assert "exited with the code 3" in said(editor)


def test_a_resource_is_tried_out_in_play_and_undone_after_it(project):
    editor = project.editor()
    editor.resources.set_field(editor.preview.known.find("Wind"), "push", 2.0)
    enter(editor, Mode.PLAY, frames=3)
    assert box(editor).y == 6
    enter(editor, Mode.EDIT)
    editor.history.undo()
    enter(editor, Mode.PLAY, frames=3)
    assert (box(editor).y, editor.draft.is_changed) == (0, False)


def test_a_failing_system_is_shown_and_play_goes_on(project):
    add_code(project, "def fail():\n    raise ValueError('boom')\napp.add_systems(Update, fail)\n")
    editor = project.editor()
    enter(editor, Mode.PLAY, frames=5)
    assert "ValueError: boom" in said(editor)
    assert (editor.mode, box(editor).x) == (Mode.PLAY, pytest.approx(-195))


def test_fields_change_in_play_and_nothing_is_lost(project):
    editor = project.editor()
    at = editor.preview.entities["box"]
    editor.edits.set_fields(editor.preview.known.find("Mover"), {at: {"speed": 120.0, "lives": 7}})
    enter(editor, Mode.PLAY)
    world = editor.world
    project.change_code("lives: u8 = 3", "hearts: int = field(default=3, was='lives')")
    project.change_code("mover.speed * time.delta", "mover.hearts")
    run(editor)
    before = box(editor).x
    run(editor, 1)
    assert (editor.world, box(editor).x - before) == (world, 7)
    enter(editor, Mode.EDIT)
    assert box(editor, editor.preview.known.find("Mover")).hearts == 7
    editor.history.undo()
    assert box(editor, editor.preview.known.find("Mover")).hearts == 3
    assert (editor.draft.is_changed, editor.journal.errors) == (False, 0)


def test_a_field_that_the_code_drops_comes_back_with_it(project):
    editor = project.editor()
    line = "    words: list[str] = field(default_factory=list)\n"
    editor.edits.delete([editor.preview.entities["fan"]])
    project.change_code(line, "    # gone\n")
    run(editor)
    editor.history.undo()
    project.change_code("    # gone\n", "    # gone\n\n")
    assert editor.draft.is_changed
    run(editor)
    assert "no longer has Mover.words" in said(editor)
    editor.save()
    assert project.saved()["fan"]["Mover"] == {"friends": ["box", "ship"]}
    project.change_code("    # gone\n", line)
    run(editor)
    fan = editor.world.get(editor.preview.entities["fan"], editor.preview.known.find("Mover"))
    assert (fan.words, editor.draft.is_changed, editor.journal.errors) == (["box"], True, 0)


@pytest.mark.parametrize("mode", [Mode.EDIT, Mode.PLAY])
def test_broken_code_loses_no_work(project, mode):
    editor = project.editor()
    move_box(editor, 10)
    enter(editor, mode)
    project.change_code("def start(", "def start((")
    run(editor)
    enter(editor, Mode.EDIT)
    assert "SyntaxError" in said(editor)
    assert (editor.mode, bool(editor.problem)) == (Mode.EDIT, mode is Mode.PLAY)
    editor.save()
    assert project.saved()["box"]["Transform"] == {"translation": [10, 0, 0]}
    project.change_code("def start((", "def start(")
    run(editor)
    editor.history.undo()
    assert (editor.problem, box(editor).x) == ("", -200)


def test_a_component_that_the_code_drops_stays_in_the_scene(project):
    editor = project.editor()
    move_box(editor, 10)
    project.change_code('category="Test"', 'name="Walker"')
    run(editor)
    assert "No component 'Mover' is known" in said(editor)
    editor.save()
    assert project.saved()["box"]["Mover"] == {"target": "ship/gun"}
    project.change_code('name="Walker"', 'category="Test"')
    run(editor)
    assert (editor.problem, box(editor).x) == ("", 10)


def test_a_migration_that_is_written_bit_by_bit_counts_as_it_ends_up(project):
    project.write("level.json", [{"id": "box", "Transform": {}, "Mover": {}}])
    editor = project.editor()
    migration = (
        "    @staticmethod\n    def migrate(fields, version):\n        return {'lives': 5}\n"
    )
    for old, new in (
        ('category="Test"', "version=2"),
        ("\n\nclass Wind", f"{migration}\n\nclass Wind"),
        ("{'lives': 5}", "{'lives': 50}"),
    ):
        project.change_code(old, new)
        run(editor)
    move_box(editor, 10)
    editor.save()
    assert project.saved()["box"]["Mover"] == {"lives": 50}


def test_a_changed_prefab_shows(project):
    editor = project.editor()
    project.write(
        "ship.json",
        [{"id": "hull"}, {"id": "gun", "ChildOf": {"parent": "hull"}, "Name": {"value": "cannon"}}],
    )
    run(editor)
    assert editor.name_of(editor.preview.entities["ship/gun"]) == "cannon"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"covey_scene": 1, "entities": [', "Line 1"),
        ('{"covey_scene": 1, "entities": [{"Mover": {"sped": 1}}]}', "Did you mean 'speed'"),
        ('{"covey_scene": 1, "entities": [{"Mover": 4}]}', "an object of its fields"),
    ],
)
def test_a_bad_scene_is_refused_and_left_alone(project, text, message):
    (bad := project.folder / "bad.json").write_text(text)
    with pytest.raises(SceneError, match=message):
        project.editor(bad)
    editor = project.editor()
    move_box(editor, 10)
    editor.open(bad)
    run(editor, 1)
    editor.save()
    assert message in said(editor)
    assert (editor.draft.path, box(editor).x, bad.read_text()) == (project.level, 10, text)
